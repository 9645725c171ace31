"""Opening audio. Content decides the container, and NumPy is not imported until samples are asked for."""

import os
import re
from typing import TYPE_CHECKING, BinaryIO

from tierwork.audio.containers import libsndfile, mp3, riff, shorten, sphere
from tierwork.audio.handle import AudioFile, reading, size_of, unreadable
from tierwork.base.contents.files import open_file, read_ends, without_gz
from tierwork.base.errors import ReadError
from tierwork.base.findings import StrPath

if TYPE_CHECKING:
    from tierwork.audio.containers.headerless import Headerless

__all__ = [
    "AUDIO_SUFFIXES",
    "MEDIA_SUFFIXES",
    "AudioFile",
    "is_audio",
    "looks_like_audio",
    "open_audio",
    "reads_to_its_end",
]

MEDIA_SUFFIXES = frozenset(
    {".m4a", ".m4b", ".aac", ".wma", ".mka", ".weba", ".amr", ".ac3", ".3gp"}
    | {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".wmv", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".flv"}
)
"""What the containers that need the extra `media` are usually called."""

AUDIO_SUFFIXES = frozenset(
    {".wav", ".sph", ".nist", ".al", ".pcm", ".wv1", ".wv2", ".shn", ".flac", ".mp3", ".ogg", ".opus"}
    | {".aif", ".aiff", ".aifc", ".au", ".caf", ".w64", ".rf64"}
    | MEDIA_SUFFIXES
)
"""What audio files are usually called, in lower case."""

_SIGNATURE = re.compile(
    rb"""(?P<sphere>NIST_1A) | (?P<wav>RIFF....WAVE) | (?P<shorten>ajkg[\0-\3]) | (?P<ogg>OggS\0)
    | (?:RIFX|RF64)....WAVE | riff\.\x91 | FORM....AIF[FC] | fLaC[\0\x80] | \.snd\0 | caff\0 | ID3[\2-\4]
    | \xff[\xe2\xe3\xf2-\xf5\xfa-\xfd][\x10-\xef]  # An MPEG frame. FF FE is left out: it starts UTF-16 text.
    """,
    re.DOTALL | re.VERBOSE,
)
_MEDIA_SIGNATURES = {
    "mp4": rb"\0...ftyp(?!hei[cx]|avif|mif1)|\0...(?:moov|wide|free|skip)|....mdat",  # Photos have such boxes too.
    "matroska": rb"\x1a\x45\xdf\xa3",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "avi": rb"RIFF....AVI ",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "ac3": rb"\x0b\x77",
    "amr": rb"#!AMR",
    "flv": rb"FLV\x01",
    "mpeg": rb"\0\0\x01\xba",
    "mpegts": rb"(?=.*\xff\xff)(?:G.{187}G.{187}G|....G.{191}G.{191}G)",
}
"""By the name of FFmpeg's reader. None of these formats is a list of other files."""
_SIGNATURE_BYTES = 400
_FLAC_BYTES = 12 * 2**10
"""Enough for a header with the usual 8 kB of padding, and for a frame of one channel."""


def is_audio(path: StrPath) -> bool:
    """Whether to open a file as audio: its content or its name says so."""
    if looks_like_audio(path):
        return True
    return without_gz(os.fspath(path)).lower().endswith(tuple(AUDIO_SUFFIXES))


def looks_like_audio(path: StrPath) -> bool:
    """Whether the file starts as a known audio container does. A file that cannot be read does not."""
    try:
        with open_file(path) as stream:
            start = stream.read(_SIGNATURE_BYTES)
    except OSError:
        return False
    return bool(_SIGNATURE.match(start) or _media_format(start))


def open_audio(path: StrPath, headerless: "Headerless | None" = None, *, check_end: bool = False) -> AudioFile:
    """Read an audio file's header. Raises `ReadError` if not even the rate and the channels can be told.

    No samples are decoded, except to measure a compressed stream that does not state its length. With `headerless`,
    a file is read as that says, unless it has a WAV, SPHERE, shorten or Ogg header after all. `check_end` spares a
    later `reads_to_its_end` the opening of a FLAC or MP3 file.
    """
    name = os.fspath(path)
    if not headerless and name.endswith((".wav", ".flac", ".mp3")) and (plain := _describe_by_ends(name, check_end)):
        return plain
    with reading(name) as stream:
        file = _describe(name, stream, headerless)
    if not 1 <= file.rate < 2**31 or not 1 <= file.channels <= 1024:
        raise unreadable(name, f"the header is damaged: it gives {file.rate} Hz and {file.channels} channels")
    return file


def _describe_by_ends(path: str, check_end: bool) -> AudioFile | None:
    """A WAV, FLAC or MP3 file that has nothing unusual, which is told from its ends alone. None for any other."""
    first, last = (_FLAC_BYTES, _FLAC_BYTES) if path.endswith(".flac") else (_SIGNATURE_BYTES, mp3.LONGEST_FRAME)
    try:
        start, end, size = read_ends(path, first, last if check_end and not path.endswith(".wav") else 0)
    except OSError:
        return None  # The general way says why.
    return riff.describe_plain(path, start, size) or libsndfile.describe_plain(path, start, end, size)


def ends_in_whole_frame(file: AudioFile) -> bool:
    """Whether it is a plain FLAC or MP3 file whose last bytes show that it has the length which it states."""
    if file.is_whole or file.format not in ("flac", "mp3"):
        return file.is_whole
    return bool((plain := _describe_by_ends(file.path, check_end=True)) and plain.is_whole)


def reads_to_its_end(file: AudioFile) -> bool:
    """Whether the last frame can be read. A compressed file that is cut short still has a valid header.

    It is decoded only if neither the file's size nor its last bytes tell.
    """
    if ends_in_whole_frame(file) or (file.format == "wav" and "PCM" in file.coding and file.seekable):
        return file.frames > 0  # A WAV file's frames are counted from its size.
    try:
        last, findings = file.read(max(0, file.frames - 1))
    except ReadError:
        return False
    return len(last) == 1 and not findings


def _describe(path: str, stream: BinaryIO, stated: "Headerless | None") -> AudioFile:
    """Have the reader of the container that the first bytes show describe the file.

    `stated` describes a file without a header. It is ignored if the file is SPHERE, WAV, shorten or Ogg.
    """
    size, start = size_of(stream), stream.read(_SIGNATURE_BYTES)
    if not start:
        raise unreadable(path, "the file is empty")
    stream.seek(0)
    signature = _SIGNATURE.match(start)
    match signature and signature.lastgroup:
        case "sphere":
            return sphere.describe(path, stream, size)
        case "wav":
            return riff.describe(path, stream, size)
        case "shorten":
            return shorten.describe(path, stream)
        case "ogg":
            return libsndfile.describe_ogg(path, stream, size)
    if stated:
        from tierwork.audio.containers import headerless

        return headerless.describe(path, size, stated)
    if start.startswith(b"fLaC"):
        return libsndfile.describe(path)
    may_be_mp3 = signature is not None and start.startswith((b"ID3", b"\xff"))
    if start.startswith(b"ID3"):  # Such tags also stand before AAC and FLAC.
        mp3.skip_tags(stream)
        start = stream.read(_SIGNATURE_BYTES)
    format = None if _SIGNATURE.match(start) else _media_format(start)
    if format:
        from tierwork.audio.containers import media

        return media.describe(path, format)
    runs = mp3.joined_runs(stream, size) if may_be_mp3 and not start.startswith(b"fLaC") else []
    return libsndfile.describe_joined_mp3(path, runs) if runs else libsndfile.describe(path)


def _media_format(start: bytes) -> str | None:
    """The media container that starts with these bytes, if any."""
    return next((name for name, signature in _MEDIA_SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)
