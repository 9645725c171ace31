"""The outline of a waveform: the lowest and the highest sample in each stretch."""

from collections.abc import Iterable

import numpy as np

from tierwork.audio.handle import Samples
from tierwork.audio.samples import as_dtype


def peaks(samples: Samples, columns: int) -> Samples:
    """The extremes of `columns` equal stretches, shaped (columns, 2); fewer if there are fewer samples.

    `samples` is one channel, or itself an outline.

    >>> peaks(np.array([0, 3, -1, 2, 5, 4]), 2).tolist()
    [[-1, 3], [2, 5]]
    """
    columns = min(columns, len(samples))
    return _extremes(samples, np.arange(columns) * len(samples) // max(columns, 1))


def overview(blocks: Iterable[Samples], step: int) -> Samples:
    """The float32 extremes of every `step` samples of one channel that comes in blocks. The last may have fewer."""
    found, rest = [], np.empty(0, "float32")
    for block in blocks:
        samples = np.concatenate([rest, finite(block)])
        whole = len(samples) - len(samples) % step
        found.append(_extremes(samples[:whole], np.arange(0, whole, step)))
        rest = samples[whole:]
    return np.concatenate([*found, peaks(rest, 1)])


def finite(samples: Samples) -> Samples:
    """Samples as float32 that can be drawn and analysed: a damaged float file may hold NaN or infinity."""
    floats = as_dtype(samples, "float32")
    return floats if samples.dtype.kind == "i" else np.nan_to_num(floats, posinf=1, neginf=-1)


def _extremes(samples: Samples, starts: Samples) -> Samples:
    """The lowest and highest sample from each of `starts` to the next."""
    lows, highs = (samples, samples) if samples.ndim == 1 else samples.T
    return np.stack([np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)], axis=1)
