"""Losses: what was dropped or changed on writing, because the format could not hold it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

LossKind = Literal[
    # Something was left out.
    "recordings",
    "tiers",
    "items",
    "attributes",
    "speakers",
    "ids",
    "links",
    "span",
    "extra",
    "withheld",
    # Text was changed.
    "names",
    "labels",
    "characters",
    "ambiguous",
    # Items were moved or regrouped.
    "times",
    "rounded",
    "zero-length",
    "order",
    "overlaps",
    "gaps",
    "joined",
    "split",
    "added",
    # Audio was changed.
    "rate",
    "channels",
    "samples",
]
"""Every kind of loss. docs/reference/formats/README.md says what each means."""


@dataclass(frozen=True, slots=True)
class Loss:
    """`count` things of one `kind` (links, attributes, times...) that were dropped or changed on writing.

    `tier` is None for what belongs to the whole annotation. The message leaves out the count, so that losses add up.

    >>> print(Loss("NOI", "links", 2, "textgrid has no place for links to ORT"))
    NOI: textgrid has no place for links to ORT (2)
    """

    tier: str | None
    kind: LossKind
    count: int
    message: str

    def __str__(self) -> str:
        return f"{'' if self.tier is None else self.tier + ': '}{self.message} ({self.count:,})"


class Losses(list[Loss]):
    """A list in which a writer collects its losses."""

    def add(self, tier: str | None, kind: LossKind, count: int, message: str) -> None:
        """Record a loss, unless its count is zero. True counts as one."""
        if count > 0:
            self.append(Loss(tier, kind, int(count), message))


def total(losses: Iterable[Loss]) -> list[Loss]:
    """Add up the losses that differ only in their counts, and leave out those that come to nothing."""
    counts: Counter[tuple[str | None, LossKind, str]] = Counter()
    for loss in losses:
        counts[loss.tier, loss.kind, loss.message] += loss.count
    return [Loss(tier, kind, count, message) for (tier, kind, message), count in counts.items() if count]
