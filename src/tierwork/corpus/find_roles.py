"""Finding the tiers of each role in a recording, with a quick path for those that have one speaker."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from tierwork.base.arguments import listed
from tierwork.corpus.layout.schema import ROLE_NAMES, Roles
from tierwork.corpus.roles import OVERFLOW, RoleTier, RoleTiers, can_play, holds_single_words
from tierwork.corpus.speakers.tier_names import (
    Headings,
    headings_of,
    matching_tiers,
)
from tierwork.corpus.tier_contents import content_of, is_numbering, subdivides
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Markup

_NO_SPEECH = "ref"
"""A name that fits no role, and is taken for no speaker's."""


def find_role_tiers(
    tiers: Sequence[Tier],
    roles: Roles,
    overlaid: Mapping[str, int],
    relations: Sequence[Relation] = (),
    *,
    markup: Markup = "plain",
    channels: int = 1,
    speaker: str | None = None,
) -> RoleTiers:
    """Give each role to the first of its names that the recording has, for each speaker.

    `overlaid` is `Assembly.overlaid`. An overlay's tiers that are named after a role take it from the corpus's.
    `speaker` is the recording's own, whose spelling counts.
    Where the layout guesses, a tier whose labels are no speech is passed over, unless the user chose it.
    """
    found = _by_names(tiers, roles, overlaid, relations, markup, channels, speaker)
    by_names, renamed = found, tiers
    for _ in tiers if roles.guess else ():
        names = _names_by_content(renamed, roles, overlaid, found)
        if not names:
            break
        renamed = [replace(tier, name=names.get(position, tier.name)) for position, tier in enumerate(renamed)]
        found = _by_names(renamed, roles, overlaid, relations, markup, channels, speaker)
    if found is by_names or found.utterances or found.words or found.transcript or found.rivals:
        return found
    # With no other text, rising numbers are what the speaker counts.
    is_no_speech = by_names.words or any(content_of(role_tier.of(tiers)) for role_tier in by_names.utterances)
    return found if is_no_speech else by_names


def is_only_transcript(tier: Tier, roles: Roles) -> bool:
    """Whether a recording's only tier is its transcript and nothing else, whatever its text."""
    candidates = _plain_candidates(headings_of([tier]), roles) or {}
    # A tier that is called `transcript` and has no times never holds the utterances.
    return {role for role, its in candidates.items() if its} - {"utterances"} == {"transcript"}


def _names_by_content(
    tiers: Sequence[Tier], roles: Roles, overlaid: Mapping[str, int], found: RoleTiers
) -> dict[int, str]:
    """By position, a truer name for each tier that would give the text, but whose labels are no speech."""
    role = "words" if found.words else "utterances"
    names = {}
    for role_tier in () if role in roles.together else getattr(found, role):
        tier = role_tier.of(tiers)
        if tier.name in overlaid or "markup" in tier.attrs:
            continue
        content = content_of(tier)
        others = [other for other in tiers if other is not tier and other.attrs == tier.attrs]
        if role == "words" and any(other.name == tier.name and subdivides(tier, other) for other in others):
            content = content or "phones"
        if content == "phones" and role == "words":
            names[role_tier.position] = f"{role_tier.speaker} - phones" if role_tier.speaker else "phones"
        elif content or (role == "utterances" and len(tiers) > 1 and is_numbering(tier)):
            names[role_tier.position] = _NO_SPEECH
    return names


def _by_names(
    tiers: Sequence[Tier],
    roles: Roles,
    overlaid: Mapping[str, int],
    relations: Sequence[Relation],
    markup: Markup,
    channels: int,
    speaker: str | None,
) -> RoleTiers:
    """The tiers of each role by their names, and by how they take turns."""
    candidates = None if overlaid else _plain_candidates(headings_of(tiers), roles)
    if candidates and not any("speaker" in tier.attrs for tier in tiers):
        found = _first_usable_tiers(tiers, candidates)
        if (
            (found.words and (found.utterances or not _has_unused_phrase_tier(tiers, found)))
            or not roles.guess
            or ((found.utterances or found.transcript) and not _has_unused_phrase_tier(tiers, found))
        ):
            return found
    from tierwork.corpus.speakers.role_tiers import find_role_tiers_by_speaker

    return find_role_tiers_by_speaker(tiers, roles, overlaid, relations, markup, channels, speaker)


@lru_cache(maxsize=256)
def _plain_candidates(headings: Headings, roles: Roles) -> dict[str, list[RoleTier]] | None:
    """By role, the tiers that fit its names, best first. None if a name holds a speaker, or the user chose a role."""
    if roles.guess and any(OVERFLOW.fullmatch(heading[0]) for heading in headings):
        return None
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
        """The first candidate that can play a role and is not the tier `taken`, or nothing."""
        for role_tier in candidates[role]:
            is_usable = role_tier.position != taken and can_play(tiers[role_tier.position], role)
            if is_usable and (role != "words" or holds_single_words([role_tier.of(tiers)])):
                return (role_tier,)
        return ()

    words = first("words")
    utterances = first("utterances", words[0].position if words else None)
    transcript = first("transcript", utterances[0].position if utterances else None)
    return RoleTiers(utterances, words, first("phones"), transcript, first("canonical"), first("tones"))
