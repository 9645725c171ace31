"""The utterances of a recording that are fit for training, each with its audio."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from tierwork.base.errors import ReadError
from tierwork.base.findings import Rule
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.recording import Loader
from tierwork.corpus.template import fill
from tierwork.corpus.utterances import Utterance, utterances_of, words_outside
from tierwork.export.target import Options, Piece
from tierwork.export.track import Track
from tierwork.model.clock import OVERRUN, to_seconds, to_ticks
from tierwork.model.loss import Loss

LEFT_OUT = Rule(
    "EXP002",
    "utterance-left-out",
    "error",
    "The text of an utterance may not match its audio, because one of them is damaged or the times lie outside "
    "the audio. It is left out of the export. Repair the file that the other findings name.",
)


@dataclass(frozen=True, slots=True)
class Clip:
    id: str
    utterance: Utterance
    speaker: str | None
    start: float
    end: float
    samples: NDArray[Any]
    track: Track


def clips_of(loader: Loader, options: Options, piece: Piece) -> Iterator[Clip]:
    """Each utterance that has words and sound audio. `piece` is told of the rest."""
    group, layout = loader.group, loader.layout
    everything = [] if is_unusable(group, layout) else utterances_of(loader)
    spoken = [(number, utterance) for number, utterance in enumerate(everything, 1) if utterance.has_words]
    if not spoken:
        piece.losses.append(Loss(None, "recordings", 1, "recordings without words are left out"))
        return
    if stray := words_outside(loader, everything):
        piece.losses.append(Loss(None, "words", stray, "words outside every utterance are left out"))
    stand_in = fill(layout.stand_in_speaker, group.attrs) if layout.stand_in_speaker else None
    try:
        track = Track(loader, options.channel)
        for number, utterance in spoken:
            first, last = _frames(utterance, track)
            samples = track.cut(first, last)
            if fault := _fault(utterance, track, len(samples) == last - first > 0):
                where = "the utterance" if utterance.start is None else f"the utterance at {utterance.start} s"
                piece.findings.append(LEFT_OUT.finding(f"{where} is left out: {fault}"))
                continue
            start, end = to_seconds(first, track.rate), to_seconds(last, track.rate)
            piece.counts["recordings"] = 1
            piece.counts["utterances"] += 1
            piece.seconds += end - start
            id = group.id if utterance.item is None else f"{group.id}-{number:04}"
            yield Clip(id, utterance, utterance.speaker or stand_in, start, end, samples, track)
    except ReadError as error:
        piece.findings.append(error.finding)
    else:
        piece.findings += track.findings
        piece.losses += track.losses


def _frames(utterance: Utterance, track: Track) -> tuple[int, int]:
    last = track.frames if utterance.end is None else to_ticks(utterance.end, track.rate)
    first = min(max(0, to_ticks(utterance.start or 0, track.rate)), track.frames)
    return first, max(first, min(last, track.frames))


def _fault(utterance: Utterance, track: Track, is_whole: bool) -> str | None:
    seconds = to_seconds(track.frames, track.rate)
    if utterance.damaged:
        return "its annotation is damaged"
    if track.is_damaged and (utterance.end is None or utterance.end > seconds or not is_whole):
        return "its audio is damaged"
    if (utterance.start or 0) < -OVERRUN or (utterance.end or 0) > seconds + OVERRUN:
        return f"it ends at {utterance.end} s, and the audio lasts from 0 to {seconds} s"
    return None if is_whole else "it has no length"
