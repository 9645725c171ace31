import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from kit import bits

import tierwork

pytest.importorskip("parselmouth")
pytest.importorskip("matplotlib")

from tierwork.measure import charts

VOWELS = ("measure", "phones == vowel", "disc")


@pytest.fixture(autouse=True)
def disc(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    bits(tmp_path / "disc")


@pytest.mark.full
def test_the_manual_runs_as_written(manual):
    manual("measure.md")
    vowels = pl.read_csv("vowels.csv")
    assert vowels["id"].is_unique().all()
    assert {"primary", "none"} <= set(vowels["item.stress"])
    z = dict(vowels.group_by("label").agg(pl.col("f1_50_z").median()).rows())
    assert z["a:"] > z["'@"] > z["i:"]
    assert pl.read_parquet("pitch.parquet")["f0"].is_not_null().mean() > 0.8
    assert all(Path(name).stat().st_size > 5000 for name in ("vowels.pdf", "pitch.png", "durations.svg", "speaker.pdf"))


def test_for_people_for_programs_and_as_a_file(run):
    asked = (*VOWELS, "--what", "intensity", "--at", "50", "--with", "words", "--pitch-range", "1001=80-300")
    rows = run(*asked, "--json").json
    assert [(row["label"], row["words"], row["missing"]) for row in rows] == [("a:", "ja", None), ("aI", "nein", None)]
    assert f"{rows[0]['intensity_50']:.1f}" in run(*asked).out
    run(*asked, "-o", "out.json")
    assert json.loads(Path("out.json").read_text()) == rows
    settings = json.loads(Path("out.json.settings.json").read_text())
    assert (settings["query"], settings["speakers"][0]["pitch_floor"]) == ("phones == vowel", 80)
    assert "--overwrite" in run(*asked, "-o", "out.json", status=2).err


def test_unreadable_audio_is_status_1_and_no_hits_is_0(run):
    assert run("measure", "phones == y:", "disc", "--what", "f1,f2", "--plot", "a.png", "--json").json == []
    Path("disc/DATA/US10010001_0.wav").write_text("junk")
    assert run(*VOWELS, "--what", "f0", "--json", status=1).json[0]["missing"] == "f0: no readable audio"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o a.xlsx", ".parquet"),
        ("-o a.csv --plot a.gif", ".pdf"),
        ("-o a.csv --plot a.png --plot-kind vowels", "needs f1 and f2"),
        ("-o a.csv --plot a.png --plot-by item.strss", "item.stress"),
        ("--plot-by label", "go with --plot"),
    ],
)
def test_mistakes_are_caught_before_anything_is_written(run, flags, message):
    assert message in run(*VOWELS, "--what", "f0", *flags.split(), status=2).err
    assert not list(Path().glob("a.*"))


def test_a_plot_has_ipa_and_is_the_same_each_time(tmp_path):
    result = tierwork.open(tmp_path / "disc").measure("phones == vowel", what="duration")
    for name in ("a.svg", "b.svg"):
        result.plot(tmp_path / name)
    assert "<!-- aː -->" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_labels_are_never_read_as_mathematics(tmp_path):
    bits(tmp_path / "odd", body="SAP: 0 799 -1 $^_$\n")
    tierwork.open(tmp_path / "odd").measure("SAP != x", what="duration").plot(tmp_path / "a.svg", by="label")
    assert "<!-- $^_$ -->" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_vowel_chart_has_symbols_at_their_means_on_reversed_axes():
    same = {"id": "x", "speaker": "", "group": ""}
    rows = pl.DataFrame({"label": ["a", "a", "i"], "x": [1100.0, 1300, 2200], "y": [600.0, 800, 300]} | same)
    (axes,) = charts.vowels(rows, None, normalised=False).axes
    assert {text.get_text(): text.get_position() for text in axes.texts} == {"a": (1200, 700), "i": (2200, 300)}
    assert (axes.xaxis_inverted(), axes.yaxis_inverted()) == (True, True)


def test_the_median_track_breaks_where_most_are_unvoiced():
    hertz = [100, 110, np.nan, 120, 130, np.nan, 200, 210, 220]
    columns = {"id": [*"aaabbbccc"], "x": [20.0, 50, 80] * 3, "y": pl.Series(hertz, dtype=pl.Float64)}
    (axes,) = charts.pitch(pl.DataFrame(columns | {"speaker": "", "group": "", "label": "a"}), None).axes
    np.testing.assert_equal(axes.lines[0].get_ydata(), [120, 130, np.nan])
