"""What is wrong with a take, as far as its levels tell."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from tierwork.audio.file import open_audio
from tierwork.audio.handle import Samples

FULL_SCALE = 0.999

_FRAME = 0.01
_CLIPPED_SAMPLES = 3
_QUIETEST_SPEECH, _LEAST_RANGE = -55, 10
"""Decibels: of full scale, and between the loudest sound and the background."""
_EDGE_FRAMES = 10


class Flag(msgspec.Struct, frozen=True, omit_defaults=True):
    """A fault of a take: `clipping`, `silence`, `cut-start`, `cut-end`, `overflow` or `interrupted`."""

    name: str
    channel: int | None = None


def flags_of(paths: Sequence[Path]) -> list[Flag]:
    """Clipping and silence in each channel, and speech at the edges of the first channel that has any."""
    flags, speech = [], []
    for channel, path in enumerate(paths):
        levels, clipped = _scan(path)
        if clipped >= _CLIPPED_SAMPLES:
            flags.append(Flag("clipping", channel))
        # The fifth loudest frame, since a key's click is loud too.
        floor, top = (np.percentile(levels, 2), np.sort(levels)[-5]) if len(levels) >= 5 else (0, -np.inf)
        if top < _QUIETEST_SPEECH or (top - floor < _LEAST_RANGE and top < -35):
            flags.append(Flag("silence", channel))
        else:
            speech.append(levels > max(top - 30, min(floor + _LEAST_RANGE, top - 10)))
    if speech:
        is_loud = speech[0]
        edges = {"cut-start": is_loud[:_EDGE_FRAMES], "cut-end": is_loud[-_EDGE_FRAMES:]}
        flags += [Flag(name) for name, edge in edges.items() if edge.mean() >= 0.4]
    return flags


def _scan(path: Path) -> tuple[Samples, int]:
    """Each frame's level in decibels, without any DC offset, and the samples at full scale."""
    file = open_audio(path)
    size, powers, clipped = round(_FRAME * file.rate), [np.empty(0)], 0
    for first in range(0, file.frames, 1000 * size):
        samples = file.read(first, first + 1000 * size)[0][:, 0]
        clipped += int(np.count_nonzero(np.abs(samples) >= FULL_SCALE))
        powers.append(samples[: len(samples) - len(samples) % size].reshape(-1, size).var(axis=1))
    return 10 * np.log10(np.concatenate(powers) + 1e-12), clipped
