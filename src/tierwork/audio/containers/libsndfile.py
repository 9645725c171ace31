"""FLAC, MP3, Ogg and the other containers that libsndfile decodes."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, BinaryIO, NamedTuple

from tierwork.audio.containers import flac, mp3, ogg
from tierwork.audio.containers.joined import MAX_PARTS, joined
from tierwork.audio.handle import (
    BLOCK,
    CUT_SHORT,
    END,
    AudioFile,
    Samples,
    length_findings,
    measured,
    reading,
    size_of,
    unreadable,
)
from tierwork.base.errors import ReadError
from tierwork.base.findings import TOO_BIG, Finding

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
_WIDE = {"ALAC_20": 24, "ALAC_24": 24, "ALAC_32": 32, "DWVW_24": 24}
_SHORTFALL = re.compile(r"^ *(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)", re.MULTILINE)
"""libsndfile tells of a file that is cut short only in its log."""


class _Span(NamedTuple):
    """The bytes of a file that libsndfile is shown."""

    start: int
    end: int
    unbounded: bool = False
    """Whether they claim to be so many that no estimate of an MP3's duration falls short."""


def describe(path: str) -> AudioFile:
    """Read the header of any file that libsndfile knows, and report a file that is cut short."""
    file = _describe(path, None)
    return _whole_mp3(file) if file.format == "mp3" else _with_length(file)


def describe_plain(path: str, start: bytes, end: bytes, size: int) -> AudioFile | None:
    """Describe a plain FLAC or MP3 file from its first and last bytes, as libsndfile would. None for any other."""
    if info := flac.stream_info(start):
        coding, dtype, bits = _CODINGS["PCM_S8" if info.bits == 8 else f"PCM_{info.bits}"]
        is_whole = bool(end) and flac.ends_in_whole_frame(start, end, info.frames)
        facts = path, "flac", coding, info.rate, info.channels, info.frames
        return AudioFile(*facts, {}, (), _decode_whole_file, exact_dtype=dtype, bits=bits, is_whole=is_whole)
    if plain := mp3.plain_file(start, size):
        header = {"software": plain.software} if plain.software else {}
        is_whole = mp3.ends_in_whole_frame(end)
        stated = path, "mp3", "MPEG Layer III", plain.rate, plain.channels, plain.frames, header, ()
        return AudioFile(*stated, _decode_whole_file, exact_dtype="float32", seekable=False, is_whole=is_whole)
    return None


def describe_ogg(path: str, stream: BinaryIO, size: int) -> AudioFile:
    """Describe an Ogg file with all the streams of its chain.

    If a later stream is damaged, the ones before it are described, with a finding that the file is cut short.
    """
    starts = ogg.chain_starts(stream, size)
    _refuse_too_many(path, len(starts))
    spans = [_Span(start, end) for start, end in pairwise([0, *starts[1:], size])]
    parts: list[AudioFile] = []
    for span in spans:
        try:
            part = _describe(path, span if len(spans) > 1 else None)
        except ReadError:
            if not parts:
                raise
            return replace(joined(parts), findings=(_cut_short(path),))
        if not ogg.is_whole(stream, span.start, span.end):
            part = replace(part, findings=(_cut_short(path),))
        parts.append(_with_length(part))
    return joined(parts) if len(parts) > 1 else parts[0]


def describe_joined_mp3(path: str, runs: list[mp3.Run]) -> AudioFile:
    """Describe MP3 files that were joined. At each joint the encoders' delay and padding stay in, as in a player."""
    _refuse_too_many(path, len(runs))
    parts = [replace(_describe(path, _Span(run.start, run.end, unbounded=True)), frames=run.samples) for run in runs]
    return joined(parts, runs[0].delay)


def _describe(path: str, span: _Span | None) -> AudioFile:
    """What libsndfile says of a file, or of a span of it."""
    with _open(path, span) as sound:
        other = (sound.subtype_info, "float32" if sound.format in ("MP3", "OGG") else "int16", 16)
        coding, dtype, bits = _CODINGS.get(sound.subtype, other)
        if sound.subtype in _WIDE:
            dtype, bits = "int32", _WIDE[sound.subtype]
        findings: tuple[Finding, ...] = ()
        if any(int(cut[2]) < int(cut[1]) < 2**31 - 1 for cut in _SHORTFALL.finditer(sound.extra_info)):
            findings = (_cut_short(path),)
        format = _FORMATS.get(sound.format, sound.format.lower())
        file = AudioFile(
            path, format, coding, sound.samplerate, sound.channels, sound.frames, sound.copy_metadata(), findings
        )
        decoder = partial(_decode, span=span)
        return replace(file, decoder=decoder, exact_dtype=dtype, bits=bits, seekable=sound.subtype in _CODINGS)


def _cut_short(path: str) -> Finding:
    """The finding for a file that ends before its audio stream does."""
    return CUT_SHORT.finding("the audio is cut short: the file ends before its stream does", path)


def _with_length(file: AudioFile) -> AudioFile:
    """The file, measured by decoding if it does not state its length."""
    return measured(replace(file, seekable=False)) if file.frames >= END else file


def _whole_mp3(file: AudioFile) -> AudioFile:
    """An MP3 file with all of its frames, also if it does not state their number."""
    with reading(file.path) as stream:
        size, states_length = size_of(stream), mp3.states_length(stream)
    if states_length:
        return _with_length(file)
    return measured(replace(file, frames=END, decoder=partial(_decode, span=_Span(0, size, unbounded=True))))


def _refuse_too_many(path: str, parts: int) -> None:
    """Raise if a file was joined from more parts than the limit allows."""
    if parts > MAX_PARTS:
        raise ReadError(TOO_BIG.finding(f"the file was joined from over {MAX_PARTS:,} parts", path))


class _SpanReader:
    """A span of a stream, for libsndfile to read. No exception can pass through that, so one is kept in `failure`."""

    def __init__(self, stream: BinaryIO, span: _Span) -> None:
        self._stream = stream
        self._start = span.start
        self._size = span.end - span.start
        self._claimed_size = self._size * (mp3.WIDEST_RATIO if span.unbounded else 1)
        self._position = 0
        self.failure: OSError | None = None

    def tell(self) -> int:
        """The current position, counted from the start of the span."""
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move to a position in the span, and return it."""
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._claimed_size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer from the span, with zeros past its real end. An `OSError` is kept in `failure`."""
        if self._position > self._size:  # The MP3 decoder looks for a tag at the supposed end.
            data = bytes(max(0, min(len(buffer), self._claimed_size - self._position)))
        else:
            try:
                self._stream.seek(self._start + self._position)
                data = self._stream.read(min(len(buffer), self._size - self._position))
            except OSError as error:
                self.failure, data = error, b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def _open(path: str, span: _Span | None) -> Iterator[Any]:
    """Open a file, or a span of it, with soundfile. Raises `ReadError` if it is no audio that libsndfile knows.

    soundfile never gets the name, since it would guess at headerless files by the suffix.
    """
    import soundfile

    with reading(path) as stream:
        is_on_disk = isinstance(getattr(stream, "raw", None), io.FileIO)
        reader = None if is_on_disk and span is None else _SpanReader(stream, span or _Span(0, size_of(stream)))
        try:
            sound = soundfile.SoundFile(reader or os.dup(stream.fileno()))  # It closes the descriptor itself.
        except soundfile.LibsndfileError as error:
            if reader and reader.failure:
                raise reader.failure from None
            why = f"this is not audio of a known kind, or is damaged ({error.error_string})"
            raise unreadable(path, why) from error
        # soundfile seeks after every read of a seekable file, and each seek makes the MP3 decoder drop its state.
        sound.seekable = lambda: False
        with sound:
            yield sound
        if reader and reader.failure:
            raise reader.failure


def _decode(
    file: AudioFile, first: int, last: int, findings: list[Finding], *, span: _Span | None
) -> Iterator[Samples]:
    """The `Decoder` for libsndfile's containers. A damaged file is read as far as it goes."""
    import numpy as np
    import soundfile

    last = min(last, file.frames)
    if first >= last:
        return
    with _open(file.path, span) as sound:
        try:
            done = sound.seek(first) if first and file.seekable else 0
        except soundfile.LibsndfileError:  # The place is in or past a damaged part, so find where that starts.
            yield from _decode(replace(file, seekable=False), first, last, findings, span=span)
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


_decode_whole_file = partial(_decode, span=None)


def _salvaged(sound: Any, done: int) -> int:
    """How many frames a read that failed had decoded by then."""
    import soundfile

    try:
        return max(int(sound.tell()) - done, 0)
    except soundfile.LibsndfileError:
        return 0
