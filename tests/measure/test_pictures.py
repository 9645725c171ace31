import io
import re
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
import soundfile
from kit import bits, grid, ramp, wav

import tierwork

pytest.importorskip("matplotlib")


@pytest.fixture
def corpus(tmp_path):
    bits(tmp_path / "disc")
    return tierwork.open(tmp_path / "disc")


def labels(axes):
    return {text.get_text(): text.get_position()[0] for text in axes.texts}


def test_labels_stand_at_their_times_and_only_the_tiers_asked_for(corpus):
    figure = corpus["US10010001"].picture(0.1, 0.5, tiers=["phones", "words"], ipa=True).figure()
    phones, words = (axes for axes in figure.axes if axes.get_ylabel() in ("SAP", "ORT"))
    assert labels(phones) == pytest.approx({"j": 0.15, "aː": 0.3, "n": 0.45})
    assert labels(words) == pytest.approx({"ja": 0.25, "nein": 0.45})
    assert words.get_xlim() == (0.1, 0.5)


def test_a_tight_label_shrinks_before_it_is_cut_and_close_points_make_room(tmp_path):
    words = [
        (0, 0.3, "to"),
        (0.3, 0.325, "her"),
        (0.325, 0.34, "extraordinary"),
        *((t, t + 0.1, "a") for t in (0.4, 0.5)),
    ]
    grid(tmp_path / "own/a.TextGrid", {"words": words, "tones": [(0.8, "L-"), (0.805, "L%")]})
    words, tones = tierwork.open(tmp_path / "own")["a"].picture().figure().axes
    assert [*labels(words)] == ["to", "her", "ex…", "a"]
    first, second = (text.get_window_extent() for text in tones.texts)
    assert first.x1 <= second.x0


def test_a_notebook_plays_the_hit_with_its_padding(corpus):
    html = corpus.find("phones == a:").picture(padding=0.1, channel="room")._repr_html_()
    samples, rate = soundfile.read(io.BytesIO(b64decode(re.search('audio/wav;base64,([^"]*)', html)[1])), dtype="int16")
    assert rate == 8000
    np.testing.assert_array_equal(samples, ramp(3200, 2000 + 800))


def test_names_and_labels_stay_text_in_a_notebook(tmp_path):
    wav(tmp_path / "own/<b>.wav")
    grid(tmp_path / "own/<b>.TextGrid", {"words": [(0, 1, "<script>$^$")]})
    html = tierwork.open(tmp_path / "own").find("tier:words != <i>")._repr_html_()
    assert "<img" in html
    assert not re.search("<(b|i|script)>", html)


def test_a_recording_without_audio_has_tiers_and_no_player(tmp_path):
    grid(tmp_path / "own/a.TextGrid", {"words": [(0, 1, "ja")]})
    html = tierwork.open(tmp_path / "own")["a"]._repr_html_()
    assert ("<img" in html, "<audio" in html) == (True, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--picture a.png --start 5", "lasts 1 s"),
        ("--picture a.png --tier SAPP", "SAP"),
        ("--picture a.gif", ".pdf"),
        ("--ipa", "--picture"),
    ],
)
def test_mistakes_are_named(run, corpus, flags, message):
    assert message in run("show", "disc", *flags.split(), status=2).err


@pytest.mark.full
def test_the_manual_runs_as_written(manual):
    manual("guides/pictures.md")
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    assert "<!-- SAP -->" in Path("diphthong.svg").read_text(encoding="utf-8")
