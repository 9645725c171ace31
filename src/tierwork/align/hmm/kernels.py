"""The two searches through a graph of states, compiled by Numba on first use.

`scores` has a row for each frame, and `columns` says which of its columns scores each state. Arc n leads from
`sources[n]` to `targets[n]` with `weights[n]`. State 0 is where every path stands before the first frame, and
`needs` is the least number of frames that must follow each state. Compiled code checks no index: only `Graph` calls it.
"""

import numpy as np
from numpy.typing import NDArray

from tierwork.audio.analysis.mel import Frames
from tierwork.audio.compiled import kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_NEGLIGIBLE = 1e-250
"""Smaller shares are dropped, before they become denormal numbers, which are slow."""


@kernel
def occupy(
    scores: Frames, columns: Ints, sources: Ints, targets: Ints, weights: Floats, needs: Ints, shares: Floats
) -> None:
    """Fill `shares`, which is zero, with the probability of each state before the first frame and at each frame.

    Scores and weights are probabilities. The way back divides by what the way forward predicted, and so never
    leaves the range of a float, however badly the text fits.
    """
    frames, states = len(scores), len(columns)
    predicted = np.zeros((frames, states))
    shares[0, 0] = 1
    for frame in range(frames):
        before, reached, now, total = shares[frame], predicted[frame], shares[frame + 1], 0.0
        for arc in range(len(sources)):
            reached[targets[arc]] += before[sources[arc]] * weights[arc]
        for state in range(states):
            if needs[state] < frames - frame:
                now[state] = reached[state] * scores[frame, columns[state]]
                total += now[state]
        least, scale = total * _NEGLIGIBLE, 1 / total
        for state in range(states):
            now[state] = now[state] * scale if now[state] > least else 0.0
    onward = np.zeros(states)
    for frame in range(frames - 1, 0, -1):
        ratio, now, after = predicted[frame], shares[frame], shares[frame + 1]
        for state in range(states):
            onward[state] = 0
            ratio[state] = after[state] / ratio[state] if after[state] > 1e-30 else 0.0
        for arc in range(len(sources)):
            onward[sources[arc]] += weights[arc] * ratio[targets[arc]]
        for state in range(states):
            now[state] *= onward[state]


@kernel
def trace(
    scores: Floats, columns: Ints, sources: Ints, targets: Ints, weights: Floats, needs: Ints, path: Ints
) -> None:
    """Fill `path` with the likeliest state at each frame. Scores and weights are logarithms."""
    frames, states = len(scores), len(columns)
    came_from = np.zeros((frames, states), np.int32)
    best, reached = np.zeros(states), np.zeros(states)
    for state in range(1, states):
        best[state] = -np.inf
    for frame in range(frames):
        for state in range(states):
            reached[state] = -np.inf
        for arc in range(len(sources)):
            score = best[sources[arc]] + weights[arc]
            if score > reached[targets[arc]]:
                reached[targets[arc]], came_from[frame, targets[arc]] = score, sources[arc]
        for state in range(states):
            best[state] = reached[state] + scores[frame, columns[state]]
    last = 0
    for state in range(states):
        if needs[state] == 0 and best[state] > best[last]:
            last = state
    for frame in range(frames - 1, -1, -1):
        path[frame] = last
        last = came_from[frame, last]
