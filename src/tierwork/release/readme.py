"""The README of a release, and the same facts for programs."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import fsum

import msgspec

from tierwork.base.arguments import listed
from tierwork.base.errors import ReadError
from tierwork.base.findings import UNREADABLE
from tierwork.base.messages import count
from tierwork.corpus.opened import OpenedCorpus
from tierwork.formats.source import Source
from tierwork.model.loss import Loss
from tierwork.release.documents import CHECKSUMS, IDS, RECORD
from tierwork.release.files import ReleasedRecording
from tierwork.release.needs import Needs, described
from tierwork.release.plan import ReleasePlan
from tierwork.release.spec import ReleaseSpec

VERSION = 1
Done = Sequence[tuple[ReleasePlan, ReleasedRecording]]


class Figures(msgspec.Struct, frozen=True):
    recordings: int
    seconds: float
    speakers: int
    words: int
    """Those that a lexicon would list."""
    tiers: dict[str, int]
    """How many items with a label each has."""


class Record(msgspec.Struct, frozen=True):
    """`RELEASE.json`."""

    version: int
    layout: str
    source_layout: str
    figures: Figures
    volumes: dict[str, Figures]
    tables: dict[str, int]
    automatic: dict[str, str]
    missing: list[str]
    incomplete: list[str]
    """The recordings that lack something which others have."""
    omitted: list[str]

    def as_bytes(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def earlier_automatic(corpus: OpenedCorpus) -> dict[str, str]:
    """The tiers that the source, if it is a release itself, calls automatic."""
    path = next((file.path for file, _, _ in corpus.others if os.path.basename(file.path) == RECORD), None)
    try:
        record = msgspec.json.decode(Source.open(path).data, type=Record) if path else None
        if record and record.version != VERSION:
            raise msgspec.ValidationError(f"this tierwork reads version {VERSION}; a newer one may read this")
    except msgspec.DecodeError as error:
        raise ReadError(UNREADABLE.finding(f"this is no record of a release: {error}", path)) from error
    return record.automatic if record else {}


def record_of(target: ReleaseSpec, done: Done, tables: dict[str, int], earlier: dict[str, str], needs: Needs) -> Record:
    volumes: dict[str, list[int]] = {}
    for position, (plan, _) in enumerate(done if target.layout.volume else ()):
        volumes.setdefault(target.volume(plan.attrs), []).append(position)
    whole = _figures_of(done)
    automatic: dict[str, str] = {}
    for role in ("words", "phones", "canonical"):
        before = next((earlier[name] for name in listed(getattr(target.source.roles, role)) if name in earlier), None)
        automatic |= {name: before for name in target.names(role) if before and name in whole.tiers}
    automatic |= {name: how for _, written in done for name, how in written.automatic.items() if name not in automatic}
    parts = {name: _figures_of([done[n] for n in positions]) for name, positions in sorted(volumes.items())}
    return Record(
        version=VERSION,
        layout=target.layout.name,
        source_layout=target.source.name,
        figures=whole,
        volumes=parts,
        tables=tables,
        automatic=automatic,
        missing=described(needs, len(done), new_ids=True),
        incomplete=sorted({plan.id for plans in needs.values() if len(plans) < len(done) for plan in plans}),
        omitted=sorted(target.omit | target.withheld.columns),
    )


def _figures_of(done: Done) -> Figures:
    tiers: Counter[str] = Counter()
    for _, written in done:
        tiers.update(written.items)
    return Figures(
        len(done),
        round(fsum(written.seconds for _, written in done), 6),
        len({speaker for plan, _ in done for speaker in plan.speakers}),
        sum(bool(said.headword) for plan, _ in done for said in plan.text),
        {name: number for name, number in tiers.items() if number},
    )


def readme(
    record: Record, volume: str, target: ReleaseSpec, losses: Sequence[Loss], others: Mapping[str, bytes]
) -> bytes:
    layout, whole = target.layout, record.figures
    title = f"A speech corpus in the layout {layout.name}"
    lines = [
        title,
        "=" * len(title),
        "",
        "Written by tierwork. Every figure was counted from the files as they were written.",
    ]

    def section(heading: str, body: Sequence[str]) -> None:
        lines.extend(["", heading, "-" * len(heading), *body] if body else [])

    def bullets(texts: Sequence[object]) -> list[str]:
        return [textwrap.fill(str(text), 100, initial_indent="- ", subsequent_indent="  ") for text in texts]

    sizes = [f"{name + ' (this volume)' * (name == volume)}: {_size(its)}" for name, its in record.volumes.items()]
    section("Contents", bullets([f"In all: {_size(whole)}" if sizes else _size(whole), *sizes]))
    section("Tiers", bullets([f"{name}: {count(number, 'item')}" for name, number in whole.tiers.items()]))
    made = [f"{name}: {how}" for name, how in record.automatic.items()]
    rest = "All other labels are those of the source." if made else "None that tierwork knows of."
    section("Automatic labels", [*bullets(made), rest])
    section("Files", bullets(list(_files(record, target, others))))
    section("Missing", bullets(record.missing))
    section("Withheld", bullets([f"the column {name}" for name in record.omitted]))
    section("Changed or left out", bullets(losses))
    return "\n".join([*lines, ""]).encode(errors="replace")


def _size(figures: Figures) -> str:
    minutes, seconds = divmod(round(figures.seconds, 1), 60)
    parts = [
        count(figures.recordings, "recording"),
        f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:04.1f} (h:min:s)",
    ]
    counted = ((figures.speakers, "speaker"), (figures.words, "word"))
    return ", ".join([*parts, *(count(number, noun) for number, noun in counted if number)])


def _files(record: Record, target: ReleaseSpec, others: Mapping[str, bytes]) -> Iterator[str]:
    layout = target.layout
    for path in target.signals:
        facts = layout.check.about(path)
        channels = [f"channel {n} is {name}" for n, name in enumerate(layout.channels) if "{channel}" in path]
        yield f"{path}: " + ", ".join(
            filter(None, ["audio", f"{facts.rate} Hz" if facts.rate else None, facts.coding, *channels])
        )
    for output in target.outputs:
        yield f"{output.path}: {output.format}" + f", repeating the {output.kind.repeats} file" * bool(
            output.kind.repeats
        )
    yield from (f"{path}: {count(number, 'row')}" for path, number in record.tables.items())
    if IDS in others:
        is_dated = any(how.days for how in layout.release.fields.values())
        yield f"{IDS}: each recording's id in the source" + "; new dates only count the recordings" * is_dated
    yield f"{RECORD}: these facts, for programs"
    yield f"{CHECKSUMS}: check the files with `sha256sum -c {CHECKSUMS}`"
