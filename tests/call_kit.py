"""Telephone calls for tests: key tones, and noise that stands for speech."""

import numpy as np

from tierwork.audio.analysis.dtmf import RATE, Detector
from tierwork.audio.samples import resample

PAD = ["123A", "456B", "789C", "*0#D"]


def tone(key, seconds=0.1, *, rate=8000, drift=1.0, twist=1.0, level=0.15):
    row = next(n for n, keys in enumerate(PAD) if key in keys)
    low, high = (697, 770, 852, 941)[row], (1209, 1336, 1477, 1633)[PAD[row].index(key)]
    phase = 2 * np.pi * drift * np.arange(round(seconds * rate)) / rate
    return level * (np.sin(low * phase) + twist * np.sin(high * phase))


def quiet(seconds, rate=8000):
    return np.zeros(round(seconds * rate))


def call(*script, rate=8000, seed=0):
    """A string is a key, and a number is so many seconds of noise that dies away."""
    rng = np.random.default_rng(seed)
    sounds = [
        tone(part, rate=rate) if isinstance(part, str) else rng.normal(0, np.linspace(0.1, 0.005, round(part * rate)))
        for part in script
    ]
    return np.concatenate(sounds)


def find_keys(samples, rate):
    """The presses in one channel of any rate."""
    detector = Detector()
    return detector.feed(resample(samples, rate, RATE)) + detector.finish()
