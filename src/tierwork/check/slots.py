"""The files that each recording should have, and where they belong."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tierwork.base.arguments import listed
from tierwork.check.corpus_facts import CorpusFacts, Summary, once, suffix
from tierwork.check.registry import FaultLocation
from tierwork.corpus.layout.expectations import fits
from tierwork.corpus.layout.patterns import fill_path, suffixes_of
from tierwork.corpus.layout.schema import Annotations, Files
from tierwork.corpus.recording_files import RecordingFiles


class ExpectedFile(NamedTuple):
    """A file that a recording should have."""

    kind: str
    filled: bool
    name: str | None = None


def suffixes_in(kind: Files) -> set[str]:
    return {f".{each}" for template in listed(kind.match) for each in suffixes_of(template) or ()}


def home_of(kind: Files, recording: RecordingFiles, channel: int = 0) -> str | None:
    return fill_path(kind.path, {**recording.attrs, "channel": str(channel)}) if kind.path else None


def _title(kind: Annotations) -> str:
    return kind.name or os.path.splitext(listed(kind.match)[0])[1].lstrip(".")


def _slots(
    survey: CorpusFacts, recording: RecordingFiles, summary: Summary, common: set[str]
) -> Iterator[ExpectedFile]:
    layout = survey.layout
    placed = [kind for kind in layout.signals if kind.path]
    has_audio = bool(recording.signals or recording.findings)
    yield ExpectedFile("audio", has_audio, home_of(placed[0], recording) if placed else None)
    if recording.signals:
        for number, name in enumerate(layout.channels):
            home = home_of(placed[0], recording, number) if placed else None
            yield ExpectedFile(f"{name} channel", number in summary.channels, home)
        for kind in placed if len(placed) > 1 else ():
            if not kind.optional:
                filled = any(suffix(path) in suffixes_in(kind) for path, _ in recording.signals)
                yield ExpectedFile(f"{suffix(kind.path or '')} audio", filled, home_of(kind, recording))
    needed = {name for needs in survey.facts.needs if fits(recording.attrs, needs.where) for name in needs.files}
    named = [kind for kind in layout.annotations if kind.name or kind.repeats]
    for wanted in named:
        if not wanted.optional or wanted.name in needed:
            filled = any(its == wanted for _, its in recording.annotations)
            yield ExpectedFile(f"{_title(wanted)} file", filled, home_of(wanted, recording))
    if not named and layout.annotations:
        annotated = bool(recording.annotations or recording.shares or recording.texts or recording.overlays)
        yield ExpectedFile("annotation", annotated)
        own = {suffix(path) for path, _ in recording.annotations}
        yield from (ExpectedFile(f"{each} file", each in own) for each in sorted(common) if annotated)


@once
def lacks(survey: CorpusFacts) -> tuple[dict[FaultLocation, list[ExpectedFile]], list[str]]:
    """What each recording lacks that others have, and the kinds that all lack."""
    suffixes = Counter(
        each for recording in survey.recordings for each in {suffix(path) for path, _ in recording.annotations}
    )
    common = {each for each, number in suffixes.items() if number > 0.75 * len(survey.recordings)}
    slots = [
        (recording, list(_slots(survey, recording, summary, common))) for recording, summary in survey.with_summaries()
    ]
    present = {slot.kind for _, its in slots for slot in its if slot.filled}
    absent = dict.fromkeys(slot.kind for _, its in slots for slot in its if slot.kind not in present)
    lacking = {
        FaultLocation(g.path, None, g.id): [s for s in its if not s.filled and s.kind in present] for g, its in slots
    }
    return {place: its for place, its in lacking.items() if its}, list(absent)
