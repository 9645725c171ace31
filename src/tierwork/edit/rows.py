"""Changing a tier's items, with the links renumbered to match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, TypeVar
from uuid import uuid4

from tierwork.corpus.overlay import successors_of
from tierwork.formats.annotations.elan import rules, vocabulary
from tierwork.model.annotation import Annotation
from tierwork.model.clock import on_grid
from tierwork.model.relation import Relation, with_pairs
from tierwork.model.tier import Tier

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class NewItem:
    """An item to be. It takes over the links of the items that it comes from, and the attributes of the first."""

    label: str
    start: float | None = None
    end: float | None = None
    origins: tuple[int, ...] = ()
    attrs: Mapping[str, str | None] = field(default_factory=dict)
    anchors: tuple[str, str] | None = None
    """The names of its boundaries, where they do not follow from its times."""


def row_of(tier: Tier, item: int) -> NewItem:
    """Return an item as a `NewItem` that comes from it."""
    return NewItem(tier.labels[item], tier.starts[item], tier.ends[item], (item,))


def with_tier(annotation: Annotation, position: int, tier: Tier) -> Annotation:
    """Return the annotation with another tier at this position."""
    return replace(annotation, tiers=(*annotation.tiers[:position], tier, *annotation.tiers[position + 1 :]))


def splice(annotation: Annotation, position: int, first: int, stop: int, rows: Sequence[NewItem]) -> Annotation:
    """Put `rows` in place of the tier's items from `first` to before `stop`."""
    tier = annotation.tiers[position]
    is_elan = rules.is_elan(tier)
    if is_elan:
        rows = [_with_references(annotation, tier, row) for row in rows]
    successors = _Successors(first, stop, rows)

    def column(old: Sequence[T], new: Sequence[T]) -> tuple[T, ...]:
        """A column that does not change stays the same object, which makes comparing it quick."""
        whole = tuple(old)
        return whole if whole[first:stop] == tuple(new) else whole[:first] + tuple(new) + whole[stop:]

    def attribute(key: str) -> tuple[str | None, ...]:
        old = tier.item_attrs.get(key) or (None,) * len(tier)
        return column(old, [row.attrs.get(key, old[row.origins[0]] if row.origins else None) for row in rows])

    fresh = rules.fresh_ids(annotation) if is_elan else _fresh_ids(annotation, tier)

    def id_of(new: int, row: NewItem) -> str | None:
        is_first_successor = any(successors.of(origin)[0] == new for origin in row.origins)
        return tier.ids[row.origins[0]] if is_first_successor else next(fresh)

    is_empty_elan = is_elan and not len(tier)
    has_ids = tier.ids or is_empty_elan
    has_anchors = tier.anchors or (is_empty_elan and tier.kind == "interval")
    keys = dict.fromkeys([*tier.item_attrs, *(key for row in rows for key in row.attrs)])
    spliced = replace(
        tier,
        labels=column(tier.labels, [row.label for row in rows]),
        starts=column(tier.starts, [row.start for row in rows]),
        ends=column(tier.ends, [row.end for row in rows]),
        item_attrs={key: attribute(key) for key in keys},
        ids=column(tier.ids, [id_of(new, row) for new, row in enumerate(rows, first)]) if has_ids else (),
        anchors=column(tier.anchors, _anchors(tier, rows)) if has_anchors else (),
        lines=column(tier.lines, _lines(tier, first, rows)) if tier.lines else (),
        extra=_renumbered(tier.extra, successors),
    )
    tiers = (*annotation.tiers[:position], spliced, *annotation.tiers[position + 1 :])
    if [row.origins for row in rows] == [(item,) for item in range(first, stop)]:
        return replace(annotation, tiers=tiers)
    relations = tuple(_passed_on(link, position, successors) for link in annotation.relations)
    return replace(annotation, tiers=tiers, relations=relations)


class _Successors:
    """For each item before a splice, the positions of the items that come from it."""

    def __init__(self, first: int, stop: int, rows: Sequence[NewItem]) -> None:
        self._first, self._stop, self._shift = first, stop, len(rows) - (stop - first)
        self._rows: dict[int, list[int]] = {}
        for new, row in enumerate(rows, first):
            for origin in row.origins:
                self._rows.setdefault(origin, []).append(new)

    def of(self, item: int) -> list[int]:
        among_rows = self._rows.get(item, [])
        if item < self._first:
            return [item, *among_rows]
        return among_rows if item < self._stop else [*among_rows, item + self._shift]


def _with_references(annotation: Annotation, tier: Tier, row: NewItem) -> NewItem:
    """Make an ELAN annotation's vocabulary references follow its label."""
    origin = row.origins[0] if row.origins else None
    if row.attrs.get("cve_ref") or (origin is not None and tier.labels[origin] == row.label):
        return row
    return replace(row, attrs={**vocabulary.references(annotation, tier, origin, row.label), **row.attrs})


def refilled(annotation: Annotation, position: int, new: Tier) -> Annotation:
    """Put the labels and times of `new` in a tier, whose links and attributes pass to the items in their places."""
    old = annotation.resolved().tiers[position]
    origins: list[tuple[int, ...]] = [() for _ in new.labels]
    for item, successors in enumerate(successors_of(old, new)):
        for successor in successors:
            origins[successor] += (item,)
    timed = old.kind != "symbol"

    def row(item: int) -> NewItem:
        times = (on_grid(times[item] or 0, old.rate) for times in (new.starts, new.ends))
        return NewItem(new.labels[item], *(times if timed else (None, None)), origins=origins[item])  # type: ignore[misc]

    # In a tier that had no blank items, new ones only fill gaps.
    rows = [row(item) for item, label in enumerate(new.labels) if label or "" in old.labels]
    spliced = splice(annotation, position, 0, len(old), rows)
    kind = new.kind if timed and new.kind != "symbol" else old.kind
    return with_tier(spliced, position, replace(spliced.tiers[position], kind=kind))


def _passed_on(link: Relation, position: int, successors: _Successors) -> Relation:
    """Renumber a link after a splice in the tier at `position`."""
    if position not in (link.parent, link.child):
        return link
    # What lay after an item that is split lies after its last part, and what lay before it, before its first.
    part = {"after": slice(-1, None), "before": slice(1)}.get(link.kind, slice(None))
    pairs = [
        (new_parent, new_child)
        for parent, child in link.pairs
        for new_parent in (successors.of(parent)[part] if link.parent == position else [parent])
        for new_child in (successors.of(child) if link.child == position else [child])
    ]
    return with_pairs(link, pairs)


def _renumbered(extra: Mapping[str, Any], successors: _Successors) -> dict[str, Any]:
    """Renumber what a reader kept for the writer under items' positions."""
    kept = dict(extra)
    if dangling := kept.get("partitur", {}).get("dangling"):
        links = [[new, *link] for old, *link in dangling for new in successors.of(old)]
        kept["partitur"] = {**kept["partitur"], "dangling": links}
    if item_keys := kept.get("emudb", {}).get("item_keys"):
        keys = {str(new): its for old, its in item_keys.items() for new in successors.of(int(old))}
        kept["emudb"] = {**kept["emudb"], "item_keys": keys}
    return kept


def _fresh_ids(annotation: Annotation, tier: Tier) -> Iterator[str | None]:
    """Yield unused ids like the tier's own: numbers, names, or none where items need none."""
    taken = {id for each in annotation.tiers for id in each.ids if id}
    prefix = "" if all(map(str.isdecimal, taken)) else "e"
    for number in count(len(taken) + 1):
        if f"{prefix}{number}" not in taken:
            yield None if None in tier.ids else f"{prefix}{number}"


def fresh_anchor() -> str:
    """Make a name for a new boundary."""
    return f"a{uuid4().hex[:12]}"


def _anchors(tier: Tier, rows: Sequence[NewItem]) -> list[tuple[str, str]]:
    """Name the rows' boundaries. Boundaries that stay keep their names, and those at one new time share a new one."""
    names: dict[float | None, str] = {}

    def name(row: NewItem, side: int) -> str:
        time, old = (row.start, tier.starts) if side == 0 else (row.end, tier.ends)
        if row.origins and old[row.origins[-side]] == time:
            return tier.anchors[row.origins[-side]][side]
        if not names:
            for start, end, pair in zip(tier.starts, tier.ends, tier.anchors, strict=True):
                names[start], names[end] = pair
        return fresh_anchor() if time is None else names.setdefault(time, fresh_anchor())

    return [row.anchors or (name(row, 0), name(row, 1)) for row in rows]


def _lines(tier: Tier, first: int, rows: Sequence[NewItem]) -> list[int]:
    """Give each row a line of the file.

    A new item counts as standing on the line before it, which keeps comments in their places.
    """
    lines = [tier.lines[max(first - 1, 0)]]
    for row in rows:
        lines.append(tier.lines[row.origins[0]] if row.origins else lines[-1])
    return lines[1:]
