"""Which annotation files a folder pairs with its audio, those about many recordings among them."""

import json

import pytest
import soundfile
from kit import codes, grid, put, rows, wav

import tierwork
from tierwork.corpus.discovery.match_files import Matcher
from tierwork.corpus.discovery.walk import File
from tierwork.corpus.layout.files import shipped
from tierwork.corpus.layout.schema import Annotations
from tierwork.formats import registry

MANY = {
    "ctm": "{} 1 0 0.5 red\n{} 1 0.25 0.5 kite\n",
    "stm": "{} 1 f1 0 0.5 red\n{} 1 m1 0.25 0.75 kite\n",
    "rttm": "SPEAKER {} 1 0 0.5 <NA> <NA> red <NA> <NA>\nSPEAKER {} 1 0.25 0.5 <NA> <NA> kite <NA> <NA>\n",
    "mlf": '#!MLF!#\n"*/{}.lab"\n0 5000000 red\n.\n"*/{}.lab"\n2500000 7500000 kite\n.\n',
}


def times(corpus):
    return {each.id: [row[:2] for tier in each.tiers[:1] for row in rows(tier)] for each in corpus}


def test_every_suffix_that_is_read_is_paired():
    matcher = Matcher(shipped()["folder"])
    for suffix in {suffix for format in registry.formats().values() for suffix in format.suffixes}:
        match = matcher.match(File(f"/c/a{suffix}", f"a{suffix}", "/c"))
        assert match, suffix
        assert (type(match.kind), match.fields["path"]) == (Annotations, "a"), suffix


@pytest.mark.parametrize("suffix", MANY)
def test_each_recording_gets_its_rows(tmp_path, suffix):
    wav(tmp_path / "f1/take 1.wav")
    wav(tmp_path / "m1/b.wav")
    put(tmp_path / f"scoring/all.{suffix}", MANY[suffix].format("take_1", "B"))
    corpus = tierwork.open(tmp_path)
    assert times(corpus) == {"f1/take 1": [(0, 0.5)], "m1/b": [(0.25, 0.75)]}
    assert (corpus.info()["findings"], corpus.info()["left_out"]) == ([], [])


def test_a_name_that_fits_two_recordings_is_settled_by_the_folder_or_reported(tmp_path):
    wav(tmp_path / "f1/a.wav")
    wav(tmp_path / "m1/a.wav")
    put(tmp_path / "m1/words.ctm", "a 1 0 0.5 red\n")
    put(tmp_path / "all.ctm", "a 1 0.5 0.5 kite\n")
    corpus = tierwork.open(tmp_path)
    assert (times(corpus), codes(corpus.info())) == ({"f1/a": [], "m1/a": [(0, 0.5)]}, ["FILE009"])


def test_a_name_without_audio_is_a_recording_whose_id_stays_inside(tmp_path):
    wav(tmp_path / "a.wav")
    put(tmp_path / "all.ctm", MANY["ctm"].format("a", "../b"))
    assert {each.id: each.seconds for each in tierwork.open(tmp_path)} == {"_/b": None, "a": 1}


def test_a_bad_row_is_reported_for_the_recordings_around_it(tmp_path):
    put(tmp_path / "all.ctm", "a 1 0 1 red\na 1 soon 1 hen\nb 1 0 1 kite\nc 1 0 1 tit\n")
    found = {each.id: [(f.code, f.line) for f in each.findings] for each in tierwork.open(tmp_path)}
    assert found == {"a": [("ROW001", 2)], "b": [("ROW001", 2)], "c": []}


def test_labels_in_samples_take_the_rate_of_audio_in_another_folder(tmp_path):
    wav(tmp_path / "wav/a.wav", rate=8000)
    put(tmp_path / "phn/a.phn", "0 4000 h#\n4000 8000 ow\n")
    corpus = tierwork.open(tmp_path)
    assert (times(corpus), codes(corpus.info())) == ({"a": [(0, 0.5), (0.5, 1)]}, [])


CALL = {
    "all.stm": "call A anna 0 0.5 red kite\ncall B bob 0.25 0.75 blue sky\n"
    "call A x 0.5 1 IGNORE_TIME_SEGMENT_IN_SCORING\n",
    "all.ctm": "call A 0 0.25 red\ncall A 0.25 0.25 kite\ncall B 0.25 0.25 blue\ncall B 0.5 0.25 sky\n",
}


def clips(folder, **options):
    """Each row of a training set as its recording, its text and its first sample."""
    tierwork.open(folder / "in").export(folder / "out", to="huggingface", overwrite=True, **options)
    found = map(json.loads, (folder / "out/metadata.jsonl").read_text().splitlines())
    return [
        (r["recording"], r["text"], soundfile.read(folder / "out" / r["file_name"], dtype="int16")[0][0]) for r in found
    ]


@pytest.mark.parametrize("names", [["all.stm"], ["all.stm", "all.ctm"]])
def test_each_side_of_a_call_is_heard_on_its_own_channel(tmp_path, names):
    for name in names:
        put(tmp_path / "in" / name, CALL[name])
    samples = soundfile.read(wav(tmp_path / "in/call.wav", channels=2), dtype="int16")[0]
    assert clips(tmp_path) == [("call-0", "red kite", samples[0, 0]), ("call-1", "blue sky", samples[2000, 1])]

    grid(tmp_path / "in/call.TextGrid", {"notes": [(0, 1, "loud")]})
    assert clips(tmp_path) == [("call", "red kite", samples[0, 0]), ("call", "blue sky", samples[2000, 1])]
    assert clips(tmp_path, channel=1) == [("call", "blue sky", samples[2000, 1])]

    wav(tmp_path / "in/call.wav")
    assert [row[:2] for row in clips(tmp_path)] == [("call", "red kite"), ("call", "blue sky")]
