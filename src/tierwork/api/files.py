"""Single files: reading, writing and converting annotations and audio."""

import os
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tierwork.base.errors import TierworkWarning, UsageError, WriteError, unknown
from tierwork.base.findings import StrPath
from tierwork.base.output import new_file
from tierwork.base.words import count
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.loss import Loss
from tierwork.model.report import Report

if TYPE_CHECKING:
    from numpy.typing import NDArray


def read(
    path: StrPath, *, recording: str | None = None, format: str | None = None, encoding: str | None = None
) -> Annotation:
    """Read an annotation file, whose content decides its format.

    Faults that leave something to read are in the result's `findings`; otherwise `ReadError` is raised.
    A file about several recordings needs `recording`. `encoding` is for text that is not Unicode.
    """
    found = registry.read_source(Source.open(path, encoding=encoding), format)
    if len(found) == 1 and (recording is None or found[0].recording is None):
        return found[0]
    names = [annotation.recording or "" for annotation in found]
    if recording is None:
        choice = f"choose one with --recording (in Python, recording= or read_all), such as {names[0]!r}"
        raise UsageError(f"{path} describes {count(len(found), 'recording')}; {choice}")
    if recording not in names:
        raise unknown("recording", recording, names)
    return found[names.index(recording)]


def read_all(path: StrPath, *, format: str | None = None, encoding: str | None = None) -> Iterator[Annotation]:
    """One annotation for each recording that the file describes. Its `recording` says which."""
    return iter(registry.read_source(Source.open(path, encoding=encoding), format))


def write(
    annotation: Annotation,
    path: StrPath,
    *,
    to: str | None = None,
    spread: bool = False,
    strict: bool = False,
    overwrite: bool = False,
) -> list[Loss]:
    """Write an annotation in the format `to`, or that of the suffix, and return what the format could not hold.

    `spread` spaces untimed items evenly where a format needs times. With `strict`, any loss raises `WriteError`
    before the target is touched.
    """
    data, losses = registry.to_bytes(annotation, registry.writer_for(path, to).name, WriteOptions(spread=spread))
    if strict and losses:
        raise WriteError("\n  ".join([f"{path} is not written, since it would lose:", *map(str, losses)]))
    with new_file(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(data)
    return losses


def read_audio(
    path: StrPath, start: float | None = None, end: float | None = None, *, dtype: str = "float32"
) -> "tuple[NDArray[Any], int]":
    """The samples of an audio file from `start` to `end` seconds, and their rate.

    The shape is `(frames,)` for one channel and `(frames, channels)` for several. `dtype` is `float32` or `float64`,
    in [-1, 1), or `int16` or `int32`. A file that is cut short is read as far as it goes, with a `TierworkWarning`.
    """
    from tierwork.audio.excerpt import read_seconds
    from tierwork.audio.file import open_audio

    file = open_audio(path)
    samples, findings = read_seconds(file, start, end, dtype=dtype)
    for finding in findings:
        warnings.warn(str(finding), TierworkWarning, stacklevel=2)
    return samples[:, 0] if file.channels == 1 else samples, file.rate


def convert(
    path: StrPath,
    output: StrPath,
    *,
    to: str | None = None,
    strict: bool = False,
    overwrite: bool = False,
    recording: str | None = None,
    encoding: str | None = None,
    spread: bool = False,
    coding: str | None = None,
    channel: int | None = None,
    start: float | None = None,
    end: float | None = None,
    rate: int | None = None,
) -> Report:
    """Convert an annotation or an audio file into the format `to`, or that of the output's suffix.

    `recording`, `encoding` and `spread` are as in `read` and `write`. The rest are for audio: `coding` is `pcm`,
    `alaw` or `ulaw`; `channel` counts from 0; `start` and `end` are seconds; `rate` is in hertz.
    """
    for_audio = {"coding": coding, "channel": channel, "start": start, "end": end, "rate": rate}
    if is_audio(path):
        from tierwork.audio.convert import convert_audio

        losses, findings = convert_audio(path, output, to=to, strict=strict, overwrite=overwrite, **for_audio)  # type: ignore[arg-type]
        return Report(os.fspath(output), losses=tuple(losses), findings=findings)
    annotation = read(path, recording=recording, encoding=encoding)
    if given := [name for name, value in for_audio.items() if value is not None]:
        raise UsageError(f"--{given[0]} is for audio, and {path} is an annotation")
    losses = write(annotation, output, to=to, spread=spread, strict=strict, overwrite=overwrite)
    return Report(os.fspath(output), losses=tuple(losses), findings=annotation.findings)


def is_audio(path: StrPath) -> bool:
    """Whether to open a file as audio: its content says so, or it is named so and holds no annotation."""
    from tierwork.audio.file import AUDIO_SUFFIXES, looks_like_audio

    if looks_like_audio(path):
        return True
    return os.fspath(path).lower().endswith(tuple(AUDIO_SUFFIXES))
