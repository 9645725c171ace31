"""Reading a stretch of audio that is given in seconds."""

from math import isfinite
from typing import TYPE_CHECKING, Any

from tierwork.audio.handle import END, AudioFile
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding
from tierwork.model.clock import to_ticks

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from tierwork.audio.channel import Channel


def read_seconds(
    source: "AudioFile | Channel", start: float | None, end: float | None, *, dtype: str
) -> "tuple[NDArray[Any], list[Finding]]":
    """The frames from the one nearest `start` to before the one nearest `end`, and the errors that affect them."""
    file = source if isinstance(source, AudioFile) else source.file
    samples, found = source.read(*frame_range(file, start, end), dtype=dtype)
    return samples, [finding for finding in dict.fromkeys((*file.findings, *found)) if finding.severity == "error"]


def frame_range(file: AudioFile, start: float | None, end: float | None) -> tuple[int, int | None]:
    """The frames nearest to `start` and `end` seconds, where None is that end of the file. Raises `UsageError`."""
    if not all(isfinite(time) and time >= 0 for time in (start or 0, end or 0)):
        raise UsageError(f"times are seconds from 0, not {start} to {end}")
    if end is not None and end < (start or 0):
        raise UsageError(f"the range ends at {end} s, before its start at {start} s")
    first = to_ticks(min(start or 0, END), file.rate)
    return first, None if end is None else to_ticks(min(end, END), file.rate)
