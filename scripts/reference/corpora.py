"""The page of the shipped layouts, from their files."""

from collections.abc import Iterable
from pathlib import Path

from markdown import GENERATED

from tierwork.base.arguments import listed
from tierwork.corpus.layout.files import shipped
from tierwork.corpus.layout.schema import Files, Layout

HEAD = f"""\
# The corpora that open as they are shipped

tierwork recognises each of these layouts with no option, also under another folder's name, and from a level further up.
A single part opens too, if its transcripts are in it. `--layout NAME` chooses a layout yourself, and another corpus
takes [a layout of your own](../../guides/layouts.md).
`tierwork layouts` lists them, as `tierwork.layouts()` does in Python.

A *replica* is a small imitation of a corpus, made after its documentation and other programs that read it. A real copy
may differ, so look at what `tierwork info` leaves out. A licence is the one that the corpus's makers state. It goes
into the data card of an export, unless the files may be another corpus in the same form. The terms that came with
your copy are the ones that count.

{GENERATED}
"""


def page(folder: Path) -> str:
    """A section for each layout, with a link to the layout's own page if `folder` has one."""
    rows = [f"| [`{name}`](#{name.replace('.', '')}) | {layout.title} |\n" for name, layout in shipped().items()]
    contents = f"| Layout | Corpus |\n|---|---|\n{''.join(rows)}"
    return "\n".join([HEAD, contents, *(_section(layout, folder) for layout in shipped().values())])


def _section(layout: Layout, folder: Path) -> str:
    """What the page says of one layout."""
    page = f"{layout.name}.md"
    facts = {
        "Recording ids": "" if layout.manifests else f"`{layout.id}`",
        "Text and tables": _patterns((*layout.records, *layout.manifests, *layout.tables)),
        "Language": layout.language and f"`{layout.language}`",
        "Licence": layout.licence,
        "Source": layout.source,
        "Checked against": layout.checked,
        "More": f"[{page}]({page})" if (folder / page).exists() else "",
    }
    lines = "".join(f"- **{label}:** {text}\n" for label, text in facts.items() if text)
    return f"## {layout.name}\n\n**{layout.title}.** {layout.about}\n\n{lines}"


def _patterns(kinds: Iterable[Files]) -> str:
    """The patterns of some kinds of file, without their folders, each once."""
    names = (template.rpartition("/")[2] for kind in kinds for template in listed(kind.match))
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))
