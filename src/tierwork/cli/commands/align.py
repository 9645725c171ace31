"""`tierwork align`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tierwork
from tierwork.base.parallel import cores
from tierwork.base.words import count
from tierwork.cli import options
from tierwork.cli.terminal import duration, finish_report


@options.opens_corpus
def align(
    corpus: "tierwork.Corpus",
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The overlay to write.")],
    lexicon: Annotated[list[Path] | None, Option(metavar="FILE", help="Pronunciations. Repeatable.")] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For words that no lexicon has, such as en-us.")
    ] = None,
    snap: Annotated[bool, Option("--snap", help="Move boundaries to positive zero crossings.")] = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Find the boundaries of words and phones from transcripts."""
    report = corpus.align(
        output, lexicon=lexicon or (), language=language, snap=snap, overwrite=overwrite, jobs=jobs or cores()
    )
    amount = f"{count(int(report.counts['recordings']), 'recording')} ({duration(report.counts['seconds'])})"
    finish_report(report, f"Aligned {amount} into {report.path}", as_json=json)
