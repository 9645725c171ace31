"""What it costs to take one phone for another. Leaving a phone without a partner costs 1."""

from functools import lru_cache
from math import inf

from tierwork.phonetics.ipa import LETTERS

_MANNERS = frozenset(("plosive", "implosive", "click", "nasal", "trill", "tap", "fricative", "approximant", "lateral"))
_VOCALISED = {"i": "jʝ", "ɪ": "jʝ", "y": "ɥ", "u": "wɫ", "ʊ": "wɫ"}


@lru_cache(maxsize=2**14)
def distance(first: str, second: str) -> float:
    """The cost of taking one IPA letter for another.

    It is below 2, so that they can be partners, or infinite for most vowels and consonants.

    >>> distance("t", "d") < distance("t", "k") < distance("t", "m") < distance("t", "a")
    True
    """
    if first == second:
        return 0
    a, b = LETTERS[first], LETTERS[second]
    differing = a.classes ^ b.classes
    if "vowel" in differing:
        vowel, consonant = (first, second) if "vowel" in a.classes else (second, first)
        is_vocalised_r = vowel in "ɐəɚɝ" and "rhotic" in LETTERS[consonant].classes
        if is_vocalised_r or consonant in _VOCALISED.get(vowel, ""):
            return 0.6 if vowel != "ə" else 1
        return inf
    if "vowel" in a.classes:
        return 0.15 + 0.4 * abs(a.x - b.x) + 0.5 * abs(a.y - b.y) + 0.1 * ("rounded" in differing)
    if "rhotic" in a.classes & b.classes:
        return 0.3
    if {first, second} in ({"t", "ɾ"}, {"d", "ɾ"}, {"t", "ʔ"}):
        return 0.45
    place = 0.25 * (a.x != b.x) + 0.4 * abs(a.x - b.x)
    manner = 0.45 * bool(differing & _MANNERS) + 0.2 * ("nasal" in differing)
    return 0.15 + place + manner + 0.15 * ("voiced" in differing)
