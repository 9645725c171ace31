"""The ids that recordings, segments and speakers have in an export."""

from collections.abc import Sequence

from msgspec.structs import replace

from tierwork.base.names import safe_id, unique
from tierwork.corpus.census import people_of
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speakers.identity import People
from tierwork.export.plan import ExportPlan
from tierwork.export.selection import SpeakerAttributes
from tierwork.export.target import Target


def identify_speakers(plans: Sequence[ExportPlan], corpus: OpenedCorpus) -> People:
    """Replace the speakers' labels in each recording by their ids in the corpus."""
    people = people_of(corpus, ((plan.recording, plan.speakers) for plan in plans))
    for plan in plans:
        plan.speakers = people.described(plan.recording.id, plan.speakers)
        for at, segment in enumerate(plan.segments):
            if segment.speaker and (id := people.id_of(plan.recording.id, segment.speaker)) != segment.speaker:
                plan.segments[at] = replace(segment, speaker=id)
    return people


def give_ids(
    plans: Sequence[ExportPlan], speakers: SpeakerAttributes, target: Target, corpus: OpenedCorpus | None = None
) -> tuple[SpeakerAttributes, dict[str, dict[str, str]]]:
    """Give recordings, speakers and segments ids that are safe and unique in the export.

    Returns the speakers' attributes under their new ids, and the originals of the ids that had to change.

    All recordings and speakers take part, so that an id does not depend on the filters. If the `corpus` is a subset,
    those of its whole corpus take part, so that two subsets never give one id to two people or recordings.
    """
    whole = corpus.whole if corpus else None
    recordings = list(whole.recordings.values()) if whole else [plan.recording for plan in plans]
    ids = [recording.id for recording in recordings]
    name_of = dict(zip(ids, unique([target.naming(recording) for recording in recordings], ids), strict=True))
    for plan in plans:
        plan.name = name_of[plan.recording.id]
    people: dict[str, str] = {}
    if target.speaker_ids:
        everyone = corpus.whole_speakers if corpus else ()
        given = sorted({*everyone, *(each.speaker for plan in plans for each in plan.segments if each.speaker)})
        # Where no speaker is known, the recording stands in.
        unnamed = [plan for plan in plans if any(not each.speaker for each in plan.kept)]
        new = unique([safe_id(id, also="") for id in (*given, *(plan.name for plan in unnamed))], given)
        people = dict(zip(given, new, strict=False))
        stand_ins = {plan.name: id for plan, id in zip(unnamed, new[len(given) :], strict=True)}
        for plan in plans:
            plan.segments = [
                replace(each, speaker=people[each.speaker] if each.speaker else stand_ins.get(plan.name))
                for each in plan.segments
            ]
        speakers = {people[id]: attrs for id, attrs in speakers.items() if id in people}
    names = iter(unique([f"{p.name}-{each.number}" if each.number else p.name for p in plans for each in p.kept]))
    for plan in plans:
        plan.segments = [each if each.dropped else replace(each, name=next(names)) for each in plan.segments]
    speaking = {each.speaker for plan in plans for each in plan.kept}
    return speakers, {
        "recordings": {plan.name: plan.recording.id for plan in plans if plan.kept and plan.name != plan.recording.id},
        "speakers": {new: old for old, new in people.items() if new != old and new in speaking},
    }
