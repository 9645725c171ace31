"""ELAN's rules for each step, judged from the saved file."""

import re

import pytest
from elan_kit import aligned, document, draft_of, judged, referring

import tierwork
from tierwork.base.errors import UsageError

SLOTS = {"ts1": 1000, "ts2": 1200, "ts3": 1400, "ts4": 1800, "ts5": 2000, "ts6": 3000, "ts7": 3000, "ts8": None}
SLOTS |= {"ts9": 4000, "ts10": 4000, "ts11": 5000}
TIERS = {
    "utterance": [
        aligned("a1", "ts1", "ts6", "red kites fly"),
        aligned("a2", "ts7", "ts9", "they do"),
        aligned("a3", "ts10", "ts11", "yes"),
    ],
    "translation": [referring("a4", "a1", "Milane fliegen"), referring("a5", "a2", "das tun sie")],
    "word": [
        aligned("a6", "ts1", "ts3", "red"),
        aligned("a7", "ts3", "ts5", "kites"),
        aligned("a8", "ts5", "ts6", "fly"),
        aligned("a9", "ts7", "ts8", "they"),
        aligned("a10", "ts8", "ts9", "do"),
    ],
    "gesture": [aligned("a11", "ts2", "ts4", "points")],
    "phone": [aligned("a12", "ts3", "ts5", "k")],
    "pos": [referring("a13", "a7", "N", ' CVE_REF="noun"'), referring("a14", "a8", "V", ' CVE_REF="verb"')],
    "morph": [referring("a15", "a7", "kite"), referring("a16", "a7", "-s", ' PREVIOUS_ANNOTATION="a15"')],
    "gloss": [referring("a17", "a16", "PL")],
    "unused": [],
}
LINKS = """
<REF_LINK_SET LINK_SET_ID="set">
  <CROSS_REF_LINK REF_LINK_ID="l1" REF1="a9" REF2="a7"/>
  <CROSS_REF_LINK REF_LINK_ID="l2" REF1="l1" REF2="a3"/>
  <GROUP_REF_LINK REF_LINK_ID="l3" REFS="a2 a17 a3"/>
</REF_LINK_SET>"""
TAKE = document(SLOTS, TIERS, 17, LINKS)


@pytest.fixture
def saved(tmp_path):
    """Take a step on `TAKE`, save, and give what has changed in the file: None for an annotation that is gone."""

    def saved(method, *arguments, **options):
        draft, path = draft_of(tmp_path, TAKE)
        getattr(draft, method)(*arguments, **options)
        draft.save()
        old, new = judged(TAKE), judged(path.read_bytes())
        assert not tierwork.read(path).findings
        return {id: new.get(id) for id in {*old, *new} if old.get(id) != new.get(id)}

    return saved


def text(folder):
    return (folder / "take.eaf").read_text()


def gone(*numbers):
    return {f"a{number}": None for number in numbers}


def test_children_go_with_a_deleted_parent_and_emptied_tiers_keep_theirs(saved, tmp_path):
    assert saved("delete", "utterance", 0) == gone(1, 4, 6, 7, 8, *range(11, 18))
    assert text(tmp_path).count("PARENT_REF") == TAKE.count("PARENT_REF")
    assert '"ts3"' not in text(tmp_path)


def test_the_next_word_takes_the_place_of_a_deleted_first_word_and_so_do_its_phones(saved):
    expected = {"a7": ("word", "kites", "a1", 1000, 2000), "a12": ("phone", "k", "a7", 1000, 2000)}
    assert saved("delete", "word", 0) == gone(6) | expected


def test_the_word_before_takes_the_place_of_a_later_one(saved):
    assert saved("delete", "word", 4) == gone(10) | {"a9": ("word", "they", "a2", 3000, 4000)}


def test_the_next_morpheme_becomes_the_first(saved, tmp_path):
    assert saved("delete", "morph", 0) == gone(15)
    assert "PREVIOUS_ANNOTATION" not in text(tmp_path)


def test_cross_references_go_with_their_targets(saved, tmp_path):
    saved("delete", "word", 1)
    assert "CROSS_REF_LINK" not in text(tmp_path)
    assert '<REF_LINK_SET LINK_SET_ID="set">\n  <GROUP_REF_LINK REF_LINK_ID="l3" REFS="a2 a3"/>\n' in text(tmp_path)


def test_the_halves_of_a_split_share_the_words_slot(saved, tmp_path):
    assert saved("insert", "utterance", 2.0, "fly") == {
        "a1": ("utterance", "red kites fly", None, 1000, 2000),
        "a18": ("utterance", "fly", None, 2000, 3000),
        "a8": ("word", "fly", "a18", 2000, 3000),
    }
    assert text(tmp_path).count("<TIME_SLOT ") == len(SLOTS)
    assert ">18</PROPERTY>" in text(tmp_path)


def test_tags_and_morphemes_stay_with_the_half_that_keeps_the_label(saved):
    assert saved("insert", "word", 1.5, "x") == {
        "a7": ("word", "kites", "a1", 1400, 1500),
        "a12": ("phone", "k", "a7", 1400, 1500),
        "a19": ("word", "x", "a1", 1500, 2000),
        "a18": ("phone", "", "a19", 1500, 2000),
    }


def test_joined_parents_join_their_translations_and_their_chains_of_words(saved):
    assert saved("delete", "utterance", 0, "end") == gone(2, 5) | {
        "a1": ("utterance", "red kites fly they do", None, 1000, 4000),
        "a4": ("translation", "Milane fliegen das tun sie", "a1", None, None),
        "a9": ("word", "they", "a1", 3000, None),
        "a10": ("word", "do", "a1", None, 4000),
    }


def test_a_blank_child_fills_the_part_of_a_joined_parent_that_had_none(saved):
    assert saved("delete", "word", 1, "end") == gone(8, 14) | {
        "a7": ("word", "kites fly", "a1", 1400, 3000),
        "a13": ("pos", "N V", "a7", None, None),
        "a18": ("phone", "", "a7", 2000, 3000),
    }


def test_the_first_items_of_a_subdivision_fill_their_parent(saved):
    assert saved("insert", "word", 4.5, "yes") == {
        "a18": ("word", "", "a3", 4000, 4500),
        "a19": ("word", "yes", "a3", 4500, 5000),
    }


def test_an_empty_dependent_tier_takes_an_item(saved):
    assert saved("insert", "unused", 4.5, "nod") == {"a18": ("unused", "nod", "a3", 4500, 5000)}


def test_moving_an_unaligned_boundary_aligns_it(saved):
    expected = {"a9": ("word", "they", "a2", 3000, 3400), "a10": ("word", "do", "a2", 3400, 4000)}
    assert saved("move", "word", 3, "end", 3.4) == expected


def test_an_included_item_and_its_parent_limit_each_other(tmp_path):
    draft, _ = draft_of(tmp_path, TAKE)
    assert draft.limits("gesture", 0, "start") == (1.0, pytest.approx(1.799))
    assert draft.limits("utterance", 0, "start") == (0.0, 1.2)


@pytest.mark.parametrize(("label", "reference"), [("V", ' CVE_REF="verb"'), ("other", ""), ("", "")])
def test_a_vocabulary_reference_follows_the_label(saved, tmp_path, label, reference):
    saved("relabel", "pos", 0, label)
    assert text(tmp_path) == TAKE.replace(' CVE_REF="noun"', reference).replace(">N</ANN", f">{label}</ANN")


@pytest.mark.parametrize(("label", "reference"), [("V", "verb"), ("ADJ", None)])
def test_an_external_vocabularys_reference_is_the_one_in_use_or_none(tmp_path, label, reference):
    start, stop = TAKE.index("<CV_ENTRY_ML"), TAKE.index("</CONTROLLED_VOCABULARY>")
    draft, path = draft_of(tmp_path, (TAKE[:start] + TAKE[stop:]).replace('CV_ID="tags"', 'CV_ID="tags" EXT_REF="e"'))
    draft.relabel("pos", 0, label)
    draft.save()
    assert tierwork.read(path).tier("pos")[0].attrs.get("cve_ref") == reference


@pytest.mark.parametrize(
    ("method", "arguments", "options", "message"),
    [
        ("delete", ("word", 2, "end"), {}, "'fly' and 'they' belong to two annotations of utterance"),
        ("insert", ("utterance", 3.5), {}, "'they' in word is not aligned"),
        ("insert", ("gesture", 7.0), {}, "gesture at 7.000 s: its annotations must lie inside one of utterance"),
        ("insert", ("gesture", 2.5), {"end": 3.5}, "must lie inside one of utterance"),
        ("insert", ("pos", 1.5), {}, "pos has no times of its own"),
        ("relabel", ("word", 0, "a\x07"), {}, "the label in word is not changed: an ELAN file cannot hold"),
    ],
)
def test_a_step_that_cannot_be_saved_is_refused_by_name(tmp_path, method, arguments, options, message):
    draft, _ = draft_of(tmp_path, TAKE)
    with pytest.raises(UsageError, match=message):
        getattr(draft, method)(*arguments, **options)
    assert not draft.changed


def test_nothing_goes_before_the_start_of_elans_clock(tmp_path):
    medium = '<MEDIA_DESCRIPTOR MEDIA_URL="take.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="2000"/><PROPERTY'
    draft, path = draft_of(tmp_path, TAKE.replace("<PROPERTY", medium))
    with pytest.raises(UsageError, match="'x' in utterance would start before ELAN's clock"):
        draft.insert("utterance", 1.0, "x", end=1.5)
    draft.move("utterance", 0, "start", draft.limits("utterance", 0)[0])
    draft.save()
    assert judged(path.read_bytes())["a1"][3:] == (0, 3000)


@pytest.mark.parametrize("fits", [True, False])
def test_a_textgrid_is_merged_only_if_its_tiers_still_fit_each_other(tmp_path, fits):
    tiers = {"utterance": TIERS["utterance"][:1], "word": TIERS["word"][:3]}
    draft, path = draft_of(tmp_path / "corpus", document(SLOTS, tiers))
    tierwork.write(draft.annotation, grid := tmp_path / "take.TextGrid")
    grid.write_text(
        grid.read_text().replace("= 3 \n", "= 3\n").replace("xmax = 3\n", "xmax = 3.25\n", 2 if fits else 1)
    )
    grid.write_text(grid.read_text().replace("xmin = 3\n", "xmin = 3.25\n", 2 if fits else 1))
    if fits:
        draft.merge(grid)
        draft.save()
        assert judged(path.read_bytes())["a8"] == ("word", "fly", "a1", 2000, 3250)
    else:
        with pytest.raises(UsageError, match="'fly' in word would not end with its parent"):
            draft.merge(grid)


def test_an_overlay_gets_the_original_file_with_the_edit(tmp_path):
    _, original = draft_of(tmp_path / "corpus", TAKE)
    (tmp_path / "fixes").mkdir()
    for item, label in enumerate(["one", "two"]):
        draft = tierwork.open(tmp_path / "corpus", overlay=tmp_path / "fixes").edit("take")
        draft.relabel("word", item, label)
        draft.save()
    assert text(tmp_path / "fixes") == TAKE.replace(">red<", ">one<").replace(">kites<", ">two<")
    assert original.read_text() == TAKE


def test_an_orphan_stays_as_it_is_through_steps_elsewhere(tmp_path):
    orphan = referring("a5", "a77", "das tun sie")
    draft, path = draft_of(tmp_path, TAKE.replace(referring("a5", "a2", "das tun sie"), orphan))
    draft.insert("utterance", 2.0, "fly")
    draft.delete("utterance", 0)
    draft.save()
    assert orphan in path.read_text()
    assert tierwork.read(path).tier("utterance").labels == ("fly", "they do", "yes")


@pytest.mark.parametrize("times", [0, 2])
@pytest.mark.parametrize(
    "tag", ["TIER", "/TIER", "ANNOTATION", "/ANNOTATION", "/ALIGNABLE_ANNOTATION", "/ANNOTATION_VALUE"]
)
def test_a_label_is_corrected_beside_a_lost_or_doubled_tag_which_stays(tmp_path, tag, times):
    at = TAKE.index("Milane")
    damaged = TAKE[:at] + re.sub(rf"<{tag}\b[^>]*>", lambda found: found[0] * times, TAKE[at:], count=1)
    assert damaged != TAKE
    draft, path = draft_of(tmp_path, damaged)
    expected = damaged
    # The first label stands before the damage. The second stands after it, where the file may no longer be read.
    for old, new in [("they do", "we do"), ("points", "waves")]:
        for position, tier in enumerate(draft.annotation.tiers):
            if old in tier.labels:
                draft.relabel(position, tier.labels.index(old), new)
                expected = expected.replace(f">{old}<", f">{new}<")
    draft.save()
    assert path.read_bytes().decode() == expected != damaged
