"""Cutting the lines of many files into fields at once, at a separator or by regular expressions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import polars as pl

from tierwork.base.arguments import listed
from tierwork.base.messages import excerpt
from tierwork.base.patterns import compile_pattern
from tierwork.corpus.layout.schema import Records, Rows
from tierwork.corpus.records.items import FILE, LINE
from tierwork.formats.source import Source
from tierwork.formats.tables import BAD_ROW, MAX_COLUMNS

_TEXT, _FITS = " text", " fits"
_LINE_TEXT = pl.col(_TEXT)
_PART_LENGTH = 2**26


def lines_of(kind: Rows, sources: Mapping[int, Source]) -> pl.DataFrame:
    """The lines that are neither blank nor comments, each with the number of its file and its own."""
    numbers, parts = [], []
    for number, source in sources.items():
        for part in _parts(source.text.replace("\0", "").rstrip("\x1a")):
            numbers.append(number)
            parts.append(part)
    texts = pl.DataFrame({FILE: numbers, _TEXT: parts}, schema={FILE: pl.UInt32, _TEXT: pl.String})
    del parts
    lines = texts.with_columns(_LINE_TEXT.str.split("\n")).explode(_TEXT)
    # Files that were joined have a byte order mark at the start of each part.
    lines = lines.with_columns(
        _LINE_TEXT.str.strip_chars_start("\ufeff"),
        pl.int_range(1, pl.len() + 1, dtype=pl.UInt32).over(FILE).alias(LINE),
    )
    lines = lines.filter(_LINE_TEXT.str.contains(r'[^\s,;"]'))
    return lines.filter(~_LINE_TEXT.str.contains(rf"^\s*(?:{kind.comment})")) if kind.comment else lines


def _parts(text: str) -> Iterator[str]:
    """The text in runs of whole lines, without the line ends between them. A cell of Polars holds under 4 GiB."""
    start = 0
    while (end := text.find("\n", start + _PART_LENGTH)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def by_expressions(kind: Records, lines: pl.DataFrame, sources: Mapping[int, Source]) -> pl.DataFrame:
    """A row for each line that fits one of the kind's expressions.

    Other lines continue the row before them if the kind says so, and are otherwise reported.
    """
    parts = []
    for expression in listed(kind.regex):
        whole = rf"^\s*(?:{expression})\s*$"
        fits = lines[_TEXT].str.contains(whole)
        fitting, lines = lines.filter(fits), lines.filter(~fits)
        if names := compile_pattern(expression).groupindex:
            groups = fitting[_TEXT].str.extract_groups(whole).struct
            cells = [groups.field(name).alias(name.lower()) for name in names]
            fitting = fitting.with_columns(
                each.str.replace_all(r'\\(["\\])', "$1") if kind.quoted else each for each in cells
            )
        parts.append(fitting)
    rows = pl.concat(parts, how="diagonal").sort(FILE, LINE)
    if kind.continues and not lines.is_empty():
        rows, lines = _with_continuations(rows, lines, kind.continues.lower())
    _report(lines, sources, "the line does not fit the layout's `regex`")
    return rows.drop(_TEXT)


def _with_continuations(rows: pl.DataFrame, others: pl.DataFrame, field: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows with the lines that follow them added to a field, and the lines that continue no row.

    Where every row starts with a number, a line that starts with two is a damaged row.
    """
    starts = rows.select(FILE, LINE, pl.col(LINE).alias(" row"))
    others = pl.concat([starts, others], how="diagonal").sort(FILE, LINE)
    others = others.with_columns(pl.col(" row").forward_fill().over(FILE)).filter(_LINE_TEXT.is_not_null())
    is_stray = pl.col(" row").is_null()
    if rows[_TEXT].str.contains(r"^\s*\d").all():
        is_stray |= _LINE_TEXT.str.contains(r"^\s*\d\S*\s+\d")
    added = (
        others.filter(~is_stray)
        .group_by(FILE, pl.col(" row"))
        .agg(_LINE_TEXT.str.strip_chars().str.join(" ").alias(" added"))
        .rename({" row": LINE})
    )
    whole = pl.concat_str(pl.col(field).str.strip_chars(), pl.col(" added"), separator=" ", ignore_nulls=True)
    rows = rows.join(added, on=[FILE, LINE], how="left", maintain_order="left")
    return rows.with_columns(whole.alias(field)).drop(" added"), others.filter(is_stray)


def by_separator(kind: Rows, lines: pl.DataFrame, sources: Mapping[int, Source]) -> Iterator[pl.DataFrame]:
    """The rows of those files that are as the layout says, in a frame for each header. The other files give none."""
    separator = kind.separator or "\t"
    if separator == " ":
        lines = lines.with_columns(_LINE_TEXT.str.strip_chars().str.replace_all(r"[ \t\xa0]{2,}|[\t\xa0]", " "))
    is_first = pl.col(FILE).is_first_distinct()
    files: dict[tuple[tuple[str, ...], bool], list[int]] = defaultdict(list)
    for file, first in lines.filter(is_first).select(FILE, _TEXT).iter_rows():
        if heading := heading_of(kind, [cell.strip().lower() for cell in first.split(separator)]):
            files[heading].append(file)
    for (names, has_header), numbers in files.items():
        body = lines.filter(pl.col(FILE).is_in(numbers))
        if has_header:
            body = body.filter(_LINE_TEXT.first().over(FILE) != _LINE_TEXT)
        rows = _cut(body, names, kind, separator)
        if has_header and separator != " " and not kind.required:
            # Whether a short row is damaged takes the reader that compares it with the other rows.
            is_short = _LINE_TEXT.str.count_matches(separator, literal=True) + 1 < len(names)
            rows = rows.filter(~is_short.any().over(FILE))
        if separator != " " and not rows[_FITS].all():
            rows = rows.filter((pl.col(_FITS).first() & (pl.col(_FITS).mean() >= 0.5)).over(FILE))
        _report(
            rows.filter(~pl.col(_FITS)), sources, f"the row does not have the {len(names)} cells {', '.join(names)}"
        )
        yield rows.filter(_FITS).drop(_TEXT, _FITS)


def heading_of(kind: Rows, first: list[str]) -> tuple[tuple[str, ...], bool] | None:
    """A file's column names, and whether its `first` cells are those. None if it has no plain header."""
    columns = [name.lower() for name in kind.columns]
    if not columns:
        is_header = 1 < len(set(first)) == len(first) <= MAX_COLUMNS and all(first)
        return (tuple(first), True) if is_header else None
    is_reordered = first != columns and kind.separator != " " and len(set(first) & set(columns)) > 1
    return None if is_reordered else (tuple(columns), first == columns)


def _cut(lines: pl.DataFrame, names: tuple[str, ...], kind: Rows, separator: str) -> pl.DataFrame:
    """The lines with a column for each name, and with whether they have the right number of cells."""
    free = names.index(kind.free.lower()) if kind.free and kind.free.lower() in names else None
    ends_in_free = free in (None, len(names) - 1)
    text = _LINE_TEXT.str.strip_chars_end(separator + " ") if ends_in_free and len(separator) == 1 else _LINE_TEXT
    lines = lines.with_columns(text.str.split(separator).alias(" cells"))
    cells = pl.col(" cells")
    surplus = (cells.list.len().cast(pl.Int64) - len(names)).clip(lower_bound=0)
    columns = {}
    for position, name in enumerate(names):
        if position == free:
            columns[name] = cells.list.slice(position, surplus + 1).list.join(separator)
        else:
            place = position if free is None or position < free else surplus + position
            columns[name] = cells.list.get(place, null_on_oob=True)
    fits = _LINE_TEXT.str.count_matches(separator, literal=True) + 1 >= (kind.required or len(kind.columns) or 2)
    return lines.select(
        FILE, LINE, _TEXT, (fits if free is not None else fits & (surplus == 0)).alias(_FITS), **columns
    )


def _report(lines: pl.DataFrame, sources: Mapping[int, Source], problem: str) -> None:
    """Report each of these lines as a bad row of its file."""
    if lines.is_empty():
        return
    for file, line, text in lines.select(FILE, LINE, _TEXT).iter_rows():
        sources[file].report(BAD_ROW, f"{problem}: {excerpt(text)}", line)
