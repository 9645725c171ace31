"""Choosing units: the Viterbi path with the least sum of target and join costs."""

import numpy as np

from tierwork.audio.compiled import kernel
from tierwork.audio.handle import Samples
from tierwork.voice import context as column
from tierwork.voice.analysis import CEPSTRA, DURATION, ENERGY, PITCH
from tierwork.voice.context import AFTER, AFTER_THAT, BEFORE, BEFORE_THAT, COLUMNS, PHONE, WORD
from tierwork.voice.store import Arrays

_CANDIDATES, _FOLLOWED = 120, 40
"""How many units are tried for each target, and how many of the best paths may besides run on in their recording."""
_FEW = 12
"""A phone with fewer examples borrows those of similar phones."""

_MISMATCH = {
    PHONE: (4.0, 4.0),
    BEFORE: (1.2, 0.4),
    AFTER: (0.4, 1.2),
    BEFORE_THAT: (0.1, 0.0),
    AFTER_THAT: (0.0, 0.1),
    WORD: (0.1, 0.1),
    column.STRESS: (0.25, 0.25),
    column.ROLE: (0.15, 0.15),
    column.WORD_START: (0.2, 0.1),
    column.WORD_END: (0.1, 0.2),
    column.ACCENT: (0.15, 0.15),
    column.ENDING: (0.15, 0.2),
}
"""What another value in a column costs, for the first and the second half of a phone."""
_SPECTRUM, _ENERGY, _PITCH, _DURATION, _VAGUENESS = 0.5, 0.06, 0.05, 0.15, 0.8
"""For each squared spread that a unit lies from the predicted sound, and for sounding like another phone."""
_JOIN, _AT_BOUNDARY, _OUTSIDE_DIPHONE = 0.2, 0.3, 4.0
_JOIN_SPECTRUM, _JOIN_ENERGY, _JOIN_PITCH, _JOIN_VOICING = 0.6, 0.2, 4.0, 0.3


class Search:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays, names = arrays, arrays.context[:, PHONE]
        usable = np.flatnonzero(arrays.faults == 0)
        own = [usable[names[usable] == phone] for phone in range(len(arrays.weights))]
        pools = []
        for phone, unlike in enumerate(arrays.unlikeness[2]):
            similar = [own[other] for other in np.argsort(unlike, kind="stable")[:3] if unlike[other] < 0.5]
            pools.append(own[phone] if len(own[phone]) >= _FEW else np.sort(np.concatenate(similar)))
        self._pools, self._pool_starts = np.concatenate(pools), np.cumsum([0, *map(len, pools)])
        self._mismatch = np.array([_MISMATCH.get(n, (0, 0)) for n in range(COLUMNS)], np.float32).T.copy()
        self._scales = (
            np.append(np.full(CEPSTRA, _SPECTRUM / CEPSTRA), [_ENERGY, _PITCH, _DURATION]) / arrays.spreads**2
        )
        self._join_scales = _JOIN_SPECTRUM**2 / CEPSTRA / arrays.spreads[:CEPSTRA].astype(float) ** 2

    def choose(self, context: Samples, sounds: Samples, *, diphones: bool) -> Samples:
        """The unit for each half of each phone. With `diphones`, joins keep to the middles of phones."""
        arrays, scales = self._arrays, self._scales.copy()
        tolls = np.tile([_JOIN + (_OUTSIDE_DIPHONE if diphones else _AT_BOUNDARY), _JOIN], len(context))
        if diphones:
            scales[[PITCH, DURATION]] /= 2
        costs = (self._mismatch, arrays.unlikeness, scales, _VAGUENESS)
        units = np.zeros((2 * len(context), _CANDIDATES + _FOLLOWED), np.int64)
        back, totals, size = np.zeros_like(units), np.zeros(0), 0
        for step, toll in enumerate(tolls):
            row, half = divmod(step, 2)
            phone = context[row, PHONE]
            pool = self._pools[self._pool_starts[phone] : self._pool_starts[phone + 1]]
            own = _target_costs(
                pool, half, context[row], sounds[row, half], arrays.context, arrays.sounds, arrays.vagueness, *costs
            )
            pool, previous = 2 * pool + half, units[step - 1, :size]
            if len(pool) > _CANDIDATES + _FOLLOWED:
                at = np.minimum(np.searchsorted(pool, previous[:_FOLLOWED] + 1), len(pool) - 1)
                ranks = own.copy()
                ranks[at[pool[at] == previous[:_FOLLOWED] + 1]] = -1
                kept = np.argpartition(ranks, _CANDIDATES + _FOLLOWED)[: _CANDIDATES + _FOLLOWED]
                pool, own = pool[kept], own[kept]
            came = np.zeros(len(pool), np.int64)
            if step and (phone or not half):  # The middle of a pause is no join.
                own += _join(
                    previous, totals, pool, came, arrays.edges, self._join_scales, toll, _JOIN_PITCH, _JOIN_ENERGY
                )
            order, size = np.lexsort((pool, own)), len(pool)
            units[step, :size], back[step, :size], totals = pool[order], came[order], own[order]
        path, at = np.zeros(len(units), np.int64), 0
        for step in reversed(range(len(units))):
            path[step], at = units[step, at], back[step, at]
        return path


@kernel
def _target_costs(
    pool: Samples,
    half: int,
    wanted: Samples,
    sound: Samples,
    context: Samples,
    sounds: Samples,
    vagueness: Samples,
    mismatch: Samples,
    unlike: Samples,
    scales: Samples,
    for_vagueness: float,
) -> Samples:
    costs, weights = np.empty(len(pool)), mismatch[half]
    for n, row in enumerate(pool):
        cost = for_vagueness * vagueness[row] + weights[PHONE] * unlike[2, wanted[PHONE], context[row, PHONE]]
        for at in range(BEFORE, WORD):  # Of a phone before, its end matters; of one after, its start.
            cost += weights[at] * unlike[at % 2, wanted[at], context[row, at]]
        for at in range(WORD, COLUMNS):
            cost += weights[at] * (wanted[at] != context[row, at])
        for at in range(DURATION + 1 if wanted[PHONE] else PITCH):
            cost += scales[at] * (sound[at] - sounds[row, half, at]) ** 2
        costs[n] = cost
    return costs


@kernel
def _join(
    previous: Samples,
    totals: Samples,
    units: Samples,
    came: Samples,
    edges: Samples,
    scales: Samples,
    toll: float,
    jp: float,
    je: float,
) -> Samples:
    """The cheapest way to reach each unit, and in `came` from where. `totals` are in rising order."""
    best = np.full(len(units), np.inf)
    for n, unit in enumerate(units):
        for m in range(len(previous)):
            if previous[m] + 1 == unit:
                best[n], came[n] = totals[m], m
        for m in range(len(previous)):
            cost, end, squares = totals[m] + toll, previous[m] + 1, 0.0
            if cost >= best[n]:
                break
            for at in range(CEPSTRA):
                squares += scales[at] * (edges[end, at] - edges[unit, at]) ** 2
            cost += np.sqrt(squares) + je * abs(edges[end, ENERGY] - edges[unit, ENERGY])
            if edges[end, PITCH] and edges[unit, PITCH]:
                cost += jp * min(0.4, abs(edges[end, PITCH] - edges[unit, PITCH]))
            elif edges[end, PITCH] or edges[unit, PITCH]:
                cost += _JOIN_VOICING
            if cost < best[n]:
                best[n], came[n] = cost, m
    return best
