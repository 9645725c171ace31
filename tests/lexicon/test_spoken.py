"""Numbers, money and abbreviations as words, in an export and in a lexicon."""

import json

import numpy as np
import pytest
import soundfile

import tierwork
from tierwork.base.errors import ReadError
from tierwork.export.text.account import rare_characters
from tierwork.lexicon.spoken import read_replacements, render_spoken, verbaliser
from tierwork.phonetics.markup import tokenise


@pytest.mark.parametrize(
    ("language", "written", "spoken", "guessed", "unsaid"),
    [
        (
            "en",
            "It cost $5 in 1984 & 50% at -3.",
            "it cost five dollars in nineteen eighty four and fifty percent at minus three",
            0,
            0,
        ),
        ("en-us", "Mr. A, the 21st, the 1990s, 9 am", "mister a the twenty first the nineteen nineties nine a m", 0, 0),
        (
            "en",
            "$1984 for 1,200.5 kg",
            "one thousand nine hundred eighty four dollars for one thousand two hundred point five kilograms",
            0,
            0,
        ),
        ("en", "1250 people", "twelve fifty people", 1, 0),
        ("en", "a B52 or 007", "a b52 or 007", 0, 2),
        (
            "de",
            "Am 3. Mai 1984 z. B. 1.200 €",
            "am dritten mai neunzehnhundertvierundachtzig zum beispiel eintausendzweihundert euro",
            0,
            0,
        ),
        ("de", "1 Haus", "eins haus", 1, 0),
        ("cs", "s 5 ženami", "s pět ženami", 1, 0),
        ("fr", "2 chats, 3,5 et 10 000", "deux chats 3,5 et 10 000", 0, 3),
        ("tr", "3. kat", "üç kat", 1, 0),
        ("zh", "在1984年", "在一九八四年", 0, 0),
        ("zh", "2008年有105人", "二零零八年有一百零五人", 0, 0),
        ("cmn", "２０２０年", "二零二零年", 0, 0),
        ("ja", "2008年", "二千八年", 0, 0),
        ("en", "–5 or x < 5", "minus five or x less than five", 0, 0),
        ("en", "a < b", "a b", 0, 1),
        ("fr", "il fait –5", "il fait –5", 0, 1),
        ("en", "room 101", "room one hundred one", 1, 0),
        ("en", "on 1/2", "on one half", 1, 0),
        ("en", "pages 3 – 5", "pages three five", 1, 0),
        ("en", "in 1500 cases", "in fifteen hundred cases", 1, 0),
        ("en", "1.500 exactly", "one point five zero zero exactly", 1, 0),
        ("en", "-$5", "minus five dollars", 0, 0),
        ("fa", "۱۲ کتاب", "دوازده کتاب", 0, 0),
        ("fa", "۳٫۵ ۰۷", "۳٫۵ ۰۷", 0, 2),
        ("hi", "५ लोग", "पाँच लोग", 0, 0),
        ("tpi", "5 pik", "5 pik", 0, 1),
        (None, "5 pik", "5 pik", 0, 1),
    ],
)
def test_what_is_not_certain_is_counted(language, written, spoken, guessed, unsaid):
    said = render_spoken(tokenise(written, "plain"), "plain", language, verbaliser(language))
    assert (said.text, len(said.guessed), len(said.unsaid)) == (spoken, guessed, unsaid)


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("en", "€5.50, 5€ or €2 million", "five bucks fifty five bucks or two million bucks"),
        ("de", "5,50 € und €3", "fünf bucks fünfzig und drei bucks"),
        ("fr", "€3 et 5€", "trois bucks et cinq bucks"),
    ],
)
def test_ones_own_word_for_a_currency_follows_its_amount(language, written, spoken):
    said = render_spoken(tokenise(written, "plain"), "plain", language, verbaliser(language, (("€", "bucks"),)))
    assert said == (spoken, (), ())


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "c").mkdir()
    for name, text in {"a": "Pay $5 in 1984.", "b": "A B52 flew.", "c": "Some 1250 came."}.items():
        soundfile.write(tmp_path / f"c/{name}.wav", np.random.default_rng(1).normal(0, 0.1, 8000), 8000)
        (tmp_path / f"c/{name}.txt").write_text(text)
    return tierwork.open(tmp_path / "c")


def texts(folder):
    return [
        json.loads(line)["text"]
        for path in folder.glob("*.json*")
        if path.name != "ledger.json"
        for line in path.open()
    ]


def test_an_export_reports_doubts_and_can_drop_them(corpus, tmp_path):
    report = corpus.export(tmp_path / "all", to="nemo", text="spoken", language="en")
    assert texts(tmp_path / "all") == [
        "pay five dollars in nineteen eighty four",
        "a b52 flew",
        "some twelve fifty came",
    ]
    messages = " ".join(loss.message for loss in report.losses)
    assert "readings, most often '1250' 1×" in messages
    assert "not written in words, most often 'B52' 1×" in messages
    assert (report.characters["5"], report.characters["f"]) == (1, 5)
    (tmp_path / "own.csv").write_text("Written;Spoken\nB52;bee fifty-two\n")
    corpus.export(tmp_path / "sure", to="nemo", replacements=tmp_path / "own.csv", language="en", unclear="drop")
    assert texts(tmp_path / "sure") == ["pay five dollars in nineteen eighty four", "a bee fifty-two flew"]


def test_a_lexicon_has_the_words_of_the_spoken_export(corpus, tmp_path):
    table = tmp_path / "own.tsv"
    table.write_text("B52\tbomber\n")
    corpus.export(tmp_path / "k", to="kaldi", replacements=table, language="en")
    exported = {word for line in next((tmp_path / "k").rglob("text")).open() for word in line.split()[1:]}
    built = corpus.lexicon_build(
        tmp_path / "lexicon.txt", to="kaldi", replacements=table, language="en", spelling="letters"
    )
    assert exported == {each["word"] for each in (*built["entries"], *built["missing"])}


def test_a_number_is_pronounced_from_the_lexicons_own_words(tmp_path):
    (tmp_path / "w.dict").write_text("five F AY1 V\ndollars D AA1 L ER0 Z\nminus M AY1 N AH0 S\n")
    result = tierwork.lexicon_pronounce(["$5", "-5"], lexicon=tmp_path / "w.dict", rules=False)
    assert [each["pronunciation"] for each in result["entries"]] == ["F AY1 V D AA1 L ER0 Z", "M AY1 N AH0 S F AY1 V"]


def test_two_replacements_for_one_text_are_refused(tmp_path):
    (tmp_path / "own.tsv").write_text("St.\tsaint\nSt.\tstreet\n")
    with pytest.raises(ReadError, match=r"own\.tsv:2.*two spoken forms"):
        read_replacements(tmp_path / "own.tsv")


def test_a_look_alike_is_named_among_the_rare_characters():
    (note,) = rare_characters({"a": 90_000, "q": 11, "а": 2})
    assert note.message.endswith("1 rare character: 'а' (cyrillic small letter a) 2×")
    assert list(rare_characters({"a": 900, "q": 1})) == []
