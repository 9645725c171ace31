"""Filters, windows, splits and the ledger."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from kit import codes, gap, grid, put, report, sphere, utf, wav

import tierwork
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.export.cutting.windows import pack_into_windows
from tierwork.export.ledger import ledger_of
from tierwork.export.splits import distribute
from tierwork.export.table.columns import columns_of
from tierwork.export.table.plan import ExportPlan, Reason, Segment
from tierwork.export.table.plans import PlanTable

STORED = Path(__file__).parents[1] / "stored"
HERS, HIS = "jedna dvě tři čtyři pět", "šest sedm osm devět"


@pytest.mark.parametrize(
    ("options", "said", "dropped"),
    [
        ({}, f"{HERS} {HIS}", {}),
        ({"speaker": "hlas č"}, HERS, {"other speakers": 9000}),
        ({"attribute": "sex=male"}, HIS, {"other attributes": 5500}),
        ({"attribute": {"speaker.sex": ["female", "male"], "language": "cs"}}, f"{HERS} {HIS}", {}),
        ({"query": "words == dvě | osm"}, "dvě osm", {"no hit of the query": 7500}),
        ({"query": "[words == dvě -> words == tři]"}, "dvě tři", {"no hit of the query": 12000}),
        ({"query": "turn == sp1_0209"}, HIS, {"no hit of the query": 5500}),
        ({"unclear": "drop"}, f"{HERS} šest osm devět", {"unclear speech": 1000}),
        ({"min_duration": 1.5, "max_duration": 1.5}, "tři pět", {"too short": 5500, "too long": 6000}),
    ],
)
def test_filters_and_their_ledger(training_set, news, options, said, dropped):
    found, result = training_set(news, **options)
    assert " ".join(row["text"] for row in found) == said
    assert result.ledger.dropped == {"nontrans sections": 1500, "between utterances": 4000, **dropped}
    assert (result.ledger.total, result.ledger.exported) == (20000, 14500 - sum(dropped.values()))
    assert sum(soundfile.info(row["folder"] / row["file_name"]).frames for row in found) == 8 * result.ledger.exported


def test_an_utterance_keeps_its_id_under_any_filter(training_set, news):
    everything = {row["id"]: row["text"] for row in training_set(news)[0]}
    assert {row["id"]: row["text"] for row in training_set(news, speaker="sp1_0209")[0]}.items() < everything.items()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speaker": "Hlas"}, "Hlas Č"),
        ({"attribute": "sexx=male"}, "speaker.sex"),
        ({"attribute": "sex=mal"}, "male"),
        ({"attribute": "sex"}, "NAME=VALUE"),
        ({"query": "words == nula"}, "finds nothing"),
        ({"min_duration": 7}, "too short: 14.5 s"),
        ({"min_duration": 2, "max_duration": 1}, "shortest"),
        ({"window": float("nan")}, "above 0"),
        ({"window": 30, "to": "textgrid"}, "whole recordings"),
        ({"split": "80,20"}, "80,10,10"),
        ({"split": "80,10,10"}, "from 2 speakers"),
        ({"rate": 16}, "Hz"),
        ({"audio_format": "mp3", "to": "kaldi"}, "takes audio as wav"),
    ],
)
def test_a_choice_that_cannot_be_meant_is_refused(news, tmp_path, options, message):
    with pytest.raises(tierwork.TierworkError, match=message):
        tierwork.open(news).export(tmp_path / "out", **{"to": "nemo", **options})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "options", [{"speaker": "1002"}, {"query": "speaker.id == 1002 & words =~ .*"}, {"attribute": "speaker=1002"}]
)
def test_filters_choose_whole_recordings_for_textgrids(miniatures, tmp_path, options):
    corpus = tierwork.open(miniatures["bits-us"])
    corpus.export(tmp_path, to="textgrid", **options)
    assert {path.stem for path in tmp_path.glob("*.wav")} == {each.id for each in corpus if each.speaker == "1002"}


def test_windows_end_at_interruptions_speakers_and_the_limit(training_set, news):
    found, result = training_set(news, window=3.5)
    assert [(row["start"], row["end"], row["text"]) for row in found] == [
        (1, 4.5, "jedna dvě tři"),
        (4.5, 5, "čtyři"),
        (5.5, 7, "pět"),
        (7, 9, "šest sedm"),
        (15, 16, "devět"),
    ]
    assert found[3]["segments"] == [{"start": 0, "end": 1, "text": "šest"}, {"start": 1, "end": 2, "text": "sedm"}]
    assert result.ledger.dropped["longer than the window"] == 6000


def test_no_window_holds_a_dropped_utterance(training_set, news):
    found, _ = training_set(news, window=30, unclear="drop")
    assert [row["text"] for row in found] == ["jedna dvě tři čtyři", "pět", "šest", "osm devět"]


@pytest.mark.parametrize(
    "middle",
    [
        report(1, 3, ["dvě"]) + gap(2, 2.5),
        report(1, 3, ["dvě", "<!--prior signal interrupted -->", "tři"]),
    ],
)
def test_an_utterance_across_an_interruption_is_in_no_window(training_set, tmp_path, middle):
    sphere(tmp_path / "voa/voa_cze_19990209.sph", 4)
    utf(tmp_path / "voa/voa_cze_19990209.utf", report(0, 1, ["jedna"]) + middle + report(3, 4, ["čtyři"]))
    found, result = training_set(tmp_path / "voa", window=30)
    assert [row["text"] for row in found] == ["jedna", "čtyři"]
    assert result.ledger.dropped == {"across an interruption": 2000}


def test_timed_words_are_cut_at_their_longest_pause(training_set, tmp_path):
    wav(tmp_path / "own/a.wav", 6)
    grid(tmp_path / "own/a.TextGrid", {"words": [(0.5, 1, "a"), (1.1, 2, "b"), (3, 4, "c"), (4.2, 5.5, "d")]}, 6)
    found, _ = training_set(tmp_path / "own", window=3)
    assert [(row["start"], row["end"], row["text"]) for row in found] == [(0.5, 2, "a b"), (3, 5.5, "c d")]


SPANS = st.tuples(st.integers(0, 50), st.integers(1, 10)).map(lambda pair: (pair[0], sum(pair)))
UTTERANCES = st.lists(st.tuples(SPANS, st.sampled_from("AB"), st.sampled_from([None, None, Reason.UNCLEAR])))


@given(UTTERANCES, st.lists(SPANS, max_size=2), st.integers(1, 30))
def test_windows_and_ledger_agree_with_a_count_of_seconds(utterances, nontrans, limit):
    segments = [Segment(*span, "x", speaker, dropped=fate) for span, speaker, fate in utterances]
    recording = RecordingFiles("a", {})
    plan = ExportPlan(
        recording, 8000, 480_000, sorted(segments, key=lambda each: (each.start, each.end)), nontrans=nontrans
    )
    plan.segments = pack_into_windows(plan, limit)
    assert sum(len(each.parts) or 1 for each in plan.segments) == len(utterances)
    assert all(each.seconds <= limit for each in plan.kept)
    heard = {second for each in plan.kept for second in range(each.start, each.end)}
    assert not heard & {second for span in nontrans for second in range(*span)}
    ledger = ledger_of(
        PlanTable([SimpleNamespace(opened=SimpleNamespace(by_position=lambda: [recording]))], [columns_of([plan])])
    )
    assert (ledger.exported, sum(ledger.dropped.values())) == (1000 * len(heard), 1000 * (60 - len(heard)))


@pytest.fixture
def crowd(tmp_path):
    for speaker in range(20):
        for take in "ab":
            wav(tmp_path / f"crowd/s{speaker}/{take}.wav", 0.1)
            put(tmp_path / f"crowd/s{speaker}/{take}.txt", "yes")
    return tmp_path / "crowd"


def test_splits_share_no_speaker_and_follow_the_seed(training_set, crowd):
    def homes(seed):
        found, result = training_set(crowd, split=(80, 10, 10), seed=seed)
        assert (result.ledger.splits, codes(result)) == ({"train": 3200, "dev": 400, "test": 400}, ["EXP021"])
        return {(row["speaker"], row["folder"].name) for row in found}

    first = homes(1)
    assert len(first) == 20
    assert first == homes(1) != homes(2)


@given(st.lists(st.floats(0.01, 1000), min_size=3, max_size=30), st.integers())
def test_no_split_is_left_empty(lengths, seed):
    voices = {(str(number), ""): length for number, length in enumerate(lengths)}
    homes = distribute(voices, {"train": 0.5, "dev": 0.3, "test": 0.2}, seed)
    assert (homes.keys(), set(homes.values())) == (voices.keys(), {"train", "dev", "test"})


@pytest.mark.parametrize(("layout", "words"), [("voa-czech", "one recording only"), ("taxi", "session and role")])
def test_splits_warn_where_identity_is_not_known(training_set, miniatures, layout, words):
    _, result = training_set(miniatures[layout], split="60,20,20")
    assert [words in each.message for each in result.findings if each.code == "EXP004"] == [True]


def test_one_local_id_in_two_broadcasts_is_two_speakers(training_set, news):
    for path in list(news.iterdir()):
        shutil.copy(path, path.with_stem("voa_cze_20000209"))
    speakers = {row["speaker"] for row in training_set(news)[0]}
    assert speakers == {"Hlas Č", "voa_cze_19990209/sp1_0209", "voa_cze_20000209/sp1_0209"}


@pytest.mark.parametrize("rate", [16000, 22050, 4000])
def test_a_resampled_clip_is_a_piece_of_the_whole_resampled(training_set, tmp_path, rate):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 16000)
    soundfile.write(put(tmp_path / "own/a.wav", b""), noise, 8000, "PCM_16")
    grid(tmp_path / "own/a.TextGrid", {"utterances": [(0, 0.2, "a"), (0.701, 1.303, "b"), (1.5, 2, "c")]}, 2)
    whole = soxr.resample(soundfile.read(tmp_path / "own/a.wav")[0], 8000, rate)
    for row in training_set(tmp_path / "own", rate=rate, audio_format="FLAC")[0]:
        clip, its_rate = soundfile.read(row["folder"] / row["file_name"])
        assert (row["file_name"][-5:], its_rate) == (".flac", rate)
        assert clip == pytest.approx(whole[round(row["start"] * rate) : round(row["end"] * rate)], abs=2**-15)


def test_the_ledger_is_printed_and_saved(run, news, tmp_path):
    shown = run("export", news, "--to", "nemo", "-o", "out", "--unclear", "drop").out
    assert ["unclear", "speech", "0:00:01.000", "5.0%"] in [line.split() for line in shown.splitlines()]
    stored = tmp_path.joinpath("out/ledger.json").read_bytes()
    assert json.loads(stored) == json.loads((STORED / "ledger-2.json").read_bytes())


def test_the_ledger_has_all_that_its_first_version_had():
    first, second = (json.loads((STORED / f"ledger-{version}.json").read_bytes()) for version in (1, 2))
    assert first.pop("options").items() <= second["options"].items()
    assert (first | {"version": 2}).items() <= second.items()


def test_a_window_has_a_translation_only_of_all_its_text(training_set, tmp_path):
    wav(tmp_path / "own/a.wav", 4)
    said = [(0, 1, "ja"), (1, 2, "nein"), (2, 3, "doch"), (3, 4, "gut")]
    grid(
        tmp_path / "own/a.TextGrid",
        {"utterances": said, "translation": [(0, 1, "yes"), (1, 2, "no"), (3, 4, "good")]},
        4,
    )
    found, result = training_set(tmp_path / "own", window=2)
    assert [(row["text"], row["translation"]) for row in found] == [("ja nein", "yes no"), ("doch gut", "")]
    assert [(loss.kind, loss.count) for loss in result.losses] == [("attributes", 1)]


def test_a_query_tells_overlapping_speakers_apart(training_set, awkward):
    found, _ = training_set(awkward, query="words == kite")
    assert [(row["speaker"], row["text"]) for row in found] == [("Bob", "kite")]
