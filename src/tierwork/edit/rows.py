"""Changing a tier's items, with the links renumbered to match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any
from uuid import uuid4

from tierwork.corpus.overlay import successors_of
from tierwork.model.annotation import Annotation
from tierwork.model.clock import on_grid
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier


@dataclass(frozen=True, slots=True)
class Row:
    """An item to be. It takes over the links of the items that it comes from, and the attributes of the first."""

    label: str
    start: float | None = None
    end: float | None = None
    origins: tuple[int, ...] = ()
    attrs: Mapping[str, str | None] = field(default_factory=dict)


def row_of(tier: Tier, item: int) -> Row:
    return Row(tier.labels[item], tier.starts[item], tier.ends[item], (item,))


def with_tier(annotation: Annotation, position: int, tier: Tier) -> Annotation:
    return replace(annotation, tiers=(*annotation.tiers[:position], tier, *annotation.tiers[position + 1 :]))


def splice(annotation: Annotation, position: int, first: int, stop: int, rows: Sequence[Row]) -> Annotation:
    """Put `rows` in place of the tier's items from `first` to before `stop`."""
    tier = annotation.tiers[position]
    every = [*(row_of(tier, n) for n in range(first)), *rows, *(row_of(tier, n) for n in range(stop, len(tier)))]
    heirs: list[list[int]] = [[] for _ in tier.labels]
    for new, row in enumerate(every):
        for origin in row.origins:
            heirs[origin].append(new)

    def column(old: Sequence[str | None]) -> list[str | None]:
        return [old[row.origins[0]] if old and row.origins else None for row in every]

    keys = dict.fromkeys([*tier.item_attrs, *(key for row in rows for key in row.attrs)])
    attrs = {
        key: tuple(
            row.attrs.get(key, had) for row, had in zip(every, column(tier.item_attrs.get(key, ())), strict=True)
        )
        for key in keys
    }
    eldest, fresh = {each[0] for each in heirs if each}, _fresh_ids(annotation, tier)
    spliced = replace(
        tier,
        labels=tuple(row.label for row in every),
        starts=tuple(row.start for row in every),
        ends=tuple(row.end for row in every),
        item_attrs=attrs,
        ids=tuple(id if n in eldest else next(fresh) for n, id in enumerate(column(tier.ids))) if tier.ids else (),
        anchors=_anchors(tier, every) if tier.anchors else (),
        lines=_lines(tier, every) if tier.lines else (),
        extra=_renumbered(tier.extra, heirs),
    )
    tiers = (*annotation.tiers[:position], spliced, *annotation.tiers[position + 1 :])
    return replace(
        annotation, tiers=tiers, relations=tuple(_passed_on(r, position, heirs) for r in annotation.relations)
    )


def refilled(annotation: Annotation, position: int, new: Tier) -> Annotation:
    """With the labels and times of `new` in a tier, whose links and attributes pass to the items in their places."""
    old = annotation.resolved().tiers[position]
    origins: list[tuple[int, ...]] = [() for _ in new.labels]
    for item, heirs in enumerate(successors_of(old, new)):
        for heir in heirs:
            origins[heir] += (item,)
    timed = old.kind != "symbol"

    def row(item: int) -> Row:
        times = (on_grid(times[item] or 0, old.rate) for times in (new.starts, new.ends))
        return Row(new.labels[item], *(times if timed else (None, None)), origins=origins[item])  # type: ignore[misc]

    # In a tier that had no blank items, new ones only fill gaps.
    rows = [row(item) for item, label in enumerate(new.labels) if label or "" in old.labels]
    spliced = splice(annotation, position, 0, len(old), rows)
    kind = new.kind if timed and new.kind != "symbol" else old.kind
    return with_tier(spliced, position, replace(spliced.tiers[position], kind=kind))


def with_pairs(link: Relation, pairs: Sequence[tuple[int, int]]) -> Relation:
    once = dict.fromkeys(pairs)
    return replace(link, parents=tuple(parent for parent, _ in once), children=tuple(child for _, child in once))


def _passed_on(link: Relation, position: int, heirs: Sequence[list[int]]) -> Relation:
    if position not in (link.parent, link.child):
        return link
    # What lay after an item that is split lies after its last part, and what lay before it, before its first.
    part = {"after": slice(-1, None), "before": slice(1)}.get(link.kind, slice(None))
    pairs = [
        (new_parent, new_child)
        for parent, child in link.pairs
        for new_parent in (heirs[parent][part] if link.parent == position else [parent])
        for new_child in (heirs[child] if link.child == position else [child])
    ]
    return with_pairs(link, pairs)


def _renumbered(extra: Mapping[str, Any], heirs: Sequence[list[int]]) -> dict[str, Any]:
    """What a reader kept for the writer under an item's position stays with that item."""
    kept = dict(extra)
    if dangling := kept.get("partitur", {}).get("dangling"):
        links = [[new, *link] for old, *link in dangling for new in heirs[old]]
        kept["partitur"] = {**kept["partitur"], "dangling": links}
    if item_keys := kept.get("emudb", {}).get("item_keys"):
        keys = {str(new): its for old, its in item_keys.items() for new in heirs[int(old)]}
        kept["emudb"] = {**kept["emudb"], "item_keys": keys}
    return kept


def _fresh_ids(annotation: Annotation, tier: Tier) -> Iterator[str | None]:
    """Unused ids like the tier's own: numbers, names, or none where items need none."""
    taken = {id for each in annotation.tiers for id in each.ids if id}
    prefix = "" if all(map(str.isdecimal, taken)) else "e"
    for number in count(len(taken) + 1):
        if f"{prefix}{number}" not in taken:
            yield None if None in tier.ids else f"{prefix}{number}"


def _anchors(tier: Tier, rows: Sequence[Row]) -> tuple[tuple[str, str], ...]:
    """Boundaries that stay keep their names, and those at one new time share a new one."""
    names = {
        time: name
        for start, end, pair in zip(tier.starts, tier.ends, tier.anchors, strict=True)
        for time, name in zip((start, end), pair, strict=True)
    }

    def name(row: Row, side: int) -> str:
        time, old = (row.start, tier.starts) if side == 0 else (row.end, tier.ends)
        if row.origins and old[origin := row.origins[-side]] == time:
            return tier.anchors[origin][side]
        fresh = f"a{uuid4().hex[:8]}"
        return fresh if time is None else names.setdefault(time, fresh)

    return tuple((name(row, 0), name(row, 1)) for row in rows)


def _lines(tier: Tier, rows: Sequence[Row]) -> list[int]:
    """A new item counts as standing on the line before it, which keeps comments in their places."""
    lines: list[int] = []
    for row in rows:
        lines.append(tier.lines[row.origins[0]] if row.origins else lines[-1] if lines else tier.lines[0])
    return lines
