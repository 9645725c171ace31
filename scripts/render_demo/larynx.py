"""Glottal pulses, found in the synthesiser's voice from the phase of its fundamental."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from signals import RATE, Signal, band_gain, band_pass, smooth


def typical_pitch(sound: Signal) -> float:
    """In Hz, from the autocorrelation of a whole sentence."""
    correlation = np.fft.irfft(np.abs(np.fft.rfft(band_pass(sound, 60, 500), 2 * len(sound))) ** 2)
    shortest = RATE // 300
    return RATE / (shortest + int(np.argmax(correlation[shortest : RATE // 70])))


def glottal_pulses(sound: Signal, voiced: NDArray[np.bool_]) -> list[Signal]:
    """The stretches of voicing, each as the times of its pulses in seconds."""
    pitch = typical_pitch(sound * voiced)
    frequencies = np.fft.fftfreq(len(sound), 1 / RATE).astype(float)
    # The band ends low, to keep out the second harmonic when the voice falls at the end of a sentence.
    fundamental = np.fft.ifft(np.fft.fft(sound) * band_gain(frequencies, 0.6 * pitch, 1.2 * pitch))
    # So narrow a band rings. Measure again over a few periods, along the course that it found.
    course = np.exp(1j * np.cumsum(smooth(np.gradient(np.unwrap(np.angle(fundamental))), 0.04)))
    fundamental = course * smooth(sound * voiced / course, 2.6 / pitch)
    strength = np.abs(fundamental)
    # Turn the phase so that it is zero where each period's energy lies.
    energy = smooth(sound**2, 0.001) * voiced
    phase = np.angle(fundamental * np.conj(np.sum(energy * np.exp(1j * np.angle(fundamental)))))
    heard = voiced & (smooth(np.abs(sound), 0.008) > 1e-3) & (strength > 0.01 * np.median(strength[voiced]))
    before = np.flatnonzero((phase[:-1] < 0) & (phase[1:] >= 0) & (np.diff(phase) < 1) & heard[:-1])
    times = (before - phase[before] / np.diff(phase)[before]) / RATE
    periods = np.diff(times) * pitch
    breaks = [0, *np.flatnonzero((periods < 0.55) | (periods > 1.6)) + 1, len(times)]
    return [times[first:last] for first, last in pairwise(breaks) if last - first >= 3]


def pitch_near(pulses: list[Signal], time: float) -> float:
    """In Hz, over the five periods nearest to a time."""
    starts = np.concatenate([stretch[:-1] for stretch in pulses])
    periods = np.concatenate([np.diff(stretch) for stretch in pulses])
    return float(1 / np.median(periods[np.argsort(np.abs(starts - time))[:5]]))
