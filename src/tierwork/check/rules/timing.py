"""Times: of items by themselves, beside their neighbours, and against the audio."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tierwork.check.corpus_facts import suffix
from tierwork.check.recording_facts import AROUND, LANES, RecordingFacts, clock, when
from tierwork.check.registry import DAMAGE, Faults, recording_rule
from tierwork.corpus.confidence import CONFIDENCE
from tierwork.model.annotation import Annotation
from tierwork.model.clock import EPSILON, OVERRUN, Span, to_seconds, tolerance
from tierwork.model.tier import Tier

_TimedPosition = tuple[float, float, int]
_Extent = tuple[str | None, str, float, float]
"""A file, what in it has a start and an end, and those."""
_WRONG_CLOCK = ("TIM007", "AUD001", "AUD002", "SIG001", "SIG007", "COPY002", "SET004", "LAB014")
"""Faults after which the annotation's times and the audio's cannot agree."""
_MARKS_OF_NO_LENGTH = ("sp", "")


def _lanes(case: RecordingFacts) -> Iterator[tuple[int, list[_TimedPosition]]]:
    """The items of each tier that should follow one another: those of one speaker and channel, in the file's order."""
    timing = case.facts.timing
    for position, rows in case.timed.items():
        tier = case.tiers[position]
        # The aligner's confidences repeat the times of all speakers' words on one tier.
        if tier.name in timing.loose or (tier.name == CONFIDENCE and tier.name in case.reader.assembly.overlaid):
            continue
        columns = [tier.item_attrs[name] for name in LANES if name in tier.item_attrs]
        if tier.speakers and position in case.phones:
            columns.append(tier.speakers)  # A Partitur's phones have the speakers of their words.
        lanes: dict[tuple[str | None, ...], list[_TimedPosition]] = {}
        for row in rows:
            key = () if tier.name in timing.exclusive else tuple(column[row[2]] for column in columns)
            lanes.setdefault(key, []).append(row)
        yield from ((position, lane) for lane in lanes.values())


def _neighbours(rows: list[_TimedPosition]) -> Iterator[tuple[_TimedPosition, _TimedPosition]]:
    """Each item in order of time, after the one that reaches furthest before it."""
    ordered = sorted(row for row in rows if row[0] <= row[1])
    furthest = ordered[0] if ordered else (0.0, 0.0, 0)
    for row in ordered[1:]:
        yield furthest, row
        furthest = row if row[1] >= furthest[1] else furthest


@recording_rule("TIM001", "error")
def reversed_interval(case: RecordingFacts) -> Faults:
    """An item ends before it starts, so it cannot be played or measured. Correct one of its times. In a transcript
    with time marks, one mark lies outside its turn or before an earlier mark."""
    first: dict[tuple[str | None, float], int] = {}  # A turn's end is its last chunk's too.
    for position, rows in case.timed.items():
        for start, end, item in rows:
            if end < start - EPSILON and first.setdefault((case.at(position).path, end), position) == position:
                yield case.at(position, item), f"{case.describe(position, item)} ends before it starts"


@recording_rule("TIM002", "error", after=("TIM001", "TIM005"))
def overlap(case: RecordingFacts) -> Faults:
    """Two items of one tier and one speaker claim the same time. Move the boundary between them. Two words that
    share exactly one phone, as in TIMIT, are no fault. A layout exempts a tier with `timing.loose`."""
    phones = {(start, end) for start, end, position, _ in case.speech if position in case.phones}
    reported = set()  # A misplaced boundary is often one of several tiers.
    for position, rows in _lanes(case):
        for (_, reach, earlier), (start, end, item) in _neighbours(rows):
            if reach - start <= EPSILON or (position in case.words and (start, min(reach, end)) in phones):
                continue
            if (fault := (case.at(position).path, start, reach)) not in reported:
                reported.add(fault)
                message = f"{case.describe(position, item)} overlaps {case.describe(position, earlier)}"
                yield case.at(position, item).during(start, max(reach, end)), message


@recording_rule("TIM003", "warning", after=("TIM001", "TIM002", "TIM005"))
def out_of_order(case: RecordingFacts) -> Faults:
    """An item stands in the file after one that it precedes in time. Other programs may drop it or refuse the file.
    Correct its time, or move its line."""
    for position, rows in _lanes(case):
        for (before, _, earlier), (start, _, item) in pairwise(rows):
            if start < before - EPSILON:
                message = f"{case.describe(position, item)} stands after {case.describe(position, earlier)}"
                yield case.at(position, item).during(start, before), message


@recording_rule("TIM004", "error", after=("TIM001", "TIM002", "TIM003", "TIM005", DAMAGE))
def gap(case: RecordingFacts) -> Faults:
    """No item covers a stretch of a tier that the layout lists in `timing.gapless`. An item is missing, or a boundary
    was moved on one side only."""
    for position, tier in case.named(case.facts.timing.gapless):
        for (_, reach, _), (start, _, item) in _neighbours(case.timed.get(position, [])):
            if start - reach > tolerance(tier.rate):
                yield case.at(position, item).during(reach, start), f"{tier.name} has a gap {when(reach, start)}"


@recording_rule("TIM005", "error", after=("TIM001",), after_any=_WRONG_CLOCK)
def outside_the_audio(case: RecordingFacts) -> Faults:
    """Labels lie more than 50 ms before the start of the audio or after its end. The audio was cut, the annotation
    belongs to another recording, or its unit of time is wrong."""
    seconds = case.reader.seconds
    by_file: dict[str | None, list[tuple[float, float, int, int]]] = {}
    for position, rows in case.timed.items() if seconds else ():
        labels = case.tiers[position].labels
        for start, end, item in rows:
            if labels[item].strip() and (start < -OVERRUN or end > (seconds or 0) + OVERRUN):
                by_file.setdefault(case.at(position).path, []).append((start, end, position, item))
    for outside in by_file.values():
        start, _, position, item = min(outside)
        more = f", as do {len(outside) - 1:,} more items" * (len(outside) > 1)
        message = f"{case.describe(position, item)} reaches outside the {clock(seconds)} s of audio{more}"
        yield case.at(position, item).during(start, max(row[1] for row in outside)), message


@recording_rule("TIM007", "error", after_any=("SIG001",), replaces=("REC005",))
def wrong_sample_rate(case: RecordingFacts) -> Faults:
    """The annotation counts samples at another rate than the audio's, so all its times are wrong by that factor.
    Correct `SAM` or `sampleRate`, or put back the audio that was annotated."""
    if case.played is None:
        return
    stated: dict[str | None, float] = {}
    main = case.reader.assembly
    files: list[tuple[Annotation, Sequence[str | None]]] = [
        (main.annotation, main.sources),
        *((r.annotation, [r.path] * len(r.annotation.tiers)) for r in case.repeats),
    ]
    for annotation, sources in files:
        for tier, path in zip(annotation.tiers, sources, strict=True):
            name, header = (path or "").lower(), annotation.attrs.get("SAM", "")
            if tier.rate and name.endswith(("_annot.json", ".par", ".bpf")):
                stated[path] = float(tier.rate)
            elif header.isdecimal() and name.endswith((".par", ".bpf", ".ags")):
                stated.setdefault(path, float(header))
    for path, rate in stated.items():
        if abs(rate - case.played.rate) >= 1:
            yield case.file(path), f"it states a rate of {rate:g} Hz, and the audio has {case.played.rate} Hz"


@recording_rule(
    "TIM008",
    "warning",
    listens=True,
    after=("TIM",),
    after_any=(*_WRONG_CLOCK, "SIG", "COPY001", "SET005", "SET007"),
)
def off_zero_crossing(case: RecordingFacts) -> Faults:
    """A boundary of a tier in `timing.zero_crossings` is more than one sample from where the first channel passes
    zero upwards, so units cut there click when they are joined. Snap it in the viewer."""
    channel = next((each for each in case.channels if each.file is case.played and each.number == 0), None)
    if channel is None:
        return
    values, off = dict(zip(case.probes, channel.scan.probed, strict=True)), []
    for sample, position, item in case.crossings:
        around = [values[sample + offset] for offset in AROUND]
        if len(set(around)) > 1 and not any(a <= 0 <= b and a < b for a, b in pairwise(around)):
            off.append((to_seconds(sample, channel.file.rate), position, item))
    is_common = len(off) > 3
    for time, position, item in off[:1] if is_common else off:
        message = f"the boundary {when(time, time)} of {case.tiers[position].name} is on no positive zero crossing"
        more = f", nor are {len(off) - 1:,} of the other {len(case.crossings) - 1:,}" * is_common
        yield case.at(position, item).during(time, off[-1][0] if is_common else time), message + more


@recording_rule("TIM009", "warning", folded=True, after=("TIM001", "TIM002", "TIM004"))
def zero_length(case: RecordingFacts) -> Faults:
    """A labelled interval has no length. Praat then loses an item without a word, and nothing can be measured in it.
    Remove it or give it its time. An aligner's `sp` is exempt."""
    for position, rows in case.timed.items():
        tier = case.tiers[position]
        is_grid = suffix(case.at(position).path or "") == ".textgrid"
        for start, end, item in rows if tier.kind == "interval" and tier.name not in case.facts.timing.loose else ():
            if abs(end - start) <= EPSILON and (is_grid or tier.labels[item].strip() not in _MARKS_OF_NO_LENGTH):
                yield case.at(position, item), f"{case.describe(position, item)} has no length"


@recording_rule("TIM010", "warning", after=("TIM001", "TIM002", "TIM005", DAMAGE), after_any=_WRONG_CLOCK)
def unequal_lengths(case: RecordingFacts) -> Faults:
    """Annotation and audio differ in length by more than 50 ms: a TextGrid states another duration, or a tier in
    `timing.whole` starts late or ends early. One of the two was cut, or they do not belong together."""
    if not (seconds := case.reader.seconds):
        return
    # Where the main file is off, its repeats are too.
    for extents in (_extents(case), _extents_of_repeats(case)):
        faults = {
            path: (name, first, last)
            for path, name, first, last in extents
            if first > OVERRUN or abs(last - seconds) > OVERRUN
        }
        for path, (name, first, last) in faults.items():
            place = case.file(path).during(*((0.0, first) if first > OVERRUN else (last, seconds)))
            yield place, f"{name} runs {when(first, last)}, and the audio lasts {clock(seconds)} s"
        if faults:
            return


def _extents(case: RecordingFacts) -> Iterator[_Extent]:
    whole, assembly = case.facts.timing.whole, case.reader.assembly
    for position, tier in case.named(whole):
        if rows := case.timed.get(position):
            yield case.at(position).path, tier.name, min(row[0] for row in rows), max(row[1] for row in rows)
    files: dict[str | None, list[Tier]] = {}
    for position, tier in () if whole else case.stated:
        files.setdefault(case.at(position).path, []).append(tier)
    for path, tiers in files.items():
        yield from _extents_of_grid(path, tiers, assembly.annotation.span if len(files) == 1 else None)


def _extents_of_repeats(case: RecordingFacts) -> Iterator[_Extent]:
    """A repeat whose labels end elsewhere than the main file's has more wrong with it, and is `COPY001`."""
    for path, _, repeat in case.repeats:
        names = [tier.name for tier in repeat.tiers]
        if abs(_last_label(repeat.tiers) - _last_label([tier for _, tier in case.named(names)])) <= OVERRUN:
            yield from _extents_of_grid(path, repeat.tiers, repeat.span)


def _extents_of_grid(path: str | None, tiers: Sequence[Tier], span: Span | None) -> Iterator[_Extent]:
    """A TextGrid states its end, and each tier its own, which may be earlier."""
    if suffix(path or "") == ".textgrid":
        ends = sorted(tier.span[1] for tier in tiers if tier.span)
        yield from ((path, "it", 0.0, end) for end in (*ends[-1:], *(span or ())[1:]))


def _last_label(tiers: Sequence[Tier]) -> float:
    ends = (end for tier in tiers for label, end in zip(tier.labels, tier.ends, strict=True) if label.strip())
    return max(filter(None, ends), default=0.0)
