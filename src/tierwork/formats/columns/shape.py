"""Reading delimited text of which nothing is known: not its separator, nor whether it has a header or a title."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tierwork.base.errors import ReadError
from tierwork.formats.columns.cells import TIME, TIMECODE, kind_of
from tierwork.formats.columns.names import read_name
from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.formats.tables.cells import ALIGNED, NumberedLine, NumberedRow, filled, filled_lines
from tierwork.formats.tables.header import own_header
from tierwork.formats.tables.rows import HEAD, Shape, find_separator, rows_of
from tierwork.model.reference import Table

NamesAudio = Callable[[str], object]
"""Says whether a cell names an audio file."""

_TITLE_ROWS = 12
_NAME_AND_COLON = re.compile(r"\s*([^\s:,;|]+) ?:(?![0-9]{2}[:.,]|[\\/])")
"""The start of a line such as `name: TEXT`, but not of a clock time or of a path with a drive letter."""
_TWO_TIMES = re.compile(r'(?:^|[\t,;|])[" ]*\d[\d:.,eE+-]*+[" ]*[\t;|,](?:[^\t\n]*\t)?[" ]*\d', re.MULTILINE)
_TIMES_AT_COMMAS = re.compile(r'(?:^|,)[" ]*\d[\d:.eE+-]*+[" ]*,[" ]*\d[\d:.eE+-]*+[" ]*(?:,|$)', re.MULTILINE)


class TableShape(NamedTuple):
    """How a file gives its rows. But for `has_header`, the fields are keys of a layout's files of rows."""

    has_header: bool = True
    columns: tuple[str, ...] = ()
    separator: str | None = None
    quoted: bool | None = None
    free: str | None = None
    required: int | None = None
    comment: str | None = None


def may_have_times(head: str) -> bool:
    """Whether the start of a text has two times in cells of one row. It is a quick test, which prose fails."""
    head = TIMECODE.sub("0", head) if "," not in head and "\t" not in head and " - " in head else head
    return bool(_TWO_TIMES.search(head) or _TIMES_AT_COMMAS.search(head))


def read_shaped(source: Source, shape: TableShape) -> Table:
    """Read a table in the shape that was found for it."""
    if shape.comment:
        is_title = re.compile(shape.comment).match
        source.text = "\n".join("" if is_title(line.lstrip()) else line for line in source.text.split("\n"))
    if shape.separator in (" ", ":") and shape.columns:
        return _read_list(source, shape)
    return read_table(
        source,
        columns=shape.columns,
        separator=shape.separator,
        quoted=shape.quoted,
        free=shape.free,
        required=shape.required,
    )


def _read_list(source: Source, shape: TableShape) -> Table:
    """Read lines whose last column is all that follows the others, whatever blanks or colons it holds."""
    lines, _ = filled_lines(source)
    cells = (
        text.split(None if shape.separator == " " else shape.separator, len(shape.columns) - 1) for _, text in lines
    )
    rows = tuple(
        {name: cell.strip() for name, cell in zip(shape.columns, row, strict=False) if cell.strip()} for row in cells
    )
    return Table(shape.columns, rows, tuple(number for number, _ in lines), source.path)


def find_shape(source: Source, names_audio: NamesAudio = lambda cell: False) -> TableShape | None:
    """How a file gives its rows, or None if it is no table. Raises `ReadError` if it is empty or binary."""
    lines, hint = filled_lines(source)
    head = lines[:HEAD]
    before_colons = [found[1] for _, text in head if (found := _NAME_AND_COLON.match(text))]
    if sum(bool(names_audio(name)) for name in before_colons) > len(head) / 2:
        return TableShape(False, ("column 1", "column 2"), ":", quoted=False, free="column 2", required=1)
    separator = hint or _separator(head, names_audio)
    rows = rows_of(head, separator, Shape((), 2, None))
    widths = Counter(len(cells) for _, cells in rows if len(filled(cells)) > 1)
    if not widths:
        return None
    header = _header(rows, names_audio)
    if header is not None and (separator != " " or len(widths) == 1):
        return _with_header(source, rows, header, separator)
    if separator == " ":
        return _between_blanks(rows, names_audio)
    first = next((at for at, (_, cells) in enumerate(rows) if _is_data(cells, names_audio)), 0)
    width = widths.most_common(1)[0][0]
    titles = [number for number, cells in rows[: min(first, _TITLE_ROWS)] if _is_title(cells, width)]
    body = [cells for number, cells in rows if number not in titles and len(filled(cells)) > 1] or [rows[0][1]]
    width = max(map(len, body))
    whole = min(map(len, body))
    is_cut = separator in ",;" and _is_cut_prose(body, whole)
    names = tuple(f"column {number}" for number in range(1, (whole if is_cut else width) + 1))
    return TableShape(
        has_header=False,
        columns=names,
        separator=separator if separator == "|" or is_cut else None,
        quoted=True if separator in ",;" else None,
        free=names[-1] if is_cut else None,
        required=1,
        comment=_comment_for([text for number, text in head if number in titles]),
    )


def _separator(lines: list[NumberedLine], names_audio: NamesAudio) -> str:
    """Find the separator between the cells of these lines.

    Tabs and bars go first, since texts have commas and seldom those.
    """
    for mark in "\t|":
        if sum(mark in text.strip() for _, text in lines) > 0.6 * len(lines):
            return mark
    found = find_separator(lines, Shape((), 2, None), None)

    def named_rows(separator: str | None) -> int:
        """How many lines start with the name of an audio file, if they are cut at this separator."""
        return sum(bool(names_audio(text.split(separator)[0].strip(' "'))) for _, text in lines)

    if found in (" ", ALIGNED):
        found = next((mark for mark in ",;" if named_rows(mark) > named_rows(None)), found)
    return " " if named_rows(None) > named_rows(found) else found


def _is_data(cells: Sequence[str], names_audio: NamesAudio) -> bool:
    """Whether a row has a time or names audio, and is no line of details such as `Date:,2024`."""
    texts = filled(list(cells))
    if len(texts) < 2 or texts[0].endswith(":"):
        return False
    return any(
        TIME.fullmatch(text) or TIMECODE.fullmatch(text) or kind_of(text) == "file" or names_audio(text)
        for text in texts
    )


def _is_title(cells: list[str], width: int) -> bool:
    """Whether a row above the first sure row of data is a title. A single word in a full row is an untimed item."""
    texts = filled(cells)
    is_item = len(cells) == width and " " not in texts[0]
    return texts[0].endswith(":") or texts[0].startswith("#") or (len(texts) == 1 and not is_item)


def _header(rows: list[NumberedRow], names_audio: NamesAudio) -> int | None:
    """The position of the header: a row with the names of meanings, or a row of short names just above the data."""
    wide = [at for at, (_, cells) in enumerate(rows) if len(filled(cells)) > 1][:_TITLE_ROWS]
    above: list[int] = []
    for at in wide:
        texts = filled(rows[at][1])
        meanings = {read_name(text).meaning for text in texts if len(text.split()) < 5} - {None, "other"}
        has_value = any(TIME.fullmatch(text) or kind_of(text) == "file" for text in texts)
        # `audio_1` may be a clip, whereas `audio` is a header even if there is an `audio.wav`.
        has_value = has_value or any(names_audio(text) for text in texts if any(map(str.isdigit, text)))
        if len(meanings) > 1 and not has_value:
            return at
        if not _is_data(texts, names_audio):
            above += [at] * (not texts[0].endswith(":"))
        elif len(texts) > 2 or len(texts) >= len(filled(rows[wide[-1]][1])):
            break
    for at in above[:2]:
        texts = filled(rows[at][1])
        below = [filled(rows[each][1]) for each in wide if each > at]
        short = sum(len(text.split()) < 4 and text[-1] not in "?!。" and len(text) < 40 for text in texts)
        are_names = short >= 0.6 * len(texts) if len(texts) > 3 else short == len(texts)
        is_known = any(read_name(text).meaning not in (None, "other") for text in texts)
        # A row whose audio is missing has an id like those below it, and a header has not.
        is_unlike = len(above) == 1 and not any(map(str.isdigit, texts[0])) and len(texts[0]) > 1
        if are_names and (is_known or is_unlike) and 2 * len(texts) > max(map(len, below), default=0):
            return at
    return None


def _with_header(source: Source, rows: list[NumberedRow], header_row: int, separator: str) -> TableShape:
    """The shape of a table with a header. Its names are stated only if the reader would not find them itself."""
    names = tuple(" ".join(cell.lower().split()) for cell in rows[header_row][1])
    is_cut = separator in ",;" and _is_cut_prose([cells for _, cells in rows[header_row + 1 :]], len(names))
    free = names[-1] if is_cut else None
    with suppress(ReadError):
        if own_header(source, rows) == header_row:
            return TableShape(separator=separator if is_cut or separator == "|" else None, free=free)
    names = tuple(name or f"column {number}" for number, name in enumerate(names, 1))
    return TableShape(columns=names, separator="|" if separator == "|" else None, quoted=True, free=free, required=1)


def _is_cut_prose(rows: Sequence[list[str]], width: int) -> bool:
    """Whether the cells past `width` are pieces of a text with unquoted commas, since a blank starts each."""
    surplus = [cell for cells in rows for cell in cells[width:] if cell.strip()]
    return bool(surplus) and all(cell.startswith(" ") for cell in surplus)


def _between_blanks(rows: list[NumberedRow], names_audio: NamesAudio) -> TableShape | None:
    """The shape of lines such as `name TEXT` or `name 0.5 1.25 TEXT`, or None if they do not start with names."""
    named = [cells for _, cells in rows if names_audio(cells[0]) or kind_of(cells[0]) in ("id", "file")]
    if 2 * len(named) <= len(rows):
        return None
    has_number = all(len(cells) > 2 and re.fullmatch(r"[0-9]+\.[0-9]+", cells[1]) for cells in named)
    width = 3 if has_number and len(named) > 2 else 2
    for first_time in (1, 2):
        if all(len(cells) > first_time + 1 and all(map(TIME.fullmatch, cells[first_time:][:2])) for cells in named):
            has_text = any(not TIME.fullmatch(cell) for cells in named for cell in cells[first_time + 2 :])
            width = first_time + 3 if has_text or "." in named[0][first_time + 1] else width
            break
    names = tuple(f"column {number}" for number in range(1, width + 1))
    return TableShape(False, names, " ", quoted=False, free=names[-1], required=1)


def _comment_for(titles: Sequence[str]) -> str | None:
    """A regular expression for the start of these lines. ELAN's lines about its media files share one."""
    starts = ('"?#file:' if "#file:" in title[:8] else _title_pattern(title.strip()[:60]) for title in titles)
    return "|".join(dict.fromkeys(starts)) or None


def _title_pattern(text: str) -> str:
    """A regular expression for a line that starts with a title, and does not go on with further letters or cells."""
    return escaped(text) + (r"\s*$" if len(text) < 60 else "")


def escaped(text: str) -> str:
    """A regular expression for just this text. Unlike with `re.escape`, blanks stay readable in a saved layout."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
