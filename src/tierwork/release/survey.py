"""Reading every recording of the source once, to learn what a release of it will hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tierwork.base.parallel import map_each
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.census import stated_speakers
from tierwork.corpus.expectations import fits
from tierwork.corpus.group import Group
from tierwork.corpus.recording import Loader
from tierwork.corpus.template import fill
from tierwork.lexicon.languages import language_code
from tierwork.phonetics.markup import is_phone
from tierwork.release.pieces import Piece, pieces_of
from tierwork.release.plan import Plan, Surveyed
from tierwork.release.sound import channel_map
from tierwork.release.target import Target
from tierwork.release.tiers import draft_of


def survey(groups: Sequence[Group], target: Target, jobs: int) -> list[Surveyed]:
    return list(map_each(partial(_survey, target), groups, jobs=jobs, doing="Reading"))


def _survey(target: Target, group: Group) -> Surveyed:
    loader = Loader(group, target.source)
    if _has_no_place(group, target):
        return Surveyed(group, [], {}, [])
    plans = [replace(_plan(piece, target), piece=n) for n, piece in enumerate(pieces_of(loader, target))]
    errors = [finding for finding in loader.findings() if finding.severity == "error"]
    return Surveyed(group, plans, stated_speakers(loader), errors)


def _has_no_place(group: Group, target: Target) -> bool:
    """What the source marks as unusable or without speech would pass for speech in a layout that has no such mark."""
    source, layout = target.source, target.layout
    if is_unusable(group, source):
        return not layout.unusable
    speechless = source.check.sound.speechless
    return bool(speechless) and fits(group.attrs, speechless) and not layout.check.sound.speechless


def _plan(piece: Piece, target: Target) -> Plan:
    loader, source = piece.loader, target.source
    group, speaker = loader.group, piece.speaker
    stated = dict(group.attrs)
    if is_unusable(group, source):
        stated |= target.layout.unusable
    # A verdict that was typed in an overlay is a tier with the column's name.
    for tier in loader.assembly.annotation.tiers:
        if tier.name in target.layout.unusable and any(tier.labels):
            stated[tier.name] = " ".join(tier.labels).strip()
    if piece.cut:
        stated = {name: value for name, value in stated.items() if name in ("language", "alphabet")} | {
            "source": group.id
        }
    if speaker and source.is_local_speaker(speaker) and target.names_one_speaker:
        speaker = f"{group.id}/{speaker}"
    plan = Plan(
        group.id,
        piece.cut,
        speaker or fill(source.stand_in_speaker or "", group.attrs) or None,
        (speaker,) if speaker else tuple(stated_speakers(loader)),
        language_code(stated.get("language")),
        stated,
        phones=frozenset(phone.label for phone in piece.phones if is_phone(phone.label, source.markup)),
        channels=tuple(channel_map(loader, target)),
    )
    draft = draft_of(piece, target, plan)
    plan.text, plan.translated = draft.said, draft.translated
    plan.tiers = frozenset(filter(draft.has, draft.names))
    plan.keeps_forms = target.name("canonical") not in draft.made
    return plan
