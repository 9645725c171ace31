"""Tables with named columns, such as a corpus's speakers or sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from tierwork.base.findings import TOO_BIG, Rule
from tierwork.base.words import count, excerpt
from tierwork.formats.cells import ALIGNED, SEPARATORS, Line, Row, bare_name, filled, filled_lines, split_rows
from tierwork.formats.source import Source
from tierwork.formats.wordlist import SKIPPED_TEXT, read_list
from tierwork.model.reference import Table

__all__ = ["read_list", "read_table"]

BAD_ROW = Rule(
    "TAB001",
    "bad-row",
    "error",
    "The row has too few or too many cells, or does not start with an id of the table's kind, so it is left out. "
    "Look for a lost or a stray separator.",
)
ODD_COLUMNS = Rule(
    "TAB002",
    "odd-columns",
    "warning",
    "The table lacks a column that it should have, names one twice, or has columns that nothing names. "
    "The rest is read, and a column without a name of its own is called after its position. "
    "Add or correct the header row.",
)

MAX_COLUMNS = 1000
"""Every row gets a place for each, so a wide header above short rows would fill the memory."""

_HEAD = 200
"""Lines in which the separator and the header are sought."""
_VALUE = re.compile(r"-?\d[\d.,/-]*|[fmw]|(fe)?male", re.IGNORECASE)
"""A cell that is no name of a column."""
_UNIT = re.compile(r"\(.*\)|\[.*]|[-%]|years?|cm|kg|m?s|min|Hz")
_RULER = re.compile(r"[-=_+|: ]{3,}")
_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", ALIGNED: "runs of blanks", " ": "blanks"}


@dataclass(frozen=True, slots=True)
class _Shape:
    """What the caller knows of a table."""

    columns: tuple[str, ...]
    required: int
    key: re.Pattern[str] | None

    def is_key(self, cell: str) -> bool:
        return self.key is None or bool(self.key.fullmatch(cell.strip()))


def read_table(
    source: Source,
    *,
    columns: Sequence[str] = (),
    separator: str | None = None,
    free: str | None = None,
    required: int | None = None,
    key: re.Pattern[str] | None = None,
) -> Table:
    """Read a table, whatever its separator and quoting. Cells lose their padding, and empty ones are absent.

    `columns` are the names in their usual order; a header row may reorder them and add others. With none, the header
    gives the names, in lower case. `separator` is the usual one. `free` is the column that may hold it unquoted.
    `required` is how many leading columns a row must have: all of `columns`, or two under a header alone. `key` is
    what a cell of the first of `columns` looks like, which tells data from titles.

    A bad row is a finding. Raises `ReadError` if the file is empty or binary, or is no such table.
    """
    shape = _Shape(tuple(columns), required or len(columns) or 2, key)
    lines, hint = filled_lines(source)
    found = hint or _separator(lines[:_HEAD], shape, separator)
    rows = _rows(lines, found, shape)
    at = _declared_header(rows, shape) if columns else _own_header(source, rows)
    if at is None:
        header, body = None, _below_titles(source, rows, shape, found)
        names = list(columns) if _free_is_cut(body, shape, free) else _widened(source, body, shape)
    else:
        header, body = rows[at][1], rows[at + 1 :]
        names = _names(source, rows[at], body, shape)
    if len(names) > MAX_COLUMNS:
        raise source.error(f"a table may have {MAX_COLUMNS:,} columns at most", rows[at or 0][0], TOO_BIG)
    # A spreadsheet that opened the raw file has cut the free column at the usual separator.
    from_sheet = found == "\t" or (len({len(cells) for _, cells in body}) == 1 and not all(row[-1] for _, row in body))
    glue = separator if separator and from_sheet else found
    spare = names.index(free) if free in names and found not in (" ", ALIGNED) else None
    anchor = names.index(columns[0]) if columns else 0
    needed = columns[: shape.required] or names[: shape.required]
    least = max(n for n, name in enumerate(names, 1) if name in needed)

    records, numbers = [], []
    for number, cells in body:
        if cells == header or _is_comment(cells, shape):
            continue
        cells = _fitted(cells, len(names), spare, glue)
        if not least <= len(cells) <= len(names):
            wanted = len(names) if len(cells) > len(names) else least
            problem = f"the row has {count(len(cells), 'cell')} between {_named(found)}, not {wanted}"
            source.report(BAD_ROW, f"{problem}: {excerpt(found.join(cells))}", number)
        elif not columns and _is_aside(cells, last=number == body[-1][0]):
            source.report(SKIPPED_TEXT, f"{excerpt(found.join(cells))} is taken for totals or units", number)
        elif not shape.is_key(cells[anchor]):
            source.report(BAD_ROW, f"{excerpt(cells[anchor].strip())} is no valid {names[anchor]}", number)
        else:
            records.append({name: text for name, cell in zip(names, cells, strict=False) if (text := cell.strip())})
            numbers.append(number)
    return Table(tuple(filter(None, names)), tuple(records), tuple(numbers), source.path, source.findings)


def _named(separator: str) -> str:
    return _SEPARATOR_NAMES.get(separator, repr(separator))


def _separator(lines: list[Line], shape: _Shape, usual: str | None) -> str:
    """The separator under which most lines are rows; of equals, the usual one."""

    def score(separator: str) -> float:
        rows = [cells for _, cells in _rows(lines, separator, shape) if len(cells) > 1]
        rows = [cells for cells in rows if any(map(shape.is_key, cells)) and not _is_comment(cells, shape)]
        widths = Counter(len(_fitted(cells, len(shape.columns) or len(cells), None, "")) for cells in rows)
        even = widths[len(shape.columns)] if shape.columns else max(widths.values(), default=0)
        # Any prose has single blanks, so they count only where they give even rows.
        return 1.9 * even if separator == " " else len(rows) + even

    marks = [mark for mark in dict.fromkeys((usual, *SEPARATORS, "|")) if mark and mark not in (ALIGNED, " ")]
    scores = {mark: score(mark) for mark in marks if mark != "|" or shape.key or not shape.columns}
    best = max(scores, key=scores.__getitem__)
    # Blanks would part a tab-separated table too, and lose its empty cells.
    if best == "\t" and scores[best] > len(lines) / 2:
        return best
    scores |= {blanks: score(blanks) for blanks in (ALIGNED, " ")}
    return max(scores, key=scores.__getitem__)


def _rows(lines: list[Line], separator: str, shape: _Shape) -> list[Row]:
    """The rows that hold something, without empty columns to the left of the table."""
    usual = Counter(text.count(separator) for _, text in lines[:_HEAD]).most_common(1)[0][0]

    def is_row(text: str) -> bool:
        if shape.key:
            return shape.is_key(text.partition(separator)[0].replace('"', ""))
        return text.count(separator) >= usual

    rows = split_rows(lines, separator, trust_quotes=not shape.columns, is_row=is_row)
    rows = [row for row in rows if (text := "".join(row[1]).strip()) and not _RULER.fullmatch(text)]
    wide = [cells for _, cells in rows if len(filled(cells)) > 1]
    if separator == "\t" and len({len(filled(cells)) for cells in wide}) == 1 < len(set(map(len, wide))):
        # No cell is missing, so the doubled tabs are there to line the columns up.
        return [(number, filled(cells)) for number, cells in rows]
    margin = min((next(n for n, cell in enumerate(cells) if cell.strip()) for cells in wide), default=0)
    return [(number, cells if filled(cells[:margin]) else cells[margin:]) for number, cells in rows]


def _is_comment(cells: list[str], shape: _Shape) -> bool:
    """`#` may also be data, as in a table of how signs are spoken."""
    first = cells[0].strip()
    if not first.startswith(("#", "//")):
        return False
    return shape.key is not None or " " in first[:3] or len(filled(cells)) == 1


def _is_aside(cells: list[str], *, last: bool) -> bool:
    """Whether a row holds the columns' totals, or their units as in `,,(years),cm`."""
    if cells[0].strip():
        return last and bare_name(cells[0]) in ("total", "sum", "mean", "average")
    return all(_UNIT.fullmatch(cell) for cell in filled(cells))


def _declared_header(rows: list[Row], shape: _Shape) -> int | None:
    """The row above the data that has most of the declared names."""
    wanted = set(map(bare_name, shape.columns))
    best, most = None, min(2, len(wanted)) - 1
    for at, (_, cells) in enumerate(rows[:_HEAD]):
        if shape.key and shape.is_key(cells[0]):
            break
        if (matches := len(wanted.intersection(map(bare_name, cells)))) > most:
            best, most = at, matches
    return best


def _own_header(source: Source, rows: list[Row]) -> int:
    """The first row that is as wide as the table, between any titles and the data."""
    sizes = [len(filled(cells)) for _, cells in rows[:_HEAD]]
    usual = max(Counter(size for size in sizes if size > 1).items(), key=lambda pair: pair[::-1], default=(1, 0))[0]
    above: list[int] = []
    for at, size in enumerate(sizes):
        first = rows[at][1][0].strip()
        if size < min(2, usual) or first.endswith(":"):
            continue
        if not (_has_digit(first) or any(map(_VALUE.fullmatch, filled(rows[at][1])))):
            above.append(at)
        elif size >= usual and not first.startswith("#"):
            # An empty line parts export details from the header.
            above = [n for n in above if rows[n][0] - n == rows[above[-1]][0] - above[-1]] if at < 8 else above
            break
    if not above:
        raise source.error("the table has no header; name its columns in a first row, such as speaker,sex,age", 1)

    def merit(at: int) -> tuple[int, bool]:
        # pandas and R leave the first column without a name.
        first = rows[at][1][0].strip()
        return min(usual, sizes[at] + (not first)), not (first.startswith("#") and sizes[at] != usual)

    return max(above, key=merit)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _names(source: Source, header: Row, body: list[Row], shape: _Shape) -> list[str]:
    """Each column's name: the declared one that its header cell means, or else that cell in lower case."""
    number, cells = header
    declared = {bare_name(name): name for name in shape.columns}
    names = [declared.get(bare_name(cell)) or " ".join(cell.strip().lstrip("#").lower().split()) for cell in cells]
    in_order = all(name not in shape.columns or shape.columns.index(name) == n for n, name in enumerate(names))
    for place, wanted in enumerate(shape.columns[: shape.required]):
        if wanted in names:
            continue
        strange = [n for n, name in enumerate(names) if name not in shape.columns]
        meant = [n for n in strange if wanted in re.split(r"[\W_]+", names[n])]
        meant += [place] if in_order and place in strange else []
        if not place and shape.key and body:
            meant += [n for n in strange if n < len(body[0][1]) and shape.is_key(body[0][1][n])]
        if meant:
            names[meant[0]] = wanted
        elif place:
            source.report(ODD_COLUMNS, f"the header has no column {wanted!r}", number)
        else:
            raise source.error(f"the header has no column {wanted!r}", number)
    used = {n for _, row in body for n, cell in enumerate(row) if cell.strip()}
    while names and not names[-1] and len(names) - 1 not in used:
        names.pop()
    seen = set()
    for n, name in enumerate(names):
        if name in seen:
            source.report(ODD_COLUMNS, f"{name!r} names two columns; the second is called 'column {n + 1}'", number)
        if name in seen or (not name and n in used):
            names[n] = f"column {n + 1}"
        seen |= {name} - {""}
    return names or ["column 1"]


def _below_titles(source: Source, rows: list[Row], shape: _Shape, separator: str) -> list[Row]:
    """The rows from the first that is data, or that was meant to be."""

    def is_title(row: Row) -> bool:
        number, cells = row
        first, size = cells[0].strip(), len(filled(cells))
        if _is_comment(cells, shape):
            return True
        if shape.key:
            damaged = size >= shape.required and " " not in first and _has_digit(first)
            if damaged or shape.is_key(first) or shape.is_key(re.split(r"[\s;,]", first)[0]):
                return False
        elif size >= min(shape.required, 2) and not first.endswith(":"):
            return False
        if not shape.key or size >= len(shape.columns):
            source.report(SKIPPED_TEXT, f"{excerpt(separator.join(cells))} is taken for a title or header", number)
        return True

    body = list(dropwhile(is_title, rows))
    if not any(len(cells) >= shape.required and shape.is_key(cells[0]) for _, cells in body):
        number, cells = (body or rows or [(1, [""])])[0]
        wanted = f"no row has the columns {', '.join(shape.columns)} in this order, and no header names them"
        raise source.error(f"{wanted}; found {excerpt(separator.join(cells))}", number)
    return body


def _free_is_cut(body: list[Row], shape: _Shape, free: str | None) -> bool:
    """Whether surplus cells are pieces of the free column: as in prose, a blank follows just that separator."""
    if free not in shape.columns:
        return False
    after = shape.columns.index(free) + 1
    wide = [cells for _, cells in body if len(cells) > len(shape.columns)]
    if len(wide) == len(body) > 2:  # A further column would widen every row, and show in the narrowest.
        narrowest = min(map(len, wide))
        wide = [cells for cells in wide if len(cells) == narrowest]
    return any(cells[after][:1] == " " != cells[after - 1][:1] for cells in wide) or len(set(map(len, wide))) > 1


def _widened(source: Source, body: list[Row], shape: _Shape) -> list[str]:
    """The declared names, and positions for further columns if every row has them."""
    names = list(shape.columns)
    rows = [cells for _, cells in body if not _is_comment(cells, shape)]
    width = min((len(_fitted(cells, len(names), None, "")) for cells in rows), default=0)
    if len(rows) > 2 and width > len(names):
        message = f"the rows have {width} columns, and the first are taken to be {', '.join(names)}"
        source.report(ODD_COLUMNS, message, body[0][0])
        names += [f"column {n + 1}" for n in range(len(names), width)]
    return names


def _fitted(cells: list[str], width: int, spare: int | None, glue: str) -> list[str]:
    """A row without empty cells past `width`, and with any surplus put back into the cell at `spare`."""
    end = len(cells)
    while end > width and not cells[end - 1].strip():
        end -= 1
    if spare is None or end <= width:
        return cells[:end]
    stop = spare + end - width + 1
    return [*cells[:spare], glue.join(cells[spare:stop]), *cells[stop:end]]
