"""Filters and sound effects, at the synthesiser's rate, with full scale at 1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

RATE = 22050
Signal = NDArray[np.float64]


def samples(seconds: float) -> int:
    return round(seconds * RATE)


def band_gain(frequencies: Signal, low: float, high: float) -> Signal:
    return 1 / (1 + (low / np.maximum(frequencies, 1)) ** 12) / (1 + (frequencies / high) ** 24)


def band_pass(signal: Signal, low: float, high: float) -> Signal:
    """Filter without delay, so that labels stay in place."""
    size = 1 << (len(signal) + RATE).bit_length()
    gain = band_gain(np.fft.rfftfreq(size, 1 / RATE).astype(float), low, high)
    return np.fft.irfft(np.fft.rfft(signal, size) * gain)[: len(signal)]


def smooth(signal: Signal, seconds: float) -> Signal:
    window = np.hanning(samples(seconds))
    return np.convolve(signal, window / window.sum(), "same")


def fade(length: int, seconds: float) -> Signal:
    """A gain of 1 that rises from 0 and falls to 0 within the given time."""
    distance = np.minimum(np.arange(length), np.arange(length)[::-1])
    return np.asarray(np.minimum(distance / samples(seconds), 1))


def hiss(seconds: float, low: float, high: float, seed: int) -> Signal:
    noise = band_pass(np.random.RandomState(seed).standard_normal(samples(seconds)), low, high)
    return np.asarray(noise / noise.std())


def breath(seed: int) -> Signal:
    noise = hiss(0.36, 900, 1900, seed) + 0.5 * hiss(0.36, 2300, 4200, seed + 1)
    return 0.008 * noise * np.hanning(len(noise))


def smack(seed: int) -> Signal:
    noise = hiss(0.025, 1200, 3800, seed)
    return 0.04 * noise * np.exp(-np.arange(len(noise)) / samples(0.005)) * fade(len(noise), 0.001)


def rustle(seed: int) -> Signal:
    noise = hiss(0.45, 1500, 6500, seed)
    return 0.012 * noise * np.abs(hiss(0.45, 5, 30, seed + 1)) * fade(len(noise), 0.05)


def thud(seed: int) -> Signal:
    noise = hiss(0.4, 90, 700, seed)
    return 0.09 * noise * np.exp(-np.arange(len(noise)) / samples(0.07)) * fade(len(noise), 0.008)


def traffic(seed: int) -> Signal:
    noise = hiss(1.6, 150, 900, seed)
    return 0.012 * noise * fade(len(noise), 0.4)


def jingle(notes: list[int]) -> Signal:
    """Chimes, at MIDI note numbers."""
    time = np.arange(samples(1.3)) / RATE
    tune = np.zeros(samples(0.24) * len(notes) + len(time))
    for place, note in enumerate(notes):
        phase = 2 * np.pi * 440 * 2 ** ((note - 69) / 12) * time
        chime = np.sin(phase) * np.exp(-4 * time) + 0.3 * np.sin(3 * phase) * np.exp(-9 * time)
        tune[samples(0.24) * place :][: len(time)] += 0.12 * chime * fade(len(time), 0.006)
    return tune


Effect = Callable[[int], Signal]
"""A noise, made from a seed."""
