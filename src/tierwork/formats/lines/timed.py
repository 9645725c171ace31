"""Reading files that have a row of times and a label on each line."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

from tierwork.base.findings import Rule
from tierwork.base.messages import excerpt
from tierwork.formats.source import Source
from tierwork.formats.tables.cells import split_rows
from tierwork.model.tier import Kind, Tier

BAD_ROW = Rule(
    "ROW001",
    "bad-row",
    "error",
    "A line lacks a field that its format demands, or has something else where a time belongs. "
    "It is left out, and the other lines are read.",
)
CUT_SHORT = Rule(
    "ROW002",
    "cut-short",
    "warning",
    "An entry stops before its label or its closing line, as when the file is cut short. What is there is read. "
    "Copy the file again, or complete the entry.",
)
ASSUMED_UNIT = Rule(
    "ROW003",
    "assumed-unit",
    "warning",
    "The file does not state the unit of its times, and their size speaks against the one that its name suggests. "
    "If the times look wrong, convert the file with --from FORMAT, or put the unit in the header of a table.",
)
NO_ROWS = Rule(
    "ROW005",
    "no-rows",
    "warning",
    "The file has no row, which is how its format says that nothing was labelled. It is read as an annotation "
    "without items. If there should be some, copy the file again.",
)

NUMBER = r"[-+]?(?:[0-9]{1,20}+(?:[.,][0-9]{0,400}+)?|[.,][0-9]{1,400}+)(?:[eE][-+]?[0-9]{1,2})?"
"""Always finite. A decimal comma is what programs write under many locales."""
GAP = r"[ \t]++"
"""Only ASCII blanks part fields: others occur inside words, above all in text that is read in a wrong encoding."""

_EXACT = Context(prec=1000)
_BLANKS = re.compile(GAP)
_QUOTED_TIMES = re.compile(rf'"(?:{NUMBER}|\\)"\t"{NUMBER}"(?:\t|$)')
_BINARY = re.compile("[\0-\x08]")
_TIER_NAMES = {
    ".phn": "phones",
    ".phones": "phones",
    ".wrd": "words",
    ".words": "words",
    ".tone": "tones",
    ".tones": "tones",
    ".breaks": "breaks",
}


class TimedRow(NamedTuple):
    """An item as a file has it."""

    start: float | None
    end: float | None
    label: str
    line: int
    attrs: Mapping[str, str | None] = MappingProxyType({})
    id: str | None = None


def tier_of(name: str, rows: Sequence[TimedRow], kind: Kind = "interval", *, rate: Fraction | None = None) -> Tier:
    """A tier made from rows. Attributes that no row has a value for are left out."""
    starts, ends, labels, lines, attrs, ids = zip(*rows, strict=True) if rows else ((),) * 6
    columns = {key: tuple(each.get(key) for each in attrs) for key in {key: 0 for each in attrs for key in each}}
    used = {key: column for key, column in columns.items() if column.count(None) < len(column)}
    return Tier(name, kind, labels, starts, ends, item_attrs=used, ids=ids if any(ids) else (), lines=lines, rate=rate)


def tier_name(suffix: str) -> str:
    """What to call the tier of a file that does not name it."""
    return _TIER_NAMES.get(suffix, "labels")


def all_lines(source: Source) -> list[str]:
    """The lines without their padding. Raises `ReadError` for binary data."""
    text = source.text.rstrip("\0\x1a")
    if len(_BINARY.findall(text, 0, 4096)) > 2:
        raise source.error("this is binary data; if it is text, save it as UTF-8")
    # Files that were joined have a byte order mark at the start of each part.
    lines = [line.lstrip("\ufeff").strip(" \t") for line in text.split("\n")]
    return list(map(_unquoted, lines)) if '"\t"' in text else lines


def _unquoted(line: str) -> str:
    """A row as it was before a spreadsheet quoted every cell. Quotes around a label alone may be the label's own."""
    if not _QUOTED_TIMES.match(line):
        return line
    return "\t".join(split_rows([(0, line)], "\t", trust_quotes=True)[0][1]).strip(" \t")


def numbered_lines(source: Source) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return [(number, line) for number, line in enumerate(all_lines(source), 1) if line]


def first_lines(source: Source) -> list[str]:
    """Up to 40 lines that are not blank, for telling formats apart."""
    lines = [_unquoted(text) for line in source.head.split("\n") if (text := line.strip(" \t\x1a"))]
    return (lines[:-1] or lines if len(source.data) > 4096 else lines)[:40]


def mostly(pattern: re.Pattern[str], lines: Iterable[str]) -> bool:
    """Whether more than half of the lines match the pattern."""
    matches = [pattern.fullmatch(line) is not None for line in lines]
    return 2 * sum(matches) > len(matches)


def fields(text: str | None, most: int = 0) -> list[str]:
    """Split text at blanks and tabs, at `most` so many times if that is not 0."""
    return _BLANKS.split(text, maxsplit=most) if text else []


def bad_row(source: Source, number: int, line: str, expected: str) -> None:
    """Report a line that lacks what is `expected`."""
    source.report(BAD_ROW, f"expected {expected}: {excerpt(line)}", number)


def nothing_read(source: Source, expected: str) -> Exception:
    """The error for a file without one good row."""
    lines = numbered_lines(source)
    if not lines:
        return source.error("the file is empty")
    return source.error(f"no line has {expected}; the first is {excerpt(lines[0][1])}", lines[0][0])


def is_blank(source: Source, suffix: str) -> bool:
    """Whether the file is blank and has this suffix, which is then all that tells its format."""
    return source.suffix == suffix and not source.head.strip() and not source.data.strip(b" \t\r\n\xef\xbb\xbf")


def no_rows(source: Source, expected: str, comments: int = 0) -> None:
    """Report a file that is empty but for comments. Raises `ReadError` if it has other lines
    instead of good rows.
    """
    if source.data.startswith(b"\0") or len(numbered_lines(source)) > comments:
        raise nothing_read(source, expected)
    source.report(NO_ROWS, "the file has no rows, so it is read as an annotation without items")


def seconds(text: str) -> float:
    """The value of a number with a decimal point or comma."""
    return float(text.replace(",", "."))


def end_of(start: str, duration: str) -> float:
    """The end of a stretch, added up in decimal, so that it is the very time at which the next one starts.

    >>> end_of("0.1", "0.2"), 0.1 + 0.2
    (0.3, 0.30000000000000004)
    """
    return float(_EXACT.add(Decimal(start.replace(",", ".")), Decimal(duration.replace(",", "."))))


def decimal(time: float) -> str:
    """The shortest digits that give the time back, with a point and no exponent.

    >>> decimal(2), decimal(6.25e-05)
    ('2.0', '0.0000625')
    """
    text = repr(time + 0.0)
    return format(Decimal(text), "f") if "e" in text else text


def duration_of(start: float, end: float) -> str:
    """The digits from which `end_of` gives `end` back.

    >>> duration_of(0.1, 0.3), 0.3 - 0.1
    ('0.2', 0.19999999999999998)
    """
    return format(_EXACT.subtract(Decimal(decimal(end)), Decimal(decimal(start))), "f")
