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
    manual("guides/measure.md")
    vowels = pl.read_csv("vowels.csv")
    assert vowels["id"].is_unique().all()
    assert {"primary", "none"} <= set(vowels["item.stress"])
    z = dict(vowels.group_by("label").agg(pl.col("f1_50_z").median()).rows())
    assert z["a:"] > z["@"] > z["i:"]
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
        ("-o a.ods", ".parquet"),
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


def tokens(label, x, y, **more):
    columns = {"label": label, "x": np.asarray(x, float), "y": np.asarray(y, float), "id": [*map(str, range(len(x)))]}
    return pl.DataFrame(columns | {"speaker": "", "group": ""} | more)


def means(axes):
    return {text.get_text(): text.xy for text in axes.texts if text.get_text()}


def test_a_vowel_chart_has_symbols_at_their_means_on_reversed_axes():
    (axes,) = charts.vowels(tokens([*"aai"], [1100, 1300, 2200], [600, 800, 300]), None, scale="").axes
    assert means(axes) == {"a": (1200, 700), "i": (2200, 300)}
    assert {text.get_position() for text in axes.texts} == {(0, 0)}
    assert (axes.xaxis_inverted(), axes.yaxis_inverted()) == (True, True)


def test_no_symbol_hides_another():
    rows = tokens([*"eɛøai"], [1800, 1801, 1802, 1200, 2200], [450, 451, 452, 700, 300])
    boxes = [t.get_window_extent() for t in charts.vowels(rows, None, scale="").axes[0].texts if t.get_text()]
    assert [box.expanded(1, 0.6).count_overlaps([b.expanded(1, 0.6) for b in boxes]) for box in boxes] == [1] * 5


def test_a_tracking_error_is_left_out_with_a_note_but_no_rare_vowel_or_voice():
    f1, f2 = [*range(480, 521, 2), 1500, 800, 900, 901, 902], [*range(1400, 1601, 10), 2500, 1200, 1500, 1500, 1500]
    rows = tokens([*"ə" * 22, "a", *"əəə"], f2, f1, speaker=["adult"] * 23 + ["child"] * 3)
    figure = charts.vowels(rows, None, scale="")
    assert [*map(means, figure.axes)] == [{"ə": (1500, 500), "a": (1200, 800)}, {"ə": (1500, 901)}]
    assert figure.get_supxlabel().startswith("Left out: 1 token ")


@pytest.mark.parametrize(("groups", "panels"), [("ffmm", 1), ("swsw", 2), ("xxxx", 2)])
def test_speakers_share_a_panel_where_they_are_what_is_compared(groups, panels):
    rows = tokens("a", [1, 2, 3, 4], [1, 2, 3, 4], speaker=[*"1122"], group=[*groups])
    assert len(charts.vowels(rows, "by", scale="").axes) == panels


def test_a_long_track_keeps_its_detail_and_an_octave_jump_does_not_set_the_axis():
    percent = np.arange(100.0)
    hertz = np.tile(150 + 20 * np.sin(percent), 9)
    hertz[50] = 600
    rows = tokens("a", np.tile(percent, 9), hertz, id=np.repeat([*"abcdefghi"], 100))
    (axes,) = charts.pitch(rows, None).axes
    np.testing.assert_allclose(axes.lines[0].get_ydata(), hertz[100:200])
    assert axes.get_ylim()[1] == pytest.approx(1.5 * 170, abs=1)


def test_a_pitch_chart_has_a_median_track_for_each_label():
    rows = tokens([*"aaii"], [20, 80, 20, 80], [100, 110, 200, 190], id=[*"1122"])
    figure = charts.pitch(rows, None)
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[100, 110], [200, 190]]
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "i"]


def test_the_median_track_breaks_where_most_are_unvoiced():
    hertz = [100, 110, np.nan, 120, 130, np.nan, 200, 210, 220]
    columns = {"id": [*"aaabbbccc"], "x": [20.0, 50, 80] * 3, "y": pl.Series(hertz, dtype=pl.Float64)}
    (axes,) = charts.pitch(pl.DataFrame(columns | {"speaker": "", "group": "", "label": "a"}), None).axes
    np.testing.assert_equal(axes.lines[0].get_ydata(), [120, 130, np.nan])
