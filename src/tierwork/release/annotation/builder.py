"""A recording's annotation while it is being made for a release."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tierwork.corpus.roles import RoleTier
from tierwork.model.annotation import Annotation, select
from tierwork.model.loss import Loss
from tierwork.model.relation import LinkKind, Relation
from tierwork.model.tier import Tier
from tierwork.release.annotation.excerpts import ExcerptPhone, ExcerptWord, SourceExcerpt
from tierwork.release.plan import ReleasePlan, Said
from tierwork.release.spec import ReleaseSpec

ALIGNED = "aligned automatically"
Link = tuple[str, str, LinkKind, Sequence[tuple[int, int]]]
"""The names of a parent and a child tier, and their items' positions."""


class AnnotationBuilder:
    """It starts with the source's tiers that need no change. Each step then adds what the layout still lacks."""

    def __init__(self, piece: SourceExcerpt, target: ReleaseSpec, plan: ReleasePlan) -> None:
        self.piece, self.target, self.plan = piece, target, plan
        self.layout, self.roles, self.source = target.layout, piece.reader.roles, piece.reader.assembly
        folders = tuple(os.path.join(root, "") for root in target.overlays)
        pairs = zip(self.source.annotation.tiers, self.source.sources, strict=True)
        self.overlaid = {tier.name for tier, path in pairs if path and path.startswith(folders)}
        """The tiers from an overlay's annotations and tables."""
        self.keeps = target.alike and not piece.cut
        """Whether the source's tiers are right for the layout as they are."""
        self.annotation = Annotation() if piece.cut or target.is_unusable(plan.stated) else self._carried()
        self.words: Sequence[ExcerptWord] = piece.words
        self.word_tier: str | None = None
        """Its items are `words`."""
        self.said: tuple[Said, ...] = ()
        """One for each of `words` or, without a tier of them, for each token of the text."""
        self.translated: frozenset[str] = frozenset()
        self.cells: dict[str, str] = {}
        """What was derived for the columns of tables."""
        self.automatic: dict[str, str] = {}
        """By tier, what made its labels, where that was a program."""
        self.made: set[str] = set()
        """The tiers that are not the source's own."""
        self.used: set[str] = set()
        """The source's tiers that live on in those."""
        self.losses: list[Loss] = []

    def _carried(self) -> Annotation:
        role_tiers, target, annotation = self.roles, self.target, self.source.annotation
        kept = [n for n, path in enumerate(self.source.sources) if path]
        if self.keeps:
            header = {key: value for key, value in annotation.attrs.items() if not target.withholds(key, value)}
            return replace(select(annotation, kept), attrs=header)
        roles = (role for role in ("utterances", "words", "phones", "transcript") if target.name(role))
        remade = {part.position for role in roles for part in getattr(role_tiers, role) if part.attribute is None}
        remade |= {part.position for part in role_tiers.canonical if target.name("words")}
        others = select(annotation, [n for n in kept if n not in remade and target.is_open])
        return Annotation(others.tiers, others.relations)

    @property
    def names(self) -> list[str]:
        return [tier.name for tier in self.annotation.tiers]

    def has(self, name: str | None) -> bool:
        return any(tier.name == name and any(tier.labels) for tier in self.annotation.tiers)

    def name_of(self, parts: Sequence[RoleTier]) -> str | None:
        """What the source calls the tier of a role."""
        return self.source.annotation.tiers[parts[0].position].name if parts else None

    def is_kept(self, role: str) -> bool:
        """Whether the source's tier of a role can stay. An aligner's cannot, since it leaves its pauses blank."""
        names, parts = self.target.names(role), getattr(self.roles, role)
        name = self.name_of(parts)
        if not self.keeps or name not in (names[:1] if self.target.name(role) in self.target.stated else names):
            return False
        return name not in self.overlaid or all(self.source.annotation.tiers[parts[0].position].labels)

    def is_aligned(self, parts: Sequence[RoleTier]) -> bool:
        """Whether a program placed the tier's boundaries: it is MAUS's, or an aligner's overlay."""
        name = self.name_of(parts)
        return name == "MAU" or (name in self.overlaid and name in ("words", "phones"))

    def use(self, *roles: Sequence[RoleTier]) -> None:
        self.used |= {self.source.annotation.tiers[part.position].name for parts in roles for part in parts}

    def drop(self, names: Iterable[str | None]) -> None:
        gone = set(names)
        self.annotation = select(self.annotation, [n for n, name in enumerate(self.names) if name not in gone])

    def put(self, tier: Tier, *links: Link) -> None:
        """Add a tier in place of any namesake."""
        self.drop([tier.name])
        names = [*self.names, tier.name]
        relations = (
            Relation(
                names.index(parent), names.index(child), kind, tuple(a for a, _ in pairs), tuple(b for _, b in pairs)
            )
            for parent, child, kind, pairs in links
            if pairs
        )
        self.annotation = replace(
            self.annotation, tiers=(*self.annotation.tiers, tier), relations=(*self.annotation.relations, *relations)
        )
        self.made.add(tier.name)

    def lose(self, tier: str | None, kind: str, number: int, message: str) -> None:
        self.losses += [Loss(tier, kind, number, message)] if number else []


def intervals(name: str, rows: Sequence[ExcerptPhone]) -> Tier:
    starts, ends, labels, _ = zip(*rows, strict=True)
    return Tier(name, "interval", labels, starts, ends)


def whole(name: str, text: str) -> Tier:
    """A tier whose one item is about all of the recording."""
    return Tier(name, "symbol", (text,), attrs={"scope": "recording"})
