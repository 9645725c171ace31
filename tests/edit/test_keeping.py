"""Unsaved edits that outlast the program."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from kit import put

import tierwork
from tierwork import Annotation, ConflictError, ReadError, Tier
from tierwork.edit.draft import kept_drafts

STORED = Path(__file__).parents[1] / "stored" / "draft-1"


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def grid(tmp_path, state):
    words = Tier("words", "interval", ("a", "b", "c"), (0.0, 1.0, 2.0), (1.0, 2.0, 3.0))
    tierwork.write(Annotation([words]), path := tmp_path / "own" / "x.TextGrid")
    return path


def draft_of(path):
    return tierwork.open(path.parent).edit("x", in_place=True)


def kept_ids(path):
    return kept_drafts(tierwork.open(path.parent)._opened, in_place=True)


def keep_a_relabel(path, item=0):
    draft = draft_of(path)
    draft.relabel("words", item, "mine")
    draft.keep()
    return draft


def test_kept_edits_come_back_until_they_are_saved(grid, state):
    before = grid.read_bytes()
    assert not draft_of(grid).restore()
    keep_a_relabel(grid)
    assert (kept_ids(grid), grid.read_bytes()) == (["x"], before)
    assert sys.platform == "win32" or not any(path.stat().st_mode & 0o077 for path in state.rglob("*"))
    draft = draft_of(grid)
    assert draft.restore()
    draft.save()
    assert (kept_ids(grid), grid.read_bytes()) == ([], before.replace(b'"a"', b'"mine"'))
    draft.undo()
    draft.save()
    assert grid.read_bytes() == before


def test_an_undo_or_a_discard_leaves_nothing_kept(grid, state):
    draft = keep_a_relabel(grid)
    draft.undo()
    draft.keep()
    assert not kept_ids(grid)
    keep_a_relabel(grid)
    draft_of(grid).discard()
    assert not list(state.rglob("*.json"))


def test_another_draft_s_save_leaves_them_and_is_merged(grid):
    keep_a_relabel(grid)
    other = draft_of(grid)
    other.insert("words", 2.5, "theirs")
    other.save()
    draft = draft_of(grid)
    assert draft.restore()
    assert draft.annotation.tier("words").labels == ("mine", "b", "c", "theirs")
    assert draft.save().counts["changes"] == 1


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_a_conflict_outlasts_another_restart(grid, keep):
    keep_a_relabel(grid)
    grid.write_text(grid.read_text().replace('"a"', '"theirs"'))
    for _ in range(2):
        draft = draft_of(grid)
        draft.restore()
        draft.keep()
    assert draft.annotation.tier("words").labels[0] == "mine"
    with pytest.raises(ConflictError):
        draft.save()
    draft.settle(draft.conflicts[0], keep)
    draft.save()
    assert (tierwork.read(grid).tiers[0].labels[0], kept_ids(grid)) == (keep, [])


@pytest.mark.parametrize(
    ("layout", "id", "name"),
    [("bits-us", "US10010001", "SAP"), ("taxi", "0011CL02", "ORT"), ("voa-czech", "voa_cze_19990315", "chunk")],
)
def test_links_and_attributes_are_kept(over, state, layout, id, name):
    draft = over(layout).edit(id)
    draft.relabel(name, 2, "mine")
    draft.delete(name, 1)
    draft.keep()
    again = over(layout).edit(id)
    assert again.restore()
    assert again.annotation.tiers == draft.annotation.tiers
    assert [{*link.pairs} for link in again.annotation.relations] == [
        {*link.pairs} for link in draft.annotation.relations
    ]
    assert again.save().counts["files"]


def test_kept_edits_wait_while_their_file_cannot_be_read(grid):
    keep_a_relabel(grid)
    whole = grid.read_bytes()
    corpus = tierwork.open(grid.parent)
    grid.write_bytes(b"")
    draft = corpus.edit("x", in_place=True)
    draft.restore()
    with pytest.raises(ConflictError, match="no longer has an annotation"):
        draft.save()
    grid.write_bytes(whole)
    draft.save()
    assert tierwork.read(grid).tiers[0].labels[0] == "mine"


def test_only_the_difference_is_written_for_each_step(tmp_path, state):
    size = 2000
    words = Tier("words", "interval", ["w"] * size, [*map(float, range(size))], [*map(float, range(1, size + 1))])
    tierwork.write(Annotation([words]), path := tmp_path / "own" / "x.TextGrid")
    draft = keep_a_relabel(path)
    base = next(state.rglob("base-*.json")).stat()
    draft.relabel("words", -1, "last")
    draft.move("words", 1000, "end", 1000.5)
    draft.keep()
    assert next(state.rglob("base-*.json")).stat().st_ino == base.st_ino
    assert next(state.rglob("edits.json")).stat().st_size < 1000


def test_a_draft_of_version_1_opens_and_a_damaged_or_later_one_is_named(grid, state):
    keep_a_relabel(grid)
    shutil.rmtree(folder := next(state.rglob("edits.json")).parent)
    shutil.copytree(STORED, folder)
    draft = draft_of(grid)
    assert draft.restore()
    words = draft.annotation.tier("words")
    assert (words.labels, words.ends) == (("á", "b", "c", "d"), (1.25, 2, 2.5, 3))
    edits = json.loads((folder / "edits.json").read_text(encoding="utf-8"))
    for text, cause in ((json.dumps(edits | {"version": 2}), "newer"), ("{", "cannot be read")):
        put(folder / "edits.json", text)
        with pytest.raises(ReadError, match=rf"edits\.json.*{cause}"):
            draft_of(grid).restore()


def test_a_draft_neither_replaces_nor_removes_what_another_has_kept(grid):
    first = keep_a_relabel(grid)
    with pytest.raises(tierwork.WriteError, match="kept already"):
        keep_a_relabel(grid, 1)
    second = draft_of(grid)
    second.restore()
    second.relabel("words", 2, "later")
    second.keep()
    first.save()
    third = draft_of(grid)
    assert third.restore()
    assert third.annotation.tier("words").labels == ("mine", "b", "later")
