"""Which of a recording's tiers are its utterances, its words and its phones, and whose they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat
from operator import contains
from typing import NamedTuple

from tierwork.base.arguments import listed
from tierwork.corpus.layout.schema import ROLE_NAMES, Roles
from tierwork.corpus.speakers.tier_names import (
    ALSO_FIRST_NAMES,
    Headings,
    headings_of,
    matching_tiers,
)
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier

ROLES = ("utterances", "words", "phones")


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


def find_role_tiers(
    tiers: Sequence[Tier],
    roles: Roles,
    overlaid: Mapping[str, int],
    relations: Sequence[Relation] = (),
    *,
    markup: str = "plain",
    channels: int = 1,
    speaker: str | None = None,
) -> RoleTiers:
    """Give each role to the first of its names that the recording has, for each speaker.

    `overlaid` is `Assembly.overlaid`. An overlay's tiers that are named after a role take it from the corpus's.
    `speaker` is the recording's own, whose spelling counts.
    """
    candidates = None if overlaid else _plain_candidates(headings_of(tiers), roles)
    if candidates and not any("speaker" in tier.attrs for tier in tiers):
        found = _first_usable_tiers(tiers, candidates)
        if (
            found.words
            or not roles.guess
            or ((found.utterances or found.transcript) and not _has_unused_phrase_tier(tiers, found))
        ):
            return found
    from tierwork.corpus.speakers.role_tiers import find_role_tiers_by_speaker

    return find_role_tiers_by_speaker(tiers, roles, overlaid, relations, markup, channels, speaker)


@lru_cache(maxsize=256)
def _plain_candidates(headings: Headings, roles: Roles) -> dict[str, list[RoleTier]] | None:
    """By role, the tiers that fit its names, best first. None if a name holds a speaker, or the user chose a role."""
    candidates = {}
    for role in ROLE_NAMES:
        matches = [match for _, its in matching_tiers(headings, listed(getattr(roles, role))) for match in its]
        if role in roles.together or any(match.speaker for match in matches):
            return None
        candidates[role] = [RoleTier(match.position, match.attribute) for match in matches]
    return candidates


def _has_unused_phrase_tier(tiers: Sequence[Tier], found: RoleTiers) -> bool:
    """Whether a tier of timed phrases has no role, and so may be a further speaker's."""
    used = {role_tier.position for role_tier in (*found.utterances, *found.phones, *found.transcript)}
    return any(
        position not in used and tier.kind == "interval" and not holds_single_words([tier])
        for position, tier in enumerate(tiers)
    )


def _first_usable_tiers(tiers: Sequence[Tier], candidates: dict[str, list[RoleTier]]) -> RoleTiers:
    """Give each role its first usable tier.

    This is the quick path: most recordings have one speaker and need no more, and indexing waits for it.
    """

    def first(role: str, taken: int | None = None) -> tuple[RoleTier, ...]:
        for role_tier in candidates[role]:
            is_usable = role_tier.position != taken and can_play(tiers[role_tier.position], role)
            if is_usable and (role != "words" or holds_single_words([role_tier.of(tiers)])):
                return (role_tier,)
        return ()

    words = first("words")
    utterances = first("utterances", words[0].position if words else None)
    transcript = first("transcript", utterances[0].position if utterances else None)
    return RoleTiers(utterances, words, first("phones"), transcript, first("canonical"), first("tones"))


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
