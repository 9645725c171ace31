"""Pronunciations, and their spelling in the corpora's alphabets. The facts are in texts/<language>.toml."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from espeak import Phone, parse_phones, transcribe

TEXTS = Path(__file__).parent / "texts"


def read_texts(name: str) -> dict[str, Any]:
    return tomllib.loads((TEXTS / f"{name}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Language:
    code: str
    unstressed: frozenset[str]
    """Function words."""
    corrections: dict[str, str]
    """Mnemonics for the words that eSpeak gets wrong, or says otherwise when they stand alone."""
    alphabet: dict[str, str]
    """For each mnemonic, one symbol or two with a blank between."""

    def pronounce(self, word: str) -> tuple[Phone, ...]:
        word = word.lower()
        phones = parse_phones(self.corrections[word]) if word in self.corrections else transcribe(word, self.code)
        if word in self.unstressed:
            phones = tuple(replace(phone, stress="") for phone in phones)
        return tuple(as_german(phones) if self.code == "de" else (replace(phone, glottal=False) for phone in phones))

    def symbols(self, phones: Sequence[Phone]) -> list[list[str]]:
        """The one or two symbols for each phone."""
        return [self.alphabet[phone.sound].split() for phone in phones]

    def sampa(self, word: str) -> list[str]:
        """A word as BAS spells it: `Q` for the glottal stop, and `'` before the stressed vowel."""
        phones = self.pronounce(word)
        spelled: list[str] = []
        for phone, (first, *rest) in zip(phones, self.symbols(phones), strict=True):
            spelled += [*["Q"] * phone.glottal, "'" * (phone.stress == "'") + first, *rest]
        return spelled


def is_vowel(phone: Phone) -> bool:
    return phone.sound[0] in "aeiouyAEIOUVWY03@"


def as_german(phones: Sequence[Phone]) -> Iterator[Phone]:
    """A first vowel gets a glottal stop, and an r with no vowel after it becomes a vowel itself."""
    for place, phone in enumerate(phones):
        if phone.sound == "r" and not any(is_vowel(after) and not after.glottal for after in phones[place + 1 :][:1]):
            yield Phone("3")
        else:
            yield replace(phone, glottal=is_vowel(phone) and (phone.glottal or place == 0))


@cache
def language(code: str) -> Language:
    facts = read_texts(code)
    return Language(code, frozenset(facts["unstressed"].split()), facts["corrections"], facts["alphabet"])
