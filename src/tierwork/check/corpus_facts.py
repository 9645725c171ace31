"""What the rules about a whole corpus know: a summary of each recording, and where each label is first used."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, cast

import numpy as np

from tierwork.audio.analysis.fingerprint import FRAMES_PER_SECOND, KEY_REACH
from tierwork.audio.samples import Samples
from tierwork.base.messages import count
from tierwork.check.registry import FaultLocation
from tierwork.check.text_form import TextForm, text_form
from tierwork.corpus.census import described_speakers, people_of
from tierwork.corpus.layout.schema import Documents, Ignored, Manifests
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speakers.identity import People
from tierwork.model.clock import Span
from tierwork.model.reference import Speaker, Table

if TYPE_CHECKING:
    from tierwork.check.figures import Figure

T = TypeVar("T")
Topic = Literal["tier", "renamed", "phone", "label", "word", "form", "heard", "speaker label", "speaker", "spelling"]
Key = tuple[str, ...]


@dataclass(slots=True)
class Use:
    """Where something is first used, and how often in all."""

    place: FaultLocation
    times: int = 1
    recordings: int = 1

    @property
    def spread(self) -> str:
        """How often it is used, as the end of a message. Empty for a single use."""
        return f" ({self.times:,} times in {count(self.recordings, 'recording')})" if self.times > 1 else ""


class Uses:
    """The uses of labels in some recordings, by topic and key. `gather.py` says what each topic's keys are."""

    def __init__(self) -> None:
        self._topics: dict[Topic, dict[Key, Use]] = {}

    def __getitem__(self, topic: Topic) -> dict[Key, Use]:
        return self._topics.setdefault(topic, {})

    def add(self, other: "Uses") -> None:
        """Merge in the uses that another collection has counted."""
        for topic, theirs in other._topics.items():
            for key, use in theirs.items():
                self.note(topic, key, use)

    def note(self, topic: Topic, key: Key, use: Use) -> None:
        """Count a use. The place of the first one is kept."""
        known = self[topic].setdefault(key, use)
        if known is not use:
            known.times += use.times
            known.recordings += use.recordings


class ChannelLevel(NamedTuple):
    """What was measured of one channel."""

    path: str
    channel: int
    peak: float
    snr_db: int
    offset: float
    digest: bytes | None
    """None for silence, which two recordings may share by chance."""


class SplitChannel(NamedTuple):
    """The fingerprint of what one channel of a recording contributes to one split."""

    recording: str
    path: str
    number: int
    split: str
    keys: Samples
    """All the keys in a held-out split, and elsewhere only the robust ones."""
    utterances: list[Span]
    """Empty where the recording is not divided into utterances."""

    def in_utterances(self, frames: Samples) -> Samples:
        """For each frame, whether all the audio that its key was made from lies in one utterance."""
        if not self.utterances:
            return np.ones(len(frames), bool)
        starts, ends = np.array(sorted(self.utterances)).T * FRAMES_PER_SECOND
        latest = starts.searchsorted(frames.astype(int) - KEY_REACH, "right") - 1
        return np.asarray((latest >= 0) & (frames + KEY_REACH <= np.maximum.accumulate(ends)[latest]))


@dataclass(slots=True)
class Summary:
    """What is kept of one recording once it has been checked."""

    seconds: float | None = None
    formats: list[tuple[str, int, int]] = field(default_factory=list)
    """Each audio file's path, rate and bits."""
    channels: frozenset[int] = frozenset()
    tiers: frozenset[str] = frozenset()
    lacks: list[tuple[FaultLocation, str]] = field(default_factory=list)
    """The tiers that the layout asks for and are not there."""
    texts: list[TextForm] = field(default_factory=list)
    levels: list[ChannelLevel] = field(default_factory=list)
    split_speakers: tuple[tuple[str, str], ...] = ()
    """Each split that the recording is in, with the label of each speaker who is heard there."""
    split_channels: tuple[SplitChannel, ...] = ()


class CorpusFacts:
    """What a corpus rule is given: the corpus, what its layout expects, and what was gathered from its recordings."""

    def __init__(self, corpus: OpenedCorpus, jobs: int = 1) -> None:
        self.jobs = jobs
        self.corpus, self.layout, self.expected = corpus, corpus.layout, corpus.layout.check
        self.recordings = corpus.by_position()
        self.summaries: list[Summary] = []
        """One for each of `recordings`."""
        self.uses = Uses()
        self.figures: tuple[Figure, ...] = ()
        self.memo: dict[str, Any] = {}

    @cached_property
    def people(self) -> People:
        """The person behind each speaker's label in each recording.

        It may be asked only once all recordings are read.
        """
        heard: dict[str, list[str]] = {}
        for recording, label in self.uses["heard"]:
            heard.setdefault(recording, []).append(label)
        return people_of(self.corpus, ((files, heard.get(files.id, [])) for files in self.recordings))

    def identify_speakers(self) -> None:
        """Once all recordings are read, count their speakers by id and sex, and by each spelling in the annotations."""
        for (recording, label, sex), use in self.uses["speaker label"].items():
            self.uses.note("speaker", (self.people.id_of(recording, label), sex), replace(use))
            self.uses.note("spelling", (label, sex), replace(use))

    def with_summaries(self) -> Iterator[tuple[RecordingFiles, Summary]]:
        """Each recording with its summary."""
        return zip(self.recordings, self.summaries, strict=True)

    @property
    def seconds(self) -> float:
        """The total length of the recordings, in seconds."""
        return sum(summary.seconds or 0.0 for summary in self.summaries)

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The corpus's tables, by name."""
        return self.corpus.reference.tables_by_name()

    def column(self, table: str | None) -> dict[str, FaultLocation] | None:
        """The first column of a table, with the place of each value. None if there is no such table."""
        found = [each for name, _, each in self.corpus.reference.tables if name == table]
        rows = [(row, each, line) for each in found for row, line in zip(each.rows, each.lines, strict=True)]
        return (
            {row.get(each.columns[0], ""): FaultLocation(each.source, line) for row, each, line in rows}
            if found
            else None
        )

    @cached_property
    def speakers(self) -> dict[str, Speaker]:
        """The speakers that the recordings name, by id."""
        return described_speakers(self.corpus, ((id, {"sex": sex} if sex else {}) for id, sex in self.uses["speaker"]))

    @cached_property
    def texts(self) -> list[tuple[str, TextForm, str | None]]:
        """Each file of text: the kind of file that it is to be compared with, its form, and its recording."""
        reference_paths = [
            m.file.path for m in self.corpus.others if not isinstance(m.kind, Documents | Manifests | Ignored)
        ]
        return [
            *(
                (suffix(form.path), form, recording.id)
                for recording, summary in self.with_summaries()
                for form in summary.texts
            ),
            *(("table", form, None) for form in map(text_form, reference_paths) if form),
        ]

    @cached_property
    def line_ends(self) -> dict[str, Counter[str]]:
        """By kind of file, how many files have each kind of line end."""
        found: dict[str, Counter[str]] = {}
        for kind, form, _ in self.texts:
            found.setdefault(kind, Counter()).update(form.ends.keys())
        return found


def once(work: Callable[[CorpusFacts], T]) -> Callable[[CorpusFacts], T]:
    """Decorate a function of the `CorpusFacts` so that it runs once, however many rules call it."""

    def remembered(facts: CorpusFacts) -> T:
        """The function's result for these facts, computed at the first call only."""
        if (name := f"{work.__module__}.{work.__name__}") not in facts.memo:
            facts.memo[name] = work(facts)
        return cast(T, facts.memo[name])

    return remembered


def suffix(path: str) -> str:
    """A file's suffix in lower case, without the `;1` that names on a CD end in."""
    return os.path.splitext(path.removesuffix(";1"))[1].lower()
