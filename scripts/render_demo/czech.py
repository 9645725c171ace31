"""Czech voicing across words, and lexicon entries in the Pilsen alphabet."""

from collections.abc import Sequence
from dataclasses import replace

from espeak import Phone
from language import is_vowel, language

VOICED = {"p": "b", "t": "d", "c": "J", "k": "g", "f": "v", "s": "z", "S": "Z", "x": "h", "ts": "dz", "tS": "dZ"}
VOICELESS = {voiced: voiceless for voiceless, voiced in VOICED.items()}


def with_ending(phones: Sequence[Phone], *, voiced: bool) -> tuple[Phone, ...]:
    """The word with its last cluster of paired consonants voiced or voiceless."""
    pairs, changed = VOICED if voiced else VOICELESS, list(phones)
    for place, phone in reversed(list(enumerate(phones))):
        if phone.sound not in VOICED and phone.sound not in VOICELESS:
            break
        changed[place] = replace(phone, sound=pairs.get(phone.sound, phone.sound))
    return tuple(changed)


def before(phones: Sequence[Phone], following: Phone) -> tuple[Phone, ...]:
    """The word as said right before another. Only prepositions end in a voiced consonant of their own."""
    if following.sound in VOICELESS and following.sound != "v":
        return with_ending(phones, voiced=True)
    if following.sound in VOICED or is_vowel(following):
        return with_ending(phones, voiced=False)
    return tuple(phones)


def pilsen(phones: Sequence[Phone]) -> str:
    """eSpeak has one ř, which is voiceless beside a voiceless consonant and at the end of a word."""
    symbols = [symbol for (symbol,) in language("cs").symbols(phones)]
    for place, symbol in enumerate(symbols):
        beside = phones[max(place - 1, 0) : place + 2]
        if symbol == "rzh" and (place == len(symbols) - 1 or any(phone.sound in VOICED for phone in beside)):
            symbols[place] = "rsh"
    return " ".join(symbols)
