"""The clips of a corpus as one table, while its files are paired.

A clip is a recording of one audio file, about which there is nothing but a row in a file of records. Corpora for
training have millions, so they are joined to their rows in columns. Any that turns out to have more becomes an object.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from sys import intern
from typing import Any

import polars as pl

from tierwork.base.bulk.blocks import BLOCK
from tierwork.base.bulk.frames import REPEATED, folded, mapped
from tierwork.corpus.catalogue.packed import PackedRecordings, RecordingsBlock
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.layout.schema import Layout, Signals
from tierwork.corpus.layout.values import Value, fields_of, value_of
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.records.items import ATTRIBUTE, FILE, KEY, LINE

_ROWS_IN_LISTS = 256 * BLOCK
_TYPES: dict[str, Any] = {KEY: pl.String, "id": pl.String, "audio": pl.String, "number": pl.UInt32}
_OF_TEXT: dict[str, Any] = {"text": pl.String, FILE: REPEATED, LINE: pl.UInt32}


class ClipTable:
    """The `frame` has a row for each clip: its key, id, audio and text, and a column for each attribute."""

    def __init__(self, layout: Layout) -> None:
        self._id_of = layout.id.format_map
        self._waiting: list[tuple[int, Match]] = []
        self._frames = [pl.DataFrame(schema=_TYPES | _OF_TEXT)]

    def add(self, match: Match, number: int) -> bool:
        """Take the listing's file of this number if it is audio that may be a clip's. Returns whether it is."""
        kind, path = match.kind, match.file.path
        if type(kind) is not Signals or kind.headerless or "channel" in match.fields or not path.isprintable():
            return False
        self._waiting.append((number, match))
        if len(self._waiting) == _ROWS_IN_LISTS:
            self._move_to_frame()
        return True

    def give_up_shared(self, other_keys: set[str]) -> list[int]:
        """Remove the files whose recordings have further files, and return their numbers. Call this after `add`."""
        self._move_to_frame()
        frame = pl.concat(self._frames, how="diagonal")
        is_shared = frame[KEY].is_duplicated() | frame[KEY].is_in(other_keys)
        self.frame, self._frames = frame.filter(~is_shared).drop("number").sort(KEY), []
        return frame["number"].filter(is_shared).to_list()

    def _move_to_frame(self) -> None:
        """Turn the matches that wait into a further frame."""
        fields = [match.fields for _, match in self._waiting]
        ids = pl.Series(list(map(self._id_of, fields)), dtype=pl.String)
        audio, numbers = [match.file.path for _, match in self._waiting], [number for number, _ in self._waiting]
        frame = pl.DataFrame({KEY: folded(ids), "id": ids, "audio": audio, "number": numbers}, schema=_TYPES)
        for name in dict.fromkeys(name for names in dict.fromkeys(map(tuple, fields)) for name in names):
            frame = frame.with_columns(pl.Series(ATTRIBUTE + name, [each.get(name) for each in fields], pl.String))
        self._frames.append(frame)
        self._waiting = []

    def as_objects(self, keys: pl.Series) -> dict[str, RecordingFiles]:
        """Remove the clips that have one of these keys, and return them as recordings to which more can be added."""
        is_wanted = self.frame[KEY].is_in(keys.implode())
        if not is_wanted.any():
            return {}
        wanted, self.frame = self.frame.filter(is_wanted), self.frame.filter(~is_wanted)
        return dict(_packed(wanted, {}).items())

    def describe(self, rows: pl.DataFrame) -> None:
        """Give clips the attributes, and the text with its file and line, that they lack. No key has two rows."""
        stated = self.frame.select(KEY).join(rows, on=KEY, how="left", maintain_order="left").drop(KEY)
        for column in stated.get_columns():
            self._fill(column)

    def _fill(self, column: pl.Series) -> None:
        """Put a column's values where the frame's column of that name has none."""
        own = self.frame.get_column(column.name, default=None)
        if own is not None and own.count():
            column = own.fill_null(column.cast(own.dtype))
        self.frame = self.frame.with_columns(column)

    def assume(self, attributes: Mapping[str, str], unless_among: pl.Series | None = None) -> None:
        """Give these attributes to the clips that lack them, except to those whose keys are `unless_among`."""
        applies = pl.lit(True) if unless_among is None else ~pl.col(KEY).is_in(unless_among.implode())
        for name, value in attributes.items():
            column = pl.when(applies).then(pl.lit(value, REPEATED)).alias(ATTRIBUTE + name)
            self._fill(self.frame.select(KEY, column)[ATTRIBUTE + name])

    def derive(self, attributes: Mapping[str, Value]) -> None:
        """Add attributes that follow from others."""
        for name, value in attributes.items():
            own = {ATTRIBUTE + field: field for field in fields_of(value) if ATTRIBUTE + field in self.frame.columns}
            rows = self.frame.select(pl.col("id").alias(" id"), *own).rename(own).iter_rows(named=True)
            known = ({"id": row[" id"]} | {key: cell for key, cell in row.items() if cell is not None} for row in rows)
            column = pl.Series(ATTRIBUTE + name, [value_of(value, fields) for fields in known], pl.String)
            self.frame = self.frame.with_columns(column.fill_null(self._attribute(name).cast(pl.String)))

    def speakers(self) -> dict[str, int]:
        """How many clips each speaker has, in the order in which they first occur."""
        counts = self._attribute("speaker").to_frame().drop_nulls().group_by(pl.all(), maintain_order=True).len()
        return dict(counts.iter_rows())

    def respell_speakers(self, spell: Callable[[str], str]) -> None:
        """Give each clip's speaker another spelling."""
        self.frame = self.frame.with_columns(mapped(self._attribute("speaker"), spell))

    def _attribute(self, name: str) -> pl.Series:
        """An attribute's column, which is all nulls if no clip has it."""
        nothing = pl.Series(ATTRIBUTE + name, dtype=pl.String).clear(len(self.frame))
        return self.frame.get_column(ATTRIBUTE + name, default=nothing)

    def packed_with(self, others: Mapping[str, RecordingFiles]) -> PackedRecordings:
        """The clips and the other recordings, in order of their keys."""
        return _packed(self.frame, others)


def _packed(clips: pl.DataFrame, others: Mapping[str, RecordingFiles]) -> PackedRecordings:
    """Pack clips, which are in order, together with other recordings."""
    frame = clips
    if others:
        frame = pl.concat([clips, pl.DataFrame({KEY: list(others), "id": ""})], how="diagonal").sort(KEY)
    by_block: dict[int, dict[int, RecordingFiles]] = defaultdict(dict)
    positions = frame["audio"].is_null().arg_true()
    for position, key in zip(positions, frame[KEY].gather(positions), strict=True):
        by_block[position // BLOCK][position % BLOCK] = others[key]
    are_transcribed = not clips["text"].has_nulls() and all(each.is_transcribed for each in others.values())
    first_keys = frame[KEY].gather_every(BLOCK).to_list()
    blocks = _blocks(frame.drop(KEY), by_block)
    return PackedRecordings.from_blocks(blocks, first_keys, len(frame), are_transcribed=are_transcribed)


def _blocks(frame: pl.DataFrame, others: Mapping[int, dict[int, RecordingFiles]]) -> Iterator[RecordingsBlock]:
    """Yield the frame's rows in blocks, each with the `others` that are listed under its number."""
    for number, rows in enumerate(frame.iter_slices(_ROWS_IN_LISTS)):
        columns = {column.name: _as_list(column) for column in rows.get_columns()}
        attributes = [name for name in columns if name[0] == ATTRIBUTE and rows[name].count()]
        for first in range(0, len(rows), BLOCK):
            part = slice(first, first + BLOCK)
            yield RecordingsBlock(
                others.get((number * _ROWS_IN_LISTS + first) // BLOCK, {}),
                columns["id"][part],
                columns["audio"][part],
                columns["text"][part],
                columns[FILE][part],
                columns[LINE][part],
                {name[1:]: columns[name][part] for name in attributes},
            )


def _as_list(column: pl.Series) -> list[Any]:
    """A column's values. Those that repeat are one object, which is then packed once."""
    return [value and intern(value) for value in column.to_list()] if column.dtype == REPEATED else column.to_list()
