"""Searching recordings of several speakers: tier patterns, and roles where speakers overlap."""

import pytest
from kit import grid, put

import tierwork
from tierwork import UsageError
from tierwork.base.errors import QueryError
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier
from tierwork.web.viewer.places import place_of_hit


@pytest.fixture
def glossed(tmp_path):
    """Ann and Bo speak at once. Only Ann's sentence has a dog, and both have a plural."""
    tiers, links = [], []
    for who, text, glosses in (("Ann", "dogs ran", ("dog", "PL")), ("Bo", "cats", ("PL", "cat"))):
        links.append(Relation(len(tiers), len(tiers) + 1, "covers", (0, 0), (0, 1)))
        tiers.append(Tier(f"tx@{who}", "interval", (text,), (0.0,), (2.0,), attrs={"speaker": who}))
        tiers.append(Tier(f"gloss@{who}", "symbol", glosses))
    tierwork.write(Annotation(tuple(tiers), tuple(links)), tmp_path / "a.eaf")
    return tierwork.open(tmp_path)


@pytest.fixture
def overlapping(tmp_path):
    tiers = {
        "Ann - words": [(0, 1, "a1"), (1, 2, "a2"), (2, 3, "a3")],
        "Ann - phones": [(0, 0.5, "m"), (0.5, 1, "i"), (1, 2, "u"), (2, 3, "n")],
        "Bo - words": [(0, 1, "b1"), (1, 2, "b2"), (2, 3, "b3")],
        "Bo - phones": [(0, 1, "s"), (1, 2, "o"), (2, 3, "t")],
        "topic": [(0, 1, ""), (1, 2, "x"), (2, 3, "")],
    }
    grid(tmp_path / "a.TextGrid", tiers, end=3)
    return tierwork.open(tmp_path)


def labels(corpus, query):
    return corpus.find(query).table["label"].to_list()


def test_a_hit_has_the_id_tier_and_speaker_of_the_real_tier(glossed):
    hits = glossed.find("gloss@* == PL").add("tx@*", "previous", "tx@*.item.end")
    assert hits.table.select("id", "tier", "speaker", "tx@*", "previous", "tx@*.item.end").rows() == [
        ("a:gloss@Ann:2", "gloss@Ann", "Ann", "dogs ran", "dog", 2.0),
        ("a:gloss@Bo:1", "gloss@Bo", "Bo", "cats", None, 2.0),
    ]
    places = [place_of_hit(hits._catalogue.index.corpus, id) for id in hits.table["id"]]
    assert [(place["tier"], place["item"]) for place in places] == [(1, 1), (3, 0)]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("[gloss@* == PL ^ tx@* =~ dog]", ["a:gloss@Ann:2"]),
        ("[gloss@* == PL ^ tx@Bo =~ .]", ["a:gloss@Bo:1"]),
        ("[gloss@* == PL ^ utterances =~ dog]", ["a:gloss@Ann:2"]),
        ("[gloss@* == PL -> gloss@* =~ .]", ["a:gloss@Bo:1-2"]),
        ("Start(tx@*, gloss@*) == 1 & gloss@* == PL", ["a:gloss@Bo:1"]),
        ("Num(tx@*, gloss@*) == 2", ["a:tx@Ann:1", "a:tx@Bo:1"]),
        ("gloss@* == PL & '*@Bo' =~ .", ["a:gloss@Bo:1"]),
        ("tier:gl*s@* == PL & speaker.id == Bo", ["a:gloss@Bo:1"]),
    ],
)
def test_a_pattern_stands_wherever_a_tier_does(glossed, query, ids):
    assert glossed.find(query).table["id"].to_list() == ids


def test_requeries_take_patterns(glossed):
    hits = glossed.find("gloss@* == PL")
    assert hits.requery_hier("tx@*").table["id"].to_list() == ["a:tx@Ann:1", "a:tx@Bo:1"]
    assert hits.requery_seq(1, ignore_out_of_bounds=True).table["id"].to_list() == [None, "a:gloss@Bo:2"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("gloss == PL", r"the pattern 'gloss@\*' names gloss@Ann"),
        ("pos@* == N", r"no tier that fits 'pos@\*'; choose from .*gloss@Ann"),
        ('"gloss@*" == PL', "only single quotes"),
        ("Num(gloss@*, tx@*) > 0", "the upper tier comes first"),
    ],
)
def test_mistakes_are_explained(glossed, query, message):
    with pytest.raises(QueryError, match=message):
        glossed.find(query)


def test_a_real_name_with_a_star_comes_before_the_pattern(tmp_path):
    grid(tmp_path / "a.TextGrid", {"H*": [(0, 1, "star")], "Hz": [(0, 1, "z")]}, end=1)
    corpus = tierwork.open(tmp_path)
    assert (labels(corpus, "H* =~ ."), labels(corpus, "H** =~ .")) == (["star"], ["star", "z"])


@pytest.mark.parametrize(
    ("words", "phones"), [("words", "phones"), ("'* - words'", "* - phones"), ("words", "*phones")]
)
def test_overlapping_speakers_stay_apart(overlapping, words, phones):
    assert labels(overlapping, f"[{words} =~ . -> {words} =~ .]") == ["a1->a2", "a2->a3", "b1->b2", "b2->b3"]
    assert labels(overlapping, f"[{phones} =~ . ^ {words} == b1]") == ["s"]
    assert labels(overlapping, f"Num({words}, {phones}) > 1") == ["a1"]
    assert labels(overlapping, f"End({words}, {phones}) == 0") == ["m"]
    assert labels(overlapping, f"{phones} == nasal") == ["m", "n"]


@pytest.mark.parametrize("words", ["words", "* - words"])
def test_an_item_above_two_speakers_gets_only_the_words_below_it(overlapping, words):
    hits = overlapping.find("topic == x")
    assert hits.add(words).table[words].to_list() == ["a2 b2"]
    assert hits.requery_hier(words, collapse=False).table["label"].to_list() == ["a2", "b2"]
    with pytest.raises(UsageError, match="several tiers"):
        hits.requery_hier(words)


def test_a_sequence_of_words_ends_with_its_speakers_turn_on_a_shared_tier(tmp_path):
    put(tmp_path / "a.vtt", "WEBVTT\n\n00:00.0 --> 00:02.0\n<v Ann>it left\n\n00:01.0 --> 00:03.0\n<v Bo>we stayed\n")
    corpus = tierwork.open(tmp_path)
    assert labels(corpus, "[words =~ . -> words =~ .]") == ["it->left", "we->stayed"]
    assert labels(corpus, "[utterances =~ . -> utterances =~ .]") == ["it left->we stayed"]


def test_a_speaker_is_named_in_any_case_and_a_diarised_one_with_or_without_the_recording(tmp_path):
    for name in "ab":
        put(tmp_path / f"{name}.srt", f"1\n00:00:00,0 --> 00:00:01,0\n[SPEAKER_00]: {name}\n")
    put(tmp_path / "c.srt", "1\n00:00:00,0 --> 00:00:01,0\n[Ann Lee]: c\n")
    corpus = tierwork.open(tmp_path)
    tests = ("== SPEAKER_00", "== b/SPEAKER_00", "== ann lee", "!= speaker_00")
    assert [labels(corpus, f"words =~ . & speaker.id {test}") for test in tests] == [["a", "b"], ["b"], ["c"], ["c"]]


def test_a_speaker_without_links_is_related_by_time_beside_one_with_links(tmp_path):
    tiers = [
        Tier(f"{who} - {role}", "interval", (f"{who}-{role}",), (0.0,), (1.0,))
        for who in ("ann", "bo")
        for role in ("words", "phones")
    ]
    tierwork.write(Annotation(tuple(tiers), (Relation(0, 1, "covers", (0,), (0,)),)), tmp_path / "a.eaf")
    table = tierwork.open(tmp_path).find("phones =~ .").add("words").table
    assert table.select("label", "words").rows() == [("ann-phones", "ann-words"), ("bo-phones", "bo-words")]
