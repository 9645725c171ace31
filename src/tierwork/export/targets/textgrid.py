"""For Praat: `ID.TextGrid` beside `ID.wav`."""

from pathlib import Path

from tierwork.base.errors import ReadError
from tierwork.corpus.recording import Loader
from tierwork.export.names import file_for
from tierwork.export.target import Options, Piece, Target
from tierwork.export.track import Track
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.model.annotation import Annotation
from tierwork.model.clock import to_seconds
from tierwork.model.tier import Tier


def write(loader: Loader, folder: Path, options: Options) -> Piece:
    piece, annotation = Piece(), loader.annotation
    try:
        track = Track(loader, options.channel)
        samples = track.cut(0, track.frames)
    except ReadError as error:
        piece.findings.append(error.finding)
        if not annotation.tiers:
            return piece
    else:
        track.save(samples, file_for(folder, loader.group.id, ".wav"))
        piece.findings += track.findings
        piece.losses += track.losses
        piece.seconds = to_seconds(len(samples), track.rate)
    if not annotation.tiers:  # Praat opens no grid without a tier.
        annotation = Annotation((Tier("transcript", "interval"),), span=annotation.span)
    data, losses = registry.to_bytes(annotation, "textgrid", WriteOptions(spread=options.spread))
    file_for(folder, loader.group.id, ".TextGrid").write_bytes(data)
    piece.losses += losses
    piece.counts["recordings"] = 1
    return piece


TARGET = Target("textgrid", write)
