"""Giving aligned words their confidence, which the aligner writes beside its TextGrid since that cannot hold it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from tierwork.model.tier import Tier

CONFIDENCE = "confidence"
"""The name of the aligner's tier, and of the attribute that words get from it."""
RECORDING_CONFIDENCE = "recording_confidence"
SCORES = (CONFIDENCE, RECORDING_CONFIDENCE)
"""Both of the aligner's tiers of scores."""


def with_confidences(tiers: Sequence[Tier], word_tiers: Container[int]) -> list[Tier]:
    """The tiers, with the attribute `confidence` on each word that has an item of its times and spelling on that tier.

    So a word that someone has corrected since it was aligned has no confidence.
    """
    confidences: dict[tuple[float, float, str | None], str] = {}
    for tier in tiers:
        if tier.name == CONFIDENCE and "spelling" in tier.item_attrs:
            confidences.update(zip(_word_keys(tier, tier.item_attrs["spelling"]), tier.labels, strict=True))
    found = list(tiers)
    for position, tier in enumerate(tiers):
        if confidences and position in word_tiers and CONFIDENCE not in tier.item_attrs:
            column = tuple(map(confidences.get, _word_keys(tier, tier.labels)))
            found[position] = replace(tier, item_attrs={**tier.item_attrs, CONFIDENCE: column})
    return found


def _word_keys(tier: Tier, spellings: Sequence[str | None]) -> Iterator[tuple[float, float, str | None]]:
    """The start, end and spelling of each item, by which words and confidences are matched.

    Times are compared to the microsecond, since programs write them with different numbers of digits.
    """
    for start, end, spelling in zip(tier.starts, tier.ends, spellings, strict=True):
        yield round(start or 0, 6), round(end or 0, 6), spelling
