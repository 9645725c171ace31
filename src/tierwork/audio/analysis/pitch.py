"""A pitch track by autocorrelation, after Boersma (1993), with Praat's default costs."""

import numpy as np

from tierwork.audio.analysis.spectrum import frames_at
from tierwork.audio.handle import Samples
from tierwork.audio.samples import resample

_RATE = 16_000
_CANDIDATES = 6
_FRAMES_AT_ONCE = 1000
_SILENCE, _VOICING = 0.03, 0.45
_OCTAVE, _OCTAVE_JUMP, _VOICING_CHANGE = 0.01, 0.35, 0.14


def pitch_track(
    samples: Samples,
    rate: int,
    *,
    step: float = 0.01,
    floor: float = 65.0,
    ceiling: float = 550.0,
    peak: float | None = None,
) -> Samples:
    """The f0 in Hz of one channel of floats at 0, `step`, 2 `step`... seconds; NaN where it is unvoiced.

    Silence is judged against `peak`: for an excerpt, give the whole recording's largest amplitude.

    >>> tone = np.sin(2 * np.pi * 220 * np.arange(4000) / 8000)
    >>> round(float(pitch_track(tone, 8000)[25]))
    220
    """
    if not len(samples):
        return np.empty(0)
    centres = np.arange(0, len(samples) / rate, step) * _RATE
    signal = resample(samples.astype("float32"), rate, _RATE)
    peak = peak or float(np.abs(samples - samples.mean()).max()) or 1.0
    found = [
        _candidates(frames_at(signal, centres[n : n + _FRAMES_AT_ONCE], round(3 * _RATE / floor)), floor, ceiling, peak)
        for n in range(0, len(centres), _FRAMES_AT_ONCE)
    ]
    frequencies, strengths = map(np.concatenate, zip(*found, strict=True))
    return frequencies[np.arange(len(centres)), _best_path(frequencies, strengths, 0.01 / step)]


def _autocorrelation(frames: Samples, lags: int) -> Samples:
    """Each frame's autocorrelation at so many lags, scaled to 1 at lag 0."""
    size = 1 << (frames.shape[-1] + lags).bit_length()
    products = np.fft.irfft(np.abs(np.fft.rfft(frames, size)) ** 2, size)[..., :lags]
    return np.asarray(products / np.maximum(products[..., :1], 1e-20))


def _candidates(frames: Samples, floor: float, ceiling: float, peak: float) -> tuple[Samples, Samples]:
    """For each frame, frequencies and their strengths. The first is NaN, and stands for no voicing."""
    length, lags = frames.shape[1], int(_RATE / floor) + 2
    window = np.hanning(length).astype("float32")
    frames = (frames - frames.mean(axis=1, keepdims=True)) * window
    likeness = _autocorrelation(frames, lags) / _autocorrelation(window, lags)
    before, here, after = likeness[:, :-2], likeness[:, 1:-1], likeness[:, 2:]
    is_top = (here > before) & (here >= after)
    shift = np.divide(after - before, 2 * ((here - before) + (here - after)), out=np.zeros_like(here), where=is_top)
    frequency = _RATE / (np.arange(1, lags - 1) + shift)
    height = here + (after - before) * shift / 4
    height = np.where(height > 1, 1 / np.maximum(height, 1), height)
    fits = is_top & (frequency >= floor) & (frequency <= ceiling) & (height > _VOICING / 2)
    strength = np.where(fits, height - _OCTAVE * np.log2(ceiling / frequency), -np.inf)
    best = np.argsort(-strength, axis=1, kind="stable")[:, :_CANDIDATES]

    loudness = np.abs(frames[:, length // 3 : -length // 3]).max(axis=1, keepdims=True) / peak
    unvoiced = _VOICING + np.maximum(0, 2 - loudness * (1 + _VOICING) / _SILENCE)
    return (
        np.hstack([np.full_like(unvoiced, np.nan), np.take_along_axis(frequency, best, 1)]),
        np.hstack([unvoiced, np.take_along_axis(strength, best, 1)]),
    )


def _best_path(frequencies: Samples, strengths: Samples, weight: float) -> list[int]:
    """The candidate of each frame that makes the strongest track, less what its jumps cost."""
    octaves = np.log2(frequencies)
    costs = weight * _OCTAVE_JUMP * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    costs[:, 0, :] = costs[:, :, 0] = weight * _VOICING_CHANGE
    costs[:, 0, 0] = 0
    score, came_from = strengths[0].astype(float), []
    for cost, strength in zip(costs, strengths[1:], strict=True):
        options = score - cost
        came_from.append(options.argmax(axis=1))
        score = options.max(axis=1) + strength
    path = [int(score.argmax())]
    for choices in reversed(came_from):
        path.append(int(choices[path[-1]]))
    return path[::-1]
