from pathlib import Path

import polars as pl
import pytest


@pytest.mark.full
def test_the_guide_runs_as_written_and_every_query_finds_something(manual):
    outputs = manual("guides/search.md")
    assert not [output for output in outputs if output.out.splitlines()[-1:] == ["0 hits"]]
    assert len(list(Path("plosives").rglob("*.wav"))) == len(pl.read_csv("plosives/clips.csv")) > 5
    assert len(pl.read_csv("the.csv")) > 10
    assert pl.read_parquet("words.parquet")["id"].is_unique().all()


@pytest.mark.full
def test_the_page_on_implied_units(manual):
    import openpyxl

    syllables, _ = manual("guides/units.md")
    assert syllables.out.splitlines()[-1] != "0 hits"
    header, *rows = openpyxl.load_workbook("vowels.xlsx").active.values
    assert {row[header.index("syllables.item.place")] for row in rows} >= {"initial", "final", "only"}
