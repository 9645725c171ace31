import csv
import os
from pathlib import Path

import numpy as np
import pytest
import soundfile
from kit import codes, grid, put, wav

import tierwork


def noise(path, seconds):
    soundfile.write(put(path, b""), np.random.default_rng(0).uniform(0.1, 0.5, seconds * 8000), 8000)


def masked_seconds(path):
    """The stretches of an audio file in which every channel is zero."""
    silent = ~soundfile.read(path, always_2d=True)[0].any(axis=1)
    return (np.flatnonzero(np.diff(silent, prepend=False, append=False)).reshape(-1, 2) / 8000).round(2).tolist()


def all_bytes(folder):
    return b" ".join(
        bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in Path(folder).rglob("*")
    ).lower()


def labels_by_tier(path):
    return {tier.name: [label for label in tier.labels if label] for tier in tierwork.read(path).tiers}


def test_an_interview(interview, run):
    put("speakers.csv", "speaker,sex,age,street\nAnn,f,31,High Street\nBo,m,40,Low Road\n")
    flags = "--overlay", "aligned", "--speakers", "speakers.csv", "-o", "public", "--key", "key.csv"
    run("anonymise", "words =~ Rita", "talk", *flags)
    assert masked_seconds("public/R001.wav") == [[0.65, 1.0], [3.65, 4.0]]
    tiers = labels_by_tier("public/R001.TextGrid")
    assert (tiers["S01"], tiers["S02"]) == (["I saw [redacted], the colour grey."], ["The colour? [redacted]"])
    assert tiers["S02 - words"] == ["The", "colour", "[redacted]"]
    assert tiers["S02 - phones"] == [*"tata", "spn", "spn"]
    assert not any(name in all_bytes("public") for name in (b"rita", b"ann", b"street"))
    with open("key.csv", newline="") as file:
        assert [*csv.reader(file)][1:] == [
            ["speaker", "S01", "Ann"],
            ["speaker", "S02", "Bo"],
            ["recording", "R001", "a"],
        ]
    again = tierwork.open("public", speakers="public/speakers.csv")
    assert again.find("words == colour & speaker.sex == male").table["speaker"].to_list() == ["S02"]


@pytest.mark.parametrize("query", ["gloss@* == PN", "words == Maria | Lomé", "tx@* =~ 'Maria|Lom'"])
def test_a_glossed_text_keeps_its_hierarchy(texts, query):
    report = tierwork.open("texts").anonymise(query, output="public")
    assert codes(report) == ["ANON002"]
    assert masked_seconds("public/R001.wav") == [[0, 4.05]]
    assert labels_by_tier("public/R001.eaf") == {
        "ref@S01": ["R001_001", "R001_002", "R001_003"],
        "tx@S01": ["[redacted] ni-ka tu.", "ba ni-ka [redacted]", "ba su"],
        "ft@S01": ["[redacted]", "He went to [redacted].", "He sleeps."],
        "wd@S01": ["[redacted]", "ni-ka", "tu", "ba", "ni-ka", "[redacted]", "ba", "su"],
        "gloss@S01": ["[redacted]", "go-PST", "home", "3SG", "go-PST", "[redacted]", "3SG", "sleep"],
    }
    assert tierwork.read("public/R001.eaf").relations == tierwork.read(texts).relations
    assert not any(
        name in all_bytes("public") for name in (b"mari", b"mary", b"kofi", b"mensah", b"field", b"/home", b"@km")
    )


def test_a_name_that_is_left_stops_the_copy(interview, run):
    flags = "talk", "--overlay", "aligned", "-o", "public", "--key", "key.csv"
    output = run("anonymise", "words == Rita", *flags, status=2)
    assert "a: 'Rita' in S02 - words at 3.70 s" in output.err
    assert not os.path.exists("public") and not os.path.exists("key.csv")  # noqa: PT018


def test_a_speakers_name_in_the_text_and_a_word_that_is_no_name(run):
    wav("c/a.wav", 4)
    grid("c/a.TextGrid", {"Ann": [(0, 1, "I will ask Will")], "Bo": [(2, 3, "thanks Ann, I will")]}, 4)
    said = run("anonymise", "words == Will", "c", "-o", "public", status=2).err
    assert ("'will'" in said, "'Ann'" in said) == (True, True)
    run("anonymise", "words == Will | Ann", "c", "-o", "public", "--allow", "will")
    assert labels_by_tier("public/R001.TextGrid") == {
        "S01": ["I will ask [redacted]"],
        "S02": ["thanks [redacted], I will"],
    }


def test_marks_on_a_tier_of_their_own(interview):
    grid("marks/a.TextGrid", {"private": [(0.7, 0.95, "name"), (3.7, 3.95, "name")]}, 6)
    tierwork.open("talk", overlay=["aligned", "marks"]).anonymise("private == name", output="public", padding=0)
    assert masked_seconds("public/R001.wav") == [[0.7, 0.95], [3.7, 3.95]]
    assert labels_by_tier("public/R001.TextGrid")["S01"] == ["I saw [redacted], the colour grey."]


def test_what_cannot_be_vouched_for_is_left_out(run):
    for name in ("said", "silent", "cut"):
        wav(f"c/Ann/{name}.wav")
    put("c/Ann/said.txt", "we met Rita there")
    put("c/Ann/cut.TextGrid", grid("g.TextGrid", {"words": [(0, 0.5, "we"), (0.5, 1, "Rita")]}).read_bytes()[:-9])
    report = tierwork.open("c").anonymise("words == Rita", output="public", mask="tone")
    assert sorted(codes(report)) == ["ANON001", "ANON001", "ANON002"]
    assert sorted(path.name for path in Path("public").rglob("*")) == ["R001.json", "R001.wav", "S01"]
    samples = soundfile.read("public/S01/R001.wav")[0]
    assert samples == pytest.approx(0.05 * np.sin(2 * np.pi * 440 * np.arange(8000) / 8000), abs=1e-4)
    assert tierwork.open("public").find("words =~ .").table.select("speaker", "label").rows() == [
        ("S01", word) for word in ("we", "met", "there")
    ]


def in_turn(*labels):
    return [(n / 2, (n + 1) / 2, label) for n, label in enumerate(labels)]


def test_a_gloss_stands_for_its_word_whatever_the_tiers_are_called(texts):
    put(texts, texts.read_text("utf-8").replace("wd@", "W@"))
    tierwork.open("texts").anonymise("gloss@* == PN", output="public")
    assert not any(name in all_bytes("public") for name in (b"mari", b"mary", "lomé".encode()))


def test_a_gloss_is_masked_where_its_word_was_aligned(texts):
    words = [(0.2, 0.8, "Maria"), (0.8, 1.5, "ni-ka"), (1.5, 1.9, "tu"), (2.2, 3, "ni-ka"), (3, 3.5, "Lomé")]
    grid("aligned/Kofi_walk.TextGrid", {"words": words}, 6)
    report = tierwork.open("texts", overlay="aligned").anonymise("gloss@* == PN", output="public", padding=0)
    assert (masked_seconds("public/R001.wav"), codes(report)) == ([[0.2, 0.8], [3, 3.5]], [])


def test_a_name_that_the_words_lack_is_masked_with_its_sentence(run):
    noise("c/a.wav", 4)
    words = in_turn("Anna", "saw", "<unk>", "go")
    grid("c/a.TextGrid", {"sentence": [(0, 2, "Anna saw Anna go")], "words": words, "zh": [(0, 2, "安娜走了")]}, 4)
    report = tierwork.open("c").anonymise("words == Anna", output="public", padding=0)
    assert (masked_seconds("public/R001.wav"), codes(report)) == ([[0, 2]], ["ANON002"])
    assert labels_by_tier("public/R001.TextGrid")["zh"] == ["[redacted]"]


def test_a_name_that_the_aligner_skipped_is_masked_where_it_may_be(run):
    noise("c/a.wav", 4)
    put("c/a.txt", "we met Rita there")
    grid("aligned/a.TextGrid", {"words": [(0, 0.5, "we"), (0.5, 1, "met"), (2, 2.5, "there")]}, 4)
    put("aligned/a.tsv", "tier\tstart\tend\tlabel\tspelling\ndisagreements\t1\t2\tother words\tRita\n")
    run("anonymise", "words == Rita", "c", "--overlay", "aligned", "-o", "public", "--padding", 0)
    assert (masked_seconds("public/R001.wav"), b"rita" in all_bytes("public")) == ([[0, 4]], False)


@pytest.mark.parametrize(
    ("tier", "other", "query", "said"),
    [
        ("words", "Evas", "words == Eva", "'Evas'"),
        ("words", "mehmetlerden", "words == Mehmet", "'mehmetlerden'"),
        ("maria - words", "Maria", "words == Eva", "'Maria'"),
        ("words", "here", "words == Evo", "finds no name"),
    ],
)
def test_no_copy_is_written_with(run, tier, other, query, said):
    wav("c/a.wav", 3)
    grid("c/a.TextGrid", {tier: in_turn("Eva", "saw", "Mehmet", other)}, 3)
    assert said in run("anonymise", query, "c", "-o", "public", status=2).err


def test_ids_vocabularies_and_paths_are_not_copied(texts):
    more = (
        '<CONTROLLED_VOCABULARY CV_ID="people"><CV_ENTRY_ML CVE_ID="c1"><CVE_VALUE>Juana</CVE_VALUE></CV_ENTRY_ML>'
        '</CONTROLLED_VOCABULARY><EXTERNAL_REF EXT_REF_ID="e1" TYPE="ecv" VALUE="file:/home/jo/a.ecv"/>'
    )
    put(texts, texts.read_text("utf-8").replace("</ANNOTATION_DOCUMENT>", more + "</ANNOTATION_DOCUMENT>"))
    tierwork.open("texts").anonymise("gloss@* == PN", output="public")
    wav("kaldi/a.wav", 3)
    for name, line in {
        "wav.scp": "a a.wav",
        "segments": "{} a 0 2",
        "text": "{} hi Eva",
        "utt2spk": "{} jsmith",
    }.items():
        put(f"kaldi/{name}", line.format("jsmith-001") + "\n")
    tierwork.open("kaldi").anonymise("words == Eva", output="public/k")
    assert not any(name in all_bytes("public") for name in (b"juana", b"/home", b"walk", b"jsmith"))


def test_people_in_the_names_and_labels_of_tiers_and_in_comments(run):
    noise("c/a.wav", 3)
    said = {"Margaret": [(0, 1, "we met Rita there")], "comment": [(0.5, "born 1972")]}
    grid("c/a.TextGrid", said, 3)
    noise("c/b.wav", 3)
    grid("c/b.TextGrid", {"text": [(0, 1, "I saw Rita")], "speaker": [(0, 1, "Olivia"), (2, 3, "Olivia")]}, 3)
    run("anonymise", "words == Rita", "c", "-o", "public")
    assert not any(name in all_bytes("public") for name in (b"margaret", b"olivia", b"1972"))
    assert tierwork.open("public").find("words =~ .").table["label"].to_list() == ["we", "met", "there", "I", "saw"]


def test_a_long_item_that_has_the_name_does_not_widen_the_mask(run):
    noise("c/a.wav", 3)
    grid("c/a.TextGrid", {"words": in_turn("we", "met", "Rita", "there"), "topic": [(0, 3, "Rita")]}, 3)
    run("anonymise", "words == Rita", "c", "-o", "public", "--padding", 0)
    assert (masked_seconds("public/R001.wav"), b"rita" in all_bytes("public")) == ([[1, 1.5]], False)
