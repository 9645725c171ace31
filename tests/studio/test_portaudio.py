"""Three channels through the real sounddevice and PortAudio, from a device that ALSA makes of a file."""

import os
import subprocess
import sys
from ctypes.util import find_library
from importlib.util import find_spec

import numpy as np
import pytest
from kit import put
from studio_kit import stored

pytestmark = pytest.mark.full

ALSA = 'pcm.virtual { type file file "/dev/null" infile "input.raw" slave.pcm { type null } }'
# The device has no clock and is read at once, so its blocks wait at the lock until the take has begun.
RECORD = """
import time
from tierwork.studio.booth.device import Device
from tierwork.studio.booth.folder import Folder
from tierwork.studio.booth.prompt import Prompt, Section
from tierwork.studio.booth.session import Session

folder = Folder("out", {"channels": ["headset", "laryngograph", "room"], "rate": 48000, "bits": 24})
session = Session(folder, Section((Prompt("a", "A", 1, limit=1),)), (), 0, 0)
with session.lock:
    (device := Device(session, "virtual")).open()
    session.choose_speaker("1", {}, new=True)
    session.start()
while session.running:
    time.sleep(0.01)
device.close()
"""


def test_each_channel_reaches_its_file_to_the_bit(tmp_path):
    if not (sys.platform == "linux" and find_spec("sounddevice") and find_library("portaudio")):
        pytest.skip("sounddevice, PortAudio or ALSA is not installed")
    samples = np.random.default_rng(1).integers(-(2**23), 2**23, (48000, 3)) / 2**23
    samples.astype("<f4").tofile(tmp_path / "input.raw")
    environment = os.environ | {"ALSA_CONFIG_PATH": f"/usr/share/alsa/alsa.conf:{put(tmp_path / 'alsa.conf', ALSA)}"}
    subprocess.run([sys.executable, "-c", RECORD], cwd=tmp_path, env=environment, check=True, timeout=60)
    for channel in range(3):
        rate, found = stored(tmp_path / f"out/takes/1/1_a_take1_{channel}.wav")
        assert rate == 48000
        assert np.array_equal(found, samples[:, channel])
