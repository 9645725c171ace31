"""A voice's phones, which are named by their IPA, and how alike they are."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tierwork.phonetics.alphabet import is_nucleus, load
from tierwork.phonetics.ipa import LETTERS, parts
from tierwork.phonetics.similarity import distance

PAUSE, NOISE = "", "spn"
"""`NOISE` stands for sound that has no phones."""


@lru_cache(maxsize=2**12)
def is_syllabic(phone: str) -> bool:
    """Whether a phone, given in IPA, can be the nucleus of a syllable."""
    known = load("ipa").phone(phone)
    return bool(known and is_nucleus(known))


def unlikeness(phones: Sequence[str]) -> NDArray[np.float32]:
    """Three matrices, from 0 to 1: how the phones differ at their starts, at their ends, and as wholes.

    >>> starts, ends, wholes = unlikeness(["aɪ", "a", "ɪ", "t"])
    >>> bool(starts[0, 1] < starts[0, 2] < starts[0, 3]), bool(ends[0, 2] < ends[0, 1]), float(wholes[3, 3])
    (True, True, 0.0)
    """
    letters = [[part[0] for part in parts(phone)] if load("ipa").phone(phone) else [] for phone in phones]
    edges = np.array([[[_letter_distance(one, other, at) for other in letters] for one in letters] for at in (0, -1)])
    return np.asarray(np.stack([*edges, edges.mean(axis=0)]) * (1 - np.eye(len(phones))), np.float32)


def _letter_distance(one: list[str], other: list[str], at: int) -> float:
    """How far the letters at one position of two phones differ, from 0 to 1."""
    if not (one and other and one[at] in LETTERS and other[at] in LETTERS):
        return 1
    return min(1, 0.15 + 0.75 * distance(one[at], other[at]))
