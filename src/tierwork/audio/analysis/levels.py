"""Comparing the levels of a recording's channels: which are empty, whether they cancel, and who speaks on which.

Only short excerpts are read, so the cost hardly grows with the recording's length. See docs/guides/channels.md.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import ceil
from typing import NamedTuple

import numpy as np

from tierwork.audio.channel import Channel
from tierwork.audio.handle import AudioFile, Samples
from tierwork.audio.samples import as_dtype
from tierwork.model.clock import Span, to_ticks

_FRAME_SECONDS, _EXCERPT_SECONDS = 0.05, 1.0
_EXCERPTS_OF_A_SPEAKER, _EXCERPTS_OF_ALL = 60, 240
_ZERO = 1e-11
"""The power that stands for digital silence."""

# All of these are in dB.
_STEADY = 8
"""Hiss and hum stay within this range."""
_AUDIBLE = 12
"""Speech rises at least so far above a channel's background."""
_NEARER = 4
"""A speaker is so much louder on their own channel, once the gains are made equal."""
_LOUDER = 10
"""The same, where the gains cannot be estimated."""
_USUAL_CROSSTALK = 15
"""Speech that is this much weaker on another channel needs no difference in gain to explain it."""


class Excerpts(NamedTuple):
    """The level of each channel in short frames."""

    levels: Samples
    """In dB, shaped (frames, channels)."""
    excerpt: Samples
    """For each frame, the number of its excerpt."""


class Levels:
    """The levels of some channels in each speaker's turns, and throughout. Channels are named by their position.

    `turns` should be free of other speakers, as far as that is possible. Those under None are nobody's in particular.
    Raises `ReadError`.
    """

    def __init__(self, channels: Sequence[Channel], turns: Mapping[str | None, Sequence[Span]]) -> None:
        seconds = min(channel.file.seconds for channel in channels)
        wanted: list[tuple[Span, str | None]] = [(span, None) for span in _spread([(0, seconds)], _EXCERPTS_OF_ALL)]
        for speaker, spans in turns.items():
            inside = [(max(0.0, start), min(end, seconds)) for start, end in spans]
            most = _EXCERPTS_OF_A_SPEAKER if speaker else 4 * _EXCERPTS_OF_ALL
            wanted += [(span, speaker) for span in _spread(inside, most)]
        wanted.sort(key=lambda pair: pair[0])

        self._products = np.zeros((len(channels), len(channels)))
        """The sums of the products of each two channels' samples."""
        found: dict[str | None, list[Samples]] = {}
        for (_, speaker), frames in zip(wanted, _frames(channels, [span for span, _ in wanted]), strict=True):
            if frames.size:
                flat = frames.reshape(len(channels), -1)
                self._products += flat @ flat.T
                found.setdefault(speaker, []).append(10 * np.log10(np.square(frames).mean(axis=2).T + _ZERO))
        everything = [levels for own in found.values() for levels in own] or [np.zeros((1, len(channels)))]
        self._background, self._peak = np.percentile(np.concatenate(everything), [5, 100], axis=0)
        # A channel of hiss may start with a few zeros, or have a stretch of them.
        self._usual = np.percentile(np.concatenate(everything), 20, axis=0)
        self._speech = {speaker: self._louder_half(own) for speaker, own in found.items() if speaker}

    @property
    def in_use(self) -> list[int]:
        """The channels that are not empty. One with only hiss or hum is empty, unless none has more."""
        below_loudest, ranges = self._peak.max() - self._peak, self._peak - self._usual
        has_speech = ranges.max() >= _STEADY + _AUDIBLE
        empty = (below_loudest > 60) | ((ranges < _STEADY) & (has_speech | (below_loudest > 20)))
        return np.flatnonzero(~empty).tolist()

    @property
    def loudest(self) -> int:
        """The channel in use that has most power; the first of those within 1 dB of it."""
        power = self._products.diagonal()
        return next(n for n in self.in_use if power[n] >= 0.8 * power[self.in_use].max())

    @property
    def cancel(self) -> bool:
        """Whether the channels' sum has under half the power that unrelated channels would give it."""
        return bool(self._products.sum() < 0.5 * self._products.trace())

    @property
    def are_copies(self) -> bool:
        """Whether all channels hold one signal, so that nothing is gained by choosing among them."""
        power = self._products.diagonal()
        return bool((np.square(self._products) >= 0.998 * np.outer(power, power)).all())

    def own_channels(self) -> dict[str, int]:
        """The channel of each speaker for whom the levels tell one."""
        found = {speaker: self._own_channel(speaker) for speaker in self._speech}
        return {speaker: channel for speaker, channel in found.items() if channel is not None}

    def is_heard(self, speaker: str | None, channel: int) -> bool:
        """Whether a speaker can be heard on a channel.

        False if a channel is empty, or has only its background in turns that another channel has speech in.
        """
        if channel not in self.in_use:
            return False
        if speaker is None or speaker not in self._speech:
            return True
        rise = np.percentile(self._speech[speaker].levels, 95, axis=0) - self._usual
        return bool(rise[channel] >= _STEADY / 2 or rise.max() < _STEADY + _AUDIBLE)

    def _louder_half(self, excerpts: Sequence[Samples]) -> Excerpts:
        """The frames in which a speaker most likely speaks."""
        levels = np.concatenate(excerpts)
        numbers = np.repeat(np.arange(len(excerpts)), [len(each) for each in excerpts])
        rise = (levels - self._background).max(axis=1)
        chosen = rise >= max(np.median(rise), min(_AUDIBLE, rise.max() - _STEADY))
        return Excerpts(levels[chosen], numbers[chosen])

    def _own_channel(self, speaker: str) -> int | None:
        """The channel on which a speaker is clearly loudest, or None if there is none or it changes."""
        speech = self._speech[speaker]
        rise = np.median(speech.levels, axis=0) - self._background
        enough = min(_AUDIBLE, rise[self.in_use].max() - _STEADY)
        audible = [n for n in self.in_use if rise[n] >= enough]
        best = set(audible)
        for one, other in combinations(audible, 2):
            gain, margin = self._gain_difference(one, other)
            lead = self._balance(speaker, one, other) - gain
            if abs(lead) >= margin:
                best.discard(other if lead > 0 else one)
        if not best or len(best) == len(self.in_use) > 1:
            return None
        own = max(sorted(best), key=lambda n: rise[n])
        others = (n for n in self.in_use if n not in best)
        return None if any(self._changes_channel(speech, own, other) for other in others) else own

    def _balance(self, speaker: str, one: int, other: int) -> float:
        """By how many dB a speaker is usually louder on one channel than on the other."""
        levels = self._speech[speaker].levels
        return float(np.median(levels[:, one] - levels[:, other]))

    def _gain_difference(self, one: int, other: int) -> tuple[float, float]:
        """By how much one channel's gain exceeds the other's, and the lead beyond it that shows a speaker's channel.

        Gain shifts every speaker's balance alike, so it lies between the balances of speakers on either channel.
        """
        balances = [self._balance(speaker, one, other) for speaker in self._speech]
        low, high = min(balances), max(balances)
        if high - low < 2 * _NEARER:
            return 0.0, _LOUDER
        crosstalk = min((high - low) / 2, _USUAL_CROSSTALK)
        return min(max(0.0, low + crosstalk), high - crosstalk), _NEARER

    def _changes_channel(self, speech: Excerpts, own: int, other: int) -> bool:
        """Whether some of the turns are on the other channel, as when two people go under one name.

        `own` and `other` are the numbers of the two channels.
        """
        gain, margin = self._gain_difference(own, other)
        lead = speech.levels[:, own] - speech.levels[:, other] - gain
        is_heard = speech.levels[:, other] - self._background[other] >= _AUDIBLE
        frames = np.bincount(speech.excerpt)
        against = np.bincount(speech.excerpt, weights=(lead <= -margin) & is_heard)
        share = frames[2 * against > frames].sum() / frames.sum()
        return bool(share > (0.25 if len(self._speech) > 1 else 0.05))


def _spread(spans: Sequence[Span], most: int) -> list[Span]:
    """The spans cut into excerpts, of which at most so many are taken, at even steps."""
    usable = np.array([span for span in spans if span[1] - span[0] >= _FRAME_SECONDS]).reshape(-1, 2)
    counts = np.array([ceil((end - start) / _EXCERPT_SECONDS) for start, end in usable], int)
    total, before = counts.sum(), counts.cumsum() - counts
    excerpts = []
    for number in np.linspace(0, total - 1, min(most, total)).round():
        span = np.searchsorted(before, number, side="right") - 1
        start, end = usable[span]
        length = (end - start) / counts[span]
        start += (number - before[span]) * length
        excerpts.append((float(start), float(start + length)))
    return excerpts


def _frames(channels: Sequence[Channel], spans: Sequence[Span]) -> Iterator[Samples]:
    """For each span, its samples without their offset, shaped (channels, frames, samples of a frame)."""
    files = {channel.file.path: channel.file for channel in channels}
    size = max(2, round(_FRAME_SECONDS * channels[0].rate))
    for excerpts in zip(*(_excerpts(file, spans) for file in files.values()), strict=True):
        by_path, number = dict(zip(files, excerpts, strict=True)), min(map(len, excerpts)) // size
        columns = [by_path[channel.file.path][: number * size, channel.columns[0]] for channel in channels]
        samples = np.nan_to_num(as_dtype(np.stack(columns), "float64"), copy=False, posinf=0, neginf=0)
        frames = samples.clip(-1e5, 1e5).reshape(len(channels), number, size)
        yield frames - frames.mean(axis=2, keepdims=True)


def _excerpts(file: AudioFile, spans: Sequence[Span]) -> Iterator[Samples]:
    """The samples of spans that are in order of their starts. A file that cannot seek is decoded once."""
    ranges = [(to_ticks(start, file.rate), to_ticks(end, file.rate)) for start, end in spans]
    if file.seekable:
        yield from (file.read(first, last)[0] for first, last in ranges)
        return
    blocks = file.blocks(0, None, [])
    held, end = np.empty((0, file.channels), file.exact_dtype), 0
    for first, last in ranges:
        while end < last and (block := next(blocks, None)) is not None:
            held = np.concatenate([held[max(0, first - end + len(held)) :], block])
            end += len(block)
        start = end - len(held)
        yield as_dtype(held[first - start : last - start], "float32")
