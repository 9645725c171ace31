"""Syllables, pauses, phrases and turns, and the columns that are worked out from them."""

import json
import os
import random
from itertools import accumulate, chain, pairwise
from pathlib import Path

import pytest
from kit import grid, put

import tierwork
from tierwork.phonetics.alphabet import load
from tierwork.phonetics.syllables import Syllabifier

pytestmark = pytest.mark.usefixtures("run")

SAID = {
    "the": "DH AH",
    "mister": "M IH S T ER",
    "stop": "S T AA P",
    "banana": "B AH N AE N AH",
    "yes": "Y EH S",
    "uh": "AH",
}


def tiers_of(speaker, words):
    """Tiers for words that are given as (start, word). Each phone lasts 0.1 s."""
    phones = [
        (round(start + n / 10, 3), round(start + (n + 1) / 10, 3), phone)
        for start, word in words
        for n, phone in enumerate(SAID[word.strip("<>")].split())
    ]
    spans = [(start, round(start + len(SAID[word.strip("<>")].split()) / 10, 3), word) for start, word in words]
    return {f"{speaker} - words": spans, f"{speaker} - phones": phones}


@pytest.fixture
def talk(run):
    """Ann pauses twice, and Bo says `yes` during her last word and then takes the turn."""
    ann = [(0, "the"), (0.2, "mister"), (1, "stop"), (1.5, "<uh>"), (2, "banana"), (5, "the")]
    grid("talk/a.TextGrid", tiers_of("Ann", ann) | tiers_of("Bo", [(2.1, "yes"), (3, "the"), (3.2, "stop")]), 6)
    return tierwork.open("talk")


def rows(hits, *columns):
    return hits.add(*columns).table.select(*columns).rows()


def test_syllables_take_the_onsets_that_words_begin_with(talk):
    found = talk.find("[syllables =~ . ^ words == mister | banana]")
    assert rows(found, "label", "start", "item.place", "item.position", "item.stress") == [
        ("M IH", 0.2, "initial", 1, "primary"),
        ("S T ER", 0.4, "final", 2, "none"),
        ("B AH", 2.0, "initial", 1, "none"),
        ("N AE", 2.2, "medial", 2, "primary"),
        ("N AH", 2.4, "final", 3, "none"),
    ]
    places = talk.find("[phones =~ . ^ words == stop & speaker.id == Ann]")
    assert rows(places, "item.place", "item.stress") == [
        *[("onset", None)] * 2,
        ("nucleus", "primary"),
        ("coda", None),
    ]
    assert rows(talk.find("Num(words, syllables) == 3"), "label") == [("banana",)]


def test_a_users_lexicon_gives_the_stress(talk):
    put("my.dict", "mister\tM IH0 S T ER1\n")
    found = tierwork.open("talk", lexicon="my.dict").find("[syllables =~ . & item.stress == primary ^ words == mister]")
    assert rows(found, "label") == [("S T ER",)]


def test_a_corpus_own_syllables_are_taken(talk):
    tiers = {name.removeprefix("Ann - "): rows for name, rows in tiers_of("Ann", [(0, "mister")]).items()}
    grid("own/a.TextGrid", tiers | {"syllable": [(0, 0.3, "mis"), (0.3, 0.5, "ter")]})
    own = tierwork.open("own")
    assert rows(own.find("syllables =~ ."), "label", "item.place") == [("mis", "initial"), ("ter", "final")]
    assert rows(own.find("phones == S"), "item.place") == [("coda",)]


def test_pauses_phrases_and_turns(talk):
    assert rows(talk.find("pauses =~ ."), "speaker", "label", "start", "end") == [
        ("Ann", "silent", 0.7, 1.0),
        ("Ann", "filled", 1.4, 2.0),
    ]
    assert [label for (label,) in rows(talk.find("phrases =~ ."), "label")] == [
        *("the mister", "stop", "banana", "the"),
        *("yes", "the stop"),
    ]
    assert rows(talk.find("turns =~ ."), "speaker", "label", "item.gap", "item.overlapped") == [
        ("Ann", "the mister stop banana", None, "true"),
        ("Bo", "yes", -0.3, "true"),
        ("Bo", "the stop", 0.4, "false"),
        ("Ann", "the", 1.4, "false"),
    ]
    assert len(tierwork.open("talk", least_pause=0.5).find("pauses =~ .")) == 1
    assert rows(talk.find("End(phrases, words) == 1 & speaker.id == Bo"), "label") == [("yes",), ("stop",)]


def test_rates_pauses_and_counts_of_a_phone(talk):
    columns = (
        "item.speech_rate",
        "speaker.speech_rate",
        "item.pause_before",
        "item.pause_after",
        "words.item.pause_after",
    )
    assert rows(talk.find("phones == M | ER"), *columns) == [
        (pytest.approx(3 / 0.7), pytest.approx(8 / 1.9), 0, 0, 0.3),
        (pytest.approx(3 / 0.7), pytest.approx(8 / 1.9), 0, 0.3, 0.3),
    ]
    columns = "Num(words, phones)", "next.item.place", "words.previous.item.frequency", "syllables.next"
    assert rows(talk.find("phones == IH"), *columns) == [(5, "onset", 3, "S T ER")]


def test_the_command_says_why_values_are_missing(talk, run):
    output = run("find", "words == the", "talk", "--with", "item.pause_before,Num(words, phones)", "--json")
    assert [(row["item.pause_before"], row["Num(words, phones)"]) for row in output.json] == [(None, 2)] * 3
    assert "item.pause_before is empty in 3 rows" in output.err


@pytest.mark.parametrize(
    "table", ["Word;Zipf;class\nThe;7,5;det\nstop;-1;NA\n", "id,Zipf,class,lemma\n1,7.5,det,the\n2,-1,,stop"]
)
def test_a_table_of_words(talk, table):
    corpus = tierwork.open("talk", word_table=put("talk/words.csv", table))
    found = corpus.find("words =~ . & item.Zipf < 8 & speaker.id == Bo")
    assert rows(found, "label", "item.zipf", "item.class") == [("the", 7.5, "det"), ("stop", -1, None)]


def test_rows_of_one_word_that_differ_are_refused(talk):
    with pytest.raises(tierwork.UsageError, match="lines 2 and 3 differ"):
        tierwork.open("talk", word_table=put("w.csv", "word,pos\nstop,N\nstop,V\n")).find("words =~ . & item.pos == N")


def test_turns_without_timed_words_and_a_concordance(run):
    ann = [(0, 1, "we went down"), (1.5, 2, "to the river, and the rivers"), (4, 5, "no")]
    grid("plain/a.TextGrid", {"Ann": ann, "Bo": [(2.5, 3.5, "did you swim")]}, 5)
    corpus = tierwork.open("plain")
    assert rows(corpus.find("turns =~ ."), "end", "item.gap") == [(2, None), (3.5, 0.5), (5, 0.5)]
    assert "words that have times" in corpus.find("phrases =~ .").hints[0]
    first, second = run("find", "utterances =~ river", "plain").out.splitlines()[1:3]
    assert (first.index("river,"), "to the river, and the  rivers" in second) == (second.index("rivers"), True)
    assert run("find", "utterances =~ .", "plain").out.split()[:5] == ["id", "speaker", "start", "end", "label"]


@pytest.mark.parametrize(
    ("alphabet", "language", "divided"),
    [
        ("ipa", "cs", "v l k"),
        ("ipa", "cs", "b r | n o"),
        ("ipa", "fr", "t a b l"),
        ("ipa", "en", "t eɪ | b l"),
        ("ipa", "en", "s ɪ ŋ | ə"),
        ("ipa", "en", "æ t | l ə s"),
        ("ipa", "en", "eɪ | p ɹ ə n"),
        ("sampa-de", "de", "f i: 6 | t @"),
        ("sampa-de", "de", "f OY | 6"),
        ("timit", "en", "ax | tcl t ae kcl k"),
    ],
)
def test_dividing_a_word(alphabet, language, divided):
    labels = divided.replace("| ", "").split()
    syllables = Syllabifier([], language).divide([load(alphabet).phone(label) for label in labels])
    assert " | ".join(" ".join(labels[start:stop]) for start, _, stop in syllables) == divided


@pytest.mark.parametrize("seed", range(5))
def test_overlap_and_turns_agree_with_a_plain_loop(seed):
    chance, said = random.Random(seed), {}
    for speaker in ("Ann", "Bo", "Cy"):
        starts = sorted(chance.sample(range(40), 12))
        said[speaker] = [(start / 4, start / 4 + chance.choice((0.125, 0.25)), "word") for start in starts]
    grid("many/a.TextGrid", {f"{speaker} - words": words for speaker, words in said.items()}, 11)
    corpus = tierwork.open("many")

    def others_speak(speaker, start, end):
        return any(a < end and start < b for who, words in said.items() if who != speaker for a, b, _ in words)

    for speaker, start, end, overlapped in rows(
        corpus.find("words =~ ."), "speaker", "start", "end", "item.overlapped"
    ):
        assert json.loads(overlapped) == others_speak(speaker, start, end)
    turns = sum(
        1 + sum(a[1] < b[0] and others_speak(who, a[1], b[0]) for a, b in pairwise(words))
        for who, words in said.items()
    )
    assert len(corpus.find("turns =~ .")) == turns


@pytest.mark.full
def test_boundaries_are_those_of_the_ae_database():
    if not (samples := os.environ.get("TIERWORK_SAMPLES")):
        pytest.skip("TIERWORK_SAMPLES is not set")
    ae = tierwork.open(Path(samples, "emudb/emuR-ae/ae_emuDB"))
    by_word = {}
    for hit in ae.find("Syllable =~ .").add("Phoneme", "Word.item.start"):
        if hit["Word.item.start"] is not None:
            by_word.setdefault((hit.recording, hit["Word.item.start"]), []).append(hit.Phoneme.split())
    words = [[load("sampa-au").phone(label) for label in chain(*syllables)] for syllables in by_word.values()]
    syllabifier, same, boundaries = Syllabifier(set(map(tuple, words)), "en"), 0, 0
    for syllables, word in zip(by_word.values(), words, strict=True):
        wanted = set(accumulate(map(len, syllables[:-1])))
        same += len(wanted & {syllable.start for syllable in syllabifier.divide(word)})
        boundaries += len(wanted)
    print(f"{same} of {boundaries} boundaries")
    assert same >= 0.8 * boundaries > 20


def test_unclear_speech_is_no_pause_and_unlisted_words_differ_from_any_value(run):
    words = [(0, 0.5, "I"), (0.5, 1, "<unk>"), (1, 1.5, "saw"), (2, 2.5, "you")]
    grid("plain/a.TextGrid", {"words": words}, 3)
    corpus = tierwork.open("plain", word_table=put("pos.csv", "word,pos\nyou,F\nI,F\n"))
    assert corpus.find("pauses =~ .").table.select("start", "end").rows() == [(1.5, 2)]
    assert corpus.find("words =~ . & item.pos != F").table["label"].to_list() == ["saw"]


def test_stress_is_that_of_the_form_that_was_said(tmp_path):
    said = [("the", "ð ə"), ("cat", "k æ t"), ("was", "w ə z"), ("was", "w ɑ z"), ("half-done", "h æ f d ʌ n")]
    words = [(n, n + 1, word) for n, (word, _) in enumerate(said)]
    phones = [
        (n + k / len(its.split()), n + (k + 1) / len(its.split()), phone)
        for n, (_, its) in enumerate(said)
        for k, phone in enumerate(its.split())
    ]
    grid(tmp_path / "a.TextGrid", {"words": words, "phones": phones}, 5)
    stress = tierwork.open(tmp_path).find("phones == vowel").add("item.stress").table["item.stress"]
    assert stress.to_list() == ["none", "primary", "none", "primary", "primary", "primary"]
