"""The two steps for each recording: finding what to redact, and writing its copy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tierwork.base.errors import TierworkError, UsageError
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count
from tierwork.change.anonymise.masking import write_masked
from tierwork.change.anonymise.metadata import with_codes, with_plain_speech_tiers, with_recording_code
from tierwork.change.anonymise.names import Names
from tierwork.change.anonymise.redaction import Redaction
from tierwork.change.anonymise.search import names_left
from tierwork.change.hit_texts import HitRow, HitTexts
from tierwork.change.report import LabelChange
from tierwork.corpus.census import stated_speakers
from tierwork.corpus.derived.confidence import SCORES
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.model.clock import Span
from tierwork.model.loss import Loss

LEFT_OUT = Rule(
    "ANON001",
    "recording-left-out",
    "error",
    "The recording is not in the copy, since nothing can say that its names are masked: it has no annotation, or a "
    "file of it is damaged. Transcribe or repair it, and anonymise again.",
)
WHOLE_WINDOW = Rule(
    "ANON002",
    "window-masked",
    "warning",
    "Some names have no times of their own, so all of the stretch in which each lies is masked, which may be the whole "
    "recording. To mask only the names, run `tierwork align` first and pass its result with --overlay.",
)
_COMMENTS = re.compile(
    r"(?i)%?(?:com|cm|nt|ng|nq|(?:[^@]*[ _-])?(?:comments?|notes?)(?:[ _-][^@]*)?)(?:\(\w+\))?(?:@.+)?"
)
_SUFFIXES = {"elan": ".eaf", "textgrid": ".TextGrid", "json": ".json"}


class NameHit(NamedTuple):
    """An item to redact, with the names in it. With none, it stands for the words that it goes with."""

    row: HitRow
    names: tuple[str, ...]


class Replacing(NamedTuple):
    """What takes the place of a name, and the spellings that are no names."""

    label: str
    allowed: tuple[str, ...]
    unaligned: frozenset[str]
    """The names to look for among the words that an aligner skipped."""


@dataclass
class Survey:
    """What the first step found in a recording."""

    speakers: list[str] = field(default_factory=list)
    own_speaker: str | None = None
    masks: list[Span] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    participants: list[str] = field(default_factory=list)
    """The names that a CHAT file's header gives its speakers."""
    changes: list[LabelChange] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    is_left_out: bool = False


class Copy(NamedTuple):
    """A recording to write, under a new name."""

    recording: RecordingFiles
    hits: Sequence[NameHit]
    stem: Path
    codes: Mapping[str, str]
    masks: Mapping[str, Sequence[Span]]
    """By audio file. One that several recordings share has the masks of all."""


def survey(layout: Layout, replacing: Replacing, task: tuple[RecordingFiles, Sequence[NameHit]]) -> Survey:
    """Find a recording's speakers, masks and new labels, or why it must be left out."""
    recording, hits = task
    reader = RecordingReader(recording, layout)
    try:
        if faults := [each for each in (*reader.unread(), *reader.findings()) if each.severity == "error"]:
            raise UsageError(str(replace(faults[0], recording=None)))
        if not any(label.strip() for tier in reader.annotation.tiers for label in tier.labels):
            raise UsageError("it has no annotation")
        redaction = _redaction(reader, hits, replacing)
    except TierworkError as error:
        return Survey(findings=[LEFT_OUT.finding(str(error), recording=recording.id)], is_left_out=True)
    found = Survey(list(stated_speakers(reader)), recording.attrs.get("speaker"), redaction.masks, redaction.names)
    people = reader.assembly.annotation.extra.get("chat", {}).get("participants", {})
    found.participants = [facts["name"] for facts in people.values() if "name" in facts]
    for old, new in zip(reader.annotation.tiers, redaction.applied(reader.annotation).tiers, strict=True):
        for before, after, start, end in (
            zip(old.labels, new.labels, old.starts, old.ends, strict=True) if old is not new else ()
        ):
            found.changes += [LabelChange(recording.id, old.name, start, end, before, after)] * (before != after)
    if windows := sorted(set(redaction.windows)):
        seconds = sum(end - start for start, end in windows)
        message = f"some names have no times, so {seconds:.1f} s are masked, in {count(len(windows), 'window')}"
        found.findings.append(
            WHOLE_WINDOW.finding(message, recording=recording.id, start=windows[0][0], end=windows[0][1])
        )
    return found


def write_copy(
    layout: Layout, replacing: Replacing, mask: str, names: Names, copy: Copy
) -> tuple[list[Loss], list[Finding], list[str]]:
    """Write a recording's audio and annotation. Returns the losses, the findings, and where a name is still there."""
    reader = RecordingReader(copy.recording, layout)
    stated = _redaction(reader, copy.hits, replacing).applied(reader.assembly.annotation)
    speakers = [
        tier.speaker_at(0) if len({*tier.speakers}) < 2 and len(tier) else tier.attrs.get("speaker")
        for tier in reader.annotation.tiers
    ]
    format = _format_for(reader)
    stated = with_plain_speech_tiers(stated, reader, states_markup=format == "json")
    stated = replace(stated, span=None if format == "elan" else reader.annotation.span)
    stated = with_recording_code(with_codes(stated, speakers, copy.codes, names), copy.recording.id, copy.stem.name)
    comments = [tier for tier in stated.tiers if _COMMENTS.fullmatch(tier.name)]
    stated = stated.without_tier(*(tier.name for tier in stated.tiers if tier.name in SCORES or tier in comments))
    data, losses = registry.to_bytes(stated, format, WriteOptions(name=copy.stem.name))
    losses += [Loss(tier.name, "tiers", 1, "comments may say who speaks, and are left out") for tier in comments]
    path = copy.stem.with_suffix(_SUFFIXES[format])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    findings: list[Finding] = []
    files = {found[0].path: found[0] for found in map(reader.supplier, reader.supplied_channels()) if found}
    for number, file in enumerate(files.values()):
        target = copy.stem.with_name(f"{copy.stem.name}{f'+{number}' * bool(number)}.wav")
        its_losses, its_findings = write_masked(file, copy.masks.get(file.path, ()), mask, target)
        losses, findings = losses + its_losses, findings + its_findings
    return losses, findings, [f"{copy.recording.id}: {where}" for where in names_left(path, names)]


def _redaction(reader: RecordingReader, hits: Sequence[NameHit], replacing: Replacing) -> Redaction:
    """Gather what a recording's hits redact."""
    redaction, texts = Redaction(reader, replacing.label, replacing.allowed), HitTexts(reader)
    for row, names in hits:
        for text in texts.of(row):
            if not names or redaction.is_gloss(text.tier):
                redaction.add_mark((text.tier, text.item))
                continue
            for name in names:
                if row.layer != "utterances" or Names([name]).found_in(texts.label(text)):
                    redaction.add((text.tier, text.item), name)
    redaction.add_unaligned(replacing.unaligned)
    redaction.settle()
    return redaction


def _format_for(reader: RecordingReader) -> str:
    """ELAN for what has an ELAN file, a TextGrid for what has only TextGrids, and else tierwork's own JSON."""
    if any(re.search(r"(?i)\.eaf(\.gz)?$", source or "") for source in reader.assembly.sources):
        return "elan"
    overlays = dict(reader.recording.overlays)
    own = [source for source in reader.assembly.sources if source not in overlays] or reader.assembly.sources
    return "textgrid" if all(re.search(r"(?i)\.textgrid$", source or "") for source in own) else "json"
