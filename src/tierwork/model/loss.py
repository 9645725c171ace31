"""Losses: what was dropped or changed on writing, because the format could not hold it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Loss:
    """`count` things of one `kind` (links, attributes, times...) that were dropped or changed on writing.

    `tier` is None for what belongs to the whole annotation. The message leaves out the count, so that losses add up.

    >>> print(Loss("NOI", "links", 2, "textgrid has no place for links to ORT"))
    NOI: textgrid has no place for links to ORT (2)
    """

    tier: str | None
    kind: str
    count: int
    message: str

    def __str__(self) -> str:
        return f"{'' if self.tier is None else self.tier + ': '}{self.message} ({self.count:,})"


def total(losses: Iterable[Loss]) -> list[Loss]:
    """Add up the losses that differ only in their counts, and leave out those that come to nothing."""
    counts: Counter[tuple[str | None, str, str]] = Counter()
    for loss in losses:
        counts[loss.tier, loss.kind, loss.message] += loss.count
    return [Loss(tier, kind, count, message) for (tier, kind, message), count in counts.items() if count]
