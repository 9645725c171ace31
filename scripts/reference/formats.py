"""The table of what each format holds. Each cell is found by writing an example and reading it back."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from markdown import table

from tierwork.formats import registry
from tierwork.formats.format import Format, WriteOptions
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Item, Tier

WORDS = Tier("words", "interval", ("red", "kite"), (0.0, 0.5), (0.5, 1.0))
PHONES = Tier("phones", "interval", ("r", "k"), (0.0, 0.5), (0.5, 1.0))
LINKED = Annotation((WORDS, PHONES), (Relation(0, 1, "covers", (0, 1), (0, 1)),))


def items(annotation: Annotation) -> list[Item]:
    return [item for tier in annotation.resolved().tiers for item in tier]


def has_tier(example: Tier) -> tuple[Annotation, Callable[[Annotation], bool]]:
    """The example, and whether its items are all in one tier of their kind."""

    def shape(tier: Tier) -> object:
        return tier.kind, [(item.label, item.start, item.end) for item in tier if item.label]

    return Annotation((example,)), lambda back: shape(example) in map(shape, back.tiers)


PROBES: dict[str, tuple[Annotation, Callable[[Annotation], bool]]] = {
    "Tiers": (Annotation((WORDS, PHONES)), lambda back: {"red", "r"} <= {item.label for item in items(back)}),
    "Points": has_tier(Tier("tones", "point", ("H*",), (0.25,))),
    "Overlaps": has_tier(replace(WORDS, ends=(0.75, 1.0))),
    "Untimed": has_tier(Tier("words", "symbol", WORDS.labels)),
    "Links": (LINKED, lambda back: any("r" in back.tiers[link.child].labels for link in back.relations)),
    "Speakers": (
        Annotation((replace(WORDS, item_attrs={"speaker": ("Ann", "Bo")}),)),
        lambda back: {("red", "Ann"), ("kite", "Bo")} <= {(item.label, item.speaker) for item in items(back)},
    ),
    "Attributes": (
        Annotation((replace(WORDS, item_attrs={"pos": ("ADJ", "N")}),)),
        lambda back: any(item.attrs.get("pos") == "ADJ" for item in items(back)),
    ),
}


def survives(format: Format, example: Annotation, is_kept: Callable[[Annotation], bool]) -> bool:
    suffix = format.suffixes[0]
    data, _ = registry.to_bytes(example, format.name, WriteOptions(rate=16000, suffix=suffix.lower()))
    return is_kept(registry.read_source(Source(f"example{suffix}", data, rate=16000), format.name)[0])


def row(format: Format, folder: Path) -> list[str]:
    is_line_format = f"`{format.name}`" in (folder / "lines.md").read_text("utf-8").partition("\n## ")[0]
    page = "lines.md" if is_line_format else "transcript.md" if format.name == "typed" else f"{format.name}.md"
    title = f"[{format.title}]({page})" if (folder / page).exists() else format.title
    held = [bool(format.write_all), *(survives(format, *probe) for probe in PROBES.values())]
    return [f"`{format.name}`", title, " ".join(f"`{each}`" for each in format.suffixes), *("yes" * on for on in held)]


def page(folder: Path) -> str:
    """The folder's README, with its first table brought up to date."""
    rows = (row(format, folder) for _, format in sorted(registry.formats().items()))
    current = table(["Name", "Format", "Suffixes", "Recordings", *PROBES], rows)
    text = (folder / "README.md").read_text("utf-8")
    return re.sub(r"^\| Name \|.*\n(?:\|.*\n)*", lambda _: current, text, count=1, flags=re.MULTILINE)
