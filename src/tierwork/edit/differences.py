"""Where two versions of a tier differ, found quickly even if the tier is very long."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress, count
from operator import ne

Columns = Sequence[Sequence[Hashable]]
Run = tuple[range, range]
"""Positions in the old version, and the positions that have taken their place in the new one."""

_MOST_COMPARISONS = 250_000
"""`SequenceMatcher` may compare each old row with each new one, so longer stretches are first cut into pieces."""


def differing_runs(old: Columns, new: Columns) -> list[Run]:
    """Return the runs of rows that differ between two tables, each given as its columns.

    >>> differing_runs([("a", "b", "c")], [("a", "x", "y", "c")])
    [(range(1, 2), range(1, 3))]
    """
    olds, news = changed_stretch(old, new)
    is_long = len(olds) * len(news) > _MOST_COMPARISONS
    rough = unequal_cells(old, new) if is_long and len(olds) == len(news) else [(olds, news)]
    return [run for within in rough for run in runs_between(equal_rows(old, new, within), within)]


def changed_stretch(old: Columns, new: Columns) -> Run:
    """Return the one run from the first difference to the last."""
    changed = [(was, now) for was, now in zip(old, new, strict=True) if was is not now]
    shorter = min(len(old[0]), len(new[0]))
    head = min((_first_difference(was, now, shorter) for was, now in changed), default=shorter)
    tail = min((_first_difference(reversed(was), reversed(now), shorter) for was, now in changed), default=0)
    tail = min(tail, shorter - head)
    return range(head, len(old[0]) - tail), range(head, len(new[0]) - tail)


def unequal_cells(old: Columns, new: Columns) -> list[Run]:
    """Return the runs in which two tables of the same length differ, position by position."""
    changed = [(was, now) for was, now in zip(old, new, strict=True) if was is not now]
    runs: list[range] = []
    for position in sorted({n for was, now in changed for n in compress(count(), map(ne, was, now))}):
        first = runs.pop().start if runs and runs[-1].stop == position else position
        runs.append(range(first, position + 1))
    return [(run, run) for run in runs]


def equal_rows(old: Columns, new: Columns, within: Run) -> list[tuple[int, int]]:
    """Pair the rows of a run that are the same in both tables, keeping their order."""
    olds, news = within
    if not olds or not news:
        return []
    before = list(zip(*(column[olds.start : olds.stop] for column in old), strict=True))
    after = list(zip(*(column[news.start : news.stop] for column in new), strict=True))
    if before == after:
        return list(zip(olds, news, strict=True))
    is_long = len(before) * len(after) > _MOST_COMPARISONS
    if is_long and (certain := [(olds[a], news[b]) for a, b in _unique_in_order(before, after)]):
        between = (pair for run in runs_between(certain, within) for pair in equal_rows(old, new, run))
        return sorted([*certain, *between])
    blocks = SequenceMatcher(None, before, after, autojunk=is_long).get_matching_blocks()
    return [(olds[a + n], news[b + n]) for a, b, size in blocks for n in range(size)]


def runs_between(pairs: Iterable[tuple[int, int]], within: Run) -> Iterator[Run]:
    """Yield what is left of a run before, between and after pairs of positions, which are in order."""
    old_next, new_next = within[0].start, within[1].start
    for old, new in (*pairs, (within[0].stop, within[1].stop)):
        if old > old_next or new > new_next:
            yield range(old_next, old), range(new_next, new)
        old_next, new_next = old + 1, new + 1


def _first_difference(one: Iterable[Hashable], other: Iterable[Hashable], otherwise: int) -> int:
    return next(compress(count(), map(ne, one, other)), otherwise)


def _unique_in_order(before: Sequence[Hashable], after: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Pair the rows that occur once on each side, and keep the longest series of pairs that do not cross."""
    old_counts, new_counts = Counter(before), Counter(after)
    places = {row: n for n, row in enumerate(after) if new_counts[row] == 1 == old_counts[row]}
    pairs = [(n, places[row]) for n, row in enumerate(before) if row in places]
    last_places: list[int] = []
    lengths = []
    for _, place in pairs:
        length = bisect_left(last_places, place)
        last_places[length : length + 1] = [place]
        lengths.append(length)
    series: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(last_places) - len(series) - 1:
            series.append(pair)
    return series[::-1]
