"""The examples of docs/guides/layouts.md open their corpora with no code."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from kit import grid, put, wav

import tierwork

PAGE = (Path(__file__).parents[2] / "docs" / "guides/layouts.md").read_text("utf-8")
CODE = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
BLOCKS = dict(reversed(CODE))
LAYOUTS = {re.search('name = "(.*)"', text)[1]: text for language, text in CODE if language == "toml"}


@pytest.fixture
def coast(tmp_path):
    for name in BLOCKS["text"].split():
        path = tmp_path / "coast" / name
        if path.suffix == ".wav":
            wav(path, offset=100 * ("far" in name))
        elif path.suffix == ".TextGrid":
            words, phones = [(0, 0.5, "ja"), (0.5, 1, "nein")], [(0, 0.2, "j"), (0.2, 0.5, "a:"), (0.5, 1, "n")]
            grid(path, {"Wort": words, "Laut": phones, "scratch": [(0, 1, "listen again")]})
        else:
            texts = {".csv": "code,sex,age\nN01,F,31\nS02,M,58\n", ".tsv": BLOCKS["tsv"], ".dict": "ja\tj a:\n"}
            put(path, texts.get(path.suffix, "No data.\n"))
    put(tmp_path / "coast.toml", BLOCKS["toml"])
    return tmp_path


def test_the_example_opens(coast):
    corpus = tierwork.open(coast / "coast", layout=coast / "coast.toml")
    assert {recording.id: [tier.name for tier in recording.tiers] for recording in corpus} == {
        "N01_s001": ["words", "phones", "text"],
        "S02_s001": ["text"],
        "S02_s002": [],
    }
    assert [recording.attrs["region"] for recording in corpus] == ["north", "south", "south"]
    assert [corpus["N01_s001"].audio(channel=name, dtype="int16")[0][0] for name in ("close", "far")] == [0, 100]
    assert {id: speaker.attrs["sex"] for id, speaker in corpus.speakers.items()} == {"N01": "female", "S02": "male"}
    assert list(corpus.lexica["words"].lookup("ja")) == ["j a:"]
    info = corpus.info()
    assert [(Path(file["path"]).name, file["reason"]) for file in info["left_out"]] == [
        ("record.py", "recording software")
    ]
    assert info["findings"] == []


def test_the_example_commands_give_a_training_set(coast):
    for line in BLOCKS["sh"].splitlines():
        subprocess.run([sys.executable, "-m", *shlex.split(line)], cwd=coast, check=True, capture_output=True)
    rows = map(json.loads, (coast / "coast-set" / "metadata.jsonl").read_text("utf-8").splitlines())
    assert [(row["recording"], row["speaker"], row["language"], row["text"]) for row in rows] == [
        ("N01_s001", "N01", "de", "ja nein"),
        ("S02_s001", "S02", "de", "ja nein"),
    ]


def test_the_list_of_clips_gives_splits_and_leaves_out_what_is_rejected(tmp_path):
    for part, voice in [("train", "ann"), ("test", "bo"), ("rejected", "ann")]:
        wav(tmp_path / f"corpus/clips/{part}.wav")
        put(tmp_path / f"corpus/{part}.tsv", f'voice\tclip\tsentence\tage\n{voice}\t{part}.wav\t"Go, {part}\t30\n')
    corpus = tierwork.open(tmp_path / "corpus", layout=put(tmp_path / "clips.toml", LAYOUTS["clips"]))
    assert {each.id: each.attrs.get("split") or each.attrs["unusable"] for each in corpus} == {
        "rejected": "listeners rejected it",
        "test": "test",
        "train": "train",
    }
    assert corpus["train"].annotation.tier("transcript").labels == ('"Go, train',)
    assert (corpus.speakers["bo"].attrs, corpus.info()["findings"]) == ({"age": "30"}, [])


def test_the_transcript_of_a_call_gives_each_side_its_caller(tmp_path):
    wav(tmp_path / "corpus/call17.wav", 4)
    put(tmp_path / "corpus/call17.txt", "# call 17\n0.1 1 A: hi\n1.20 3.45 B: hello\nthere\n")
    put(tmp_path / "corpus/callers.csv", "call,side,caller\n17,A,ann\n17,B,bo\n18,B,cy\n")
    corpus = tierwork.open(tmp_path / "corpus", layout=put(tmp_path / "calls.toml", LAYOUTS["calls"]))
    items = corpus["call17"].annotation.tier("utterances")
    assert [(each.start, each.label, each.speaker) for each in items] == [
        (0.1, "hi", "ann"),
        (1.2, "hello there", "bo"),
    ]
