"""Which items lie under which: by links where a path of them joins two layers, and otherwise by time."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from tierwork.base.errors import UsageError
from tierwork.corpus.roles import IMPLIED_ROLES, ROLES
from tierwork.index.columns import Mask, RowNumbers, spread
from tierwork.index.layers import RAW, Index, Layer
from tierwork.query.containment import contained
from tierwork.query.patterns import TierUnion, members_of

Pairs = tuple[RowNumbers, RowNumbers]

MAX_STEPS = 100_000
"""Of the search for paths between two layers."""


class _LinkStep(NamedTuple):
    """One step along stored links, up or down, to the layer `to`."""

    to: str
    links: tuple[str, str, str]
    present: Mask
    """For each recording, whether it has these links."""


class Dominance:
    """Works out which rows of one layer lie under which rows of another, once for each pair of layers."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._under: dict[tuple[str, str], Pairs] = {}
        present = {links: index.having(*links) for links in index.links}
        # A link that an emuDB declares holds in every bundle, also in one that makes no use of it.
        for upper, lower in declared_links(index):
            if RAW + upper in index.layers and RAW + lower in index.layers:
                present[RAW + upper, RAW + lower, "covers"] = np.ones(len(index.recordings), dtype=bool)
        self._steps: dict[str, list[_LinkStep]] = {}
        for (upper, lower, kind), mask in present.items():
            self._steps.setdefault(upper, []).append(_LinkStep(lower, (upper, lower, kind), mask))
            if kind == "same":
                self._steps.setdefault(lower, []).append(_LinkStep(upper, (upper, lower, kind), mask))

    def under(self, upper: Layer, lower: Layer) -> Pairs:
        """Each row of `upper` with each row of `lower` under it, sorted, without repeats."""
        if (upper.key, lower.key) not in self._under:
            self._under[upper.key, lower.key] = _tier_by_tier(self._find_under, upper, lower)
        return self._under[upper.key, lower.key]

    def add_links(self, upper: Layer, lower: Layer, pairs: Pairs) -> None:
        """State which rows lie under which, where one of the layers is derived. Its other relations go by time."""
        self._under[upper.key, lower.key] = distinct([pairs], len(lower))
        self._under[lower.key, upper.key] = distinct([], len(upper))

    def forget(self, layer: Layer) -> None:
        """Drop what was stated of a derived layer."""
        self._under = {keys: pairs for keys, pairs in self._under.items() if layer.key not in keys}

    def _find_under(self, upper: Layer, lower: Layer) -> Pairs:
        """Work out `under`: by links in the recordings that have them, and by time in the others."""
        if upper is lower:
            return distinct([], len(lower))
        paths = list(self._paths(upper.key, lower.key))
        settled = upper.whole | lower.whole | self._linked(paths)
        settled |= self._linked(list(self._paths(lower.key, upper.key)))
        by_time = ~settled & _has_items(upper) & _has_items(lower)
        found = [
            *map(self._follow, paths),
            _under_whole_recording_items(upper, lower),
            contained(upper, lower, by_time),
        ]
        if paths and upper.key in ROLES and lower.key in ROLES:
            found.append(_of_unlinked_speakers(upper, lower, found))
        return distinct(found, len(lower))

    def related(self, one: Layer, other: Layer) -> Pairs:
        """Each row of `one` with each row of `other` that is under it or above it."""
        return distinct([self.under(one, other), self.under(other, one)[::-1]], len(other))

    def related_to(self, rows: RowNumbers, one: Layer, other: Layer) -> Pairs:
        """The pairs of `related` that have these rows of `one`, and perhaps more.

        Only the recordings up to the last row's are worked on, which is quick for a first page of hits.
        """
        needed = int(one.recording[rows].max(initial=0)) + 1
        are_stored = one.key in self._index.layers and other.key in self._index.layers
        if (one.key, other.key) in self._under or 4 * needed > len(self._index.recordings) or not are_stored:
            return self.related(one, other)
        few = self._index.leading(needed)
        return Dominance(few).related(few.layers[one.key], few.layers[other.key])

    def same(self, one: Layer, other: Layer) -> Pairs:
        """The rows that are one item under two names: a role's and its tier's, or a word and its pronunciation."""
        return _tier_by_tier(self._find_same, one, other)

    def _find_same(self, one: Layer, other: Layer) -> Pairs:
        """Work out `same`, by following only links of the kind `same`."""
        if one is other:
            return np.arange(len(one)), np.arange(len(one))
        paths = (path for path in self._paths(one.key, other.key) if all(step.links[2] == "same" for step in path))
        return distinct([self._follow(path) for path in paths], len(other))

    def is_upside_down(self, upper: Layer, lower: Layer) -> bool:
        """Whether links put `upper` below `lower`, and never above."""
        if lower.key in IMPLIED_ROLES or upper.key in IMPLIED_ROLES:
            return not len(self.under(upper, lower)[0]) and bool(len(self.under(lower, upper)[0]))
        keys = [(top.key, bottom.key) for _, top, _, bottom in _partners(upper, lower)]
        is_below = any(any(self._paths(bottom, top)) for top, bottom in keys)
        return is_below and not any(any(self._paths(top, bottom)) for top, bottom in keys)

    def _linked(self, paths: list[list[_LinkStep]]) -> Mask:
        """For each recording, whether it has all the links of any of the paths."""
        linked = np.zeros(len(self._index.recordings), dtype=bool)
        for path in paths:
            linked |= reduce(np.logical_and, (step.present for step in path))
        return linked

    def _paths(self, top: str, bottom: str) -> Iterator[list[_LinkStep]]:
        """The paths that visit no layer twice, and that some recording has whole."""
        everywhere = np.ones(len(self._index.recordings), dtype=bool)
        todo: list[tuple[list[str], list[_LinkStep], Mask]] = [([top], [], everywhere)]
        for _ in range(MAX_STEPS):
            if not todo:
                return
            visited, path, present = todo.pop()
            if visited[-1] == bottom:
                yield path
                continue
            todo += (
                ([*visited, step.to], [*path, step], still)
                for step in self._steps.get(visited[-1], ())
                if step.to not in visited and (still := present & step.present).any()
            )
        raise UsageError(f"the tiers below {top.removeprefix(RAW)} are linked in too many ways to follow")

    def _follow(self, path: list[_LinkStep]) -> Pairs:
        """The pairs of rows that a path of links joins."""

        def pairs(step: _LinkStep) -> Pairs:
            """The pairs of rows that one step joins, in the direction of the step."""
            uppers, lowers = self._index.pairs(*step.links)
            return (uppers, lowers) if step.to == step.links[1] else (lowers, uppers)

        return reduce(compose, map(pairs, path))


def _has_items(layer: Layer) -> Mask:
    """For each recording, whether the layer has items in it."""
    return np.diff(layer.first_rows) > 0


def _of_unlinked_speakers(upper: Layer, lower: Layer, found: list[Pairs]) -> Pairs:
    """Pair rows by time for each speaker whom the pairs `found` leave out, as where only another speaker's items are
    linked.
    """
    codes, recordings = lower.speaker.codes, np.zeros(len(lower.whole), dtype=bool)
    if not np.any((codes[1:] != codes[:-1]) & (lower.recording[1:] == lower.recording[:-1])):
        return contained(upper, lower, recordings)
    voices = lower.recording.astype(np.int64) * (len(lower.speaker.values) + 1) + codes + 1
    is_unlinked = (codes >= 0) & ~np.isin(voices, voices[np.concatenate([below for _, below in found])])
    recordings[lower.recording[is_unlinked]] = True
    above, below = contained(upper, lower, recordings)
    return above[is_unlinked[below]], below[is_unlinked[below]]


def _has_union(one: Layer, other: Layer) -> bool:
    """Whether either layer is made of several tiers that fit a pattern."""
    return isinstance(one, TierUnion) or isinstance(other, TierUnion)


def _tier_by_tier(find: Callable[[Layer, Layer], Pairs], one: Layer, other: Layer) -> Pairs:
    """The pairs that `find` gives for two layers, of which a union is taken one tier at a time."""
    if not _has_union(one, other):
        return find(one, other)
    found = []
    for our_number, ours, their_number, theirs in _partners(one, other):
        our_rows, their_rows = find(ours, theirs)
        if isinstance(one, TierUnion):
            our_rows = one.member_rows[our_number][our_rows]
        if isinstance(other, TierUnion):
            their_rows = other.member_rows[their_number][their_rows]
        found.append((our_rows, their_rows))
    return distinct(found, len(other))


def _partners(one: Layer, other: Layer) -> Iterator[tuple[int, Layer, int, Layer]]:
    """Yield each pair of tiers, one from each layer, whose items may be related.

    Each tier comes after its number in its layer.

    They share a recording. And since `gloss_A` has `tx_A`, it is no partner of `tx_B`, even if no file names speakers.
    """
    if not _has_union(one, other):
        yield 0, one, 0, other
        return
    ours, theirs = members_of(one), members_of(other)
    in_both = {member.starred for member in ours} & {member.starred for member in theirs}
    their_recordings = np.array([_has_items(member.layer) for member in theirs])
    for our_number, member in enumerate(ours):
        shares_a_recording = their_recordings[:, _has_items(member.layer)].any(axis=1)
        for their_number in np.flatnonzero(shares_a_recording).tolist():
            partner = theirs[their_number]
            if member.starred == partner.starred or not {member.starred, partner.starred} <= in_both:
                yield our_number, member.layer, their_number, partner.layer


def declared_links(index: Index) -> Iterator[tuple[str, str]]:
    """The upper and the lower level of each link that an emuDB's configuration declares."""
    for configuration in index.corpus.reference.configurations:
        yield from ((link.parent, link.child) for link in configuration.links)


def compose(first: Pairs, second: Pairs) -> Pairs:
    """The pairs (a, c) for each (a, b) of the first and (b, c) of the second."""
    (tops, middles), (keys, bottoms) = first, second
    if np.any(keys[:-1] > keys[1:]):
        order = np.argsort(keys, kind="stable")
        keys, bottoms = keys[order], bottoms[order]
    sizes = np.bincount(keys, minlength=middles.max(initial=0) + 1)
    stops = np.cumsum(sizes)[middles]
    owners, at = spread(stops - sizes[middles], stops)
    return tops[owners], bottoms[at]


def distinct(found: list[Pairs], bound: int) -> Pairs:
    """The pairs of all the lists, sorted, without repeats. Their second rows are below `bound`."""
    filled = [pairs for pairs in found if len(pairs[0])] or [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    firsts, seconds = filled[0] if len(filled) == 1 else map(np.concatenate, zip(*filled, strict=True))
    firsts, seconds = firsts.astype(np.int64, copy=False), seconds.astype(np.int64, copy=False)
    keys = firsts * bound
    keys += seconds
    if np.all(keys[:-1] < keys[1:]):
        return firsts, seconds
    keys.sort(kind="stable")
    return np.divmod(keys[np.append(True, keys[1:] != keys[:-1])], bound)


def _under_whole_recording_items(upper: Layer, lower: Layer) -> Pairs:
    """Each item that describes its whole recording, paired with every lower item of that recording."""
    rows = np.flatnonzero(upper.whole[upper.recording]) if upper.whole.any() else np.zeros(0, np.int64)
    recording = upper.recording[rows]
    owners, below = spread(lower.first_rows[recording], lower.first_rows[recording + 1])
    return rows[owners], below
