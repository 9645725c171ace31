"""Aligning a corpus, and writing the result as an overlay."""

import os
from collections.abc import Sequence
from math import fsum

from tierwork.align.corpus import plan_alignment
from tierwork.align.tiers import as_confidences, as_grid
from tierwork.base.findings import StrPath
from tierwork.base.output import new_folder
from tierwork.corpus.contents import Contents
from tierwork.export.names import safe_path
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.lexicon.pronouncer import pronouncer_for
from tierwork.model.report import Report


def align_corpus(
    contents: Contents,
    output: StrPath,
    *,
    lexicon: Sequence[StrPath] = (),
    language: str | None = None,
    snap: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
) -> Report:
    contents.refuse_inside(output)
    with new_folder(output, overwrite=overwrite) as folder:
        plan = plan_alignment(contents, pronouncer_for(contents, lexicon, language), snap=snap, jobs=jobs)
        findings, seconds = list(plan.findings), []
        for aligned in plan.run(jobs=jobs):
            findings += aligned.findings
            if aligned.utterances:
                seconds.append(aligned.seconds)
                for annotation, name in ((as_grid(aligned), "TextGrid"), (as_confidences(aligned), "tsv")):
                    data, _ = registry.to_bytes(annotation, name.lower(), WriteOptions())
                    path = folder / f"{safe_path(aligned.id)}.{name}"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
    return Report(os.fspath(output), {"recordings": len(seconds), "seconds": fsum(seconds)}, (), tuple(findings))
