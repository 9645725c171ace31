"""Samples that are compressed without an index, and so are decoded from the start: shorten and shortpack."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from tierwork.audio.containers.storage import Storage, add_up, checksum_findings
from tierwork.audio.handle import BLOCK, CUT_SHORT, END, AudioFile, Samples, length_findings, reading
from tierwork.base.errors import ReadError
from tierwork.base.findings import TOO_BIG, Finding
from tierwork.base.messages import count

PADDING = 16
"""Zero bytes after a body, so that a kernel may look ahead without a test."""
MAX_EXPANSION = 512
"""Samples a byte. Digital silence in shorten's usual blocks reaches 410."""
_FREE_SAMPLES = 1 << 24

Unpacker = Callable[[Samples, int, int], Generator[Samples, None, str]]
"""Given the padded bytes, the channels and the frames that are wanted at least, yields blocks of stored numbers.

It returns what is wrong with the stream, if anything.
"""


@dataclass(frozen=True, slots=True)
class Packed:
    """The decoder of a body at byte `offset`. It checks `frames` and `checksum` if it gets to the end."""

    unpack: Unpacker
    storage: Storage
    offset: int
    frames: int | None
    checksum: int | None

    def __call__(self, file: AudioFile, first: int, last: int, findings: list[Finding]) -> Iterator[Samples]:
        if first >= last:
            return
        data, done, total = self._body(file.path), 0, 0
        to_the_end = last >= file.frames
        blocks = self.unpack(data, file.channels, END if to_the_end else last)
        while to_the_end or done < last:
            try:
                stored = next(blocks)
            except StopIteration as stop:
                findings += self._findings_at_end(file.path, stop.value, done, total)
                return
            if done + len(stored) > first and done < last:
                yield self.storage.expand(stored[max(first - done, 0) : last - done])
            done += len(stored)
            total += 0 if self.checksum is None else add_up(stored)
            if done * file.channels > _FREE_SAMPLES + MAX_EXPANSION * len(data):
                raise ReadError(
                    TOO_BIG.finding(f"the stream expands to over {MAX_EXPANSION} samples a byte", file.path)
                )

    def _body(self, path: str) -> Samples:
        """The compressed bytes, with `PADDING` zeros after them."""
        import numpy as np

        with reading(path) as stream:
            size = max(stream.seek(0, 2) - self.offset, 0)
            data = np.zeros(size + PADDING, np.uint8)
            stream.seek(self.offset)
            stream.readinto(data[:size])  # type: ignore[attr-defined]
        return data

    def _findings_at_end(self, path: str, fault: str, frames: int, total: int) -> list[Finding]:
        """The findings on a stream that was read to its end: its fault, or a wrong length, or a wrong checksum."""
        if fault:
            promise = "" if self.frames is None else f", and the header says {self.frames:,}"
            return [CUT_SHORT.finding(f"{fault}: it gives {count(frames, 'frame')}{promise}", path)]
        faults = [] if self.frames is None else length_findings(path, frames, self.frames)
        return faults or checksum_findings(path, total, self.checksum)


def unpack_shortpack(data: Samples, channels: int, wanted: int) -> Generator[Samples, None, str]:
    """The `Unpacker` of shortpack, which has no end mark: it ends with the file."""
    import numpy as np

    from tierwork.audio.containers import shorten_kernels

    place, status, spare = 0, shorten_kernels.MORE, np.empty(0, np.int16)
    while status == shorten_kernels.MORE:
        out = np.empty(min(wanted, BLOCK) * channels + 256, np.int16)
        place, done, status = shorten_kernels.shortpack(data, 8 * (len(data) - PADDING), place, out)
        values = np.concatenate([spare, out[:done]])
        whole = len(values) - len(values) % channels
        spare = values[whole:]
        yield values[:whole].reshape(-1, channels)
    return shorten_kernels.FAULTS[status].format("shortpack")
