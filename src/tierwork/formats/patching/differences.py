"""Finding where two sequences agree and differ, in about linear time if they are much alike."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress, count
from operator import ne

_FEW_PAIRS = 2500
"""Up to this product of two lengths, every element is compared with every other."""


def common_start(old: Iterable[object], new: Iterable[object], most: int) -> int:
    """How many elements at the start are equal, up to `most`."""
    return min(most, next(compress(count(), map(ne, old, new)), most))


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Pairs of positions of equal elements, rising on both sides.

    >>> matches("kite", "skate")
    [(0, 1), (2, 3), (3, 4)]
    """
    found: list[tuple[int, int]] = []
    waiting = [(range(len(old)), range(len(new)))]
    while waiting:
        olds, news = waiting.pop()
        left, right = old[olds.start : olds.stop], new[news.start : news.stop]
        shorter = min(len(left), len(right))
        head = common_start(left, right, shorter)
        tail = common_start(reversed(left), reversed(right), shorter - head)
        if head or tail:
            found += zip(olds[:head], news[:head], strict=True)
            found += zip(olds[len(olds) - tail :], news[len(news) - tail :], strict=True)
            if head + tail < shorter:
                waiting.append((olds[head : len(olds) - tail], news[head : len(news) - tail]))
        elif len(left) * len(right) <= _FEW_PAIRS:
            for a, b, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
                found += zip(olds[a : a + size], news[b : b + size], strict=True)
        elif anchors := [(olds[a], news[b]) for a, b in _longest_rising(_rare_pairs(left, right))]:
            found += anchors
            waiting += [(a, b) for a, b in between(anchors, olds, news) if a and b]
    return sorted(found)


def between(pairs: Iterable[tuple[int, int]], olds: range, news: range) -> Iterator[tuple[range, range]]:
    """The stretches of both sides that lie between rising pairs of positions. One of the two may be empty."""
    old, new = olds.start, news.start
    for a, b in (*pairs, (olds.stop, news.stop)):
        if a > old or b > new:
            yield range(old, a), range(new, b)
        old, new = a + 1, b + 1


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[range, range]]:
    """The stretches of `old` that changed, each with the stretch of `new` that took its place.

    >>> differences("kite", "skate")
    [(range(0, 0), range(0, 1)), (range(1, 2), range(2, 3))]
    """
    return list(between(matches(old, new), range(len(old)), range(len(new))))


def _rare_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The places of the rarest elements that both sides have equally often, the first with the first and so on."""
    places: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, elements in enumerate((old, new)):
        for position, element in enumerate(elements):
            places[element][side].append(position)
    shared = [(a, b) for a, b in places.values() if len(a) == len(b)]
    rare = 2 * min((len(a) for a, _ in shared), default=0)  # A time stands twice: as an end, and as the next start.
    return sorted(pair for a, b in shared if len(a) <= rare for pair in zip(a, b, strict=True))


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence of the pairs in which the second positions rise, as the first ones
    do.
    """
    ends: list[int] = []
    lengths = []
    for _, position in pairs:
        length = bisect_left(ends, position)
        ends[length : length + 1] = [position]
        lengths.append(length)
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(chosen):
            chosen.append(pair)
    return chosen[::-1]
