"""Wording that messages share."""

from collections.abc import Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> count(1, "file"), count(6732, "file"), count(2, "entry", "entries")
    ('1 file', '6,732 files', '2 entries')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def excerpt(text: str, width: int = 50) -> str:
    """A piece of the user's text, quoted and cut short, to stand in a message.

    >>> excerpt("MAU: 0 3799 -1 <p:>", 12)
    "'MAU: 0 3799…'"
    """
    return repr(cut(text, width))


def cut(text: str, width: int) -> str:
    """The text in at most `width` characters, ending in an ellipsis if it was longer."""
    return text if len(text) <= width else text[: width - 1] + "…"


def some(names: Sequence[str], limit: int = 5) -> str:
    """The first few of some names.

    >>> some(["a", "b", "c"], 2), some(["a"])
    ('a, b and 1 more', 'a')
    """
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
