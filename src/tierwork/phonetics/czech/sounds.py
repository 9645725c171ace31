"""From regular Czech spelling to phones, with the variants that need no context."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from tierwork.phonetics.czech.spelling import respellings
from tierwork.phonetics.czech.voicing import assimilated

Phones = tuple[str, ...]

_MOST = 8
"""Variants of one word."""
_SPELLINGS = """
á=aa é=ee í=ii ó=oo ú=uu ů=uu y=i ý=ii ě=e ou=ow au=aw eu=ew
č=ch ď=dj ň=nj ř=rzh š=sh ť=tj ž=zh w=v q=k+v qu=k+v x=k+s ch=x dz=dz dž=dzh
bě=b+j+e pě=p+j+e vě=v+j+e fě=f+j+e mě=m+nj+e
"""
_LETTERS = {
    **{letter: letter for letter in "abcdefghijklmnoprstuvz|"},
    **{letters: phones.replace("+", " ") for letters, phones in (pair.split("=") for pair in _SPELLINGS.split())},
    **{
        f"{stop}{letter}": f"{stop}j {vowel}"
        for stop in "dtn"
        for letter, vowel in zip("iíě", ("i", "ii", "e"), strict=True)
    },
}
_LETTER = re.compile("|".join(map(re.escape, sorted(_LETTERS, key=len, reverse=True))) + "|.")
_VOWELS = frozenset(["a", "aa", "e", "ee", "i", "ii", "o", "oo", "u", "uu", "ow", "aw", "ew"])

# What may be said otherwise, on phones with a blank on either side.
_OPTIONS = [
    (re.compile(pattern), instead)
    for pattern, instead in (
        (r"(?<= )n(?= [td]j )", "nj"),
        (r"^ z h ", " s x "),
        (r"(?<= )t s(?= )", "c"),
        (r"(?<= )t sh(?= )", "ch"),
        (r"(?<= )(s e d|o s) m(?= n aa | d e s | $)", r"\1 u m"),
        (r"^ j (?=s (e m|i|m e|t e|ow) $)", " "),
        (r"(?<= )m(?= [vf] )", "mg"),
    )
]


def pronounce(word: str) -> list[Phones]:
    """The ways to say a word alone, likeliest first. Empty if it has a digit, or a letter that is not Latin.

    >>> [" ".join(phones) for phones in pronounce("Agenti")]
    ['a g e n tj i', 'a g e nj tj i']
    """
    found = [phones for spelling in respellings(word) if (phones := _regular(spelling))]
    return list(islice(dict.fromkeys(_with_options(found)), _MOST))


def _regular(spelling: str) -> Phones:
    """The phones of a spelling by the regular rules, or none if it has a letter that they do not know."""
    letters = _LETTER.findall(spelling)
    if not all(letter in _LETTERS for letter in letters):
        return ()
    written = [phone for letter in letters for phone in _LETTERS[letter].split()]
    voiced = iter(assimilated([phone for phone in written if phone != "|"]))
    parted = [phone if phone == "|" else next(voiced) for phone in written]
    merged = [phone for phone, run in groupby(parted) for phone in (run if phone in _VOWELS else [phone])]
    said: list[str] = []
    for before, phone, after in zip(["", *merged], merged, [*merged[1:], ""], strict=False):
        if before in ("i", "ii") and phone in _VOWELS:
            said.append("j")
        if phone != "|":
            said.append("ng" if phone == "n" and after in ("k", "g") else phone)
    return tuple(said)


def _with_options(found: list[Phones]) -> Iterator[Phones]:
    """The pronunciations, followed by the variants that `_OPTIONS` make of them."""
    texts = [f" {' '.join(phones)} " for phones in found]
    for pattern, instead in _OPTIONS:
        texts += [pattern.sub(instead, text) for text in texts[:_MOST] if pattern.search(text)]
    return (tuple(text.split()) for text in texts)
