"""`convert` of many files, or into many. One bad file never stops it, and the output appears whole or not at all."""

import errno
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tierwork.api.conversion import Request, encode, load, refuse_losses, save, save_audio
from tierwork.api.files import is_audio
from tierwork.base.errors import ReadError, TierworkError, UsageError
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.output import new_folder
from tierwork.base.parallel import map_each
from tierwork.corpus.walk import File, walk
from tierwork.export.names import file_for
from tierwork.formats import registry
from tierwork.formats.format import Format
from tierwork.formats.source import Source, split_name
from tierwork.model.annotation import Annotation, join
from tierwork.model.loss import Loss, total
from tierwork.model.report import Report

NOT_CONVERTED = Rule(
    "CONV002",
    "not-converted",
    "error",
    "The file was read, but cannot be converted as asked, and is left out. The other files are converted.",
)
PASSED_OVER = Rule(
    "CONV003",
    "passed-over",
    "note",
    "Neither the name nor the content of this file is that of an annotation, so it is not converted.",
)

_BAD_NAME: dict[int | None, str] = {
    errno.EEXIST: "two sources would get this name",
    errno.ENAMETOOLONG: "the name is too long",
}
_GENERIC = ("", ".txt", ".csv", ".tsv", ".json", ".xml")
"""Suffixes that do not promise an annotation."""


class _Content(NamedTuple):
    """A file to write: `stem` and `suffix` below the output folder, or a `recording`'s file in the folder `stem`."""

    stem: str
    recording: str | None
    suffix: str
    data: bytes

    def write(self, folder: Path) -> None:
        place = folder / self.stem
        path = file_for(place, self.recording, self.suffix) if self.recording else Path(f"{place}{self.suffix}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(self.data)


@dataclass(slots=True)
class _Outcome:
    """What became of some files."""

    contents: list[_Content] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def fail(self, path: str, error: TierworkError) -> None:
        self.findings.append(error.finding if isinstance(error, ReadError) else NOT_CONVERTED.finding(str(error), path))
        self.counts["failed"] += 1

    def encode(
        self,
        found: Sequence[Annotation],
        target: tuple[Format, str],
        request: Request,
        stem: str,
        recording: str | None = None,
    ) -> None:
        format, suffix = target
        try:
            data, losses = encode(found, format, f"name{suffix}", request)
        except TierworkError as error:
            self.fail(found[0].source or stem, error)
        else:
            self.contents.append(_Content(stem, recording, suffix, data))
            self.losses += losses

    def add(self, other: "_Outcome") -> None:
        self.losses = total([*self.losses, *other.losses]) if other.losses else self.losses
        self.findings += other.findings
        self.counts += other.counts


def convert_folder(folder: StrPath, output: StrPath, request: Request, jobs: int) -> Report:
    """The folder's audio or its annotations, as the target format demands, into a folder or into one file."""
    from tierwork.audio.convert import FORMATS, format_for

    if request.recording is not None:
        raise UsageError("--recording is for one file, not a folder")
    if os.path.exists(output) and os.path.samefile(folder, output):
        raise UsageError(f"{output} is the folder that is being converted; choose another, which may lie inside it")
    to, suffix = (request.to or "").lower(), split_name(output)[1]
    is_one_file = not os.path.isdir(output) and bool(registry.sharing_suffix(suffix))
    if not to and not is_one_file:
        raise UsageError("say which format to write, as in --to textgrid or --to wav")
    audio_format = to if to in FORMATS else format_for(f"name{registry.suffix_named(to)}")
    request.check(audio=bool(audio_format))
    groups, outcome = _groups(folder, output, request, audio=bool(audio_format))
    if is_one_file and not audio_format:
        return _merge(groups, output, request, outcome, jobs)
    with new_folder(output, overwrite=request.overwrite) as scratch:
        if audio_format:
            suffix = ".sph" if to == "sphere" else registry.suffix_named(to)
            work = partial(_audio, scratch, suffix, replace(request, to=None, strict=False))
        else:
            work = partial(_annotations, request)
        return _fill(scratch, map_each(work, groups, jobs=jobs, doing="Converting"), output, request, outcome)


def split_file(annotations: Sequence[Annotation], output: StrPath, request: Request) -> Report:
    """A file for each recording, in a folder."""
    if not request.to:
        raise UsageError(f"to write into the folder {output}, say which format, as in --to textgrid")
    registry.with_tiers(annotations, request.tiers)
    first = annotations[0]
    result, target = _Outcome(findings=list(first.findings)), _target(first, request)
    for annotation in annotations:
        result.encode([annotation], target, request, "", annotation.recording or split_name(first.source or "")[0])
    with new_folder(output, overwrite=request.overwrite) as scratch:
        return _fill(scratch, [result], output, request, _Outcome())


def _groups(folder: StrPath, output: StrPath, request: Request, *, audio: bool) -> tuple[list[list[File]], _Outcome]:
    """The files to try, with those together that differ only in their suffixes."""
    if request.to and not audio:
        registry.writer_for(output, request.to)
    wanted = registry.named(request.from_) if request.from_ else None
    listing, earlier = walk([folder]), os.path.abspath(output)
    inside = os.path.abspath(folder) + os.sep in earlier
    outcome = _Outcome(findings=listing.findings, counts=Counter(passed_over=len(listing.left_out)))
    groups: dict[str, list[File]] = {}
    for file in listing.files:
        if inside and (file.path + os.sep).startswith(earlier + os.sep):
            continue
        if is_audio(file.path) == audio and (not wanted or wanted in registry.by_suffix(file.name)):
            groups.setdefault(_stem(file), []).append(file)
        else:
            outcome.counts["passed_over"] += 1
    if not groups:
        raise UsageError(f"{folder} holds no {'audio' if audio else request.from_ or 'annotation'} file")
    return list(groups.values()), outcome


def _stem(file: File) -> str:
    return file.name[: len(file.name) - len(split_name(file.name)[1])]


def _fill(scratch: Path, results: Iterable[_Outcome], output: StrPath, request: Request, outcome: _Outcome) -> Report:
    for result in results:
        for content in result.contents:
            try:
                content.write(scratch)
                outcome.counts["files"] += 1
            except OSError as error:
                if error.errno not in _BAD_NAME:
                    raise
                name = os.path.join(output, *filter(None, (content.stem, content.recording))) + content.suffix
                outcome.fail(name, UsageError(_BAD_NAME[error.errno]))
        outcome.add(result)
    if request.strict:
        refuse_losses(output, outcome.losses, outcome.findings)
    if not outcome.counts["files"]:
        raise _nothing(outcome)
    return Report(os.fspath(output), _counts(outcome), tuple(outcome.losses), tuple(outcome.findings))


def _counts(outcome: _Outcome) -> dict[str, int]:
    return {key: outcome.counts[key] for key in ("files", "failed", "passed_over")}


def _nothing(outcome: _Outcome) -> UsageError:
    worst = sorted(outcome.findings, key=lambda finding: finding.severity != "error")
    return UsageError("\n  ".join(["no file could be converted:", *map(str, worst[:5])]))


def _audio(scratch: Path, suffix: str, request: Request, group: list[File]) -> _Outcome:
    outcome = _Outcome()
    for file in group:
        try:
            report = save_audio(file.path, scratch / ((file.name if group[1:] else _stem(file)) + suffix), request)
        except (ReadError, UsageError) as error:
            outcome.fail(file.path, error)
        else:
            outcome.add(_Outcome([], list(report.losses), list(report.findings), Counter(files=1)))
    return outcome


def _read(request: Request, group: list[File]) -> tuple[dict[File, list[Annotation]], _Outcome]:
    read, outcome = {}, _Outcome()
    for file in group:
        promising = split_name(file.name)[1] not in _GENERIC and bool(registry.by_suffix(file.name))
        try:
            source = Source.open(file.path, encoding=request.encoding, rate=request.rate)
            if promising or registry.identify(source):
                read[file] = load(source, request.from_, None)
                outcome.findings += read[file][0].findings
            else:
                outcome.findings.append(PASSED_OVER.finding("this is no annotation", file.path))
                outcome.counts["passed_over"] += 1
        except ReadError as error:
            outcome.fail(file.path, error)
    return read, outcome


def _together(read: dict[File, list[Annotation]]) -> dict[str, list[Annotation]]:
    """By name without a suffix. Files of one name that have different tiers, as TIMIT's have, become one."""
    if len(read) == 1:
        return {_stem(file): found for file, found in read.items()}
    parts = [annotation for found in read.values() for annotation in found]
    names = [name for part in parts for name in {tier.name for tier in part.tiers}]
    if len(parts) == len(read) > 1 and len(names) == len(set(names)):
        return {_stem(next(iter(read))): [replace(join(parts), source=parts[0].source)]}
    return {file.name: found for file, found in read.items()}


def _annotations(request: Request, group: list[File]) -> _Outcome:
    read, outcome = _read(request, group)
    by_target: dict[tuple[Format, str], dict[File, list[Annotation]]] = {}
    for file, found in read.items():
        by_target.setdefault(_target(found[0], request), {})[file] = found
    for target, namesakes in by_target.items():
        for stem, found in _together(namesakes).items():
            if len(found) > 1 and not target[0].write_all:
                for annotation in found:
                    outcome.encode([annotation], target, request, stem, annotation.recording)
            else:
                outcome.encode(found, target, request, stem)
    return outcome


def _target(like: Annotation, request: Request) -> tuple[Format, str]:
    """The format to write, and its suffix. A file keeps its suffix if it keeps its format."""
    to, own = request.to or "", split_name(like.source or "")[1]
    format = registry.writer_for("", to, like)
    suffixes = {suffix.lower(): suffix for suffix in format.suffixes}
    if to.lower() != format.name:
        return format, suffixes.get(registry.suffix_named(to), own)
    return format, suffixes.get(own if like.format == format.name else "", format.suffixes[0])


def _merge(groups: list[list[File]], output: StrPath, request: Request, outcome: _Outcome, jobs: int) -> Report:
    """Each recording is named after its file, and also after its folders if the file's name is not its own."""
    format = registry.writer_for(output, request.to)
    if not format.write_all:
        raise UsageError(f"a file of the format {format.name} holds one recording; use -o FOLDER --to {format.name}")
    named: list[tuple[str, Annotation]] = []
    for read, result in map_each(partial(_read, request), groups, jobs=jobs, doing="Reading"):
        named += [(stem, annotation) for stem, found in _together(read).items() for annotation in found]
        outcome.add(result)
    if not named:
        raise _nothing(outcome)
    uses = Counter(stem.rpartition("/")[2] for stem, _ in named)
    annotations = [
        replace(each, recording=each.recording or (short if uses[short := stem.rpartition("/")[2]] == 1 else stem))
        for stem, each in named
    ]
    report = save(annotations, output, replace(request, to=format.name), outcome.findings)
    return replace(report, counts={**_counts(outcome), **report.counts})
