"""A recording's annotation while it is being made for a release."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from tierwork.model.annotation import Annotation, select
from tierwork.model.loss import Loss
from tierwork.model.relation import LinkKind, Relation
from tierwork.model.tier import Tier
from tierwork.release.plan import Said

Link = tuple[str, str, LinkKind, Sequence[tuple[int, int]]]
"""The names of a parent and a child tier, and their items' positions."""


@dataclass(slots=True)
class Draft:
    annotation: Annotation = field(default_factory=Annotation)
    cells: dict[str, str] = field(default_factory=dict)
    """What was derived for the columns of tables."""
    text: tuple[Said, ...] = ()
    translated: frozenset[str] = frozenset()
    automatic: dict[str, str] = field(default_factory=dict)
    """By tier, what made its labels, where that was a program."""
    made: set[str] = field(default_factory=set)
    """The tiers that are not the source's own."""
    losses: list[Loss] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [tier.name for tier in self.annotation.tiers]

    def has(self, name: str | None) -> bool:
        return any(tier.name == name and any(tier.labels) for tier in self.annotation.tiers)

    def drop(self, names: Iterable[str | None]) -> None:
        gone = set(names)
        self.annotation = select(self.annotation, [n for n, name in enumerate(self.names) if name not in gone])

    def put(self, tier: Tier, *links: Link) -> None:
        """Add a tier in place of any namesake."""
        self.drop([tier.name])
        names = [*self.names, tier.name]
        relations = (
            Relation(names.index(parent), names.index(child), kind, *zip(*pairs, strict=True))
            for parent, child, kind, pairs in links
            if pairs
        )
        self.annotation = replace(
            self.annotation, tiers=(*self.annotation.tiers, tier), relations=(*self.annotation.relations, *relations)
        )
        self.made.add(tier.name)

    def lose(self, tier: str | None, kind: str, number: int, message: str) -> None:
        self.losses += [Loss(tier, kind, number, message)] if number else []
