"""For the Montreal Forced Aligner. Recordings stay whole, so that its output lies on the corpus's own clock."""

import shutil

from tierwork.corpus.speaker_channels import ChannelId, open_channel
from tierwork.export.job import Job, audio_name
from tierwork.export.table.plan import Segment
from tierwork.export.target import Target
from tierwork.formats.format import WriteOptions
from tierwork.lexicon.toolkits import MFA, mfa_text
from tierwork.model.annotation import Annotation
from tierwork.model.clock import to_seconds
from tierwork.model.loss import Loss
from tierwork.model.tier import Tier


def write(job: Job) -> None:
    """Write a recording's audio and text: a `.lab` in its speaker's folder, or a TextGrid with a tier per speaker.

    The `.lab` is for a recording that is one utterance.
    """
    plan, first = job.plan, job.plan.kept[0]
    if signs := sum(_angles(segment.text) - _angles(mfa_text(segment.text)) for segment in plan.kept):
        job.written.losses.append(
            Loss(None, "labels", signs, "signs < and > are left out, as MFA reads brackets in them")
        )
    if not first.number:
        job.write_whole((first.split, first.speaker or "", plan.name), {first.channel: [first]})
        text = mfa_text(first.text)
        job.file(first.split, first.speaker or "", f"{plan.name}.lab").write_bytes(f"{text}\n".encode())
        return
    channels = _channels(job)
    audio = job.write_whole((first.split, plan.name), channels)
    lost, span = set(job.written.lost), (0.0, to_seconds(job.written.frames, job.written.rate))
    splits: dict[str, dict[str, list[Segment]]] = {}
    for segment in (segment for segment in plan.kept if segment.name not in lost):
        splits.setdefault(segment.split, {}).setdefault(segment.speaker or "", []).append(segment)
    for split, speakers in splits.items():
        tiers = tuple(_tier(speaker, segments, span[1]) for speaker, segments in speakers.items())
        if len(channels) == 2:
            tiers = _in_halves(tiers, {segment.speaker for segment in next(iter(channels.values()))})
        if data := job.render(Annotation(tiers, span=span), "textgrid", WriteOptions()):
            job.file(split, f"{plan.name}.TextGrid").write_bytes(data)
        if split != first.split:
            shutil.copyfile(job.folder / audio, job.file(split, audio_name(plan.name, job.options)))


def _angles(text: str) -> int:
    """How many signs for less than and greater than a text has."""
    return text.count("<") + text.count(">")


def _channels(job: Job) -> dict[ChannelId, list[Segment]]:
    """The channels to write, with their segments. MFA reads one or two, and takes each speaker from one.

    Otherwise all go to the recording's channel, which is recorded as a loss.
    """
    plan = job.plan
    used = sorted({segment.channel for segment in plan.kept}, key=str)
    pairs = {(segment.speaker, segment.channel) for segment in plan.kept}
    in_one_file = len({open_channel(job.reader, channel).file.path for channel in used}) == 1
    if len(used) <= 2 and in_one_file and len(pairs) == len(dict(pairs)):
        return {channel: [segment for segment in plan.kept if segment.channel == channel] for channel in used}
    job.written.losses.append(Loss(None, "channels", len(used), "speakers' channels that MFA cannot take become one"))
    return {plan.channel: plan.kept}


def _in_halves(tiers: tuple[Tier, ...], on_the_left: set[str | None]) -> tuple[Tier, ...]:
    """Order the tiers so that the first half is the left channel's, as MFA expects. Empty tiers fill the shorter."""
    left = [tier for tier in tiers if tier.name in on_the_left]
    right = [tier for tier in tiers if tier.name not in on_the_left]
    shorter = min(left, right, key=len)
    shorter += [Tier(f"unused {n + 1}", "interval") for n in range(abs(len(left) - len(right)))]
    return (*left, *right)


def _tier(speaker: str, segments: list[Segment], last: float) -> Tier:
    """An interval tier of one speaker's segments, none of which ends after `last`."""
    rows = ((mfa_text(each.text), each.start, min(each.end, last)) for each in segments)
    labels, starts, ends = zip(*rows, strict=True)
    return Tier(speaker, "interval", labels, starts, ends)


TARGET = Target("mfa", write, text=MFA.style, tokens=MFA.tokens, speaker_ids=True, translations=False)
