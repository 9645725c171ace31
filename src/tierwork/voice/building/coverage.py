"""Which diphones a voice has, and which of those that its language needs are missing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tierwork.audio.handle import Samples
from tierwork.lexicon.pronouncer import Pronouncer
from tierwork.voice.phones import PAUSE
from tierwork.voice.words import phones_of

Diphone = tuple[str, str]

_MOST_ENTRIES = 20_000


class Coverage(NamedTuple):
    """The number of diphones that a voice has, and those that it lacks."""

    present: int
    missing: list[Diphone]
    """In the pronouncer's alphabet with `_` for a pause, the most needed first."""
    share: float
    """The estimated share of the diphones in new text that the voice has."""


def coverage(
    phones: Sequence[str], names: Samples, usable: Samples, said: Counter[str], pronouncer: Pronouncer
) -> Coverage:
    """Compare the voice's diphones with those that its language needs.

    Needed are the diphones within the words of the corpus and the lexica, and those where any two of them meet.
    """
    pairs = Counter(pair for pair, fine in zip(pairwise(names.tolist()), usable[:-1] & usable[1:], strict=True) if fine)
    present = {(phones[first], phones[second]): times for (first, second), times in pairs.items() if first or second}
    listed = [word for lexicon in pronouncer.lexica for word in lexicon.entries]
    # Words that the speaker never said count together as much as those said once.
    unsaid = [word for word in listed[:: len(listed) // _MOST_ENTRIES + 1] if word.lower() not in said]
    weight = min(1, max(1, sum(times == 1 for times in said.values())) / max(1, len(unsaid)))
    needed, symbols = _needed([*said.items(), *((word, weight) for word in unsaid)], pronouncer)
    missing = sorted(needed.keys() - present.keys(), key=lambda pair: (-needed[pair], pair))
    # Good and Turing: new text has as many unseen diphones as this has of those seen once.
    share = 1 - sum(times == 1 for times in present.values()) / max(1, sum(present.values()))
    return Coverage(len(present), [(symbols[first], symbols[second]) for first, second in missing], share)


def _needed(words: Iterable[tuple[str, float]], pronouncer: Pronouncer) -> tuple[dict[Diphone, float], dict[str, str]]:
    """How often each diphone is expected in text of these words, and the symbol of each phone."""
    needed: dict[Diphone, float] = {}
    starts: dict[str, float] = {}
    ends: dict[str, float] = {}
    symbols = {PAUSE: "_"}
    for word, times in words:
        for said in pronouncer.pronounce(word)[:1]:
            sounds = [phone.ipa for phone in phones_of(said, pronouncer.alphabet)]
            symbols |= zip(sounds, said.phones, strict=True)
            starts[sounds[0]], ends[sounds[-1]] = starts.get(sounds[0], 0) + times, ends.get(sounds[-1], 0) + times
            for pair in pairwise(sounds):
                needed[pair] = needed.get(pair, 0) + times
    total = sum(starts.values())
    starts[PAUSE] = ends[PAUSE] = total / 6
    for last, ending in ends.items():
        for first, starting in starts.items():
            if last or first:
                needed[last, first] = needed.get((last, first), 0) + ending * starting / total
    return needed, symbols
