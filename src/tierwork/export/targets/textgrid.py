"""For Praat: `ID.TextGrid` beside `ID.wav`."""

from tierwork.export.job import Job
from tierwork.export.names import safe_path
from tierwork.export.target import Target
from tierwork.formats.format import WriteOptions
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier


def write(job: Job) -> None:
    annotation, split = job.loader.annotation, job.plan.kept[0].split
    if not job.write_beside_annotation(split, job.plan.name):
        return
    if not annotation.tiers:  # Praat opens no grid without a tier.
        annotation = Annotation((Tier("transcript", "interval"),), span=annotation.span)
    if data := job.render(annotation, "textgrid", WriteOptions(spread=job.options.spread)):
        job.file(split, f"{job.plan.name}.TextGrid").write_bytes(data)


TARGET = Target("textgrid", write, whole=True, naming=lambda group: safe_path(group.id))
