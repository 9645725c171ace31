"""Reading corrected phone labels, and pairing their boundaries with the aligner's."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from tierwork.align.hmm.units import GARBAGE, PAUSE, units_of
from tierwork.corpus.recording import RecordingReader
from tierwork.phonetics import alphabet
from tierwork.phonetics.ipa import classes_of
from tierwork.phonetics.markup import is_phone

_KINDS = ("vowel", "nasal", "plosive", "affricate", "fricative", "tap", "sonorant")
_AKIN = ({"plosive", "affricate"}, {"plosive", "tap"})
_REACH = 0.06
_UNRELEASED = "\u031a"


class Label(NamedTuple):
    """A labelled phone: the model's name for it, and its times in seconds."""

    unit: str
    start: float
    end: float


class Boundary(NamedTuple):
    """A time in seconds, with the units on either side of it."""

    time: float
    before: str
    after: str


def read_labels(reader: RecordingReader, preferred: str | None) -> list[list[Label]]:
    """The timed phones of each phone tier, without pauses and noises. A closure and its release are one phone."""
    found = []
    for part in reader.roles.phones:
        tier = part.of(reader.annotation.tiers)
        markup = tier.attrs.get("markup", reader.layout.markup)
        rows = sorted(
            (item.start, item.end, item.label.strip())
            for item in tier
            if item.timing == "own" and item.start is not None and item.end is not None and item.start < item.end
            if is_phone(item.label, markup)
        )
        among = (preferred, *reader.alphabets, *alphabet.names()) if preferred else ()
        name = alphabet.best({label for *_, label in rows}, among).name if among else None
        labels: list[Label] = []
        for (start, end, _), unit in zip(rows, units_of([label for *_, label in rows], name), strict=True):
            if labels and labels[-1].end == start and _releases(unit, labels[-1].unit):
                start = labels.pop().start
            labels.append(Label(unit, start, end))
        if labels:
            found.append(labels)
    return found


def _releases(unit: str, before: str) -> bool:
    """Whether `unit` is the release of the closure that comes `before` it."""
    return _UNRELEASED in before and _UNRELEASED not in unit and unit[0] == before[0]


def boundaries(labels: Sequence[Label]) -> Iterator[Boundary]:
    """The boundaries between the labels and at either side of each pause. There must be one label or more."""
    yield Boundary(labels[0].start, PAUSE, labels[0].unit)
    for one, other in pairwise(labels):
        if other.start - one.end < 0.001:
            yield Boundary(other.start, one.unit, other.unit)
        else:
            yield from (Boundary(one.end, one.unit, PAUSE), Boundary(other.start, PAUSE, other.unit))
    yield Boundary(labels[-1].end, labels[-1].unit, PAUSE)


def matching_time(placed: Boundary, corrected: Sequence[Boundary]) -> float | None:
    """The time of the nearby boundary between the most similar phones, if any. `corrected` is in order of time."""
    first, last = (bisect_left(corrected, (placed.time + reach,)) for reach in (-_REACH, _REACH))
    costs = [
        (
            _difference(placed.before, each.before)
            + _difference(placed.after, each.after)
            + abs(each.time - placed.time),
            each.time,
        )
        for each in corrected[first:last]
    ]
    cost, time = min(costs, default=(inf, None))
    return time if cost < inf else None


def _difference(one: str, other: str) -> float:
    """How far two units differ: 0 if they are the same, 1 if of a similar kind, and otherwise infinitely."""
    if one == other != GARBAGE:
        return 0
    kinds = {next((kind for kind in _KINDS if kind in classes_of(unit)), None) for unit in (one, other)}
    return 1 if None not in kinds and (len(kinds) == 1 or kinds in _AKIN) else inf
