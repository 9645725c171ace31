"""Assembling one annotation for a recording from its annotation files, tables and overlays."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from tierwork.base.arguments import listed
from tierwork.base.contents.files import disk_status
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, Rule
from tierwork.base.names import fold
from tierwork.corpus.derived.stories import with_stories
from tierwork.corpus.discovery.recogniser_output import one_transcript
from tierwork.corpus.layout.patterns import compile_template
from tierwork.corpus.layout.schema import Annotations, Layout
from tierwork.corpus.overlay import is_correction, lay_over, with_sentences_renamed
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.records.items import tiers_of
from tierwork.formats import registry
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation, join, select
from tierwork.model.clock import OVERRUN
from tierwork.model.tier import Tier

if TYPE_CHECKING:
    from tierwork.audio.file import AudioFile

_ReadFile = Callable[[str, Annotations, bool], Annotation | None]
"""A function that reads one annotation file. It takes a path, its kind and whether it is an overlay."""

FROM_REPEAT = Rule(
    "REC001",
    "read-from-repeat",
    "note",
    "The recording's main annotation is missing or unreadable, so a file that repeats it in another format "
    "was read instead. That may hold fewer tiers or links.",
)
OTHER_RECORDINGS = Rule(
    "REC002",
    "about-other-recordings",
    "error",
    "The file describes several recordings, and none has the name of the file. Read it with `tierwork show`.",
)
UNUSABLE_ANNOTATED = Rule(
    "REC003",
    "unusable-but-annotated",
    "warning",
    "The corpus marks the recording as unusable, yet annotates it. The annotation is not used. "
    "Correct the mark, or remove the annotation.",
)
OTHER_RATE = Rule(
    "REC005",
    "counts-at-another-rate",
    "warning",
    "The annotation states a sample rate that is not the audio's, and fits the audio's length better at the audio's "
    "rate. Its times follow the stated rate, so they are probably all wrong. Correct `SAM` or `sampleRate`.",
)
STAMPS_OUTSIDE = Rule(
    "REC020",
    "stamps-outside-audio",
    "warning",
    "All time stamps of a typed transcript lie beyond the end of the audio, as times of day do. Its text and speakers "
    "are read without times. Let `tierwork align` find them.",
)
HIDDEN_CHANGES = Rule(
    "REC009",
    "overlay-hides-changes",
    "warning",
    "An overlay has a copy of all of this file's tiers, and the file was saved later, so what was changed in it since "
    "is not read. `tierwork diff FILE COPY` shows both sides. Make the changes in the copy too, or make a new overlay.",
)

_COPYING_SECONDS = 5
"""By so much a file may be newer than its copy just because the two were unpacked together."""


@dataclass
class Assembly:
    """A recording's tiers as its files state them, and where each came from."""

    annotation: Annotation = field(default_factory=Annotation)
    sources: list[str | None] = field(default_factory=list)
    """For each tier, its file."""
    overlaid: dict[str, int] = field(default_factory=dict)
    """The names of the tiers that overlays supplied, each with the number of its overlay file, from 1.

    A file that only corrects tiers adds no labelling of its own: those tiers keep their numbers, or 0 for the corpus.
    """
    findings: list[Finding] = field(default_factory=list)
    unread: list[Finding] = field(default_factory=list)
    """Why each file that gave nothing did so."""
    own_names: dict[str, list[str]] = field(default_factory=dict)
    """What each file whose tiers the layout renames calls them."""

    def add(self, part: Annotation, source: str | None) -> None:
        """Append the tiers of `part`, which come from the file `source`."""
        self.annotation = join([self.annotation, part]) if self.sources else part
        self.sources += [source] * len(part.tiers)

    def keep(self, annotation: Annotation, origins: list[int], added: list[str | None]) -> None:
        """Replace the annotation, and keep track of each tier's file.

        `origins` has each tier's position among the present tiers followed by the new ones, whose files are `added`.
        """
        sources = self.sources + added
        self.annotation, self.sources = annotation, [sources[origin] for origin in origins]


def assemble(recording: RecordingFiles, layout: Layout, audio: "AudioFile | None" = None) -> Assembly:
    """Read a recording's annotation files except repeats, add the tiers from tables, and apply the overlays.

    `audio` gives the rate to formats that count samples, and its end to a manifest's utterances that last until then. A
    recording that is marked unusable gets no tiers.
    """
    assembly = Assembly(findings=list(recording.findings))
    read = partial(read_file, recording, layout, assembly, audio.rate if audio else None)
    parts, findings = one_transcript(list(_read_without_repeats(recording, read, assembly)))
    assembly.findings += findings
    for part in parts:
        assembly.add(_fitted_to_audio(part, audio, assembly), part.source)
        if audio and part.format in ("partitur", "emudb"):
            assembly.findings += _check_sample_rate(part, audio)
    for path, share in recording.shares.items():
        if all(path != overlay for overlay, _ in recording.overlays):
            assembly.add(_with_open_ends_closed(share, audio.seconds) if audio and layout.manifests else share, path)
            assembly.findings += share.findings
    if recording.records or recording.timed:
        _add_records(assembly, recording, layout, audio.seconds if audio else None)
    for name, (text, table, line) in recording.texts.items():
        if text and not (recording.records and any(tier.name == name for tier in assembly.annotation.tiers)):
            tier = Tier(name, "symbol", (text,), lines=(line,) if line else (), attrs={"scope": "recording"})
            assembly.add(Annotation((tier,)), table)
    for number, part in enumerate(_read_overlays(recording, read), 1):
        _add_overlay(assembly, _fitted_to_audio(part, audio, assembly), number)
    if is_unusable(recording, layout):
        for tier, source in zip(assembly.annotation.tiers, assembly.sources, strict=True):
            if any(tier.labels) and not _stated_reason(recording, layout):
                message = f"the recording is marked unusable, so its tier {tier.name} is not used"
                assembly.findings.append(UNUSABLE_ANNOTATED.finding(message, source))
                break
        assembly.keep(Annotation(), [], [])
        assembly.overlaid.clear()
    for name, rule in layout.derive.items():
        if name not in assembly.overlaid:
            size, with_story = len(assembly.sources), with_stories(assembly.annotation, name, rule)
            order = [*range(size, len(with_story.tiers)), *range(size)]
            assembly.keep(select(with_story, order), order, [None])
    return assembly


def _add_records(assembly: Assembly, recording: RecordingFiles, layout: Layout, seconds: float | None) -> None:
    """Add the tiers that the recording's rows in files of records make."""
    parts = [recording.timed.columns()] if recording.timed else []
    if recording.records:
        from tierwork.corpus.records.own_files import read_own_files

        parts += read_own_files(recording.records, layout, assembly.findings, assembly.unread)
    channels = {channel for _, channel in recording.signals} if recording.has_file_per_channel else None
    for tier, path in tiers_of(parts, seconds, channels):
        assembly.add(Annotation((tier,)), path)
        if tier.kind == "symbol" and "speaker" in tier.item_attrs:
            from tierwork.formats.annotations.typed import FEW_STAMPS, uncut_turns

            if message := uncut_turns(tier.item_attrs["speaker"]):
                assembly.findings.append(FEW_STAMPS.finding(message, path))


def _add_overlay(assembly: Assembly, overlay: Annotation, number: int) -> None:
    """Lay an overlay over the assembly, and note which tiers it supplied."""
    assembly.findings += _hidden_changes(assembly, overlay)
    base = with_sentences_renamed(assembly.annotation, overlay)
    names = [tier.name for tier in overlay.tiers]
    corrects = is_correction(base, overlay, assembly.overlaid)
    assembly.keep(*lay_over(base, overlay, _tiers_of_other_files(assembly, overlay)), [overlay.source] * len(names))
    for name in names:
        assembly.overlaid[name] = assembly.overlaid.get(name, 0) if corrects else number


def _hidden_changes(assembly: Assembly, overlay: Annotation) -> Iterator[Finding]:
    """Report a file that was changed after the overlay's copy of it was last written."""
    names, copy = {tier.name for tier in overlay.tiers}, overlay.source or ""
    for original in filter(None, dict.fromkeys(assembly.sources)):
        tiers = zip(assembly.annotation.tiers, assembly.sources, strict=True)
        own = {tier.name for tier, source in tiers if source == original}
        if os.path.basename(original) == os.path.basename(copy) and own <= names and own.isdisjoint(assembly.overlaid):
            with suppress(OSError):
                if disk_status(original).st_mtime > disk_status(copy).st_mtime + _COPYING_SECONDS:
                    yield HIDDEN_CHANGES.finding(f"it was changed after its copy {copy}, which hides that", original)


def _tiers_of_other_files(assembly: Assembly, overlay: Annotation) -> set[int]:
    """The positions of the tiers that an overlay must not replace, because it is the edited copy of another file.

    A copy has that file's name and tiers. So where a TextGrid and an ELAN file both have `words`, each keeps its own.
    """
    names = [tier.name for tier in overlay.tiers]
    tiers = list(zip(assembly.annotation.tiers, assembly.sources, strict=True))
    for original in filter(None, dict.fromkeys(assembly.sources)):
        is_namesake = os.path.basename(original) == os.path.basename(overlay.source or "")
        if is_namesake and names == [tier.name for tier, source in tiers if source == original]:
            return {position for position, source in enumerate(assembly.sources) if source != original}
    return set()


def is_unusable(recording: RecordingFiles, layout: Layout) -> bool:
    """Whether the corpus rejects the recording as a whole."""
    return unusable_reason(recording, layout) is not None


def unusable_reason(recording: RecordingFiles, layout: Layout) -> str | None:
    """Why the corpus rejects the recording as a whole, or None if it does not."""
    for name, value in layout.unusable.items():
        if fold(recording.attrs.get(name, "")) == fold(value):
            return f"its {name} is {value}"
    return _stated_reason(recording, layout)


def _stated_reason(recording: RecordingFiles, layout: Layout) -> str | None:
    """The attribute `unusable`, if the layout gives it. Elsewhere, a column of that name may say `no`."""
    return recording.attrs.get("unusable") if layout.records or "unusable" in layout.attributes else None


def _check_sample_rate(part: Annotation, audio: "AudioFile") -> Iterator[Finding]:
    """Report an annotation that states one sample rate but seems to count samples at the audio's.

    Audio that was resampled after it was annotated has another rate too, but there the seconds are right.
    """
    for tier in part.tiers:
        if tier.rate and tier.rate != audio.rate and (end := max(filter(None, tier.ends), default=0)):
            if abs(end * tier.rate / audio.rate - audio.seconds) < abs(end - audio.seconds) - OVERRUN:
                message = f"it states a rate of {float(tier.rate):g} Hz, but seems to count the audio's {audio.rate} Hz"
                yield OTHER_RATE.finding(message, part.source)
            return


def _with_open_ends_closed(share: Annotation, seconds: float) -> Annotation:
    """A manifest's tiers, with each utterance that has no end lasting until `seconds`."""
    utterances, *rest = share.tiers
    if None not in utterances.ends:
        return share
    ends = tuple(seconds if end is None else end for end in utterances.ends)
    return replace(share, tiers=(replace(utterances, ends=ends), *rest))


def _fitted_to_audio(typed: Annotation, audio: "AudioFile | None", assembly: Assembly) -> Annotation:
    """A typed transcript whose last turn ends with the audio, or without times if all are later. Others stay.

    Dropped times give a finding in `assembly`.
    """
    if typed.format != "typed" or audio is None or len(typed.tiers) != 1:
        return typed
    (tier,), seconds = typed.tiers, audio.seconds
    starts = [start for start in tier.starts if start is not None]
    if starts and min(starts) >= seconds:
        message = f"its first stamp is at {min(starts):g} s, and the audio ends at {seconds:g} s, so no times are read"
        assembly.findings.append(STAMPS_OUTSIDE.finding(message, typed.source))
        tier = replace(tier, name="transcript", kind="symbol", starts=(), ends=())
    elif starts and tier.ends[-1] is None:
        tier = replace(tier, ends=(*tier.ends[:-1], max(seconds, starts[-1])))
    return replace(typed, tiers=(tier,))


def _read_without_repeats(recording: RecordingFiles, read: _ReadFile, assembly: Assembly) -> Iterator[Annotation]:
    """Read the annotation files. One that repeats another is read only if the other is missing or unreadable.

    Reading one in its place gives a finding.
    """
    have: set[str] = set()
    for path, kind in sorted(recording.annotations, key=lambda file: file[1].repeats is not None):
        if kind.repeats in have or not (part := read(path, kind, False)):
            continue
        if kind.repeats is None:
            have.add(kind.name)
            yield part
        elif any(map(len, part.tiers)):
            have.add(kind.repeats)
            assembly.findings.append(FROM_REPEAT.finding(f"read in place of the {kind.repeats} file", path))
            yield part


def _read_overlays(recording: RecordingFiles, read: _ReadFile) -> Iterator[Annotation]:
    """Read the recording's overlay files, except those that repeat another overlay file."""
    # Where an overlay corrects a file and its repeats alike, the main file holds the most.
    mains = {(kind.name, path.rpartition(".")[0]) for path, kind in recording.overlays if not kind.repeats}
    for path, kind in recording.overlays:
        is_repeat = (kind.repeats, path.rpartition(".")[0]) in mains
        if not is_repeat and (part := read(path, kind, True)):
            yield part


def read_file(
    recording: RecordingFiles,
    layout: Layout,
    assembly: Assembly,
    rate: int | None,
    path: str,
    kind: Annotations,
    overlay: bool,
) -> Annotation | None:
    """What one annotation file says of the recording, under the layout's tier names.

    Returns None if the file cannot be read. Findings go to the `assembly`.
    `overlay` says that the file lies in an overlay.
    """
    if share := recording.shares.get(path):
        assembly.findings += share.findings
        return share
    try:
        source = Source.open(path, encoding=layout.encoding, rate=rate)
        parts = registry.read_source(source, None if overlay else kind.format)
        name = fold(recording.id.rpartition("/")[2])
        own = [part for part in parts if len(parts) == 1 or fold(part.recording or "") == name]
        if not own:
            raise source.error(f"it describes {len(parts)} recordings, and not this one", rule=OTHER_RECORDINGS)
    except ReadError as error:
        assembly.findings.append(error.finding)
        assembly.unread.append(error.finding)
        return None
    assembly.findings += own[0].findings
    if kind.rename and not overlay:
        assembly.own_names[path] = [tier.name for tier in own[0].tiers]
    return with_layout_names(own[0], kind, overlay) if kind.tiers or kind.rename or kind.drop else own[0]


def with_layout_names(annotation: Annotation, kind: Annotations, overlay: bool) -> Annotation:
    """The file's tiers under the layout's names, by pattern and then by position, without those that it drops.

    `overlay` says that the file lies in an overlay.
    """
    annotation = select(annotation, [n for n, tier in enumerate(annotation.tiers) if tier.name not in kind.drop])
    names: list[str | None] = []
    for tier in annotation.tiers:
        fitting = (
            name
            for name, patterns in kind.rename.items()
            if name not in names and any(compile_template(pattern).fullmatch(tier.name) for pattern in listed(patterns))
        )
        # An overlay's tier that is named after a role is new, and takes that role.
        own = tier.name in (*kind.tiers, *(("utterances", "words", "phones") if overlay else ()))
        names.append(tier.name if own else next(fitting, None))
    # An overlay may hold any tiers, so there a position says which is which only if the count is right.
    by_position = not overlay or len(names) == len(kind.tiers)
    spare = iter([name for name in kind.tiers if name not in names and by_position])
    tiers = (
        replace(tier, name=name or next(spare, tier.name)) for name, tier in zip(names, annotation.tiers, strict=True)
    )
    return replace(annotation, tiers=tuple(tiers))
