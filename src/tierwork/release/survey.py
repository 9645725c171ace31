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
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import SpeakerChannels
from tierwork.export.plan import SILENT
from tierwork.lexicon.language_codes import language_code
from tierwork.phonetics.markup import is_phone
from tierwork.release.annotation.excerpts import SourceExcerpt, pieces_of
from tierwork.release.annotation.tiers import draft_of
from tierwork.release.plan import ReleasePlan, Surveyed
from tierwork.release.sound import channel_map
from tierwork.release.spec import ReleaseSpec


def survey(recordings: Sequence[RecordingFiles], target: ReleaseSpec, jobs: int) -> list[Surveyed]:
    return list(map_each(partial(_survey, target), recordings, jobs=jobs, doing="Reading"))


def _survey(target: ReleaseSpec, recording: RecordingFiles) -> Surveyed:
    reader = RecordingReader(recording, target.source)
    if _has_no_place(recording, target):
        return Surveyed(recording, [], {}, [])
    channels = SpeakerChannels(reader, target.channel)
    plans = [replace(_plan(piece, target, channels), piece=n) for n, piece in enumerate(pieces_of(reader, target))]
    findings = [finding for finding in reader.findings() if finding.severity == "error"]
    silent = _silent_pieces(plans, channels) if target.signals else set()
    if silent:
        message = f"left out as silent: {count(len(silent), 'utterance')}"
        findings.append(SILENT.finding(message, recording=recording.id))
    return Surveyed(recording, [plan for plan in plans if plan.piece not in silent], stated_speakers(reader), findings)


def _silent_pieces(plans: Sequence[ReleasePlan], channels: SpeakerChannels) -> set[int]:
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


def _has_no_place(recording: RecordingFiles, target: ReleaseSpec) -> bool:
    """What the source marks as unusable or without speech would pass for speech in a layout that has no such mark."""
    source, layout = target.source, target.layout
    if is_unusable(recording, source):
        return not layout.unusable
    speechless = source.check.sound.speechless
    return bool(speechless) and fits(recording.attrs, speechless) and not layout.check.sound.speechless


def _plan(piece: SourceExcerpt, target: ReleaseSpec, channels: SpeakerChannels) -> ReleasePlan:
    reader, source = piece.reader, target.source
    recording, speaker = reader.recording, piece.speaker
    stated = dict(recording.attrs)
    if is_unusable(recording, source):
        stated |= target.layout.unusable
    # A verdict that was typed in an overlay is a tier with the column's name.
    for tier in reader.assembly.annotation.tiers:
        if tier.name in target.layout.unusable and any(tier.labels):
            stated[tier.name] = " ".join(tier.labels).strip()
    if piece.cut:
        stated = {name: value for name, value in stated.items() if name in ("language", "alphabet")} | {
            "source": recording.id
        }
    channel = channels.of(speaker, *piece.cut) if piece.cut else channels.of_recording()
    plan = ReleasePlan(
        recording.id,
        piece.cut,
        speaker or fill(source.stand_in_speaker or "", recording.attrs) or None,
        (speaker,) if speaker else tuple(stated_speakers(reader)),
        language_code(stated.get("language")),
        stated,
        phones=frozenset(phone.label for phone in piece.phones if is_phone(phone.label, source.markup)),
        channels=tuple(channel_map(reader, target, channel)),
        channel=channel,
        untold=(speaker,) if piece.cut and speaker and speaker in channels.untold else (),
    )
    draft = draft_of(piece, target, plan)
    plan.text, plan.translated = draft.said, draft.translated
    plan.tiers = frozenset(filter(draft.has, draft.names))
    plan.keeps_forms = target.name("canonical") not in draft.made
    return plan
