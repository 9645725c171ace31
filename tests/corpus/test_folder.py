"""Anyone's own folder of audio with annotations or transcripts."""

import os
import unicodedata

import pytest
from kit import codes, grid, put, wav

import tierwork

WORDS = {"words": [(0, 0.5, "red"), (0.5, 1, "kite")]}


def make(folder, *names):
    for name in names:
        if name.lower().endswith(".wav"):
            wav(folder / name)
        elif name.lower().endswith(".textgrid"):
            grid(folder / name, WORDS)
        else:
            put(folder / name, "red kite\n")
    return folder


def overview(corpus):
    return {recording.id: (recording.speaker, len(recording.signals), len(recording.tiers)) for recording in corpus}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.wav", "A.TEXTGRID", "b.wav"], {"a": (None, 1, 1), "b": (None, 1, 0)}),
        (["f1/a.wav", "f1/a.lab", "m1/a.wav", "m1/a.txt"], {"f1/a": ("f1", 1, 1), "m1/a": ("m1", 1, 1)}),
        (["f1/a.wav", "m1/a.wav"], {"f1/a": ("f1", 1, 0), "m1/a": ("m1", 1, 0)}),
        (["wav/a.wav", "TextGrid/a.TextGrid", "txt/a.txt"], {"a": (None, 1, 2)}),
        (["a.wav", "grids/a.TextGrid"], {"a": (None, 1, 1)}),
        (["wav/f1/a.wav", "tg/f1/a.TextGrid"], {"f1/a": ("f1", 1, 1)}),
        (["f1/wav/a.wav", "f1/tg/a.TextGrid", "m1/wav/a.wav"], {"f1/a": ("f1", 1, 1), "m1/a": ("m1", 1, 0)}),
        (["x/f1/a.wav", "x/m1/day/a.wav"], {"x/f1/a": ("f1", 1, 0), "x/m1/day/a": ("m1", 1, 0)}),
        (["f1/a.wav", "f1/a.TextGrid", "m1/a.TextGrid"], {"f1/a": ("f1", 1, 1), "m1/a": ("m1", 0, 1)}),
        (["v1.2.wav", "v1.2.TextGrid"], {"v1.2": (None, 1, 1)}),
        ([unicodedata.normalize("NFD", "Tür.wav"), "tür.TextGrid"], {"Tür": (None, 1, 1)}),
    ],
)
def test_pairing(tmp_path, names, expected):
    corpus = tierwork.open(make(tmp_path, *names))
    assert (corpus.layout, overview(corpus), corpus.info()["left_out"]) == ("folder", expected, [])


def test_roots_of_different_kinds_pair_and_roots_of_one_kind_are_speakers(tmp_path):
    make(tmp_path, "f1/a.wav", "m1/a.wav", "grids/a.TextGrid")
    assert overview(tierwork.open(tmp_path / "f1", tmp_path / "grids")) == {"a": (None, 1, 1)}
    assert list(tierwork.open(tmp_path / "f1", tmp_path / "m1").speakers) == ["f1", "m1"]
    assert list(overview(tierwork.open(tmp_path / "f1", tmp_path / "f1", tmp_path / "f1/a.wav"))) == ["a"]


def test_every_file_left_out_has_its_reason(tmp_path):
    make(tmp_path, "a.wav", "README.txt", "notes.pdf", ".git/HEAD")
    put(tmp_path / "a.TextGrid", "not a grid")
    put(tmp_path / "b.TextGrid", b"\x00\x05\x16\x07")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.wav").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.wav")
    info = tierwork.open(tmp_path).info()
    reasons = {os.path.basename(file["path"]): file["reason"] for file in info["left_out"]}
    expected = {
        ".git": "hidden",
        "README.txt": "no audio file has its name",
        "a.TextGrid": "does not start like it",
        "b.TextGrid": "macOS",
        "gone.wav": "leads nowhere",
        "loop": "read once",
        "notes.pdf": "fits no kind of file",
        "pipe.wav": "pipe",
    }
    assert (info["recordings"], reasons.keys()) == (1, expected.keys())
    assert all(words in reasons[name] for name, words in expected.items())


def test_a_name_that_is_not_utf8_still_pairs(tmp_path):
    make(tmp_path, os.fsdecode(b"T\xfcr.wav"), os.fsdecode(b"T\xfcr.TextGrid"))
    assert overview(tierwork.open(tmp_path)) == {"T%xfcr": (None, 1, 1)}


def test_a_pattern_takes_attributes_from_names(tmp_path):
    corpus = tierwork.open(make(tmp_path, "f1_kite.wav", "odd.wav"), pattern="{speaker}_{word}")
    assert corpus["f1_kite"].attrs == {"speaker": "f1", "word": "kite"}
    assert codes(corpus.info()) == ["FILE006"]


@pytest.mark.parametrize(
    "table",
    ["speaker,Gender,age\n01,F,30\n", "Our speakers\n\nAge;gender;ID\r\n30;F;1\r\n", "who\tgender\tage\n01\tF\t30"],
)
def test_a_speaker_table_as_people_save_it(tmp_path, table):
    make(tmp_path, "01/a.wav", "02/a.wav")
    corpus = tierwork.open(tmp_path, speakers=put(tmp_path / "speakers.csv", table))
    assert corpus.speakers["01"].attrs == {"gender": "F", "age": "30", "sex": "female"}
    assert (corpus.speakers["02"].attrs, corpus.info()["left_out"]) == ({}, [])


def test_a_speaker_table_that_contradicts_itself_or_joins_nothing_is_reported(tmp_path):
    make(tmp_path, "f1/a.wav")
    table = put(tmp_path / "speakers.csv", "id,age\nx,30\nx,31\n")
    assert codes(tierwork.open(tmp_path, speakers=table).info()) == ["JOIN001", "JOIN002"]


def test_a_tier_for_each_speaker(tmp_path):
    grid(tmp_path / "a.TextGrid", {"A - words": [(0, 1, "red")], "B - words": [(0, 1, "kite")]})
    corpus = tierwork.open(tmp_path)
    assert [tier[0].speaker for tier in corpus["a"].tiers] == list(corpus.speakers) == ["A", "B"]


def test_what_was_inferred_can_be_saved_and_edited(tmp_path):
    folder = make(tmp_path / "corpus", "wav/f1_a.wav")
    grid(folder / "tg/f1_a.TextGrid", {"Wörter": [(0, 1, "rot")]})
    table = put(folder / "people.csv", "speaker,age\nf1,30\n")
    layout = tmp_path / "mine.toml"
    tierwork.open(folder, pattern="{speaker}_*", speakers=table).info(write_layout=layout)
    text = layout.read_text()
    assert '"Wörter"' in text
    layout.write_text(text.replace("[roles]\n", '[roles]\nwords = "Wörter"\n', 1).replace("words = []\n", ""))
    info = tierwork.open(folder, layout=layout).info()
    assert (info["speakers"], info["roles"]["words"]) == ([{"id": "f1", "age": "30"}], ["Wörter"])


def test_an_export_of_a_known_corpus_opens_as_a_folder(tmp_path):
    assert tierwork.open(make(tmp_path, "voa_cze_19990209.wav", "voa_cze_19990209.TextGrid")).layout == "folder"


def test_a_missing_root_and_an_unknown_recording_are_named(tmp_path):
    with pytest.raises(tierwork.ReadError, match=r"nowhere.*no such folder"):
        tierwork.open(tmp_path / "nowhere")
    with pytest.raises(KeyError, match="choose from a"):
        tierwork.open(make(tmp_path, "a.wav"))["b"]
