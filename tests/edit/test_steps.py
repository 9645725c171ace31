import contextlib
import random

import pytest

import tierwork
from tierwork import Annotation, Tier, UsageError

BITS, VOA, STORY = "US10010001", "voa_cze_19990315", "ENcall-204-G"


def rows(tier):
    return [(item.label, item.start, item.end) for item in tier]


def last_phone_of(annotation, word):
    return annotation.tier("SAP").ends.index(annotation.tier("ORT").ends[word])


@pytest.fixture
def grid(tmp_path):
    """A draft of a TextGrid without audio or links."""
    tiers = [
        Tier("A - words", "interval", ("at", "it"), (0.0, 0.4), (0.4, 1.0)),
        Tier("A - phones", "interval", ("a", "t", "i", "t"), (0.0, 0.2, 0.4, 0.7), (0.2, 0.4, 0.7, 1.0)),
        Tier("B - words", "interval", ("oh", ""), (0.0, 0.4), (0.4, 1.0)),
        Tier("tones", "point", ("H*", "L%"), (0.1, 0.4)),
    ]
    tierwork.write(Annotation(tiers, span=(0.0, 1.0)), tmp_path / "own" / "take.TextGrid")
    return tierwork.open(tmp_path / "own").edit("take", in_place=True)


def test_a_boundary_takes_along_what_coincides_but_not_another_speaker(grid):
    grid.move("A - phones", 1, "end", 0.5)
    words, phones, other, tones = grid.annotation.tiers
    assert words.ends[0] == words.starts[1] == phones.ends[1] == phones.starts[2] == tones.starts[1] == 0.5
    assert other.ends[0] == 0.4


def test_alone_and_points_move_nothing_else(grid):
    grid.move("A - phones", 1, "end", 0.5, alone=True)
    grid.move("tones", 1, "start", 0.3)
    words, phones, _, tones = grid.annotation.tiers
    assert (words.ends[0], phones.starts[2], tones.starts[1]) == (0.4, 0.5, 0.3)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda d: d.move("A - phones", 1, "end", 0.7), "can lie from 0.200002 to 0.699998"),
        (lambda d: d.move("A - phones", 1, "end", float("nan")), "outside the recording"),
        (lambda d: d.move("A - phones", 1, "middle", 0.5), "no edge"),
        (lambda d: d.relabel("phone", 0, "x"), "no tier"),
        (lambda d: d.relabel("tones", 2, "x"), "no item 2"),
        (lambda d: d.insert("tones", 0.1, "x"), "already"),
        (lambda d: d.insert("A - phones", 0.2, "x"), "already"),
        (lambda d: d.insert("B - words", 0.3, "x", end=0.5), "overlap 'oh'"),
        (lambda d: d.delete("A - phones", 0, "start"), "other side"),
    ],
)
def test_a_step_that_cannot_be_done_changes_nothing(grid, step, message):
    with pytest.raises(UsageError, match=message):
        step(grid)
    assert not grid.changed
    assert not grid.can_undo


def test_inserting_and_deleting(grid):
    grid.insert("B - words", 0.5, "no", end=0.8)
    grid.insert("A - phones", 0.1, "h")
    grid.delete("A - phones", 3, "end")
    grid.insert("tones", 0.2, "L*")
    grid.delete("tones", 0)
    _, phones, other, tones = grid.annotation.tiers
    assert rows(other) == [("oh", 0, 0.4), ("", 0.4, 0.5), ("no", 0.5, 0.8), ("", 0.8, 1)]
    assert rows(phones) == [("a", 0, 0.1), ("h", 0.1, 0.2), ("t", 0.2, 0.4), ("it", 0.4, 1)]
    assert tones.labels == ("L*", "L%")


def test_a_word_edge_moves_its_phones_to_a_positive_zero_crossing(over):
    corpus = over("bits-us")
    draft = corpus.edit(BITS)
    phone, was = last_phone_of(draft.annotation, 1), draft.annotation.tier("ORT").ends[1]
    draft.move("ORT", 1, "end", was - 0.02, snap="zero")
    now = draft.annotation.tier("SAP").ends[phone]
    samples, rate = corpus[BITS].audio()
    assert samples[round(now * rate) - 1] < 0 <= samples[round(now * rate)]
    assert now == draft.annotation.tier("ORT").ends[1] == pytest.approx(was - 0.02, abs=0.005)


def test_a_split_phone_stays_in_its_word_and_a_deleted_word_takes_its_pronunciation(over):
    draft = over("bits-us").edit(BITS)
    before = draft.annotation
    draft.insert("SAP", before.tier("ORT").ends[1] - 0.01, "h")
    assert rows(draft.annotation.tier("ORT")) == rows(before.tier("ORT"))
    draft.delete("ORT", 0)
    assert rows(draft.annotation.tier("KAN")) == rows(before.tier("KAN"))[1:]


def test_chunks_and_tokens_follow_each_other(over):
    draft = over("voa-czech").edit(VOA)
    draft.relabel("token", 1, "den")
    assert draft.annotation.tier("chunk").labels[0].startswith("Dobrý den ,")
    draft.relabel("chunk", 0, "%er Dobrý den.")
    tokens = draft.annotation.tier("token")
    assert tokens.labels[:5] == ("%er", "Dobrý", "den", ".", "{breath")
    assert tokens.item_attrs["type"][:4] == ("hesitation", "word", "word", "punctuation")
    with pytest.raises(UsageError, match="worked out from other tiers"):
        draft.relabel("story", 0, "x")
    with pytest.raises(UsageError, match="no times of its own"):
        draft.move("token", 0, "end", 1.0)


@pytest.mark.parametrize(
    ("layout", "id", "name"), [("bits-us", BITS, "SAP"), ("voa-czech", VOA, "chunk"), ("cslu-stories", STORY, "phones")]
)
@pytest.mark.parametrize("seed", range(3))
def test_any_steps_are_saved_as_shown_and_can_all_be_undone(over, layout, id, name, seed):
    draft, chance = over(layout).edit(id), random.Random(seed)
    original = draft.annotation
    for _ in range(12):
        tier = draft.annotation.tier(name)
        n = chance.randrange(1, len(tier) - 1)
        middle = (tier[n].start + tier[n].end) / 2
        steps = [(draft.move, n, "end", middle), (draft.insert, middle, "x"), (draft.relabel, n, "y")]
        step, *arguments = chance.choice([*steps, (draft.delete, n, "end")] if name != "chunk" else steps)
        with contextlib.suppress(UsageError):
            step(name, *arguments)
    assert not draft.save().findings
    assert [rows(tier) for tier in over(layout)[id].tiers] == [rows(tier) for tier in draft.annotation.tiers]
    while draft.can_undo:
        draft.undo()
    assert draft.annotation == original
    draft.save()
    assert [rows(tier) for tier in over(layout)[id].tiers] == [rows(tier) for tier in original.tiers]
    draft.redo()
    assert draft.changed
