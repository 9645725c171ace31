"""Reading files of records in parts, so that the text of a large table is never all in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import polars as pl

from tierwork.base.contents.files import file_size, open_file, read_error
from tierwork.base.findings import Finding
from tierwork.corpus.layout.schema import Layout, Records
from tierwork.corpus.records.frames import FileRows
from tierwork.corpus.records.items import LINE, Joined
from tierwork.corpus.records.lines import heading_of
from tierwork.corpus.records.meaning import read_records

PART_BYTES = 16 * 2**20
"""Reading takes about ten times as much memory."""
_LONGEST_HEADER = 2**16

FileWithFields = tuple[str, Mapping[str, str]]


def read_in_parts(kind: Records, files: Sequence[FileWithFields], joined: Joined, layout: Layout) -> Iterator[FileRows]:
    """Yield what `read_records` gives for the files, in order. There is at least one part."""
    small: list[FileWithFields] = []
    size = 0
    for file in files:
        its_size = _size_of(file[0]) if _do_rows_stand_alone(kind) else 0
        header = _header_of(kind, file[0]) if its_size > PART_BYTES else None
        if small and size + its_size > PART_BYTES:
            yield read_records(kind, small, joined, layout.encoding, layout.channels)
            small, size = [], 0
        if header is None:
            small.append(file)
            size += its_size
        else:
            yield from _parts_of(kind, file, header, layout)
    if small:
        yield read_records(kind, small, joined, layout.encoding, layout.channels)


def _do_rows_stand_alone(kind: Records) -> bool:
    """Whether each line is a row about a whole recording, which means the same without the lines around it."""
    is_timed = not kind.meanings().keys().isdisjoint(("start", "end"))
    return bool(kind.separator) and not (
        is_timed or kind.regex or kind.carry or kind.continues or kind.join or kind.key
    )


def _size_of(path: str) -> int:
    """A file's bytes, or 0 if it cannot be read, which reading it reports."""
    with suppress(OSError):
        return file_size(path)
    return 0


def _header_of(kind: Records, path: str) -> bytes | None:
    """The line that each part of a file must begin with, which may be empty. None if the file cannot be cut."""
    try:
        with open_file(path) as stream:
            line = stream.readline(_LONGEST_HEADER)
            if not _is_plain_text(line) or not all(map(_is_plain_text, iter(partial(_whole_lines, stream), b""))):
                return None
    except OSError:
        return None
    text = line.decode("utf-8-sig")
    is_plain = text.endswith("\n") and '"' not in text and not kind.comment
    heading = is_plain and heading_of(kind, [cell.strip().lower() for cell in text.split(kind.separator)])
    if not heading:
        return None
    return line if heading[1] else b""


def _whole_lines(stream: BinaryIO) -> bytes:
    """The next `PART_BYTES` of a file, and the rest of the line in which they end."""
    return stream.read(PART_BYTES) + stream.readline()


def _is_plain_text(lines: bytes) -> bool:
    """Whether lines are UTF-8 that ends in line feeds. What to make of any other text depends on the whole file."""
    try:
        lines.decode()
    except UnicodeError:
        return False
    return b"\0" not in lines and lines.count(b"\r") == lines.count(b"\r\n")


def _cut(stream: BinaryIO, kind: Records) -> Iterator[bytes]:
    """Yield the parts of a file. Each later one starts with a full row, which cannot be taken for a title."""
    separator, row = (kind.separator or "").encode(), stream.readline()
    separators = row.count(separator)
    while part := bytearray(row + _whole_lines(stream)):
        while (row := stream.readline()) and not (
            row.count(separator) == separators and row.strip(separator + b"\r\n")
        ):
            part += row
        if kind.quoted is not False and part.count(b'"') % 2:  # The cut may lie within a quoted cell.
            part += row + stream.read()
            row = b""
        yield bytes(part)


def _parts_of(kind: Records, file: FileWithFields, header: bytes, layout: Layout) -> Iterator[FileRows]:
    """Yield the rows of one large file part by part, with the numbers of their lines in the whole file."""
    path, lines_before = file[0], 0
    try:
        with open_file(path) as stream:
            stream.seek(len(header))
            for part in _cut(stream, kind):
                rows = read_records(kind, [file], {}, layout.encoding, layout.channels, header + part)
                yield FileRows(
                    rows.frame.with_columns(pl.col(LINE) + lines_before),
                    rows.fields,
                    [_further_down(finding, lines_before) for finding in rows.findings],
                    [_further_down(finding, lines_before) for finding in rows.unread],
                )
                if rows.unread:
                    return
                lines_before += part.count(b"\n")
    except OSError as error:
        yield replace(read_records(kind, [], {}, None, ()), unread=[read_error(path, error).finding])


def _further_down(finding: Finding, lines: int) -> Finding:
    """A finding about a part, with the line that it has in the whole file."""
    return replace(finding, line=finding.line + lines) if finding.line else finding
