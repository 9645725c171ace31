"""What a recording keeps of its records until it is read, and the tiers that they then become."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from tierwork.base.findings import Finding
from tierwork.corpus.layout.schema import Records
from tierwork.model.tier import Tier

if TYPE_CHECKING:
    import polars as pl

FILE, LINE = " file", " line"
"""The columns that say where a row is from. No field's name starts with a blank."""
KEY = " recording"
"""The column with the folded id of each row's recording."""
LINE_FIELD = "line"
"""The field by which a join pairs two files line by line, unless they have a field of that name."""
ATTRIBUTE = "+"
"""Starts the name of a column that holds a further attribute."""

Columns = Mapping[str, Sequence[Any]]
Joined = dict[str, list[dict[str, str]]]
"""By the name of a table, its rows."""

_NO_AUDIO = "no audio file supplies its channel"


class ReadAhead(NamedTuple):
    """What a file of records gave when its corpus was opened."""

    stamp: tuple[int, ...]
    """The file's stamp at that time. With another, it must be read again."""
    columns: Columns
    findings: list[Finding]
    unread: list[Finding]


class RecordsFile(Struct):
    """A file of records that belongs to one recording, and is read with it."""

    path: str
    kind: Records
    fields: dict[str, str]
    """What its name says."""
    joined: Joined = {}
    """The rows of joined tables that may be about it."""
    ahead: ReadAhead | None = None


class TimedRecords:
    """One recording's stretch of a frame of timed rows. It is sent to other processes as plain lists."""

    __slots__ = ("_first", "_rows", "_size", "digest", "path")

    def __init__(self, path: str, digest: int, rows: "pl.DataFrame | Columns", first: int = 0, size: int = 0) -> None:
        self.path = path
        """The file of its first row."""
        self.digest = digest
        """A number that changes with the rows."""
        self._rows, self._first, self._size = rows, first, size

    def __repr__(self) -> str:
        """The path and a digest, which are the same in every process, since an interrupted export compares them."""
        return f"TimedRecords({self.path!r}, {self.digest})"

    def columns(self) -> Columns:
        """The values of this recording's records, by column name."""
        if isinstance(self._rows, Mapping):
            return self._rows
        return self._rows.slice(self._first, self._size).to_dict(as_series=False)

    def __reduce__(self) -> tuple[type["TimedRecords"], tuple[str, int, Columns]]:
        return TimedRecords, (self.path, self.digest, self.columns())


class _Row(NamedTuple):
    """One record that is about to become an item, with its file and line."""

    path: str
    line: int | None
    start: float | None
    end: float | None
    text: str
    attrs: dict[str, str]


def tiers_of(parts: Sequence[Columns], seconds: float | None, channels: set[int] | None) -> Iterator[tuple[Tier, str]]:
    """The tiers that some rows make, each with its first file. A row without an end lasts until `seconds`.

    Where each of the `channels` has a file of its own, a row on another is unusable, as it is heard only by crosstalk.
    """
    by_tier: dict[str, list[_Row]] = {}
    for columns in parts:
        is_timed = any(start is not None for start in columns["start"])
        for values in zip(*columns.values(), strict=True):
            cells = dict(zip(columns, values, strict=True))
            attrs = _item_attributes(cells)
            if channels is not None and cells["channel"] is not None and cells["channel"] not in channels:
                attrs.setdefault("unusable", _NO_AUDIO)
            end = seconds if cells["end"] is None and cells["start"] is not None else cells["end"]
            row = _Row(cells[FILE], cells[LINE], cells["start"], end, cells["text"] or "", attrs)
            by_tier.setdefault(cells["tier"] or ("utterances" if is_timed else "transcript"), []).append(row)
    for name, rows in by_tier.items():
        yield _tier_of(name, rows), rows[0].path


def _item_attributes(cells: Mapping[str, Any]) -> dict[str, str]:
    """The item attributes that a record's cells give, with the first eight channels as letters."""
    attrs = {name[1:]: value for name, value in cells.items() if name[0] == ATTRIBUTE and value is not None}
    attrs |= {name: cells[name] for name in ("speaker", "split", "unusable") if cells[name] is not None}
    if cells["channel"] is not None:
        # As in NIST's formats, whose numbers count from 1.
        attrs["channel"] = "ABCDEFGH"[cells["channel"]] if cells["channel"] < 8 else str(cells["channel"] + 1)
    return attrs


def _tier_of(name: str, rows: list[_Row]) -> Tier:
    """Make a tier with an item for each record. Those of several files are put in order of time, and have no lines."""
    is_one_file = all(row.path == rows[0].path for row in rows)
    if not is_one_file:
        rows = _in_order_of_time(rows)
    names = {name: None for row in rows for name in row.attrs}
    item_attrs = {name: tuple(row.attrs.get(name) for row in rows) for name in names}
    labels = tuple(row.text for row in rows)
    lines = tuple(row.line for row in rows if row.line) if is_one_file else ()
    if all(row.start is None for row in rows):
        scope = {"scope": "recording"} if len(rows) == 1 else {}
        return Tier(name, "symbol", labels, item_attrs=item_attrs, lines=lines, attrs=scope)
    starts, ends = tuple(row.start for row in rows), tuple(row.end for row in rows)
    return Tier(name, "interval", labels, starts, ends, item_attrs=item_attrs, lines=lines)


def _in_order_of_time(rows: list[_Row]) -> list[_Row]:
    """Sort the rows by their starts. One without a time stays behind the row before it."""
    starts = [0.0]
    for row in rows:
        starts.append(starts[-1] if row.start is None else row.start)
    return [rows[position] for position in sorted(range(len(rows)), key=lambda position: starts[position + 1])]
