"""Telling the phones of a phone tier from its pauses and noises."""

import re
from functools import lru_cache

from tierwork.phonetics.markup.conventions import named

# Alphabets use single brackets and signs as phones (`{`, `>i`, `t_[`, `+`), so only a closed pair marks an event.
_EVENT = re.compile(r"<.+>|\[.{2,}\]|\{\w{2,}\}|\+.+\+|\.[a-zA-Z]{2,}.*|[_#*]*|_[:!]+")
_NAMES = ("sil", "ssil", "sp", "spn", "nsn", "pau", "pause", "silence", "h#", "epi", "brth", "usb", "noise", "!sil")
_BARE = frozenset((*_NAMES, *map(str.upper, _NAMES)))
_OLD_CSLU = frozenset(("bn", "br", "glot", "ln", "ls", "ns", "unk", "-"))
_KALDI_POSITION = re.compile("_[BIES]$")


@lru_cache(maxsize=2**12)
def is_phone(label: str, convention: str) -> bool:
    """Whether a label of a phone tier is a speech sound, and no pause or noise.

    >>> [label for label in ("<p:>", "{", ".br", ">i", "", "sil") if is_phone(label, "plain")]
    ['{', '>i']
    """
    named(convention)
    label = label.strip()
    if convention == "cslu" and label in _OLD_CSLU:
        return False
    return not _EVENT.fullmatch(label) and _KALDI_POSITION.sub("", label) not in _BARE
