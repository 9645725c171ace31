import os
from pathlib import Path

import pytest
from kit import codes, grid, put, wav

import tierwork


def labels(query, *roots, **options):
    return tierwork.open(*roots, **options).find(query).table["label"].to_list()


def test_a_preview_writes_nothing(texts, run):
    before = texts.read_bytes()
    output = run("replace", "gloss@* =~ PST", "texts", "--match", "PST", "--to", "PAST")
    assert output.out.splitlines()[1].split() == ["Kofi_walk", "gloss@KM", "0.0000", "go-PST", "go-PAST"]
    assert "preview of 2 items in 1 recording" in output.out
    assert (texts.read_bytes(), sorted(os.listdir("texts"))) == (before, ["Kofi_walk.eaf", "Kofi_walk.wav"])


def test_in_place_only_the_labels_change_and_the_journal_has_them(texts, run):
    before = texts.read_text("utf-8")
    run(
        "replace",
        "gloss@* =~ PST",
        "texts",
        "--match",
        "(\\w+)-PST",
        "--to",
        "\\1.PAST",
        "--in-place",
        "--author",
        "Jo",
    )
    assert texts.read_text("utf-8") == before.replace("go-PST", "go.PAST")
    assert (
        tierwork.open("texts").journal().select("author", "before", "after").rows() == [("Jo", "go-PST", "go.PAST")] * 2
    )


def test_changes_add_up_in_an_overlay(texts):
    corpus, before = tierwork.open("texts"), texts.read_bytes()
    corpus.replace("gloss@* == home", to="house", output="fixes")
    assert (
        corpus.replace(
            "gloss@* == house | sleep", replacements={"house": "hut", "sleep": "lie"}, output="fixes"
        ).counts["items"]
        == 2
    )
    assert labels("gloss@* =~ '^[a-z]+$'", "texts", overlay="fixes") == ["hut", "lie"]
    assert texts.read_bytes() == before


def test_words_of_running_text_keep_all_around_them(interview):
    put("notes/a.txt", "The colour, (the colour) and\ncolours.\n"), wav("notes/a.wav")
    for root in ("talk", "notes"):
        tierwork.open(root).replace("[words == the -> #words == colour]", to="hue", in_place=True)
    assert labels("utterances =~ .", "talk") == ["I saw Rita, the hue grey.", "The colour? Rita's"]
    assert Path("notes/a.txt").read_text().split() == ["The", "colour,", "(the", "hue)", "and", "colours."]


@pytest.mark.parametrize("table", ["old;new\r\ncolour;color\r\n\r\na;A\r\n", "colour\tcolor\na\tA\n"])
def test_a_table_changes_whole_labels_and_the_words_of_sentences(run, table):
    grid("c/a.TextGrid", {"x": [(0, 0.2, "a"), (0.2, 0.4, "a:"), (0.4, 1, 'a: "colour", colours a')]})
    run("replace", "x =~ .", "c", "--replacements", put("t.csv", table), "--in-place")
    assert labels("x =~ .", "c") == ["A", "a:", 'a: "color", colours A']


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["utterances =~ colour", "--to", "color"], "say which part with --match"),
        (["words == colour"], "give the new text"),
        (["words == colour", "--match", "o(u)", "--to", "\\2"], "takes group 2"),
        (["turns =~ .", "--match", "o", "--to", "a"], "worked out from other tiers"),
        (["words == colour", "--to", "x", "-o", "talk/fixes"], "inside the corpus"),
    ],
)
def test_mistakes(interview, run, arguments, message):
    assert message in run("replace", arguments[0], "talk", *arguments[1:], status=2).err


def test_a_file_that_cannot_take_a_change_does_not_stop_the_others(run):
    grid("c/a.TextGrid", {"words": [(0, 1, "café")]})
    text = grid("c/b.TextGrid", {"words": [(0, 1, "café")]}).read_text("utf-8")
    put("c/b.TextGrid", text.encode("cp1252"))
    corpus = tierwork.open("c", encoding="cp1252")
    report = corpus.replace("words == café", to="kaʃe", in_place=True)
    assert (codes(report), "--unicode" in report.findings[0].message) == (["EDIT010"], True)
    assert corpus.replace("words == café", to="kaʃe", in_place=True, unicode=True).counts["recordings"] == 1
    assert labels("words =~ .", "c") == ["kaʃe", "kaʃe"]


def test_accents_in_either_form_and_a_word_with_its_full_stop(run):
    grid("c/a.TextGrid", {"words": [(0, 0.5, "cafe\u0301"), (0.5, 1, "to")], "ft": [(0, 1, "Honig.")]})
    corpus = tierwork.open("c")
    assert corpus.replace("words == café", match="é", to="e").changes[0].after == "cafe"
    assert corpus.replace("ft =~ Honig", replacements={"Honig": "Met"}).changes[0].after == "Met."
    assert "several items" in run("replace", "[words == café -> words == to]", "c", "--to", "x", status=2).err
