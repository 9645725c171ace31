"""Spectrograms as phoneticians read them: a Gaussian window, and high frequencies lifted."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tierwork.audio.handle import Samples

WIDE = 0.005
"""The window, in seconds, that shows formants."""

_AT_ONCE = 1 << 21


def frames_at(samples: Samples, centres: Samples, length: int) -> Samples:
    """A row of `length` samples around each of the positions `centres`, with silence beyond the ends.

    >>> frames_at(np.array([1, 2, 3, 4]), np.array([0, 2]), 3).tolist()
    [[0, 1, 2], [2, 3, 4]]
    """
    firsts = np.rint(centres).astype(np.int64) - length // 2
    if not len(firsts):
        return np.empty((0, length), samples.dtype)
    low, high = int(firsts.min()), int(firsts.max()) + length
    stretch = np.zeros(high - low, samples.dtype)
    inside = samples[max(low, 0) : max(high, 0)]
    stretch[max(-low, 0) :][: len(inside)] = inside
    return sliding_window_view(stretch, length)[firsts - low]


def spectrogram(
    samples: Samples, rate: int, times: Samples, *, ceiling: float, bands: int = 200, window: float = WIDE
) -> Samples:
    """Levels in dB at `times` seconds, shaped (times, bands), for one channel of floats.

    The bands are equally wide, from 0 to `ceiling` Hz. A full-scale sine at 1 kHz has 0 dB, and higher ones gain 6 dB
    an octave. `window` is the effective length, as in Praat: each frame takes in twice as much.
    """
    length = max(4, round(2 * window * rate))
    size = 1 << (max(length, round(bands * rate / ceiling)) - 1).bit_length()
    shape = np.exp(-48 * np.linspace(-0.5, 0.5, length) ** 2)
    shape = (2 * shape / shape.sum()).astype("float32")
    frequencies = (np.arange(bands) + 0.5) * ceiling / bands
    bins = np.minimum(np.rint(frequencies * size / rate).astype(int), size // 2)
    levels = np.empty((len(times), bands), "float32")
    step = max(1, _AT_ONCE // size)
    for first in range(0, len(times), step):
        frames = frames_at(samples, times[first : first + step] * rate, length)
        levels[first : first + step] = np.abs(np.fft.rfft(frames * shape, size)[:, bins])
    return np.asarray(20 * np.log10(levels * (frequencies / 1000).astype("float32") + 1e-10))
