"""The part of a corpus that a release is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tierwork.base.errors import TierworkError
from tierwork.corpus.speakers.identity import key_in
from tierwork.export.options import Options
from tierwork.export.selection import SpeakerAttributes, not_asked_for, reject_unknown_filters
from tierwork.export.survey import Hits
from tierwork.release.plan import ReleasePlan, Surveyed


@dataclass(frozen=True, slots=True)
class Choice:
    """The filters that choose what is released."""

    options: Options = field(default_factory=Options)
    hits: Mapping[str, Hits] | None = None
    """By recording, if there is a query."""

    def of(self, surveyed: Sequence[Surveyed], speakers: SpeakerAttributes) -> list[Surveyed]:
        """The recordings that pass the filters, each with the excerpts that do."""
        if self.hits is None and not (self.options.speaker or self.options.attribute):
            return list(surveyed)
        voices = ((each.recording, id) for each in surveyed for plan in each.plans for id in _speaker_ids(plan) or [""])
        reject_unknown_filters(voices, speakers, self.options)
        chosen = [
            Surveyed(each.recording, plans, each.speakers, each.findings)
            for each in surveyed
            if (plans := [plan for plan in each.plans if self._takes(each, plan, speakers)])
        ]
        if not chosen:
            raise TierworkError("no recording passes all of the filters, so there is nothing to release")
        return chosen

    def _takes(self, surveyed: Surveyed, plan: ReleasePlan, speakers: SpeakerAttributes) -> bool:
        if self.hits is not None and not any(_contains_hit(plan, *hit) for hit in self.hits.get(plan.source, ())):
            return False
        return not not_asked_for(surveyed.recording, _speaker_ids(plan), speakers, self.options)


def _speaker_ids(plan: ReleasePlan) -> list[str]:
    return [id for id in (plan.speaker, *plan.speakers) if id]


def _contains_hit(plan: ReleasePlan, start: float | None, end: float | None, speaker: str | None) -> bool:
    """Whether a hit lies in a plan's excerpt and is by its speaker. An uncut recording contains every hit."""
    if not plan.cut or start is None or end is None:
        return True
    is_theirs = not speaker or key_in(plan.source, plan.speaker) == speaker
    return is_theirs and plan.cut[0] <= (start + end) / 2 <= plan.cut[1]
