"""Docstrings and plain text as Markdown."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import pairwise

GENERATED = "This page is generated from the source by `python scripts/reference`."


def escaped(text: str) -> str:
    """Escape text for Markdown. Only what stands between backticks is code, and a page of the manual becomes a link."""
    pieces = re.split(r"(`[^`]*`)", text)
    text = "".join(piece if piece[:1] == "`" else re.sub(r"[<*\\]", r"\\\g<0>", piece) for piece in pieces)
    return re.sub(r"\bdocs/([\w/-]+/([\w-]+)\.md)", r"[\2](../\1)", text)


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are Markdown already."""
    lines = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in [head, ["---"] * len(head), *rows])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def from_docstring(text: str | None) -> str:
    """A docstring's paragraphs, with its doctests as blocks of code."""
    paragraphs = inspect.cleandoc(text or "").split("\n\n")
    return "\n\n".join(f"```pycon\n{each}\n```" if each.startswith(">>>") else escaped(each) for each in paragraphs)


def field_docstrings(kind: type) -> dict[str, str]:
    """The string that follows each annotated name in a class and in its bases from tierwork."""
    found = {}
    for each in reversed([base for base in kind.__mro__ if base.__module__.startswith("tierwork")]):
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(each))).body
        assert isinstance(definition, ast.ClassDef)
        for statement, following in pairwise(definition.body):
            if isinstance(statement, ast.AnnAssign) and isinstance(following, ast.Expr):
                found[ast.unparse(statement.target)] = inspect.cleandoc(ast.literal_eval(following.value))
    return found
