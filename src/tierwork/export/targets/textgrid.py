"""For Praat: `ID.TextGrid` beside `ID.wav`."""

import os

from tierwork.corpus.pairing import Group
from tierwork.export.job import Job
from tierwork.export.names import safe_path
from tierwork.export.target import Target
from tierwork.formats.format import WriteOptions
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

_MAX_BYTES = 230
"""File systems take names of 255, and the suffix and a number need room."""


def naming(group: Group) -> str:
    names = (os.fsencode(name) for name in safe_path(group.id).split("/"))
    return "/".join(
        os.fsdecode(name) if len(name) <= _MAX_BYTES else name[:_MAX_BYTES].decode(errors="ignore") for name in names
    )


def write(job: Job) -> None:
    annotation, split = job.loader.annotation, job.plan.kept[0].split
    if not job.write_beside_annotation(split, job.plan.name):
        return
    if not annotation.tiers:  # Praat opens no grid without a tier.
        annotation = Annotation((Tier("transcript", "interval"),), span=annotation.span)
    if data := job.render(annotation, "textgrid", WriteOptions(spread=job.options.spread)):
        job.file(split, f"{job.plan.name}.TextGrid").write_bytes(data)


TARGET = Target("textgrid", write, whole=True, naming=naming)
