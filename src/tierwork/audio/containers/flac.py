"""Reading the header and the end of a plain FLAC file, which is several times as fast as with libsndfile."""

import re
import sys
from typing import NamedTuple

_STREAM_INFO, _COMMENTS = 0, 4
_MOST_BLOCKS = 16
_FIXED_BLOCK_SYNC = b"\xff\xf8"
_HALVINGS = [(1 << n, 15 << n, (1 << (15 << n)) - 1) for n in reversed(range(13))]
_NAMED_TAG = re.compile(rb"(?i)(?:title|copyright|software|artist|comment|date|album|license|tracknumber|genre)=")
"""The tags that libsndfile gives as a file's header."""


class StreamInfo(NamedTuple):
    """What a FLAC file's first block says of its samples."""

    rate: int
    channels: int
    bits: int
    frames: int


def stream_info(start: bytes) -> StreamInfo | None:
    """The samples of a file whose first bytes hold a whole header without tags. libsndfile must judge any other."""
    if len(start) < 42 or start[:4] != b"fLaC" or start[4] & 0x7F != _STREAM_INFO or start[5:8] != b"\0\0\x22":
        return None
    fields, is_last = int.from_bytes(start[18:26]), start[4] & 0x80
    info = StreamInfo(fields >> 44, (fields >> 41 & 7) + 1, (fields >> 36 & 31) + 1, fields & (1 << 36) - 1)
    at = 42
    for _ in range(_MOST_BLOCKS):
        if is_last or at + 4 > len(start):
            has_frame = start.startswith((_FIXED_BLOCK_SYNC, b"\xff\xf9"), at)
            return info if has_frame and info.frames and info.rate and info.bits in (8, 16, 24) else None
        is_last, end = start[at] & 0x80, at + 4 + int.from_bytes(start[at + 1 : at + 4])
        if start[at] & 0x7F == _COMMENTS and _NAMED_TAG.search(start, at, end):
            return None
        at = end
    return None


def ends_in_whole_frame(start: bytes, end: bytes, samples: int) -> bool:
    """Whether a file's last bytes are the frame with the last of its `samples`, by that frame's number and checksum.

    False also where that cannot be told without decoding, as with blocks of varying size or a tag at the end.
    """
    block = int.from_bytes(start[10:12])
    if start[8:10] != start[10:12] or not block or (number := (samples - 1) // block) > sys.maxunicode:
        return False
    coded = chr(number).encode(errors="surrogatepass")  # A frame's number is coded as UTF-8 codes characters.
    at = end.rfind(_FIXED_BLOCK_SYNC)
    while at >= 0 and not end.startswith(coded, at + 4):
        at = end.rfind(_FIXED_BLOCK_SYNC, 0, at)
    return at >= 0 and _has_valid_checksum(end[at:])


def _has_valid_checksum(frame: bytes) -> bool:
    """Whether a frame, with the CRC-16 at its end, is a multiple of x^15 + x + 1, a factor of the CRC's polynomial.

    Modulo that, x^(15m) equals x^m + 1 for each power of two m, which halves the number in a step or two.
    """
    number = int.from_bytes(frame)
    for power, bits, low in _HALVINGS:
        while high := number >> bits:
            number = number & low ^ high << power ^ high
    return number == 0
