"""Labels against the lists of those that are allowed."""

from tierwork.base.messages import excerpt, some
from tierwork.check.corpus_facts import CorpusFacts, Use, suffix
from tierwork.check.inventory import Inventory
from tierwork.check.recording_facts import RecordingFacts
from tierwork.check.registry import FaultLocation, Faults, corpus_rule, recording_rule
from tierwork.phonetics import alphabet
from tierwork.phonetics.markup import is_phone

_ALPHABET = 10
"""Fewer different labels than this fit some alphabet by chance."""


@corpus_rule("LAB001", "error", after=("LAB011", "TEXT002"))
def unknown_phone(facts: CorpusFacts) -> Faults:
    """A label of the phone tier is not in the corpus's inventory or, failing one, in the layout's alphabet. Stress
    marks and the alphabet's modifiers may be added to a listed symbol. Correct the label, or list it."""
    listed = facts.column(facts.expected.inventory)
    unknown: dict[str, dict[str, Use]] = {}
    for (name, label), use in facts.uses["phone"].items():
        if not (inventory := Inventory(name, listed)).has(label):
            unknown.setdefault(inventory.name, {})[label] = use
    for name, labels in unknown.items():
        yield from _unlisted(labels, f"not in {name}")


def _unlisted(labels: dict[str, Use], fault: str) -> Faults:
    """A finding for each label; or for all at once if they are so many that the list must be the wrong one."""
    if len(labels) > 10:
        yield next(iter(labels.values())).place, f"{len(labels):,} labels are {fault}: {some([*labels], 30)}"
    else:
        yield from ((use.place, f"{excerpt(label)}{use.spread} is {fault}") for label, use in labels.items())


def _closed_sets(facts: CorpusFacts) -> dict[str, tuple[str, ...]]:
    """The allowed labels of each tier or attribute for which the layout or an emuDB lists them."""
    levels = (level for configuration in facts.corpus.reference.configurations for level in configuration.levels)
    legal = {each.name: each.legal_labels for level in levels for each in level.attributes if each.legal_labels}
    return legal | facts.expected.labels


@corpus_rule("LAB017", "warning", after_line=("LAB011",))
def stray_phone(facts: CorpusFacts) -> Faults:
    """The layout names no alphabet, but 99 in 100 phones are of one, and a label that is used once or twice is not. It
    is probably mistyped, and no class such as `vowel` holds it. Correct it, or waive it."""
    uses = {label: use for (name, label), use in facts.uses["phone"].items() if not name}
    if facts.column(facts.expected.inventory) or len(uses) < _ALPHABET:
        return
    total = sum(use.times for use in uses.values())
    unknown = {
        name: {k: use for k, use in uses.items() if not alphabet.load(name).phone(k)} for name in alphabet.names()
    }
    name = min(unknown, key=lambda name: sum(use.times for use in unknown[name].values()))
    if 100 * sum(use.times for use in unknown[name].values()) <= total:
        rare = {label: use for label, use in unknown[name].items() if use.times <= 2}
        yield from _unlisted(rare, f"not in the alphabet {name}, which the other phones use")


@corpus_rule("LAB002", "note")
def unused_symbol(facts: CorpusFacts) -> Faults:
    """The inventory of phones, or a tier's list of labels, has symbols that no annotation uses. In a whole corpus,
    either the list or the labelling is off; in a part of one, it is to be expected."""
    listed = facts.column(facts.expected.inventory)
    if listed and facts.uses["phone"]:
        used = {form for name, label in facts.uses["phone"] for form in Inventory(name, listed).forms(label)}
        if spare := [symbol for symbol in listed if symbol not in used and is_phone(symbol, "plain")]:
            yield listed[spare[0]], f"no phone is labelled {some(spare, 12)}"
    for name, labels in _closed_sets(facts).items():
        used = {label for tier, label in facts.uses["label"] if tier == name}
        if used and (spare := [label for label in labels if label not in used and not label.endswith("?")]):
            yield FaultLocation(), f"no item of {name} is labelled {some(spare, 12)}"


@corpus_rule("LAB003", "error", after=("LAB011",), after_line=("UTF004",))
def unknown_label(facts: CorpusFacts) -> Faults:
    """A label is not among those that the layout's `labels`, or an emuDB's `legalLabels`, allow on its tier: a tone
    outside GToBI light, say. Correct it, or list it."""
    for name, allowed in _closed_sets(facts).items():
        used = {label: use for (tier, label), use in facts.uses["label"].items() if tier == name and label}
        yield from _unlisted({k: use for k, use in used.items() if k not in allowed}, f"not among the labels of {name}")


@recording_rule("LAB013", "warning", after=("BPF006", "LOLA003", "EMU003"))
def empty_label(facts: RecordingFacts) -> Faults:
    """An item has no label on a tier that the layout lists in `timing.gapless` or `labels`, where even a pause has
    one. Label it."""
    for position, tier in facts.named([*facts.expected.timing.gapless, *facts.expected.labels]):
        for item, label in enumerate(tier.labels):
            if not label.strip() and suffix(facts.at(position).path or "") != ".textgrid":
                yield facts.at(position, item), f"{facts.describe(position, item)} has no label"
