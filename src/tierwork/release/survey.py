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
from tierwork.export.table.plan import SILENT
from tierwork.lexicon.language_codes import language_code
from tierwork.phonetics.markup import is_phone
from tierwork.release.annotation.excerpts import SourceExcerpt, excerpts_of
from tierwork.release.annotation.tiers import build_annotation
from tierwork.release.plan import ReleasePlan, Surveyed
from tierwork.release.sound import channel_map
from tierwork.release.spec import ReleaseSpec


def survey(recordings: Sequence[RecordingFiles], spec: ReleaseSpec, jobs: int) -> list[Surveyed]:
    """Plan what each recording of the source becomes, in `jobs` processes."""
    return list(map_each(partial(_survey_recording, spec), recordings, jobs=jobs, doing="Reading"))


def _survey_recording(spec: ReleaseSpec, recording: RecordingFiles) -> Surveyed:
    """Plan each excerpt that a recording gives to the release. Silent excerpts are left out, with a finding.

    A recording for which the layout has no place gets no plans.
    """
    reader = RecordingReader(recording, spec.source)
    if _has_no_place(recording, spec):
        return Surveyed(recording, [], {}, [])
    channels = SpeakerChannels(reader, spec.channel)
    plans = [
        replace(_plan_excerpt(excerpt, spec, channels), excerpt=n)
        for n, excerpt in enumerate(excerpts_of(reader, spec))
    ]
    findings = [finding for finding in reader.findings() if finding.severity == "error"]
    silent = _silent_excerpts(plans, channels) if spec.signals else set()
    if silent:
        message = f"left out as silent: {count(len(silent), 'utterance')}"
        findings.append(SILENT.finding(message, recording=recording.id))
    return Surveyed(
        recording, [plan for plan in plans if plan.excerpt not in silent], stated_speakers(reader), findings
    )


def _silent_excerpts(plans: Sequence[ReleasePlan], channels: SpeakerChannels) -> set[int]:
    """The numbers of the excerpts that would be cut from silence, or from a channel on which the speaker is not heard.

    Unreadable audio counts as not silent, and is reported when it is written.
    """
    silent = set()
    for channel in {plan.channel for plan in plans if plan.cut}:
        with suppress(ReadError):
            reader = ChannelReader(channels.open(channel))
            for plan in plans:
                if not plan.cut or plan.channel != channel:
                    continue
                if reader.is_silent(*plan.cut) or not channels.is_heard(channel, plan.speaker, *plan.cut):
                    silent.add(plan.excerpt)
    return silent


def _has_no_place(recording: RecordingFiles, spec: ReleaseSpec) -> bool:
    """Whether a recording is marked unusable or speechless, and would pass for speech in the new layout."""
    source, layout = spec.source, spec.layout
    if is_unusable(recording, source):
        return not layout.unusable
    speechless = source.check.sound.speechless
    return bool(speechless) and fits(recording.attrs, speechless) and not layout.check.sound.speechless


def _plan_excerpt(excerpt: SourceExcerpt, spec: ReleaseSpec, channels: SpeakerChannels) -> ReleasePlan:
    """The plan of one excerpt, with the words and tiers that building its annotation gives.

    An excerpt that is cut from a recording keeps only its `language` and `alphabet`, and names it as `source`.
    """
    reader, source = excerpt.reader, spec.source
    recording, speaker = reader.recording, excerpt.speaker
    stated = dict(recording.attrs)
    if is_unusable(recording, source):
        stated |= spec.layout.unusable
    # A verdict that was typed in an overlay is a tier with the column's name.
    for tier in reader.assembly.annotation.tiers:
        if tier.name in spec.layout.unusable and any(tier.labels):
            stated[tier.name] = " ".join(tier.labels).strip()
    if excerpt.cut:
        stated = {name: value for name, value in stated.items() if name in ("language", "alphabet")} | {
            "source": recording.id
        }
    channel = channels.of(speaker, *excerpt.cut) if excerpt.cut else channels.of_recording()
    plan = ReleasePlan(
        recording.id,
        excerpt.cut,
        speaker or fill(source.stand_in_speaker or "", recording.attrs) or None,
        (speaker,) if speaker else tuple(stated_speakers(reader)),
        language_code(stated.get("language")),
        stated,
        phones=frozenset(phone.label for phone in excerpt.phones if is_phone(phone.label, source.markup)),
        channels=tuple(channel_map(reader, spec, channel)),
        channel=channel,
        untold=(speaker,) if excerpt.cut and speaker and speaker in channels.untold else (),
    )
    builder = build_annotation(excerpt, spec, plan)
    plan.text, plan.translated = builder.said, builder.translated
    plan.tiers = frozenset(filter(builder.has, builder.names))
    plan.keeps_forms = spec.name("canonical") not in builder.made
    return plan
