import pytest
from kit import JA_NEIN, bits, codes, grid, partitur, put, report, rows, utf, wav

import tierwork


@pytest.fixture
def disc(tmp_path):
    bits(tmp_path / "disc")
    return tmp_path / "disc"


def overlaid(disc, *overlays):
    return tierwork.open(disc, overlay=overlays)["US10010001"].annotation


def test_a_corrected_file_replaces_its_tiers_and_the_last_overlay_wins(disc, tmp_path):
    partitur(tmp_path / "one/ANNOT/US10010001.par", JA_NEIN.replace("nein", "Nein"))
    grid(tmp_path / "two/us10010001.TextGrid", {"PRM": [(0.5, "L*H")]})
    annotation = overlaid(disc, tmp_path / "one", tmp_path / "two")
    assert [tier.name for tier in annotation.tiers] == ["ORT", "KAN", "SAP", "PRM"]
    assert (annotation.tier("ORT").labels, annotation.tier("PRM").labels) == (("ja", "Nein"), ("L*H",))


def test_words_follow_phones_that_were_corrected_in_praat(disc, tmp_path):
    phones = [(0, 0.15, ""), (0.15, 0.2, "j"), (0.2, 0.45, "a:"), (0.45, 0.5, "n"), (0.5, 0.6, "a"), (0.6, 0.7, "I")]
    grid(tmp_path / "fixes/US10010001.TextGrid", {"SAP": [*phones, (0.7, 0.85, "n"), (0.85, 1, "<p:>")]})
    assert rows(overlaid(disc, tmp_path / "fixes").tier("ORT")) == [(0.15, 0.45, "ja"), (0.45, 0.85, "nein")]


def test_a_tier_named_after_a_role_takes_it(disc, tmp_path):
    grid(tmp_path / "aligned/US10010001.TextGrid", {"words": [(0, 1, "ja")], "phones": [(0, 1, "j")]})
    corpus = tierwork.open(disc, overlay=tmp_path / "aligned")
    assert corpus.info()["roles"] == {"utterances": [], "words": ["words"], "phones": ["phones"]}
    assert len(corpus["US10010001"].annotation.tier("SAP")) == 7


def test_stories_follow_a_corrected_transcript(tmp_path):
    utf(tmp_path / "disc/voa_cze_19990209.utf", report(0, 2, ["a"]))
    utf(tmp_path / "fixes/voa_cze_19990209.utf", report(0, 1, ["a"]) + report(1, 2, ["b"]))
    recording = tierwork.open(tmp_path / "disc", overlay=tmp_path / "fixes")["voa_cze_19990209"]
    assert rows(recording.tiers[0]) == [(0, 1, "1"), (1, 2, "2")]


def test_files_that_fit_no_one_recording_are_reported(tmp_path):
    for name in ("f1/a", "m1/a", "m1/b"):
        wav(tmp_path / f"corpus/{name}.wav")
    for name in ("a", "b", "f1/b", "f1/a"):
        grid(tmp_path / f"corpus/fixes/{name}.TextGrid", {name: [(0, 1, "x")]})
    put(tmp_path / "corpus/fixes/a.wav", b"")
    corpus = tierwork.open(tmp_path / "corpus", overlay=tmp_path / "corpus/fixes")
    assert {r.id: [tier.name for tier in r.tiers] for r in corpus} == {"f1/a": ["f1/a"], "m1/a": [], "m1/b": ["b"]}
    assert (codes(corpus.info()), len(corpus.info()["left_out"])) == (["FILE008"] * 2, 3)


def test_an_aligners_tiers_get_the_speaker_who_alone_is_speaking(tmp_path):
    sections = report(0, 2, ["ano"], "A") + report(1.5, 3, ["ne"], "B")
    utf(tmp_path / "voa/voa_cze_19990209.utf", sections)
    phones = [(0.1, 0.2, "a"), (1.6, 1.7, "o"), (2.5, 2.6, "e"), (3.5, 3.6, "n")]
    grid(tmp_path / "aligned/voa_cze_19990209.TextGrid", {"phones": phones}, end=4)
    corpus = tierwork.open(tmp_path / "voa", overlay=tmp_path / "aligned")
    assert corpus.find("phones =~ .").table["speaker"].to_list() == ["A", None, "B", None]
    assert len(corpus.find("phones == vowel & speaker.sex == female")) == 2
