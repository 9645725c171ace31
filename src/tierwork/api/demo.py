"""The demo: miniatures of the four corpora, and the main job run on them."""

import os
from pathlib import Path

from tierwork.api.corpus import open
from tierwork.base.findings import StrPath
from tierwork.base.output import new_folder
from tierwork.model.report import Report


def demo(folder: StrPath = "tierwork-demo", *, overwrite: bool = False) -> dict[str, dict[str, Report]]:
    """Write the synthetic miniatures to `folder/corpora/LAYOUT`, and export each to `folder/TARGET/LAYOUT`.

    Returns the exports' reports, by layout and target.
    """
    from tierwork.miniatures import lay_out

    with new_folder(Path(folder, "corpora"), overwrite=overwrite) as scratch:
        names = list(lay_out(scratch))
    reports = {}
    for name in names:
        corpus = open(os.path.join(folder, "corpora", name))
        reports[name] = {
            target: corpus.export(os.path.join(folder, target, name), to=target, overwrite=overwrite)
            for target in ("textgrid", "huggingface")
        }
    return reports
