"""Giving every item of a recording its speaker, from whatever its files say."""

import shlex
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from tierwork.base.findings import Finding, Rule
from tierwork.base.names import fold
from tierwork.corpus.assemble import Assembly
from tierwork.corpus.layout.patterns import fields_in
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import RoleTier, RoleTiers, is_translation
from tierwork.corpus.speakers.by_time import ItemSpeakers, Turns, by_longest_overlap, of_same_words, of_words
from tierwork.corpus.speakers.tier_names import real_speaker
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Markup

TWO_READINGS = Rule(
    "REC006",
    "who-spoke-is-unclear",
    "error",
    "Two tiers of running text take no turns, and their names fit no role. They may be two speakers, or one speech "
    "written twice, as a text and its translation are. Neither is read as speech until `--role utterances=TIER` names "
    "the tier of each speaker.",
)
PASSED_OVER = Rule(
    "REC007",
    "tier-may-be-a-speaker",
    "warning",
    "A tier whose name fits no role lies wholly within other speakers' turns, so it is taken for labels and not for "
    "speech. `--role utterances=TIER`, given for the tier of each speaker, settles it.",
)

_DIARISATION = "speakers"
"""The tier that holds the turns of an RTTM file."""


def unclear_tiers(assembly: Assembly, roles: RoleTiers) -> Iterator[Finding]:
    """The findings about tiers that may or may not be speakers'."""
    tiers = assembly.annotation.tiers

    def flags(positions: Sequence[int]) -> str:
        """The `--role` options that would choose these tiers as the utterances."""
        return " ".join(f"--role {shlex.quote('utterances=' + tiers[n].name)}" for n in positions)

    if roles.rivals:
        first, second = roles.rivals
        both, one = (sorted((*roles.beside_rivals, *chosen)) for chosen in (roles.rivals, [first]))
        message = (
            f"the tiers {tiers[first].name!r} and {tiers[second].name!r} take no turns: they are either two speakers "
            f"({flags(both)}), or a text and something about it, such as a translation "
            f"({flags(one)}, or the other)"
        )
        yield TWO_READINGS.finding(message, assembly.sources[first])
    for position in roles.passed_over:
        everyone = [*(role_tier.position for role_tier in roles.utterances), position]
        message = (
            f"the tier {tiers[position].name!r} is not read as speech; if it is a speaker's, pass {flags(everyone)}"
        )
        yield PASSED_OVER.finding(message, assembly.sources[position])


def recording_speaker(recording: RecordingFiles, layout: Layout, assembly: Assembly, roles: RoleTiers) -> str | None:
    """The speaker of the items that have no other.

    A layout, a pattern or a table has the first word, and then a Partitur header. A folder's name is only a guess,
    which is dropped where the annotation names speakers.
    """
    given = recording.attrs.get("speaker")
    stated = real_speaker(assembly.annotation.attrs.get("SPN")) if layout.id == "{path}" else None
    is_named = stated or any(roles.speakers) or any(_items_name_speakers(tier) for tier in assembly.annotation.tiers)
    return stated if is_named and (not given or _is_from_folder(given, recording, layout)) else given


def _items_name_speakers(tier: Tier) -> bool:
    """Whether any item of the tier has the attribute `speaker`."""
    return "speaker" in tier.item_attrs and any(tier.item_attrs["speaker"])


def speaker_sources(recording: RecordingFiles, layout: Layout, assembly: Assembly, roles: RoleTiers) -> dict[str, str]:
    """For each speaker of a recording, what names them, in the words that `info` prints."""
    sources = {}
    own = recording_speaker(recording, layout, assembly, roles)
    if own and own != recording.attrs.get("speaker"):
        sources[own] = "Partitur headers"
    elif own:
        sources[own] = source_of_own(own, recording, layout)
    tiers = assembly.annotation.tiers
    participants = {tier.attrs.get("speaker") for tier in tiers}
    for position, tier in enumerate(tiers):
        if roles.speakers and (speaker := roles.speakers[position]):
            sources.setdefault(speaker, "participants" if speaker in participants else "tier names")
        for label in filter(None, dict.fromkeys(tier.item_attrs.get("speaker", ()))):
            sources.setdefault(label, f"the items of {tier.name}")
    return sources


def source_of_own(speaker: str, recording: RecordingFiles, layout: Layout) -> str:
    """What gives a recording its attribute `speaker`, in the words that `info` prints."""
    return "folders" if _is_from_folder(speaker, recording, layout) else "file names or tables"


def _is_from_folder(speaker: str, recording: RecordingFiles, layout: Layout) -> bool:
    """Whether a recording's speaker is known only from the name of its folder."""
    level = layout.folders.speaker_level
    if not level or "speaker" in layout.attributes or (layout.pattern and "speaker" in fields_in(layout.pattern)):
        return False
    return [fold(speaker)] == fold(recording.id).split("/")[:-1][level - 1 : level]


def with_tier_speakers(tiers: Sequence[Tier], roles: RoleTiers) -> list[Tier]:
    """The tiers, each with the attribute `speaker` if it is someone's, and without it otherwise."""
    found = list(tiers)
    for position, speaker in enumerate(roles.speakers):
        tier = tiers[position]
        if tier.attrs.get("speaker") != speaker:
            attrs = {name: value for name, value in tier.attrs.items() if name != "speaker"}
            found[position] = replace(tier, attrs=attrs | {"speaker": speaker} if speaker else attrs)
    return found


def names_speakers(tier: Tier) -> bool:
    """Whether a tier or any of its items has a speaker."""
    return bool(tier.attrs.get("speaker") or any(tier.speakers) or _items_name_speakers(tier))


def without_translators(tiers: Sequence[Tier], relations: Sequence[Relation]) -> list[Tier]:
    """The tiers, without the participant of a translation whose parent has none. That may be who translated it."""
    children = {link.child for link in relations if "speaker" not in tiers[link.parent].attrs}
    return [
        replace(tier, attrs={"translator" if key == "speaker" else key: value for key, value in tier.attrs.items()})
        if position in children and is_translation(tier.name) and "@" not in tier.name
        else tier
        for position, tier in enumerate(tiers)
    ]


def with_speakers_by_time(
    resolved: Sequence[Tier], roles: RoleTiers, overlaid: Container[str], markup: Markup
) -> list[Tier]:
    """The tiers, with speakers for those of the roles and of overlays that no name and no link has given any.

    Utterances take them from a diarisation, words from the utterances, and phones from their words.
    """
    tiers = list(resolved)

    def without_speakers(role_tiers: Sequence[RoleTier]) -> list[RoleTier]:
        """Those of the tiers that name no speakers."""
        return [role_tier for role_tier in role_tiers if not names_speakers(tiers[role_tier.position])]

    def turns_of(role_tiers: Sequence[RoleTier]) -> Turns:
        """The speakers' turns that these tiers give."""
        return Turns(role_tier.of(tiers) for role_tier in role_tiers)

    def set_speakers(position: int, speakers: ItemSpeakers) -> None:
        """Give the items of a tier these speakers, if any is known."""
        if any(speakers):
            tiers[position] = replace(tiers[position], speakers=speakers)

    diarised = Turns(tier for tier in tiers if tier.name == _DIARISATION and "speaker" in tier.item_attrs)
    if diarised.speakers:
        for role_tier in without_speakers((*roles.utterances, *roles.transcript)):
            set_speakers(role_tier.position, by_longest_overlap(tiers[role_tier.position], diarised))

    in_roles = {role_tier.position for role_tier in (*roles.utterances, *roles.words, *roles.phones)}
    added = [RoleTier(n) for n, tier in enumerate(tiers) if tier.name in overlaid and n not in in_roles]
    words, rest = without_speakers(roles.words), without_speakers((*roles.phones, *added))
    if not words and not rest:
        return tiers
    turns = turns_of(roles.utterances)
    others = [role_tier.of(tiers) for role_tier in roles.words if role_tier not in words]
    earlier = [tier for role_tier in roles.replaced_words if names_speakers(tier := role_tier.of(tiers))]
    for role_tier in words:
        if turns.speakers:
            set_speakers(role_tier.position, of_words(role_tier.of(tiers), turns, others, markup))
        elif earlier:
            set_speakers(role_tier.position, of_same_words(role_tier.of(tiers), earlier))
        elif diarised.speakers:
            set_speakers(role_tier.position, by_longest_overlap(role_tier.of(tiers), diarised))
    for role_tier in rest:
        above = (
            turns_of([each for each in roles.words if each.goes_with(role_tier)])
            if role_tier in roles.phones
            else turns
        )
        if above.speakers or turns.speakers:
            set_speakers(
                role_tier.position, of_words(tiers[role_tier.position], above if above.speakers else turns, (), markup)
            )
    return tiers


def with_default_speaker(tiers: Sequence[Tier], speaker: str | None) -> Sequence[Tier]:
    """The tiers, with `speaker` for each item that has none."""
    if speaker is None:
        return tiers
    return [replace(t, speakers=tuple(t.speaker_at(n) or speaker for n in range(len(t)))) for t in tiers]
