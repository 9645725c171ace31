"""Which tier to take, for the formats that hold only one."""

from collections.abc import Sequence
from typing import Literal

from tierwork.base.errors import unknown
from tierwork.model.tier import Tier

Role = Literal["utterances", "words", "phones"]

_NAMES: dict[Role, str] = {
    "utterances": "utterances utterance sentences sentence segments segment chunks chunk trn turns turn transcript",
    "words": "words word ort wor wrd tokens token",
    "phones": "phones phone phonemes phoneme sap mau phonetic phn pho",
}


def choose(tiers: Sequence[Tier], asked: Sequence[str], role: Role | None) -> list[int]:
    """The positions of the tiers `asked` for; else of those named for the role; else of the first with a label."""
    names = [tier.name for tier in tiers]
    for name in asked:
        if name not in names:
            raise unknown("tier", name, names)
    if asked:
        return [position for position, name in enumerate(names) if name in asked]
    labelled = [position for position, tier in enumerate(tiers) if any(tier.labels)]
    filled = [position for position, tier in enumerate(tiers) if len(tier)]
    return (playing(tiers, role) if role else []) or labelled[:1] or filled[:1] or [0][: len(tiers)]


def playing(tiers: Sequence[Tier], role: Role) -> list[int]:
    """The tier that is named for a role, or one such for each speaker."""
    for name in _NAMES[role].split():
        by_speaker: dict[str, int] = {}
        for position, tier in enumerate(tiers):
            speaker = tier.attrs.get("speaker") or tier.name.rpartition(" - ")[0]
            bare = tier.name.replace(speaker, "").strip(" -_@")
            if name in (tier.name.lower(), bare.lower()) and any(tier.labels):
                by_speaker.setdefault(speaker, position)
        if by_speaker:
            return list(by_speaker.values())
    return []


def role_named(name: str) -> Role | None:
    return next((role for role in _NAMES if role == name), None)
