from pathlib import Path

from kit import grid, put, wav

import tierwork


def test_a_layout_of_version_1_still_opens_its_corpus(tmp_path):
    wav(tmp_path / "audio/A_01_close.wav")
    wav(tmp_path / "audio/A_01_far.wav", offset=7)
    grid(tmp_path / "labels/A_01.TextGrid", {"Word": [(0, 1, "kite")]})
    put(tmp_path / "speakers.csv", "code,sex\nA,f\n")
    corpus = tierwork.open(tmp_path, layout=Path(__file__).parents[1] / "stored/layout-1.toml")
    assert corpus["A_01"].audio(channel="far", dtype="int16")[0][0] == 7
    assert corpus.find("words == kite & speaker.sex == female").table["recording"].to_list() == ["A_01"]
