"""The viewer plays each speaker on their own channel, and ordinary stereo as the mix."""

import io

import numpy as np
import pytest
import soundfile
from kit import grid

import tierwork

RATE = 8000


@pytest.fixture
def samples(tmp_path, monkeypatch):
    """A call with Ann on the second channel and Bo on the first, and the same audio without a transcript."""
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    samples, random = np.zeros((5 * RATE, 2), "int16"), np.random.default_rng(0)
    samples[RATE // 2 : 2 * RATE, 1] = 2 * random.integers(-2000, 2000, 3 * RATE // 2)
    samples[3 * RATE : 4 * RATE, 0] = 2 * random.integers(-2000, 2000, RATE)
    tiers = {"Ann - utterances": [(0.5, 2, "who is there")], "Bo - utterances": [(3, 4, "only me")]}
    grid(tmp_path / "calls/call.TextGrid", tiers, 5)
    for name in ("call", "bare"):
        soundfile.write(tmp_path / f"calls/{name}.wav", samples, RATE)
    (tmp_path / "fixes").mkdir()
    return samples


def heard(page, recording="call", **params):
    return soundfile.read(io.BytesIO(page.get("audio", recording=recording, start=0, end=5, **params)), dtype="int16")[
        0
    ]


def item_channels(page):
    return [page.get("item", recording="call", tier=tier, n=0)["channel"] for tier in (0, 1)]


def test_speakers_are_heard_on_their_channels_and_a_whole_recording_as_the_mix(visit, tmp_path, samples):
    page = visit(tmp_path / "calls")
    assert item_channels(page) == [1, 0]
    assert (heard(page, speaker="Ann") == samples[:, 1]).all()
    assert (heard(page, speaker="Ann", channel=0) == samples[:, 0]).all()
    for recording in ("call", "bare"):
        described = page.get("recording", recording=recording)
        assert (described["channel"], [each["number"] for each in described["channels"]]) == ("mix", [0, 1, "mix"])
        assert (heard(page, recording) == samples.mean(axis=1)).all()


def test_the_users_choice_comes_first(visit, tmp_path, samples):
    assert item_channels(visit(tmp_path / "calls", channel=["ann=0", "Bo=mix"])) == [0, "mix"]
    assert (heard(visit(tmp_path / "calls", channel=0), "bare") == samples[:, 0]).all()
    with pytest.raises(tierwork.UsageError, match="no speaker 'Cy'"):
        visit(tmp_path / "calls", channel="Cy=0")


def test_a_speaker_who_is_not_yet_transcribed_can_be_heard(visit, tmp_path, samples):
    grid(tmp_path / "calls/call.TextGrid", {"Ann - utterances": [(0.5, 2, "who is there")]}, 5)
    assert (heard(visit(tmp_path / "calls")) == samples.mean(axis=1)).all()


def test_a_timeline_proposes_no_pause_where_the_second_channel_has_speech(tmp_path, samples):
    timeline = tierwork.open(tmp_path / "calls", overlay=tmp_path / "fixes").transcribe().timeline("bare")
    assert timeline.pauses == ((0, 0.5), (2, 3), (4, 5))
