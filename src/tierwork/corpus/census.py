"""Counting what a corpus holds, in one pass over its recordings."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import fsum
from sys import intern
from typing import TYPE_CHECKING, NamedTuple

from tierwork.base.findings import Finding
from tierwork.base.parallel import map_batches
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.catalogue.clips import Clip, ClipReader
from tierwork.corpus.catalogue.packed import TRANSCRIPT
from tierwork.corpus.joins import is_listed
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import ROLES
from tierwork.corpus.speakers.identity import People, are_ids_already
from tierwork.corpus.speakers.who_spoke import source_of_own
from tierwork.corpus.utterances import Utterance, transcript_tokens, utterances_of
from tierwork.model.reference import Speaker
from tierwork.model.tier import Tier

if TYPE_CHECKING:
    from tierwork.corpus.opened import OpenedCorpus

_COMMONEST = 10
_SPEAKER_ATTRS = ("spkrtype", "sex", "gender", "dialect")
_CHANGING_ATTRS = ("age", "role", "group")
"""These describe a speaker only where all their items agree: a child has another age in each recording."""
SEX_TIER = "{speaker} - sex"
"""The name of the point tier in which a TextGrid states a speaker's sex."""


class TierCount(NamedTuple):
    """How many items the tiers of one name and kind have, how many different labels, and which most often."""

    name: str
    kind: str
    items: int
    labels: int
    commonest: dict[str, int]
    has_text: bool


class SplitCount(NamedTuple):
    """What an official split holds."""

    name: str
    recordings: int
    seconds: float
    speakers: int


@dataclass
class Census:
    """The counts of a corpus's audio, tiers, labels and speakers, with what reading it found."""

    with_audio: int
    annotated: int
    seconds: float
    tiers: list[TierCount]
    roles: list[tuple[str, str]]
    """Each role, with the name of a tier that plays it somewhere."""
    speakers: dict[str, dict[str, str]]
    """By id, what the annotations state of each speaker."""
    speaker_sources: dict[str, set[str]]
    """By what names speakers, such as `tier names`, the labels that it gives."""
    splits: list[SplitCount]
    findings: list[Finding]
    unread: list[Finding]


_Stated = dict[str, dict[str, str]]
"""By label, what a recording states of each of its speakers."""


@dataclass
class _Shares:
    """What some recordings have in one split: for each, its position, its seconds and its speakers' labels."""

    positions: "array[int]" = field(default_factory=lambda: array("q"))
    seconds: "array[float]" = field(default_factory=lambda: array("d"))
    speakers: list[tuple[str, ...]] = field(default_factory=list)

    def add(self, position: int, seconds: float, speakers: tuple[str, ...]) -> None:
        self.positions.append(position)
        self.seconds.append(seconds)
        self.speakers.append(_shared(speakers))


@lru_cache(maxsize=2**16)
def _shared(speakers: tuple[str, ...]) -> tuple[str, ...]:
    """One object for equal labels, of which a million recordings would otherwise each have their own."""
    return speakers


@dataclass
class _Tally:
    """What has been counted in some consecutive recordings, whose speakers have only their labels."""

    lengths: "array[float]" = field(default_factory=lambda: array("d"))
    """The seconds of each recording that has audio."""
    annotated: int = 0
    labels: dict[tuple[str, str], Counter[str]] = field(default_factory=dict)
    """By tier name and kind, how often each label occurs."""
    roles: dict[tuple[str, str], None] = field(default_factory=dict)
    heard: list[str] = field(default_factory=list)
    """For each recording, what it states of its speakers, as JSON. Those that state the same share one string."""
    speaker_sources: dict[str, set[str]] = field(default_factory=dict)
    splits: dict[str, _Shares] = field(default_factory=partial(defaultdict, _Shares))
    findings: list[Finding] = field(default_factory=list)
    unread: list[Finding] = field(default_factory=list)

    def add(self, other: "_Tally") -> None:
        """Add the counts of the recordings that follow."""
        self.lengths += other.lengths
        self.annotated += other.annotated
        for tier, labels in other.labels.items():
            self.labels.setdefault(tier, Counter()).update(labels)
        self.roles |= other.roles
        for split, shares in other.splits.items():
            for position, seconds, speakers in zip(shares.positions, shares.seconds, shares.speakers, strict=True):
                self.splits[split].add(len(self.heard) + position, seconds, speakers)
        self.heard += map(intern, other.heard)
        for source, named in other.speaker_sources.items():
            self.speaker_sources.setdefault(source, set()).update(named)
        self.findings += other.findings
        self.unread += other.unread


def count_recordings(corpus: "OpenedCorpus", jobs: int) -> Census:
    """Read every recording, in `jobs` processes, and count what the corpus holds."""
    tally, recordings = _Tally(), corpus.by_position()
    for batch in map_batches(partial(_count_batch, corpus.layout), recordings, jobs=jobs, doing="Reading"):
        tally.add(batch)
    different = [json.loads(stated) for stated in dict.fromkeys(tally.heard)]
    labels = dict.fromkeys(label for stated in different for label in stated)
    if corpus.whole or not are_ids_already(labels.keys(), corpus.layout):
        stated_by_each, ids = list(map(json.loads, tally.heard)), [each.id for each in recordings]
        people = people_of(corpus, zip(recordings, stated_by_each, strict=True))
        speakers = _merged(
            (speaker, attrs)
            for recording, stated in zip(ids, stated_by_each, strict=True)
            for speaker, attrs in people.described(recording, stated).items()
            if corpus.chosen_speakers.includes(recording, speaker)
        )
        for shares in tally.splits.values():
            heard = zip(shares.positions, shares.speakers, strict=True)
            shares.speakers = [tuple(people.id_of(ids[at], label) for label in its) for at, its in heard]
    else:
        speakers = _merged(statement for stated in different for statement in stated.items())
    unused = [finding for rows in corpus.speaker_rows for finding in rows.unused(list(speakers), "speaker")]
    return Census(
        len(tally.lengths),
        tally.annotated,
        fsum(tally.lengths),
        [_tier_count(*tier, labels) for tier, labels in tally.labels.items()],
        list(tally.roles),
        speakers,
        tally.speaker_sources,
        [_split_count(split, shares) for split, shares in sorted(tally.splits.items())],
        tally.findings + unused,
        tally.unread,
    )


def _tier_count(name: str, kind: str, labels: Counter[str]) -> TierCount:
    return TierCount(name, kind, labels.total(), len(labels), dict(labels.most_common(_COMMONEST)), any(labels))


def _split_count(name: str, shares: _Shares) -> SplitCount:
    return SplitCount(name, len(shares.seconds), fsum(shares.seconds), len(set().union(*set(shares.speakers))))


def people_of(corpus: "OpenedCorpus", heard: Iterable[tuple[RecordingFiles, Iterable[str]]]) -> People:
    """The person behind each speaker's label, given each recording with the labels of its `stated_speakers`.

    A subset keeps the ids of its whole corpus.
    """
    return corpus.people or People(heard, corpus.layout, partial(is_listed, corpus.speaker_rows))


def speakers_of(corpus: "OpenedCorpus", census: Census) -> dict[str, Speaker]:
    """The corpus's speakers by id, with what the tables and the annotations say of them."""
    return described_speakers(corpus, ((id, census.speakers[id]) for id in sorted(census.speakers)))


def described_speakers(
    corpus: "OpenedCorpus", statements: Iterable[tuple[str, Mapping[str, str]]]
) -> dict[str, Speaker]:
    """The speakers by id, given each id with what one annotation states. Tables count first, and then the earliest."""
    return {id: corpus.speaker(id, attrs) for id, attrs in _merged(statements).items()}


def _merged(statements: Iterable[tuple[str, Mapping[str, str]]]) -> dict[str, dict[str, str]]:
    """By speaker, the first value of each attribute, but for those that may change and do."""
    merged: dict[str, dict[str, str]] = {}
    changed = set()
    for id, attrs in statements:
        known = merged.setdefault(id, {})
        for name, value in attrs.items():
            if known.setdefault(name, value) != value and name in _CHANGING_ATTRS:
                changed.add((id, name))
    for id, name in changed:
        del merged[id][name]
    return merged


def stated_speakers(reader: RecordingReader) -> dict[str, dict[str, str]]:
    """The speakers of a recording by their labels in it, with what its annotation states of them."""
    tiers, own = reader.assembly.annotation.tiers, reader.speaker
    found: dict[str, dict[str, str]] = {label: {} for label in (own, *reader.roles.speakers) if label}
    for tier in tiers:
        if "speaker" in tier.item_attrs:
            _note_speakers(tier, found, reader.layout.speaker_attributes)
    points = {tier.name: tier.labels[0] for tier in tiers if tier.kind == "point" and tier.labels}
    for label in found if points else ():
        if sex := points.get(SEX_TIER.format(speaker=label)):
            found[label].setdefault("spkrtype", sex)
    if own:
        attrs = reader.recording.attrs
        found[own] |= {name: attrs[name] for name in reader.layout.speaker_attributes if name in attrs}
    return found


def _note_speakers(tier: Tier, found: dict[str, dict[str, str]], names: Sequence[str]) -> None:
    """Add the speakers of a tier's items to `found`, with what the items say of them, also under further `names`."""
    names = (*_SPEAKER_ATTRS, *_CHANGING_ATTRS, *names)
    columns = {name: tier.item_attrs[name] for name in names if name in tier.item_attrs}
    statements = (
        (id, {name: value for name, column in columns.items() if (value := column[item])})
        for item, id in enumerate(tier.item_attrs["speaker"])
        if id
    )
    for id, attrs in _merged(statements).items():
        found[id] = attrs | found.get(id, {})


def _shares_of(reader: RecordingReader, speakers: Iterable[str]) -> Iterator[tuple[str, float, tuple[str, ...]]]:
    """Yield the seconds and speakers that a recording has in each split. Its utterances may state their own."""
    if is_unusable(reader.recording, reader.layout):
        return
    if not any("split" in tier.item_attrs for tier in reader.assembly.annotation.tiers):
        if split := reader.recording.attrs.get("split"):
            yield split, reader.seconds or 0.0, tuple(speakers)
        return
    by_split: dict[str, list[Utterance]] = {}
    for utterance in utterances_of(reader):
        if utterance.split and not utterance.unusable:
            by_split.setdefault(utterance.split, []).append(utterance)
    for split, utterances in by_split.items():
        seconds = fsum((each.end or reader.seconds or 0.0) - (each.start or 0.0) for each in utterances)
        yield split, seconds, tuple({each.speaker for each in utterances if each.speaker})


def _count_batch(layout: Layout, recordings: Sequence[RecordingFiles]) -> _Tally:
    """Read some recordings, and count their lengths, labels, roles, speakers and findings."""
    tally, clips = _Tally(), ClipReader(layout)
    for recording in recordings:
        clip = clips.read(recording)
        stated = (
            _count_clip(tally, recording, clip, layout) if clip else _count(tally, RecordingReader(recording, layout))
        )
        tally.heard.append(json.dumps(stated))
    return tally


def _count(tally: _Tally, reader: RecordingReader) -> _Stated:
    """Count one recording, and return what it states of its speakers."""
    tiers, stated = reader.assembly.annotation.tiers, stated_speakers(reader)
    tally.lengths.extend([] if reader.seconds is None else [reader.seconds])
    tally.annotated += any(map(len, tiers)) or (not tiers and bool(transcript_tokens(reader)))
    for tier in tiers:
        tally.labels.setdefault((tier.name, tier.kind), Counter()).update(tier.labels)
    for role in ROLES:
        tally.roles |= {
            (role, each.attribute or tiers[each.position].name): None for each in getattr(reader.roles, role)
        }
    for split, seconds, speakers in _shares_of(reader, stated):
        tally.splits[split].add(len(tally.heard), seconds, speakers)
    for label, source in reader.speaker_sources().items():
        tally.speaker_sources.setdefault(source, set()).add(label)
    tally.findings += reader.findings()
    tally.unread += reader.unread()
    return stated


def _count_clip(tally: _Tally, recording: RecordingFiles, clip: Clip, layout: Layout) -> _Stated:
    """Count one clip as `_count` would."""
    seconds = clip.audio.seconds
    tally.lengths.append(seconds)
    if clip.text:
        if (TRANSCRIPT, "symbol") not in tally.labels:
            tally.labels[TRANSCRIPT, "symbol"] = Counter()
        tally.labels[TRANSCRIPT, "symbol"][clip.text] += 1
        tally.roles["transcript", TRANSCRIPT] = None
        tally.annotated += 1
    if (split := recording.attrs.get("split")) and not clip.is_unusable:
        tally.splits[split].add(len(tally.heard), seconds, tuple(clip.speakers))
    for label in clip.speakers:
        tally.speaker_sources.setdefault(source_of_own(label, recording, layout), set()).add(label)
    return clip.speakers
