"""How Sphinx builds the manual as a site. The pages are plain Markdown, which also reads well in the repository."""

import re
from pathlib import Path

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

project = html_title = "tierwork"
extensions = ["myst_parser"]
html_theme = "furo"
html_show_copyright = False
html_copy_source = False
root_doc = "README"
myst_heading_anchors = 4
smartquotes = False  # It would make a dash of `--`.


def add_contents(app: Sphinx, name: str, source: list[str]) -> None:
    """Give a folder's README a hidden table of contents: the pages below it, in the order in which it links to them."""
    if Path(name).name != "README":
        return
    folder = (app.srcdir / name).parent
    pages = [
        path.relative_to(folder).as_posix() for path in sorted([*folder.glob("*.md"), *folder.glob("*/README.md")])
    ]
    linked = [link for link in re.findall(r"\]\(([^)#]+)", source[0]) if link in pages]
    listed = [page for page in dict.fromkeys(linked + pages) if page != "README.md"]
    source[0] += "\n".join(["", "```{toctree}", ":hidden:", *listed, "```", ""])


def add_index(app: Sphinx, error: Exception | None) -> None:
    """Serve the first page as `index.html` too."""
    if not error:
        (app.outdir / "index.html").write_bytes((app.outdir / "README.html").read_bytes())


def setup(app: Sphinx) -> None:
    """Register the two steps above, and the kinds of block that have no highlighting."""
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
    for language in ("output", "csv", "tsv"):
        app.add_lexer(language, TextLexer)
