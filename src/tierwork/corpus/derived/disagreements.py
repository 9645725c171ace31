"""Reading the stretches in which, as the aligner found, a recording's audio and its text disagree."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from tierwork.model.annotation import Annotation

DISAGREEMENTS = "disagreements"
"""The name of the aligner's tier."""
DOUBTFUL: Final = "doubtful word"
"""The label of a word that was placed, but fits poorly. The words of other disagreements were skipped."""
WITH_SOUND = ("untranscribed sound", "other words")
"""The labels of the stretches that hold sound without words."""


class DisagreeingStretch(NamedTuple):
    """The times of a disagreement. It has a speaker only where the recording has several."""

    start: float
    end: float
    speaker: str | None


def disagreeing_stretches(annotation: Annotation) -> Iterator[DisagreeingStretch]:
    """Yield each labelled item of the aligner's tier, so that a user withdraws one by deleting it or its label."""
    for tier in annotation.tiers:
        if tier.name == DISAGREEMENTS:
            speakers = tier.item_attrs.get("speaker") or (None,) * len(tier)
            for label, start, end, speaker in zip(tier.labels, tier.starts, tier.ends, speakers, strict=True):
                if label.strip() and start is not None and end is not None:
                    yield DisagreeingStretch(start, end, speaker or None)
