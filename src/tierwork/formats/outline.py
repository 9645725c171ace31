"""Any annotation as sections, turns and chunks, which is how UTF and Transcriber lay out a transcript."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from operator import attrgetter

from tierwork.formats.format import WriteOptions
from tierwork.formats.narrow import TEXT_TIERS, main_tiers
from tierwork.model.annotation import Annotation, select
from tierwork.model.flatten import flatten
from tierwork.model.loss import Loss
from tierwork.model.tier import Tier

SECTION_TYPES = ("report", "filler", "nontrans")
SPEAKER_TYPES = ("male", "female", "child", "unknown")
CONDITIONS = {"mode": ("planned", "spontaneous"), "fidelity": ("low", "medium", "high")}

Allowed = Mapping[str, Sequence[str] | None]
"""The attributes of a tag, each with its values if they are a fixed list."""


@dataclass(slots=True)
class Part:
    """A section, a turn or a chunk. `position` is its place in its tier, or None if it had to be made."""

    position: int | None
    start: float
    end: float
    label: str = ""
    speaker: str | None = None
    attrs: Mapping[str, str] = field(default_factory=dict)
    line: int | None = None
    parts: list["Part"] = field(default_factory=list)

    @property
    def times(self) -> dict[str, str]:
        return {"startTime": decimal(self.start), "endTime": decimal(self.end)}


@dataclass(slots=True)
class Outline:
    """`tiers` has the positions of the tiers by name, if the annotation has this structure of its own.

    If not, the text comes from the tiers in `sources`, and a speaker's items in a row make one turn.
    """

    annotation: Annotation
    sections: list[Part] = field(default_factory=list)
    tiers: dict[str, int] = field(default_factory=dict)
    sources: list[int] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)

    @property
    def text_tier(self) -> str:
        return self.annotation.tiers[self.sources[0]].name if self.sources else "chunk"

    def tier(self, name: str) -> Tier:
        return self.annotation.tiers[self.tiers[name]] if name in self.tiers else Tier(name, "symbol")

    def links(self, upper: str, lower: str) -> list[tuple[int, int]]:
        ends = self.tiers.get(upper), self.tiers.get(lower)
        return [pair for link in self.annotation.relations if (link.parent, link.child) == ends for pair in link.pairs]

    def parents(self, upper: str, lower: str) -> dict[int, int]:
        return {child: parent for parent, child in self.links(upper, lower)}

    def fitted(self, tier: str | None, attrs: Mapping[str, str], allowed: Allowed) -> dict[str, str]:
        """The attributes that the tag has a place for. A value that is not on its list is a loss."""
        found = {}
        for key, values in allowed.items():
            if key in attrs and (values is None or attrs[key] in values):
                found[key] = attrs[key]
            elif key in attrs:
                self.losses.append(Loss(tier, "values", 1, f"values of {key} that the DTD forbids were not written"))
        return found

    def section_type(self, section: Part) -> str:
        stated = {} if section.position is None else {"type": section.label}
        return self.fitted("section", stated, {"type": SECTION_TYPES}).get("type", "report")


def outline(annotation: Annotation, options: WriteOptions) -> Outline:
    found = Outline(annotation, tiers={tier.name: n for n, tier in reversed(list(enumerate(annotation.tiers)))})
    homes = found.parents("turn", "chunk")
    if {"turn", "chunk"} <= found.tiers.keys() and len(homes) == len(found.tier("chunk")):
        sections, turns, chunks = (_parts(found, name) for name in ("section", "turn", "chunk"))
        for position, chunk in enumerate(chunks):
            turns[homes[position]].parts.append(chunk)
    else:
        found.tiers, found.sources = {}, main_tiers(annotation, TEXT_TIERS)
        sections, turns = [], _turns(found, options)

    homes, made = found.parents("section", "turn"), list[Part]()
    for turn in turns:
        if turn.position is not None and turn.position in homes:
            sections[homes[turn.position]].parts.append(turn)
            continue
        if sections or not made:
            made.append(Part(None, turn.start, turn.end))
        made[-1].parts.append(turn)
        made[-1].start, made[-1].end = min(made[-1].start, turn.start), max(made[-1].end, turn.end)
    found.sections = sorted(sections + made, key=attrgetter("start")) if made else sections
    return found


def without_gaps(chunks: Sequence[Part], start: float, end: float) -> Iterator[Part]:
    """The chunks, and empty ones where time passes before, between or after them."""
    for chunk in chunks:
        if chunk.start > start:
            yield Part(None, start, chunk.start)
        yield chunk
        start = chunk.end
    if start < end or not chunks:
        yield Part(None, start, end)


def decimal(seconds: float) -> str:
    """Seconds in full, with three decimals at least and no exponent.

    >>> decimal(2.5), decimal(1 / 16000)
    ('2.500', '0.0000625')
    """
    whole, _, fraction = format(Decimal(repr(seconds)), "f").partition(".")
    return f"{whole}.{fraction:0<3}"


def _parts(found: Outline, name: str) -> list[Part]:
    parts, reached = [], 0.0
    for position, item in enumerate(found.tier(name)):
        if item.start is None or item.end is None:
            found.losses.append(Loss(name, "times", 1, "a missing time was taken from the boundary before it"))
        start = reached if item.start is None else item.start
        reached = start if item.end is None else item.end
        attrs = {**item.attrs, "id": item.id} if item.id else item.attrs
        parts.append(Part(position, start, reached, item.label, item.speaker, attrs, item.line))
    return parts


def _turns(found: Outline, options: WriteOptions) -> list[Part]:
    flat, found.losses = flatten(select(found.annotation.resolved(), found.sources), spread=options.spread)
    chunks = []
    for tier in flat.tiers:
        if tier.kind == "point":
            found.losses.append(Loss(tier.name, "points", len(tier), "points became chunks of no length"))
        for item in tier:
            start, end = item.start or 0.0, item.end or 0.0
            if start > end:
                found.losses.append(Loss(tier.name, "reversed", 1, "the ends of reversed intervals were swapped"))
            chunks.append(Part(None, min(start, end), max(start, end), item.label, item.speaker))
    turns: list[Part] = []
    for chunk in sorted(chunks, key=attrgetter("start", "end")):
        if not turns or turns[-1].speaker != chunk.speaker or turns[-1].end > chunk.start:
            turns.append(replace(chunk, label=chunk.speaker or "", parts=[]))
        turns[-1].parts.append(replace(chunk, speaker=None))
        turns[-1].end = chunk.end
    return turns
