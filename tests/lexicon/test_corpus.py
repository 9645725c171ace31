import csv
from pathlib import Path

import pytest
from kit import bits, codes, grid, partitur, put, sphere, wav

import tierwork
from tierwork.phonetics import espeak

needs_espeak = pytest.mark.skipif(not espeak.is_installed(), reason="the extra `espeak` is not installed")


@pytest.fixture
def speech(tmp_path):
    for name, text in {"a": "The cat, the <noise> cat!", "b": "Dog... the end"}.items():
        wav(tmp_path / f"speech/{name}.wav")
        put(tmp_path / f"speech/{name}.lab", text)
    put(tmp_path / "cmu.dict", "the DH AH0\nthe(2) DH IY0\ncat K AE1 T\nspare S P EH1 R\n")


def lines(path, encoding="utf-8"):
    return Path(path).read_text(encoding).splitlines()


def test_words_of_plain_transcripts(run, speech):
    assert run("lexicon", "words", "speech").out == "Dog\t1\nThe\t1\ncat\t2\nend\t1\nthe\t2\n"
    assert run("lexicon", "words", "speech", "--lower", "--by-count").out == "the\t3\ncat\t2\ndog\t1\nend\t1\n"
    run("lexicon", "words", "speech", "--lower", "-o", "words.csv")
    assert list(csv.reader(lines("words.csv")))[:2] == [["word", "count", "language"], ["cat", "2", ""]]


@pytest.mark.parametrize("language", ["DE", "EN"])
def test_taxis_lists_and_lexica_come_out_as_they_were_shipped(miniatures, tmp_path, language):
    corpus = tierwork.open(miniatures["taxi"])
    corpus.lexicon_words(tmp_path / "words", language=language)
    assert corpus.lexicon_build(tmp_path / "lexicon", language=language)["losses"] == []
    assert lines(tmp_path / "words") == lines(miniatures["taxi"] / f"doc/WORDS_{language}.TXT")
    assert lines(tmp_path / "lexicon") == lines(miniatures["taxi"] / f"doc/PRON_{language}.LEX")


def test_voas_headwords_are_those_of_its_vocabulary(miniatures, tmp_path):
    corpus = tierwork.open(miniatures["voa-czech"])
    corpus.lexicon_build(tmp_path / "out")
    assert sorted(lines(tmp_path / "out", "iso-8859-2")) == sorted(
        lines(next(miniatures["voa-czech"].rglob("vocabulary.tbl")), "iso-8859-2")
    )
    assert corpus.lexicon_build(own=False)["sources"].keys() == {"rules"}


@needs_espeak
def test_a_new_dialogue_gets_lexica_from_its_table_alone(tmp_path):
    for turn in ("0001DP01", "0001CL02"):
        sphere(tmp_path / f"new/data/SES0001/{turn}.pcm")
    put(tmp_path / "new/doc/TRANS.TXT", "0001DP01;usable;[spk] [fil] *Tag **;day\n0001CL02;usable;[fil] plea~;ja\n")
    corpus = tierwork.open(tmp_path / "new")
    for language in ("de", "en"):
        assert codes(corpus.lexicon_build(tmp_path / language, language=language)) == []
    assert lines(tmp_path / "de") == ["**\tusb", "*Tag\tt'a:k", "[fil]\tQE:", "ja\tj'a:"]
    assert lines(tmp_path / "en") == ["[fil]\tV", "day\td'eI", "plea~\tpl'i:"]


def test_a_users_lexicon_goes_before_the_corpuss_own(tmp_path):
    bits(tmp_path / "disc")
    put(tmp_path / "disc/DOC/LEXICON.TBL", "ja\tj|'a:\nnein\tn|'aI|n\n")
    tierwork.open(tmp_path / "disc").lexicon_build(tmp_path / "out", lexicon=put(tmp_path / "mine", "nein\tn ˈeː\n"))
    assert lines(tmp_path / "out") == ["ja\tj|'a:", "nein\tn|'e:"]


def test_canonical_tiers_stand_in_for_a_lexicon(tmp_path):
    partitur(tmp_path / "c/a.par", "ORT: 0 ja\nORT: 1 ja\nORT: 2 ja\nKAN: 0 j'a\nKAN: 1 j'a:\nKAN: 2 j'a:\n")
    entries = tierwork.open(tmp_path / "c").lexicon_build(language="de")["entries"]
    assert [tuple(entry.values()) for entry in entries] == [("ja", "j 'a:", "KAN"), ("ja", "j 'a", "KAN")]


def test_the_words_that_remain_are_errors_and_in_the_table_of_sources(run, speech):
    options = ["--lexicon", "cmu.dict", "--lower", "--no-rules", "--to", "cmu", "--sources", "sources.tsv"]
    out, err = run("lexicon", "build", "speech", "-o", "out", *options, status=1)
    assert "3 entries for 2 words in arpabet (2 from cmu.dict, 2 left without)" in out
    assert "LEX012 'dog'" in err
    assert lines("out") == ["cat K AE1 T", "the DH AH0", "the(2) DH IY0"]
    assert lines("sources.tsv")[3:] == ["the\tDH IY0\tcmu.dict\t3", "dog\t\t\t1", "end\t\t\t1"]


@needs_espeak
def test_rules_follow_the_lexicons_alphabet_and_language(run, speech):
    assert "Dog\tD AA1 G\n" in run("lexicon", "build", "speech", "--lexicon", "cmu.dict").out.replace("AO", "AA")


def test_coverage(run, speech):
    (covered,) = run("lexicon", "stats", "speech", "--lexicon", "cmu.dict", "--json").json["coverage"]
    assert [covered[key] for key in ("words_covered", "words", "tokens_covered", "tokens", "spare")] == [3, 5, 5, 7, 1]
    assert covered["missing"] == [{"word": "Dog", "count": 1}, {"word": "end", "count": 1}]
    assert "5 of 7 tokens (71.4%)" in run("lexicon", "stats", "speech", "--lexicon", "cmu.dict").out


def test_each_language_is_covered_by_its_own_lexicon(miniatures):
    found = tierwork.open(miniatures["taxi"]).lexicon_stats()["coverage"]
    assert {each["language"]: (each["lexica"], each["missing"], each["spare"]) for each in found} == {
        code: ([f"pronunciations-{code}"], [], 0) for code in ("de", "en")
    }


def test_a_damaged_file_is_reported_and_the_rest_are_counted(run, tmp_path):
    partitur(tmp_path / "c/a.par", "ORT: 0 ja\n")
    put(tmp_path / "c/b.TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n')
    out, err = run("lexicon", "words", "c", status=1)
    assert (out, "b.TextGrid" in err) == ("ja\t1\n", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("words TAXI -o out", "choose one with --language"),
        ("build TAXI --language fr", "no language 'fr'"),
        ("build speech", "--language"),
        ("words speech -o speech/words.txt", "inside the corpus"),
        ("build speech --lexicon cmu.dict -o out --sources cmu.dict", "--overwrite"),
        ("build speech --lexicon cmu.dict -o out --sources out", "a file each"),
        ("words mute", "has no words"),
        ("stats speech", "has no lexicon"),
    ],
)
def test_what_cannot_be_done_is_said_and_writes_nothing(run, speech, miniatures, arguments, message):
    wav("mute/a.wav")
    arguments = [miniatures["taxi"] if word == "TAXI" else word for word in arguments.split()]
    assert message in run("lexicon", *arguments, status=2).err
    assert not Path("out").exists()


@pytest.mark.full
def test_the_manual(manual):
    assert all(output.out for output in manual("guides/lexicon.md"))
    assert len(lines("vocab_assim.tbl", "iso-8859-2")) > len(lines("vocabulary.tbl", "iso-8859-2"))


def test_a_foreign_alphabet_is_not_pressed_into_the_layout_s_form(miniatures, tmp_path):
    result = tierwork.open(miniatures["voa-czech"]).lexicon_build(tmp_path / "ipa.txt", alphabet="ipa")
    assert result["losses"] == []
    assert "ɪ" in (tmp_path / "ipa.txt").read_text("utf-8")


@pytest.mark.parametrize("tier", ["words", "utterances"])
def test_a_subset_counts_only_its_speakers_words(tmp_path, tier):
    wav(tmp_path / "talk/a.wav")
    grid(tmp_path / "talk/a.TextGrid", {f"Ann - {tier}": [(0, 0.5, "cat")], f"Bob - {tier}": [(0.5, 1, "dog")]})
    corpus = tierwork.open(tmp_path / "talk")
    corpus.subset(speaker="Ann").lexicon_words(tmp_path / "ann.txt")
    corpus.lexicon_words(tmp_path / "all.txt")
    assert (lines(tmp_path / "ann.txt"), lines(tmp_path / "all.txt")) == (["cat"], ["cat", "dog"])
