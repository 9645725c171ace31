import csv
from itertools import pairwise

import pytest
from kit import codes, put
from studio_kit import save_examples

import tierwork

WORDS = {"ma": "M AA1", "saw": "S AO1", "me": "M IY1", "see": "S IY1", "mama": "M AA1 M AH0", "knee": "N IY1"}
TEXT = "Ma saw me. See me, ma! Mama saw me? Me see me. Ma saw ma.\n"


@pytest.fixture
def select(tmp_path):
    lexicon = put(tmp_path / "words.dict", "".join(f"{word}\t{phones}\n" for word, phones in WORDS.items()))

    def select(text=TEXT, wanted=None, output=None, **options):
        file, wanted = put(tmp_path / "text.txt", text), wanted and put(tmp_path / "wanted.txt", wanted)
        options |= {"lexicon": lexicon, "alphabet": "arpabet", "rules": False, "wanted": wanted}
        return tierwork.prompts_select(file, output, **options)

    return select


def prompts(result):
    return [row["prompt"] for row in result["prompts"]]


def diphones(text):
    """Counted the slow way."""
    marked = "".join(" _ " if char in ".,!?" else char for char in f". {text}".lower())
    phones = [phone.strip("01") for word in marked.split() for phone in WORDS.get(word, "_").split()]
    return {" ".join(pair) for pair in pairwise(phones)}


def test_the_prompts_hold_every_diphone_of_the_text(select, tmp_path):
    result = select(output=tmp_path / "out")
    assert diphones(" ".join(prompts(result))) == diphones(TEXT)
    assert (result["wanted"], result["covered"], result["bound"]) == (len(diphones(TEXT)), len(diphones(TEXT)), 4)
    assert len(prompts(result)) == 4
    with open(tmp_path / "out/sentences.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows == result["prompts"]
    assert ["See me, ma!", "See me ma", "S|IY1 M|IY1 M|AA1"] in [[*row.values()][1:] for row in rows]
    assert (tmp_path / "out/script.txt").read_text() == "".join(f"{row['id']}\t{row['prompt']}\n" for row in rows)
    with pytest.raises(tierwork.WriteError, match="--overwrite"):
        select(output=tmp_path / "out")


def test_what_a_budget_misses_is_listed_and_can_be_asked_for_next(select, tmp_path):
    first = select(output=tmp_path / "out", max_sentences=1)
    missing = diphones(TEXT) - diphones(*prompts(first))
    assert {row["unit"] for row in first["missing"]} == missing
    second = select(wanted=(tmp_path / "out/missing.txt").read_text(), first_id=2)
    assert (second["covered"], second["missing"], second["prompts"][0]["id"]) == (len(missing), [], "0002")
    assert 0 < select(max_minutes=0.025)["minutes"] <= 0.025


@pytest.mark.parametrize(
    ("options", "unit", "sentence"),
    [
        ({}, "AH", "Mama saw me?"),
        ({}, "IY _ M", "See me, ma!"),
        ({"stress": True}, "M AH0", "Mama saw me?"),
        ({"position": True}, "IY/question _", "Mama saw me?"),
        ({"position": True}, "S/initial IY/initial M", "See me, ma!"),
        ({"position": True}, "M IY/final _", "Ma saw me."),
    ],
)
def test_units_tell_stress_and_position_on_request(select, options, unit, sentence):
    assert prompts(select(wanted=unit, **options)) == [sentence]


def test_units_may_be_wanted_several_times_or_only_if_common(select):
    assert len(prompts(select(wanted="S AO", times=2))) == 2
    assert select(wanted="S AO", times=4)["missing"] == [{"unit": "S AO", "chosen": 3, "in_text": 3}]
    assert (select(units="phones")["wanted"], select(units="phones", min_count=2)["wanted"]) == (6, 5)


@pytest.mark.parametrize(
    "listed", ["_ S\nZH OY\n", "\ufeff# what is missing\r\nsil-S\t12\r\n\r\nZH-OY\t3\r\n", "# S\nZH OY"]
)
def test_wanted_units_are_read_as_people_write_them(select, listed):
    result = select(wanted=listed)
    assert (prompts(result), codes(result)) == (["See me, ma!"], [])
    assert result["missing"] == [{"unit": "ZH OY", "chosen": 0, "in_text": 0}]


def test_a_line_that_is_no_unit_is_reported(select):
    assert [(each["code"], each["line"]) for each in select(wanted="_ S\nM\nM AA")["findings"]] == [("PRO001", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "Ma saw\nme. Knee\nsee me.",
        "Ma saw me.\r\nKnee see me.\r\n",
        "Ma saw me\nKnee see me\n",
        "Ma saw me\n\n“Knee  see\xa0me.”",
        "Ma saw me. Knee see me.".encode("utf-16"),
    ],
)
def test_prose_and_lists_give_the_same_sentences(select, text):
    assert sorted(row["orthography"] for row in select(text)["prompts"]) == ["Knee see me", "Ma saw me"]


def test_sentences_that_make_bad_prompts_are_counted(select):
    result = select("Ma saw me. MA SAW ME! Me. Ma saw 2! Ma & me saw. Dr. Ma saw me. Ma saw Bob. " + "Me " * 21)
    assert prompts(result) == ["Ma saw me."]
    reasons = {"digits, signs or abbreviations": 3, "repeated": 1, "too short": 1, "too long": 1, "unknown words": 1}
    assert (result["sentences"], result["left_out"], result["unknown_words"]) == (8, reasons, ["Bob"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": ""}, "empty"),
        ({"text": b"%PDF-1.4"}, "binary"),
        ({"text": "Me."}, "too short: 1"),
        ({"units": "syllables"}, "choose from phones"),
        ({"times": 0}, "--times"),
        ({"max_minutes": float("nan")}, "more than 0"),
        ({"max_minutes": 0.002}, "less than any one sentence"),
        ({"max_minutes": 1, "max_sentences": 1}, "neither"),
        ({"wanted": "a: n"}, "its phones are in arpabet"),
        ({"wanted": "M AA", "units": "triphones"}, "3 phones"),
    ],
)
def test_what_cannot_be_done_is_explained(select, options, message):
    with pytest.raises(tierwork.TierworkError, match=message):
        select(**options)


def test_the_manual(manual, tmp_path):
    pytest.importorskip("espeakng_loader")
    save_examples("guides/prompts.md", tmp_path)
    outputs = manual("guides/prompts.md")
    assert "\tə f|j|" in (tmp_path / "prompts/sentences.tsv").read_text("utf-8")  # "A few", not the letter's name
    assert "(100%)" in outputs[0].out
    assert (tmp_path / "more/script.txt").read_text() == "0101\tJudith watches the shore grow thin.\n"
    assert (tmp_path / "more/missing.txt").read_text() == "ZH OY\n"


@pytest.mark.parametrize(
    "text",
    [
        'id,sentence\n1,"See me, ma!"\n',
        "a1\tSee me, ma!\n",
        "1. See me, ma!\n",
        '( arctic_a0001 "See me, ma!" )\n',
    ],
)
def test_a_script_is_a_text_too(select, text):
    assert [row["prompt"] for row in select(text)["prompts"]] == ["See me, ma!"]


def test_a_wrong_encoding_is_named_where_no_sentence_is_left(tmp_path):
    with pytest.raises(tierwork.TierworkError, match="windows-1250"):
        tierwork.prompts_select(
            put(tmp_path / "text.txt", "Šťáva je dobrá.", "cp1250"), language="cs", encoding="latin2"
        )
