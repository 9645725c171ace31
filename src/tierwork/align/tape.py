"""One channel of a recording at the rate that models work at, in bounded memory however long it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
import soxr
from numpy.typing import NDArray

from tierwork.audio.file import AudioFile
from tierwork.audio.samples import as_dtype
from tierwork.base.findings import Finding

RATE = 16000
_IN_MEMORY = 1 << 24


class Tape:
    def __init__(self, store: IO[bytes], findings: list[Finding]) -> None:
        self._store, self.findings = store, findings
        self.frames = store.tell() // 4

    def cut(self, first: int, last: int) -> NDArray[np.float32]:
        """Samples `first` to before `last`, mirrored where these lie beyond the ends."""
        low, high = max(0, first), min(self.frames, last)
        self._store.seek(4 * low)
        samples = np.frombuffer(self._store.read(4 * (high - low)), np.float32)
        return np.pad(samples, (low - first, last - high), "reflect")


@contextmanager
def open_tape(file: AudioFile, column: int) -> Iterator[Tape]:
    """Decode the file once, since shortened audio cannot be read from the middle. Raises `ReadError`."""
    findings: list[Finding] = []
    resampler = soxr.ResampleStream(file.rate, RATE, 1) if file.rate != RATE else None
    with SpooledTemporaryFile(_IN_MEMORY) as store:
        for block in file.blocks(0, None, findings):
            samples = np.nan_to_num(as_dtype(block, "float32")[:, column], posinf=0, neginf=0).clip(-1e5, 1e5)
            store.write((resampler.resample_chunk(samples) if resampler else samples).tobytes())
        if resampler:
            store.write(resampler.resample_chunk(np.zeros(0, np.float32), last=True).tobytes())
        yield Tape(store, findings)
