from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.studio.prompts.cover import Problem, greedy, lists_of, solve


def problem_of(sets, costs, times=1):
    pairs = np.array([(n, unit) for n, units in enumerate(sets) for unit in units])
    needs = np.minimum(np.bincount(pairs[:, 1]), times)
    return Problem(lists_of(pairs[:, 0], pairs[:, 1], len(sets)), np.array(costs), needs)


def met(sets, needs, chosen):
    return sum(min(need, sum(unit in sets[n] for n in chosen)) for unit, need in enumerate(needs))


def choices(size):
    return (chosen for length in range(size + 1) for chosen in combinations(range(size), length))


small = st.lists(st.tuples(st.sets(st.integers(0, 7), min_size=1), st.integers(1, 5)), min_size=1, max_size=7)


@given(small, st.integers(1, 3))
def test_a_small_cover_is_the_cheapest_of_all_choices(rows, times):
    sets, costs = zip(*rows, strict=True)
    problem = problem_of(sets, costs, times)
    chosen, bound = solve(problem)
    covers = (each for each in choices(len(sets)) if met(sets, problem.needs, each) == problem.needs.sum())
    assert met(sets, problem.needs, chosen) == problem.needs.sum()
    assert len(set(chosen)) == len(chosen)
    assert bound <= sum(costs[n] for n in chosen) == min(sum(costs[n] for n in each) for each in covers)


@given(small, st.integers(1, 2), st.integers(1, 9))
def test_a_budget_is_kept_and_greedy_is_never_better(rows, times, budget):
    sets, costs = zip(*rows, strict=True)
    problem = problem_of(sets, costs, times)
    chosen = solve(problem, budget).chosen
    assert sum(costs[n] for n in chosen) <= budget
    assert met(sets, problem.needs, chosen) >= met(sets, problem.needs, greedy(problem, budget))


def test_the_trap_for_greedy_choice_is_avoided():
    blocks = [{*range(2)}, {*range(2, 6)}, {*range(6, 14)}]
    problem = problem_of([*blocks, {*range(0, 14, 2)}, {*range(1, 14, 2)}], [1] * 5)
    assert greedy(problem).tolist() == [2, 1, 0]
    assert (sorted(solve(problem).chosen), solve(problem).bound) == ([3, 4], 2)
    assert sorted(solve(problem, budget=2).chosen) == [3, 4]


@pytest.mark.parametrize("times", [1, 2])
def test_the_cost_is_near_what_highs_proves_to_be_the_least(times):
    optimize, rng = pytest.importorskip("scipy.optimize"), np.random.default_rng(times)
    sets = [set(np.minimum(rng.geometric(0.04, 12), 90)) for _ in range(120)]
    problem = problem_of(sets, rng.integers(20, 40, 120), times)
    matrix = np.array([[unit in units for units in sets] for unit in range(len(problem.needs))])
    constraints = optimize.LinearConstraint(matrix, problem.needs)
    least = optimize.milp(problem.costs, constraints=constraints, integrality=1, bounds=(0, 1)).fun
    chosen, bound = solve(problem)
    assert (matrix[:, chosen].sum(axis=1) >= problem.needs).all()
    assert 0.93 * least <= bound <= round(least) <= problem.costs[chosen].sum() <= 1.01 * least
    assert np.array_equal(chosen, solve(problem).chosen)
