"""Moving a boundary, and with it all that shares it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import Literal, NamedTuple

from tierwork.base.errors import UsageError
from tierwork.edit.rows import with_tier
from tierwork.model.annotation import Annotation
from tierwork.model.clock import EPSILON, Span, on_grid, to_seconds, tolerance
from tierwork.model.tier import Tier

Side = Literal["start", "end"]


class Edge(NamedTuple):
    tier: int
    item: int
    side: Side


@dataclass(frozen=True, slots=True)
class Boundary:
    """The edges that move as one, the times between which they may, and the coarsest of their grids."""

    edges: tuple[Edge, ...]
    limits: Span
    rate: Fraction | None


def boundary_at(stated: Annotation, resolved: Annotation, edge: Edge, *, alone: bool) -> Boundary:
    """All edges at the time of this one, in the tiers of its speaker; or `alone`, only those of its own tier.

    An interval's boundary takes along the points that stand on it, but a point moves by itself.
    """
    tier = resolved.tiers[edge.tier]
    time = _times(tier, edge.side)[edge.item]
    if time is None or tier.timing_at(edge.item) == "bounded":
        raise UsageError(f"{tier.labels[edge.item]!r} in {tier.name} has no times of its own, so no boundary to move")
    if tier.kind == "point":
        edges = [edge._replace(side="start"), edge._replace(side="end")]
    else:
        own_only = alone and tier.timing_at(edge.item) == "own"
        edges = [
            found
            for position, other in enumerate(resolved.tiers)
            if position == edge.tier or not (own_only or _other_speaker(tier, other))
            for found in _edges_near(stated.tiers[position], position, time, tolerance(tier.rate, other.rate))
        ]
    edges = list(dict.fromkeys([*edges, *_anchored_with(stated, edges)]))
    low, high = resolved.span or (0.0, inf)
    low, high = min(low, time), max(high, time)
    for position in {each.tier for each in edges}:
        below, above = _room(stated.tiers[position], {(e.item, e.side) for e in edges if e.tier == position})
        low, high = max(low, below), min(high, above)
    rates = [rate for each in edges if (rate := stated.tiers[each.tier].rate)]
    return Boundary(tuple(edges), (low, high), min(rates, default=None))


def moved(stated: Annotation, boundary: Boundary, time: float) -> Annotation:
    """Raises `UsageError` if an item would vanish or pass another."""
    time, (low, high) = on_grid(time, boundary.rate), boundary.limits
    if not low - EPSILON / 2 <= time <= high + EPSILON / 2:
        raise UsageError(f"the boundary can lie from {low:.6f} to {high:.6f} s, not at {time:.6f} s")
    for position in {edge.tier for edge in boundary.edges}:
        tier = stated.tiers[position]
        columns = {"start": list(tier.starts), "end": list(tier.ends)}
        for edge in boundary.edges:
            if edge.tier == position:
                columns[edge.side][edge.item] = on_grid(time, tier.rate)
        stated = with_tier(stated, position, replace(tier, starts=tuple(columns["start"]), ends=tuple(columns["end"])))
    return stated


def _times(tier: Tier, side: Side) -> tuple[float | None, ...]:
    return tier.starts if side == "start" else tier.ends


def _other_speaker(one: Tier, other: Tier) -> bool:
    return len({one.attrs.get("speaker"), other.attrs.get("speaker")} - {None}) > 1


def _timed_edges(tier: Tier) -> Iterator[tuple[int, Side, float]]:
    sides: tuple[Side, Side] = ("start", "end")
    return ((item, side, t) for side in sides for item, t in enumerate(_times(tier, side)) if t is not None)


def _edges_near(tier: Tier, position: int, time: float, slack: float) -> Iterator[Edge]:
    return (Edge(position, item, side) for item, side, at in _timed_edges(tier) if abs(at - time) <= slack)


def _anchored_with(stated: Annotation, edges: list[Edge]) -> Iterator[Edge]:
    """Edges of one name are one boundary, whatever their tiers."""

    def name(edge: Edge) -> str | None:
        anchors = stated.tiers[edge.tier].anchors
        return anchors[edge.item][edge.side == "end"] if anchors else None

    names = set(map(name, edges)) - {None}
    for position, tier in enumerate(stated.tiers if names else ()):
        every = (Edge(position, item, side) for item, side, _ in _timed_edges(tier))
        yield from (edge for edge in every if name(edge) in names)


def _room(tier: Tier, moving: set[tuple[int, Side]]) -> Span:
    """A gap may close, but an interval keeps some length and points stay apart."""
    step = to_seconds(1, tier.rate) if tier.rate else 2 * EPSILON
    here = next(time for item, side, time in _timed_edges(tier) if (item, side) in moving)
    items = {item for item, _ in moving}
    low, high = -inf, inf
    for item, side, time in _timed_edges(tier):
        if (item, side) not in moving:
            apart = step if item in items or tier.kind == "point" else 0.0
            if time < here:
                low = max(low, time + apart)
            elif time > here:
                high = min(high, time - apart)
    return low, high
