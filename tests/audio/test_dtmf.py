import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from call_kit import PAD, call, find_keys, quiet, tone
from hypothesis import given
from hypothesis import strategies as st

from tierwork.audio.analysis.dtmf import Detector

ALL = "".join(PAD)


def keys(samples, rate=8000):
    return "".join(press.key for press in find_keys(samples, rate))


def dial(seconds=0.04, pause=0.04, **options):
    gap = quiet(pause, options.get("rate", 8000))
    return np.concatenate([part for key in ALL for part in (gap, tone(key, seconds, **options))])


@pytest.mark.parametrize(
    "line",
    [{}, {"drift": 1.015}, {"drift": 0.985}, {"twist": 0.35}, {"twist": 1.8}, {"level": 0.004}, {"rate": 44100}],
    ids=str,
)
def test_every_key_is_read_at_40_ms_on_a_poor_line(line):
    assert keys(dial(**line), line.get("rate", 8000)) == ALL


@pytest.mark.parametrize(
    "line",
    [{"seconds": 0.02}, {"drift": 1.035}, {"drift": 0.965}, {"twist": 0}, {"twist": 0.1}, {"level": 0.001}],
    ids=str,
)
def test_what_is_too_short_off_pitch_lopsided_or_faint_is_no_key(line):
    assert keys(dial(**{"seconds": 0.1} | line)) == ""


def test_keys_in_noise():
    signal = dial(0.1)
    assert keys(signal + np.random.default_rng(0).normal(0, 0.15 / 10 ** (6 / 20), len(signal))) == ALL


@pytest.mark.parametrize("offset", range(0, 40, 7))
def test_a_drop_out_is_within_a_press_and_a_pause_parts_two(offset):
    held = np.concatenate([np.zeros(offset), tone("5", 0.3)])
    held[1000:1080] = 0
    assert keys(held) == "5"
    held[1000:1320] = 0
    assert keys(held) == "55"


def test_a_steady_voice_with_harmonics_on_a_key_is_no_key():
    phase = 2 * np.pi * 190.8 * np.arange(4000) / 8000  # The 4th and the 7th are the tones of key 5.
    strengths = [0.5, 1, 1, 1, 0.6, 0.6, 0.9, 0.4]
    assert keys(0.05 * sum(size * np.sin(n * phase) for n, size in enumerate(strengths, 1))) == ""


@pytest.mark.parametrize("samples", [[], [0.0] * 100, [0.0] * 900, [np.nan, np.inf, 1e30] * 300])
def test_nothing_and_nonsense_have_no_keys(samples):
    with np.errstate(all="raise", under="ignore"):
        assert keys(np.array(samples)) == ""


@given(st.sampled_from(ALL), st.integers(0, 2000), st.integers(400, 3000), st.floats(0, 0.1), st.integers(1, 900))
def test_a_press_holds_its_tones_and_little_more_in_blocks_of_any_size(key, before, length, noise, size):
    rng = np.random.default_rng(before)
    signal = np.concatenate([rng.normal(0, noise, before), tone(key, length / 8000), rng.normal(0, noise, 500)])
    (press,) = find_keys(signal, 8000)
    assert press.key == key
    assert 0 <= before - round(press.start * 8000) <= 200
    assert 0 <= round(press.end * 8000) - (before + length) <= 200
    detector, size = Detector(), max(size, 30)
    fed = [found for first in range(0, len(signal), size) for found in detector.feed(signal[first : first + size])]
    assert fed + detector.finish() == [press]


@pytest.mark.parametrize(
    ("name", "channels"),
    [
        ("0-9-8Khz", ["0123456789"]),
        ("123", ["123"]),
        ("stereo_dtmf_tones", ["135790", "2468"]),
        ("whiteNoise", [""]),
        ("complete-sequence-8kHz", ["1234567890*#ABCD"]),
        ("dial", ["15702340003"] * 2),
        ("one_distorted", ["1"]),
    ],
)
def test_recorded_keys(samples, name, channels):
    signal, rate = soundfile.read(next(samples.glob(f"dtmf/*/{name}.wav")), always_2d=True)
    assert [keys(channel, rate) for channel in signal.T] == channels


@pytest.mark.parametrize("folder", ["talkoff", pytest.param("speech", marks=pytest.mark.full)])
def test_speech_has_no_keys(samples, folder):
    paths = [path for path in (samples / folder).rglob("*") if path.suffix in (".wav", ".flac")]
    assert paths
    assert [path.name for path in paths if keys(*soundfile.read(path, dtype="float32"))] == []


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("multimon-ng"), reason="multimon-ng is not installed")
def test_multimon_reads_the_same():
    signal = call(*(part for key in ALL for part in (0.2, key)), 0.2, rate=22050)
    data = (signal * 32767).astype("<i2").tobytes()
    done = subprocess.run(["multimon-ng", "-q", "-a", "DTMF", "-t", "raw", "-"], input=data, capture_output=True)
    assert "".join(done.stdout.decode().split()[1::2]) == keys(signal, 22050) == ALL
