"""Telling whether a recording has changed, without reading it."""

import os
import time
from hashlib import blake2b

from tierwork.corpus.group import Group

UNSETTLED = 0
"""The signature of a recording that is too fresh to have one."""

_COARSEST_CLOCK_NS = 2 * 10**9
_FINE_CLOCK_NS = 20 * 10**6


def signature_of(group: Group, *, wide: bool = False) -> int:
    """A number that changes with anything that the recording's rows depend on.

    Of repeats and further channels, which a sound recording is indexed without, only the names count unless `wide`.
    """
    facts, now = group.facts(), time.time_ns()
    have = () if wide else {kind.name for _, kind in group.annotations if not kind.repeats}
    mains = [path for path, kind in group.annotations if kind.repeats not in have]
    first = min([channel for _, channel in group.signals], default=0)
    signals = [path for path, channel in group.signals if wide or channel == first]
    facts += [path for path, _ in group.annotations]
    for path in (*mains, *signals, *[path for path, _ in group.overlays]):
        try:
            status = os.stat(path)
        except OSError:
            return UNSETTLED
        # Within one tick of its file system's clock, a file can change again and look the same.
        tick = _FINE_CLOCK_NS if status.st_mtime_ns % 10**9 else _COARSEST_CLOCK_NS
        if 0 <= now - status.st_mtime_ns < tick:
            return UNSETTLED
        facts += path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return int.from_bytes(blake2b(repr(facts).encode(), digest_size=8).digest()) or 1
