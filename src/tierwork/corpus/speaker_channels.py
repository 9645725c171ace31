"""Which channel a speaker, or a stretch of a recording, is on. Every task takes its answer from here.

The user's choice comes first, then what a file or the layout states, then the levels in each speaker's turns.
docs/guides/channels.md has the rules.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Literal, TypeAlias

from tierwork.base.errors import ReadError, UsageError, unknown
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import some
from tierwork.corpus.layout.patterns import fill
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.speakers.identity import key_in, speaker_key
from tierwork.corpus.speakers.stated_channels import Spans, StatedChannels
from tierwork.corpus.utterances import utterances_of
from tierwork.model.clock import Span

if TYPE_CHECKING:
    from tierwork.audio.analysis.levels import Levels
    from tierwork.audio.channel import Channel
    from tierwork.corpus.opened import OpenedCorpus

MIX: Literal["mix"] = "mix"
EVERYONE = "*"

ChannelId: TypeAlias = int | Literal["mix"]
"""A recording's channel by its number from 0, or the mix of its channels."""
ChannelOption: TypeAlias = str | int | Mapping[str, str | int] | Sequence[str] | None
"""What a user may give: a name, a number or `mix`; a mapping from speakers to those; or the values of `--channel`."""
Turns: TypeAlias = dict[str | None, list[Span]]

UNTOLD = Rule(
    "CHAN001",
    "channel-not-told",
    "warning",
    "The audio has several channels that differ, and neither the files nor the levels tell which one a speaker is on. "
    "The mix is used, or one channel where they cannot be mixed. Choose with --channel SPEAKER=N, or --channel mix.",
)

_LARYNGOGRAPH = re.compile(r"laryn.*|electroglott.*|egg|lx", re.IGNORECASE)
_ENOUGH_ALONE = 0.3
"""Seconds that a speaker must have to themselves, for their overlapping speech to be left aside."""


class SpeakerChannels:
    """The channels of one recording's speakers. Nothing is read until it is needed, and of mono audio only a header.

    Raises `UsageError` if `option` names a channel that the layout lacks.
    """

    def __init__(self, reader: RecordingReader, option: ChannelOption = None) -> None:
        self._reader = reader
        self._given = {speaker_key(whom): channel_id(reader, name) for whom, name in by_speaker(option).items()}
        self._untold: dict[str, None] = {}
        self._opened: dict[ChannelId, Channel] = {}
        self._heard: dict[tuple[int, str | None], bool] = {}

    def of(
        self, speaker: str | None, start: float | None = None, end: float | None = None, *, stated: int | None = None
    ) -> ChannelId:
        """The channel of a speaker, or of their stretch from `start` to `end` seconds.

        A stretch without a speaker is on the channel of whoever speaks at its middle. `stated` is the channel that
        the stretch's own item names, if the caller knows it.
        """
        layout = self._reader.layout
        if self._given:
            whom = speaker or _stand_in_speaker(self._reader)
            for key in (*(_speaker_keys(self._reader, whom) if whom else ()), EVERYONE):
                if key in self._given:
                    return self._given[key]
        if not self.has_choice:
            return first_microphone(layout)
        if stated is None:
            stated = self._stated_channel(speaker, start, end)
        if stated is not None:
            return stated
        if speaker is None:
            return self._of_whoever_speaks(start, end)
        key = key_in(self._reader.recording.id, speaker)
        if key in self._by_level:
            return self._by_level[key]
        if len(self._speakers) > 1 and self._levels and not self._levels.are_copies and not layout.channels:
            self._untold[speaker] = None
        return self._common

    def of_recording(self) -> ChannelId:
        """The channel on which to hear the whole recording: the only one in use, or else the mix."""
        return self._of_recording

    @cached_property
    def _of_recording(self) -> ChannelId:
        """Choose the channel for the recording as a whole: the one that all speak on, or else the mix or the
        default."""
        if not self.has_choice and not self._given:
            return first_microphone(self._reader.layout)
        if self._given.keys() == {EVERYONE}:
            return self._given[EVERYONE]
        used = {self.of(speaker, *span) for speaker, spans in self.turns.items() if speaker for span in spans}
        for span in self.turns.get(None, ()):
            stated = self._stated_channel(None, *span)
            used.add(self._default_channel if stated is None else stated)
        used = used or {self.of(speaker) for speaker in self._speakers}
        if len(used) == 1 and not self._given and not self._stated and self._is_plain_stereo:
            return self._common  # Someone who is not transcribed may speak on another channel.
        if len(used) == 1:
            return used.pop()
        if used and self._can_mix:
            return MIX
        # Where each speaker has a headset, the recording need not have the layout's first.
        spoken_on = [channel for channel in self._microphones if channel in used]
        lacks_default = self._reader.recording.has_file_per_channel and self._default_channel not in self._microphones
        return spoken_on[0] if spoken_on and lacks_default and not self._given else self._default_channel

    @property
    def _default_channel(self) -> ChannelId:
        """The channel that the user gave for everyone, or else the one for speech without its own."""
        if EVERYONE in self._given:
            return self._given[EVERYONE]
        return self._common

    def open(self, channel: ChannelId) -> "Channel":
        """The audio of a channel. Raises `ReadError` if no file supplies it."""
        if channel not in self._opened:
            self._opened[channel] = open_channel(self._reader, channel)
        return self._opened[channel]

    def is_heard(self, channel: ChannelId, speaker: str | None, start: float | None, end: float | None) -> bool:
        """Whether a stretch's speaker can be heard on a channel: true unless the levels show only hiss there."""
        if channel == MIX or not self.has_choice or channel == self._stated_channel(speaker, start, end):
            return True
        if (channel, speaker) not in self._heard and channel in self._microphones and self._levels:
            key = key_in(self._reader.recording.id, speaker)
            label = next((label for label in self._speakers if speaker_key(label) == key), None)
            self._heard[channel, speaker] = self._levels.is_heard(label, self._microphones.index(channel))
        return self._heard.get((channel, speaker), True)

    def is_given_for(self, speaker: str | None) -> bool:
        """Whether the user chose a channel for this speaker by name."""
        return speaker is not None and any(key in self._given for key in _speaker_keys(self._reader, speaker))

    def _stated_channel(self, speaker: str | None, start: float | None = None, end: float | None = None) -> int | None:
        """The channel that the annotation gives for a stretch, or that the layout names after its speaker."""
        if not self.has_choice:
            return None
        layout = self._reader.layout
        key = key_in(self._reader.recording.id, speaker)
        channel = self._stated.of(key, start, end)
        names = [speaker_key(name) for name in layout.channels]
        if channel is None and key and key in names:
            channel = names.index(key)
        return None if channel in laryngographs(layout) else channel

    @property
    def untold(self) -> tuple[str, ...]:
        """The speakers asked about so far whose channel could not be told. `report_untold` makes the finding."""
        return tuple(self._untold)

    @cached_property
    def has_choice(self) -> bool:
        """Whether the recording has more than one channel."""
        recording = self._reader.recording
        firsts = {first for _, first in recording.signals}
        if len(firsts) != 1:
            return len(firsts) > 1
        found = self._reader.supplier(*firsts)
        return bool(found and found[0].channels > 1 and not recording.columns)

    def _of_whoever_speaks(self, start: float | None, end: float | None) -> ChannelId:
        """The channel of those who speak at a stretch's middle, or the recording's if they share none."""
        if start is None or end is None:
            return self.of_recording()
        speaking = [speaker for speaker, spans in self._turn_spans.items() if spans.covers((start + end) / 2)]
        used = {self.of(speaker, start, end) for speaker in speaking}
        if len(used) == 1:
            return used.pop()
        if used or self._stated:
            self._untold["unnamed speech"] = None
        return self.of_recording()

    @cached_property
    def _source(self) -> RecordingReader:
        """The recording without its overlays, unless they add speakers. So aligning never changes the answer."""
        reader = self._reader
        if not reader.recording.overlays:
            return reader
        plain = RecordingReader(reader.recording.copy(overlays=[]), reader.layout)
        known = {speaker_key(speaker) for speaker in speakers_of(plain)}
        return plain if all(speaker_key(speaker) in known for speaker in speakers_of(reader)) else reader

    @cached_property
    def _stated(self) -> StatedChannels:
        """The channels that the annotation's items name."""
        layout = self._reader.layout
        has_column = layout.roles.guess and any(kind.channel for kind in layout.records)
        return StatedChannels(self._source.annotation, is_first_meant=has_column)

    @cached_property
    def turns(self) -> Turns:
        """The stretches in which each speaker speaks."""
        return _turns_of(self._source)

    @cached_property
    def _turn_spans(self) -> dict[str, Spans]:
        """Each named speaker's turns, indexed for looking up a time."""
        return {speaker: Spans(spans) for speaker, spans in self.turns.items() if speaker}

    @cached_property
    def _speakers(self) -> list[str]:
        """The speakers who have turns, or else all the recording's speakers."""
        return [speaker for speaker in self.turns if speaker] or speakers_of(self._source)

    @cached_property
    def _microphones(self) -> list[int]:
        """The numbers of the channels that have audio and are not laryngographs."""
        return [n for n in self._reader.supplied_channels() if n not in laryngographs(self._reader.layout)]

    @cached_property
    def _can_mix(self) -> bool:
        """Whether there are several microphones, all in one file."""
        return len(self._microphones) > 1 and len({self.open(n).file.path for n in self._microphones}) == 1

    @cached_property
    def _is_plain_stereo(self) -> bool:
        """Whether the channels are in one file, and nobody names them."""
        return not self._reader.layout.channels and self._can_mix

    @cached_property
    def _levels(self) -> "Levels | None":
        """The level of each microphone in each speaker's turns.

        None where they would decide nothing, or cannot be read. The task that reads the audio reports that.
        """
        if self._reader.layout.manifests:  # A manifest states each utterance's channel, and without a word means 0.
            return None
        if (len(self._speakers) < 2 and not self._is_plain_stereo) or len(self._microphones) < 2:
            return None
        from tierwork.audio.analysis.levels import Levels

        channels = [self.open(number) for number in self._microphones]
        if len({channel.rate for channel in channels}) > 1:
            return None
        try:
            return Levels(channels, _without_overlap(self.turns))
        except ReadError:
            return None

    @cached_property
    def _by_level(self) -> dict[str | None, int]:
        """By `speaker_key`, the channel that the levels show to be a speaker's own."""
        found = self._levels.own_channels() if self._levels else {}
        return {speaker_key(speaker): self._microphones[position] for speaker, position in found.items()}

    @cached_property
    def _common(self) -> ChannelId:
        """The channel for speech that has none of its own."""
        if not self._is_plain_stereo or not self._levels:
            return first_microphone(self._reader.layout)
        if len(self._levels.in_use) == 1 or self._levels.cancel:
            return self._microphones[self._levels.loudest]
        return MIX


def by_speaker(option: ChannelOption) -> dict[str, str | int]:
    """The user's choice for each speaker that it names, and for `EVERYONE` else.

    >>> by_speaker(["Ann=1", "mix"]), by_speaker(0)
    ({'Ann': '1', '*': 'mix'}, {'*': 0})
    """
    if option is None:
        return {}
    if isinstance(option, Mapping):
        return {str(whom).strip(): name for whom, name in option.items()}
    if not isinstance(option, Sequence):
        return {EVERYONE: option}
    found: dict[str, str | int] = {}
    for value in [option] if isinstance(option, str) else option:
        whom, _, name = (text.strip() for text in str(value).rpartition("="))
        if found.setdefault(whom or EVERYONE, name) != name:
            raise UsageError(f"two channels are given for {whom or 'everyone'}; give one, or SPEAKER=N for each")
    return found


def plain_option(option: ChannelOption) -> str | int | dict[str, str | int] | None:
    """The option as it is recorded: one channel, or a mapping where speakers are named.

    >>> plain_option(["0"]), plain_option(["Ann=1"]), plain_option([])
    ('0', {'Ann': '1'}, None)
    """
    given = by_speaker(option)
    return given.get(EVERYONE) if given.keys() <= {EVERYONE} else given


def check_channel_option(corpus: "OpenedCorpus", option: ChannelOption) -> None:
    """Raise `UsageError` if the option names a channel that the layout lacks, or a speaker that the corpus lacks."""
    for recording in islice(corpus.recordings.values(), 1):
        SpeakerChannels(RecordingReader(recording, corpus.layout), option)
    readers = (RecordingReader(recording, corpus.layout) for recording in corpus.recordings.values())
    refuse_other_speakers(readers, [whom for whom in by_speaker(option) if whom != EVERYONE])


def refuse_other_speakers(readers: Iterable[RecordingReader], speakers: Iterable[str]) -> None:
    """Raise `UsageError` for a speaker who is in none of the recordings. They are read until all are found."""
    missing, known = {speaker_key(speaker): speaker for speaker in speakers}, dict[str, None]()
    for reader in readers:
        if not missing:
            return
        for speaker in filter(None, [*speakers_of(reader), _stand_in_speaker(reader)]):
            known[speaker] = None
            for key in _speaker_keys(reader, speaker):
                missing.pop(key, None)
    if missing:
        error = unknown("speaker", next(iter(missing.values())), known)
        raise UsageError(f"no channel can be chosen: {error}" + ("" if known else "; no speakers are named"))


def report_untold(untold: Mapping[str, Iterable[str]], rule: Rule = UNTOLD) -> list[Finding]:
    """One finding for a whole task, or none, from each recording's id and its `SpeakerChannels.untold`."""
    speakers = list(dict.fromkeys(speaker for own in untold.values() for speaker in own))
    if not speakers:
        return []
    recordings = [id for id, own in untold.items() if own]
    return [
        rule.finding(
            f"the channel of {some(speakers)} cannot be told in {some(recordings)}, so the channels are mixed, or "
            "one is taken where they cannot be; choose with --channel [SPEAKER=]N"
        )
    ]


def channel_id(reader: RecordingReader, name: str | int) -> ChannelId:
    """The channel that a name, a number or `mix` means. Raises `UsageError`."""
    names = [each.lower() for each in reader.layout.channels]
    if str(name).lower() == MIX and MIX not in names:
        return MIX
    try:
        return reader.channel_number(name)
    except UsageError:
        raise unknown("channel", str(name), [*(names or ["0", "1", "..."]), MIX]) from None


def open_channel(reader: RecordingReader, channel: ChannelId) -> "Channel":
    """The audio of a channel. The mix is of the microphones in the first one's file. Raises `ReadError`."""
    from tierwork.audio.channel import Channel

    if channel != MIX:
        file, column = reader.require(channel)
        return Channel(file, (column,))
    file, _ = reader.require(first_microphone(reader.layout))
    microphones = [reader.require(n) for n in reader.supplied_channels() if n not in laryngographs(reader.layout)]
    if any(its.path != file.path for its, _ in microphones):
        raise UsageError(
            f"the channels of {reader.recording.id} are in separate files, which are not mixed; choose one"
        )
    return Channel(file, tuple(column for _, column in microphones))


def laryngographs(layout: Layout) -> set[int]:
    """The channels that the layout names as a laryngograph's."""
    return {n for n, name in enumerate(layout.channels) if _LARYNGOGRAPH.fullmatch(name)}


def first_microphone(layout: Layout) -> int:
    """The first channel that is not a laryngograph's."""
    others = laryngographs(layout)
    return min(set(range(len(others) + 1)) - others)


def speakers_of(reader: RecordingReader) -> list[str]:
    """Everyone who has an item in a recording, or else the speaker that its name gives."""
    found = (tier.speaker_at(n) for tier in reader.annotation.tiers for n in range(len(tier)))
    return list(filter(None, dict.fromkeys(found))) or list(filter(None, [reader.speaker]))


def _stand_in_speaker(reader: RecordingReader) -> str | None:
    """The speaker id that the layout makes from a recording's attributes, for speech that names nobody."""
    template = reader.layout.stand_in_speaker
    return fill(template, reader.recording.attrs) if template else None


def _speaker_keys(reader: RecordingReader, speaker: str) -> tuple[str, str]:
    """The forms in which a user may name a speaker: with their recording, if the id holds only there, or without."""
    key = key_in(reader.recording.id, speaker) or ""
    return speaker_key(f"{reader.recording.id}/{key}"), key


def _turns_of(reader: RecordingReader) -> Turns:
    """When each speaker speaks: by the utterances, or failing those by the words, or by any labelled intervals."""
    tiers = reader.annotation.tiers
    utterances = [(each.speaker, each.start, each.end) for each in utterances_of(reader) if each.has_words]
    words = (
        (item.speaker, item.start, item.end)
        for role_tier in reader.roles.words
        for item, token in zip(tiers[role_tier.position], reader.tokens[role_tier], strict=True)
        if token.spoken and item.duration
    )
    labelled = ((item.speaker, item.start, item.end) for tier in tiers for item in tier if item.label and item.duration)
    unnamed: Turns = {}
    for items in (utterances, words, labelled):
        turns: Turns = {}
        for speaker, start, end in items:
            if start is not None and end is not None and start < end:
                turns.setdefault(speaker, []).append((start, end))
        if any(turns):
            return turns
        unnamed = unnamed or turns
    return unnamed


def _without_overlap(turns: Turns) -> Turns:
    """The stretches in which each speaks alone. One who hardly ever does keeps their whole turns."""
    speakers = list(turns)
    edges = sorted(
        (time, number, step)
        for number, spans in enumerate(turns.values())
        for start, end in spans
        for time, step in ((start, 1), (end, -1))
    )
    alone: Turns = {speaker: [] for speaker in turns}
    open_turns: dict[int, int] = {}
    for (time, number, step), (following, _, _) in pairwise(edges):
        open_turns[number] = open_turns.get(number, 0) + step
        if not open_turns[number]:
            del open_turns[number]
        if len(open_turns) == 1 and following > time:
            alone[speakers[next(iter(open_turns))]].append((time, following))
    return {
        speaker: spans if sum(end - start for start, end in spans) >= _ENOUGH_ALONE else turns[speaker]
        for speaker, spans in alone.items()
    }
