"""A table with a row for each recording's transcript, such as TAXI's TRANS.TXT."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tierwork.base.errors import ReadError, WriteError
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.discovery.walk import File
from tierwork.corpus.joins import RowsById
from tierwork.corpus.layout.patterns import fill_path
from tierwork.corpus.layout.schema import Join, Tables
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.records.tables import read_as
from tierwork.edit.save import home_of
from tierwork.formats.source import GARBLED_TEXT, Source
from tierwork.formats.tables.cells import SEPARATORS
from tierwork.model.reference import Table
from tierwork.transcribe.places import TranscriptFolder, stamps


class TranscriptTable:
    """The files of one kind of table, in the corpus and in its overlays. One row is changed at a time."""

    def __init__(self, places: TranscriptFolder, kind: Tables, join: Join) -> None:
        self._places, self._corpus, self._kind, self._join = places, places.corpus, kind, join
        self._stamps: list[object] | None = None
        self._rows = RowsById((), join, [])

    @classmethod
    def of(cls, places: TranscriptFolder) -> "TranscriptTable | None":
        """Return the layout's table of transcripts, or None if it has none."""
        kinds = (kind for kind in places.corpus.layout.tables if kind.holds_transcripts)
        return next((cls(places, kind, kind.recordings) for kind in kinds if kind.recordings), None)

    def has(self, column: str) -> bool:
        """Whether the layout gives the table a column of this name."""
        return column in (*self._kind.columns, *self._kind.tiers)

    def refresh(self) -> bool:
        """Give the corpus and its recordings the rows as the files have them now. Returns whether any file changed."""
        paths, reference = self._paths(), self._corpus.reference
        if (now := stamps(paths)) == self._stamps:
            return False
        tables = [self._table(self._source(path)) for path in paths]
        reference.tables = [entry for entry in reference.tables if entry[1] is not self._kind]
        for table in filter(None, tables):
            if any(Path(table.source or "").is_relative_to(overlay) for overlay in self._corpus.overlays):
                reference.lay_over(self._kind.name, self._kind, table)
            else:
                reference.tables.append((self._kind.name, self._kind, table))
        self._rows = RowsById((table for _, kind, table in reference.tables if kind is self._kind), self._join, [])
        for recording in map(self._corpus.recordings.__getitem__, self._corpus.recordings):  # So that changes last.
            cells, path, line = self._rows.about(recording.id) or ({}, None, None)
            texts = {name: text for name, text in recording.texts.items() if name not in self._kind.tiers}
            recording.texts = texts | {
                name: (text, path, line) for name, text in cells.items() if name in self._kind.tiers
            }
            if self.has("validation") and cells.get("validation") != recording.attrs.get("validation"):
                attrs = recording.attrs | {"validation": cells.get("validation", "")}
                recording.attrs = {name: value for name, value in attrs.items() if value or name != "validation"}
        self._stamps = now
        return True

    def with_row(self, recording: RecordingFiles, cells: Mapping[str, str]) -> dict[str, bytes]:
        """Return the table's path and new bytes, with `cells` set in the recording's row and other lines unchanged.

        Nothing is written. Raises `WriteError` if the table's text is garbled, or the row would be read back otherwise.
        """
        old, source_path, _ = self._rows.about(recording.id) or ({self._join.column: recording.id}, None, None)
        row = {name: text for name, text in {**old, **cells}.items() if text and (name in old or self.has(name))}
        path = source_path if self._places.in_place and source_path else self._path_in(self._places.folder(recording))
        source = self._source(path)
        table = self._table(source)
        if garbled := [finding for finding in table.findings if finding.code == GARBLED_TEXT.code]:
            raise WriteError(f"{path} is not saved, since its letters may be misread: {garbled[0]}")
        _, _, line = RowsById([table], self._join, []).about(recording.id) or (None, None, None)
        at = table.lines.index(line) if line else len(table)
        for data in self._files_with_row(source, table, row, line):
            try:
                back = self._table(Source(path, data, encoding=source.encoding))
            except ReadError:
                continue
            if back.rows == (*table.rows[:at], row, *table.rows[at + 1 :]) and _errors(back) <= _errors(table):
                return {path: data}
        hint = "; save the table without unnamed columns, and without line breaks in its cells"
        if marks := [mark for mark in SEPARATORS if any(mark in text for text in row.values())]:
            hint = f"; take {self._kind.separator if self._kind.separator in marks else marks[0]} out of the text"
        raise WriteError(f"{path} is not saved: the row of {recording.id} would be read back as another{hint}")

    def _files_with_row(
        self, source: Source, table: Table, row: Mapping[str, str], line: int | None
    ) -> Iterator[bytes]:
        """Yield the file with the row in it, once for each separator that a spreadsheet may have saved it with.

        The row replaces the file's `line`, or is appended if that is None. A new table gets a header, unless the layout
        names its columns.
        """
        lines = source.text.rstrip("\0\x1a\n").split("\n") if table else []
        at, end = line or len(lines) + 1, "\r\n" if b"\r" in source.data else "\n"
        columns = table.columns if table else (self._kind.columns or tuple(row))
        usual = self._kind.separator or "\t"
        for separator in (usual, *(mark for mark in SEPARATORS if table and mark in lines[table.lines[0] - 1])):
            header = [] if table or self._kind.columns else [separator.join(columns)]
            typed = separator.join(row.get(name, "") for name in columns)
            text = end.join([*header, *lines[: at - 1], typed, *lines[at:], ""])
            yield text.encode(source.encoding or "utf-8", "replace")

    def _source(self, path: str) -> Source:
        """Open one of the table's files. One that does not exist yet is empty."""
        encoding = self._corpus.layout.encoding
        return Source.open(path, encoding=encoding) if os.path.exists(path) else Source(path, b"", encoding=encoding)

    def _table(self, source: Source) -> Table:
        """Parse one of the table's files. An empty one has no rows."""
        return read_as(self._kind, source) if source.text.strip() else Table((), ())

    def _paths(self) -> list[str]:
        """List the table's files: those that the corpus was opened with, and any that a save has made since.

        The new ones are also added to `corpus.others`. Files in the roots come first, and then those of each overlay.
        """
        corpus = self._corpus
        known = [match.file.path for match in corpus.others if match.kind is self._kind]
        for folder in (*corpus.roots, *corpus.overlays) if self._name else ():
            path = os.path.normpath(os.path.join(folder, self._name))
            if path not in known and os.path.isfile(path) and not any(_is_same(path, other) for other in known):
                corpus.others.append(Match(File(path, self._name, folder), self._kind, {}))
                known.append(path)
        return sorted(known, key=lambda path: [Path(path).is_relative_to(each) for each in corpus.overlays[::-1]])

    @property
    def _name(self) -> str:
        """The path that the layout gives the table below a root, or an empty text if it gives none."""
        return fill_path(self._kind.path or "", {}) or ""

    def _path_in(self, folder: Path) -> str:
        """Return the table's file in a root or an overlay, which need not exist yet.

        If the layout gives it no name there, it takes that of its file elsewhere, or is that very file when saving in
        place. Raises `WriteError` if it has no place.
        """
        paths = self._paths()
        if there := next((path for path in paths if home_of(self._corpus, path) == folder), None):
            return there
        if self._name and str(folder) in (*self._corpus.roots, *self._corpus.overlays):
            return os.path.normpath(folder / self._name)
        if paths:
            return paths[0] if self._places.in_place else str(folder / os.path.basename(paths[0]))
        raise WriteError(f"there is no place for the table {self._kind.name}: open a folder, in a layout with its path")


def _is_same(path: str, other: str) -> bool:
    """Whether two paths lead to the same file."""
    return os.path.exists(other) and os.path.samefile(path, other)


def _errors(table: Table) -> int:
    """Count the errors that reading a table found."""
    return sum(finding.severity == "error" for finding in table.findings)
