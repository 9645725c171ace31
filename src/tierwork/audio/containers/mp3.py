"""MP3 files that do not state their length, as streamed ones do not.

libsndfile estimates it from the first frame's bit rate, and reads no further than its estimate.
"""

import io
import os
from typing import Any

from tierwork.audio.handle import reading

_ID3_HEADER = 10
_FIRST_FRAME = 2048
_WIDEST_RATIO = 41
"""Of two frames' sizes: 320 against 8 kbit/s."""


def states_length(path: str) -> bool:
    """Whether the first frame, after any ID3 tags, has a Xing or Info header."""
    with reading(path) as stream:
        while (head := stream.read(_ID3_HEADER)).startswith(b"ID3"):
            stream.seek(sum(byte << 7 * n for n, byte in enumerate(reversed(head[6:]))), os.SEEK_CUR)
        first = stream.read(_FIRST_FRAME)
    return b"Xing" in first or b"Info" in first


class Overstated(io.FileIO):
    """A file that claims to be so long that no estimate of its duration falls short."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor)
        self._size = os.fstat(descriptor).st_size

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            return super().seek(_WIDEST_RATIO * self._size + offset)
        return super().seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        if self.tell() > self._size:  # The decoder looks for a tag at the supposed end.
            buffer[:] = bytes(len(buffer))
            self.seek(len(buffer), os.SEEK_CUR)
            return len(buffer)
        return super().readinto(buffer) or 0
