"""Opening audio. Content decides the container, and NumPy is not imported until samples are asked for."""

import os
import re
from typing import BinaryIO

from tierwork.audio.containers import libsndfile, riff, shorten, sphere
from tierwork.audio.handle import AudioFile, reading, unreadable
from tierwork.base.findings import StrPath

__all__ = ["AUDIO_SUFFIXES", "AudioFile", "is_audio", "looks_like_audio", "open_audio"]

AUDIO_SUFFIXES = frozenset(
    {".wav", ".sph", ".nist", ".al", ".pcm", ".wv1", ".wv2", ".shn", ".flac", ".mp3", ".ogg", ".opus"}
    | {".aif", ".aiff", ".aifc", ".au", ".caf", ".w64", ".rf64"}
)
"""What audio files are usually called, in lower case."""

_SIGNATURE = re.compile(
    rb"""(?P<sphere>NIST_1A) | (?P<wav>RIFF....WAVE) | (?P<shorten>ajkg[\0-\3])
    | (?:RIFX|RF64)....WAVE | riff\.\x91 | FORM....AIF[FC] | fLaC[\0\x80] | OggS\0 | \.snd\0 | caff\0 | ID3[\2-\4]
    | \xff[\xe2\xe3\xf2-\xf5\xfa-\xfd][\x10-\xef]  # An MPEG frame. FF FE is left out: it starts UTF-16 text.
    """,
    re.DOTALL | re.VERBOSE,
)


def is_audio(path: StrPath) -> bool:
    """Whether to open a file as audio: its content or its name says so."""
    if looks_like_audio(path):
        return True
    return os.fspath(path).lower().endswith(tuple(AUDIO_SUFFIXES))


def looks_like_audio(path: StrPath) -> bool:
    """Whether the file starts as a known audio container does. A file that cannot be read does not."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb", buffering=0) as stream:
            return _SIGNATURE.match(stream.read(12)) is not None
    except OSError:
        return False


def open_audio(path: StrPath) -> AudioFile:
    """Read an audio file's header. Raises `ReadError` if not even the rate and the channels can be told.

    No samples are decoded, except to measure a compressed stream that does not state its length.
    """
    name = os.fspath(path)
    with reading(name) as stream:
        file = _describe(name, stream)
    if not 1 <= file.rate < 2**31 or not 1 <= file.channels <= 1024:
        raise unreadable(name, f"the header is damaged: it gives {file.rate} Hz and {file.channels} channels")
    return file


def _describe(path: str, stream: BinaryIO) -> AudioFile:
    """Have the reader of the container that the first bytes show describe the file."""
    size, start = os.fstat(stream.fileno()).st_size, stream.read(12)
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
    return libsndfile.describe(path)
