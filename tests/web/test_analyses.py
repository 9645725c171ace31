"""The outlines, spectrograms and pitch tracks that the viewer draws."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tierwork
from tierwork.audio.analysis.peaks import overview, peaks
from tierwork.audio.analysis.pitch import pitch_track
from tierwork.audio.analysis.spectrum import spectrogram


@given(st.integers(0, 300), st.integers(1, 40), st.lists(st.integers(0, 300), max_size=5))
def test_an_overview_does_not_depend_on_the_blocks(size, step, cuts):
    samples = np.random.default_rng(size).uniform(-1, 1, size).astype("float32")
    stretches = [samples[n : n + step] for n in range(0, size, step)]
    assert overview(np.split(samples, sorted(cuts)), step).tolist() == [[s.min(), s.max()] for s in stretches]


def test_one_click_survives_any_reduction():
    samples = np.zeros(100_000, "int16")
    samples[77_777] = -16384
    outline = peaks(overview([samples], 256), 10)
    assert outline[:, 0].tolist() == [0] * 7 + [-0.5, 0, 0]


@pytest.mark.parametrize("rate", [8000, 44100])
def test_a_spectrogram_has_a_tone_at_its_time_frequency_and_level(rate):
    time = np.arange(rate) / rate
    tone = 0.1 * np.sin(2 * np.pi * 2010 * time) * (time >= 0.5)
    levels = spectrogram(tone, rate, np.array([-1, 0.49, 0.51, 2]), ceiling=4000)
    assert levels[2].argmax() == pytest.approx(100, abs=1)
    assert levels[2].max() == pytest.approx(-20 + 6, abs=0.3)
    assert levels[[0, 1, 3]].max() < -150


@pytest.mark.parametrize("rate", [8000, 48000])
def test_pitch_follows_a_glide_and_leaves_noise_and_silence_unvoiced(rate):
    f0 = np.linspace(90, 300, rate)
    voice = sum(np.sin(n * 2 * np.pi * np.cumsum(f0) / rate) / n for n in range(1, 9)) / 4
    noise = np.random.default_rng(1).normal(0, 0.1, rate // 2)
    track = pitch_track(np.concatenate([voice, noise, np.zeros(rate // 2)]), rate)
    assert track[3:97] == pytest.approx(f0[:: rate // 100][3:97], rel=0.01)
    assert np.isnan(track[104:]).all()
    assert len(track) == 200


@pytest.mark.parametrize("size", [0, 1, 100])
def test_pitch_of_next_to_nothing(size):
    assert np.isnan(pitch_track(np.zeros(size), 16000)).sum() == min(size, 1)


@pytest.mark.full
def test_pitch_agrees_with_praat_on_real_speech(samples):
    parselmouth = pytest.importorskip("parselmouth")
    pairs = []
    for recording in tierwork.open(samples / "emudb/emuR-ae"):
        audio, rate = recording.audio()
        ours = pitch_track(audio, rate)
        praat = parselmouth.Sound(audio.astype(float), rate).to_pitch(0.01, 65, 550)
        pairs += [(f0, praat.get_value_at_time(n / 100)) for n, f0 in enumerate(ours)]
    ours, theirs = np.array(pairs).T
    errors = np.abs(ours / theirs - 1)[~np.isnan(ours + theirs)]
    assert np.mean(np.isnan(ours) == np.isnan(theirs)) > 0.96
    assert np.mean(errors < 0.03) > 0.97
