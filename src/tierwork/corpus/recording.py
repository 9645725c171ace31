"""One recording of a corpus: its audio on one clock, and all that is said about it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from tierwork.base.arguments import listed
from tierwork.base.errors import ReadError, unknown
from tierwork.base.findings import Finding, Rule, has_errors
from tierwork.corpus.assemble import Assembly, assemble, read_file
from tierwork.corpus.derived.automatic import is_marks, with_automatic
from tierwork.corpus.derived.confidence import with_confidences
from tierwork.corpus.find_roles import find_role_tiers
from tierwork.corpus.inference.not_speech import conversation_marks, not_speech
from tierwork.corpus.layout.schema import Annotations, Layout
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import RoleTier, RoleTiers
from tierwork.corpus.speakers import who_spoke
from tierwork.corpus.speakers.identity import Spellings
from tierwork.model.annotation import Annotation
from tierwork.phonetics.markup import Token, markup_name, tokens_of

if TYPE_CHECKING:
    from tierwork.audio.file import AudioFile

NO_AUDIO = Rule(
    "REC004",
    "no-audio",
    "warning",
    "No readable file supplies the channel that was asked for. Another channel is never taken in its place.",
)


@dataclass(frozen=True, slots=True)
class Signal:
    """An audio file of a recording. It supplies `channels` channels, from the one numbered `channel`."""

    path: str
    rate: int
    channels: int
    frames: int
    channel: int
    name: str | None
    """The layout's name for its first channel."""


class RecordingReader:
    """Reads a recording's files, each once and only when it is needed."""

    def __init__(self, recording: RecordingFiles, layout: Layout, assembly: Assembly | None = None) -> None:
        self.recording, self.layout, self._given = recording, layout, assembly
        self._opened: dict[str, AudioFile | Finding] = {}

    @cached_property
    def assembly(self) -> Assembly:
        """The tiers as the files state them, before times and speakers are inherited."""
        if self._given:
            return self._given
        assembly = assemble(self.recording, self.layout, self._first_audio)
        if self.layout.roles.guess and "transcript" not in self.layout.roles.together:
            own_files = dict(self.recording.annotations)
            assembly.findings += not_speech(assembly.annotation.tiers, assembly.sources, own_files)
            if not self.layout.roles.together and markup_name(self.layout.markup) == "plain":
                assembly.findings += conversation_marks(assembly.annotation.tiers, assembly.sources)
        return assembly

    def with_annotation(self, stated: Annotation) -> "RecordingReader":
        """The same recording, as it would be if its files stated this annotation, which has the same tiers."""
        reader = RecordingReader(self.recording, self.layout, replace(self.assembly, annotation=stated))
        reader._opened = self._opened
        return reader

    @cached_property
    def roles(self) -> RoleTiers:
        """The tiers of each role."""
        stated, channels = self.assembly.annotation, self._first_audio.channels if self._first_audio else 1
        return find_role_tiers(
            stated.tiers,
            self.layout.roles,
            self.assembly.overlaid,
            stated.relations,
            markup=self.layout.markup,
            channels=channels,
            speaker=self.recording.attrs.get("speaker"),
        )

    @cached_property
    def speaker(self) -> str | None:
        """The speaker of the items that have no other. Unlike the recording's attribute, it heeds the annotation."""
        return who_spoke.recording_speaker(self.recording, self.layout, self.assembly, self.roles)

    @property
    def language(self) -> str | None:
        """The language that is spoken: the recording's attribute, or else the only one that its annotation states."""
        stated = self.assembly.annotation.attrs
        languages = (stated.get("language") or stated.get("Languages", "")).replace(",", " ").split()
        is_known = len(languages) == 1 and languages[0] not in ("und", "auto")
        return self.recording.attrs.get("language") or (languages[0] if is_known else None)

    def speaker_sources(self) -> dict[str, str]:
        """For each speaker, what names them: `tier names`, `folders` and so on."""
        return who_spoke.speaker_sources(self.recording, self.layout, self.assembly, self.roles)

    @property
    def _read_findings(self) -> list[Finding]:
        """The findings from reading the annotation, with any about tiers whose role is unclear."""
        if not (self.roles.rivals or self.roles.passed_over):
            return self.assembly.findings
        return [*self.assembly.findings, *who_spoke.unclear_tiers(self.assembly, self.roles)]

    @cached_property
    def tokens(self) -> dict[RoleTier, list[Token]]:
        """For each tier of words, a token for each item."""
        tiers = self.assembly.annotation.tiers
        return {role_tier: tokens_of(role_tier.of(tiers), self.layout.markup) for role_tier in self.roles.words}

    @cached_property
    def annotation(self) -> Annotation:
        """All tiers, with typed words and with inherited times and speakers."""
        stated = self.assembly.annotation
        tiers = who_spoke.with_tier_speakers(stated.tiers, self.roles)
        if stated.relations and self.layout.roles.guess:
            tiers = who_spoke.without_translators(tiers, stated.relations)
        for role_tier in self.roles.words:
            tier = tiers[role_tier.position]
            if "type" not in tier.item_attrs:
                types = tuple([token.type for token in self.tokens[role_tier]])
                tiers[role_tier.position] = replace(tier, item_attrs={**tier.item_attrs, "type": types})
        if self.assembly.overlaid:
            tiers = with_confidences(tiers, {role_tier.position for role_tier in self.roles.words})
        if any(map(is_marks, tiers)):
            tiers = with_automatic(tiers, (role_tier.position for role_tier in self.roles.utterances))
        typed = replace(
            stated,
            tiers=tuple(tiers),
            span=stated.span if self.seconds is None else (0.0, self.seconds),
            recording=self.recording.id,
            source=None,
            format=None,
            findings=self._with_recording_id(self._read_findings),
        )
        prefer = [
            *(tiers[role_tier.position].name for role_tier in self.roles.phones),
            *listed(self.layout.roles.phones),
        ]
        if not any("speaker" in tier.attrs or "speaker" in tier.item_attrs for tier in tiers):
            return typed.resolved(prefer=prefer, speaker=self.speaker)
        resolved = typed.resolved(prefer=prefer)
        spelled = Spellings(self.recording.attrs.get("speaker")).in_tiers(resolved.tiers)
        tiers = who_spoke.with_speakers_by_time(spelled, self.roles, self.assembly.overlaid, self.layout.markup)
        return replace(resolved, tiers=tuple(who_spoke.with_default_speaker(tiers, self.speaker)))

    @cached_property
    def seconds(self) -> float | None:
        """The length of the audio, or None without any."""
        return self._first_audio.seconds if self._first_audio else None

    def read_alone(self, path: str, kind: Annotations, into: Assembly) -> Annotation | None:
        """One annotation file by itself, or None if it gives nothing. Its findings go `into` the assembly."""
        return read_file(
            self.recording, self.layout, into, self._first_audio.rate if self._first_audio else None, path, kind, False
        )

    @cached_property
    def _first_audio(self) -> "AudioFile | None":
        """The audio file of the first channel that has one. It gives the recording its rate and length."""
        for channel in sorted({channel for _, channel in self.recording.signals}):
            if found := self.supplier(channel):
                return found[0]
        return None

    def signals(self) -> tuple[Signal, ...]:
        """The audio files that can be opened."""
        names, columns = dict(enumerate(self.layout.channels)), self.recording.columns
        return tuple(
            Signal(
                path, file.rate, 1 if channel in columns else file.channels, file.frames, channel, names.get(channel)
            )
            for path, channel in self.recording.signals
            if not isinstance(file := self.open_signal(path), Finding)
        )

    def findings(self, *, all_signals: bool = True) -> tuple[Finding, ...]:
        """What reading found, in the annotations and in the audio headers: all, or those opened so far."""
        opened = [
            self.open_signal(path) for path in dict(self.recording.signals) if all_signals or path in self._opened
        ]
        in_audio = self._absent_channels() + [
            f for file in opened for f in ([file] if isinstance(file, Finding) else file.findings)
        ]
        return self._with_recording_id([*self._read_findings, *in_audio])

    def _absent_channels(self) -> list[Finding]:
        """A finding for each channel that a manifest takes from a file that lacks it."""
        return [
            NO_AUDIO.finding(f"the manifest takes channel {column + 1} of a file that has {file.channels}", path)
            for path, first in self.recording.signals
            if (column := self.recording.columns.get(first))
            and not isinstance(file := self.open_signal(path), Finding)
            and column >= file.channels
        ]

    def unread(self) -> list[Finding]:
        """A finding for each file from which nothing could be read, saying why."""
        return [*self.assembly.unread, *(file for file in self._opened.values() if isinstance(file, Finding))]

    @property
    def alphabets(self) -> tuple[str, ...]:
        """The names of the alphabets that its phones are said to be in: its own, or else the layout's."""
        return listed(self.recording.attrs.get("alphabet") or self.layout.alphabet)

    def supplied_channels(self) -> list[int]:
        """The channels that it has readable audio for."""
        return sorted({signal.channel + n for signal in self.signals() for n in range(signal.channels)})

    def channel_number(self, channel: str | int | None) -> int:
        """The number of the channel that a name or number means, and 0 for None. Raises `UsageError`."""
        names = [name.lower() for name in self.layout.channels]
        text = str(channel or 0).lower()
        if text in names:
            return names.index(text)
        if not text.isdecimal() or (names and int(text) >= len(names)):
            raise unknown("channel", str(channel), names or ["0", "1", "..."])
        return int(text)

    def supplier(self, channel: int) -> "tuple[AudioFile, int] | None":
        """The file to read a channel from, and its column there. A file with errors is the last resort."""
        damaged = None
        for path, first in self.recording.signals:
            if first > channel or (first < channel and first in self.recording.columns):
                continue
            column = self.recording.columns.get(first, channel - first)
            if isinstance(file := self.open_signal(path), Finding) or column >= file.channels:
                continue
            if not has_errors(file.findings):
                return file, column
            damaged = damaged or (file, column)
        return damaged

    def require(self, channel: int) -> "tuple[AudioFile, int]":
        """Return the audio file and column of a channel, or raise a `ReadError` that says why there is none."""
        if found := self.supplier(channel):
            return found
        for path, first in self.recording.signals:
            if first == channel and isinstance(failure := self.open_signal(path), Finding):
                raise ReadError(self._with_recording_id([failure])[0])
        if self.recording.findings and not self.recording.signals:
            raise ReadError(self._with_recording_id(self.recording.findings)[0])
        name = self.layout.channels[channel] if channel < len(self.layout.channels) else channel
        lack = f"no audio for channel {name}" if self.recording.signals else "no audio"
        lack += " (channels count from 0)" if self.recording.signals and isinstance(name, int) else ""
        raise ReadError(NO_AUDIO.finding(f"the recording has {lack}", recording=self.recording.id))

    def open_signal(self, path: str) -> "AudioFile | Finding":
        """An audio file, or why it cannot be opened."""
        from tierwork.audio.file import open_audio

        if path not in self._opened:
            try:
                self._opened[path] = open_audio(path, self.recording.headerless.get(path))
            except ReadError as error:
                self._opened[path] = error.finding
        return self._opened[path]

    def _with_recording_id(self, findings: list[Finding]) -> tuple[Finding, ...]:
        """The findings, each naming this recording."""
        return tuple(replace(finding, recording=self.recording.id) for finding in findings)
