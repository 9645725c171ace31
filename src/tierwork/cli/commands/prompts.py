"""The command `tierwork prompts`, which chooses sentences for speakers to read."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import tierwork
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import RARE, SectionedCommand
from tierwork.cli.terminal import duration, finish, heading, say, table

prompts = Typer(no_args_is_help=True)
_SHOWN = 10


@prompts.callback()
def _group() -> None:
    """Choose what speakers will read.

    \b
    Example:
      tierwork prompts select novel.txt --language en-us -o prompts
    """


@prompts.command(cls=SectionedCommand, no_args_is_help=True)
def select(
    text: Annotated[list[Path], Argument(metavar="TEXT...", help="Files of prose, or of one sentence a line.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Write the script and the sentence table here.")
    ] = None,
    language: options.Language = None,
    lexicon: options.Lexica = None,
    alphabet: options.Alphabet = None,
    rules: options.Rules = True,
    units: Annotated[str | None, Option(metavar="KIND", help="phones, diphones (the default) or triphones.")] = None,
    stress: Annotated[
        bool, Option("--stress", help="Tell stressed vowels from unstressed ones.", rich_help_panel=RARE)
    ] = False,
    position: Annotated[
        bool, Option("--position", help="Tell a phrase's start and end from its middle.", rich_help_panel=RARE)
    ] = False,
    wanted: Annotated[Path | None, Option(metavar="FILE", help="Cover only these units, one a line.")] = None,
    times: Annotated[int, Option(metavar="N", help="Have each unit in so many sentences.", rich_help_panel=RARE)] = 1,
    min_count: Annotated[
        int, Option(metavar="N", help="Pass over units that fewer sentences have.", rich_help_panel=RARE)
    ] = 1,
    minimise: Annotated[
        str, Option(metavar="COST", help="sentences, or phones for the least speech.", rich_help_panel=RARE)
    ] = "sentences",
    max_sentences: Annotated[int | None, Option(metavar="N", help="A budget of sentences.")] = None,
    max_minutes: Annotated[float | None, Option(metavar="N", help="A budget of minutes of speech.")] = None,
    min_words: Annotated[int, Option(metavar="N", help="The shortest sentence to use.", rich_help_panel=RARE)] = 3,
    max_words: Annotated[int, Option(metavar="N", help="The longest sentence to use.", rich_help_panel=RARE)] = 20,
    lines: Annotated[bool, Option("--lines", help="Take each line as one sentence.", rich_help_panel=RARE)] = False,
    first_id: Annotated[
        int, Option(metavar="N", help="The first prompt's number, for a further script.", rich_help_panel=RARE)
    ] = 1,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another choice.", rich_help_panel=RARE)] = 0,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Find the fewest sentences of a text that cover its phones, diphones or triphones.

    \b
    Examples:
      tierwork prompts select novel.txt --language en-us -o prompts
      tierwork prompts select news.txt --language de --units triphones --max-minutes 90 -o prompts
    """
    result = tierwork.prompts_select(text, output, **options.keywords_for(tierwork.prompts_select, locals()))
    if not json:
        _print_result(result)
    finish(result, as_json=json)


def _print_result(result: dict[str, Any]) -> None:
    """Print the chosen prompts or where they went, how much they cover, and what was left out."""
    if not result["path"]:
        table(["", ""], ((row["id"], row["prompt"]) for row in result["prompts"]))
        say()
    chosen, covered, wanted = len(result["prompts"]), result["covered"], result["wanted"]
    into = f" into {result['path']}" if result["path"] else ""
    say(f"Chose {chosen:,} of {count(result['sentences'], 'sentence')}{into}", "green")
    rows = [
        ("Covered", f"{covered:,} of {wanted:,} {result['units']} ({1000 * covered // wanted / 10:g}%)"),
        ("Speech", f"{result['phones']:,} phones and pauses, about {duration(60 * result['minutes'])}"),
        ("Bound", f"all that the text can cover takes at least {count(result['bound'], result['minimised'][:-1])}"),
        ("Left out", "; ".join(f"{reason}: {number:,}" for reason, number in result["left_out"].items())),
        ("Unknown", ", ".join(result["unknown_words"][:_SHOWN])),
    ]
    table(["", ""], (row for row in rows if row[1]))
    if missing := result["missing"]:
        absent = sum(not row["in_text"] for row in missing)
        heading(f"Missing: {len(missing):,}" + (f", of which the text lacks {absent:,}" if absent else ""))
        columns = ["unit", "chosen", "in the text"]
        table(columns, (tuple(row.values()) for row in missing[:_SHOWN]), right=columns[1:])
