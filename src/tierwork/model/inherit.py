"""Computes the times and speakers that items inherit through links. Readers never store them."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf

from tierwork.model.clock import Span
from tierwork.model.hierarchy import LinkStep, steps_down, tiers_below
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier, Timing, with_inherited
from tierwork.model.windows import Placement, narrow

Hulls = tuple[list[float], list[float]]
"""For each item of a tier, the earliest start and the latest end of the timed items below it."""


def inherit(
    tiers: Sequence[Tier],
    relations: Sequence[Relation],
    span: Span | None,
    prefer: Sequence[str] = (),
    speaker: str | None = None,
) -> tuple[Tier, ...]:
    """The tiers with their inherited times and speakers. Each is copied once, and only if it inherits anything."""
    placements = _placements(tiers, relations, span, prefer)
    speakers = _speakers(tiers, relations, speaker)
    resolved = list(tiers)
    for position in placements.keys() | speakers.keys():
        tier = tiers[position]
        starts, ends, timings = tier.starts, tier.ends, tier.timings
        if position in placements:
            starts, ends, timings = placements[position].columns()
        resolved[position] = with_inherited(tier, starts, ends, timings, speakers.get(position, tier.speakers))
    return tuple(resolved)


def _placements(
    tiers: Sequence[Tier], relations: Sequence[Relation], span: Span | None, prefer: Sequence[str]
) -> dict[int, Placement]:
    """The times of the tiers that lack any, by position.

    Each item has its own times, else the hull of the timed items below it, else the tightest window.
    """
    untimed = [position for position, tier in enumerate(tiers) if not tier.timings and not tier.is_timed]
    if not untimed:
        return {}
    steps = steps_down(relations)
    hulls: dict[int, dict[int, Hulls]] = {}
    placements = {}
    timed = {position for position, tier in enumerate(tiers) if _has_own_intervals(tier)}
    for position in untimed:
        below = timed.intersection(tiers_below(steps, position))
        # A translation has the times of the sentence that it labels, whatever lies below that.
        labelled = {
            link.parent for link in relations if link.kind == "same" and link.child == position and link.parents
        }
        source = _timing_tier(tiers, below & labelled or below, prefer)
        if source is not None and source not in hulls:
            hulls[source] = _hulls(tiers, steps, source)
        placements[position] = _derived(tiers[position], ([], []) if source is None else hulls[source][position])

    if any("none" in placement.timings for placement in placements.values()):
        everything = [placements.get(position) or _as_placed(tier) for position, tier in enumerate(tiers)]
        narrow(tiers, relations, everything, span)
    return placements


def _derived(tier: Tier, hulls: Hulls) -> Placement:
    """A tier's own times, with those that it lacks taken from the span of the items below (`hulls`)."""
    lows, highs = hulls
    if tier.starts.count(None) == tier.ends.count(None) == len(tier.labels) == len(lows) and inf not in lows:
        return Placement(lows, highs, ["derived"] * len(lows))
    starts, ends = _edges(tier)
    timings: list[Timing] = ["own" if -inf < a and b < inf else "none" for a, b in zip(starts, ends, strict=True)]
    for item, (low, high) in enumerate(zip(lows, highs, strict=True)):
        if low < inf and timings[item] == "none":
            timings[item] = "derived"
            starts[item] = low if starts[item] == -inf else starts[item]
            ends[item] = high if ends[item] == inf else ends[item]
    return Placement(starts, ends, timings)


def _edges(tier: Tier) -> Hulls:
    """The tier's starts and ends, with minus and plus infinity for those that are unknown."""
    return [-inf if t is None else t for t in tier.starts], [inf if t is None else t for t in tier.ends]


def _as_placed(tier: Tier) -> Placement:
    """The placement of a tier whose times are known already, and so must not be narrowed."""
    return Placement(*_edges(tier), ["own"] * len(tier))


def _has_own_intervals(tier: Tier) -> bool:
    """Whether this is an interval tier in which some item has times of its own."""
    if tier.kind != "interval":
        return False
    return "own" in map(tier.timing_at, range(len(tier)))


def _timing_tier(tiers: Sequence[Tier], timed: set[int], prefer: Sequence[str]) -> int | None:
    """The position of the one tier among `timed` that gives its times to those above, or None.

    Two labellings of the same speech are never mixed, and points time nothing.
    """
    if len(timed) < 2:
        return next(iter(timed), None)
    rank = {name: position for position, name in enumerate(prefer)}
    return min(timed, key=lambda tier: (rank.get(tiers[tier].name, len(rank)), tier))


def _hulls(tiers: Sequence[Tier], steps: dict[int, list[LinkStep]], source: int) -> dict[int, Hulls]:
    """For every tier above `source`, the earliest start and latest end of the source's items under each item."""
    base = tiers[source]
    is_own = base.is_timed and not base.timings
    hulls: dict[int, Hulls] = {source: (list(base.starts), list(base.ends)) if is_own else _edges(base)}  # type: ignore[arg-type]
    for item in () if is_own else range(len(base)):
        if base.timing_at(item) != "own":
            hulls[source][0][item], hulls[source][1][item] = inf, -inf
    ways_up = defaultdict(list)
    for upper, downwards in steps.items():
        if upper != source:
            for step in downwards:
                ways_up[step.tier].append((upper, step))
    pending = [source]
    while pending:  # Hulls only grow, and only to the source's times, so this ends even where links form a cycle.
        lower = pending.pop(0)
        lower_lows, lower_highs = hulls[lower]
        for upper, step in ways_up[lower]:
            grew = upper not in hulls
            if grew:
                size = len(tiers[upper].labels)
                hulls[upper] = [inf] * size, [-inf] * size
            lows, highs = hulls[upper]
            for above, below in zip(step.uppers, step.lowers, strict=True):
                if lower_lows[below] < lows[above]:
                    lows[above], grew = lower_lows[below], True
                if lower_highs[below] > highs[above]:
                    highs[above], grew = lower_highs[below], True
            if grew and upper not in pending:
                pending.append(upper)
    return hulls


def _speakers(
    tiers: Sequence[Tier], relations: Sequence[Relation], default: str | None
) -> dict[int, tuple[str | None, ...]]:
    """The speakers of the tiers that inherit any, by position.

    Each item has its own speaker, else that of an item above it, else its tier's, else that of a tier above it.
    `default` is for the rest.
    """
    if not any("speaker" in tier.item_attrs or "speaker" in tier.attrs for tier in tiers):
        return {n: (default,) * len(tier.labels) for n, tier in enumerate(tiers) if default and not any(tier.speakers)}
    known = {n: list(tier.item_attrs["speaker"]) for n, tier in enumerate(tiers) if "speaker" in tier.item_attrs}
    owners = {n: name for n, tier in enumerate(tiers) if (name := tier.attrs.get("speaker"))}
    steps = steps_down(relations)
    _pass_down(known, steps, tiers)
    for position in known.keys() & owners.keys():
        known[position] = [name or owners[position] for name in known[position]]
    whole = owners.keys() - known.keys()
    if any(step.tier not in owners for position in owners for step in steps.get(position, ())):
        known |= {position: [owners[position]] * len(tiers[position]) for position in sorted(whole)}
        _pass_down(known, steps, tiers)

    found = {}
    for position, tier in enumerate(tiers):
        if position in known and position not in whole:
            before = tier.speakers or (None,) * len(tier)
            found[position] = tuple(own or name or default for own, name in zip(before, known[position], strict=True))
        elif default and not any(tier.speakers):
            found[position] = (owners.get(position, default),) * len(tier)
    return found


def _pass_down(
    speakers_by_tier: dict[int, list[str | None]], steps: dict[int, list[LinkStep]], tiers: Sequence[Tier]
) -> None:
    """Give each item without a speaker that of an item above it."""
    pending = list(speakers_by_tier)
    while pending:
        upper = pending.pop(0)
        for step in steps.get(upper, ()):
            lower, grew = speakers_by_tier.setdefault(step.tier, [None] * len(tiers[step.tier])), False
            for above, below in zip(step.uppers, step.lowers, strict=True):
                if speakers_by_tier[upper][above] and not lower[below]:
                    lower[below], grew = speakers_by_tier[upper][above], True
            if grew and step.tier not in pending:
                pending.append(step.tier)
