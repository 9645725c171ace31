"""Keeping only the tiers that the user asks for. What is left out on purpose is no loss."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from unicodedata import normalize

from tierwork.base.errors import unknown
from tierwork.model.annotation import Annotation, select
from tierwork.model.tier import Tier


def require_tiers(annotations: Sequence[Annotation], names: Sequence[str]) -> None:
    """Raise `UsageError` for a name that no annotation has."""
    known = [tier.name for annotation in annotations for tier in annotation.tiers]
    for name in names:
        if not _fitting(known, [name]):
            raise unknown("tier", name, known)


def tier_names(annotations: Sequence[Annotation], names: Sequence[str]) -> tuple[str, ...]:
    """The names of the tiers that are asked for, where `*` stands for any text. Raises `UsageError`."""
    require_tiers(annotations, names)
    return tuple(_fitting([tier.name for annotation in annotations for tier in annotation.tiers], names))


def _fitting(known: Sequence[str], names: Sequence[str]) -> list[str]:
    """The known names that are among `names`, or fit one of them as a pattern."""
    composed = partial(normalize, "NFC")
    patterns = [".*".join(map(re.escape, composed(name).split("*"))) for name in names if name not in known]
    return [each for each in known if each in names or any(re.fullmatch(one, composed(each)) for one in patterns)]


def with_tiers(annotations: Sequence[Annotation], names: Sequence[str], format: str) -> Sequence[Annotation]:
    """The annotations with only the named tiers, or with all if there are no names.

    On the way to another `format`, tiers keep the times and speakers that they inherited.
    """
    if not names:
        return annotations
    return [_with_named_tiers(annotation, names, format) for annotation in annotations]


def _with_named_tiers(annotation: Annotation, names: Sequence[str], format: str) -> Annotation:
    """Keep only the named tiers. For another format, they keep the times that dropped tiers gave them."""
    positions = [position for position, tier in enumerate(annotation.tiers) if tier.name in names]
    if annotation.format == format == "elan":  # Its dependent tiers cannot stand without links or times.
        return annotation.select(*(annotation.tiers[position].name for position in positions))
    rest = select(annotation, positions)
    if annotation.format == format:
        return rest
    tiers = zip(rest.tiers, rest.resolved().tiers, select(annotation.resolved(), positions).tiers, strict=True)
    return replace(rest, tiers=tuple(tier if now == before else _with_own_times(before) for tier, now, before in tiers))


def _with_own_times(tier: Tier) -> Tier:
    """A resolved tier with its derived times made its own. A mere window never becomes a time."""
    if "derived" not in tier.timings:
        return tier
    starts, ends = (
        tuple(None if timing == "bounded" else time for time, timing in zip(times, tier.timings, strict=True))
        for times in (tier.starts, tier.ends)
    )
    return replace(tier, kind="point" if tier.kind == "point" else "interval", starts=starts, ends=ends, timings=())
