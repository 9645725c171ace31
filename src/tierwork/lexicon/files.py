"""Word lists that are read, and the forms in which a new lexicon is written."""

import os
import sys
from collections.abc import Mapping

from tierwork.base.errors import UsageError, unknown
from tierwork.base.findings import Finding, StrPath
from tierwork.corpus.layout import Layout
from tierwork.formats.lexicon_writer import FORMS, write_lexicon
from tierwork.formats.source import split_name
from tierwork.formats.table_writer import Written, write_sheet
from tierwork.formats.wordlist import read_list
from tierwork.lexicon.build import Built
from tierwork.lexicon.sources import as_typed, open_text
from tierwork.model.reference import Table

SHEETS = {"csv": ",", "tsv": "\t"}


def suffix_of(path: StrPath) -> str:
    return split_name(path)[1].lstrip(".")


def read_words(path: StrPath, language: str | None, encoding: str | None) -> tuple[list[str], tuple[Finding, ...]]:
    """The first cell of each line of a file or, for `-`, of standard input."""
    piped = sys.stdin.buffer if os.fspath(path) == "-" else None
    table = read_list(open_text(path, language, encoding, piped), columns=["word"])
    return [as_typed(row["word"]) for row in table], table.findings


def form_for(output: StrPath | None, to: str | None, layout: Layout | None) -> str:
    """The form that is named; else a table, if the file is called one; else the layout's own; else that of MFA."""
    if to and to.lower() not in (*FORMS, *SHEETS):
        raise unknown("form of lexicon", to, [*FORMS, *SHEETS])
    if not output:
        if to:
            raise UsageError("--to is the form of a file; name the file with -o")
        return "mfa"
    its_own = layout.name.partition("-")[0] if layout else ""
    if to or suffix_of(output) in SHEETS:
        return to.lower() if to else suffix_of(output)
    return its_own if its_own in FORMS else "mfa"


def between_phones(form: str) -> str:
    return " " if form in SHEETS else FORMS[form].between_phones


def write_built(built: Built, form: str, counts: Mapping[str, int]) -> Written:
    """A table also has each entry's source and its word's count, and a row for each word that remains."""
    if form not in SHEETS:
        return write_lexicon(built.lexicon, form)
    rows = [(e.word, _inert(e.pronunciation), source) for e, source in zip(built.lexicon, built.sources, strict=True)]
    rows += [(word, "", "") for word in built.missing]
    columns = ("word", "pronunciation", "source", "count")
    cells = tuple(dict(zip(columns, (*row, str(counts[row[0]])), strict=True)) for row in rows)
    return write_sheet(Table(columns, cells), separator=SHEETS[form])


def _inert(pronunciation: str) -> str:
    """A spreadsheet would compute SAMPA's `@ b`, and the usual apostrophe before it would read as stress."""
    return "|" * pronunciation.startswith(("=", "+", "-", "@")) + pronunciation
