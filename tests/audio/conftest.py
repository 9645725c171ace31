import shutil
import subprocess

import numpy as np
import pytest

from tierwork.audio.file import open_audio


@pytest.fixture
def saved(tmp_path):
    def saved(data, name="in.sph"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return saved


@pytest.fixture
def decode(saved):
    """The int16 samples of a path or of some bytes, and the codes of all findings."""

    def decode(source, first=0, last=None):
        file = open_audio(saved(source) if isinstance(source, bytes) else source)
        samples, findings = file.read(first, last, dtype="int16")
        return samples, [finding.code for finding in (*file.findings, *findings)]

    return decode


@pytest.fixture
def peer():
    """The interleaved int16 samples that ffmpeg or sox reads from a file."""

    def peer(program, path):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        arguments = {
            "ffmpeg": ["-v", "error", "-i", path, "-f", "s16le", "-"],
            "sox": ["-D", "-t", "sph", path, "-t", "s16", "-L", "-"],
        }
        return np.frombuffer(
            subprocess.run([program, *arguments[program]], capture_output=True, check=True).stdout, "<i2"
        )

    return peer
