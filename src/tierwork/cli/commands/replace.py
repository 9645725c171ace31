"""The command `tierwork replace`, which changes the labels that a query finds."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tierwork
from tierwork.cli import changes, options


@options.opens_corpus
def replace(
    query: options.Query,
    corpus: "tierwork.Corpus",
    to: Annotated[str | None, Option(metavar="TEXT", help="The new label, or what replaces each --match.")] = None,
    match: Annotated[
        str | None, Option(metavar="REGEX", help="The part of a label to replace. In --to, \\1 is its first group.")
    ] = None,
    replacements: Annotated[Path | None, Option(metavar="TABLE", help="Two columns: old labels and new ones.")] = None,
    output: changes.Output = None,
    in_place: changes.InPlace = False,
    unicode: Annotated[bool, Option("--unicode", help="Let a file become UTF-8 if it lacks a letter.")] = False,
    author: changes.Author = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Change the labels that a query finds, throughout a corpus.

    Without -o or --in-place, it only shows what would change.

    \b
    Examples:
      tierwork replace 'words == colour' corpus --to color
      tierwork replace 'gloss@* =~ PST' corpus --match PST --to PAST --in-place
      tierwork replace 'phones =~ .' corpus --replacements symbols.csv -o corrected
    """
    report = corpus.replace(query, **options.keywords_for(corpus.replace, locals()))
    changes.finish_changes(report, "Changed", "-o DIR or --in-place", as_json=json)
