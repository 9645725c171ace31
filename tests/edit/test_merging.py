"""A draft's edits and another program's changes to the same file."""

import os
import random
import re
import shutil
from contextlib import suppress

import pytest
from kit import put

import tierwork
from tierwork import Annotation, ConflictError, Tier, UsageError


def tier(name, labels):
    """Each item lasts a second."""
    return Tier(name, "interval", labels, [*map(float, range(len(labels)))], [*map(float, range(1, len(labels) + 1))])


def rows(tier):
    return [(item.label, item.start, item.end) for item in tier if item.label]


def content(annotation):
    return {tier.name: rows(tier) for tier in annotation.tiers}


def draft_of(path, author="me"):
    return tierwork.open(path.parent).edit(path.stem, in_place=True, author=author)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def rewrite(path, *tiers):
    tierwork.write(Annotation(tiers), path, overwrite=True)


def save_settling(draft, choose):
    """Returns the conflicts that were settled."""
    settled = []
    for _ in range(20):
        try:
            draft.save()
            return settled
        except ConflictError:
            assert draft.conflicts
            for conflict in draft.conflicts:
                settled.append(conflict)
                draft.settle(conflict, choose())
    raise AssertionError("the conflicts do not end")


@pytest.fixture
def grid(tmp_path):
    rewrite(path := tmp_path / "own" / "x.TextGrid", tier("words", "abcd"), tier("notes", "wxyz"))
    return path


def elan_text(utterances=3):
    """Utterances of 3 s, each with three timed words and a translation. Each word has two untimed glosses."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{n}000"/>\n' for n in range(4 * utterances))

    def timed(id, first, last):
        edges = f'TIME_SLOT_REF1="ts{first}" TIME_SLOT_REF2="ts{last}"'
        return note("ALIGNABLE_ANNOTATION", id, edges)

    def note(tag, id, attributes):
        value = f"<ANNOTATION_VALUE>{id.upper()}</ANNOTATION_VALUE>"
        return f'<ANNOTATION><{tag} ANNOTATION_ID="{id}" {attributes}>{value}</{tag}></ANNOTATION>\n'

    words = [n for n in range(4 * utterances) if n % 4 < 3]
    tiers = {
        ("speech", None, None): [timed(f"u{n}", 4 * n, 4 * n + 3) for n in range(utterances)],
        ("parts", "speech", "Time_Subdivision"): [timed(f"w{n}", n, n + 1) for n in words],
        ("english", "speech", "Symbolic_Association"): [
            note("REF_ANNOTATION", f"t{n}", f'ANNOTATION_REF="u{n}"') for n in range(utterances)
        ],
        ("gloss", "parts", "Symbolic_Subdivision"): [
            note("REF_ANNOTATION", f"g{n}", f'ANNOTATION_REF="w{n}"')
            + note("REF_ANNOTATION", f"h{n}", f'ANNOTATION_REF="w{n}" PREVIOUS_ANNOTATION="g{n}"')
            for n in words
        ],
    }
    body = types = ""
    for (name, parent, constraint), notes in tiers.items():
        above, rule = (f' PARENT_REF="{parent}"', f' CONSTRAINTS="{constraint}"') if parent else ("", "")
        body += f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{name}"{above}>\n{"".join(notes)}</TIER>\n'
        is_timed = str("Symbolic" not in rule).lower()
        types += f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{name}" TIME_ALIGNABLE="{is_timed}"{rule}/>\n'
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT AUTHOR="" FORMAT="3.0" VERSION="3.0">\n'
        f'<HEADER TIME_UNITS="milliseconds"/>\n<TIME_ORDER>\n{slots}</TIME_ORDER>\n'
        f"{body}{types}</ANNOTATION_DOCUMENT>\n"
    )


def renumber_slots(path):
    """ELAN does so at each save."""
    text = path.read_text()
    names = {name: f"ts{n}" for n, name in enumerate(re.findall(r'TIME_SLOT_ID="(.+?)"', text), 1)}
    path.write_text(re.sub(r'(TIME_SLOT_(?:ID|REF\d)=")(.+?)"', lambda found: f'{found[1]}{names[found[2]]}"', text))


def test_changes_to_different_items_are_both_kept_also_by_an_undo(grid):
    draft = draft_of(grid)
    draft.relabel("words", 0, "mine")
    replace_in(grid, '"b"', '"theirs" ! checked')
    outside = grid.read_bytes()
    assert draft.save().counts == {"files": 1, "changes": 1, "merged": 1}
    assert grid.read_bytes() == outside.replace(b'"a"', b'"mine"')
    assert tierwork.open(grid.parent).journal().select("before", "after").rows() == [("a", "mine")]
    draft.undo()
    draft.save()
    assert grid.read_bytes() == outside


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_a_conflict_shows_both_sides_and_settles_only_itself(grid, keep):
    draft = draft_of(grid)
    draft.relabel("words", 3, "D")
    draft.relabel("words", 1, "mine")
    rewrite(grid, tier("words", ["a", "theirs", "C", "d"]), tier("notes", "wxyz"))
    outside = grid.read_bytes()
    with pytest.raises(ConflictError):
        draft.save()
    (conflict,) = draft.conflicts
    sides = [[entry.label for entry in side] for side in (conflict.loaded, conflict.mine, conflict.theirs)]
    assert (conflict.tier, sides, grid.read_bytes()) == ("words", [["b"], ["mine"], ["theirs"]], outside)
    with pytest.raises(UsageError, match="no such conflict"):
        draft.settle("other", keep)
    draft.settle(conflict.id, keep)
    draft.save()
    assert tierwork.read(grid).tiers[0].labels == ("a", keep, "C", "D")
    draft.undo()
    draft.save()
    assert tierwork.read(grid).tiers[0].labels == ("a", "theirs", "C", "D")


@pytest.mark.parametrize(("keep", "time"), [("mine", 1.25), ("theirs", 0.75)])
def test_a_boundary_is_one_conflict_in_all_its_tiers(grid, keep, time):
    draft, other = draft_of(grid), draft_of(grid)
    draft.move("words", 0, "end", 1.25)
    other.move("words", 0, "end", 0.75)
    other.relabel("words", 0, "A")
    other.save()
    assert len(save_settling(draft, lambda: keep)) == 1
    saved = tierwork.read(grid)
    assert [(each.ends[0], each.starts[1]) for each in saved.tiers] == [(time, time)] * 2
    assert saved.tiers[0].labels[0] == "A"


def test_two_people_use_different_parts_of_a_blank_tier(grid):
    rewrite(grid, Tier("words", "interval", ("",), (0.0,), (9.0,)))
    draft, other, third = (draft_of(grid) for _ in range(3))
    draft.insert("words", 1.0, "mine", end=2.0)
    other.insert("words", 5.0, "theirs", end=6.0)
    third.insert("words", 5.5, "late", end=7.0)
    other.save()
    draft.save()
    saved = tierwork.read(grid).tiers[0]
    assert (saved.labels, saved.ends) == (("", "mine", "", "theirs", ""), (1, 2, 5, 6, 9))
    assert [conflict.reason for conflict in save_settling(third, lambda: "mine")] == ["They would overlap."]
    assert rows(tierwork.read(grid).tiers[0]) == [("mine", 1, 2), ("late", 5.5, 7)]


def test_tiers_may_be_added_removed_and_renamed_outside(grid):
    draft = draft_of(grid)
    draft.relabel("words", 0, "A")
    rewrite(grid, tier("tones", "HLHL"), tier("text", "abcd"))
    draft.save()
    assert content(tierwork.read(grid)) == {"tones": rows(tier("", "HLHL")), "text": rows(tier("", "Abcd"))}
    draft.undo()
    assert [each.labels for each in draft.annotation.tiers] == [tuple("HLHL"), tuple("abcd")]


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_an_edit_in_a_removed_tier_is_a_conflict(grid, keep):
    draft = draft_of(grid)
    draft.relabel("notes", 0, "W")
    rewrite(grid, tier("words", "abcd"))
    assert len(save_settling(draft, lambda: keep)) == 1
    assert ["".join(each.labels) for each in tierwork.read(grid).tiers] == ["abcd", "Wxyz"][: 1 + (keep == "mine")]


def test_a_file_that_became_unreadable_is_left_alone(grid):
    draft = draft_of(grid)
    draft.relabel("notes", 0, "W")
    grid.write_bytes(b"")
    with pytest.raises(ConflictError, match="cannot be read"):
        draft.save()
    assert (grid.read_bytes(), draft.changed) == (b"", True)


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_a_deleted_parent_whose_child_was_changed_goes_or_stays_with_its_family(tmp_path, keep):
    path = put(tmp_path / "x.eaf", elan_text())
    draft = draft_of(path)
    draft.delete("speech", 1)
    replace_in(path, ">G5<", ">theirs<")
    renumber_slots(path)
    assert len(save_settling(draft, lambda: keep)) == 1
    saved = tierwork.read(path)
    assert [len(each) for each in saved.tiers] == ([2, 6, 2, 12] if keep == "mine" else [3, 9, 3, 18])
    assert ("theirs" in saved.tier("gloss").labels, saved.findings) == (keep == "theirs", ())


def take_random_step(draft, rng, mark, since, until):
    """A step on an item that lies within a stretch of time, if it is allowed."""
    chosen = rng.choice(draft.annotation.tiers)
    inside = [n for n, item in enumerate(chosen) if since <= item.start and item.end <= until]
    if not inside:
        return
    n = rng.choice(inside)
    time = round(chosen.starts[n] + rng.uniform(0.2, 0.8) * (chosen.ends[n] - chosen.starts[n]), 3)
    label = f"{mark}{rng.randrange(1000)}"
    steps = [
        lambda: draft.relabel(chosen.name, n, label),
        lambda: draft.move(chosen.name, n, "end", time, snap=None),
        lambda: draft.insert(chosen.name, time, label, snap=None),
        lambda: draft.delete(chosen.name, n),
        lambda: n + 1 in inside and draft.delete(chosen.name, n, "end"),
    ]
    with suppress(UsageError):
        rng.choice(steps)()


def generated(folder, suffix):
    path = folder / f"x{suffix}"
    if suffix == ".eaf":
        return put(path, elan_text())
    labels = ["a", "a", "b", ""] * 3
    if suffix == ".par":
        words = "".join(f"ORT: {n} w\n" for n in range(3))
        phones = "".join(
            f"MAU: {n * 1000} 999 {n // 4 if label else -1} {label or 'sil'}\n" for n, label in enumerate(labels)
        )
        return put(path, f"LHD: Partitur 1.3\nSAM: 1000\nLBD:\n{words}{phones}")
    times = [0.5, 1.5, 2.5, 8.5, 9.5]
    rewrite(path, tier("words", labels), tier("notes", labels), Tier("tones", "point", "HHLHH", times))
    return path


def edited(path, seed, mark, since, until):
    rng, draft = random.Random(f"{seed} {mark}"), draft_of(path, mark)
    draft.strict = True
    for _ in range(rng.randint(1, 5)):
        take_random_step(draft, rng, mark, since, until)
    return draft


SEEDS = range(12)


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".par"])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_steps_in_different_places_merge_as_if_taken_in_turn(tmp_path, suffix, seed):
    path, in_turn = generated(tmp_path / "own", suffix), generated(tmp_path / "in turn", suffix)
    early, late = (0, 3), (8, 11)
    my_part, their_part = (early, late) if seed % 2 else (late, early)
    mine = edited(path, seed, "mine", *my_part)
    edited(path, seed, "theirs", *their_part).save()
    if suffix == ".eaf":
        renumber_slots(path)
    outside = path.read_bytes()
    mine.save()

    edited(in_turn, seed, "theirs", *their_part).save()
    edited(in_turn, seed, "mine", *my_part).save()
    assert content(tierwork.read(path).resolved()) == content(tierwork.read(in_turn).resolved())
    assert not any("theirs" in label for label in tierwork.open(path.parent).journal().filter(author="mine")["after"])
    while mine.can_undo:
        mine.undo()
    mine.save()
    assert path.read_bytes() == outside


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".par"])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_steps_in_one_place_settle_into_a_sound_file_and_lose_nothing_unasked(tmp_path, suffix, seed):
    path, rng = generated(tmp_path, suffix), random.Random(seed)
    mine, theirs = (edited(path, seed, mark, 0, 4) for mark in ("mine", "theirs"))
    typed = {label for side in (mine, theirs) for each in side.annotation.tiers for label in each.labels}
    theirs.save()
    if suffix == ".eaf":
        renumber_slots(path)
    conflicts = save_settling(mine, lambda: rng.choice(["mine", "theirs"]))

    mine.refresh()  # A draft without edits has not looked at the file.

    saved = tierwork.read(path)
    assert not saved.findings
    for each in saved.tiers:
        assert not each.is_timed or all(end <= start for end, start in zip(each.ends, each.starts[1:], strict=False))
    assert not mine.changed
    assert [[*filter(None, t.labels)] for t in saved.tiers] == [
        [*filter(None, t.labels)] for t in mine.annotation.tiers if len(t) or suffix != ".par"
    ]
    asked = {entry.label for conflict in conflicts for entry in conflict.mine + conflict.theirs}
    kept = {label for each in saved.tiers for label in each.labels}
    assert {label for label in typed if "mine" in label or "theirs" in label} <= asked | kept


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".par"])
@pytest.mark.parametrize("seed", SEEDS[:6])
def test_undoing_what_was_saved_before_an_outside_change_keeps_that_change(tmp_path, suffix, seed):
    def their_labels():
        return {label for each in tierwork.read(path).tiers for label in each.labels if "theirs" in label}

    path = generated(tmp_path, suffix)
    mine = edited(path, seed, "mine", 0, 4)
    mine.save()
    edited(path, seed, "theirs", 0, 4).save()
    outside = their_labels()
    mine.refresh()
    while mine.can_undo:
        mine.undo()
        mine.save()
        assert (their_labels(), tierwork.read(path).findings) == (outside, ())


def test_an_old_export_does_not_undo_what_was_saved_since(grid, tmp_path):
    export = shutil.copy(grid, tmp_path / "export.TextGrid")
    other = draft_of(grid)
    other.relabel("words", 0, "later")
    other.insert("notes", 3.5, "new")
    other.save()
    replace_in(export, '"b"', '"praat"')
    draft = draft_of(grid)
    assert [finding.code for finding in draft.merge(export)] == ["EDIT004"] * 2
    assert [each.labels for each in draft.annotation.tiers] == [("later", "praat", "c", "d"), (*"wxyz", "new")]


def test_an_export_that_is_older_than_an_outside_change_says_what_it_replaces(grid, tmp_path):
    export = shutil.copy(grid, tmp_path / "export.TextGrid")
    os.utime(tmp_path, (0, 0))
    replace_in(grid, '"b"', '"theirs"')
    replace_in(export, '"b"', '"b" ')  # Praat saves it last.
    (finding,) = draft_of(grid).merge(export)
    assert "'b' replaces 'theirs'" in finding.message
    assert draft_of(grid).merge(tierwork.read(export), written=0.0) == [finding]


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf"])
def test_a_file_that_is_half_written_is_left_alone_until_it_is_whole(tmp_path, suffix):
    rewrite(path := tmp_path / f"x{suffix}", tier("words", "abcd"), tier("notes", "wxyz"))
    draft, whole = draft_of(path), path.read_bytes()
    draft.relabel("words", 0, "A")
    path.write_bytes(half := whole[: len(whole) * 3 // 4])
    with pytest.raises(ConflictError, match="cannot be read"):
        draft.save()
    assert path.read_bytes() == half
    path.write_bytes(whole)
    draft.save()
    assert ["".join(each.labels) for each in tierwork.read(path).tiers] == ["Abcd", "wxyz"]


@pytest.mark.parametrize(
    ("theirs", "saved"), [(["aef", "abc"], ["aef", "Abc"]), (["agh", "abc", "aef"], ["agh", "Abc", "aef"])]
)
def test_an_edit_stays_in_its_own_tier_among_tiers_of_one_name(grid, theirs, saved):
    rewrite(grid, tier("w", "abc"), tier("w", "aef"))
    draft = draft_of(grid)
    draft.relabel(0, 0, "A")
    rewrite(grid, *(tier("w", labels) for labels in theirs))
    draft.save()
    assert ["".join(each.labels) for each in tierwork.read(grid).tiers] == saved


def test_unsaved_edits_go_onto_the_original_when_the_overlay_s_file_is_removed(grid, fixes):
    draft = tierwork.open(grid.parent, overlay=fixes).edit("x")
    draft.relabel("words", 0, "A")
    draft.save()
    draft.relabel("words", 1, "B")
    (fixes / grid.name).unlink()
    draft.save()
    assert "".join(tierwork.read(fixes / grid.name).tier("words").labels) == "aBcd"


@pytest.mark.parametrize("order", [(0, 2), (2, 0)])
def test_an_overlay_hides_no_tier_of_the_same_name_in_another_file(grid, fixes, order):
    rewrite(grid.with_suffix(".eaf"), tier("words", "efgh"))
    wanted = [list("abcd"), list("wxyz"), list("efgh")]
    for position in order:
        draft = tierwork.open(grid.parent, overlay=fixes).edit("x")
        draft.relabel(position, 0, "new")
        draft.save()
        wanted[position][0] = "new"
        assert [list(t.labels) for t in tierwork.open(grid.parent, overlay=fixes)["x"].annotation.tiers] == wanted
