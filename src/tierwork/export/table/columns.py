"""Plans as plain lists, one for each column of the export's table. Workers hand them over in this form."""

import json
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from tierwork.corpus.records.items import ATTRIBUTE
from tierwork.corpus.speaker_channels import MIX
from tierwork.export.table.plan import ExportPlan, Segment

Columns = dict[str, Sequence[Any]]

OF_EVERY_PLAN = ("name", "rate", "frames", "rest", "channel", "translated_into", "original", "is_unusable")
NOTES = (
    *("nontrans", "interruptions", "strays", "untold", "idle_tiers"),
    *("findings", "losses", "left_out", "guessed", "unsaid"),
)
"""The fields that most plans leave empty."""
MIXED = -1
"""What stands for the mix in a column of channels."""


class PlanColumns(NamedTuple):
    """Some plans. The column `plan` has their positions among them."""

    recordings: Columns
    segments: Columns
    voices: Columns
    notes: dict[str, dict[int, Any]]


def columns_of(plans: Sequence[ExportPlan]) -> PlanColumns:
    """Take plans apart into columns."""
    recordings = _transposed(plans, OF_EVERY_PLAN) | {"id": [plan.recording.id for plan in plans]}
    attributes = [plan.recording.attrs for plan in plans]
    for name in dict.fromkeys(name for names in dict.fromkeys(map(tuple, attributes)) for name in names):
        recordings[ATTRIBUTE + name] = [attrs.get(name) for attrs in attributes]

    segments = _transposed([segment for plan in plans for segment in plan.segments], Segment.__struct_fields__)
    segments["plan"] = [number for number, plan in enumerate(plans) for _ in plan.segments]
    segments["parts"] = [json.dumps(parts) if parts else None for parts in segments["parts"]]
    for columns in (recordings, segments):
        columns["channel"] = [MIXED if channel == MIX else channel for channel in columns["channel"]]

    notes = {name: {number: note for number, note in enumerate(map(attrgetter(name), plans)) if note} for name in NOTES}
    return PlanColumns(recordings, segments, voices_of([plan.speakers for plan in plans]), notes)


def voices_of(speakers: Sequence[dict[str, dict[str, str]]]) -> Columns:
    """The columns with a row for each speaker of each plan, and with what is `stated` of them as JSON."""
    return {
        "plan": [number for number, stated in enumerate(speakers) for _ in stated],
        "speaker": [speaker for stated in speakers for speaker in stated],
        "stated": [json.dumps(attrs) if attrs else "{}" for stated in speakers for attrs in stated.values()],
    }


def _transposed(items: Sequence[object], names: Sequence[str]) -> Columns:
    """A column for each of these fields of the items."""
    return {name: list(map(attrgetter(name), items)) for name in names}
