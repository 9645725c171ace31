"""RIFF WAV headers. They are read here because libsndfile passes over a data chunk that is cut short."""

import re
import struct
from dataclasses import dataclass, replace
from functools import partial
from typing import BinaryIO

from tierwork.audio.containers import libsndfile
from tierwork.audio.containers.storage import Storage, uncompressed
from tierwork.audio.handle import NO_LENGTH, SURPLUS, AudioFile, length_findings, refused, unreadable
from tierwork.base.errors import ReadError
from tierwork.base.findings import TOO_BIG, Finding
from tierwork.base.messages import count

_MAX_CHUNKS = 10_000
_PLAIN = struct.Struct("<4s4x12sHHI4xHH4sI")
_EXTENSIBLE = 0xFFFE
_STORAGE = {
    (1, 1): Storage("unsigned", 1),
    **{(1, width): Storage("signed", width) for width in (2, 3, 4)},
    **{(3, width): Storage("float", width) for width in (4, 8)},
    (6, 1): Storage("alaw", 1),
    (7, 1): Storage("ulaw", 1),
}
_PLACEHOLDERS = (0xFFFFFFFF, 0x7FFFFFFF, 0x80000000, 0x7FFFF000)
"""The sizes that programs give a data chunk when they write to a pipe. SoX rounds the last down to whole frames."""
_TRAILER = re.compile(rb"\0?(?:ID3|TAG|[A-Za-z_][\w ]{3}...[\0-\x0f])", re.DOTALL)
"""What may follow the samples: a tag, or another chunk."""


@dataclass(frozen=True, slots=True)
class Wave:
    """The fmt chunk, and the `offset` and stated `size` of the samples in bytes."""

    tag: int
    channels: int
    rate: int
    frame_size: int
    bits: int
    offset: int
    size: int


def read_wave(path: str, stream: BinaryIO) -> Wave:
    """Read a WAV header, by walking its chunks up to the samples. Raises `ReadError` if `fmt` or `data` is missing."""
    form, place = b"", 12
    for _ in range(_MAX_CHUNKS):
        stream.seek(place)
        head = stream.read(8)
        if len(head) < 8:
            raise unreadable(path, "the WAV file ends before its data chunk")
        name, size = struct.unpack("<4sI", head)
        if name == b"fmt ":
            form = stream.read(min(size, 40))
        elif name == b"data":
            if len(form) < 16:
                raise unreadable(path, "the WAV file has no whole fmt chunk before its data chunk")
            tag, channels, rate, _, frame_size, bits = struct.unpack_from("<HHIIHH", form)
            if tag == _EXTENSIBLE and len(form) >= 26:
                (tag,) = struct.unpack_from("<H", form, 24)
            return Wave(tag, channels, rate, frame_size, bits, place + 8, size)
        place += 8 + size
        if size % 2:  # A chunk of odd size is padded, though some programs forget to.
            stream.seek(place)
            if not stream.read(1).isalpha():
                place += 1
    raise ReadError(TOO_BIG.finding(f"the WAV file has over {_MAX_CHUNKS:,} chunks before its samples", path))


def is_plain_riff(stream: BinaryIO) -> bool:
    """Whether a WAV file is RIFF, has a consistent fmt chunk, and has only chunks of even size before its samples.

    Simple readers need that. Kaldi's knows neither RF64 nor the byte that pads a chunk of odd size.
    """
    head = stream.read(12)
    if (head[:4], head[8:]) != (b"RIFF", b"WAVE"):
        return False
    for _ in range(_MAX_CHUNKS):
        name, size = struct.unpack("<4sI", stream.read(8).ljust(8, b"\xff"))
        if name == b"data":
            return True
        if size % 2:
            return False
        end = stream.tell() + size
        if name == b"fmt ":
            _, channels, rate, byte_rate, frame_size, bits = struct.unpack("<HHIIHH", stream.read(16).ljust(16, b"\0"))
            if 8 * frame_size != channels * bits or byte_rate != rate * frame_size:
                return False
        stream.seek(end)
    return False


def describe_plain(path: str, start: bytes, file_size: int) -> AudioFile | None:
    """Describe a file that is a usual header of 44 bytes and then only 16-bit samples. None for any other."""
    if len(start) < _PLAIN.size:
        return None
    *names, tag, channels, rate, frame_size, bits, data, size = _PLAIN.unpack_from(start)
    is_usual = (*names, data, tag, bits) == (b"RIFF", b"WAVEfmt \x10\0\0\0", b"data", 1, 16)
    if not (is_usual and size == file_size - _PLAIN.size and 0 < channels <= 2 and 0 < rate < 2**31):
        return None
    header = {"format_tag": tag, "bits_per_sample": bits, "block_align": frame_size}
    file = AudioFile(path, "wav", "", rate, channels, size // (2 * channels), header, ())
    return uncompressed(file, _STORAGE[1, 2], _PLAIN.size)


def describe(path: str, stream: BinaryIO, file_size: int) -> AudioFile:
    """Describe a WAV file. Codings that are not read here are left to libsndfile.

    If that fails too, the file is still described, but its samples cannot be read.
    """
    wave = read_wave(path, stream)
    header = {"format_tag": wave.tag, "bits_per_sample": wave.bits, "block_align": wave.frame_size}
    described = partial(AudioFile, path, "wav", f"WAV format 0x{wave.tag:04X}", wave.rate, wave.channels)
    storage = _STORAGE.get((wave.tag, (wave.bits + 7) // 8))
    # Some programs store 24 bits in four bytes, and say so only through the size of a frame.
    if storage and wave.tag == 1 and wave.bits == 24 and wave.frame_size == 4 * wave.channels:
        storage = Storage("signed", 4)
    if storage and wave.channels:
        frames, findings = _measure(path, stream, wave, storage.width * wave.channels, file_size - wave.offset)
        return uncompressed(described(frames, header, tuple(findings)), storage, wave.offset)
    try:
        return replace(libsndfile.describe(path), header=header)
    except ReadError:
        file = described(0, header, ())
        return refused(file, f"{file.coding} with {wave.bits} bits a sample")


def _measure(path: str, stream: BinaryIO, wave: Wave, frame_size: int, there: int) -> tuple[int, list[Finding]]:
    """The number of frames, given that `there` bytes follow the start of the samples."""
    stream.seek(wave.offset + min(wave.size, there))
    after = stream.read(9)
    stray = len(after) >= 8 and not _TRAILER.match(after)
    streamed = wave.size > there and any(0 <= size - wave.size < frame_size for size in _PLACEHOLDERS)
    if streamed or (stray and wave.size == 0):
        return there // frame_size, [NO_LENGTH.finding("the data chunk does not give its size", path)]
    frames = min(wave.size, there) // frame_size
    if stray:
        extra = count(there - wave.size, "byte")
        return frames, [SURPLUS.finding(f"{extra} after the data chunk are in no chunk, and are not read", path)]
    return frames, length_findings(path, frames, wave.size // frame_size)
