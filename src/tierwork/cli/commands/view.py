"""The command `tierwork view`, which opens a corpus in the browser."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import tierwork
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import complain


def _makes_overlay(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap the command so that it first makes the folder for edits, which must be there before the corpus is opened."""

    @wraps(command)
    def made(**given: Any) -> None:
        """Make the last overlay's folder if edits will go there, and run the command."""
        if given["edit"] and given["overlay"] and not given["in_place"] and all(map(Path.exists, given["corpus"])):
            given["overlay"][-1].mkdir(parents=True, exist_ok=True)
        command(**given)

    return made


@_makes_overlay
@options.opens_corpus
def view(
    corpus: "tierwork.Corpus",
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
    edit: Annotated[bool, Option("--edit", help="Allow corrections, which go to the last --overlay.")] = False,
    in_place: Annotated[bool, Option("--in-place", help="Save corrections to the original files.")] = False,
    author: Annotated[
        str | None, Option(metavar="NAME", help="For the journal and for verdicts; by default, your login name.")
    ] = None,
    review: Annotated[Path | None, Option(metavar="FILE", help="Keep the review queues in this JSON file.")] = None,
    codes: Annotated[
        str | None,
        Option(
            metavar="NAME=A,B,...", help="Code hits by ear, with these values on the keys from 1.", rich_help_panel=RARE
        ),
    ] = None,
    blind: Annotated[
        bool, Option("--blind", help="Play hits in a random order, and show nothing of them.", rich_help_panel=RARE)
    ] = False,
    formant_ceiling: options.FormantCeiling = None,
    voice: Annotated[
        Path | None, Option(metavar="DIR", help="Add a page that speaks with this voice.", rich_help_panel=RARE)
    ] = None,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
) -> None:
    """Browse, search, listen and correct in the browser.

    \b
    Examples:
      tierwork view /media/dvd1
      tierwork view /media/dvd1 --edit --overlay fixes
      tierwork view interviews --review anna.json --codes r=present,absent --blind
    """
    keywords = options.keywords_for(tierwork.view, locals())
    keywords.update(formant_ceiling=options.by_whom(formant_ceiling))
    unsaved = tierwork.view(corpus, browser=not no_browser, **keywords)
    if unsaved:
        kept = "they are kept for the next time that you start the viewer like this"
        complain(f"the last edits to {', '.join(unsaved)} were not saved; {kept}")
        raise Exit(1)
