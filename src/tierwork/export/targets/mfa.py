"""For the Montreal Forced Aligner. Recordings stay whole, so that its output lies on the corpus's own clock."""

import shutil

from tierwork.export.job import Job, audio_name
from tierwork.export.plan import Segment
from tierwork.export.target import Target
from tierwork.formats.format import WriteOptions
from tierwork.model.annotation import Annotation
from tierwork.model.clock import to_seconds
from tierwork.model.tier import Tier


def write(job: Job) -> None:
    """One utterance is a `.lab` in its speaker's folder. Several are a TextGrid with a tier for each speaker."""
    plan, first = job.plan, job.plan.kept[0]
    if not first.number:
        job.write_whole(first.split, first.speaker or "", plan.name)
        text = " ".join(first.text.split())
        job.file(first.split, first.speaker or "", f"{plan.name}.lab").write_bytes(f"{text}\n".encode())
        return
    job.write_whole(first.split, plan.name)
    lost, span = set(job.piece.lost), (0.0, to_seconds(job.piece.frames, job.piece.rate))
    splits: dict[str, dict[str, list[Segment]]] = {}
    for segment in (segment for segment in plan.kept if segment.name not in lost):
        splits.setdefault(segment.split, {}).setdefault(segment.speaker or "", []).append(segment)
    for split, speakers in splits.items():
        tiers = tuple(_tier(speaker, segments, span[1]) for speaker, segments in speakers.items())
        if data := job.render(Annotation(tiers, span=span), "textgrid", WriteOptions()):
            job.file(split, f"{plan.name}.TextGrid").write_bytes(data)
        if split != first.split:
            shutil.copyfile(job.folder / job.piece.audio, job.file(split, audio_name(plan.name, job.options)))


def _tier(speaker: str, segments: list[Segment], last: float) -> Tier:
    labels, starts, ends = zip(*((each.text, each.start, min(each.end, last)) for each in segments), strict=True)
    return Tier(speaker, "interval", labels, starts, ends)


TARGET = Target("mfa", write, speaker_ids=True, translations=False)
