"""Comparing names, and making ids and file names that are safe and unique."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

MAX_LENGTH = 100

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|^\.')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_PLAIN = re.compile(r"[A-Za-z0-9_]+")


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
    if not _PLAIN.fullmatch(id):
        letters = [char for char in unicodedata.normalize("NFKD", id) if not unicodedata.combining(char)]
        id = "".join(_spelled(char, also if position else "") for position, char in enumerate(letters))
    return (f"_{id}" if not id or _DEVICE.match(id) else id)[:MAX_LENGTH]


def _spelled(char: str, also: str) -> str:
    """One character as it stands in a safe id."""
    if not char.isalnum():
        return char if char in also else "_"
    return char if char.isascii() else f"u{ord(char):x}"


def unique(names: Sequence[str], originals: Sequence[str] = ()) -> list[str]:
    """The names, numbered where they clash in any letter case. One that equals its original has the first claim.

    >>> unique(["a_b", "a_b", "A_B", "a_b_2"], ["a b", "a_b", "A B", "a_b_2"])
    ['a_b_3', 'a_b', 'A_B_4', 'a_b_2']
    """
    owners: dict[str, int] = {}
    unchanged = [n for n, (name, original) in enumerate(zip(names, originals, strict=False)) if name == original]
    for position in (*unchanged, *range(len(names))):
        owners.setdefault(fold(names[position]), position)
    result, last = [], dict[str, int]()
    for position, name in enumerate(names):
        new = name
        while owners.setdefault(fold(new), position) != position:
            last[fold(name)] = last.get(fold(name), 1) + 1
            new = f"{name}_{last[fold(name)]}"
        result.append(new)
    return result
