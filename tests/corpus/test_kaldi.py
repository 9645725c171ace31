"""Kaldi data directories as corpora."""

import os
import random

import pytest
from kit import codes, put, rows, wav

import tierwork
from tierwork.formats.manifests.wav_commands import Decoded, NotPlainError, decoded_by

FILES = {
    "wav.scp": "r1 a.wav\nr2 sox b.wav -t wav - remix 2 |\n",
    "segments": "u2 r1 0.5 -1\nu1 r1 0 0.5\nu3 r2 0.25 0.75\n",
    "text": "u1 red kite\nu2 černý kos\nu3\n",
    "utt2spk": "u1 s1\nu2 s2\nu3 s2\n",
    "spk2gender": "s1 f\ns2 m\n",
}
SAID = {"r1": [(0, 0.5, "red kite"), (0.5, 1, "černý kos")], "r2": [(0.25, 0.75, "")]}


def make(folder, files=FILES):
    wav(folder / "a.wav")
    wav(folder / "b.wav", offset=5, channels=2)
    for name, text in files.items():
        put(folder / name, text)
    return folder


def said(corpus):
    return {recording.id: [row for tier in recording.tiers for row in rows(tier)] for recording in corpus}


def first_samples(corpus):
    return {each.id: each.audio(dtype="int16")[0][0] if each.seconds else None for each in corpus}


def test_recordings_utterances_and_speakers(tmp_path):
    corpus = tierwork.open(make(tmp_path))
    assert (corpus.layout, said(corpus), first_samples(corpus)) == ("kaldi", SAID, {"r1": 0, "r2": 1005})
    assert [(item.id, item.speaker) for item in corpus["r1"].tiers[0]] == [("u1", "s1"), ("u2", "s2")]
    assert [recording.speaker for recording in corpus] == [None, "s2"]
    assert {id: speaker.attrs["sex"] for id, speaker in corpus.speakers.items()} == {"s1": "female", "s2": "male"}
    assert (corpus.info()["findings"], corpus.info()["left_out"]) == ([], [])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: "".join("\n " + line.replace(" ", " \t", 1) + " \n" for line in text.splitlines()),
        lambda text: text.replace("0.", "0,").rstrip(),
        lambda text: text + text,
    ],
    ids=["windows", "utf-16", "padded", "decimal-comma", "twice"],
)
def test_files_as_people_save_them(tmp_path, save):
    corpus = tierwork.open(make(tmp_path, {name: save(text) for name, text in FILES.items()}))
    assert (said(corpus), codes(corpus.info())) == (SAID, [])


def test_without_segments_an_utterance_is_a_recording(tmp_path):
    corpus = tierwork.open(make(tmp_path, {"wav.scp": "u1 a.wav\n", "text": "u1 red\n"}))
    assert said(corpus) == {"u1": [(0, 1, "red")]}


def test_unreadable_segments_give_no_times_of_whole_recordings(tmp_path):
    corpus = tierwork.open(make(tmp_path, {"wav.scp": "u1 a.wav\n", "text": "u1 red\n", "segments": b"\0\1\2\3\4"}))
    assert said(corpus) == {"u1": []}
    assert "MAN002" in codes(corpus.info())


def test_a_channel_in_segments_picks_the_side(tmp_path):
    corpus = tierwork.open(make(tmp_path, {"wav.scp": "call b.wav\n", "segments": "x call 0 1 0\ny call 0 1 1\n"}))
    assert first_samples(corpus) == {"call-0": 5, "call-1": 1005}


@pytest.mark.parametrize(
    ("name", "line", "code"),
    [
        ("segments", "u4 r1 soon 1", "ROW001"),
        ("utt2spk", "u1 s9", "MAN001"),
        ("text", "u9 stray", "MAN002"),
        ("wav.scp", "r3 gone.wav", "MAN005"),
        ("wav.scp", "r3 wav.ark:17", "MAN004"),
        ("wav.scp", "r3 sox b.wav -c 1 -t wav - |", "MAN004"),
    ],
)
def test_a_fault_is_named_with_its_line_and_the_rest_is_read(tmp_path, name, line, code):
    corpus = tierwork.open(make(tmp_path, FILES | {name: f"{FILES[name]}{line}\n"}))
    found = [(f["path"], f["line"]) for f in corpus.info()["findings"] if f["code"] == code]
    assert found == [(str(tmp_path / name), FILES[name].count("\n") + 1)]
    assert said(corpus)["r1"] == SAID["r1"]


@pytest.mark.parametrize("command", ["touch {} |", "cat a.wav; touch {} |", "sox $(touch {}) -t wav - |"])
def test_no_command_is_run(tmp_path, command):
    corpus = tierwork.open(make(tmp_path, {"wav.scp": f"r1 {command.format(tmp_path / 'ran')}\n"}))
    with pytest.raises(tierwork.ReadError, match=r"wav\.scp.*is not run"):
        corpus["r1"].audio()
    assert codes(corpus.info()) == ["MAN004"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/kaldi/tools/sph2pipe_v2.5/sph2pipe -f wav -p -c 2 /d/a.sph", Decoded("/d/a.sph", 1)),
        ("flac -c -d -s 'my files/a|b.flac'", Decoded("my files/a|b.flac")),
        ("flac -cds a.flac | sox -t wav - -r 8k -t wav - 2>/dev/null", Decoded("a.flac", resampled=True)),
        ("sox a.wav -c 1 -b 16 -t wav -", Decoded("a.wav", mixed=True)),
        ("ffmpeg -v 8 -i a.mp3 -map_channel 0.0.1 -f wav pipe:1", Decoded("a.mp3", 1)),
    ],
)
def test_a_decoder_stands_for_its_file(command, expected):
    assert decoded_by(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "sox a.wav -t wav - speed 0.9",
        "sox a.wav -t wav - trim 1 2",
        "sox -v 0.5 a.wav -t wav -",
        "sox -r 8000 a.wav -t wav -",
        "sox a.wav b.wav -t wav -",
        "sph2pipe -f wav -t 1:2 a.sph",
        "flac -cd --skip=100 a.flac",
        "ffmpeg -ss 3 -i a.mp3 -f wav -",
        "cat a.wav | wav-reverberate - -",
        "cat *.wav",
        "cat 'a.wav",
        "",
    ],
)
def test_a_command_that_may_change_the_sound_stands_for_no_file(command):
    with pytest.raises(NotPlainError):
        decoded_by(command)


def test_any_command_is_a_file_of_its_own_words_or_refused():
    words = ["sox", "flac", "ffmpeg", "sph2pipe", "cat", "|", "-", "-i", "-c", "-t", "1", "a.wav", "remix", "''", "\\"]
    draw, found = random.Random(4), set()
    for _ in range(3000):
        try:
            found.add(decoded_by(" ".join([draw.choice(words[:5]), *draw.choices(words, k=draw.randrange(6))])).path)
        except NotPlainError:
            found.add(None)
    assert {None, "a.wav"} <= found


def test_audio_is_found_from_the_recipe_s_folder_by_absolute_path_and_after_a_move(tmp_path):
    far = wav(tmp_path / "audio/far.wav", offset=7)
    lines = f"relative audio/far.wav\nabsolute {far}\nmoved /old/disk/a.wav\n"
    corpus = tierwork.open(make(tmp_path / "data/train", {"wav.scp": lines}))
    assert first_samples(corpus) == {"absolute": 7, "moved": 0, "relative": 7}
    assert codes(corpus.info()) == ["MAN006", "MAN009"]


def test_a_named_file_that_is_no_audio_shows_nothing_of_itself(tmp_path):
    other = put(tmp_path / "diary.txt", "private words " * 200)
    info = tierwork.open(make(tmp_path / "data", {"wav.scp": f"r1 {other}\n"})).info()
    assert info["with_audio"] == 0
    assert "private" not in str(info)


def test_subsets_count_once_and_namesakes_stay_apart(tmp_path):
    make(tmp_path, {})
    for subset, audio in {"train": "a", "train_10k": "a", "test": "b"}.items():
        put(tmp_path / subset / "wav.scp", f"r1 {audio}.wav\n")
        put(tmp_path / subset / "text", f"r1 {audio}\n")
    corpus = tierwork.open(tmp_path)
    assert said(corpus) == {"test/r1": [(0, 1, "b")], "train/r1": [(0, 1, "a")]}
    assert corpus["test/r1"].attrs == {"subset": "test", "split": "test", "manifest_id": "r1"}


def test_ids_cannot_lead_an_export_out_of_its_folder(tmp_path):
    files = {"wav.scp": "../up a.wav\nR a.wav\nr b.wav\n", "text": "../up x\nR y\nr z\n"}
    corpus = tierwork.open(make(tmp_path / "data", files))
    assert first_samples(corpus) == {"_/up": 0, "R": 0, "r~2": 5}
    corpus.export(tmp_path / "out", to="textgrid")
    assert [path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.TextGrid")] == ["out"] * 3


@pytest.mark.parametrize("folder", [".", "train"])
def test_the_manifest_decides_where_the_audio_is_named_as_in_another_corpus(tmp_path, folder):
    audio = wav(tmp_path / "audio/US10010001_0.wav")
    put(tmp_path / folder / "wav.scp", f"r1 {audio}\n")
    put(tmp_path / "ledger.json", "{}")
    corpus = tierwork.open(tmp_path)
    assert (corpus.layout, first_samples(corpus), corpus.info()["left_out"]) == ("kaldi", {"r1": 0}, [])


def test_a_search_sees_a_changed_text(tmp_path):
    for path in make(tmp_path).iterdir():
        os.utime(path, (1, 1))
    assert len(tierwork.open(tmp_path).find("utterances =~ .*kite")) == 1
    put(tmp_path / "text", "u1 red kite\nu2 black kite\nu3\n")
    assert len(tierwork.open(tmp_path).find("utterances =~ .*kite")) == 2


def test_an_overlay_corrects_the_utterances(tmp_path):
    put(tmp_path / "fixes/all.stm", "r1 1 s1 0 1 black kite\n")
    corpus = tierwork.open(make(tmp_path / "data"), overlay=tmp_path / "fixes")
    assert said(corpus) == SAID | {"r1": [(0, 1, "black kite")]}


def test_the_manual_s_examples_run(tmp_path, manual):
    make(tmp_path / "data/train")
    manual("reference/corpora/kaldi.md")
    assert sorted(path.stem for path in (tmp_path / "grids").rglob("*.TextGrid")) == ["r1", "r2"]


def test_a_real_directory_has_every_line_of_its_text(samples):
    folder = samples / "kaldi/lhotse/mini_librispeech"
    corpus = tierwork.open(folder)
    lines = [f"{item.id} {item.label}" for recording in corpus for item in recording.tiers[0]]
    assert sorted(lines) == sorted((folder / "text").read_text().splitlines())
    assert codes(corpus.info()) == ["MAN004"] * 38
