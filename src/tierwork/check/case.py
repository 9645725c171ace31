"""One recording under examination. What several rules need is worked out once, when the first asks."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tierwork.audio.handle import AudioFile
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, has_errors
from tierwork.check.registry import Place
from tierwork.check.scan import Scan, scan
from tierwork.corpus.assemble import Assembly, is_unusable
from tierwork.corpus.expectations import fits
from tierwork.corpus.layout import Annotations, Layout
from tierwork.corpus.pairing import Group
from tierwork.corpus.recording import Loader
from tierwork.corpus.utterances import Utterance, covered, utterances_of
from tierwork.formats.emudb_config import EmuConfig
from tierwork.model.annotation import Annotation
from tierwork.model.clock import to_ticks
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import is_phone

AROUND = (-2, -1, 0, 1)
"""The samples that are read around a boundary, which lies before the sample 0."""


class Channel(NamedTuple):
    """One channel of one audio file, with its number in the recording."""

    file: AudioFile
    number: int
    scan: Scan


class Repeat(NamedTuple):
    """A file that says again what another says."""

    path: str
    kind: Annotations
    annotation: Annotation


class Case:
    def __init__(self, group: Group, layout: Layout, configurations: Sequence[EmuConfig] = ()) -> None:
        self.group, self.layout, self.facts, self.configurations = group, layout, layout.check, configurations
        self.loader = Loader(group, layout)
        self.met: list[Finding] = []
        """What the readers found in repeats and samples, which opening a recording does not read."""

    def file(self, path: str | None, line: int | None = None) -> Place:
        return Place(path, line, self.group.id)

    def at(self, position: int, item: int | None = None) -> Place:
        """The place of a tier, or of one of its items."""
        tier, path = self.tiers[position], self.loader.assembly.sources[position]
        if item is None:
            return self.file(path)
        return Place(path, tier.lines[item] if tier.lines else None, self.group.id, tier.starts[item], tier.ends[item])

    @property
    def tiers(self) -> tuple[Tier, ...]:
        """With inherited times and speakers."""
        return self.loader.annotation.tiers

    @cached_property
    def stated(self) -> list[tuple[int, Tier]]:
        """The tiers that files state, with their positions. Those that the layout derives are left out."""
        return [(n, tier) for n, tier in enumerate(self.tiers) if self.loader.assembly.sources[n]]

    def named(self, names: Sequence[str]) -> Iterator[tuple[int, Tier]]:
        return ((position, tier) for position, tier in self.stated if tier.name in names)

    @cached_property
    def timed(self) -> dict[int, list[tuple[float, float, int]]]:
        """By tier position, the start, end and position of each item that has times of its own."""
        own = self.loader.assembly.annotation.tiers
        return {
            position: [
                (start, end, item)
                for item, (start, end) in enumerate(zip(own[position].starts, own[position].ends, strict=True))
                if start is not None and end is not None
            ]
            for position, tier in self.stated
            if tier.kind != "symbol"
        }

    @cached_property
    def phones(self) -> dict[int, list[int]]:
        """By tier position, the items of the phone tiers that are speech sounds."""
        found = {}
        for part in self.loader.cast.phones:
            tier = part.of(self.tiers)
            sounds = {label for label in set(tier.labels) if is_phone(label, self.markup(tier))}
            found[part.position] = [item for item, label in enumerate(tier.labels) if label in sounds]
        return found

    @cached_property
    def pronounced(self) -> list[tuple[int, int, str, str]]:
        """Each word that has a canonical form: the tier and item of the form, the word, and the form."""
        found = []
        for words, forms in zip(self.loader.cast.words, self.loader.cast.canonical, strict=False):
            spelled, said = words.of(self.tiers).labels, forms.of(self.tiers).labels
            same = words.position == forms.position
            links = None if same else covered(self.loader.annotation, words.position, forms.position)
            for word, label in enumerate(spelled):
                items = [word] if links is None else links.get(word, [])
                if len(items) == 1:
                    found.append((forms.position, items[0], label, said[items[0]]))
        return found

    @cached_property
    def utterances(self) -> list[Utterance]:
        return utterances_of(self.loader)

    def markup(self, tier: Tier) -> str:
        return tier.attrs.get("markup", self.layout.markup)

    @cached_property
    def holds_speech(self) -> bool:
        """False where the corpus itself expects nothing of the recording."""
        speechless = self.facts.sound.speechless
        return not (is_unusable(self.group, self.layout) or (speechless and fits(self.group.attrs, speechless)))

    @cached_property
    def repeats(self) -> list[Repeat]:
        """The repeats that can be read, but for one that already stands in for a missing file."""
        assembly, reading = self.loader.assembly, Assembly()
        read = {*assembly.sources, *(finding.path for finding in assembly.unread)}
        files = [(path, kind) for path, kind in self.group.annotations if kind.repeats and path not in read]
        parts = [(path, kind, self.loader.read_alone(path, kind, reading)) for path, kind in files]
        self.met += reading.findings
        return [Repeat(path, kind, part) for path, kind, part in parts if part is not None]

    @cached_property
    def audio(self) -> list[tuple[AudioFile, int]]:
        """The audio files that open, each with the first channel that it supplies."""
        opened = ((self.loader.open_signal(path), channel) for path, channel in self.group.signals)
        return [(file, channel) for file, channel in opened if not isinstance(file, Finding)]

    @cached_property
    def played(self) -> AudioFile | None:
        """The file that the annotation's times refer to."""
        found = self.loader.supplier(min(channel for _, channel in self.audio)) if self.audio else None
        return found[0] if found else None

    @cached_property
    def crossings(self) -> list[tuple[int, int, int]]:
        """The boundaries that belong on zero crossings: a sample, and the tier and item that start or end there."""
        if (file := self.played) is None or not self.facts.timing.zero_crossings:
            return []
        found: dict[int, tuple[int, int]] = {}
        for position, _ in self.named(self.facts.timing.zero_crossings):
            for start, end, item in self.timed.get(position, ()):
                for time in (start, end):
                    if 0 < time < file.seconds:
                        found[to_ticks(time, file.rate)] = position, item
        return [(sample, *found[sample]) for sample in sorted(found) if 2 <= sample < file.frames - 1]

    @cached_property
    def probes(self) -> list[int]:
        return sorted({sample + offset for sample, _, _ in self.crossings for offset in AROUND})

    @cached_property
    def channels(self) -> list[Channel]:
        """Every channel of every file that decodes. This is the one pass over the samples."""
        found = []
        for file, first in self.audio:
            try:
                scans, findings = scan(file, self.probes if file is self.played else ())
            except ReadError as error:
                self.met.append(error.finding)
            else:
                self.met += findings
                found += [Channel(file, first + column, each) for column, each in enumerate(scans)]
        return found

    @cached_property
    def heard(self) -> list[Channel]:
        """Each channel once, from the first sound file that supplies it."""
        by_number: dict[int, Channel] = {}
        for channel in sorted(self.channels, key=lambda channel: has_errors(channel.file.findings)):
            if channel.scan.frames:
                by_number.setdefault(channel.number, channel)
        return [by_number[number] for number in sorted(by_number)]

    def channel_name(self, number: int) -> str:
        return self.layout.channels[number] if number < len(self.layout.channels) else str(number)
