"""What `convert` does with each file, whether it comes alone or in a folder."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tierwork.base.errors import UsageError, WriteError, unknown
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.output import new_file
from tierwork.formats import registry
from tierwork.formats.columns.choices import Choices, choices_for
from tierwork.formats.format import Format, WriteOptions
from tierwork.formats.sibling_audio import audio_beside, rate_beside
from tierwork.formats.source import Source, split_name
from tierwork.model.annotation import Annotation
from tierwork.model.loss import Loss
from tierwork.model.report import Report

ASSUMED_FORMAT = Rule(
    "CONV001",
    "assumed-format",
    "note",
    "Several formats share the output's suffix, and the source is in none of them, so the commonest was written. "
    "Name another with --to.",
)

_ROWS_OF_FIELDS = (".json", ".jsonl", ".ndjson", ".parquet")
_OF_UTTERANCES = ("srt", "webvtt", "stm", "typed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The options of `convert`."""

    to: str | None = None
    from_: str | None = None
    tiers: tuple[str, ...] = ()
    recording: str | None = None
    encoding: str | None = None
    choices: Choices = field(default_factory=Choices)
    spread: bool = False
    rate: int | None = None
    coding: str | None = None
    channel: int | None = None
    start: float | None = None
    end: float | None = None
    strict: bool = False
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.rate is not None and self.rate < 1:
            raise UsageError(f"the rate must be a number of Hz above 0, not {self.rate}")

    def check(self, *, audio: bool) -> None:
        """Refuse an option that would have no effect on this kind of file.

        `audio` says that it is audio, and not an annotation.
        """
        for_audio = {"coding": self.coding, "channel": self.channel, "start": self.start, "end": self.end}
        for_annotations = {"from": self.from_, "tier": self.tiers or None, "recording": self.recording}
        for name, value in (for_annotations if audio else for_audio).items():
            if value is not None:
                raise UsageError(f"--{name} is for {'annotations, not audio' if audio else 'audio, not annotations'}")


def names_folder(output: StrPath) -> bool:
    """Whether a path is a folder, or is written as one, as in `labels/`."""
    return os.path.isdir(output) or not os.path.basename(output)


def load(source: Source, format: str | None, recording: str | None) -> list[Annotation]:
    """A file's annotations: all, or that of one recording. A file that names no recording is about any.

    Raises `UsageError` for a recording that it lacks, and `ReadError` if columns were chosen and it is no table.
    """
    if source.suffix == ".xlsx":
        format = format or "csv"
    if format is None and source.suffix in _ROWS_OF_FIELDS and registry.identify(source) is None:
        from tierwork.conversion.tables import read_fields

        found = read_fields(source)
    else:
        found = registry.read_source(source, format)
    if choices_for(source) and found[0].format not in ("csv", "tsv"):
        message = f"--column and --time-unit are for tables, and this is read as {found[0].format}; add --from csv"
        raise source.error(message)
    if recording is None or (len(found) == 1 and found[0].recording is None):
        return found
    names = [annotation.recording or "" for annotation in found]
    if recording not in names:
        raise unknown("recording", recording, names)
    return [found[names.index(recording)]]


def encode(
    annotations: Sequence[Annotation], format: Format, target: StrPath, request: Request
) -> tuple[bytes, list[Loss]]:
    """The content for a file at this path, and what it cannot hold.

    An ELAN file is linked to the audio beside the source. That audio also gives the rate, if the format counts samples
    and none is known.
    """
    source = annotations[0].source
    left_out: list[Loss] = []
    if format.name in _OF_UTTERANCES and annotations[0].format == "elan" and not request.tiers:
        from tierwork.conversion.glossed import as_utterances

        annotations, left_out = as_utterances(annotations[0])
    audio = audio_beside(source) if source and format.name == "elan" and not annotations[0].recording else None
    options = WriteOptions(
        spread=request.spread,
        rate=request.rate,
        name=split_name(source or target)[0],
        tiers=request.tiers,
        suffix=split_name(target)[1],
        audio=_path_from(target, audio) if audio else "",
    )
    data, losses = registry.all_to_bytes(annotations, format.name, options)
    # The audio is opened only when the format turns out to count samples, and the annotation does not know their rate.
    if source and any(loss.kind == "rate" for loss in losses) and (rate := rate_beside(source)):
        return registry.all_to_bytes(annotations, format.name, replace(options, rate=rate))
    return data, left_out + losses


def _path_from(target: StrPath, audio: str) -> str:
    """The way from a file's folder to its audio, or the audio's whole path if it is on another drive."""
    try:
        return Path(os.path.relpath(audio, os.path.dirname(os.path.abspath(target)))).as_posix()
    except ValueError:
        return Path(audio).absolute().as_posix()


def save(annotations: Sequence[Annotation], output: StrPath, request: Request, found: Sequence[Finding] = ()) -> Report:
    """Write annotations to one file, and report the losses. `found` is what reading has found.

    Raises `UsageError` for several recordings in a format that holds one. With `request.strict`, a loss stops the
    writing.
    """
    first, suffix = annotations[0], split_name(output)[1]
    format = registry.writer_for(output, request.to, first)
    if len(annotations) > 1 and not format.write_all:
        raise UsageError(
            f"there are {len(annotations):,} recordings, and a file of the format {format.name} holds one; "
            f"choose it, as in --recording {first.recording}, or write them all with -o FOLDER --to {format.name}"
        )
    data, losses = encode(annotations, format, output, request)
    if request.strict:
        refuse_losses(output, losses, found)
    with new_file(output, overwrite=request.overwrite) as scratch:
        scratch.write_bytes(data)
    others = [each.name for each in registry.sharing_suffix(suffix) if each is not format]
    if others and not request.to and format.name != first.format:
        found = [
            *found,
            ASSUMED_FORMAT.finding(f"written as {format.name}; --to also takes {', '.join(others)}", output),
        ]
    return Report(os.fspath(output), {"files": 1, "recordings": len(annotations)}, tuple(losses), tuple(found))


def save_audio(path: StrPath, output: StrPath, request: Request) -> Report:
    """Convert one audio file."""
    from tierwork.audio.convert import convert_audio

    losses, findings = convert_audio(
        path,
        output,
        to=request.to,
        coding=request.coding,
        channel=request.channel,
        start=request.start,
        end=request.end,
        rate=request.rate,
        strict=request.strict,
        overwrite=request.overwrite,
    )
    return Report(os.fspath(output), {"files": 1}, tuple(losses), findings)


def refuse_losses(output: StrPath, losses: Iterable[Loss], findings: Iterable[Finding]) -> None:
    """Raise `WriteError` if anything would be lost, which includes what could not be read."""
    lost = [*map(str, losses), *(str(finding) for finding in findings if finding.severity == "error")]
    if lost:
        more = [f"and {len(lost) - 30:,} more"] if len(lost) > 30 else []
        raise WriteError("\n  ".join([f"{output} is not written, since it would lose:", *lost[:30], *more]))
