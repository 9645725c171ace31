"""Splitting a Partitur line into its fields, and inferring the class of a tier that is not
known.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from tierwork.formats.annotations.partitur.keys import (
    CLASSES,
    LINKED_POINTS,
    LINKED_SEGMENTS,
    POINTS,
    SEGMENTS,
    SYMBOLS,
    TierClass,
)

NUMBER = "-?[0-9]{1,15}"
_WORD = "[0-9]{1,15}"
_LINKS = rf"(?:-1|{_WORD})\s*;\s*(?:-1|{_WORD})|-1|{_WORD}(?:\s*,\s*{_WORD})*"
_ROWS = {
    each: re.compile(
        r"\s+".join(f"({_LINKS if name == 'links' else NUMBER})" for name in each.fields) + r"(?:\s+|$)(.*)"
    )
    for each in CLASSES
}


def split_fields(tier_class: TierClass, text: str) -> tuple[str, ...] | None:
    """What follows a key, as the class's fields and then the label. None if it does not fit the class.

    >>> split_fields(LINKED_SEGMENTS, "800 1599 0 ,1 red kite")
    ('800', '1599', '0,1', 'red kite')
    """
    match = _ROWS[tier_class].match(text)
    if not match:
        return None
    *fields, label = match.groups()
    return (*("".join(field.split()) for field in fields), label)


def infer_class(texts: Sequence[str], words: int) -> TierClass | None:
    """The class that suits all the lines of a tier, in a file of so many words. None if they have no fields.

    Word numbers are told from sample counts by being few and in order, or by holding `-1`, a comma or a semicolon.

    >>> [infer_class(lines, 2).number for lines in (["0 a", "1 b"], ["0 799 a"], ["640 a"], ["640 1 a"])]
    [1, 2, 3, 5]
    """
    texts = [text for text in texts if split_fields(SYMBOLS, text)]
    texts = [text for text in texts if len(text.split()) > 1] or texts
    words = words or len(texts)
    for tier_class in (LINKED_SEGMENTS, LINKED_POINTS, SEGMENTS, POINTS) if texts else ():
        rows = [row for text in texts if (row := split_fields(tier_class, text))]
        if len(rows) == len(texts) and _suits(tier_class, rows, words):
            return tier_class
    return SYMBOLS if texts else None


def _suits(tier_class: TierClass, rows: list[tuple[str, ...]], words: int) -> bool:
    """Whether the rows are plausible in this class: sample numbers where it has times, word
    numbers where it has links.
    """
    *fields, labels = zip(*rows, strict=True)
    columns = dict(zip(tier_class.fields, fields, strict=True))
    begins, durations = columns["begin"], columns.get("duration", ())
    if not any(labels) or any(number.startswith("-") for number in begins + durations):
        return False
    from_start = set(begins) == {"0"} and durations and not _like_words(durations, words)
    if _like_words(begins, words) and not from_start:
        return False
    if tier_class is LINKED_POINTS and len(rows) > 1 and all(map(str.isdigit, columns["links"])):
        steps = (int(after[0]) - int(row[0]) - int(row[1]) for row, after in pairwise(rows))
        if _mostly(step in (0, 1) for step in steps):
            return False
    return "links" not in columns or _like_words(columns["links"], words)


def _like_words(column: Sequence[str], words: int) -> bool:
    """Whether a column looks like word numbers in a file of so many words."""
    if not all(map(str.isdigit, column)):
        return True
    numbers = list(map(int, column))
    return _mostly(number <= words for number in numbers) and _mostly(a <= b for a, b in pairwise(numbers))


def _mostly(tests: Iterable[bool]) -> bool:
    """Whether at least two thirds of the tests hold."""
    results = list(tests)
    return 3 * sum(results) >= 2 * len(results)
