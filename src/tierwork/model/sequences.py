"""Aligns two sequences of labels by edit distance, to find which items stand for each other."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

_CELLS = 250_000
"""The largest table of edit costs. Longer sequences are cut into pieces first."""
_RUNS = (8, 3, 1)
"""The lengths of the runs of labels at which long sequences may be cut, in the order tried."""

PairedPositions = tuple[int | None, int | None]


class SequenceItem(NamedTuple):
    """A label, and the time of its item's middle where that is known."""

    label: str
    middle: float | None


class Costs(NamedTuple):
    """What each kind of edit costs in an alignment."""

    gap: int
    """What an item without a partner costs."""
    substitution: int
    apart: int
    """The most that lying at another time adds."""


_FEWEST_EDITS = Costs(gap=1000, substitution=1000, apart=10)
"""Times only decide among equally short ways."""


def aligned(
    old: Sequence[SequenceItem], new: Sequence[SequenceItem], costs: Costs = _FEWEST_EDITS
) -> Iterator[PairedPositions]:
    """The positions of partners, in order, with the cheapest edits. An item without a partner has None.

    >>> old = [SequenceItem("a", 1), SequenceItem("a", 2), SequenceItem("b", 3)]
    >>> list(aligned(old, [SequenceItem("a", 2), SequenceItem("c", 3)]))
    [(0, None), (1, 0), (2, 1)]
    """
    waiting = [(range(len(old)), range(len(new)))]
    while waiting:
        ours, theirs = waiting.pop()
        a, b = old[ours.start : ours.stop], new[theirs.start : theirs.stop]
        if [entry.label for entry in a] == [entry.label for entry in b]:
            yield from zip(ours, theirs, strict=True)
        elif len(a) * len(b) <= _CELLS:
            for i, j in _cheapest(a, b, costs):
                yield None if i is None else ours[i], None if j is None else theirs[j]
        else:
            i, j = _cut(a, b)
            waiting += [(ours[i:], theirs[j:]), (ours[:i], theirs[:j])]


def _cut(old: Sequence[SequenceItem], new: Sequence[SequenceItem]) -> tuple[int, int]:
    """Where to part two long sequences: at a run of labels that each has once, or else at one time."""
    for size in _RUNS:
        ours, theirs = _single_runs(old, size), _single_runs(new, size)
        if shared := [(i, theirs[run]) for run, i in ours.items() if run in theirs and i]:
            # A run may be shared by chance, or have moved. Those that are not keep their rank on both sides.
            ranks = {j: rank for rank, j in enumerate(sorted(j for _, j in shared))}
            best = min(range(len(shared)), key=lambda n: 4 * abs(ranks[shared[n][1]] - n) + abs(n - len(shared) // 2))
            if size == _RUNS[0] or len(shared) > 8:
                return shared[best]
    half, times = len(old) // 2, [entry.middle for entry in new if entry.middle is not None]
    if half and (time := old[half].middle) is not None and len(times) == len(new):
        return half, bisect_left(times, (time + (old[half - 1].middle or time)) / 2)
    return half, len(new) // 2


def _single_runs(entries: Sequence[SequenceItem], size: int) -> dict[tuple[str, ...], int]:
    """The position of each run of `size` labels that occurs only once."""
    labels = [entry.label for entry in entries]
    runs = list(zip(*(labels[offset:] for offset in range(size)), strict=False))
    counts = Counter(runs)
    return {run: position for position, run in enumerate(runs) if counts[run] == 1}


def _cheapest(old: Sequence[SequenceItem], new: Sequence[SequenceItem], prices: Costs) -> list[PairedPositions]:
    """The cheapest alignment of two short sequences, from the full table of edit costs."""
    codes: dict[str, int] = {}
    ours, theirs = (np.array([codes.setdefault(e.label, len(codes)) for e in side], int) for side in (old, new))
    early, late = (np.array([entry.middle for entry in side], float) for side in (old, new))
    apart = np.nan_to_num(np.abs(early[:, None] - late))
    costs = prices.substitution * (ours[:, None] != theirs) + prices.apart * (1 - 1 / (1 + 5 * apart))
    costs = np.rint(100 * costs).astype(np.int64)
    gap = 100 * prices.gap
    ramp = gap * np.arange(len(new) + 1)
    table = np.empty((len(old) + 1, len(new) + 1), np.int64)
    table[0] = ramp
    for i, row in enumerate(costs):
        best = table[i] + gap
        np.minimum(best[1:], table[i, :-1] + row, out=best[1:])
        table[i + 1] = np.minimum.accumulate(best - ramp) + ramp
    pairs: list[PairedPositions] = []
    i, j = len(old), len(new)
    while i or j:
        if i and j and table[i, j] == table[i - 1, j - 1] + costs[i - 1, j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif j and table[i, j] == table[i, j - 1] + gap:  # Among equals, sclite too takes the insertion here.
            j -= 1
            pairs.append((None, j))
        else:
            i -= 1
            pairs.append((i, None))
    return pairs[::-1]
