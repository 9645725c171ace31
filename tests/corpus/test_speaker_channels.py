"""Which channel each speaker is on, in generated conversations, and that every task takes it."""

import gzip
import json

import numpy as np
import pytest
import soundfile
from kit import codes, grid, put

import tierwork
from tierwork.audio.handle import AudioFile
from tierwork.corpus.opened import open_corpus
from tierwork.corpus.speaker_channels import SpeakerChannels

RATE = 8000
NAMES = ("Ann", "Bo", "Cy")


def converse(folder, gains, seed=0, *, overlap=0.3, hiss=1e-4, suffix="wav"):
    """Write a conversation. `gains` has a row for each speaker, with their gain on each channel.

    Returns the turns of each speaker, and the samples as they were stored.
    """
    random = np.random.default_rng(seed)
    gains = np.array(gains, float)
    turns, time = {name: [] for name in NAMES[: len(gains)]}, 0.3
    for number in range(4 * len(gains)):
        own = turns[NAMES[number % len(gains)]]
        start = max(time, own[-1][1] if own else 0)
        own.append((round(start, 2), round(start + random.uniform(0.8, 2), 2), f"this is turn {number}"))
        time = own[-1][1] + (-overlap if number % 3 == 1 else 0.3)
    frames = round((time + 1) * RATE)
    voices = np.zeros((frames, len(gains)))
    for column, own in enumerate(turns.values()):
        for start, end, _ in own:
            times = np.arange(round(start * RATE), round(end * RATE))
            syllables = np.sin(times / RATE * random.uniform(9, 16)) ** 2
            voices[times, column] = random.uniform(0.05, 0.1) * syllables * random.normal(size=len(times))
    path = put(folder / f"talk.{suffix}", b"")
    soundfile.write(path, voices @ gains + hiss * random.normal(size=(frames, gains.shape[1])), RATE)
    grid(folder / "talk.TextGrid", {f"{name} - utterances": own for name, own in turns.items()}, frames / RATE)
    return turns, soundfile.read(path)[0]


def told(folder, option=None, **opening):
    channels = SpeakerChannels(open_corpus([folder], **opening).reader("talk"), option)
    speakers = [name for name in NAMES if name in (folder / "talk.TextGrid").read_text()]
    return [channels.of(name) for name in speakers], channels.untold


MICROPHONES = {
    "no crosstalk": ([[0, 1], [1, 0]], [1, 0]),
    "much crosstalk": ([[1, 0.5], [0.5, 1]], [0, 1]),
    "louder on the other's microphone than on her own": ([[1, 0.01], [0.2, 0.05]], [0, 1]),
    "a quiet speaker": ([[0.15, 1], [0.1, 0.015]], [1, 0]),
    "three microphones": ([[0.2, 0.05, 1], [1, 0.05, 0.2], [0.2, 0.25, 0.2]], [2, 0, 1]),
    "two people at one microphone": ([[1, 0.001], [0.15, 1], [0.5, 0.12]], [0, 1, 0]),
    "two lapels and the room": ([[1, 0.1, 0.8], [0.1, 1, 0.8]], [0, 1]),
    "an unused input": ([[0, 1, 0.1], [0, 0.1, 1]], [1, 2]),
    "both on the right, and hiss on the left": ([[0, 1], [0, 0.1]], [1, 1]),
    "both on the left, and a trace on the right": ([[1, 0.003], [0.2, 0.0006]], [0, 0]),
    "one speaker": ([[0.1, 1]], [1]),
    "one speaker in ordinary stereo": ([[1, 0.6]], ["mix"]),
    "two speakers in ordinary stereo": ([[1, 0.85], [0.85, 1]], ["mix", "mix"]),
    "opposite phase": ([[0.7, -1], [0.7, -1]], [1, 1]),
}


@pytest.mark.parametrize("case", MICROPHONES)
def test_the_levels_tell_each_speakers_channel(tmp_path, case):
    gains, expected = MICROPHONES[case]
    for seed in range(3):
        converse(tmp_path, gains, seed)
        assert told(tmp_path)[0] == expected


@pytest.mark.parametrize("seed", range(12))
def test_any_gains_and_crosstalk_give_each_their_own_channel(tmp_path, seed):
    random = np.random.default_rng(seed)
    number = random.integers(2, 4)
    own = random.permutation(number)
    gains = random.uniform(0.3, 1, (number, number)) * random.uniform(0, 0.35)
    gains[range(number), own] = 1
    gains *= random.uniform(0.3, 1, (number, 1)) * 10 ** random.uniform(-1.2, 0, number)
    converse(tmp_path, gains, seed, overlap=random.uniform(0, 0.7), hiss=3e-5)
    assert told(tmp_path) == (own.tolist(), ())


def test_compressed_audio_gives_the_same_answer(tmp_path):
    converse(tmp_path, [[0.1, 1], [1, 0.1]], suffix="mp3")
    assert told(tmp_path) == ([1, 0], ())


def test_two_people_under_one_name_are_mixed(tmp_path):
    turns, samples = converse(tmp_path, [[1, 0], [0, 1]], overlap=0)
    grid(tmp_path / "talk.TextGrid", {"Ann - utterances": sorted(turns["Ann"] + turns["Bo"][:1])}, len(samples) / RATE)
    assert told(tmp_path)[0] == ["mix"]


def test_the_whole_recording_keeps_someone_who_is_not_transcribed(tmp_path):
    turns, samples = converse(tmp_path, [[0, 1], [1, 0]])
    grid(tmp_path / "talk.TextGrid", {"Ann - utterances": turns["Ann"]}, len(samples) / RATE)
    assert told(tmp_path)[0] == [1]
    assert np.allclose(tierwork.open(tmp_path)["talk"].audio()[0], samples.mean(axis=1), atol=2**-15)


def test_an_overlay_does_not_change_the_answer(tmp_path):
    turns, _ = converse(tmp_path / "in", [[0.1, 1], [1, 0.1]])
    swapped = {"Ann - words": [(*turns["Bo"][0][:2], "this")], "Bo - words": [(*turns["Ann"][0][:2], "this")]}
    grid(tmp_path / "aligned/talk.TextGrid", swapped, 20)
    assert told(tmp_path / "in", overlay=[tmp_path / "aligned"]) == ([1, 0], ())


def test_the_users_choice_wins(tmp_path, run):
    converse(tmp_path / "in", [[0.1, 1], [1, 0.1]])
    assert told(tmp_path / "in", {"ann": 0})[0] == [0, 0]
    assert told(tmp_path / "in", ["mix", "Bo = 1"])[0] == ["mix", 1]
    export = ("export", tmp_path / "in", "--to", "nemo", "-o", tmp_path / "out", "--channel")
    assert "no speaker 'Anne'; choose from Ann, Bo" in run(*export, "Anne=1", status=2).err
    assert "two channels are given for everyone" in run(*export, "0", "--channel", "1", status=2).err
    assert "no channel 'left'" in run(*export, "Ann=left", status=2).err


def test_manifests_of_mono_audio_decode_nothing(tmp_path, monkeypatch):
    converse(tmp_path / "in", [[1], [1]])
    firsts, blocks = [], AudioFile.blocks
    monkeypatch.setattr(AudioFile, "blocks", lambda self, *given: firsts.append(given[0]) or blocks(self, *given))
    tierwork.open(tmp_path / "in").export(tmp_path / "out", to="lhotse")
    assert firsts == []


def lines(path):
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    return [json.loads(line) if line.startswith("{") else line.split() for line in text.splitlines()]


def cut(path, start, end, column=0):
    return soundfile.read(path, always_2d=True)[0][round(float(start) * RATE) : round(float(end) * RATE), column]


def exported(folder, target):
    """Each utterance's speaker, start and samples, as the target's own programs would read them."""
    if target == "huggingface":
        for row in lines(folder / "metadata.jsonl"):
            yield row["speaker"], row["start"], soundfile.read(folder / row["file_name"])[0]
    elif target == "nemo":
        for row in lines(folder / "manifest.json"):
            yield row["speaker"], row["start"], soundfile.read(row["audio_filepath"])[0]
    elif target == "lhotse":
        files = {row["id"]: row["sources"][0]["source"] for row in lines(folder / "recordings.jsonl.gz")}
        for row in lines(folder / "supervisions.jsonl.gz"):
            start = row["start"]
            yield row["speaker"], start, cut(files[row["recording_id"]], start, start + row["duration"])
    elif target == "kaldi":
        files, speakers = dict(lines(folder / "wav.scp")), dict(lines(folder / "utt2spk"))
        for id, file, start, end in lines(folder / "segments"):
            yield speakers[id], float(start), cut(files[file], start, end)
    elif target == "stm":
        for file, _, speaker, start, end, *_ in lines(folder / "reference.stm"):
            if speaker in NAMES:
                yield speaker, float(start), cut(folder / f"audio/{file}.wav", start, end)
    else:
        tiers = tierwork.read(folder / "talk.TextGrid").tiers
        is_stereo = soundfile.info(folder / "talk.wav").channels == 2
        for position, tier in enumerate(tiers):
            column = int(is_stereo and position >= len(tiers) / 2)
            for item in (item for item in tier if item.label):
                yield tier.name, item.start, cut(folder / "talk.wav", item.start, item.end, column)


TARGETS = ("huggingface", "nemo", "lhotse", "kaldi", "stm", "mfa")


def assert_cut_from(found, turns, samples, channels):
    found = {(speaker, start): clip for speaker, start, clip in found}
    assert sorted(found) == sorted((name, start) for name in channels for start, *_ in turns[name])
    for name, channel in channels.items():
        for start, end, _ in turns[name]:
            assert np.array_equal(found[name, start], samples[round(start * RATE) : round(end * RATE), channel])


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_has_each_turn_on_its_speakers_channel(tmp_path, target):
    turns, samples = converse(tmp_path / "in", [[0.1, 1], [1, 0.1], [0.1, 0.7]])
    report = tierwork.open(tmp_path / "in").export(tmp_path / "out", to=target)
    assert codes(report) == []
    assert_cut_from(exported(tmp_path / "out", target), turns, samples, {"Ann": 1, "Bo": 0, "Cy": 1})


@pytest.mark.parametrize("target", TARGETS)
def test_text_over_silence_is_left_out_and_accounted_for(tmp_path, target):
    turns, samples = converse(tmp_path / "in", [[1, 0], [0, 1]], overlap=0, hiss=0)
    report = tierwork.open(tmp_path / "in").export(tmp_path / "out", to=target, channel=0)
    assert_cut_from(exported(tmp_path / "out", target), turns, samples, {"Ann": 0})
    assert codes(report) == ["EXP010"]
    assert report.ledger.dropped["silent audio"] == round(1000 * sum(end - start for start, end, _ in turns["Bo"]))
    assert json.loads((tmp_path / "out/ledger.json").read_text())["options"]["channel"] == 0


@pytest.mark.parametrize("target", ["textgrid", "emudb"])
def test_a_whole_recording_has_everyone_in_it(tmp_path, target):
    _, samples = converse(tmp_path / "in", [[1, 0], [0, 1]])
    tierwork.open(tmp_path / "in").export(tmp_path / "out", to=target)
    (path,) = (tmp_path / "out").rglob("*.wav")
    assert np.allclose(soundfile.read(path)[0], samples.mean(axis=1), atol=2**-15)


def test_a_window_keeps_to_one_channel(tmp_path):
    converse(tmp_path / "in", [[1, 0.5], [0.5, 1]])
    (tmp_path / "in/talk.TextGrid").unlink()
    put(tmp_path / "in/talk.txt", "words")
    put(tmp_path / "in/all.stm", "talk A Ann 0.3 1 one\ntalk A Ann 1 2 two\ntalk B Ann 2 3 three\n")
    tierwork.open(tmp_path / "in").export(tmp_path / "out", to="nemo", window=30)
    assert [row["text"] for row in lines(tmp_path / "out/manifest.json")] == ["one two", "three"]


def test_speakers_whose_channel_cannot_be_told_are_reported_once(tmp_path):
    for name in ("a", "b"):
        converse(tmp_path / "in" / name, [[1, 0.85], [0.85, 1]])
    corpus = tierwork.open(tmp_path / "in")
    (finding,) = corpus.export(tmp_path / "out", to="nemo").findings
    assert (finding.code, "Ann, Bo" in finding.message) == ("EXP009", True)
    assert codes(corpus.export(tmp_path / "mixed", to="nemo", channel="mix")) == []


def test_clips_audio_and_releases_take_the_same_channel(tmp_path):
    turns, samples = converse(tmp_path / "in", [[0.1, 1], [1, 0.1]])
    corpus = tierwork.open(tmp_path / "in")
    hits = corpus.find("utterances =~ .")
    hits.clips(tmp_path / "clips")
    clips = [soundfile.read(path)[0] for path in sorted((tmp_path / "clips").glob("*.wav"))]
    assert_cut_from(
        zip(hits.table["speaker"], hits.table["start"], clips, strict=True), turns, samples, {"Ann": 1, "Bo": 0}
    )

    assert np.array_equal(corpus["talk"].audio(speaker="Ann")[0], samples[:, 1])
    assert np.allclose(corpus["talk"].audio()[0], samples.mean(axis=1), atol=2**-15)

    layout = put(tmp_path / "cut.toml", CUT_LAYOUT)
    corpus.export(tmp_path / "release", to=layout, allow_missing=True)
    released = [soundfile.read(path)[0] for path in (tmp_path / "release").rglob("*.wav")]
    assert sorted(map(bytes, released)) == sorted(map(bytes, clips))


CUT_LAYOUT = """\
version = 1
name = "cut"
id = "{speaker}_{number}"

[[signals]]
match = "{speaker}_{number}.wav"
path = "{speaker}_{number}.wav"

[release]
cut = true
"""


def test_silence_gets_neither_a_clip_nor_values(tmp_path):
    pytest.importorskip("parselmouth")
    converse(tmp_path / "in", [[1, 0], [0, 1]], overlap=0, hiss=1e-5)
    hits = tierwork.open(tmp_path / "in").find("utterances =~ .")
    report = hits.clips(tmp_path / "clips", channel=0)
    assert (report.counts["clips"], codes(report)) == (4, ["EXP010"])
    table = hits.measure("f1", at=50, channel=0).table
    assert set(table.select("speaker", "missing").rows()) == {("Ann", None), ("Bo", "f1_50: silent")}
    assert set(hits.measure("f1", at=50).table.select("speaker", "channel").rows()) == {("Ann", 0), ("Bo", 1)}
    assert hits.measure("f1", channel="mix").settings["channels"] == {"f1": "mix"}


@pytest.mark.parametrize("gains", [[[1, 0], [0, 1]], [[0, 1], [0, 1]]])
def test_a_speaker_who_is_forced_onto_hiss_gets_neither_clips_nor_values(tmp_path, gains):
    pytest.importorskip("parselmouth")
    converse(tmp_path / "in", gains, hiss=1e-3)
    corpus, choice = tierwork.open(tmp_path / "in"), {"Bo": 0}
    report = corpus.export(tmp_path / "out", to="nemo", channel=choice)
    assert (report.counts["utterances"], codes(report)) == (4, ["EXP010"])
    hits = corpus.find("utterances =~ .")
    assert hits.clips(tmp_path / "clips", channel=choice).counts["clips"] == 4
    table = hits.measure("f1", at=50, channel=choice).table
    assert set(table.select("speaker", "missing").rows()) == {("Ann", None), ("Bo", "f1_50: silent")}


def test_a_speaker_who_is_faint_on_the_chosen_channel_is_kept(tmp_path):
    converse(tmp_path / "in", [[1, 0.03], [0.03, 1]], hiss=1e-3)
    assert tierwork.open(tmp_path / "in").export(tmp_path / "out", to="nemo", channel=0).counts["utterances"] == 8


@pytest.mark.parametrize("target", ["nemo", "lhotse"])
def test_a_silent_utterance_costs_no_window(tmp_path, target):
    samples = np.random.default_rng(0).normal(0, 0.1, 5 * RATE)
    samples[2 * RATE : 3 * RATE] = 0
    soundfile.write(put(tmp_path / "in/talk.wav", b""), samples, RATE)
    grid(tmp_path / "in/talk.TextGrid", {"utterances": [(n, n + 1, f"say {n}") for n in range(5)]}, 5)
    report = tierwork.open(tmp_path / "in").export(tmp_path / "out", to=target, window=30)
    assert (report.counts["utterances"], report.counts["seconds"]) == (2, 4)
    assert report.ledger.dropped == {"silent audio": 1000}
