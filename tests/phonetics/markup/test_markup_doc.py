"""The examples of docs/guides/markup.md."""

import re
from pathlib import Path

import msgspec

from tierwork.phonetics.markup import check_markup, convention_names, render, tokenise
from tierwork.phonetics.markup.schema import Convention

PAGE = (Path(__file__).parents[3] / "docs/guides/markup.md").read_text("utf-8")


def test_every_shipped_convention_has_a_true_example():
    table = PAGE[PAGE.index("## Conventions") : PAGE.index("## Types")]
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\| `(.*)` \| `(.*)` \|$", table, re.MULTILINE)
    assert sorted(name for name, *_ in rows) == list(convention_names())
    assert [(name, written, render(tokenise(written, name), "plain")) for name, written, _ in rows] == rows


def test_the_convention_that_is_written_out():
    own = msgspec.toml.decode(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1], type=Convention)
    check_markup(own)
    written, said = re.search(r"With it, `(.*)` gives `(.*)`", PAGE).groups()
    assert render(tokenise(written, own), "plain") == said
