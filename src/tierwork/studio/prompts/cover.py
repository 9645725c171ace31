"""Set cover: the cheapest sentences that hold every unit often enough, or the most units within a budget.

Lagrangian relaxation prices the units, which gives a lower bound and shows the few thousand sentences that are worth
having. A local search then works on those alone.
"""

from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tierwork.studio.prompts import kernels
from tierwork.studio.prompts.kernels import Lists

Array = NDArray[Any]

_PRICING_ROUNDS, _STEPS_A_ROUND = 12, 60
_SEARCH_STEPS, _BUDGET_STEPS = 1_000_000, 4_000


class Problem(NamedTuple):
    units: Lists
    """Of each sentence, each once."""
    costs: Array
    """Of each sentence, in whole numbers."""
    needs: Array
    """Of each unit: in how many chosen sentences it must be. No more than have it."""


class Cover(NamedTuple):
    chosen: Array
    """The sentences, those that add the most first."""
    bound: int
    """No choice that meets every need costs less."""


def lists_of(owners: Array, members: Array, size: int) -> Lists:
    """For each of `size` owners, its members in order, each once."""
    pairs = np.sort(owners.astype(np.int64) << 32 | members)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Lists(np.searchsorted(pairs, np.arange(size + 1) << 32), pairs.astype(np.int32))


def solve(problem: Problem, budget: int | None = None, seed: int = 0) -> Cover:
    """The result depends on the problem and the seed alone, never on the machine's speed."""
    forced, rest = _without_forced(problem)
    chosen, bound = np.flatnonzero(forced), float(problem.costs[forced].sum())
    if rest.needs.any():
        start = greedy(rest)
        core, its_bound = _core(rest, start)
        bound += its_bound
        if budget is None or bound <= budget:
            units, costs, needs = _part(rest, core)
            steps, least = min(_SEARCH_STEPS, 200 * len(core)), ceil(its_bound - 1e-6)
            holders = kernels.transposed(units, len(needs))
            start = core[kernels.cheapen(units, holders, costs, needs, np.isin(core, start), least, steps, seed)]
        chosen = np.concatenate([chosen, start])
    if budget is not None and problem.costs[chosen].sum() > budget:
        chosen = _within(problem, chosen, budget, seed)
    return Cover(chosen[greedy(_part(problem, chosen))], ceil(bound - 1e-6))


def greedy(problem: Problem, budget: int | None = None) -> Array:
    """Again and again, the sentence that adds the most for its cost."""
    return kernels.greedy(*problem, int(problem.costs.sum()) if budget is None else budget)


def held(problem: Problem, chosen: Array) -> Array:
    """In how many of the chosen sentences each unit is."""
    return np.bincount(_part(problem, chosen).units.members, minlength=len(problem.needs))


def _part(problem: Problem, sentences: Array) -> Problem:
    starts, members = problem.units
    sizes = np.diff(starts)[sentences]
    new = np.concatenate([[0], np.cumsum(sizes)])
    places = np.repeat(starts[sentences] - new[:-1], sizes) + np.arange(new[-1])
    return Problem(Lists(new, members[places]), problem.costs[sentences], problem.needs)


def _without_forced(problem: Problem) -> tuple[Array, Problem]:
    """The sentences that every cover has, and what is left to do. In that, they and the units they settle are empty."""
    (starts, members), costs, needs = problem
    owners = np.repeat(np.arange(len(costs), dtype=np.int32), np.diff(starts))
    forced = np.zeros(len(costs), bool)
    forced[owners[(np.bincount(members, minlength=len(needs)) == needs)[members]]] = True
    left = np.maximum(needs - held(problem, np.flatnonzero(forced)), 0)
    kept = (left > 0)[members] & ~forced[owners]
    return forced, Problem(Lists(np.searchsorted(owners[kept], np.arange(len(costs) + 1)), members[kept]), costs, left)


def _core(problem: Problem, start: Array) -> tuple[Array, float]:
    """The sentences that are the best value at the units' prices, with `start`, and the bound that the prices give."""
    units, costs, needs = problem
    holders, ceiling = kernels.transposed(units, len(needs)), float(costs[start].sum())
    prices, pace, bound = kernels.first_prices(units, costs, len(needs)), 0.5, 0.0
    core = start
    for turn in range(_PRICING_ROUNDS + 1):
        reduced = kernels.reduced_costs(units, costs, prices)
        bound = max(bound, float((prices * needs).sum() + np.minimum(reduced, 0).sum()))
        best = np.flatnonzero(kernels.best_holders(holders, needs, reduced))
        core = np.union1d(core if turn < _PRICING_ROUNDS else start, best)
        if turn < _PRICING_ROUNDS:
            prices, pace = kernels.raise_prices(*_part(problem, core), prices, ceiling, pace, _STEPS_A_ROUND)
    return core, bound


def _within(problem: Problem, full: Array, budget: int, seed: int) -> Array:
    """As many needs as the budget can meet, from the better of two starts: afresh, or with a part of the full cover."""
    starts = greedy(problem, budget), full[greedy(_part(problem, full), budget)]
    start = max(starts, key=lambda chosen: int(np.minimum(held(problem, chosen), problem.needs).sum()))
    units, costs, needs = problem
    holders, steps = kernels.transposed(units, len(needs)), min(_BUDGET_STEPS, 20 * len(costs))
    return np.flatnonzero(kernels.exchange(units, holders, costs, needs, start, budget, steps, seed))
