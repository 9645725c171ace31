"""The command `tierwork journal`, which lists the edits of a corpus."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tierwork
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.terminal import print_frame, print_frame_json, say


@options.opens_corpus
def journal(
    corpus: "tierwork.Corpus",
    stale: Annotated[
        Path | None, Option(metavar="TABLE", help="List the rows of this saved table whose items were edited since.")
    ] = None,
    json: options.Json = False,
) -> None:
    """List who changed what, or which earlier measurements those changes made stale.

    \b
    Examples:
      tierwork journal /media/dvd1 --overlay fixes
      tierwork journal /media/dvd1 --overlay fixes --stale vowels.csv
    """
    frame = corpus.stale(stale) if stale else corpus.journal()
    if json:
        print_frame_json(frame)
    else:
        print_frame(frame)
        say(count(len(frame), "stale row" if stale else "change"), "bold")
