"""What a format could not hold."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Loss:
    """`count` things of one `kind` (links, attributes, times...) that were dropped or changed on writing.

    `tier` is None for what belongs to the whole annotation.

    >>> print(Loss("NOI", "links", 2, "2 between-word links have no TextGrid equivalent"))
    NOI: 2 between-word links have no TextGrid equivalent
    """

    tier: str | None
    kind: str
    count: int
    message: str

    def __str__(self) -> str:
        return self.message if self.tier is None else f"{self.tier}: {self.message}"
