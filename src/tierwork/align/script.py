"""What is to be aligned: a recording's utterances, with the ways to say each of their words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tierwork.align.boundaries.labels import Boundary, Label, boundaries, read_labels
from tierwork.align.crosstalk import spans_alone, without_crosstalk
from tierwork.align.findings import NO_WORDS, NOT_ALIGNED
from tierwork.align.hmm.features import FRAME_RATE, HOP, RATE
from tierwork.align.hmm.units import GARBAGE, units_of
from tierwork.align.reductions import Reduction, reduced
from tierwork.audio.channel import Channel, ResampledChannel, resampled
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding
from tierwork.base.messages import count, excerpt
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.derived.realisation import canonical_forms
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import ChannelId, ChannelOption, SpeakerChannels
from tierwork.corpus.speakers.identity import People, speaker_key
from tierwork.corpus.utterances import Utterance, mismatch_findings, utterances_of, word_items, words_outside
from tierwork.lexicon.pronouncer import BY_RULE, Pronouncer, Pronunciation
from tierwork.model.clock import Span, to_ticks
from tierwork.phonetics.markup import Token

NOISE = Pronunciation(("spn",), (None,), ("spn",), "garbage")
"""What stands for speech without a pronunciation, as in the Montreal Forced Aligner."""
_FRAMES_A_LETTER = 2
_LOWEST_RATE = 4000
_ENOUGH_FOR_A_VOICE = 15
"""Seconds."""


class Variant(NamedTuple):
    """One way to say a word: its phones, the model's name for each, and how likely it is."""

    said: Pronunciation
    units: tuple[str, ...]
    weight: float = 1.0


class ScriptWord(NamedTuple):
    """A token to align, with the ways to say it. An `optional` one may be left out."""

    token: Token
    forms: tuple[Variant, ...]
    optional: bool = False
    position: int = 0
    """The token's position among those of its utterance."""


class Passage(NamedTuple):
    """An utterance to align, with its words and the channel that it is heard on."""

    utterance: Utterance
    words: tuple[ScriptWord, ...]
    channel: ChannelId
    person: str | None = None
    """The speaker's id in the whole corpus. A diariser's label means another person in each recording."""


@dataclass(frozen=True, slots=True)
class RawScript:
    """A recording as read, before its words are pronounced. Without `audio` there is nothing to align."""

    recording: RecordingFiles
    findings: tuple[Finding, ...]
    audio: Mapping[ChannelId, Channel] = field(default_factory=dict)
    utterances: tuple[Utterance, ...] = ()
    channels: tuple[ChannelId, ...] = ()
    """The channel of each utterance."""
    canonical: tuple[tuple[str | None, ...], ...] = ()
    """For each utterance, the pronunciations that the corpus gives for its tokens, if it gives any."""
    labels: Sequence[Sequence[Label]] = ()
    label_channels: tuple[ChannelId, ...] = ()
    """The channel of each tier of `labels`."""
    untold: tuple[str, ...] = ()
    """The speakers whose channel could not be told."""

    @property
    def speakers(self) -> dict[str | None, str | None]:
        """For each speaker's label, the first way that this recording spells it."""
        labels = dict.fromkeys(utterance.speaker for utterance in self.utterances)
        spellings = {speaker_key(label): label for label in reversed(labels) if label}
        return {label: spellings[speaker_key(label)] if label else None for label in labels}


@dataclass(frozen=True)
class Script:
    """A recording that is ready to align: its audio, and its utterances with their words pronounced."""

    id: str
    audio: Mapping[ChannelId, Channel]
    """The channels that the passages are on."""
    passages: tuple[Passage, ...]
    speakers: Mapping[str | None, str | None]
    """Each speaker of the passages, with their name in the recording's own file."""
    corrected: tuple[Boundary, ...] = ()
    """The boundaries to learn from, in order of time."""
    source: int = 0
    """0 for the corpus to align. Other corpora to learn from count on, since their speakers' names are their own."""
    alone: Mapping[ChannelId, Sequence[Span]] = field(default_factory=dict)
    """Where speakers have channels of their own, some stretches in which only each channel's speak."""

    @property
    def seconds(self) -> float:
        """The length of the recording's longest channel."""
        return max(channel.file.seconds for channel in self.audio.values())

    @property
    def rate(self) -> int:
        """The sample rate on whose grid the boundaries lie."""
        return max(channel.rate for channel in self.audio.values())

    @contextmanager
    def decoded(self) -> Iterator[dict[ChannelId, ResampledChannel]]:
        """The channels that the passages are on, at the model's rate and without crosstalk. Raises `ReadError`."""
        with ExitStack() as stack:
            needed = dict.fromkeys([*(passage.channel for passage in self.passages), *self.alone])
            channels = {channel: stack.enter_context(resampled(self.audio[channel], RATE)) for channel in needed}
            yield without_crosstalk(channels, self.alone)

    def voice(self, passage: Passage) -> str:
        """The name under which a passage is normalised with others: one speaker at one sample rate.

        Where no speaker is named, a long recording is taken for one, and the short ones together for another.
        """
        speaker = passage.person or (f"in {self.id}" if self.seconds > _ENOUGH_FOR_A_VOICE else "")
        return f"{self.source} {self.audio[passage.channel].rate} {speaker}"

    def units(self) -> set[str]:
        """Every unit that any form of any word needs."""
        forms = {id(word.forms): word.forms for passage in self.passages for word in passage.words}
        return {unit for variants in forms.values() for form in variants for unit in form.units}

    def span(self, passage: Passage) -> tuple[float, float]:
        """The passage's start and end in seconds, kept within its audio."""
        start, end, seconds = passage.utterance.start, passage.utterance.end, self.audio[passage.channel].file.seconds
        return max(0.0, start or 0.0), min(seconds, seconds if end is None else end)

    def overlapped(self, passage: Passage, frames: int) -> NDArray[np.bool_]:
        """For each of a passage's frames, whether another passage is spoken then too."""
        start, end = self.span(passage)
        marks = np.zeros(frames, bool)
        for other in np.flatnonzero((self._spans[:, 0] < end) & (self._spans[:, 1] > start)):
            if self.passages[other] is not passage:
                first, last = np.rint((self._spans[other] - start) * FRAME_RATE).astype(int)
                marks[max(0, first) : last] = True
        return marks

    @cached_property
    def _spans(self) -> NDArray[np.float64]:
        """The start and end of each passage."""
        return np.array([self.span(passage) for passage in self.passages])

    def extent(self, audio: ResampledChannel, passage: Passage) -> tuple[int, int]:
        """The passage's first sample at the model's rate, and its number of frames."""
        first, last = (to_ticks(time, RATE) for time in self.span(passage))
        return first, max(0, min(last, audio.frames) - first) // HOP


def read_raw_script(layout: Layout, channel: ChannelOption, recording: RecordingFiles) -> RawScript:
    """Read a recording's utterances and find their audio."""
    return _raw_script(RecordingReader(recording, layout), channel, ())


def read_corrected(
    layout: Layout, channel: ChannelOption, alphabet: str | None, recording: RecordingFiles
) -> RawScript:
    """Read a recording with its phone labels. One that has none is of no use, and is not checked for faults."""
    reader = RecordingReader(recording, layout)
    if labels := read_labels(reader, alphabet):
        return _raw_script(reader, channel, labels)
    return RawScript(recording, tuple(reader.assembly.unread))


def _raw_script(reader: RecordingReader, channel: ChannelOption, labels: Sequence[Sequence[Label]]) -> RawScript:
    """Collect a recording's utterances, the channels that they are on, and the faults found on the way."""
    utterances = tuple(utterance for utterance in utterances_of(reader) if utterance.has_words)
    recording, faults = reader.recording, mismatch_findings(reader, utterances)
    if left := words_outside(reader, utterances)[0]:
        faults.append(
            NO_WORDS.finding(f"{count(left, 'word')} in no utterance cannot be aligned", recording=recording.id)
        )
    elif not (utterances or labels or is_unusable(recording, reader.layout)):
        faults.append(NO_WORDS.finding(_why_no_words(reader), recording=recording.id))
    speaker_channels = SpeakerChannels(reader, channel)
    channels = tuple(speaker_channels.of(each.speaker, each.start, each.end) for each in utterances)
    middles = (tier[len(tier) // 2] for tier in labels)
    label_channels = tuple(speaker_channels.of(None, label.start, label.end) for label in middles)
    try:
        audio = {
            each: _usable(speaker_channels.open(each), recording) for each in dict.fromkeys(channels + label_channels)
        }
    except ReadError as error:
        faults, audio = [*faults, replace(error.finding, severity="error")], {}
    findings = (*(found for found in reader.findings(all_signals=False) if found.severity != "note"), *faults)
    canonical = tuple(_canonical(reader, utterances))
    return RawScript(
        recording, findings, audio, utterances, channels, canonical, labels, label_channels, speaker_channels.untold
    )


def _usable(channel: Channel, recording: RecordingFiles) -> Channel:
    """Return the channel, or raise `ReadError` if its sample rate is too low for aligning."""
    if channel.rate < _LOWEST_RATE:
        message = f"at {channel.rate} Hz, the audio holds too little of speech; {_LOWEST_RATE} Hz is the least"
        raise ReadError(NOT_ALIGNED.finding(message, channel.file.path, recording=recording.id))
    return channel


def _why_no_words(reader: RecordingReader) -> str:
    """Say that there is nothing to align, and which tiers the user may have meant."""
    roles = reader.roles
    read = {part.position for part in (*roles.utterances, *roles.words, *roles.phones)}
    names = [
        tier.name
        for position, tier in enumerate(reader.annotation.tiers)
        if position not in read and any(character.isalpha() for label in tier.labels for character in label)
    ]
    if not names:
        return "there are no words to align"
    some = ", ".join(map(excerpt, names[:8])) + (", …" if len(names) > 8 else "")
    return f"there are no words to align, but there is text in {some}; name the speech with --role utterances=TIER"


def _canonical(reader: RecordingReader, utterances: Sequence[Utterance]) -> Iterator[tuple[str | None, ...]]:
    """For each utterance, the corpus's pronunciation of each token, or nothing where it gives none."""
    words, canonical = reader.roles.words, reader.roles.canonical
    if len(words) != 1 or not canonical:
        yield from (() for _ in utterances)
        return
    forms = canonical_forms(reader, words[0], canonical[0])
    for utterance, items in zip(utterances, word_items(reader, words[0], utterances), strict=True):
        yield () if utterance.mismatch or len(items) != len(utterance.tokens) else tuple(forms[item] for item in items)


class ScriptWriter:
    """Turns raw scripts into scripts by pronouncing their words, and counts the words that no lexicon has."""

    def __init__(self, pronouncer: Pronouncer, reductions: Sequence[Reduction] = ()) -> None:
        self.by_rule: Counter[str] = Counter()
        self.unknown: Counter[str] = Counter()
        self._pronouncer, self._reductions = pronouncer, tuple(reductions)
        self._known: dict[tuple[str | None, Token, str | None], tuple[Variant, ...]] = {}

    def script(self, raw: RawScript, people: People, source: int = 0) -> Script:
        """Pronounce the words of a raw script, which must have audio."""
        spoken = [token.label for utterance in raw.utterances for token in utterance.tokens if token.spoken]
        pronouncer = self._pronouncer.speaking(raw.recording.attrs.get("language"), spoken)
        passages = tuple(
            Passage(
                utterance,
                tuple(self._words(pronouncer, utterance.tokens, given)),
                channel,
                people.id_of(raw.recording.id, utterance.speaker) if utterance.speaker else None,
            )
            for utterance, given, channel in zip(raw.utterances, raw.canonical, raw.channels, strict=True)
        )
        unknown = [word.forms[0].said == NOISE for passage in passages for word in passage.words if word.token.spoken]
        if raw.labels and 2 * sum(unknown) >= len(unknown):
            passages = tuple(map(_passage_of_phones, raw.labels, raw.label_channels))
        corrected = tuple(sorted(each for labels in raw.labels for each in boundaries(labels)))
        script = Script(raw.recording.id, raw.audio, passages, raw.speakers, corrected, source)
        if len(raw.audio) == 1:
            return script
        turns = [(passage.channel, script.span(passage)) for passage in passages]
        return replace(script, alone=spans_alone([(channel, span) for channel, span in turns if span[0] < span[1]]))

    def _words(
        self, pronouncer: Pronouncer, tokens: Sequence[Token], given: Sequence[str | None]
    ) -> Iterator[ScriptWord]:
        """The tokens that make a sound, each with its forms. `given` has the corpus's own pronunciations."""
        for position, token in enumerate(tokens):
            if token.spoken:
                key = (pronouncer.language, token, given[position] if given else None)
                if key not in self._known:
                    self._known[key] = self._forms(pronouncer, *key[1:])
                source = self._known[key][0].said.source
                if source == NOISE.source:
                    self.unknown[token.text] += 1
                elif source in BY_RULE:
                    self.by_rule[token.text] += 1
                yield ScriptWord(token, self._known[key], False, position)
            elif token.type in ("hesitation", "speaker_noise", "unclear") and token.label not in ("((", "))"):
                yield ScriptWord(token, (_garbage(4),), token.type == "speaker_noise", position)

    def _forms(self, pronouncer: Pronouncer, token: Token, given: str | None) -> tuple[Variant, ...]:
        """The ways to say a word: as `given` or else as the pronouncer does, with their reductions."""
        stated = pronouncer.read(given) if given else None
        variants = (stated,) if stated and stated.phones else pronouncer.pronounce(token.label)
        weights = {said: 1 / len(variants) for said in variants}
        for said in variants:
            for shorter, weight in reduced(said, self._reductions, pronouncer):
                weights.setdefault(shorter, weight / len(variants))
        forms: dict[tuple[str, ...], Variant] = {}
        for said, weight in weights.items():
            units = units_of(said.labels, pronouncer.alphabet)
            forms.setdefault(units, Variant(said, units, weight))
        if not forms or token.type == "mispronounced":
            return (*forms.values(), _garbage(len(token.text)))
        return tuple(forms.values())


def _passage_of_phones(labels: Sequence[Label], channel: ChannelId) -> Passage:
    """A passage made from phone labels alone, for where the words are missing or unknown.

    Each run of phones between two pauses stands as a word, or as several if it is long.
    """
    runs: list[list[str]] = []
    for n, label in enumerate(labels):
        if not n or label.start > labels[n - 1].end or len(runs[-1]) == 20:
            runs.append([])
        runs[-1].append(label.unit)
    forms = (Variant(Pronunciation(run, (None,) * len(run), run, "labels"), run) for run in map(tuple, runs))
    return Passage(Utterance((), None), tuple(ScriptWord(Token("", "word"), (form,)) for form in forms), channel)


def _garbage(letters: int) -> Variant:
    """Make a stand-in pronunciation that fits any sound, for an unknown word of so many letters.

    Each unit lasts a frame or more, so that a long word cannot be squeezed out by its neighbours.
    """
    return Variant(NOISE, (GARBAGE,) * min(30, 2 + _FRAMES_A_LETTER * letters))
