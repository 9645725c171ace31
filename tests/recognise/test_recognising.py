"""Recognising with a stand-in: what is written, under whose name, and what happens when things go wrong."""

import numpy as np
import pytest
from kit import codes, grid, put

import tierwork
from tierwork.recognise import timing
from tierwork.recognise.whisper import HeardWord

pytestmark = pytest.mark.usefixtures("stand_in")

FIRST, SECOND = "The red kite flew.", "Who saw it?"


@pytest.fixture(autouse=True)
def _no_aligner(monkeypatch, request):
    """Tones have no phones, and the aligner takes a second to start."""

    def refuse(*arguments, **options):
        raise tierwork.UsageError("tones")

    if "full" not in request.keywords:
        monkeypatch.setattr(timing, "plan_alignment", refuse)


def said(run, role="utterances", more=""):
    hits = run("find", f"{role} =~ .{more}", "audio", "--overlay", "draft", "--json").json
    return [(hit["speaker"], hit["label"]) for hit in sorted(hits, key=lambda hit: (hit["recording"], hit["start"]))]


def recognise(run, *flags, status=0):
    return run("recognise", "audio", "-o", "draft", "--language", "yo", "--json", *flags, status=status)


@pytest.mark.parametrize(("name", "rate"), [("a.wav", 16000), ("a.flac", 44100), ("a.wav", 8000)])
def test_sentences_become_utterances_with_words(run, save, spoken, name, rate):
    save(name, spoken(50, (1, f"{FIRST} {SECOND}"), (45, "Mr. Lee did, perhaps."), rate=rate), rate=rate)
    report = recognise(run).json
    assert said(run) == [(None, FIRST), (None, SECOND), (None, "Mr. Lee did, perhaps.")]
    assert said(run, more=" & item.automatic == true") == said(run)
    assert said(run, "words", " & item.confidence < 0.5") == [(None, "kite"), (None, "perhaps")]
    (lee,) = run("find", "words == Lee", "audio", "--overlay", "draft", "--json").json
    assert (lee["start"], lee["end"]) == pytest.approx((45.31, 45.61), abs=0.02)
    assert (report["counts"]["words"], report["counts"]["doubtful"]) == (11, 2)
    assert [finding["code"] for finding in report["findings"]] == ["ASR014"]


def test_the_manual(manual, monkeypatch, stand_in):
    monkeypatch.setattr(stand_in, "speech_probabilities", lambda self, samples: np.ones(len(samples) // 512))
    monkeypatch.setattr(stand_in, "words", lambda *arguments: [HeardWord(" kite", 1, 2, 0.2)])
    recognised, found, compared = manual("guides/recognise.md")
    assert "Recognised" in recognised.out
    assert "kite" in found.out
    assert "differ most" in compared.out


def test_an_export_has_the_punctuation(run, save, spoken):
    save("a.wav", spoken(6, (1, f"{FIRST} {SECOND}")))
    recognise(run)
    run("export", "audio", "--overlay", "draft", "--to", "kaldi", "--text", "plain", "-o", "out")
    with open("out/text") as text:
        assert [line.strip().split(" ", 1)[1] for line in text] == [FIRST, SECOND]


def test_no_word_is_lost_between_windows(run, save, spoken):
    text = " ".join(np.random.default_rng(0).choice(["red", "kite", "saw", "Lee"], 250))
    save("a.wav", spoken(140, (45, text)))
    recognise(run)
    assert [word for _, word in said(run, "words")] == text.split()


def test_silence_and_noise_give_no_words(run, save):
    save("noise.wav", np.random.default_rng(0).normal(0, 0.1, 48000))
    save("silence.wav", np.zeros(48000), np.zeros(48000))
    save("click.wav", np.ones(3), np.zeros(3))
    report = recognise(run).json
    assert (report["counts"]["recordings"], report["counts"]["words"]) == (3, 0)
    assert "ASR010" in [finding["code"] for finding in report["findings"]]
    assert not any(tierwork.read("draft/noise.TextGrid").tier("words").labels)


@pytest.fixture
def sides(spoken):
    return spoken(14, (1, FIRST), (8, FIRST), seed=1), spoken(14, (4, SECOND), (8.9, SECOND), seed=2)


@pytest.mark.parametrize(("crosstalk", "gain"), [(0, 1), (0.1, 1), (0.2, 0.1)])
def test_each_side_has_its_own_words(run, save, sides, crosstalk, gain):
    one, other = sides
    save("call.wav", one + crosstalk * np.roll(other, 50), gain * (other + crosstalk * np.roll(one, 50)))
    recognise(run)
    assert said(run) == [
        ("speaker_0", FIRST),
        ("speaker_1", SECOND),
        ("speaker_0", FIRST),
        ("speaker_1", SECOND),
    ]


def test_the_user_names_the_sides_or_chooses_one(run, save, sides):
    save("call.wav", *sides)
    recognise(run, "--channel", "Bo=1", "--channel", "Ann=0")
    assert said(run)[:2] == [("Ann", FIRST), ("Bo", SECOND)]
    recognise(run, "--channel", "0", "--overwrite")
    assert said(run) == [(None, FIRST), (None, FIRST)]


def test_sides_keep_the_names_that_the_corpus_gives(run, save, sides):
    audio = save("call.wav", *sides)
    grid(
        audio / "call.TextGrid", {"Bo - utterances": [(4, 5.1, "who is it")], "Ann - utterances": [(1, 2.4, "a b")]}, 14
    )
    recognise(run)
    assert said(run)[:2] == [("Ann", FIRST), ("Bo", SECOND)]


def test_ordinary_stereo_is_heard_once(run, save, spoken):
    both = spoken(8, (1, FIRST), (4, SECOND))
    save("a.wav", both, 0.4 * np.roll(both, 20))
    recognise(run)
    assert said(run) == [(None, FIRST), (None, SECOND)]


def test_an_rttm_gives_the_speakers(run, save, spoken):
    audio = save("a.wav", spoken(12, (1, f"{FIRST} {SECOND}"), (5, "The red kite Lee saw it?"), (10, "perhaps.")))
    turns = [("Ann", 1, 1.2), ("Bo", 2.2, 1.3), ("Ann", 5, 0.8), ("Bo", 5.9, 1.3)]  # The first change is early.
    put(audio / "a.rttm", "".join(f"SPEAKER a 1 {at} {n} <NA> <NA> {who} <NA> <NA>\n" for who, at, n in turns))
    recognise(run)
    assert said(run) == [
        ("Ann", FIRST),
        ("Bo", SECOND),
        ("Ann", "The red"),
        ("Bo", "kite Lee saw it?"),
        (None, "perhaps."),
    ]


def test_an_interrupted_run_goes_on_within_a_recording(tmp_path, save, spoken, stand_in, monkeypatch):
    corpus = tierwork.open(save("a.wav", spoken(80, (1, " ".join([FIRST] * 50)))))
    corpus.recognise(tmp_path / "whole", language="yo")
    monkeypatch.setattr("tierwork.base.parallel._BATCH_SECONDS", 0)  # As with a real model, a window is a batch.
    calls, words = [], stand_in.words

    def interrupted_once(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return words(*arguments)

    monkeypatch.setattr(stand_in, "words", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        corpus.recognise(tmp_path / "parts", language="yo")
    assert [path.name for path in (tmp_path / "parts").iterdir()] == [".unfinished"]
    monkeypatch.setattr(stand_in, "speech_probabilities", None)
    assert corpus.recognise(tmp_path / "parts", language="yo").counts["resumed"] == 2
    whole, parts = ({p.name: p.read_bytes() for p in (tmp_path / name).iterdir()} for name in ("whole", "parts"))
    assert parts == whole


def test_a_changed_recording_is_not_resumed(tmp_path, save, spoken, monkeypatch):
    audio = save("a.wav", spoken(4, (1, FIRST)))
    with monkeypatch.context() as patch:
        patch.setattr(timing, "plan_alignment", None)
        with pytest.raises(TypeError):
            tierwork.open(audio).recognise(tmp_path / "out", language="yo")
    save("a.wav", spoken(4, (1, "Who saw Lee flew.")))
    assert tierwork.open(audio).recognise(tmp_path / "out", language="yo").counts["resumed"] == 0
    assert "Who saw Lee flew." in tierwork.read(tmp_path / "out/a.TextGrid").tier("utterances").labels


def test_a_bad_file_stops_no_other(run, save, spoken):
    put(save("a.wav", spoken(4, (1, FIRST))) / "b.wav", b"RIFF")
    report = recognise(run, status=1).json
    assert {finding["recording"] for finding in report["findings"] if finding["severity"] == "error"} == {"b"}
    assert said(run) == [(None, FIRST)]


def test_languages(run, tmp_path, save, spoken):
    save("a_de.wav", spoken(4, (1, FIRST)))
    audio = save("b_xh.wav", spoken(4, (1, FIRST)))
    assert (
        "has no language 'xh'; it has de en yo" in run("recognise", audio, "-o", "x", "--language", "xh", status=2).err
    )
    assert not (tmp_path / "x").exists()
    stated = tierwork.open(audio, pattern="{take}_{language}").recognise("stated")
    assert (stated.languages, "ASR011" in codes(stated)) == ({"a_de": "de"}, True)
    detected = tierwork.open(audio).recognise("detected")
    assert (detected.languages, "ASR012" in codes(detected)) == ({"a_de": "en", "b_xh": "en"}, True)


def test_nothing_is_replaced_unasked(run, save, spoken):
    save("a.wav", spoken(4, (1, FIRST)))
    recognise(run)
    assert "--overwrite" in recognise(run, status=2).err
    assert "inside the corpus" in run("recognise", "audio", "-o", "audio/draft", status=2).err
    recognise(run, "--overlay", "draft", "--overwrite", status=2)


def test_diff_ranks_the_transcripts_by_their_distance(run, save, spoken):
    for name, text in (("right", "the red kite flew"), ("near", "the red kit flew"), ("other", "good morning")):
        put(save(f"{name}.wav", spoken(4, (1, FIRST))) / f"{name}.txt", text)
    put(save("silent.wav", spoken(4)) / "silent.txt", "hello")
    recognise(run)
    ranking = run("diff", "audio", "draft", "--json").json["word_errors"]["ranking"]
    assert [(each["recording"], each["distance"]) for each in ranking] == [
        ("other", 1),
        ("silent", 1),
        ("near", 0.25),
        ("right", 0),
    ]
    assert "Recordings whose words differ most" in run("diff", "audio", "draft").out


@pytest.mark.full
def test_words_that_cannot_be_pronounced_are_still_written(run, save, spoken):
    save("a.wav", spoken(6, (1, f"{FIRST} ქარი")))
    (finding,) = recognise(run).json["findings"]
    assert finding["code"] == "ASR014"
    assert "--lexicon" in finding["message"]
    assert [word for _, word in said(run, "words")] == ["The", "red", "kite", "flew", "ქარი"]


@pytest.mark.full
def test_a_cluster_gives_the_same_files(tmp_path, save, spoken, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("tierwork.base.parallel._BATCH_SECONDS", 0)
    corpus = tierwork.open(save("a.wav", spoken(160, (1, " ".join([FIRST] * 100)))))
    corpus.recognise(tmp_path / "here", language="yo")
    options = {"n_workers": 1, "processes": False, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(**options) as dask, tierwork.cluster(dask.scheduler_address):
        corpus.recognise(tmp_path / "there", language="yo")
        assert dask.scheduler.n_tasks > 1
    assert (tmp_path / "there/a.TextGrid").read_bytes() == (tmp_path / "here/a.TextGrid").read_bytes()
