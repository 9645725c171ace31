"""The filters that all targets share."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf

from msgspec.structs import replace

from tierwork.base.errors import unknown
from tierwork.base.findings import Finding, Rule
from tierwork.base.names import fold
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speakers.identity import key_in, speaker_key
from tierwork.export.options import Options
from tierwork.export.plan import ExportPlan, Reason, Segment
from tierwork.export.windows import joined

LEFT_OUT = Rule(
    "EXP002",
    "utterance-left-out",
    "error",
    "The text of an utterance may not match its audio, because one of them is damaged or the times lie outside "
    "the audio. It is left out of the export. Repair the file that the other findings name.",
)

SpeakerAttributes = Mapping[str, Mapping[str, str]]
"""By id, all that the corpus says of each speaker."""

_UNWANTED = (Reason.QUERY, Reason.SPEAKER, Reason.ATTRIBUTE)


def speakers_in(corpus: OpenedCorpus, plans: Iterable[ExportPlan]) -> SpeakerAttributes:
    stated: dict[str, dict[str, str]] = {}
    for plan in plans:
        for id, attrs in plan.speakers.items():
            stated[id] = attrs | stated.get(id, {})
    return {id: corpus.speaker(id, attrs).attrs for id, attrs in stated.items()}


def select(plans: Sequence[ExportPlan], speakers: SpeakerAttributes, options: Options, *, whole: bool) -> None:
    """Give each segment that is not to be exported its reason, and make the windows."""
    reject_unknown_filters(((plan.recording, id) for plan in plans for id in plan.speakers or [""]), speakers, options)
    for plan in plans:
        reasons = [
            _unwanted(plan, each, plan.speakers if whole else [each.speaker or ""], speakers, options)
            or _unfit(each, options, whole=whole)
            for each in plan.segments
        ]
        if reasons and all(reason in _UNWANTED for reason in reasons):
            # The faults of a recording that was not asked for are none of this export's.
            plan.rest, plan.nontrans, plan.findings, plan.losses = reasons[0] or plan.rest, [], [], []
        plan.segments = [
            replace(each, dropped=reason) if reason else each
            for each, reason in zip(plan.segments, reasons, strict=True)
        ]
        plan.findings += [left_out(each) for each in plan.segments if each.dropped == Reason.DAMAGED and each.text]
        if options.window:
            plan.segments = joined(plan, options.window)
        plan.segments = [_by_length(each, options) for each in plan.segments]


def left_out(segment: Segment) -> Finding:
    where = f"the utterance at {segment.start} s" if segment.number else "the utterance"
    return LEFT_OUT.finding(f"{where} is left out: {segment.fault}", start=segment.start, end=segment.end)


def _unwanted(
    plan: ExportPlan, segment: Segment, voices: Iterable[str], speakers: SpeakerAttributes, options: Options
) -> Reason | None:
    if not segment.hit:
        return Reason.QUERY
    return not_asked_for(plan.recording, voices, speakers, options)


def not_asked_for(
    recording: RecordingFiles, voices: Iterable[str], speakers: SpeakerAttributes, options: Options
) -> Reason | None:
    """The filter that keeps out what these speakers say in a recording."""
    if options.speaker:
        wanted = set(map(speaker_key, options.speaker))
        if not (voices := [id for id in voices if speaker_key(id) in wanted or key_in(recording.id, id) in wanted]):
            return Reason.SPEAKER
    if options.attribute:
        known = (_attributes(recording, speakers.get(id, {})) for id in list(voices) or [""])
        if not any(_passes(attrs, options.attribute) for attrs in known):
            return Reason.ATTRIBUTE
    return None


def _unfit(segment: Segment, options: Options, *, whole: bool) -> Reason | None:
    if segment.fault:
        return Reason.DAMAGED
    if segment.unclear and (options.unclear == "drop" or not segment.text):
        return Reason.UNCLEAR
    return None if segment.text or whole else Reason.BETWEEN


def _by_length(segment: Segment, options: Options) -> Segment:
    if not segment.dropped and segment.seconds < (options.min_duration or 0):
        return replace(segment, dropped=Reason.TOO_SHORT)
    if not segment.dropped and segment.seconds > (options.max_duration or inf):
        return replace(segment, dropped=Reason.TOO_LONG)
    return segment


def _attributes(recording: RecordingFiles, speaker: Mapping[str, str]) -> dict[str, str]:
    """By their names with a prefix and without, where the recording's win."""
    found = {}
    for owner, attrs in (("speaker", speaker), ("recording", {**recording.attrs, "id": recording.id})):
        for name, value in attrs.items():
            found[fold(name)] = found[f"{owner}.{fold(name)}"] = value
    return found


def _passes(attrs: Mapping[str, str], wanted: Mapping[str, Sequence[str]]) -> bool:
    return all(fold(attrs.get(fold(name), "")) in map(fold, values) for name, values in wanted.items())


def reject_unknown_filters(
    voices: Iterable[tuple[RecordingFiles, str]], speakers: SpeakerAttributes, options: Options
) -> None:
    """A misspelt name would otherwise drop its audio without a word."""
    voices = list(voices) if options.speaker or options.attribute else []
    keys = {*map(speaker_key, speakers), *(key_in(recording.id, id) for recording, id in voices)}
    for id in options.speaker:
        if speaker_key(id) not in keys:
            raise unknown("speaker", id, sorted(speakers))
    seen: dict[str, set[str]] = {}
    for recording, speaker in voices if options.attribute else ():
        for name, value in _attributes(recording, speakers.get(speaker, {})).items():
            seen.setdefault(name, set()).add(value)
    for name, values in options.attribute.items():
        if fold(name) not in seen:
            raise unknown("attribute", name, sorted(each for each in seen if "." in each))
        for value in values:
            if value and fold(value) not in map(fold, seen[fold(name)]):
                raise unknown(name, value, sorted(seen[fold(name)]))
