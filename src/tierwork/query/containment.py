"""Dominance by time, for layers that no links join."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tierwork.index.columns import Mask, RowNumbers, TextColumn, spread
from tierwork.index.layers import TIMINGS, Layer
from tierwork.model.clock import OVERHANG
from tierwork.phonetics.tones import tone

Seconds = NDArray[np.float64]
_ROWS_AT_A_TIME = 2**15
_BOUNDED = TIMINGS.index("bounded")


def contained(upper: Layer, lower: Layer, recordings: Mask) -> tuple[RowNumbers, RowNumbers]:
    """The rows of `lower` that lie within rows of `upper`, in the given recordings.

    Boundaries may differ by half a tick of the coarser grid, or by `OVERHANG` if the lower item's middle is inside.
    An item with only a window lies within whatever holds the window, but holds nothing itself. No item holds one of
    another known speaker or channel.
    """
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    if not recordings.any():
        return found[0]
    search = _Search(upper, lower)
    # Some recordings at a time, since arrays that fit the processor's caches are worked on several times as fast.
    firsts = np.unique(lower.recording[::_ROWS_AT_A_TIME]).tolist()
    for first, last in pairwise([*firsts, len(recordings)]):
        above, below = (slice(*layer.first_rows[[first, last]]) for layer in (upper, lower))
        tops = np.flatnonzero(recordings[upper.recording[above]] & (upper.timing[above] < _BOUNDED))
        bottoms = np.flatnonzero(recordings[lower.recording[below]] & (lower.end[below] >= lower.start[below]))
        found.append(_pairs_among(search, tops + above.start, bottoms + below.start))
    return np.concatenate([tops for tops, _ in found]), np.concatenate([bottoms for _, bottoms in found])


class _Search:
    """Two layers, with what is known of all their rows."""

    def __init__(self, upper: Layer, lower: Layer) -> None:
        self.upper, self.lower = upper, lower
        self.slack = np.maximum(upper.tolerance, lower.tolerance)
        """For each recording."""
        self.channels = upper.text("channel"), lower.text("channel")
        values = lower.speaker.values
        self.speakers_above = TextColumn(np.append(np.arange(len(values)), -1), values).codes_among(
            upper.speaker.values
        )
        """For each code of a lower row's speaker, that of the same speaker among the upper rows."""

    @cached_property
    def is_boundary_tone(self) -> Mask:
        """For each lower row, whether it is a boundary tone."""
        labels = self.lower.text()
        tones = (tone(label) if label and self.lower.plays("tones") else None for label in labels.values)
        return labels.where([found is not None and found.type == "boundary" for found in tones])


def _pairs_among(search: _Search, tops: RowNumbers, bottoms: RowNumbers) -> tuple[RowNumbers, RowNumbers]:
    """What `contained` gives for some upper and lower rows, which are all that their recordings have to offer."""
    upper, lower = search.upper, search.lower
    slack = search.slack[upper.recording[tops]]
    start, end = upper.start[tops], upper.end[tops]
    owners, rows = _starting_within(search, tops, start - np.maximum(slack, OVERHANG), end + slack, bottoms)
    early, late = start[owners] - lower.start[rows], lower.end[rows] - end[owners]
    out = np.maximum(early, late)
    inside = out <= slack[owners]
    near = np.flatnonzero(~inside & (out <= OVERHANG))
    inside[near] = 2 * out[near] < lower.end[rows[near]] - lower.start[rows[near]]
    owners, below = owners[inside], rows[inside]
    ours, theirs = search.channels
    if ours.values and theirs.values:
        above, under = ours.codes[tops[owners]], theirs[below].codes_among(ours.values)
        alike = (above == under) | (above < 0) | (under < 0)
        owners, below = owners[alike], below[alike]

    # An instant on a boundary belongs to the item that starts there, if there is one; a boundary tone to the item
    # that it ends.
    time = lower.start[below]
    is_instant = time == lower.end[below]
    if is_instant.any():
        at_start, at_end = time <= (start + slack)[owners], time >= (end - slack)[owners]
        second_best = is_instant & np.where(search.is_boundary_tone[below], at_start & ~at_end, at_end & ~at_start)
        kept = ~(second_best & np.isin(below, below[~second_best], kind="table"))
        owners, below = owners[kept], below[kept]
    return tops[owners], below


def time_keys(recording: NDArray[np.integer], time: NDArray[np.float64]) -> NDArray[np.complex128]:
    """Keys that sort by recording and then by time.

    NumPy orders complex numbers by their real part first, which makes an exact key of two numbers.
    """
    keys = np.empty(len(time), np.complex128)
    keys.real, keys.imag = recording, time
    return keys


def _starting_within(
    search: _Search, tops: RowNumbers, earliest: Seconds, latest: Seconds, bottoms: RowNumbers
) -> tuple[RowNumbers, RowNumbers]:
    """Pair positions in `tops` with the `bottoms` that start between their times, unless their speakers differ.

    Each speaker is searched apart, so that many tiers cost no more than the pairs that are found.
    """
    upper, lower = search.upper, search.lower
    ours, theirs = upper.speaker.codes[tops], search.speakers_above[lower.speaker.codes[bottoms]]
    searches = ((ours >= 0, theirs >= 0, True), (ours >= 0, theirs < 0, False), (ours < 0, theirs >= -1, False))
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for is_above, is_below, by_speaker in searches:
        if is_above.any() and is_below.any():
            owners, rows = np.flatnonzero(is_above), bottoms[is_below]
            groups = [upper.recording[tops[owners]].astype(np.int64), lower.recording[rows].astype(np.int64)]
            if by_speaker:
                speakers = len(upper.speaker.values) + 1
                groups = [groups[0] * speakers + ours[owners], groups[1] * speakers + theirs[is_below]]
            first, second = _between(groups[0], earliest[owners], latest[owners], groups[1], lower.start[rows])
            found.append((owners[first], rows[second]))
    if len(found) < 3:
        return found[-1]
    owners, rows = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((rows, lower.start[rows], owners))
    return owners[order], rows[order]


def _between(
    groups: RowNumbers, earliest: Seconds, latest: Seconds, their_groups: RowNumbers, times: Seconds
) -> tuple[RowNumbers, RowNumbers]:
    """Pair each stretch with the times of its group that lie in it, give or take a rounding error."""
    limit = float(abs(times).max()) + 1
    keys = their_groups * (4 * limit) + times  # This lays the groups end to end on one line.
    order = None if np.all(keys[:-1] <= keys[1:]) else np.argsort(keys, kind="stable")
    keys = keys if order is None else keys[order]
    low, high = (groups * (4 * limit) + edges.clip(-limit, limit) for edges in (earliest, latest))
    owners, at = spread(np.searchsorted(keys, low), np.searchsorted(keys, high, side="right"))
    return owners, at if order is None else order[at]
