"""`tierwork export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import tierwork
from tierwork.base.parallel import cores
from tierwork.base.words import count
from tierwork.cli import options
from tierwork.cli.terminal import duration, finish_report

if TYPE_CHECKING:
    from tierwork import Report


@options.opens_corpus
def export(
    corpus: "tierwork.Corpus",
    to: Annotated[str, Option(metavar="TARGET", help="textgrid or huggingface.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    channel: options.Channel = None,
    text: Annotated[str, Option(metavar="plain|normalised|verbatim", help="How to render the text.")] = "plain",
    spread: options.Spread = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Write a corpus as TextGrids for Praat, or as a training set.

    \b
    Examples:
      tierwork export /media/dvd1 --to textgrid -o grids
      tierwork export LDC2000S89 LDC2000T53 --to huggingface -o voa --text normalised
    """
    report = corpus.export(
        output, to=to, channel=channel, text=text, spread=spread, overwrite=overwrite, jobs=jobs or cores()
    )
    finish_report(report, f"Wrote {amounts(report)} to {report.path}", as_json=json)


def amounts(report: "Report") -> str:
    recordings = count(int(report.counts["recordings"]), "recording")
    if "utterances" in report.counts:
        recordings = f"{count(int(report.counts['utterances']), 'utterance')} from {recordings}"
    return f"{recordings} ({duration(report.counts['seconds'])})"
