import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from call_kit import call, find_keys, tone
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import codes, put

import tierwork
from tierwork import dialogue_split
from tierwork.studio.dialogue import protocol

GOOD = (0.4, "0", 0.7, "1", 0.6, "2", 0.8, "1", 0.5)
TURNS = ["0007PD00", "0007DP01", "0007CL02", "0007DP03", "0007HP04"]


def encoded(samples, format="NIST", subtype="ALAW", rate=8000):
    soundfile.write(data := io.BytesIO(), samples, rate, subtype, format=format)
    return data.getvalue()


def ids(result):
    return [turn["id"] for turn in result["turns"]]


def files(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


class Trickle(io.BytesIO):
    """A pipe that gives a little at a time, and at its end raises `ending`."""

    ending = None

    def read1(self, size):
        data = self.read(7 if self.tell() < 70 else 997)
        if not data and self.ending:
            raise self.ending
        return data


def test_a_call_becomes_a_corpus_in_both_codings(run, tmp_path):
    path = put(tmp_path / "call.al", encoded(call(*GOOD)))
    os.utime(path, (0, 992_692_800))
    result = run("dialogue", "split", path, "-o", "out", "--session", 7, "--set", "recording_site=Lab", "--json").json
    assert (ids(result), result["findings"], result["losses"]) == (TURNS, [], [])
    whole = soundfile.read(path, dtype="int16")[0]
    for turn in result["turns"]:
        for suffix, coding in (("al", "ALAW"), ("pcm", "PCM_16")):
            with soundfile.SoundFile(f"out/data/SES0007/{turn['id']}.{suffix}") as file:
                assert (file.format, file.subtype, file.samplerate) == ("NIST", coding, 8000)
                stretch = whole[round(turn["start"] * 8000) : round(turn["end"] * 8000)]
                assert np.array_equal(file.read(dtype="int16"), stretch)
    header = Path("out/data/SES0007/0007DP01.pcm").read_bytes()[:1024].decode()
    lines = ["database_id -s4 TAXI", "recording_site -s3 Lab", "sample_sig_bits -i 12", "scenario_date -s6 01061"]
    assert [line for line in lines if line not in header] == []
    corpus = tierwork.open("out")
    assert (corpus.layout, corpus["0007CL02"].attrs["language"]) == ("taxi", "en")
    assert [finding for recording in corpus for finding in recording.findings] == []


@pytest.mark.parametrize(
    ("script", "turns", "found"),
    [
        ((1, "0", 1, "2", 1, "1", 1), "PD00 CL01 DP02 HP03", ["DIA001"]),
        ((1, "0", 1, "1", 1, "1", 1), "PD00 DP01 DP02 HP03", ["DIA001"]),
        ((1, "0", 1, "0", 1, "1", 1), "PD00 PD01 DP02 HP03", ["DIA001"]),
        ((1, "0", 1, "1", 0.2, "1", 1, "2", 1), "PD00 DP01 CL02 HP03", ["DIA002"]),
        ((1, "1", 1, "2", 1), "DP01 CL02 HP03", ["DIA003"]),
        ((2,), "PD00", ["DIA003"]),
        ((1, "0", 1, "#", 1, "1", 1), "PD00 DP01 HP02", ["DIA004"]),
        ((1, "0", 1), "PD00 HP01", ["DIA005"]),
        ((1, "0", 1, "1"), "PD00 DP01", ["DIA005"]),
        (("0", 1, "1", 1), "DP01 HP02", ["DIA006"]),
    ],
)
def test_a_broken_protocol_gives_a_finding(tmp_path, script, turns, found):
    result = dialogue_split(io.BytesIO(encoded(call(*script))), tmp_path, session=7)
    assert (" ".join(id[4:] for id in ids(result)), codes(result)) == (turns, found)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["0", "1", "2", "5", 0.06, 0.3, 0.7]), min_size=1, max_size=12), st.integers(200, 9000))
def test_whatever_is_pressed_only_the_tones_are_lost(script, size):
    samples = (call(*script) * 32767).astype(np.int16)
    splitter = protocol.Splitter(1, "call")
    turns = list(splitter.turns(samples[first : first + size] for first in range(0, len(samples), size)))
    kept = np.ones(len(samples), bool)
    for press in splitter.presses:
        kept[round(press.start * 8000) : round(press.end * 8000)] = False
    assert np.array_equal(np.concatenate([samples[:0], *(turn.samples for turn in turns)]), samples[kept])
    keys = sum(isinstance(part, str) for part in script)
    assert 0 <= len(samples) - kept.sum() - 800 * keys <= 400 * keys
    assert len({turn.id for turn in turns}) == len(turns)
    assert [turn.id for turn in turns if find_keys(turn.samples, 8000)] == []


def test_turns_past_the_last_number_stay_in_the_last_turn(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "_LAST_NUMBER", 3)
    result = dialogue_split(io.BytesIO(encoded(call(*GOOD))), tmp_path, session=7)
    assert (ids(result), codes(result)) == ([*TURNS[:3], "0007HP03"], ["DIA004"])


@pytest.mark.parametrize(
    ("format", "subtype", "raw"),
    [
        ("NIST", "ALAW", None),
        ("WAV", "PCM_16", None),
        ("WAV", "FLOAT", None),
        ("FLAC", "PCM_16", None),
        ("RAW", "ALAW", "alaw"),
        ("RAW", "PCM_16", "pcm"),
    ],
)
def test_a_stream_gives_what_a_file_gives(tmp_path, format, subtype, raw):
    path = put(tmp_path / "call.al", encoded(call(*GOOD)))
    samples = soundfile.read(path, dtype="float32" if subtype == "FLOAT" else "int16")[0]
    options = {"session": 7, "set": {"scenario_date": "010616"}}
    dialogue_split(path, tmp_path / "a", **options)
    assert codes(dialogue_split(Trickle(encoded(samples, format, subtype)), tmp_path / "b", raw=raw, **options)) == []
    assert files(tmp_path / "a") == files(tmp_path / "b")


@pytest.mark.parametrize("size", [b"\0\0\0\0", b"\xff\xff\xff\xff"])
def test_a_wav_stream_that_does_not_know_its_length(tmp_path, size):
    data = encoded(call(*GOOD), "WAV", "PCM_16")
    result = dialogue_split(Trickle(data[:40] + size + data[44:]), tmp_path, session=7)
    assert (ids(result), codes(result)) == (TURNS, [])


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, ConnectionResetError])
def test_a_stream_that_ends_early_keeps_all_that_came(tmp_path, ending):
    stream = Trickle(encoded(call(*GOOD), subtype="PCM_16")[: 1024 + 2 * 11_200 + 1])
    stream.ending = ending
    result = dialogue_split(stream, tmp_path, session=7)
    assert (ids(result), codes(result)) == ([*TURNS[:2], "0007HP02"], ["AUD001", "DIA005"])
    assert (result["turns"][-1]["end"], result["findings"][0]["path"]) == (1.4, "the stream")


def test_channels_are_mixed_or_chosen_and_losses_named(tmp_path):
    left = call(*GOOD, rate=16000)
    path = put(tmp_path / "call.wav", encoded(np.stack([left, 0 * left], axis=1), "WAV", "PCM_16", 16000))
    mixed = dialogue_split(path, tmp_path, session=7)
    assert (ids(mixed), [loss["kind"] for loss in mixed["losses"]]) == (TURNS, ["channels", "rate", "samples"])
    assert ids(dialogue_split(path, tmp_path, session=8, channel=1)) == ["0008PD00"]
    assert len(tierwork.open(tmp_path / "data")) == 6


def test_overwriting_leaves_no_turn_of_the_earlier_split(run, tmp_path):
    put(tmp_path / "a.al", encoded(call(*GOOD)))
    put(tmp_path / "b.al", encoded(call(1, "0", 1, "1", 1)))
    assert "0007CL02     1.3" in run("dialogue", "split", "a.al", "-o", "out", "--session", 7).out
    put(tmp_path / "out/data/SES0007/notes.txt", "mine")
    assert "--overwrite" in run("dialogue", "split", "b.al", "-o", "out", "--session", 7, status=2).err
    put(tmp_path / "out/doc/TRANS.TXT", "0007DP01;usable;hallo;hello\n")
    assert "DIA007" in run("dialogue", "split", "b.al", "-o", "out", "--session", 7, "--overwrite").err
    (tmp_path / "out/doc/TRANS.TXT").unlink()
    assert {name[:8] for name in files("out")} == {*TURNS[:2], "0007HP02", "notes.tx"}
    own = "out/data/SES0007/0007DP01.al"
    assert "lies in" in run("dialogue", "split", own, "-o", "out", "--session", 7, "--overwrite", status=2).err
    with open(own, "rb") as redirected, pytest.raises(tierwork.UsageError, match="is read by this command"):
        tierwork.dialogue_split(redirected, "out", session=7, overwrite=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("none.al", "cannot be read"),
        ("call.al --session 10000", "0 to 9999"),
        ("call.al --channel 1", "no channel '1'"),
        ("call.al --raw alaw", "leave out --raw"),
        ("bare.al", "--raw"),
        ("bare.al --raw gsm", "choose from alaw"),
        ("bare.al --raw alaw --rate 0", "8000 Hz or more"),
        ("call.al --rate 8000", "--raw"),
        ("call.al --set sample_rate=1", "cannot be set"),
        ("call.al --set scenario_date=2001-06-16", "YYMMDD"),
        ("call.al --set site", "KEY=VALUE"),
        ("call.al --set end_head=x", "cannot hold"),
        ("call.al -o call.al", "not a folder"),
        ("tone.al", "no audio but key tones"),
        ("-", "no audio arrived"),
    ],
)
def test_what_cannot_be_done_is_said_and_writes_nothing(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    put(tmp_path / "call.al", encoded(call(*GOOD)))
    put(tmp_path / "bare.al", encoded(call(*GOOD), "RAW"))
    put(tmp_path / "tone.al", encoded(tone("1")))
    assert message in run("dialogue", "split", "-o", "out", "--session", 7, *arguments.split(), status=2).err
    assert files("out") == {}


@pytest.mark.full
@pytest.mark.parametrize(("stop", "kept"), [(signal.SIGTERM, 3), (signal.SIGKILL, 2)])
def test_turns_reach_the_disk_while_the_call_goes_on(tmp_path, stop, kept):
    command = [sys.executable, "-m", "tierwork", "dialogue", "split", "-", "--raw", "alaw", "--session", "7", "-o"]
    with subprocess.Popen([*command, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(encoded(call(*GOOD[:5]), "RAW"))
        server.stdin.flush()
        assert [server.stdout.readline()[:8].decode() for _ in range(2)] == TURNS[:2]
        server.send_signal(stop)
        server.wait(60)
    assert len(files(tmp_path)) == 2 * kept


def test_the_manual(manual, tmp_path):
    put(tmp_path / "call.wav", encoded(call(*GOOD), "WAV"))
    manual("guides/dialogue.md")
    assert len(tierwork.open("calls")) == 10


@pytest.mark.parametrize("gain", [-1, 0, 1])
def test_channels_that_cancel_are_named(tmp_path, gain):
    left = call(*GOOD)
    path = put(tmp_path / "call.wav", encoded(np.stack([left, gain * left], axis=1), "WAV", "PCM_16", 8000))
    assert ("opposite phase" in str(dialogue_split(path, tmp_path, session=7)["losses"])) == (gain < 0)
