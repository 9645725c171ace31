"""Positive zero crossings, where BITS puts its boundaries so that units join without a click."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

REACH = 0.02
"""Seconds to each side in which a boundary's crossing is sought: a period of the deepest voice."""


def positive_crossings(samples: NDArray[Any]) -> NDArray[np.intp]:
    """The first sample at or above zero after each one below it.

    >>> positive_crossings(np.array([3, -2, 0, 4, -1, 5])).tolist()
    [2, 5]
    """
    return np.flatnonzero((samples[:-1] < 0) & (samples[1:] >= 0)) + 1
