"""The command `tierwork align`, which finds the boundaries of words and phones."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

import tierwork
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import amounts, finish_report, say, table


@options.opens_corpus
def align(
    corpus: "tierwork.Corpus",
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The overlay to write.")],
    lexicon: Annotated[list[Path] | None, Option(metavar="FILE", help="Pronunciations. Repeatable.")] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For words that no lexicon has, such as en-us.")
    ] = None,
    spelling: options.Spelling = None,
    learn_from: Annotated[
        list[Path] | None,
        Option(
            metavar="CORPUS",
            help="A corpus, or an overlay of this one, with corrected phones. Repeatable.",
            rich_help_panel=RARE,
        ),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Use a saved model as it is.", rich_help_panel=RARE)
    ] = None,
    save_model: Annotated[
        Path | None, Option(metavar="FILE", help="Save the model for other recordings.", rich_help_panel=RARE)
    ] = None,
    reductions: Annotated[
        str | None,
        Option(
            metavar="de|FILE.toml", help="Rules that add the reduced forms of running speech.", rich_help_panel=RARE
        ),
    ] = None,
    to: Annotated[
        str, Option(metavar="FORMAT", help="textgrid, or partitur with a MAU tier.", rich_help_panel=RARE)
    ] = "textgrid",
    channel: options.Channel = None,
    snap: Annotated[
        bool, Option("--snap", help="Move boundaries to positive zero crossings.", rich_help_panel=RARE)
    ] = False,
    faithful: Annotated[
        bool, Option("--faithful", help="Every word is said: skip none, however poorly it fits.")
    ] = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Find the boundaries of words and phones from transcripts.

    A model that comes with tierwork adapts to the corpus. The output is an overlay, with a confidence for each word.

    \b
    Examples:
      tierwork align english-recordings -o aligned
      tierwork align recordings --lexicon words.dict -o aligned
      tierwork find 'words =~ . & item.confidence < 0.3' recordings --overlay aligned
      tierwork align interviews --language en-us --channel Ann=1 -o aligned
      tierwork align recordings --lexicon words.dict --learn-from corrected -o better
    """
    report = corpus.align(output, **options.keywords_for(corpus.align, locals()))
    if not json and len(report.confidence) > 1:
        say("Least confident, to check first", "bold")
        table(["", ""], ((f"{value:.3f}", id) for id, value in islice(report.confidence.items(), 5)))
    taught = f", taught by {learnt:,} corrected boundaries" if (learnt := report.counts["learnt_from"]) else ""
    finish_report(report, f"Aligned {amounts(report)} into {report.path}{taught}", as_json=json)
