"""An opened audio file, and what the readers of all containers share."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from tierwork.base.contents.files import open_file, read_error
from tierwork.base.errors import ReadError, UsageError, unknown
from tierwork.base.findings import UNREADABLE, Finding, Rule
from tierwork.base.messages import count
from tierwork.model.clock import to_seconds

if TYPE_CHECKING:
    from numpy.typing import NDArray

Samples: TypeAlias = "NDArray[Any]"
Header = Mapping[str, str | int | float]
Decoder = Callable[["AudioFile", int, int, list[Finding]], Iterator[Samples]]
"""Yields frames `first` to `last` of a file in blocks of its exact dtype, and adds what it finds to the list."""

DTYPES = ("int16", "int32", "float32", "float64")
BLOCK = 1 << 16
"""Frames that are handled at a time."""
END = 1 << 62
"""A frame number past the end of any file."""

CUT_SHORT = Rule(
    "AUD001",
    "audio-cut-short",
    "error",
    "The audio ends, or becomes undecodable, before the length that its header gives. It is read as far as it goes "
    "and is not padded. Copy the file again from the original medium.",
)
SURPLUS = Rule(
    "AUD002",
    "surplus-audio",
    "warning",
    "The file holds more than its header says. SPHERE's surplus is read as samples; what follows a WAV's data chunk "
    "is not. Listen to the end: either the header's count is wrong or something was appended.",
)
UNDECODABLE = Rule(
    "AUD003",
    "unsupported-coding",
    "error",
    "The header can be read, but the samples are in a coding that tierwork cannot decode. Expand the file with the "
    "program that packed it; for SPHERE's wavpack that is NIST's w_decode.",
)
NO_LENGTH = Rule(
    "AUD004",
    "length-not-stated",
    "note",
    "The header does not give the length, as happens when a program writes to a pipe. All that is there is read, "
    "but a file that was cut short cannot be told from a whole one. Converting the file writes the length.",
)

_BUFFER = 1024
"""Bytes: enough for a usual header. Samples are read in large blocks, which pass it by."""


def _refuse(file: "AudioFile", first: int, last: int, findings: list[Finding]) -> Iterator[Samples]:
    """Raise the file's last finding, as the `Decoder` of a coding that cannot be decoded.

    It raises the finding that says so.
    """
    raise ReadError(file.findings[-1])


@dataclass(frozen=True, slots=True)
class AudioFile:
    """What an audio file's header says, and the way to its samples. It holds no open file, and it pickles.

    `frames` is what is really there where the file's size tells, and otherwise what the header says.
    `exact_dtype` holds the samples without loss, and `bits` is the width of PCM or float that a copy needs.
    `seekable` is False where a range costs decoding from the start. `findings` are those of the header alone.
    `is_whole` says that its last bytes have shown that its last frame can be read.
    """

    path: str
    format: str
    coding: str
    rate: int
    channels: int
    frames: int
    header: Header
    findings: tuple[Finding, ...]
    decoder: Decoder = field(default=_refuse, repr=False, compare=False)
    exact_dtype: str = "int16"
    bits: int = 16
    seekable: bool = True
    is_whole: bool = field(default=False, compare=False)

    @property
    def seconds(self) -> float:
        """The length of the audio, in seconds."""
        return to_seconds(self.frames, self.rate)

    def read(
        self, first: int = 0, last: int | None = None, *, dtype: str = "float32"
    ) -> tuple[Samples, tuple[Finding, ...]]:
        """Frames `first` up to `last`, shaped (frames, channels), and the findings that only decoding reveals.

        The range is clipped to what is there. Integers use their dtype's full scale, and floats lie in [-1, 1)
        unless the file itself holds larger floats. Raises `ReadError` if the coding cannot be decoded.
        """
        import numpy as np

        from tierwork.audio.samples import as_dtype

        if dtype not in DTYPES:
            raise unknown("dtype", str(dtype), DTYPES)
        findings: list[Finding] = []
        # A header may promise anything, so its count is believed only as far as the file's size makes it likely.
        with reading(self.path) as stream:
            likely = 16 * size_of(stream) // self.channels
        expected = min(self.frames, END if last is None else last) - max(first, 0)
        samples, done = np.empty((max(0, min(expected, likely)), self.channels), dtype), 0
        for block in self.blocks(first, last, findings):
            if done + len(block) > len(samples):
                samples.resize((done * 3 // 2 + len(block), self.channels), refcheck=False)
            samples[done : done + len(block)] = as_dtype(block, dtype)
            done += len(block)
        samples.resize((done, self.channels), refcheck=False)
        return samples, tuple(findings)

    def blocks(self, first: int, last: int | None, findings: list[Finding]) -> Iterator[Samples]:
        """Read a range of frames block by block, in the exact dtype.

        `findings` is complete once the last block has been taken.
        `first` is the number of the first frame.
        """
        if last is not None and last < first:
            raise UsageError(f"the range ends at frame {last}, before its start at frame {first}")
        return self.decoder(self, min(max(first, 0), END), END if last is None else min(max(last, 0), END), findings)


def refused(file: AudioFile, coding: str) -> AudioFile:
    """The file as one whose header can be shown, but whose `coding` cannot be decoded."""
    finding = UNDECODABLE.finding(f"the samples are coded as {coding}, which cannot be decoded", file.path)
    return replace(file, findings=(*file.findings, finding), decoder=_refuse)


def measured(file: AudioFile) -> AudioFile:
    """The file with its length found by decoding, for a compressed stream that does not state it."""
    note = NO_LENGTH.finding("the header does not give the length", file.path)
    return replace(file, frames=sum(map(len, file.blocks(0, None, []))), findings=(*file.findings, note))


def length_findings(path: str, found: int, promised: int) -> list[Finding]:
    """The finding, if any, for a file of `found` frames whose header gives `promised`."""
    if found == promised:
        return []
    rule, fault = (CUT_SHORT, "is cut short") if found < promised else (SURPLUS, "is longer than stated")
    return [rule.finding(f"the audio {fault}: it has {count(found, 'frame')}, and the header says {promised:,}", path)]


def unreadable(path: str, why: str) -> ReadError:
    """The error for a file that cannot be read at all."""
    return ReadError(UNREADABLE.finding(why, path))


@contextmanager
def reading(path: str) -> Iterator[BinaryIO]:
    """Open a file, which may be packed, to read its bytes. Any failure to read them is a `ReadError`."""
    try:
        with open_file(path, _BUFFER) as stream:
            yield stream
    except OSError as error:
        raise read_error(path, error) from error


def size_of(stream: BinaryIO) -> int:
    """How many bytes a stream has. Its position stays."""
    position = stream.tell()
    size = stream.seek(0, os.SEEK_END)
    stream.seek(position)
    return size
