"""Write the generated pages of docs/reference. With `--check`, only fail if one of them is out of date."""

import sys
from pathlib import Path

import api
import commands
import corpora
import formats
import layout_keys
import rules

FOLDER = Path(__file__).parents[2] / "docs" / "reference"

pages = {
    "api.md": api.page(),
    "commands.md": commands.page(),
    "corpora/README.md": corpora.page(FOLDER / "corpora"),
    "formats/README.md": formats.page(FOLDER / "formats"),
    "layout-keys.md": layout_keys.page(),
    "rules.md": rules.page(),
}
for name, text in pages.items():
    if "--check" not in sys.argv:
        (FOLDER / name).write_text(text, "utf-8")
    elif (FOLDER / name).read_text("utf-8") != text:
        sys.exit(f"docs/reference/{name} is out of date; run `python scripts/reference`")
