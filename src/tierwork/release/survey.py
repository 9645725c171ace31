"""Reading every recording of the source once, to learn what a release of it will hold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tierwork.audio.channel import ChannelReader
from tierwork.base.errors import ReadError
from tierwork.base.messages import count
from tierwork.base.parallel import map_each
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.census import stated_speakers
from tierwork.corpus.layout.expectations import fits
from tierwork.corpus.layout.patterns import fill
from tierwork.corpus.recording import Loader
from tierwork.corpus.recording_files import Group
from tierwork.corpus.speaker_channels import SpeakerChannels
from tierwork.export.plan import SILENT
from tierwork.lexicon.language_codes import language_code
from tierwork.phonetics.markup import is_phone
from tierwork.release.annotation.excerpts import Piece, pieces_of
from tierwork.release.annotation.tiers import draft_of
from tierwork.release.plan import Plan, Surveyed
from tierwork.release.sound import channel_map
from tierwork.release.spec import Target


def survey(groups: Sequence[Group], target: Target, jobs: int) -> list[Surveyed]:
    return list(map_each(partial(_survey, target), groups, jobs=jobs, doing="Reading"))


def _survey(target: Target, group: Group) -> Surveyed:
    loader = Loader(group, target.source)
    if _has_no_place(group, target):
        return Surveyed(group, [], {}, [])
    channels = SpeakerChannels(loader, target.channel)
    plans = [replace(_plan(piece, target, channels), piece=n) for n, piece in enumerate(pieces_of(loader, target))]
    findings = [finding for finding in loader.findings() if finding.severity == "error"]
    silent = _silent_pieces(plans, channels) if target.signals else set()
    if silent:
        message = f"left out as silent: {count(len(silent), 'utterance')}"
        findings.append(SILENT.finding(message, recording=group.id))
    return Surveyed(group, [plan for plan in plans if plan.piece not in silent], stated_speakers(loader), findings)


def _silent_pieces(plans: Sequence[Plan], channels: SpeakerChannels) -> set[int]:
    """The utterances that would be cut from silence. Unreadable audio is reported when it is written."""
    silent = set()
    for channel in {plan.channel for plan in plans if plan.cut}:
        with suppress(ReadError):
            reader = ChannelReader(channels.open(channel))
            for plan in plans:
                if not plan.cut or plan.channel != channel:
                    continue
                if reader.is_silent(*plan.cut) or not channels.is_heard(channel, plan.speaker, *plan.cut):
                    silent.add(plan.piece)
    return silent


def _has_no_place(group: Group, target: Target) -> bool:
    """What the source marks as unusable or without speech would pass for speech in a layout that has no such mark."""
    source, layout = target.source, target.layout
    if is_unusable(group, source):
        return not layout.unusable
    speechless = source.check.sound.speechless
    return bool(speechless) and fits(group.attrs, speechless) and not layout.check.sound.speechless


def _plan(piece: Piece, target: Target, channels: SpeakerChannels) -> Plan:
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
    channel = channels.of(speaker, *piece.cut) if piece.cut else channels.of_recording()
    plan = Plan(
        group.id,
        piece.cut,
        speaker or fill(source.stand_in_speaker or "", group.attrs) or None,
        (speaker,) if speaker else tuple(stated_speakers(loader)),
        language_code(stated.get("language")),
        stated,
        phones=frozenset(phone.label for phone in piece.phones if is_phone(phone.label, source.markup)),
        channels=tuple(channel_map(loader, target, channel)),
        channel=channel,
        untold=(speaker,) if piece.cut and speaker and speaker in channels.untold else (),
    )
    draft = draft_of(piece, target, plan)
    plan.text, plan.translated = draft.said, draft.translated
    plan.tiers = frozenset(filter(draft.has, draft.names))
    plan.keeps_forms = target.name("canonical") not in draft.made
    return plan
