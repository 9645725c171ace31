"""For Hugging Face `datasets`: an audio folder, with one clip and one row of `metadata.jsonl` for each utterance."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from tierwork.corpus.recording import Loader
from tierwork.export.clips import clips_of
from tierwork.export.names import file_for
from tierwork.export.target import Options, Piece, Target
from tierwork.phonetics.markup import is_unclear, render

# `datasets` takes these words in a path for the name of a split, though only in lower case.
_SPLIT_WORD = re.compile(r"(?<![A-Za-z])(train(ing)?|test(ing)?|eval(uation)?|dev|val(id|idation)?)(?![A-Za-z])")


def write(loader: Loader, folder: Path, options: Options) -> Piece:
    piece = Piece()
    for clip in clips_of(loader, options, piece):
        path = file_for(folder / "audio", _SPLIT_WORD.sub(lambda word: word[0].upper(), clip.id), ".wav")
        clip.track.save(clip.samples, path)
        row = {
            "file_name": path.relative_to(folder).as_posix(),
            "text": render(clip.utterance.tokens, options.text),
            "speaker": clip.speaker,
            "recording": loader.group.id,
            "start": clip.start,
            "end": clip.end,
            "unclear": is_unclear(clip.utterance.tokens),
            "language": loader.group.attrs.get("language"),
        }
        piece.rows.append(row)
    return piece


def finish(rows: Sequence[dict[str, Any]], folder: Path) -> None:
    (folder / "metadata.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(rows))


TARGET = Target("huggingface", write, finish, needs_speakers=True)
