import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork import Annotation, Relation, Tier, UsageError
from tierwork.model.annotation import join, select
from tierwork.model.hierarchy import items_below


def timed(name, *edges, **options):
    return Tier(name, "interval", tuple("abcdefgh"[: len(edges) - 1]), edges[:-1], edges[1:], **options)


def symbols(name, size, **options):
    return Tier(name, "symbol", tuple("uvwxyz"[:size]), **options)


def link(parent, child, kind, *pairs):
    return Relation(parent, child, kind, *zip(*pairs, strict=True))


def placed(tier):
    return [(item.start, item.end, item.timing) for item in tier]


def test_the_model_keeps_faults_for_the_checker():
    tier = Tier("words", "interval", ("b", "a"), (2.0, 0.0), (1.0, 3.0))
    assert placed(tier) == [(2.0, 1.0, "own"), (0.0, 3.0, "own")]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Tier("t", "segment"),
        lambda: Tier("t", "point", ("a",), (math.nan,)),
        lambda: Tier("t", "interval", ("a",), (-math.inf,), (math.inf,)),
        lambda: Tier("t", "point", ("a",), (1.0, 2.0)),
        lambda: Tier("t", "symbol", ("a",), item_attrs={"pos": ()}),
        lambda: Annotation((symbols("t", 1),), (link(0, 1, "covers", (0, 0)),)),
        lambda: Annotation((symbols("t", 1), symbols("u", 1)), (link(0, 1, "covers", (0, 1)),)),
    ],
)
def test_impossible_values_are_refused(make):
    with pytest.raises(ValueError, match=r"tier"):
        make()


def test_places_in_the_file_do_not_affect_equality():
    assert Annotation((symbols("t", 1, lines=(3,)),), source="a") == Annotation((symbols("t", 1),), source="b")


def test_an_absent_attribute_differs_from_an_empty_one():
    assert [item.attrs for item in symbols("t", 2, item_attrs={"pos": (None, "")})] == [{}, {"pos": ""}]


def test_an_unknown_tier_names_the_others():
    with pytest.raises(UsageError, match="choose from ORT"):
        Annotation((symbols("ORT", 1),)).tier("ort")


def test_times_are_derived_upwards_and_across():
    tiers = (symbols("KAN", 2), symbols("ORT", 2), timed("MAU", 0.0, 1.0, 2.0, 3.0), symbols("TLN", 1))
    links = (
        link(1, 0, "same", (0, 0), (1, 1)),
        link(1, 2, "covers", (0, 0), (0, 1), (1, 2)),
        link(3, 1, "covers", (0, 0), (0, 1)),
    )
    kan, ort, _, tln = Annotation(tiers, links).resolved().tiers
    assert placed(kan) == placed(ort) == [(0.0, 2.0, "derived"), (2.0, 3.0, "derived")]
    assert placed(tln) == [(0.0, 3.0, "derived")]


def test_two_labellings_are_never_mixed():
    tiers = (symbols("ORT", 1), timed("MAU", 1.0, 2.0), timed("SAP", 1.5, 2.5))
    annotation = Annotation(tiers, (link(0, 1, "covers", (0, 0)), link(0, 2, "covers", (0, 0))))
    assert placed(annotation.resolved().tiers[0]) == [(1.0, 2.0, "derived")]
    assert placed(annotation.resolved(prefer=["SAP"]).tiers[0]) == [(1.5, 2.5, "derived")]


def test_a_word_without_phones_is_bounded_by_its_neighbours():
    tiers = (symbols("ORT", 4), timed("MAU", 1.0, 2.0, 3.0, 4.0))
    words = Annotation(tiers, (link(0, 1, "covers", (0, 0), (2, 2)),), span=(0.0, 9.0)).resolved().tiers[0]
    assert placed(words)[1::2] == [(2.0, 3.0, "bounded"), (4.0, 9.0, "bounded")]
    assert [item.duration for item in words] == [1.0, None, 1.0, None]


def test_windows_pass_down_from_a_timed_parent():
    tiers = (timed("chunk", 1.0, 2.0, 5.0), symbols("token", 3), symbols("pos", 3))
    links = (link(0, 1, "covers", (0, 0), (1, 1), (1, 2)), link(1, 2, "same", (0, 0), (1, 1), (2, 2)))
    _, tokens, pos = Annotation(tiers, links).resolved().tiers
    assert placed(tokens) == placed(pos) == [(1.0, 2.0, "bounded"), (2.0, 5.0, "bounded"), (2.0, 5.0, "bounded")]


def test_a_noise_lies_between_its_words():
    tiers = (symbols("ORT", 2), timed("MAU", 1.0, 2.0, 3.0, 4.0), symbols("NOI", 2))
    links = (link(0, 1, "covers", (0, 0), (1, 2)), link(0, 2, "before", (0, 0), (1, 1)), link(0, 2, "after", (0, 1)))
    assert placed(Annotation(tiers, links).resolved().tiers[2]) == [(0.0, 1.0, "bounded"), (2.0, 3.0, "bounded")]


def test_an_anchor_without_a_time_lies_between_those_with_one():
    anchors = (("a", "b"), ("b", "c"), ("c", "d"))
    tier = Tier("words", "interval", ("x", "y", "z"), (1.0, None, None), (None, None, 2.0), anchors=anchors)
    assert placed(Annotation((tier,)).resolved().tiers[0]) == [(1.0, 2.0, "bounded")] * 3


def test_points_time_nothing():
    tiers = (symbols("syllable", 1), Tier("tone", "point", ("H*",), (1.0,)))
    assert placed(Annotation(tiers, (link(0, 1, "covers", (0, 0)),)).resolved().tiers[0]) == [(None, None, "none")]


def test_speakers_come_from_the_item_then_its_parent_then_its_tier_then_the_recording():
    turns = timed("turn", 0.0, 1.0, 2.0, item_attrs={"speaker": ("A", None)})
    words = symbols("word", 3, item_attrs={"speaker": ("B", None, None)}, attrs={"speaker": "C"})
    annotation = Annotation((turns, words), (link(0, 1, "covers", (0, 0), (0, 1), (1, 2)),)).resolved(speaker="D")
    assert [[item.speaker for item in tier] for tier in annotation.tiers] == [["A", "D"], ["B", "A", "C"]]


def test_joining_and_selecting_renumber_the_links():
    one = Annotation((symbols("a", 1), symbols("b", 2)), (link(0, 1, "covers", (0, 1)),))
    both = join([Annotation((symbols("c", 1),)), one])
    assert items_below(both.relations, 1, 2) == {0: [1]}
    assert items_below(both.relations, 2, 1) is None
    assert select(both, [1, 2]) == one


@st.composite
def tangles(draw):
    """Annotations with any links at all, cycles included."""
    times = st.none() | st.integers(0, 9).map(float)
    tiers = [
        Tier(f"t{n}", "interval", ("x",) * 3, *(draw(st.tuples(times, times, times)) for _ in "se"))
        if draw(st.booleans())
        else symbols(f"t{n}", 3)
        for n in range(4)
    ]
    pairs = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=4)
    kinds = st.sampled_from(["covers", "same", "after", "before"])
    links = draw(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), kinds, pairs), max_size=6))
    return Annotation(tiers, [link(a, b, kind, *pairs) for a, b, kind, pairs in links])


@given(tangles())
def test_resolving_keeps_own_times_and_is_idempotent(annotation):
    resolved = annotation.resolved()
    assert resolved.resolved() == resolved
    for before, after in zip(annotation.tiers, resolved.tiers, strict=True):
        for old, new in zip(before, after, strict=True):
            assert old == new if old.timing == "own" else new.timing != "own"
