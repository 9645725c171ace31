"""Lhotse manifests as corpora."""

import gzip
import json

import numpy as np
import pytest
from kit import codes, put, rows, wav

import tierwork

RECORDING = {"id": "r1", "sources": [{"type": "file", "channels": [0], "source": "a.wav"}]}
SAID = {"id": "u1", "recording_id": "r1", "start": 0.1, "duration": 0.7, "text": "red kite", "speaker": "s1"}
WORDS = {"word": [["red", 0.1, 0.2, 0.5], {"symbol": "kite", "start": 0.3, "duration": 0.5}]}


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries).encode()


def make(folder, *supervisions, recording=RECORDING):
    wav(folder / "a.wav")
    put(folder / "recordings.json", json.dumps([recording], indent=2))
    put(folder / "supervisions.jsonl.gz", gzip.compress(lines(*supervisions)))
    return folder


def test_supervisions_with_their_alignments_and_custom_fields(tmp_path):
    corpus = tierwork.open(make(tmp_path, SAID | {"alignment": WORDS, "custom": {"age": 30, "mood": "calm"}}))
    utterances, words = corpus["r1"].tiers
    assert (corpus.layout, corpus["r1"].speaker, corpus["r1"].seconds) == ("lhotse", "s1", 1)
    assert (rows(utterances), rows(words)) == ([(0.1, 0.8, "red kite")], [(0.1, 0.3, "red"), (0.3, 0.8, "kite")])
    assert utterances[0].attrs == {"age": "30", "mood": "calm", "speaker": "s1"}
    assert (corpus.info()["findings"], corpus.info()["left_out"]) == ([], [])


@pytest.mark.parametrize(
    "entry", [{"id": "u2"}, SAID | {"start": "soon"}, SAID | {"start": "nan"}, SAID | {"channel": []}, [1]]
)
def test_a_bad_entry_is_named_with_its_line(tmp_path, entry):
    corpus = tierwork.open(make(tmp_path, SAID, entry))
    assert [(finding["code"], finding["line"]) for finding in corpus.info()["findings"]] == [("ROW001", 2)]
    assert rows(corpus["r1"].tiers[0]) == [(0.1, 0.8, "red kite")]


def test_numbers_as_a_table_library_writes_them(tmp_path):
    corpus = tierwork.open(make(tmp_path, SAID | {"start": "0.1", "channel": 0.0}))
    assert (rows(corpus["r1"].tiers[0]), codes(corpus.info())) == ([(0.1, 0.8, "red kite")], [])


def test_a_packed_file_that_is_cut_short_gives_what_it_has(tmp_path):
    path = make(tmp_path, SAID) / "supervisions.jsonl.gz"
    path.write_bytes(path.read_bytes()[:-6])
    corpus = tierwork.open(tmp_path)
    assert (codes(corpus.info()), len(corpus["r1"].tiers[0])) == (["ROW002"], 1)


@pytest.mark.parametrize(
    "change",
    [{"sources": [{"type": "url", "channels": [0], "source": "a.wav"}]}, {"transforms": [{"name": "Speed"}]}],
)
def test_audio_that_is_not_the_file_as_it_stands_is_not_played(tmp_path, change):
    corpus = tierwork.open(make(tmp_path, SAID, recording=RECORDING | change))
    assert (codes(corpus.info()), corpus["r1"].seconds, len(corpus["r1"].tiers[0])) == (["MAN004"], None, 1)


def test_other_json_makes_no_lhotse_corpus(tmp_path):
    wav(tmp_path / "a.wav")
    put(tmp_path / "settings.json", '{"id": 1, "gain": 3}')
    assert tierwork.open(tmp_path).layout == "folder"


def test_the_manual_s_examples_run(tmp_path, manual):
    make(tmp_path / "manifests", SAID)
    manual("reference/corpora/lhotse.md")
    assert [path.stem for path in (tmp_path / "grids").rglob("*.TextGrid")] == ["r1"]


@pytest.mark.full
@pytest.mark.parametrize("form", ["jsonl.gz", "json", "trimmed", "windows", "kaldi"])
def test_what_lhotse_wrote_has_the_times_and_samples_that_lhotse_reads(tmp_path, form):
    lhotse = pytest.importorskip("lhotse")
    from lhotse.kaldi import export_to_kaldi
    from lhotse.supervision import AlignmentItem

    files = [wav(tmp_path / "audio/solo.wav", 3), wav(tmp_path / "audio/call.wav", 3, offset=9, channels=2)]
    recordings = lhotse.RecordingSet.from_recordings(map(lhotse.Recording.from_file, files))
    words = {"word": [AlignmentItem("černý", 1.25, 0.5), AlignmentItem("kos", 1.75, 0.75)]}
    supervisions = lhotse.SupervisionSet.from_segments(
        [
            lhotse.SupervisionSegment("u1", "solo", 1.25, 1.25, text="černý kos", speaker="s1", alignment=words),
            lhotse.SupervisionSegment("u2", "call", 0.5, 1, channel=0, text="hello", speaker="s2"),
            lhotse.SupervisionSegment("u3", "call", 1.5, 0.25, channel=1, text="yes", speaker="s3"),
        ]
    )
    folder = tmp_path / "manifests"
    folder.mkdir()
    cuts = lhotse.CutSet.from_manifests(recordings, supervisions)
    if form == "kaldi":
        export_to_kaldi(recordings, supervisions, folder)
    elif form == "trimmed":
        cuts.trim_to_supervisions(keep_overlapping=False).to_file(folder / "cuts.jsonl.gz")
    elif form == "windows":
        cuts.cut_into_windows(2).to_file(folder / "cuts.jsonl")
    else:
        recordings.to_file(folder / f"recordings.{form}")
        supervisions.to_file(folder / f"supervisions.{form}")

    corpus = tierwork.open(folder)
    assert {finding["severity"] for finding in corpus.info()["findings"]} == {"note"}
    found = [(recording, item) for recording in corpus for tier in recording.tiers[:1] for item in tier]
    for (recording, item), said in zip(sorted(found, key=lambda f: f[1].speaker), supervisions, strict=True):
        assert (item.start, item.end, item.label, item.speaker) == (said.start, said.end, said.text, said.speaker)
        expected = recordings[said.recording_id].load_audio(said.channel, said.start, said.duration)[0]
        np.testing.assert_array_equal(recording.audio(item.start, item.end)[0], expected)
    if form != "kaldi":
        assert rows(corpus["solo"].tiers[1]) == [(1.25, 1.75, "černý"), (1.75, 2.5, "kos")]
