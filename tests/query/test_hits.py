"""Single hits: their columns, their audio, and the items that they address."""

import json

import numpy as np
import pytest
from kit import bits, grid, put, ramp, wav

import tierwork
from tierwork import Annotation, Tier, UsageError


@pytest.fixture
def talk(tmp_path):
    tiers = {
        "Ann - words": [(0, 1, ""), (1, 2, "red"), (2, 3, "kite")],
        "Bo - words": [(0, 1, "blue"), (1, 2, ""), (2, 3, "kite")],
    }
    for name in "ab":
        grid(tmp_path / f"{name}.TextGrid", tiers, end=3)
        wav(tmp_path / f"{name}.wav", 3, channels=2)
    return tierwork.open(tmp_path)


def test_a_hit_has_the_columns_of_its_row(talk, monkeypatch):
    monkeypatch.setattr("tierwork.api.hits._ROWS_AT_ONCE", 3)
    hits = talk.find("words =~ .").add("next", "item.end")
    rows = hits.table.to_dicts()
    assert len(rows) == 8
    assert [{name: hit[name] for name in rows[0]} for hit in hits] == rows
    assert [hit.id for hit in reversed(hits)] == [row["id"] for row in reversed(rows)]
    assert (hits[0].label, hits[0].next, hits[-1].speaker, hits[np.int64(1)].start) == ("red", "kite", "Bo", 2.0)
    assert not hasattr(hits[0], "previous")
    with pytest.raises(IndexError):
        hits[8]


@pytest.mark.parametrize("tier", ["words", "'* - words'"])
def test_a_hit_on_a_role_or_a_pattern_addresses_the_real_item(talk, tmp_path, tier):
    hits = talk.find(f"{tier} == kite")
    assert [hit.address for hit in hits] == [("Ann - words", 2), ("Bo - words", 2)] * 2
    for hit in hits:
        draft = talk.edit(hit.recording, in_place=True)
        draft.relabel(*hit.address, f"kite of {hit.speaker}")
        draft.save()
    assert tierwork.read(tmp_path / "b.TextGrid").tier("Bo - words").labels == ("blue", "", "kite of Bo")


def test_an_address_is_refused_once_another_item_has_its_place(talk):
    hit = talk.find("words == red")[0]
    assert hit.address == ("Ann - words", 1)
    draft = talk.edit("a", in_place=True)
    draft.insert("Ann - words", 0.5, "a")
    draft.save()
    with pytest.raises(UsageError, match="search again"):
        _ = hit.address


def test_sequences_and_empty_hits(talk):
    hit = talk.find("[words == red -> words == kite]")[0]
    assert hit.addresses == (("Ann - words", 1), ("Ann - words", 2))
    with pytest.raises(UsageError, match="sequence of 2"):
        _ = hit.address
    empty = talk.find("words == kite").requery_seq(1, ignore_out_of_bounds=True)[0]
    assert empty.label is None
    with pytest.raises(UsageError, match="empty"):
        empty.audio()


def test_tiers_of_one_name_are_addressed_by_position(tmp_path):
    tiers = tuple(Tier("notes", "interval", labels, (0.0, 1.0), (1.0, 2.0)) for labels in (("x", "y"), ("y", "x")))
    tierwork.write(Annotation(tiers), tmp_path / "a.TextGrid")
    assert [hit.address for hit in tierwork.open(tmp_path).find("notes == x")] == [(0, 0), (1, 1)]


def test_a_word_of_running_text_has_no_address(tmp_path):
    wav(tmp_path / "a.wav")
    put(tmp_path / "a.txt", "red kite")
    with pytest.raises(UsageError, match="search the tier that holds the text"):
        _ = tierwork.open(tmp_path).find("words == kite")[0].address


def test_the_audio_of_a_hit(tmp_path):
    bits(tmp_path)
    hit = tierwork.open(tmp_path).find("phones == j")[0]
    assert hit.address == ("SAP", 1)
    samples, rate = hit.audio(dtype="int16")
    assert (rate, samples.tolist()) == (8000, ramp(800, 800).tolist())
    assert hit.audio(padding=0.2, channel=1, dtype="int16")[0].tolist() == ramp(3200, 1000).tolist()


def test_the_audio_is_that_of_the_speakers_channel(tmp_path):
    wav(tmp_path / "call.wav", 2, channels=2)
    put(tmp_path / "call.stm", "call A Ann 0 1 red\ncall B Bo 0 1 blue\n")
    hits = tierwork.open(tmp_path).find("utterances =~ .")
    assert {hit.speaker: hit.audio(dtype="int16")[0][0] for hit in hits} == {"Ann": 0, "Bo": 1000}


@pytest.mark.full
@pytest.mark.parametrize("layout", ["bits-us", "taxi", "voa-czech"])
def test_every_address_in_the_demo_leads_to_the_hits_item(miniatures, layout):
    corpus = tierwork.open(miniatures[layout])
    annotations = {recording.id: recording.annotation for recording in corpus}
    hits = [*corpus.find("words =~ .").add("item.verbatim")]
    assert hits
    for hit in hits:
        name, item = hit.address
        assert annotations[hit.recording].tier(name).labels[item] == hit["item.verbatim"]


@pytest.mark.parametrize("query", ["Text == kite", "words == kite"])
def test_a_hit_names_the_attribute_that_holds_its_text(tmp_path, query):
    labels = [{"name": "Word", "value": "C"}, {"name": "Text", "value": "kite"}]
    item = {"id": 1, "sampleStart": 0, "sampleDur": 799, "labels": labels}
    levels = [{"name": "Word", "type": "SEGMENT", "items": [item]}]
    bundle = {"name": "a", "annotates": "a.wav", "sampleRate": 8000, "levels": levels, "links": []}
    put(tmp_path / "a_annot.json", json.dumps(bundle))
    hit = tierwork.open(tmp_path).find(query)[0]
    assert (hit.address, hit.attribute) == (("Word", 0), "Text")
