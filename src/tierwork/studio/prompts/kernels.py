"""The inner loops of set cover. `units` lists each sentence's units, and `holders` each unit's sentences."""

import heapq
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tierwork.audio.compiled import kernel

Array = NDArray[Any]

_SPARE_HOLDERS = 6
_SAMPLE = 200
"""Of a larger choice, so many sentences are looked at for one to drop."""


class Lists(NamedTuple):
    """List `n` is `members[starts[n] : starts[n + 1]]`."""

    starts: Array
    members: Array


@kernel
def _of(lists: Lists, n: int) -> Array:
    return lists.members[lists.starts[n] : lists.starts[n + 1]]


@kernel
def transposed(units: Lists, size: int) -> Lists:
    starts = np.zeros(size + 1, np.int64)
    for unit in units.members:
        starts[unit + 1] += 1
    starts = np.cumsum(starts)
    members, free = np.empty_like(units.members), starts.copy()
    for sentence in range(len(units.starts) - 1):
        for unit in _of(units, sentence):
            members[free[unit]] = sentence
            free[unit] += 1
    return Lists(starts, members)


@kernel
def greedy(units: Lists, costs: Array, needs: Array, budget: int) -> Array:
    """A sentence's gain only falls, so it is counted again only when it comes to the top."""
    left, chosen, size = needs.copy(), np.empty(len(costs), np.int64), 0
    heap = [(-len(_of(units, sentence)) / costs[sentence], sentence) for sentence in range(len(costs))]
    heapq.heapify(heap)
    while heap:
        hoped, sentence = heapq.heappop(heap)
        gain = 0
        for unit in _of(units, sentence):
            gain += left[unit] > 0
        if gain == 0 or costs[sentence] > budget:
            continue
        if -gain / costs[sentence] > hoped:
            heapq.heappush(heap, (-gain / costs[sentence], sentence))
            continue
        for unit in _of(units, sentence):
            left[unit] -= 1
        chosen[size] = sentence
        size, budget = size + 1, budget - costs[sentence]
    return chosen[:size]


@kernel
def first_prices(units: Lists, costs: Array, size: int) -> Array:
    """Each unit's share of the cost of the sentence where that is least."""
    prices = np.zeros(size)
    for sentence in range(len(costs)):
        for unit in _of(units, sentence):
            share = costs[sentence] / len(_of(units, sentence))
            prices[unit] = min(prices[unit], share) if prices[unit] else share
    return prices


@kernel
def reduced_costs(units: Lists, costs: Array, prices: Array) -> Array:
    reduced = np.empty(len(costs))
    for sentence in range(len(costs)):
        worth = 0.0
        for at in range(units.starts[sentence], units.starts[sentence + 1]):
            worth += prices[units.members[at]]
        reduced[sentence] = costs[sentence] - worth
    return reduced


@kernel
def raise_prices(
    units: Lists, costs: Array, needs: Array, prices: Array, ceiling: float, pace: float, steps: int
) -> tuple[Array, float]:
    """Subgradient ascent with momentum. Gives the prices with the highest bound, and the pace to go on at."""
    prices, best, highest, stalled = prices.copy(), prices.copy(), -np.inf, 0
    heading = np.zeros(len(needs))
    for _ in range(steps):
        reduced, lack, bound, norm = reduced_costs(units, costs, prices), needs.copy(), 0.0, 1e-9
        for sentence in range(len(costs)):
            if reduced[sentence] < 0:
                bound += reduced[sentence]
                for unit in _of(units, sentence):
                    lack[unit] -= 1
        for unit in range(len(needs)):
            bound += prices[unit] * needs[unit]
            heading[unit] = 0.7 * heading[unit] + 0.3 * (lack[unit] if prices[unit] > 0 else max(lack[unit], 0))
            norm += heading[unit] ** 2
        stalled += 1
        if bound > highest:
            best, highest, stalled = prices.copy(), bound, 0
        elif stalled == 10:
            pace, stalled = pace * 0.7, 0
        for unit in range(len(needs)):
            prices[unit] = max(0.0, prices[unit] + 0.2 * pace * (ceiling - highest) / norm * heading[unit])
    return best, pace


@kernel
def best_holders(holders: Lists, needs: Array, reduced: Array) -> Array:
    """Marks, for each unit, the sentences of least reduced cost: as many as it needs, and some to spare."""
    marked = np.zeros(len(reduced), np.bool_)
    for unit in range(len(needs)):
        heap = [(-np.inf, -1) for _ in range(needs[unit] + _SPARE_HOLDERS)]
        for sentence in _of(holders, unit):
            if -reduced[sentence] > heap[0][0]:
                heapq.heapreplace(heap, (-reduced[sentence], int(np.int64(sentence))))
        for _, best in heap:
            if best >= 0:
                marked[best] = True
    return marked


class _Choice(NamedTuple):
    """Some sentences, and what each other one would gain or each of them would lose, by the units' weights."""

    taken: Array
    scores: Array
    lack: Array
    """Of each unit; negative where it is held more often than it must be."""
    weights: Array


@kernel
def _nothing_chosen(units: Lists, needs: Array) -> _Choice:
    scores = np.zeros(len(units.starts) - 1, np.int64)
    for sentence in range(len(scores)):
        for unit in _of(units, sentence):
            scores[sentence] += needs[unit] > 0
    return _Choice(np.zeros(len(scores), np.bool_), scores, needs.copy(), np.ones(len(needs), np.int64))


@kernel
def _flip(units: Lists, holders: Lists, choice: _Choice, sentence: int) -> None:
    """Take a sentence or drop it. Its own score stays: what it gained is what it would lose."""
    taken, scores, lack, weights = choice
    taken[sentence] = not taken[sentence]
    sign = -1 if taken[sentence] else 1
    for unit in _of(units, sentence):
        higher = max(lack[unit], lack[unit] + sign)
        lack[unit] += sign
        if 0 <= higher <= 1:
            for at in range(holders.starts[unit], holders.starts[unit + 1]):
                other = holders.members[at]
                if taken[other] == (higher == 0) and other != sentence:
                    scores[other] += sign * weights[unit]


@kernel
def _best(among: Array, scores: Array, costs: Array, flipped: Array, sign: int, since: int) -> int:
    """The place of the highest or lowest score for its cost; of equals the oldest, and if possible none flipped `since`."""
    best, top = 0, (False, -np.inf, 0)
    for at in range(len(among)):
        sentence = among[at]
        merit = (flipped[sentence] < since, sign * scores[sentence] / costs[sentence], -flipped[sentence])
        if merit > top:
            best, top = at, merit
    return best


@kernel
def cheapen(
    units: Lists, holders: Lists, costs: Array, needs: Array, start: Array, least: int, steps: int, seed: int
) -> Array:
    """Search among choices that cost less than the best cover so far. Units that stay uncovered gain weight."""
    np.random.seed(seed)
    choice, flipped = _nothing_chosen(units, needs), np.full(len(costs), -9)
    chosen, size, cost = np.empty(len(costs), np.int32), 0, 0
    for sentence in range(len(costs)):
        if start[sentence]:
            _flip(units, holders, choice, sentence)
            chosen[size] = sentence
            size, cost = size + 1, cost + costs[sentence]
    best, lowest = start.copy(), cost
    lacking, short, listed = np.empty(len(needs), np.int64), 0, np.zeros(len(needs), np.bool_)
    free = np.empty(len(costs), np.int32)
    for step in range(steps):
        if short == 0:
            best, lowest = choice.taken.copy(), cost
            if lowest <= least:
                break
        else:
            offered = 0
            for other in _of(holders, lacking[np.random.randint(short)]):
                free[offered] = other
                offered += not choice.taken[other]
            sentence = free[_best(free[:offered], choice.scores, costs, flipped, 1, step - 2)]
            _flip(units, holders, choice, sentence)
            chosen[size], flipped[sentence] = sentence, step
            size, cost = size + 1, cost + costs[sentence]
        while cost >= lowest:
            first = np.random.randint(size) if size > _SAMPLE else 0
            first = max(0, min(first - _SAMPLE // 2, size - _SAMPLE))
            at = first + _best(chosen[first : min(size, first + _SAMPLE)], choice.scores, costs, flipped, -1, step - 1)
            sentence = chosen[at]
            _flip(units, holders, choice, sentence)
            chosen[at], flipped[sentence] = chosen[size - 1], step
            size, cost = size - 1, cost - costs[sentence]
            for unit in _of(units, sentence):
                if choice.lack[unit] > 0 and not listed[unit]:
                    lacking[short], listed[unit] = unit, True
                    short += 1
        short = _weigh(holders, choice, lacking[:short], listed)
    return best


@kernel
def _weigh(holders: Lists, choice: _Choice, lacking: Array, listed: Array) -> int:
    """Move the units that are still lacking to the front of their list, add to their weights, and count them."""
    short = 0
    for unit in lacking:
        listed[unit] = choice.lack[unit] > 0
        if listed[unit]:
            lacking[short] = unit
            short += 1
            choice.weights[unit] += 1
            for sentence in _of(holders, unit):
                choice.scores[sentence] += 1
    return short


@kernel
def exchange(
    units: Lists, holders: Lists, costs: Array, needs: Array, start: Array, budget: int, steps: int, seed: int
) -> Array:
    """Drop a sentence or two, spend the budget on others, and keep the change unless it meets fewer needs."""
    np.random.seed(seed)
    choice, chosen = _nothing_chosen(units, needs), list(start)
    for sentence in start:
        _flip(units, holders, choice, sentence)
        budget -= costs[sentence]
    for _ in range(steps if chosen else 0):
        trial, left, gain, changed = chosen.copy(), budget, 0, chosen[:0]
        for _ in range(min(len(trial), np.random.randint(1, 3))):
            one, other = np.random.randint(len(trial)), np.random.randint(len(trial))
            is_poorer = (
                choice.scores[trial[one]] * costs[trial[other]] < choice.scores[trial[other]] * costs[trial[one]]
            )
            sentence = trial.pop(one if is_poorer else other)
            _flip(units, holders, choice, sentence)
            gain, left = gain - choice.scores[sentence], left + costs[sentence]
            changed.append(sentence)
        while left > 0 and (sentence := _best_buy(choice, costs, left, changed[0])) >= 0:
            _flip(units, holders, choice, sentence)
            gain, left = gain + choice.scores[sentence], left - costs[sentence]
            changed.append(sentence)
            trial.append(sentence)
        if gain >= 0:
            chosen, budget = trial, left
        else:
            for sentence in changed:
                _flip(units, holders, choice, sentence)
    return choice.taken


@kernel
def _best_buy(choice: _Choice, costs: Array, budget: int, barred: int) -> int:
    best, gain, cost = -1, 0, 1
    for sentence in range(len(costs)):
        is_better = choice.scores[sentence] * cost > gain * costs[sentence]
        if is_better and costs[sentence] <= budget and not choice.taken[sentence] and sentence != barred:
            best, gain, cost = sentence, choice.scores[sentence], costs[sentence]
    return best
