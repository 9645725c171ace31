"""The tutorials on the demo's interview, and the guide to an audiobook."""

import csv
import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from kit import put

SCRIPT = Path(__file__).parents[2] / "scripts/render_demo/texts/interview.toml"
TURNS = list(map(tuple, tomllib.loads(SCRIPT.read_text("utf-8"))["talk"]["turns"]))
VOICES = ("Host", "Guest")


@pytest.mark.full
def test_the_interview_tutorial(manual):
    page = (Path(__file__).parents[2] / "docs/tutorials/interview.md").read_text("utf-8")
    assert Path("tierwork-demo/corpora/interview/speakers.csv").read_text("utf-8") in page
    _, before, _, after, _, _ = manual("tutorials/interview.md")

    for name in VOICES:
        words = sum(len(text.split()) for speaker, text in TURNS if speaker == name)
        assert re.search(rf"{name}\s+{words}\b", before.out)
        assert re.search(rf"{name}\s+{words}\b", after.out)
    with open("vowels.csv", encoding="utf-8-sig") as file:
        assert {row["speaker"] for row in csv.DictReader(file)} == set(VOICES)
    assert Path("vowels.png").read_bytes().startswith(b"\x89PNG")
    clips = [json.loads(line) for line in Path("clips/metadata.jsonl").read_text("utf-8").splitlines()]
    assert [(clip["speaker"], clip["text"]) for clip in clips] == TURNS


@pytest.mark.full
def test_the_tutorial_on_vowels(manual):
    manual("tutorials/vowel-study.md")
    with open("model.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    page = (Path(__file__).parents[2] / "docs/tutorials/vowel-study.md").read_text("utf-8")
    assert set(re.findall(r"`(\S+)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", page)))) <= set(rows[0])
    by_word = {row["words"].lower(): row for row in rows}
    facts = [[by_word[word][name] for name in ("speaker", "next", "words.item.frequency")] for word in ("farm", "did")]
    assert facts == [["Guest", "ɹ", "1"], ["Host", "d", "2"]]
    assert float(by_word["each"]["f2_50"]) > 1.5 * float(by_word["farm"]["f2_50"])
    assert all(2 < float(row["item.speech_rate"]) < 8 for row in rows)


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_an_audiobook_becomes_clips_of_what_is_read(manual):
    read = [text for _, text in TURNS[:6]]
    put("book/chapter1.txt", "\n".join([*read[:3], "Printed in Philadelphia by Jacob Johnson, publisher.", *read[3:]]))
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", "book/chapter1.wav", " ".join(read)], check=True)
    manual("guides/loose-transcripts.md")
    clips = [json.loads(line)["text"] for line in Path("clips/metadata.jsonl").read_text("utf-8").splitlines()]
    assert " ".join(clips) == " ".join(read)
