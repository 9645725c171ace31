"""Dividing an export's clips among shards, for the targets that pack many clips into one file."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tierwork.export.job import Job, audio_name
from tierwork.export.stage import WORK
from tierwork.export.target import Export


class Shard(NamedTuple):
    """One of a split's `total` shards, counted from 0, with the file and the row of each of its clips."""

    number: int
    total: int
    clips: list[tuple[Path, dict[str, Any]]]


def write_clips_to_pack(job: Job) -> None:
    """Write a clip for each utterance of a recording to the working folder, to be packed later."""
    job.write_clips(lambda segment: (WORK, audio_name(segment.name, job.options)))


def shards_of(export: Export, split: str, most_bytes: int) -> Iterator[Shard]:
    """Yield the shards of a split. Each has up to so many bytes of audio, or else one clip."""
    names = export.table.kept("name", "split").filter(split=split)["name"]

    def paths() -> Iterator[Path]:
        return (export.folder / WORK / audio_name(name, export.options) for name in names)

    counts, room = list[int](), 0
    for size in (path.stat().st_size for path in paths()):
        if size > room:
            counts.append(0)
            room = most_bytes
        counts[-1] += 1
        room -= size
    clips = zip(paths(), (row for _, row in export.rows(split)), strict=True)
    for number, count in enumerate(counts):
        yield Shard(number, len(counts), list(islice(clips, count)))
