"""Edits go into an ELAN file's own bytes."""

import codecs
from dataclasses import replace

import pytest
from elan_kit import aligned, document, generated, judged, referring

from tierwork.base.errors import WriteError
from tierwork.edit import items
from tierwork.edit.labels import relabelled
from tierwork.edit.rows import with_tier
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.source import Source
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier

SLOTS = {"ts1": 1000, "ts2": 2000, "ts3": 3000, "ts4": 4000}
UTTERANCES = [aligned("a1", "ts1", "ts2", "grüß"), aligned("a2", "ts3", "ts4", "old")]
TAKE = document(SLOTS, {"utterance": UTTERANCES, "translation": [referring("a3", "a1", "hello")]}, last_id=3)


def read(data):
    return registry.read_source(Source("take.eaf", data))[0]


def patched(data, edit):
    source = Source("take.eaf", data.encode() if isinstance(data, str) else data)
    (stated,) = registry.read_source(source)
    return registry.named("elan").patch(source, stated, edit(stated))


def relabel(stated):
    return relabelled(stated, 0, stated.tiers[0].labels.index("old"), "né & <x>")


def with_new_tiers(*tiers, links=()):
    return lambda stated: replace(stated, tiers=(*stated.tiers, *tiers), relations=(*stated.relations, *links))


ODDITIES = {
    "plain": TAKE,
    "unsorted and unused slots": document({"ts9": 9, **dict(reversed(SLOTS.items()))}, {"utterance": UTTERANCES}),
    "one line": TAKE.replace("\n", " "),
    "inconsistent types": TAKE.replace('TYPE_REF="top"', 'TYPE_REF="Symbolic_Association"'),
    "unknown parts": TAKE.replace("<TIME_ORDER>", '<?tool x?><NOTE by="a > b"><![CDATA[<TIER>]]></NOTE><TIME_ORDER>'),
    "a missing parent": TAKE.replace('ANNOTATION_REF="a1"', 'ANNOTATION_REF="a77"'),
    "a missing slot": TAKE.replace('REF1="ts1"', 'REF1="ts77"'),
    "a repeated id": document(SLOTS, {"utterance": UTTERANCES[::-1]}).replace('"a2"', '"a1"'),
    "a bare ampersand": TAKE.replace("hello", "R & D"),
    "cut short": TAKE[: TAKE.index("hello")],
    "a prefix": TAKE.replace("ANNOTATION_VALUE", "e:ANNOTATION_VALUE").replace("AUTHOR", 'xmlns:e="urn:e" AUTHOR'),
}


@pytest.mark.parametrize("text", ODDITIES.values(), ids=ODDITIES)
def test_a_relabel_changes_only_that_label(text):
    assert patched(text, relabel).decode() == text.replace(">old<", ">né &amp; &lt;x&gt;<")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "declared", "mark"),
    [("utf-8", "UTF-8", codecs.BOM_UTF8), ("utf-16-be", "UTF-16", codecs.BOM_UTF16_BE), ("latin-1", "ISO-8859-1", b"")],
)
def test_the_encoding_mark_and_line_ends_stay_also_in_new_lines(encoding, declared, mark, end):
    def stored(text):
        return mark + text.replace("UTF-8", declared).replace("\n", end).encode(encoding)

    def split(stated):
        return items.inserted(stated, 0, 1.5, None, "é")

    assert patched(stored(TAKE), split) == stored(patched(TAKE, split).decode())


def test_an_empty_value_takes_a_label():
    text = TAKE.replace("<ANNOTATION_VALUE>old</ANNOTATION_VALUE>", "<ANNOTATION_VALUE/>")
    assert patched(text, lambda stated: relabelled(stated, 0, 1, "old")).decode() == TAKE


def test_a_delete_takes_the_annotation_and_its_own_slots_and_nothing_else():
    slots = {"ts1": 1000, "ts2": 2000}
    expected = document(slots, {"utterance": UTTERANCES[:1], "translation": [referring("a3", "a1", "hello")]}, 3)
    assert patched(TAKE, lambda stated: items.deleted(stated, 0, 1)).decode() == expected


BO = Tier("Bo", "interval", ("mhm",), (1.5,), (2.0004,), attrs={"speaker": "Bo & Co"})


@pytest.mark.parametrize("text", [TAKE, generated(1), document({}, {}, 0).replace(">\n\t</TIME_ORDER>", "/>")])
def test_new_tiers_are_added_with_their_slots_types_and_ids(text):
    size = len(read(text.encode()).tiers)
    gloss = Tier("meaning", "symbol", ("yes",))
    data = patched(text, with_new_tiers(BO, gloss, links=[Relation(size, size + 1, "same", (0,), (0,))]))
    old, new = judged(text), judged(data)
    first, second = (id for id in new if id not in old)
    assert new == old | {first: ("Bo", "mhm", None, 1500, 2000), second: ("meaning", "yes", first, None, None)}
    assert read(data).tier("Bo").attrs == {"speaker": "Bo & Co"}


def test_a_tier_changes_its_speaker():
    data = patched(TAKE, lambda stated: with_tier(stated, 0, replace(stated.tiers[0], attrs={"speaker": "Ann"})))
    assert data.decode() == TAKE.replace('PARTICIPANT=""', 'PARTICIPANT="Ann"', 1)


def test_overlaps_in_one_tier_are_not_saved():
    overlapping = Tier("Bo", "interval", ("a", "b"), (1.0, 1.5), (2.0, 3.0))
    with pytest.raises(WriteError, match="'b' in Bo would overlap"):
        patched(TAKE, with_new_tiers(overlapping))


def test_writing_anew_raises_the_last_used_id():
    data, _ = registry.to_bytes(with_new_tiers(BO)(read(TAKE.encode())), "elan", WriteOptions())
    assert b'ANNOTATION_ID="a4"' in data
    assert b'"lastUsedAnnotationId">4<' in data


def test_writing_anew_keeps_the_parent_of_an_empty_tier():
    data, _ = registry.to_bytes(items.deleted(read(TAKE.encode()), 0, 0), "elan", WriteOptions())
    assert b'PARENT_REF="utterance"' in data


def test_a_new_file_links_the_audio_that_is_named():
    data, _ = registry.to_bytes(replace(read(TAKE.encode()), extra={}), "elan", WriteOptions(audio="../a b.mp3"))
    assert b'MEDIA_URL="../a%20b.mp3" MIME_TYPE="audio/*" RELATIVE_MEDIA_URL="../a b.mp3"' in data
