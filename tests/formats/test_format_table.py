import runpy
from pathlib import Path

from tierwork.formats import registry


def test_the_table_of_formats_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "format_table.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["current_page"](), "run python scripts/format_table.py"
    assert all(f"| `{name}` |" in page for name in registry.formats())
