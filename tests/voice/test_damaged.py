"""A damaged voice is refused when it is opened, and never fails in mid-sentence."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tierwork import ReadError, Voice


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "stored/voice-1", tmp_path / "voice")


@pytest.mark.parametrize(
    ("name", "value"), [("unlikeness", np.nan), ("weights", np.inf), ("edges", 3e38), ("spreads", 0)]
)
def test_numbers_out_of_range(folder, name, value):
    np.save(folder / f"{name}.npy", np.full_like(np.load(folder / f"{name}.npy"), value))
    with pytest.raises(ReadError, match=f"{name}.npy has values out of range"):
        Voice(folder)


@pytest.mark.parametrize(
    ("old", "new"), [(b"}", b"("), (b"\x93NUM", b"PK\3\4"), (b"(53,), }" + b" " * 20, b"(%d,), }" % 10**21)]
)
def test_a_damaged_header_of_an_array(folder, old, new):
    (folder / "faults.npy").write_bytes((folder / "faults.npy").read_bytes().replace(old, new, 1))
    with pytest.raises(ReadError, match="the voice is damaged"):
        Voice(folder)


@pytest.mark.parametrize("change", [{"rate": 10**9}, {"phones": [""] * 6}])
def test_a_manifest_out_of_range(folder, change):
    (folder / "voice.json").write_text(json.dumps(json.loads((folder / "voice.json").read_bytes()) | change))
    with pytest.raises(ReadError, match="out of range"):
        Voice(folder)
