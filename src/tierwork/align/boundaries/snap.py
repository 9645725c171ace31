"""Moving boundaries to positive zero crossings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tierwork.align.hmm.kernels import Ints
from tierwork.align.result import AlignedUtterance
from tierwork.audio.analysis.crossings import REACH, positive_crossings
from tierwork.audio.channel import Channel
from tierwork.model.clock import to_seconds, to_ticks


def snapped(utterances: Sequence[AlignedUtterance], channel: Channel) -> tuple[AlignedUtterance, ...]:
    """The utterances with each boundary moved to the nearest zero crossing that keeps the boundaries in order.

    The ends of the recording stay, and so does a boundary in silence, with no crossing in reach.
    """
    file = channel.file
    times = sorted({edge for each in utterances for word in each.words for edge in word.edges} - {0, file.seconds})
    places = np.array([0, *(to_ticks(time, file.rate) for time in times), file.frames])
    before, after = _neighbours(places, channel)
    moved, last = {}, 0
    for n, time in enumerate(times, 1):
        near = (int(at) for at in (before[n], after[n]) if abs(at - places[n]) <= REACH * file.rate)
        free = [at for at in near if last < at < places[n + 1]]
        last = min(free, key=lambda at: abs(at - places[n]), default=int(places[n]))
        moved[time] = to_seconds(last, file.rate) if free else time
    return tuple(
        replace(each, words=tuple(replace(w, edges=tuple(moved.get(t, t) for t in w.edges)) for w in each.words))
        for each in utterances
    )


def _neighbours(places: Ints, channel: Channel) -> tuple[Ints, Ints]:
    """For each place, the last crossing before it and the first one from it on."""
    file = channel.file
    before, after = np.full(len(places), -file.rate), np.full(len(places), file.frames + file.rate)
    done, carried = 0, np.zeros(1)
    for block in channel.blocks(0, None, []):
        samples = np.concatenate([carried, block])
        crossings = positive_crossings(samples) + done - 1
        bounded = np.concatenate([[-file.rate], crossings, [file.frames + file.rate]])
        at = np.searchsorted(crossings, places)
        before, after = np.maximum(before, bounded[at]), np.minimum(after, bounded[at + 1])
        done, carried = done + len(block), samples[-1:]
    return before, after
