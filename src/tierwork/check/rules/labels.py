"""Labels against inventories and conventions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from tierwork.base.words import count, excerpt, some
from tierwork.check.case import Case, clock
from tierwork.check.inventory import Inventory
from tierwork.check.registry import DAMAGE, Faults, Place, corpus_rule, recording_rule
from tierwork.check.survey import Key, Survey, Use, suffix
from tierwork.phonetics import alphabet
from tierwork.phonetics.markup import Token, is_phone
from tierwork.phonetics.markup.marks import is_mark

_BRACKETS = frozenset("[]<>{}")
_UNSEEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffd]")
_MOJIBAKE = re.compile("[ÃÂÅÄ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
_WRONG_TIMES = ("TIM001", "TIM002", "TIM005", "TIM007", "TIM009", "TIM013", "LAB014")
_DECLARE_TIERS = (".textgrid", ".eaf", ".json")
_MAX_TIER_NAMES = 300
_ALPHABET = 10
"""Fewer different labels than this fit some alphabet by chance."""


@corpus_rule("LAB001", "error", after=("LAB011", "TEXT002"))
def unknown_phone(survey: Survey) -> Faults:
    """A label of the phone tier is not in the corpus's inventory or, failing one, in the layout's alphabet. Stress
    marks and the alphabet's modifiers may be added to a listed symbol. Correct the label, or list it."""
    listed = survey.column(survey.facts.inventory)
    unknown: dict[str, dict[str, Use]] = {}
    for (name, label), use in survey.uses["phone"].items():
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


def _closed_sets(survey: Survey) -> dict[str, tuple[str, ...]]:
    levels = (level for configuration in survey.contents.shelf.configurations for level in configuration.levels)
    legal = {each.name: each.legal_labels for level in levels for each in level.attributes if each.legal_labels}
    return legal | survey.facts.labels


@corpus_rule("LAB017", "warning", after_line=("LAB011",))
def stray_phone(survey: Survey) -> Faults:
    """The layout names no alphabet, but 99 in 100 phones are of one, and a label that is used once or twice is not. It
    is probably mistyped, and no class such as `vowel` holds it. Correct it, or waive it."""
    uses = {label: use for (name, label), use in survey.uses["phone"].items() if not name}
    if survey.column(survey.facts.inventory) or len(uses) < _ALPHABET:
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
def unused_symbol(survey: Survey) -> Faults:
    """The inventory of phones, or a tier's list of labels, has symbols that no annotation uses. In a whole corpus,
    either the list or the labelling is off; in a part of one, it is to be expected."""
    listed = survey.column(survey.facts.inventory)
    if listed and survey.uses["phone"]:
        used = {form for name, label in survey.uses["phone"] for form in Inventory(name, listed).forms(label)}
        if spare := [symbol for symbol in listed if symbol not in used and is_phone(symbol, "plain")]:
            yield listed[spare[0]], f"no phone is labelled {some(spare, 12)}"
    for name, labels in _closed_sets(survey).items():
        used = {label for tier, label in survey.uses["label"] if tier == name}
        if used and (spare := [label for label in labels if label not in used and not label.endswith("?")]):
            yield Place(), f"no item of {name} is labelled {some(spare, 12)}"


@corpus_rule("LAB003", "error", after=("LAB011",), after_line=("UTF004",))
def unknown_label(survey: Survey) -> Faults:
    """A label is not among those that the layout's `labels`, or an emuDB's `legalLabels`, allow on its tier: a tone
    outside GToBI light, say. Correct it, or list it."""
    for name, allowed in _closed_sets(survey).items():
        used = {label: use for (tier, label), use in survey.uses["label"].items() if tier == name and label}
        yield from _unlisted({k: use for k, use in used.items() if k not in allowed}, f"not among the labels of {name}")


def _tokens(case: Case) -> Iterator[tuple[int, int, Token]]:
    """The tokens of the tiers whose conventions the layout states."""
    for position, _ in case.named(case.facts.text.tiers + case.facts.text.translations):
        yield from (
            (position, item, token) for item, whole in case.tokens[position] for token in whole.parts or (whole,)
        )


@recording_rule("LAB004", "warning", after=("UTF005", "UTF008"))
def malformed_markup(case: Case) -> Faults:
    """A noise, hesitation or other mark is not one that the layout's `text.markup` allows, or a bracket is not closed,
    or a translation holds a mark. It would be taken for a word, or lose one. Spell it as the manual does."""
    text = case.facts.text
    for position, item, token in _tokens(case) if text.markup else ():
        label, name = token.label.strip(), case.tiers[position].name
        for noise in (token.noise or "").split() if case.markup(case.tiers[position]) == "utf" else ():
            if not re.fullmatch(text.markup or "", noise):
                yield case.at(position, item), f"{name} has the noise {excerpt(noise)}, which this corpus does not know"
        is_plain = (label == token.text or not label) and _BRACKETS.isdisjoint(label) and label[:1] not in ("%", "+")
        if is_plain or (token.type == "punctuation" and not token.text):
            continue
        if name in text.translations:
            yield case.at(position, item), f"{name} has the mark {excerpt(label)}, and a translation has none"
        elif not re.fullmatch(text.markup or "", label):
            yield case.at(position, item), f"{name} has {excerpt(label)}, which is no markup of this corpus"


@recording_rule("LAB005", "warning", after=("LAB004",))
def digits(case: Case) -> Faults:
    """A word has digits, where the layout's `text.digits` says that numbers are spelled out. Digits do not tell what
    was said. Write the words."""
    for position, item, token in () if case.facts.text.digits else _tokens(case):
        if not token.text.isalpha() and any(map(str.isdigit, token.text)):
            yield case.at(position, item), f"{case.tiers[position].name} has {excerpt(token.label)} in digits"


@recording_rule("LAB006", "warning", after=("LAB004",))
def capitals(case: Case) -> Faults:
    """A word has a capital, where the layout's `text.capitals` says that all is in lower case. It would count as
    another word. Where capitals are for names only, `VOC001` finds one at the start of a sentence."""
    for position, item, token in () if case.facts.text.capitals else _tokens(case):
        if token.text != token.text.lower():
            yield case.at(position, item), f"{case.tiers[position].name} has {excerpt(token.label)} with a capital"


@recording_rule("LAB007", "warning", after=("LAB004",))
def punctuation(case: Case) -> Faults:
    """The text has a punctuation mark that is not among the layout's `text.punctuation`. Remove it. A hyphen or an
    apostrophe in a word is part of its spelling."""
    allowed = case.facts.text.punctuation
    for position, item, token in () if allowed is None else _tokens(case):
        free = f"{allowed}" if token.type == "punctuation" else f"{allowed}-'’_"
        if not token.text.isalpha() and any(is_mark(sign) and sign not in free for sign in token.text):
            yield case.at(position, item), f"{case.describe(position, item)} has the punctuation {excerpt(token.label)}"


@corpus_rule("LAB008", "warning")
def similar_tier_names(survey: Survey) -> Faults:
    """Some files name a tier nearly as others do: `Words` and `words`, `phone` and `phones`. A search for one misses
    the other, and so does a script that reads the files. Rename the rarer."""
    for uses in (survey.uses["tier"], survey.uses["renamed"]):
        for name, meant in _misspelled_tiers(survey, uses).items():
            sizes = f"{count(uses[name,].recordings, 'recording')}, and {meant!r} in {uses[meant,].recordings:,}"
            yield uses[name,].place, f"a tier is named {name!r} in {sizes}"


def _misspelled_tiers(survey: Survey, uses: dict[Key, Use]) -> dict[str, str]:
    """Names that are like a commoner one, and never stand beside it."""
    names = sorted((name for (name,) in uses), key=lambda name: -uses[name,].recordings)[:_MAX_TIER_NAMES]
    sets, found = {summary.tiers for summary in survey.summaries}, {}
    for rank, name in enumerate(names):
        for other in names[:rank]:
            if _alike(name, other) and not any(name in tiers and other in tiers for tiers in sets):
                found[name] = other
                break
    return found


def _alike(one: str, other: str) -> bool:
    a, b = (re.sub(r"[\W_]", "", name.casefold()) for name in (one, other))
    # Names that differ in a number or before a dash are those of two speakers.
    if a == b or re.findall(r"\d+", a) != re.findall(r"\d+", b) or re.search(" - |@", one + other):
        return a == b
    return min(len(a), len(b)) >= 4 and (sorted(a) == sorted(b) or SequenceMatcher(None, a, b).ratio() > 0.85)


@recording_rule("LAB009", "warning", after_any=_WRONG_TIMES)
def implausible_duration(case: Case) -> Faults:
    """A phone lasts longer than `timing.max_phone`, by default 1.5 s, or under a millisecond; or a word longer than
    `timing.max_word`, by default 5 s, or under 5 ms. A boundary is misplaced, or a pause has no label of its own."""
    timing = case.facts.timing
    for items, least, most in ((case.phones, 0.001, timing.max_phone), (case.words, 0.005, timing.max_word)):
        for position, spoken in items.items():
            chosen = set(spoken)
            for start, end, item in case.timed.get(position, ()):
                if not least <= round(end - start, 6) <= most and end > start and item in chosen:
                    yield case.at(position, item), f"{case.describe(position, item)} lasts {clock(end - start)} s"


@recording_rule("LAB010", "warning", after_any=(*_WRONG_TIMES, DAMAGE, "AUD001", "SET004", "SIG001", "COPY003"))
def implausible_rate(case: Case) -> Faults:
    """An utterance of five words or more has over 40 letters a second, which is twice a fast speaker's rate; or one of
    over 20 s without timed words has less than one. Text and audio do not belong together, or one of them is cut."""
    for utterance in case.utterances:
        words = [token.text for token in utterance.tokens if token.spoken]
        start = utterance.start or 0.0
        end = case.loader.seconds if utterance.end is None else utterance.end
        if not words or end is None or end <= start:
            continue
        rate = sum(map(len, words)) / (end - start)
        if (rate > 40 and len(words) >= 5) or (rate < 1 and end - start > 20 and not any(utterance.spans)):
            place = (
                case.at(*utterance.item)
                if utterance.item
                else case.at(next(iter(case.tokens)))
                if case.tokens
                else case.file(case.group.path)
            )
            yield place, f"{count(len(words), 'word')} in {clock(end - start)} s: {excerpt(' '.join(words))}"


@recording_rule("LAB011", "warning", folded=True, after=("TEXT002", "XML003"))
def stray_character(case: Case) -> Faults:
    """A label holds a control or invisible character, or letters that look like UTF-8 read as Latin-1 (`grÃ¼n`), or a
    word or phone has a blank at one end. It looks like another label and is not found with it. Type it again."""
    for position, tier in case.stated:
        single = position in case.phones or position in case.words
        faults = {label: fault for label in set(tier.labels) if (fault := _stray(label, single))}
        # A transcript's words stand on the tier of utterances too.
        if faults and (single or not case.words or tier.attrs.get("markup") != "utf"):
            for item, label in enumerate(tier.labels):
                if label in faults:
                    yield case.at(position, item), f"{case.describe(position, item)} has {faults[label]}"


def _stray(label: str, single: bool) -> str | None:
    if found := _UNSEEN.search(label):
        return f"the character U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".rstrip()
    if found := _MOJIBAKE.search(label):
        return f"{found[0]!r}, which looks like a letter that was encoded twice"
    return "a blank at one end" if single and label.strip() not in (label, "") else None


@corpus_rule("LAB012", "warning", after_any=(DAMAGE, "SET004"))
def missing_tier(survey: Survey) -> Faults:
    """A file lacks a tier that the layout's `files` list for its kind, or a recording one that `needs` asks for, as a
    usable TAXI turn its translation. Restore it. A tier that no recording has is `SET002`."""
    for summary in survey.summaries:
        lacking: dict[Place, list[str]] = {}
        for place, name in summary.lacks:
            if (name,) in survey.uses["tier"]:
                lacking.setdefault(place, []).append(name)
        yield from ((place, f"{place.recording} has no {' and no '.join(names)}") for place, names in lacking.items())


@recording_rule("LAB013", "warning", after=("BPF006", "LOLA003", "EMU003"))
def empty_label(case: Case) -> Faults:
    """An item has no label on a tier that the layout lists in `timing.gapless` or `labels`, where even a pause has
    one. Label it."""
    for position, tier in case.named([*case.facts.timing.gapless, *case.facts.labels]):
        for item, label in enumerate(tier.labels):
            if not label.strip() and suffix(case.at(position).path or "") != ".textgrid":
                yield case.at(position, item), f"{case.describe(position, item)} has no label"


@recording_rule("LAB014", "error")
def wrong_frame_length(case: Case) -> Faults:
    """A label file counts in frames of a length that the layout's `files` do not list, or in one that puts the end of
    its labels far from the audio's, where another listed length would fit. All its times are then wrong. Correct
    `MillisecondsPerFrame`."""
    for position, tier in case.stated:
        place, rows = case.at(position), case.timed.get(position)
        allowed = case.facts.about(place.path or "").frame_ms
        if not (allowed and tier.rate and rows):
            continue
        frame, last, seconds = 1000 / float(tier.rate), max(row[1] for row in rows), case.loader.seconds
        if not any(abs(frame - each) < 1e-6 for each in allowed):
            yield place, f"its frames last {frame:g} ms, not {' or '.join(f'{each:g}' for each in allowed)}"
        elif seconds and (position in case.phones or position in case.words):
            for each in allowed:
                if abs(last * each / frame - seconds) < 0.02 * seconds and abs(last - seconds) > 0.3 * seconds:
                    yield place, f"its frames last {frame:g} ms, but its labels fit the audio with {each:g} ms"


@corpus_rule("LAB015", "warning", after_any=("SET001", "SET004", "LAB012", DAMAGE))
def tier_missing_in_few(survey: Survey) -> Faults:
    """Nine in ten annotated recordings or more have a tier that this one lacks, so it drops out of searches unseen.
    Its annotation is probably unfinished."""
    meant = _misspelled_tiers(survey, survey.uses["tier"])
    # Other formats have a tier only where they have an item for it, and a layout with repeats lists its tiers.
    held = [
        (group, {meant.get(name, name) for name in summary.tiers})
        for group, summary in survey.recordings()
        if summary.tiers
        and any(suffix(path) in _DECLARE_TIERS and not kind.repeats for path, kind in group.annotations)
    ]
    totals = Counter(name for _, names in held for name in names)
    usual = [name for name, number in totals.items() if number >= 0.9 * len(held)]
    for group, names in held:
        if lacking := sorted(name for name in usual if name not in names):
            path = next((path for path, _ in group.annotations), group.path)
            yield Place(path, None, group.id), f"it has no tier {some(lacking)}, unlike nearly all other recordings"


@recording_rule("LAB016", "warning")
def repeated_tier_name(case: Case) -> Faults:
    """A file has two tiers of one name and one speaker. tierwork keeps both, but most programs see only one.
    Rename one."""
    keys = Counter((case.at(n).path, t.name, t.attrs.get("speaker"), t.attrs.get("channel")) for n, t in case.stated)
    for (path, name, *_), number in keys.items():
        if number > 1:
            yield case.file(path), f"it has {number} tiers named {name!r}"
