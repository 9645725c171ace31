"""The tiers that play roles in a recording, such as its words and phones, and what a tier needs to play one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from operator import contains
from typing import NamedTuple

from tierwork.corpus.speakers.tier_names import (
    ALSO_FIRST_NAMES,
)
from tierwork.model.tier import Tier

ROLES = ("utterances", "words", "phones")
IMPLIED_ROLES = ("syllables", "pauses", "phrases", "turns")
"""The roles that a query works out from the others."""
OF_IMPLIED_UNITS = re.compile(rf"(?:.+ - )?(?:{'|'.join(IMPLIED_ROLES)})(?:@.+)?")
"""The names that `add-tiers` gives to their tiers."""
OVERFLOW = re.compile(r"(.+)-[2-9]")
"""The name that a writer gives to a further tier for overlapping items."""
_TRANSLATION = re.compile(
    r"(?i)tln|(?:[^@]*[ _-]|free)?translation(?:[ _-][^@]*)?(?:@.+)?|(?-i:ft)(?:[_-]\w+)?(?:@.+)?|.+_phrase-gls-[\w-]+"
)


class RoleTier(NamedTuple):
    """A tier that plays a role."""

    position: int
    attribute: str | None = None
    """The item attribute that holds the text, where the label does not: an emuDB level's `Text`, say."""
    speaker: str | None = None
    """Whose tier it is, where the role's tiers are told apart by speaker."""
    lane: str | None = None
    """For an aligner's tier that is not named after just a speaker, what it is named after: `Ann 2`, or `other`."""

    def of(self, tiers: Sequence[Tier]) -> Tier:
        """The tier, labelled with what the role reads."""
        tier = tiers[self.position]
        if self.attribute is None:
            return tier
        return replace(tier, labels=tuple(value or "" for value in tier.item_attrs[self.attribute]))

    def goes_with(self, other: "RoleTier") -> bool:
        """Whether two tiers of different roles label the same speech, as `Ann - words` and `Ann - phones` do."""
        return (self.speaker, self.lane) == (other.speaker, other.lane)


@dataclass(frozen=True, slots=True)
class RoleTiers:
    """The tiers of each role: one, or those of all the speakers, or none."""

    utterances: tuple[RoleTier, ...]
    words: tuple[RoleTier, ...]
    phones: tuple[RoleTier, ...]
    transcript: tuple[RoleTier, ...]
    canonical: tuple[RoleTier, ...]
    """The words' pronunciations by the lexicon."""
    tones: tuple[RoleTier, ...]
    replaced_words: tuple[RoleTier, ...] = ()
    """The corpus's own tiers of words, where an overlay's have taken the role from them."""
    speakers: Sequence[str | None] = ()
    """For each of the recording's tiers, whose it is. Empty where no tier is anyone's."""
    rivals: tuple[int, int] | None = None
    """Two tiers without a role that could be two speakers, or two versions of one speech."""
    passed_over: tuple[int, ...] = ()
    """Tiers without a role that could be a speaker's, or be labels."""
    beside_rivals: tuple[int, ...] = ()
    """The tiers that would be speakers' whichever of the `rivals` is."""


def is_translation(name: str) -> bool:
    """Whether a tier's name is one for free translations, as Toolbox's `ft@A` and FLEx's `A_phrase-gls-en` are."""
    return bool(_TRANSLATION.fullmatch(name.strip()))


def can_play(tier: Tier, role: str) -> bool:
    """Whether a tier has items, and of a kind that suits the role."""
    if role == "utterances" and tier.name.strip().lower() == "transcript":  # It may be the text of the whole recording.
        return tier.kind == "interval" and sum(bool(label.strip()) for label in tier.labels) > 1
    if role in ("tones", "canonical") and tier.kind == "interval" and tier.name in ALSO_FIRST_NAMES:
        return holds_single_words([tier])
    return bool(tier.labels) and (role == "tones" or tier.kind != "point")


def holds_single_words(tiers: Sequence[Tier]) -> bool:
    """Whether tiers that are named alike hold words. People name a tier of sentences `text` or `words` too."""
    labels: list[str] = []
    for tier in tiers:
        labels += filter(None, map(str.strip, tier.labels[:200]))
    if len(tiers) > 1:  # A listener's many `mhm` must not outweigh the speaker's few sentences.
        return 2 * sum(label.count(" ") for label in labels) < len(labels)
    return 2 * sum(map(contains, labels, repeat(" "))) < len(labels)
