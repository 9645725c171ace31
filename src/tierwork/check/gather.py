"""Taking from one recording what the rules about the whole corpus need."""

from collections.abc import Container, Iterator

from tierwork.check.corpus_facts import ChannelLevel, Key, Summary, Topic, Use, Uses
from tierwork.check.recording_facts import RecordingFacts
from tierwork.check.registry import FaultLocation
from tierwork.check.text_form import text_form
from tierwork.corpus.census import stated_speakers
from tierwork.corpus.layout.expectations import fits
from tierwork.corpus.speakers.sexes import with_sex
from tierwork.phonetics import alphabet
from tierwork.phonetics.markup.tokens import flattened

_Seen = Iterator[tuple[Key, int, int | None]]
"""A key, with the tier and the item that use it."""


def describe_files(case: RecordingFacts, summary: Summary) -> None:
    summary.texts = [form for path, _ in case.recording.annotations if (form := text_form(path))]
    summary.seconds = case.reader.seconds
    summary.formats = [(file.path, file.rate, file.bits) for file, _ in case.audio]
    supplied = (first + n for file, first in case.audio for n in range(file.channels))
    summary.channels = frozenset((*supplied, *(channel for _, channel in case.recording.signals)))
    summary.tiers = frozenset(tier.name for _, tier in case.stated)
    summary.lacks = [lack for lack in _lacking_tiers(case) if case.holds_speech]


def _lacking_tiers(case: RecordingFacts) -> Iterator[tuple[FaultLocation, str]]:
    held = {path: set(case.reader.assembly.overlaid) for path, _ in case.recording.annotations}
    for position, tier in case.stated:
        if any(tier.labels) and (path := case.at(position).path) in held:
            held[path].add(tier.name)
    for path, _, annotation in case.repeats:
        held[path].update(name for t in annotation.tiers if any(t.labels) for name in (t.name, *t.item_attrs))
    for path, names in held.items():
        yield from ((case.file(path), name) for name in case.facts.about(path).tiers if name not in names)
    everything = {tier.name for _, tier in case.stated}
    _, file, line = next(iter(case.recording.texts.values()), (None, case.recording.path, None))
    for needs in case.facts.needs:
        if fits(case.recording.attrs, needs.where):
            yield from ((case.file(file, line), name) for name in needs.tiers if name not in everything)


def describe_sound(case: RecordingFacts, summary: Summary) -> None:
    for file, number, _, scan in case.heard:
        peak, snr = max(scan.top.value, -scan.bottom.value), scan.speech_db - scan.noise_db
        summary.levels.append(
            ChannelLevel(file.path, number, peak, snr, scan.mean, None if scan.is_silent else scan.fingerprint)
        )


def gather(case: RecordingFacts, misspelled: Container[tuple[str | None, int | None]], uses: Uses) -> None:
    """Note the recording's labels. Words in the `misspelled` files and lines are in no lexicon, as is known by now."""
    topics: dict[Topic, _Seen] = {
        "tier": (((tier.name,), position, None) for position, tier in case.stated),
        "phone": _phones(case),
        "label": _closed_labels(case),
        "word": _words(case),
        "form": (
            ((case.recording.attrs.get("language", ""), word, form), at, n) for at, n, word, form in case.pronounced
        ),
        "speaker label": _speakers(case),
    }
    for topic, seen in topics.items():
        known = uses[topic]
        for key, position, item in seen:
            if use := known.get(key):
                use.times += 1
            elif (place := case.at(position, item))[:2] not in misspelled or topic not in ("word", "form"):
                known[key] = Use(place)
    for path, names in case.reader.assembly.own_names.items():
        uses["renamed"].update({(name,): Use(case.file(path)) for name in names})
    labels = stated_speakers(case.reader)
    # The order of the labels settles their spelling, so it must be that of the other tasks.
    uses["heard"].update({(case.recording.id, label): Use(case.file(case.recording.path)) for label in labels})
    for label, attrs in labels.items():
        key = case.recording.id, label, with_sex(attrs).get("sex", "")
        uses["speaker label"].setdefault(key, Use(case.file(case.recording.path)))


def _phones(case: RecordingFacts) -> _Seen:
    """The alphabet, or nothing where the layout names none, and the label.

    An overlay may be an aligner's, in another alphabet, so it counts only if it is a main file of the layout.
    """
    foreign = {path for path, kind in case.recording.overlays if kind.repeats or kind not in case.layout.annotations}
    names = case.reader.alphabets
    for part in case.reader.roles.phones:
        labels, items = part.of(case.tiers).labels, case.phones[part.position]
        name = alphabet.best({labels[item] for item in items}, names).name if names else ""
        if case.at(part.position).path not in foreign:
            yield from (((name, labels[item].strip()), part.position, item) for item in items)


def _closed_labels(case: RecordingFacts) -> _Seen:
    """The tier or attribute whose labels are listed somewhere, and the label."""
    names = {*case.facts.labels, *legal_labels(case)}
    for position, tier in case.stated:
        for name, labels in {**tier.item_attrs, tier.name: tier.labels}.items():
            if name in names:
                yield from (((name, label.strip()), position, n) for n, label in enumerate(labels) if label)


def legal_labels(case: RecordingFacts) -> set[str]:
    levels = (level for configuration in case.configurations for level in configuration.levels)
    return {attribute.name for level in levels for attribute in level.attributes if attribute.legal_labels}


def _words(case: RecordingFacts) -> _Seen:
    """The language, and the word as a lexicon would list it. Of tiers that say the same, only the first counts."""
    facts, language = case.facts, case.recording.attrs.get("language", "")
    also = {label for lexicon in facts.lexica for label in lexicon.also}
    translated = [at for name in facts.text.translations for at, _ in case.named([name])]
    stated = [at for name in facts.text.tiers for at, _ in case.named([name])]
    spoken = stated[:1] or list(case.words) or [at for at in case.tokens if at not in translated]
    for positions, its in ((spoken, language), (translated[:1], facts.translated_into.get(language, ""))):
        for position in positions:
            is_plain = case.markup(case.tiers[position]) in ("plain", "cslu")
            for item, whole in case.tokens[position]:
                for token in flattened([whole]):
                    if token.spoken or token.label in also:
                        yield (its, token.text if is_plain and token.spoken else token.label.strip()), position, item


def _speakers(case: RecordingFacts) -> _Seen:
    """The recording, the speaker's label in it, and the sex if the item states one."""
    for position, tier in case.stated:
        columns = {name: tier.item_attrs[name] for name in ("sex", "gender", "spkrtype") if name in tier.item_attrs}
        for item, id in enumerate(tier.item_attrs.get("speaker", ())):
            if id:
                stated = with_sex({name: column[item] or "" for name, column in columns.items()})
                yield (case.recording.id, id, stated.get("sex", "")), position, item
