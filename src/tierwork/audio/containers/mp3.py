"""The frames of MP3 files: whether a file states its length, and where files were joined, as `cat` joins them.

libsndfile reads no further than the first Xing header says. Without one, it stops at an estimate that it takes from
the first frame's bit rate.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import BinaryIO, NamedTuple

WIDEST_RATIO = 41
"""Of two frames' sizes: 320 against 8 kbit/s."""
LONGEST_FRAME = 1441
"""In bytes."""

_ID3_HEADER = 10
_ID3_VERSION_1 = 128
_DECODER_DELAY = 529
_SEARCHED = 2**16
"""Bytes that are searched for a frame at a time."""
_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")
_ENCODER_TAG = re.compile(rb"ID3[\3\4]\0{5}[\0-\x7f]TSSE\0{3}(.)\0\0[\0\3]([ -~]+)\0", re.DOTALL)
"""A short ID3 tag that begins with the encoder's name, as FFmpeg writes one."""
_RATES = {3: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
"""By the header's code for MPEG 1, 2 and 2.5."""
_KILOBITS_MPEG_1 = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_KILOBITS_MPEG_2 = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_XING_READ = 200
"""Bytes of a frame that hold all of a Xing header and of the encoder's tag after it."""


class _Frame(NamedTuple):
    """What the four bytes before a frame of layer III say."""

    size: int
    samples: int
    rate: int
    is_mono: bool
    xing_offset: int


class _Xing(NamedTuple):
    """A Xing or Info header. It fills a first frame that holds no audio."""

    size: int | None
    """Bytes of the stream, from this frame on."""
    frames: int | None
    delay: int
    """Decoded samples that come before the recording's first."""
    padding: int | None
    """Samples that the encoder added at both ends together, if its tag says."""


class PlainFile(NamedTuple):
    """What the header of a file says that is one whole encoding."""

    rate: int
    channels: int
    frames: int
    software: str | None


@dataclass
class Run:
    """Frames of audio from one encoding: their bytes from `start` to `end`, and the samples that they hold."""

    start: int
    end: int
    frames: int = 0
    samples: int = 0
    delay: int = 0


def skip_tags(stream: BinaryIO) -> int:
    """Move past the ID3 tags at the stream's position, and return the new position."""
    while (head := stream.read(_ID3_HEADER)).startswith(b"ID3") and len(head) == _ID3_HEADER:
        stream.seek(sum(byte << 7 * n for n, byte in enumerate(reversed(head[6:]))), os.SEEK_CUR)
    return stream.seek(-len(head), os.SEEK_CUR)


def plain_file(start: bytes, size: int) -> PlainFile | None:
    """What the first bytes say of a file that has all the bytes that they state, and no tag but its encoder's.

    None for any other file, which libsndfile must judge.
    """
    tag = _ENCODER_TAG.match(start)
    first = _ID3_HEADER + start[9] if tag else 0
    if tag and (len(tag[2]) + 2 != tag[1][0] or any(start[tag.end() : first])):
        return None
    head = start[first : first + _XING_READ]
    frame, xing = _frame(head[:4]), _xing(head)
    if not (frame and xing and xing.frames and xing.padding and xing.size == size - first):
        return None
    frames = xing.frames * frame.samples - xing.padding
    return PlainFile(frame.rate, 2 - frame.is_mono, frames, tag and tag[2].decode()) if frames > 0 else None


def ends_in_whole_frame(end: bytes) -> bool:
    """Whether a file's last bytes hold a frame that ends with them. Those of an unfinished download may be zeros."""
    frames = ((sync.start(), _frame(end[sync.start() : sync.start() + 4])) for sync in _SYNC.finditer(end))
    return any(frame and start + frame.size == len(end) for start, frame in frames)


def states_length(stream: BinaryIO) -> bool:
    """Whether the first frame, after any ID3 tags, has a Xing or Info header."""
    stream.seek(0)
    skip_tags(stream)
    first = stream.read(2048)
    return b"Xing" in first or b"Info" in first


def joined_runs(stream: BinaryIO, size: int) -> list[Run]:
    """The runs of a file that was joined from several. A file of one encoding gives none."""
    stream.seek(0)
    start = skip_tags(stream)
    xing = _xing(stream.read(_XING_READ))
    if xing and xing.size and size - start - xing.size <= _ID3_VERSION_1:
        return []
    runs: list[Run] = []
    form, stated, is_new = None, None, True
    for place, frame, head in _frames(stream, start, size):
        if xing := _xing(head):
            stated, is_new = xing, True
            continue
        if not is_new and (form != (frame.rate, frame.is_mono) or (stated and stated.frames == runs[-1].frames)):
            stated, is_new = None, True
        if is_new:
            runs.append(Run(place, place, delay=stated.delay if stated else 0))
            form, is_new = (frame.rate, frame.is_mono), False
        runs[-1].end = place + frame.size
        runs[-1].frames += 1
        runs[-1].samples += frame.samples
    # libsndfile opens no single frame, and some encoders count one frame too few.
    runs = [run for run in runs if run.frames > 1]
    return runs if len(runs) > 1 else []


def _frames(stream: BinaryIO, place: int, size: int) -> Iterator[tuple[int, _Frame, bytes]]:
    """Yield each whole frame's place, header and first bytes. Tags and damaged bytes are passed over."""
    while place < size:
        stream.seek(place)
        head = stream.read(_XING_READ)
        frame = _frame(head[:4])
        if frame is None and head.startswith(b"ID3") and len(head) >= _ID3_HEADER:
            stream.seek(place)
            place = skip_tags(stream)
        elif frame is None:
            place = _next_frame(stream, place + 1)
        else:
            if place + frame.size <= size:
                yield place, frame, head[: frame.size]
            place += frame.size


def _next_frame(stream: BinaryIO, place: int) -> int:
    """The next place at which three frames follow one another, or else the end of the bytes that were searched."""
    stream.seek(place)
    data = stream.read(2 * _SEARCHED)
    for sync in _SYNC.finditer(data, 0, _SEARCHED + 1):
        at, found = sync.start(), 0
        while found < 3 and (frame := _frame(data[at : at + 4])):
            at, found = at + frame.size, found + 1
        if found == 3:
            return place + sync.start()
    return place + _SEARCHED


def _frame(header: bytes) -> _Frame | None:
    """The frame that starts with these four bytes, or None if they are no header."""
    if len(header) < 4 or not _SYNC.match(header):
        return None
    return _frame_of(header[1] >> 3 & 3, header[2] >> 1, header[3] >> 6 == 3)


@cache
def _frame_of(version: int, codes: int, is_mono: bool) -> _Frame | None:
    """The frame whose header has these `codes` for its bit rate, its sample rate and its padding."""
    is_mpeg_1 = version == 3
    kilobits = (_KILOBITS_MPEG_1 if is_mpeg_1 else _KILOBITS_MPEG_2)[codes >> 3]
    rate_code, padding = codes >> 1 & 3, codes & 1
    if not kilobits or rate_code == 3:
        return None
    rate, samples = _RATES[version][rate_code], 1152 if is_mpeg_1 else 576
    side_information = (17 if is_mono else 32) if is_mpeg_1 else (9 if is_mono else 17)
    return _Frame(samples * kilobits * 125 // rate + padding, samples, rate, is_mono, 4 + side_information)


def _xing(head: bytes) -> _Xing | None:
    """The Xing header in the first bytes of a frame, if it has one."""
    frame = _frame(head[:4])
    if frame is None or not head.startswith((b"Xing", b"Info"), frame.xing_offset):
        return None
    flags = int.from_bytes(head[frame.xing_offset + 4 : frame.xing_offset + 8])
    at, fields = frame.xing_offset + 8, {}
    for flag, name, width in ((1, "frames", 4), (2, "size", 4), (4, "seek table", 100), (8, "quality", 4)):
        if flags & flag:
            fields[name] = int.from_bytes(head[at : at + width])
            at += width
    has_delay = head.startswith((b"LAME", b"Lavf", b"Lavc"), at)
    at_start, at_end = divmod(int.from_bytes(head[at + 21 : at + 24]), 1 << 12)
    padding = at_start + at_end if has_delay and at_end >= _DECODER_DELAY else None
    return _Xing(fields.get("size"), fields.get("frames"), at_start + _DECODER_DELAY if has_delay else 0, padding)
