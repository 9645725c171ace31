"""The journal: who changed what, as one line of JSON for each run of changed items."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec

from tierwork.base.errors import ReadError, UsageError
from tierwork.base.findings import UNREADABLE, StrPath
from tierwork.edit.differences import differing_runs
from tierwork.formats.source import Source
from tierwork.formats.syntax.json import decode_json
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

VERSION = 1
NAME = ".tierwork-journal.jsonl"


class ItemState(msgspec.Struct, frozen=True):
    """An item as it was, or as it became. Without times of its own or from below, it has none here."""

    label: str
    start: float | None
    end: float | None


class Change(msgspec.Struct, frozen=True):
    """One entry of the journal: a run of items in one tier, before and after someone changed it."""

    version: int
    time: datetime
    author: str
    recording: str
    tier: str
    before: list[ItemState]
    after: list[ItemState]

    @property
    def moved(self) -> float | None:
        """Seconds by which the boundary that moved furthest is later now. None if items came or went, or none moved."""
        if len(self.before) != len(self.after):
            return None
        pairs = zip(self.before, self.after, strict=True)
        edges = (edge for was, now in pairs for edge in ((was.start, now.start), (was.end, now.end)))
        return max((new - old for old, new in edges if old is not None and new is not None), key=abs, default=0) or None


def changes(old: Annotation, new: Annotation, recording: str, author: str) -> Iterator[Change]:
    """Yield the journal's entries for what differs between two resolved annotations with the same tiers."""
    now = datetime.now(UTC).replace(microsecond=0)
    for was, tier in zip(old.tiers, new.tiers, strict=True):
        for before, after in differing_runs(columns(was), columns(tier)) if was != tier else ():
            yield Change(VERSION, now, author, recording, tier.name, states(was, before), states(tier, after))


def columns(tier: Tier) -> tuple[Sequence[str | float | None], ...]:
    """A resolved tier's labels, starts and ends, as the journal has them: a window is no time."""
    if "bounded" not in tier.timings and tier.is_timed:
        return tier.labels, tier.starts, tier.ends
    rows = states(tier, range(len(tier)))
    return tier.labels, [row.start for row in rows], [row.end for row in rows]


def states(tier: Tier, positions: Iterable[int]) -> list[ItemState]:
    """Some items of a resolved tier, as the journal stores them."""
    items = (tier[position] for position in positions)
    return [
        ItemState(item.label, *((None, None) if item.duration is None else (item.start, item.end))) for item in items
    ]


def append(folder: Path, entries: Iterable[Change], mode: int = 0o666) -> None:
    """Add entries to a folder's journal. One that is new gets no more permissions than `mode`."""
    lines = msgspec.json.Encoder().encode_lines(entries)
    with open(folder / NAME, "a+b", opener=partial(os.open, mode=mode)) as file:
        is_torn = file.seek(0, os.SEEK_END) and file.seek(-1, os.SEEK_END) and file.read(1) != b"\n"
        file.write(b"\n" + lines if is_torn else lines)
        file.flush()
        os.fsync(file.fileno())


def refuse_corrected(folder: StrPath) -> None:
    """Raise `UsageError` for a folder with a journal, since writing over its files would lose corrections."""
    if (Path(folder) / NAME).exists():
        raise UsageError(f"{folder} holds corrections, which this would overwrite; choose a new folder")


def read(folders: Iterable[Path]) -> list[Change]:
    """The changes in these folders' journals, oldest first."""
    found = [change for folder in folders if (folder / NAME).exists() for change in _entries(folder / NAME)]
    return sorted(found, key=lambda change: change.time)


def stale(journal: Sequence[Change], rows: Iterable[tuple[str, str, float | None, float | None]]) -> list[bool]:
    """For each row of recording, label, start and end, tell whether it names an item that was changed and not changed
    back.
    """
    retired: set[tuple[str, ...]] = set()
    current: set[tuple[str, ...]] = set()
    for change in journal:
        for side, joins, leaves in ((change.before, retired, current), (change.after, current, retired)):
            keys = {_key(change.recording, state.label, state.start, state.end) for state in side}
            joins.update(keys)
            leaves.difference_update(keys)
    # The first release had a caption's label with its speaker's name before it, as in `Bo: yes`.
    current |= {(*key[:-1], key[-1].partition(": ")[2]) for key in current if ": " in key[-1]} - retired
    places = {key[:-1] for key in retired}
    return [row[2] is not None and (key := _key(*row))[:-1] in places and key not in current for row in rows]


def _key(recording: str, label: str, start: float | None, end: float | None) -> tuple[str, ...]:
    """The form in which items are compared.

    A spreadsheet may have rounded the times, and a label in a CSV file may start with a guarding apostrophe.
    """
    return recording, f"{start or 0:.6f}", f"{end or 0:.6f}", label.lstrip("'")


def _entries(path: Path) -> Iterator[Change]:
    """Yield the entries of one journal. Raises `ReadError` for a line of another shape or version.

    A line that is no JSON, as after a crash, is skipped.
    """
    for number, line in enumerate(Source.open(path).data.splitlines(), 1):
        try:
            fields = decode_json(line, object)
        except msgspec.DecodeError:
            continue  # A line that a crash tore off. The files that it speaks of were not yet written.
        try:
            if msgspec.convert(fields, dict[str, object]).get("version") != VERSION:
                raise msgspec.ValidationError(f"this tierwork reads version {VERSION}; a newer one may read this")
            yield msgspec.convert(fields, Change)
        except msgspec.ValidationError as error:
            raise ReadError(UNREADABLE.finding(f"this is no entry of a journal: {error}", path, number)) from error
