"""A glossed text through the steps that its linguist takes: aligning, listing words, subtitles and a training set."""

import json
import re
from pathlib import Path

import pytest
from kit import grid

import tierwork

WORDS = ["Maria", "ni-ka", "tu", "ba", "ni-ka", "Lomé", "ba", "su"]
STARTS = [0.1, 0.7, 1.3, 2.1, 2.7, 3.3, 4.1, 5]


@pytest.mark.parametrize("added", [False, True])
def test_a_gloss_leads_to_its_aligned_word(texts, added):
    grid("aligned/Kofi_walk.TextGrid", {"words": [(at, at + 0.5, w) for at, w in zip(STARTS, WORDS, strict=True)]}, 6)
    corpus = tierwork.open("texts", overlay="aligned")
    if added:
        corpus.add_tiers("words", in_place=True)
        corpus = tierwork.open("texts")
    assert corpus.find("[gloss@* == PN ^ #words =~ .]").table.select("label", "start").rows() == [
        ("Maria", 0.1),
        ("Lomé", 3.3),
    ]
    assert len(corpus.find("[utterances =~ . ^ #words =~ .]")) == len(WORDS)


def test_training_text_and_subtitles_are_the_sentences_with_their_translations(texts):
    Path(texts).write_text(Path(texts).read_text("utf-8").replace(">tu<", ">tu-ZERO<"), "utf-8")
    report = tierwork.open("texts").export("set", to="huggingface")
    first = json.loads(Path("set/metadata.jsonl").read_text("utf-8").splitlines()[0])
    assert (first["text"], first["translation"], report.losses) == ("Maria ni-ka tu.", "Mary went home.", ())
    tierwork.convert(texts, "speech.srt")
    tierwork.convert(texts, "english.srt", tier="ft@*")
    assert [tierwork.read(name).tiers[0].labels[0] for name in ("speech.srt", "english.srt")] == [
        first["text"],
        first["translation"],
    ]


def test_a_word_list_has_the_sentences_that_are_not_yet_divided(texts):
    undivided = re.sub(r'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a3[23].*\n', "", Path(texts).read_text("utf-8"))
    Path(texts).write_text(undivided, "utf-8")
    assert "su" in str(tierwork.open("texts").lexicon_words())


def test_a_translations_participant_is_no_speaker(texts):
    text = re.sub(r'(TIER_ID="(?!ft)[^"]*") PARTICIPANT="[^"]*"', r"\1", Path(texts).read_text("utf-8"))
    Path(texts).write_text(text.replace("@KM", "").replace('"tx"', '"utterance"'), "utf-8")
    assert set(tierwork.open("texts").find("utterances =~ .").table["speaker"]) == {None}


def test_an_overlay_is_read_back_where_the_file_is_named_otherwise_than_its_audio(texts):
    Path(texts).rename("texts/Kofi_walk_JF.eaf")
    tierwork.open("texts").replace("gloss@* == house | sleep", to="lie", output="fixes")
    assert len(tierwork.open("texts", overlay="fixes").find("gloss@* == lie")) == 1


def test_a_replaced_word_changes_on_every_tier_that_spells_it(texts):
    grid("aligned/Kofi_walk.TextGrid", {"words": [(at, at + 0.5, w) for at, w in zip(STARTS, WORDS, strict=True)]}, 6)
    tierwork.open("texts", overlay="aligned").add_tiers("words", in_place=True)
    tierwork.open("texts").replace("words == su", to="so", in_place=True)
    assert not re.search(r"\bsu\b", Path(texts).read_text("utf-8"))


def test_a_gloss_with_blanks_stands_for_its_word_whose_stem_is_then_sought(texts):
    text = Path(texts).read_text("utf-8").replace(">PN<", ">Lomé (place name)<").replace(">Lomé<", ">Lomé=ga<")
    Path(texts).write_text(text.replace(">Maria<", ">Maria=ga<").replace("ba su<", "ba Lomé<"), "utf-8")
    with pytest.raises(tierwork.TierworkError, match="'Lomé' in tx"):
        tierwork.open("texts").anonymise("gloss@* =~ 'place name'", output="public")
    Path(texts).write_text(text, "utf-8")
    tierwork.open("texts").anonymise("gloss@* =~ 'place name'", output="public")
    assert "Lomé" not in next(Path("public").rglob("*.eaf")).read_text("utf-8")


def test_a_translation_keeps_its_sentences_times_above_added_words(run):
    sentence = tierwork.Tier.from_items("utterances", [(0, 2, "ba su")])
    words, phones = (tierwork.Tier.from_items(name, [(0.5, 1, "ba")]) for name in ("words", "phones"))
    tiers = sentence, tierwork.Tier("English", "symbol", ("He sleeps.",)), words, phones
    links = [tierwork.Relation(*pair, (0,), (0,)) for pair in ((0, 1, "same"), (0, 2, "covers"), (2, 3, "covers"))]
    tierwork.write(tierwork.Annotation(tiers, tuple(links)), "c/a.eaf")
    assert tierwork.open("c").find("English =~ .").table.select("start", "end").rows() == [(0, 2)]
