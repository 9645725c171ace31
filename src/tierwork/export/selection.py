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
from tierwork.export.windows import pack_into_windows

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
    """The attributes of each speaker in the plans, from the annotations and the speaker tables."""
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
            _failed_filter(plan, each, plan.speakers if whole else [each.speaker or ""], speakers, options)
            or _reason_unusable(each, options, whole=whole)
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
            plan.segments = pack_into_windows(plan, options.window)
        plan.segments = [_drop_by_length(each, options) for each in plan.segments]


def left_out(segment: Segment) -> Finding:
    """The finding for a damaged segment that is not exported."""
    where = f"the utterance at {segment.start} s" if segment.number else "the utterance"
    return LEFT_OUT.finding(f"{where} is left out: {segment.fault}", start=segment.start, end=segment.end)


def _failed_filter(
    plan: ExportPlan, segment: Segment, speaker_ids: Iterable[str], speakers: SpeakerAttributes, options: Options
) -> Reason | None:
    """The user's filter that a segment does not pass, or None."""
    if not segment.hit:
        return Reason.QUERY
    return not_asked_for(plan.recording, speaker_ids, speakers, options)


def not_asked_for(
    recording: RecordingFiles, speaker_ids: Iterable[str], speakers: SpeakerAttributes, options: Options
) -> Reason | None:
    """The filter that keeps out what these speakers say in a recording."""
    if options.speaker:
        wanted = set(map(speaker_key, options.speaker))
        if not (
            speaker_ids := [id for id in speaker_ids if speaker_key(id) in wanted or key_in(recording.id, id) in wanted]
        ):
            return Reason.SPEAKER
    if options.attribute:
        known = (_attributes(recording, speakers.get(id, {})) for id in list(speaker_ids) or [""])
        if not any(_passes(attrs, options.attribute) for attrs in known):
            return Reason.ATTRIBUTE
    return None


def _reason_unusable(segment: Segment, options: Options, *, whole: bool) -> Reason | None:
    """Why a segment is of no use whatever the filters say, or None."""
    if segment.fault:
        return Reason.DAMAGED
    if segment.unclear and (options.unclear == "drop" or not segment.text):
        return Reason.UNCLEAR
    return None if segment.text or whole else Reason.BETWEEN


def _drop_by_length(segment: Segment, options: Options) -> Segment:
    """The segment, marked as dropped if it is shorter or longer than the options allow."""
    if not segment.dropped and segment.seconds < (options.min_duration or 0):
        return replace(segment, dropped=Reason.TOO_SHORT)
    if not segment.dropped and segment.seconds > (options.max_duration or inf):
        return replace(segment, dropped=Reason.TOO_LONG)
    return segment


def _attributes(recording: RecordingFiles, speaker: Mapping[str, str]) -> dict[str, str]:
    """The attributes of a recording and a speaker, under names with and without a prefix. The recording's win."""
    found = {}
    for owner, attrs in (("speaker", speaker), ("recording", {**recording.attrs, "id": recording.id})):
        for name, value in attrs.items():
            found[fold(name)] = found[f"{owner}.{fold(name)}"] = value
    return found


def _passes(attrs: Mapping[str, str], wanted: Mapping[str, Sequence[str]]) -> bool:
    return all(fold(attrs.get(fold(name), "")) in map(fold, values) for name, values in wanted.items())


def reject_unknown_filters(
    speaker_ids: Iterable[tuple[RecordingFiles, str]], speakers: SpeakerAttributes, options: Options
) -> None:
    """Raise `UsageError` for a speaker, attribute or value that the corpus does not have.

    A misspelt name would otherwise drop its audio without a word.
    """
    speaker_ids = list(speaker_ids) if options.speaker or options.attribute else []
    keys = {*map(speaker_key, speakers), *(key_in(recording.id, id) for recording, id in speaker_ids)}
    for id in options.speaker:
        if speaker_key(id) not in keys:
            raise unknown("speaker", id, sorted(speakers))
    seen: dict[str, set[str]] = {}
    for recording, speaker in speaker_ids if options.attribute else ():
        for name, value in _attributes(recording, speakers.get(speaker, {})).items():
            seen.setdefault(name, set()).add(value)
    for name, values in options.attribute.items():
        if fold(name) not in seen:
            raise unknown("attribute", name, sorted(each for each in seen if "." in each))
        for value in values:
            if value and fold(value) not in map(fold, seen[fold(name)]):
                raise unknown(name, value, sorted(seen[fold(name)]))
