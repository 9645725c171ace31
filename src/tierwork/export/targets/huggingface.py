"""For Hugging Face `datasets`: an audio folder, with one clip and one row of `metadata.jsonl` for each utterance."""

import re

import msgspec

from tierwork.export.job import Job, audio_name
from tierwork.export.options import Options
from tierwork.export.plan import Segment
from tierwork.export.target import Export, Target

# `datasets` takes these words in a path for the name of a split, though only in lower case.
_SPLIT_WORD = re.compile(r"(?<![A-Za-z])(train(ing)?|test(ing)?|eval(uation)?|dev|val(id|idation)?)(?![A-Za-z])")


def write(job: Job) -> None:
    job.write_clips(lambda segment: (segment.split, _clip_path(segment, job.options)))


def finish(export: Export) -> None:
    """Write each split's `metadata.jsonl`."""
    for split in export.splits:
        with export.file(split, "metadata.jsonl").open("wb") as file:
            for segment, row in export.rows(split):
                file.write(msgspec.json.encode({"file_name": _clip_path(segment, export.options), **row}) + b"\n")


def _clip_path(segment: Segment, options: Options) -> str:
    """A clip's path within its split, with words that `datasets` would take for a split in capitals."""
    return audio_name("audio/" + _SPLIT_WORD.sub(lambda word: word[0].upper(), segment.name), options)


TARGET = Target("huggingface", write, finish, audio_formats=("wav", "flac", "mp3"))
