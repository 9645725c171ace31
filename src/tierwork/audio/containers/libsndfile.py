"""FLAC, MP3, Ogg and the other containers that libsndfile decodes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from tierwork.audio.containers import mp3
from tierwork.audio.handle import (
    BLOCK,
    CUT_SHORT,
    END,
    AudioFile,
    Samples,
    length_findings,
    measured,
    reading,
    unreadable,
)
from tierwork.base.findings import Finding

_FORMATS = {"WAVEX": "wav", "RF64": "wav"}
_CODINGS = {
    "PCM_S8": ("8-bit PCM", "int16", 16),
    "PCM_U8": ("8-bit PCM", "int16", 16),
    "PCM_16": ("16-bit PCM", "int16", 16),
    "PCM_24": ("24-bit PCM", "int32", 24),
    "PCM_32": ("32-bit PCM", "int32", 32),
    "FLOAT": ("32-bit float", "float32", 32),
    "DOUBLE": ("64-bit float", "float64", 64),
    "ALAW": ("A-law", "int16", 16),
    "ULAW": ("mu-law", "int16", 16),
}
"""The name, exact dtype and bits of the codings in which libsndfile seeks to the very sample."""
_OGG_PAGE = 65307
"""The most bytes that a page can have."""
_WIDE = {"ALAC_20": 24, "ALAC_24": 24, "ALAC_32": 32, "DWVW_24": 24}
_SHORTFALL = re.compile(r"^ *(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)", re.MULTILINE)
"""libsndfile tells of a file that is cut short only in its log."""


def describe(path: str) -> AudioFile:
    """Read the header of any file that libsndfile knows, and report a file that is cut short."""
    with _open(path) as sound:
        other = (sound.subtype_info, "float32" if sound.format in ("MP3", "OGG") else "int16", 16)
        coding, dtype, bits = _CODINGS.get(sound.subtype, other)
        if sound.subtype in _WIDE:
            dtype, bits = "int32", _WIDE[sound.subtype]
        findings: tuple[Finding, ...] = ()
        short = any(int(cut[2]) < int(cut[1]) < 2**31 - 1 for cut in _SHORTFALL.finditer(sound.extra_info))
        if short or (sound.format == "OGG" and not _ogg_is_whole(path)):
            findings = (CUT_SHORT.finding("the audio is cut short: the file ends before its stream does", path),)
        format = _FORMATS.get(sound.format, sound.format.lower())
        file = AudioFile(
            path, format, coding, sound.samplerate, sound.channels, sound.frames, sound.copy_metadata(), findings
        )
        file = replace(file, decoder=_decode, exact_dtype=dtype, bits=bits, seekable=sound.subtype in _CODINGS)
    if format == "mp3" and not mp3.states_length(path):
        return measured(replace(file, frames=END, decoder=partial(_decode, unbounded=True)))
    return measured(replace(file, seekable=False)) if file.frames >= END else file


def _ogg_is_whole(path: str) -> bool:
    """Whether the last page is complete and ends the stream. libsndfile takes half a last page for mere junk."""
    with reading(path) as stream:
        stream.seek(max(stream.seek(0, 2) - 2 * _OGG_PAGE, 0))
        page = b"".join(stream.read().rpartition(b"OggS\0")[1:])
    if len(page) < 27:
        return False
    flags, segments = page[5], page[26]
    return bool(flags & 4) and len(page) >= 27 + segments + sum(page[27 : 27 + segments])


@contextmanager
def _open(path: str, *, unbounded: bool = False) -> Iterator[Any]:
    """Open a file with soundfile. With `unbounded`, an MP3 is read beyond libsndfile's estimate of its length."""
    import soundfile

    # Given a name, libsndfile would guess at headerless files by their suffix. It closes the descriptor itself.
    with reading(path) as stream:
        descriptor = os.dup(stream.fileno())
    with mp3.Overstated(descriptor) if unbounded else nullcontext(descriptor) as source:
        try:
            sound = soundfile.SoundFile(source)
        except soundfile.LibsndfileError as error:
            why = f"this is not audio of a known kind, or is damaged ({error.error_string})"
            raise unreadable(path, why) from error
        # soundfile seeks after every read of a seekable file, and each seek makes the MP3 decoder drop its state.
        sound.seekable = lambda: False
        with sound:
            yield sound


def _decode(
    file: AudioFile, first: int, last: int, findings: list[Finding], *, unbounded: bool = False
) -> Iterator[Samples]:
    """The `Decoder` for libsndfile's containers. A damaged file is read as far as it goes."""
    import numpy as np
    import soundfile

    last = min(last, file.frames)
    if first >= last:
        return
    with _open(file.path, unbounded=unbounded) as sound:
        try:
            done = sound.seek(first) if first and file.seekable else 0
        except soundfile.LibsndfileError:  # The place is in or past a damaged part, so find where that starts.
            yield from _decode(replace(file, seekable=False), first, last, findings)
            return
        while done < last:
            block = np.empty((min(BLOCK, last - done), file.channels), file.exact_dtype)
            try:
                got, failed = len(sound.read(out=block)), False
            except soundfile.LibsndfileError:
                got, failed = _salvaged(sound, done), True
            yield block[max(first - done, 0) : got]
            done += got
            if failed or got < len(block):
                if not any(finding.code == CUT_SHORT.code for finding in file.findings):
                    findings += length_findings(file.path, done, file.frames)
                return


def _salvaged(sound: Any, done: int) -> int:
    """How many frames a read that failed had decoded by then."""
    import soundfile

    try:
        return max(int(sound.tell()) - done, 0)
    except soundfile.LibsndfileError:
        return 0
