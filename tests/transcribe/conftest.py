import shutil

import numpy as np
import pytest
import soundfile
from call_kit import call
from kit import wav

import tierwork


@pytest.fixture
def fixes(tmp_path):
    (tmp_path / "fixes").mkdir()
    return tmp_path / "fixes"


@pytest.fixture(scope="session")
def _split(tmp_path_factory):
    folder = tmp_path_factory.mktemp("call")
    soundfile.write(folder / "call.wav", call(0.3, "0", 0.5, "1", 0.5, "2", 0.5, "1", 0.3), 8000)
    tierwork.dialogue_split(folder / "call.wav", folder / "calls", session=1)
    return folder / "calls"


@pytest.fixture
def calls(_split, tmp_path):
    """A call that was just split: 0001DP01, 0001CL02 and 0001DP03 between its PD and its HP."""
    return shutil.copytree(_split, tmp_path / "calls")


@pytest.fixture
def clips(tmp_path):
    for name in ("anna/one", "anna/two", "ben/one"):
        wav(tmp_path / f"clips/{name}.wav")
    return tmp_path / "clips"


@pytest.fixture
def talk(tmp_path):
    """A folder with 20 s of noise that pauses at 0-2.5, 6-6.8, 7.5-7.8, 11-11.3 and 16-20 s, and drops out at 13-14."""
    loudness = np.full(20 * 8000, 0.1)
    for start, end, level in [
        (0, 2.5, 1e-3),
        (6, 6.8, 1e-3),
        (7.5, 7.8, 1e-3),
        (11, 11.3, 1e-3),
        (13, 14, 0),
        (16, 20, 1e-3),
    ]:
        loudness[round(start * 8000) : round(end * 8000)] = level
    (tmp_path / "talk").mkdir()
    soundfile.write(tmp_path / "talk/news.wav", np.random.default_rng(0).normal(0, loudness), 8000)
    return tmp_path / "talk"
