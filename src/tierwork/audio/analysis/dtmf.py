"""Telephone keys (DTMF) in audio: two steady tones, one for the key's row and one for its column."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tierwork.audio.handle import Samples
from tierwork.audio.samples import as_dtype

RATE = 8000
KEYS = "123A456B789C*0#D"
ROWS = (697, 770, 852, 941)
COLUMNS = (1209, 1336, 1477, 1633)

_FRAME, _HOP, _FFT = 160, 40, 256
_WINDOW = np.hanning(_FRAME + 2)[1:-1].astype(np.float32)
_BIN = RATE / _FFT
_BAND = slice(round(200 / _BIN), round(3600 / _BIN))
_LOBE = np.arange(-2, 3)
_DRIFT = 0.025
"""Receivers must take tones that are 1.5% off, and refuse those that are 3.5% off."""
_FAINTEST = 10 ** (-54 / 20)
_TWIST = 10 ** (13 / 20)
"""How many times stronger one tone may be than the other."""
_BRIDGED = 5
"""Hops from one frame of a key to its next: a drop-out of 10 ms is within a press, and a pause of 40 ms parts two."""


class _Evidence(NamedTuple):
    """What some frames must show to count as a key.

    A voice can put two harmonics on a key's tones, but has others too, and cannot hold them still.
    """

    frames: int
    share: float
    """The two tones' share of the power."""
    wavering: float
    """How far the tones' frequencies vary, in Hz."""
    rival: float
    """The power of the highest other peak, over that of the weaker tone."""


_CLEAN = _Evidence(6, 0.85, 4, 0.25)
_IN_NOISE = _Evidence(12, 0.5, 6, 0.15)
_UNDER_SPEECH = _Evidence(18, 0.55, 2, np.inf)
_HELD_LONG = _Evidence(24, 0.45, 5, 1)
_DISTORTED = _Evidence(40, 0.45, 2, np.inf)


class Press(NamedTuple):
    """A key, and the seconds that hold all of its tones. They reach up to 25 ms beyond them on either side."""

    key: str
    start: float
    end: float


@dataclass(slots=True)
class _Run:
    """Frames that look like one key."""

    key: int
    first: int
    last: int
    measures: list[list[float]] = field(default_factory=list)
    """For each frame the tones' amplitude, their share of the power, their rival, and their two frequencies."""

    def is_press(self) -> bool:
        """Whether the frames meet any of the standards of evidence for a key."""
        if len(self.measures) < _CLEAN.frames:
            return False
        measures = np.array(self.measures)
        measures = measures[measures[:, 0] > 0.6 * np.median(measures[:, 0])]
        (share, rival), pitches = np.median(measures[:, 1:3], axis=0), measures[:, 3:]
        wavering = np.median(np.abs(pitches - np.median(pitches, axis=0)), axis=0).max()
        return any(
            len(measures) >= due.frames and share >= due.share and wavering <= due.wavering and rival <= due.rival
            for due in (_CLEAN, _IN_NOISE, _UNDER_SPEECH, _HELD_LONG, _DISTORTED)
        )


class Detector:
    """Finds the keys in one channel at `RATE`. How the signal is cut into blocks makes no difference.

    >>> turns = 2 * np.pi * np.arange(800) / 8000
    >>> Detector().feed(np.pad(0.2 * np.sin(770 * turns) + 0.2 * np.sin(1336 * turns), 4000))
    [Press(key='5', start=0.485, end=0.615)]
    """

    def __init__(self) -> None:
        self._rest = np.empty(0, np.float32)
        self._frames = 0
        self._runs: dict[int, _Run] = {}
        """By key, in the order of their last frames. A frame that is taken for another key ends no run."""

    def feed(self, samples: Samples) -> list[Press]:
        """The presses that are over by the end of these samples."""
        self._rest = np.concatenate([self._rest, np.nan_to_num(as_dtype(samples, "float32")).clip(-8, 8)])
        if len(self._rest) < _FRAME:
            return []
        frames = sliding_window_view(self._rest, _FRAME)[::_HOP]
        presses = []
        for at, key, measures in zip(*_candidates(frames), strict=True):
            frame = self._frames + at
            presses += self._close_runs(frame)
            run = self._runs.pop(key, None) or _Run(key, frame, frame)
            run.last, self._runs[key] = frame, run
            run.measures.append(measures)
        self._frames += len(frames)
        self._rest = self._rest[len(frames) * _HOP :]
        return presses + self._close_runs(self._frames)

    def finish(self) -> list[Press]:
        """The press that the signal ends in, if any."""
        end = (self._frames * _HOP + len(self._rest)) / RATE
        return [press._replace(end=min(press.end, end)) for press in self._close_runs(self._frames + _BRIDGED)]

    def _close_runs(self, frame: int) -> list[Press]:
        """Close the runs that can no longer go on at a frame."""
        over = [self._runs.pop(run.key) for run in list(self._runs.values()) if frame - run.last > _BRIDGED]
        return [
            Press(KEYS[run.key], max(0, run.first - 1) * _HOP / RATE, ((run.last + 1) * _HOP + _FRAME) / RATE)
            for run in over
            if run.is_press()
        ]


def _candidates(frames: Samples) -> tuple[list[int], list[int], list[list[float]]]:
    """The frames that look like a key: their positions, their keys, and their measures."""
    spectrum = np.fft.rfft(frames * _WINDOW, _FFT)
    power = spectrum.real**2 + spectrum.imag**2 + 1e-20
    row, low, low_power = _strongest(power, ROWS)
    column, high, high_power = _strongest(power, COLUMNS)
    share = (low_power + high_power) / power[:, _BAND].sum(axis=1)
    weaker, stronger = np.sqrt(np.sort([low_power, high_power], axis=0) * 4 / (_FFT * (_WINDOW**2).sum()))
    fits = (row >= 0) & (column >= 0) & (share >= 0.3) & (weaker >= _FAINTEST) & (stronger <= _TWIST * weaker)
    at = np.flatnonzero(fits)
    measures = stronger[at], share[at], _rival(power[at], low[at], high[at]), low[at], high[at]
    return at.tolist(), (4 * row + column)[at].tolist(), np.stack(measures, axis=1).tolist()


def _rival(power: Samples, low: Samples, high: Samples) -> Samples:
    """For each frame, the power of the highest peak away from the two tones, over that of the weaker tone."""
    hertz = _BIN * np.arange(_BAND.start, _BAND.stop)
    near = [np.abs(hertz - tone[:, None]) < 3 * _BIN for tone in (low, high)]
    first, second, other = ((power[:, _BAND] * part).max(axis=1) for part in (*near, ~(near[0] | near[1])))
    return np.asarray(other / np.minimum(first, second))


def _strongest(power: Samples, tones: tuple[int, ...]) -> tuple[Samples, Samples, Samples]:
    """For each frame's highest peak near the `tones`: which of them it is or -1, its frequency, and its power."""
    first, last = int(0.96 * tones[0] / _BIN), int(1.04 * tones[-1] / _BIN) + 1
    peak = first + power[:, first : last + 1].argmax(axis=1)
    lobe = np.take_along_axis(power, peak[:, None] + _LOBE, axis=1)
    before, top, after = np.log(lobe[:, 1:4]).T
    hertz = _BIN * (peak + 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-6))
    drifts = np.abs(hertz[:, None] / np.array(tones) - 1)
    return np.where(drifts.min(axis=1) <= _DRIFT, drifts.argmin(axis=1), -1), hertz, lobe.sum(axis=1)
