"""Wording that messages share."""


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
    return repr(text if len(text) <= width else text[: width - 1] + "…")
