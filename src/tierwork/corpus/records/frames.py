"""Reading files of rows into one frame, which has a column of text for each field and says where each row is from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

import polars as pl

from tierwork.audio.file import looks_like_audio
from tierwork.base.contents.files import cell_path, is_packed, open_file
from tierwork.base.errors import ReadError
from tierwork.base.findings import TOO_BIG, UNREADABLE, Finding
from tierwork.corpus.layout.schema import Records
from tierwork.corpus.records.items import FILE, LINE
from tierwork.corpus.records.lines import by_expressions, by_separator, lines_of
from tierwork.corpus.records.nested import NumberedCells, nested_rows
from tierwork.corpus.records.tables import is_quoted_after_all, read_delimited
from tierwork.formats.source import Source, split_name
from tierwork.formats.tables import MAX_COLUMNS
from tierwork.formats.tables.cells import refuse_binary
from tierwork.formats.tables.workbook import as_text

MAX_BYTES = 32 * 2**30
"""Of one file of records. GigaSpeech's JSON and the English transcripts of MLS have several GB."""

_ROWS_IN_LISTS = 100_000
_PLACE = {FILE: pl.UInt32, LINE: pl.UInt32}


@dataclass
class FileRows:
    """The rows of some files of one kind. Files are numbered as they were given."""

    frame: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_PLACE))
    fields: dict[int, Sequence[str]] = field(default_factory=dict)
    """The names of the fields of each file that has rows."""
    findings: list[Finding] = field(default_factory=list)
    unread: list[Finding] = field(default_factory=list)
    """Why each file that gave nothing did so."""


@dataclass
class _Columns:
    """Gathers rows that come one by one, from any number of files, into columns."""

    files: list[int] = field(default_factory=list)
    lines: list[int | None] = field(default_factory=list)
    cells: dict[str, list[str | None]] = field(default_factory=dict)
    frames: list[pl.DataFrame] = field(default_factory=list)
    """The earlier rows, which take far less memory there than in lists."""
    failed: list[int] = field(default_factory=list)
    """The files whose rows do not count."""

    def add(self, rows: Iterable[NumberedCells], number: int, source: Source) -> dict[int, Sequence[str]]:
        """Add a file's rows, and return its entry for `FileRows.fields`. If it raises `ReadError`, none counts."""
        width, names, has_rows = len(self.cells), dict[str, str](), False
        try:
            for line, cells in rows:
                if not cells.keys() <= names.keys():
                    names |= cells
                    new = [name for name in cells if name not in self.cells and name not in _PLACE]
                    if len(self.cells) + len(new) > MAX_COLUMNS:
                        raise source.error(f"the rows may have {MAX_COLUMNS:,} fields at most", line, TOO_BIG)
                    self.cells |= {name: [None] * len(self.files) for name in new}
                has_rows = True
                self.files.append(number)
                self.lines.append(line)
                for name, column in self.cells.items():
                    column.append(cells.get(name))
                if len(self.files) == _ROWS_IN_LISTS:
                    self._move_to_frame()
        except ReadError:
            self.cells = dict(list(self.cells.items())[:width])
            self.failed.append(number)
            raise
        return {number: tuple(names)} if has_rows else {}

    def frame(self) -> pl.DataFrame:
        """All the rows as a frame, with the file and line of each."""
        self._move_to_frame()
        rows = pl.concat(self.frames, how="diagonal")
        rows = rows.drop(name for name in rows.columns if name not in self.cells and name not in _PLACE)
        return rows.filter(~pl.col(FILE).is_in(self.failed)) if self.failed else rows

    def _move_to_frame(self) -> None:
        """Empty the lists into a further frame."""
        schema = _PLACE | dict.fromkeys(self.cells, pl.String)
        self.frames.append(pl.DataFrame({FILE: self.files, LINE: self.lines, **self.cells}, schema=schema))
        self.files, self.lines, self.cells = [], [], {name: [] for name in self.cells}


def read_rows(
    kind: Records, paths: Sequence[str], encodings: Sequence[str | None], part: bytes | None = None
) -> FileRows:
    """Read the rows of some files into one frame. Cells lose their padding, and empty ones are null.

    Each file is in Unicode or its entry of `encodings`. One that cannot be read is listed in `unread`.
    A `part` is read in place of the only file's bytes.
    """
    result = FileRows()
    frames: list[pl.DataFrame] = []
    sources: dict[int, Source] = {}
    by_line: dict[int, Source] = {}
    gathered = _Columns()
    for number, path in enumerate(paths):
        try:
            if split_name(path)[1] == ".parquet":
                frames.append(_parquet_rows(path, number))
                continue
            encoding = encodings[number]
            source = (
                Source(path, part, encoding=encoding) if part else Source.open(path, encoding=encoding, limit=MAX_BYTES)
            )
            source = as_text(source)
            sources[number] = source
            if (rows := nested_rows(kind, source)) is not None:
                result.fields |= gathered.add(rows, number, source)
            else:
                refuse_binary(source)
                by_line[number] = source
        except ReadError as error:
            result.unread.append(error.finding)
    if kind.regex and by_line:
        frames.append(by_expressions(kind, lines_of(kind, by_line), by_line))
    elif by_line:
        frames += _delimited_rows(kind, by_line, result.unread)
    result.findings = [finding for source in sources.values() for finding in source.findings]
    for frame in frames:
        names = tuple(name for name in frame.columns if name not in _PLACE)
        result.fields |= dict.fromkeys(frame[FILE].unique(), names)
    if gathered.files or gathered.frames:
        frames.append(gathered.frame())
    if frames:
        together = frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal").sort(FILE, maintain_order=True)
        result.frame = _tidied(together, kind)
    return result


def _delimited_rows(kind: Records, sources: dict[int, Source], unread: list[Finding]) -> Iterator[pl.DataFrame]:
    """Cut files in columns where they are as the layout says. The rest go to the reader that finds out their shape.

    The finding of a file that cannot be read is appended to `unread`.
    """
    is_plain = (kind.separator or len(kind.columns) == 1) and not kind.key
    has_no_quoting = kind.quoted is False or (kind.quoted is None and kind.separator == " " and kind.free)
    plain = {
        number: each
        for number, each in sources.items()
        if is_plain and ('"' not in each.text or (has_no_quoting and not is_quoted_after_all(kind, each)))
    }
    done: set[int] = set()
    if plain:
        for frame in by_separator(kind, lines_of(kind, plain), plain):
            done.update(frame[FILE].unique())
            yield frame
    for number, source in sources.items():
        if number in done or not source.text.strip() or (number in plain and kind.separator == " " and kind.columns):
            continue
        try:
            table = read_delimited(kind, source)
        except ReadError as error:
            unread.append(error.finding)
            continue
        cells = {name.lower(): [row.get(name) for row in table] for name in table.columns}
        yield pl.DataFrame(
            {FILE: [number] * len(table), LINE: table.lines, **cells}, schema=_PLACE | dict.fromkeys(cells, pl.String)
        )


def _parquet_rows(path: str, number: int) -> pl.DataFrame:
    """The rows of a Parquet file, whose lines are their numbers from 1. A cell of bytes gives its path.

    The only column of audio is the field `audio`, whatever its name. Raises `ReadError` if it cannot be read.
    """
    try:
        with ExitStack() as stack:
            scan = pl.scan_parquet(stack.enter_context(open_file(path)) if is_packed(path) else path, glob=False)
            audio = _audio_columns(scan, path)
            renamed = {audio[0]: "audio"} if len(audio) == 1 else {}
            columns = [
                column.alias(renamed.get(name, name.lower()))
                for field_name, data_type in scan.collect_schema().items()
                for name, column in _parquet_fields(scan, path, field_name, pl.col(field_name), data_type)
            ]
            place = [pl.lit(number, pl.UInt32).alias(FILE), pl.col(LINE)]
            return scan.with_row_index(LINE, offset=1).select(*place, *columns).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ReadError(UNREADABLE.finding(f"cannot be read as Parquet: {str(error).splitlines()[0]}", path)) from None


def _audio_columns(scan: pl.LazyFrame, path: str) -> list[str]:
    """The columns of a Parquet file whose first cell holds the bytes of audio, unless one is called `audio`."""
    schema = scan.collect_schema()
    if "audio" in map(str.lower, schema):
        return []
    of_bytes = [
        name
        for name, kind in schema.items()
        if kind == pl.Binary or (isinstance(kind, pl.Struct) and "bytes" in kind.to_schema())
    ]
    return [name for name in of_bytes if looks_like_audio(cell_path(path, name, 0))]


def _parquet_fields(
    scan: pl.LazyFrame, path: str, name: str, column: pl.Expr, data_type: pl.DataType
) -> Iterator[tuple[str, pl.Expr]]:
    """The fields that a column gives. Audio as Hugging Face stores it gives the path of its bytes, or else its file."""
    members = {member.name: member.dtype for member in data_type.fields} if isinstance(data_type, pl.Struct) else {}
    if (
        "bytes" in members
        and "path" in members
        and scan.head(1).select(column.struct["bytes"]).collect().null_count().item()
    ):
        yield name, column.struct["path"].cast(pl.String)
    elif data_type == pl.Binary or "bytes" in members:
        yield name, pl.lit(cell_path(path, name, 0)[:-1]) + (pl.col(LINE) - 1).cast(pl.String)
    elif members:
        for member, its_type in members.items():
            yield from _parquet_fields(scan, path, f"{name}.{member}", column.struct[member], its_type)  # type: ignore[arg-type]
    elif isinstance(data_type, pl.List) and data_type.inner == pl.String:
        yield name, column.list.join(" ")
    elif isinstance(data_type, pl.Duration):
        yield name, (column.dt.total_microseconds() / 10**6).cast(pl.String)
    elif not data_type.is_nested():
        yield name, column.cast(pl.String)


def _tidied(frame: pl.DataFrame, kind: Records) -> pl.DataFrame:
    """The frame with null for empty and `missing` cells, except in the fields to `carry`."""
    cells = pl.col(pl.String).str.strip_chars()
    frame = frame.with_columns(pl.when(~cells.is_in(["", *kind.missing])).then(cells))
    carried = [name.lower() for name in kind.carry if name.lower() in frame.columns]
    return frame.with_columns(pl.col(carried).forward_fill().over(FILE)) if carried else frame
