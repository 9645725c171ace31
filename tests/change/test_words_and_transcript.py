"""A transcript and its aligned words, after the aligner has skipped some or a user has corrected either."""

import dataclasses
import json
import os
import time
from pathlib import Path

import pytest
import soundfile
from kit import codes, grid, put, wav

import tierwork

TURNS = [(0, 2, "Well, I met Josephine today."), (3, 5, "She is nintey.")]
WORDS = [(0.1, 0.3, "Well"), (0.3, 0.5, "I"), (0.5, 0.8, "met"), (1.5, 1.9, "today")]
WORDS += [(3.1, 3.4, "She"), (3.4, 3.6, "is"), (3.6, 4.5, "nintey")]
SKIPPED = "0.5\t1.5\tother words\tdisagreements\tJosephine\n"


@pytest.fixture
def aligned(run):
    """The corpus `talk` and its overlay `aligned`, which lacks the name."""
    wav("talk/a.wav", 6)
    grid("talk/a.TextGrid", {"utterances": TURNS}, 6)
    grid("aligned/a.TextGrid", {"words": WORDS}, 6)
    rows = "".join(f"{start}\t{end}\t0.7\tconfidence\t{word}\n" for start, end, word in WORDS)
    put("aligned/a.tsv", f"start\tend\tlabel\ttier\tspelling\n{rows}{SKIPPED}")
    for path, age in (("talk/a.TextGrid", 60), ("aligned/a.TextGrid", 30), ("aligned/a.tsv", 30)):
        os.utime(path, (time.time() - age,) * 2)


def exported(**opening):
    report = tierwork.open("talk", **opening).export("out", to="huggingface", overwrite=True)
    rows = Path("out/metadata.jsonl").read_text("utf-8").splitlines()
    return [json.loads(row)["text"] for row in rows], "REC008" in codes(report)


def test_added_words_cost_the_training_text_no_word_and_no_mark(aligned):
    tierwork.open("talk", overlay="aligned").add_tiers("words", in_place=True)
    assert exported() == ([text for *_, text in TURNS], True)
    assert "REC008" in codes(tierwork.open("talk").find("words =~ ."))
    assert "REC008" in codes(tierwork.open("talk").check())


@pytest.mark.parametrize(
    "query", ["words == Josephine | nintey", "words =~ '^J|^nin'", "utterances =~ 'Josephine|nin'"]
)
def test_a_name_that_the_added_words_lack_is_anonymised(aligned, query):
    tierwork.open("talk", overlay="aligned").add_tiers("words", in_place=True)
    tierwork.open("talk").anonymise(query, output="public")
    assert "Josephine" not in Path("public/R001.TextGrid").read_text("utf-8")
    assert not soundfile.read("public/R001.wav")[0][6400:12000].any()


def test_a_transcript_that_is_corrected_after_aligning_counts(aligned):
    assert exported(overlay="aligned") == (["She is nintey."], False)
    tierwork.open("talk").replace("words == nintey", to="ninety", in_place=True)
    assert exported(overlay="aligned") == (["She is ninety."], True)


def test_a_corrected_aligned_word_counts_even_if_the_transcript_is_saved_later(aligned):
    grid("aligned/a.TextGrid", {"words": [*WORDS[:-1], (3.6, 4.5, "nineteen")]}, 6)
    Path("talk/a.TextGrid").touch()
    assert exported(overlay="aligned") == (["She is nineteen."], False)


def test_a_word_that_is_replaced_in_an_overlay_is_replaced_in_its_transcript_too(aligned):
    tierwork.open("talk", overlay="aligned").replace("words == nintey", to="ninety", in_place=True)
    assert tierwork.read("talk/a.TextGrid").tiers[0].labels[-1] == "She is ninety."
    assert exported(overlay="aligned") == (["She is ninety."], False)


def test_skipped_speech_is_no_pause(aligned):
    hits = tierwork.open("talk", overlay="aligned").find("words == met | I").add("item.pause_after")
    assert hits.table["item.pause_after"].to_list() == [0, None]


def test_a_copy_with_the_aligners_marks_has_no_second_speaker(aligned):
    grid("talk/a.TextGrid", {"Ann": TURNS}, 6)
    tierwork.open("talk", overlay="aligned").export("grids", to="textgrid")
    assert {"REC006", "REC007"}.isdisjoint(codes(tierwork.open("grids").info()))


def test_changes_under_an_overlays_copy_are_reported(aligned):
    tierwork.open("talk").replace("words == nintey", to="ninety", output="fixes")
    assert "REC009" not in codes(tierwork.open("talk", overlay="fixes").info())
    os.utime("talk/a.TextGrid", (time.time() + 60,) * 2)
    assert "REC009" in codes(tierwork.open("talk", overlay="fixes").info())


def test_overlapping_tiers_of_one_participant_keep_their_own_words(run):
    wav("talk/a.wav", 3)
    one = tierwork.Tier.from_items("one", [(0, 2, "red kites fly")])
    two = tierwork.Tier.from_items("two", [(1, 3, "blue boats sail")])
    tiers = [dataclasses.replace(tier, attrs={"speaker": "Ann"}) for tier in (one, two)]
    tierwork.write(tierwork.Annotation(tuple(tiers)), "talk/a.eaf")
    first, second = (
        [(0, 1, "red"), (1, 1.5, "kites"), (1.5, 2, "fly")],
        [(1, 1.4, "blue"), (1.4, 2, "boats"), (2, 3, "sail")],
    )
    grid("aligned/a.TextGrid", {"words": first, "Ann 2 - words": second}, 3)
    corpus = tierwork.open("talk", overlay="aligned", role={"utterances": ["one", "two"]})
    assert corpus.find("utterances =~ .").table["label"].to_list() == ["red kites fly", "blue boats sail"]


@pytest.mark.parametrize(
    ("speech", "other"), [("KM1867", "notes2"), ("RJCL_a'i", "RJCL_spa"), ("Kofi_speech", "Kofi_en")]
)
def test_no_tier_of_a_copy_is_named_after_its_speaker(run, speech, other):
    wav("talk/a.wav", 6)
    tiers = [tierwork.Tier.from_items(speech, TURNS), tierwork.Tier.from_items(other, [(0, 2, "so")])]
    tiers = [dataclasses.replace(tier, attrs={"speaker": "Kwame Mensah"}) for tier in tiers]
    tierwork.write(tierwork.Annotation(tuple(tiers)), "talk/a.eaf")
    tierwork.open("talk", role={"utterances": speech}).anonymise("words == Josephine", output="public")
    assert speech[:4] not in Path("public/R001.eaf").read_text("utf-8")


def test_sentences_of_any_name_stay_the_utterances_above_added_words(aligned):
    grid("talk/a.TextGrid", {"ortho": TURNS, "words": WORDS, "speaker_id": [(0, 2, "Marcel"), (3, 5, "Txomin")]}, 6)
    assert exported()[0] == [text for *_, text in TURNS]
    tierwork.open("talk").anonymise("words == nintey", output="public")
    assert "Marcel" not in Path("public/R001.TextGrid").read_text("utf-8")


def test_a_new_alignment_takes_the_place_of_syllables_that_were_added_before(aligned):
    grid("talk/a.TextGrid", {"utterances": TURNS, "syllables": [(3.6, 4, "n ɪ n")]}, 6)
    phones = [(3.6, 3.8, "n"), (3.8, 4, "aɪ"), (4, 4.2, "t"), (4.2, 4.5, "i")]
    grid("aligned/a.TextGrid", {"words": WORDS, "phones": phones}, 6)
    assert len(tierwork.open("talk", overlay="aligned").find("syllables =~ .")) == 2


def test_aligning_does_not_overwrite_corrections(aligned):
    tierwork.open("talk", overlay="aligned").replace("words == nintey", to="ninety", output="aligned")
    with pytest.raises(tierwork.UsageError, match="holds corrections"):
        tierwork.open("talk").align("aligned", overwrite=True)


def words_of(text, start=0.0):
    return [(start + n / 2, start + n / 2 + 0.4, word) for n, word in enumerate(text.split())]


def test_a_word_at_a_boundary_is_in_one_utterance_and_a_translation_in_none(run):
    wav("talk/a.wav", 4)
    turns = [(0, 1.1, "we saw dogs"), (1.1, 3, "they ran")]
    german = [(*turn[:2], "wir sahen") for turn in turns]
    grid("talk/a.TextGrid", {"text": turns, "text-2": german, "words": words_of("we saw dogs they ran")}, 4)
    assert " ".join(exported()[0]) == "we saw dogs they ran"


def test_a_long_utterance_with_a_skipped_word_is_still_cut_into_windows(run):
    wav("talk/a.wav", 601)
    said = ["say", "heed", "again", "please"] * 300
    words = words_of(" ".join(said))
    grid("talk/a.TextGrid", {"text": [(0, 601, " ".join(said))], "words": words[:701] + words[702:]}, 601)
    report = tierwork.open("talk").export("out", to="stm", window=30)
    assert (report.counts["utterances"] > 19, report.ledger.dropped.get("longer than the window")) == (True, None)


def test_a_replaced_word_keeps_its_capital_and_its_compound_in_the_sentence(run):
    wav("talk/a.wav", 4)
    grid(
        "talk/a.TextGrid", {"text": [(0, 3, "Colour is colour-blind.")], "words": words_of("colour is colour blind")}, 4
    )
    tierwork.open("talk").replace("words == colour", to="color", in_place=True)
    assert tierwork.read("talk/a.TextGrid").tiers[0].labels == ("Color is color-blind.",)


def test_a_skipped_name_is_masked_with_its_sentence(aligned):
    tierwork.open("talk", overlay="aligned").anonymise("words == Josephine", output="public")
    samples = soundfile.read("public/R001.wav")[0]
    assert (samples[:16000].any(), samples[24000:].any()) == (False, True)


def test_tier_names_are_one_in_either_form_of_their_accents(run):
    for name, tier in (("a", "Espa\u00f1ol"), ("b", "Espan\u0303ol")):
        grid(f"c/{name}.TextGrid", {tier: [(0, 1, tier)]})
    assert tierwork.open("c").find("Español =~ .").count_by("label")["count"].to_list() == [2]
