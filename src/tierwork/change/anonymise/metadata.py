"""Giving speakers their codes in an annotation, and leaving out what else could say who they are."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tierwork.base.arguments import listed
from tierwork.change.anonymise.names import Names
from tierwork.corpus.layout.files import GENERAL, shipped
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.speakers.identity import speaker_key
from tierwork.corpus.speakers.turn_taking import may_name_speaker
from tierwork.corpus.tier_contents import is_numbering, lists_speakers
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import convention_names, markup_name

_OF_TIERS = ("speaker", "markup", "scope", "type", "lang_ref", "language")
"""The attributes of a tier that are kept."""
_OF_ELAN_FILES = ("LICENSE", "LINGUISTIC_TYPE", "CONSTRAINT", "LOCALE", "LANGUAGE")
"""The elements that are kept. Vocabularies may list people, and external references have paths."""
_REFERENCES = ("CONTROLLED_VOCABULARY_REF", "LEXICON_REF", "EXT_REF")
_LISTS_SPEAKERS = re.compile(r"(?i)(?:speakers?|spkr?)(?:[ _-]?(?:id|name|code))?|sprecher|locuteurs?|hablantes?|who")
_SPEAKER_IN_NAME = re.compile(
    r"(?<=@)[^@]+$|^.+(?= - \w+$)|^[^_]+(?=_\w+-(?:txt|gls|segnum|type|pos|msa|cf|hn|note|lit)-)"
)
"""Where ELAN's users, aligners and FLEx put a speaker's name or initials in that of a tier."""


def with_plain_speech_tiers(stated: Annotation, reader: RecordingReader, *, states_markup: bool) -> Annotation:
    """The annotation with each tier of utterances whose name may be a person's named after its speaker, or its role.

    A tier that lists the speakers gets numbers for them. With `states_markup`, each tier of text names its convention.
    """
    tiers, roles, markup = list(stated.tiers), reader.roles, markup_name(reader.layout.markup)
    usual = {name.casefold() for name in listed(shipped()[GENERAL].roles.utterances)}
    for part in roles.utterances:
        tier = reader.annotation.tiers[part.position]
        if tier.name.casefold() in usual or not may_name_speaker(tier.name) or _SPEAKER_IN_NAME.search(tier.name):
            continue
        speaker = tier.speaker_at(0) if len({*tier.speakers}) < 2 and len(tier) else None
        prefix = re.match(r"[^\W_]+[_ .-]|", tier.name)[0]  # type: ignore[index]
        for position, other in enumerate(reader.annotation.tiers):  # As `RJ_gloss` goes with `RJ_text`.
            if speaker and prefix and other.name.startswith(prefix) and {*other.speakers} <= {speaker}:
                tiers[position] = replace(tiers[position], name=f"{speaker}_{other.name.removeprefix(prefix)}")
        tiers[part.position] = replace(tiers[part.position], name=speaker or "utterances")
    for part in (*roles.utterances, *roles.words, *roles.transcript) if states_markup and markup != "plain" else ():
        tier = tiers[part.position]
        tiers[part.position] = (
            replace(tier, attrs={"markup": markup, **tier.attrs}) if markup in convention_names() else tier
        )
    for position, tier in enumerate(tiers):
        is_speech = any(part.position == position for part in roles.utterances)
        if _LISTS_SPEAKERS.fullmatch(tier.name) and not is_speech and "speaker" not in tier.item_attrs:
            numbers = {label: f"P{n}" for n, label in enumerate(dict.fromkeys(filter(None, tier.labels)), 1)}
            tiers[position] = replace(tier, labels=tuple(numbers.get(label, "") for label in tier.labels))
    return replace(stated, tiers=tuple(tiers))


def with_codes(stated: Annotation, speakers: list[str | None], codes: Mapping[str, str], names: Names) -> Annotation:
    """The annotation with codes for its speakers, and without its header, media, annotators and comments.

    `speakers` has each tier's, and `codes` are by a speaker's label. `names` are replaced in all but the labels.
    """
    by_key = {speaker_key(label): code for label, code in codes.items()}

    def coded(text: str) -> str:
        """A text with a code for each speaker that it names, and without other names."""
        for label in sorted(codes, key=len, reverse=True):
            text = Names((), [label]).replaced(text, codes[label])
        return names.replaced(text, "X")

    def code_or_same(label: str | None) -> str | None:
        """A speaker's code, or else the label as it is."""
        return label and by_key.get(speaker_key(label), label)

    def speakers_coded(label: str) -> str:
        """The label of a turn with its speakers' codes."""
        return by_key.get(speaker_key(label)) or coded(label)

    def opening_coded(label: str) -> str:
        """A label with a code for a speaker whom it starts with, as in `KM: ...`."""
        name, colon, rest = label.partition(": ")
        return f"{code_or_same(name)}: {rest}" if colon else label

    tiers: list[Tier] = []
    initials = {
        found[0]: by_key[speaker_key(speaker)]
        for tier, speaker in zip(stated.tiers, speakers, strict=True)
        if speaker and speaker_key(speaker) in by_key and (found := _SPEAKER_IN_NAME.search(tier.name))
    }
    for tier in stated.tiers:
        name = tier.name
        for label in sorted(initials, key=len, reverse=True):
            name = Names((), [label]).replaced(name, initials[label])
        name = coded(name)
        while name in (each.name for each in tiers) and name != tier.name:
            name += "+"
        attrs = {key: value for key, value in tier.attrs.items() if key in _OF_TIERS}
        if "speaker" in attrs:
            attrs["speaker"] = by_key.get(speaker_key(attrs["speaker"]), "")
        item_attrs = {
            key: tuple(code_or_same(value) if key == "speaker" else value and coded(value) for value in column)
            for key, column in tier.item_attrs.items()
            if key not in ("cve_ref", "ext_ref")
        }
        labels = tuple(map(speakers_coded if lists_speakers(tier) else opening_coded, tier.labels))
        extra = {"elan": _without_names(tier.extra["elan"], names)} if "elan" in tier.extra else {}
        tier = tier if extra else replace(tier, ids=(), anchors=())  # Kaldi's ids begin with the speaker's.
        tiers.append(replace(tier, name=name, labels=labels, attrs=attrs, item_attrs=item_attrs, extra=extra))
    kept = stated.extra.get("elan", {})
    nodes = [node for node in kept.get("nodes", []) if node.get("tag") in _OF_ELAN_FILES]
    extra = {"elan": {"nodes": _without_names(nodes, names), "slots": kept.get("slots", [])}} if kept else {}
    relations = tuple(replace(link, extra={}) for link in stated.relations)
    return Annotation(tuple(tiers), relations, span=stated.span, extra=extra)


def with_recording_code(stated: Annotation, id: str, code: str) -> Annotation:
    """The annotation with a recording's code in place of its name, and of the stem of ids such as `story.001`."""
    name = id.rpartition("/")[2]
    own = Names((), [name] if re.search(r"[\d_-]", name) and re.search(r"[^\W\d_]{2}", name) else [])
    tiers = []
    for tier in stated.tiers:
        labels = (
            [re.sub(r"^.*[^\W\d_].*?(?=\d+[a-z]?$)", f"{code}_", label) for label in tier.labels]
            if is_numbering(tier)
            else tier.labels
        )
        attrs = {
            key: tuple(value and own.replaced(value, code) for value in column)
            for key, column in tier.item_attrs.items()
        }
        coded = tuple(own.replaced(label, code) for label in labels)
        tiers.append(replace(tier, name=own.replaced(tier.name, code), labels=coded, item_attrs=attrs))
    return replace(stated, tiers=tuple(tiers))


def _without_names(value: Any, names: Names) -> Any:
    """A JSON value without ELAN's references to other files, and with the names replaced in all but XML's tags."""
    if isinstance(value, Mapping):
        kept = {key: each for key, each in value.items() if key not in _REFERENCES}
        return {key: each if key == "tag" else _without_names(each, names) for key, each in kept.items()}
    if isinstance(value, list | tuple):
        return [_without_names(each, names) for each in value]
    return names.replaced(value, "X") if isinstance(value, str) else value
