"""Comparing names, and making ids and file names that are safe and unique."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path

MAX_LENGTH = 100

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|^\.')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_PLAIN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]*")


def fold(name: str) -> str:
    """A name without its letter case and Unicode normal form, which copying a disc may change."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


def safe_path(id: str) -> str:
    """An id as a relative path that leads out of no folder, and has no character that Windows refuses.

    >>> safe_path("../žena 1/a:b")
    '%2E./žena 1/a%3Ab'
    """
    return "/".join(_UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name) or "%" for name in id.split("/"))


def file_for(folder: Path, id: str, ending: str) -> Path:
    """The path in `folder` for a recording's file. The folders that lead to it are made."""
    path = folder / (safe_path(id) + ending)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def safe_id(id: str, also: str = ".-") -> str:
    """An id of ASCII letters, digits, `_` and, except at its start, the signs in `also`.

    >>> safe_id("Mluvčí 1/take-2"), safe_id("Mluvčí-1", also=""), safe_id("李")
    ('Mluvci_1_take-2', 'Mluvci_1', 'u674e')
    """
    if not _PLAIN.fullmatch(id) or ("." in id and "." not in also) or ("-" in id and "-" not in also):
        letters = [char for char in unicodedata.normalize("NFKD", id) if not unicodedata.combining(char)]
        id = "".join(_spelled(char, also if position else "") for position, char in enumerate(letters))
    return (f"_{id}" if not id or _DEVICE.match(id) else id)[:MAX_LENGTH]


def _spelled(char: str, also: str) -> str:
    """One character as it stands in a safe id."""
    if not char.isalnum():
        return char if char in also else "_"
    return char if char.isascii() else f"u{ord(char):x}"


def unused_name(name: str, is_taken: Callable[[str], bool], separator: str = "_") -> str:
    """The name itself if it is not taken, and otherwise the name with a number from 2 up that makes it free.

    Thousands may share a name, so the number is found by a binary search.

    >>> unused_name("word", {"word", "word_2"}.__contains__), unused_name("phone", {"word"}.__contains__)
    ('word_3', 'phone')
    """
    if not is_taken(name):
        return name

    def is_free(number: int) -> bool:
        return not is_taken(f"{name}{separator}{number}")

    high = 2
    while not is_free(high):
        high *= 2
    return f"{name}{separator}{bisect_left(range(high), True, high // 2 + 1, key=is_free)}"


def claim_name(name: str, taken: set[str]) -> str:
    """Return the `unused_name` among those that are `taken`, and add it to them."""
    free = unused_name(name, taken.__contains__)
    taken.add(free)
    return free


def unique(
    names: Sequence[str], originals: Sequence[str] = (), *, separator: str = "_", key: Callable[[str], str] = fold
) -> list[str]:
    """The names, numbered where they have the same `key`. One that equals its original has the first claim.

    >>> unique(["a_b", "a_b", "A_B", "a_b_2"], ["a b", "a_b", "A B", "a_b_2"])
    ['a_b_3', 'a_b', 'A_B_4', 'a_b_2']
    """
    owners: dict[str, int] = {}
    unchanged = [n for n, (name, original) in enumerate(zip(names, originals, strict=False)) if name == original]
    for position in (*unchanged, *range(len(names))):
        owners.setdefault(key(names[position]), position)
    result = list(names)
    for position, name in enumerate(names):
        if owners[key(name)] != position:
            result[position] = unused_name(name, lambda candidate: key(candidate) in owners, separator)
            owners[key(result[position])] = position
    return result
