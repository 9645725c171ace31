"""Exporting a corpus."""

from tierwork.base.findings import StrPath
from tierwork.corpus.contents import Contents
from tierwork.export.run import export
from tierwork.export.target import Options
from tierwork.model.report import Report


def export_corpus(
    contents: Contents,
    output: StrPath,
    *,
    to: str,
    channel: str | int | None = None,
    text: str = "plain",
    spread: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
) -> Report:
    return export(contents, output, to, Options(channel, text, spread), overwrite=overwrite, jobs=jobs)
