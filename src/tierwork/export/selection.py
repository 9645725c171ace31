"""The filters that choose what goes into an export, a release or a subset."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from tierwork.base.errors import unknown
from tierwork.base.findings import Finding, Rule
from tierwork.base.names import fold
from tierwork.corpus.census import described_speakers
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speakers.chosen import ChosenSpeakers
from tierwork.corpus.speakers.identity import key_in, speaker_key
from tierwork.export.options import Options
from tierwork.export.table.plan import Reason, Segment

LEFT_OUT = Rule(
    "EXP002",
    "utterance-left-out",
    "error",
    "The text of an utterance may not match its audio, because one of them is damaged or the times lie outside "
    "the audio. It is left out of the export. Repair the file that the other findings name.",
)

SpeakerAttributes = Mapping[str, Mapping[str, str]]
"""By id, all that the corpus says of each speaker."""


def speakers_in(corpus: OpenedCorpus, stated: Iterable[SpeakerAttributes]) -> SpeakerAttributes:
    """The attributes of each speaker, from the speaker tables and from what each recording has `stated`."""
    statements = (statement for speakers in stated for statement in speakers.items())
    return {id: speaker.attrs for id, speaker in described_speakers(corpus, statements).items()}


@dataclass(frozen=True, slots=True)
class Selection:
    """Whose speech is asked for: by the filters on speakers and attributes, and by the subset that is exported."""

    filters: Options
    speakers: SpeakerAttributes
    subset: ChosenSpeakers
    has_prefixes: bool = False
    """Whether each speaker's id starts with the name of their corpus and a slash."""

    def failed_filter(self, recording: RecordingFiles, speaker_ids: Iterable[str]) -> Reason | None:
        """The filter that keeps out what these speakers say in a recording, or None if one of them passes."""
        ids = [id for id in list(speaker_ids) or [""] if self.subset.includes(recording.id, self._own_id(id))]
        if self.filters.speaker:
            wanted = set(map(speaker_key, self.filters.speaker))
            ids = [id for id in ids if not wanted.isdisjoint(self._keys(recording, id))]
        if not ids:
            return Reason.SPEAKER
        if self.filters.attribute:
            known = (_attributes(recording, self.speakers.get(id, {})) for id in ids)
            if not any(_has_wanted_values(attrs, self.filters.attribute) for attrs in known):
                return Reason.ATTRIBUTE
        return None

    def reject_unknown(self, heard: Iterable[tuple[RecordingFiles, Iterable[str]]]) -> None:
        """Raise `UsageError` for a speaker, attribute or value that none of the recordings, with their speakers, has.

        A misspelt name would otherwise drop its audio without a word.
        """
        if not (self.filters.speaker or self.filters.attribute):
            return
        keys: set[str | None] = set(map(speaker_key, self.speakers))
        seen: dict[str, set[str]] = {}
        for recording, speaker in ((recording, id) for recording, ids in heard for id in list(ids) or [""]):
            keys |= self._keys(recording, speaker)
            for name, value in (
                _attributes(recording, self.speakers.get(speaker, {})).items() if self.filters.attribute else ()
            ):
                seen.setdefault(name, set()).add(value)
        for id in self.filters.speaker:
            if speaker_key(id) not in keys:
                raise unknown("speaker", id, sorted(self.speakers))
        for name, values in self.filters.attribute.items():
            if fold(name) not in seen:
                raise unknown("attribute", name, sorted(each for each in seen if "." in each))
            for value in values:
                if value and fold(value) not in map(fold, seen[fold(name)]):
                    raise unknown(name, value, sorted(seen[fold(name)]))

    def _own_id(self, id: str) -> str:
        """An id without the prefix that names its corpus."""
        return id.partition("/")[2] if self.has_prefixes else id

    def _keys(self, recording: RecordingFiles, id: str) -> set[str | None]:
        """The keys of what a user may call a speaker: their id, with or without the corpus, or their label."""
        return {speaker_key(id), speaker_key(self._own_id(id)), key_in(recording.id, self._own_id(id))}


def in_split(recording: RecordingFiles, split: str) -> RecordingFiles:
    """A recording with one of its utterances' splits as its attribute, for the filters to see."""
    return replace(recording, attrs={**recording.attrs, "split": split}) if split else recording


def left_out(segment: Segment) -> Finding:
    """The finding for a damaged segment that is not exported."""
    where = f"the utterance at {segment.start} s" if segment.number else "the utterance"
    return LEFT_OUT.finding(f"{where} is left out: {segment.fault}", start=segment.start, end=segment.end)


def _attributes(recording: RecordingFiles, speaker: Mapping[str, str]) -> dict[str, str]:
    """The attributes of a recording and a speaker, under names with and without a prefix. The recording's win."""
    found = {}
    for owner, attrs in (("speaker", speaker), ("recording", {**recording.attrs, "id": recording.id})):
        for name, value in attrs.items():
            found[fold(name)] = found[f"{owner}.{fold(name)}"] = value
    return found


def _has_wanted_values(attrs: Mapping[str, str], wanted: Mapping[str, Sequence[str]]) -> bool:
    """Whether each wanted attribute has one of its wanted values, ignoring case."""
    return all(fold(attrs.get(fold(name), "")) in map(fold, values) for name, values in wanted.items())
