"""Finding the keys in a call of twenty minutes, against real time and beside multimon-ng."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import soxr
from measure import best, compare

from tierwork.audio.analysis.dtmf import RATE, Detector
from tierwork.audio.handle import BLOCK

TURNS, TURN_SECONDS = 300, 4
LEAST = 200
TONES = {"1": (697, 1209), "2": (697, 1336)}


def turn(key: str, rng: np.random.Generator) -> np.ndarray:
    """A buzz with a voice's wandering pitch, in noise, and then the key for 100 ms."""
    time = np.arange(TURN_SECONDS * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(rng.uniform(100, 220) * (1 + 0.2 * np.sin(9 * time))) / RATE
    samples = sum(0.1 / n * np.sin(n * phase) for n in range(1, 14)) + rng.normal(0, 0.003, len(time))
    samples[-800:] = sum(0.15 * np.sin(2 * np.pi * hertz * time[:800]) for hertz in TONES[key])
    return samples


def main(scratch: Path) -> None:
    rng, keys, seconds = np.random.default_rng(1), "12" * (TURNS // 2), TURNS * TURN_SECONDS
    call = (32767 * np.concatenate([turn(key, rng) for key in keys])).astype(np.int16)

    def ours() -> None:
        detector = Detector()
        presses = [press for first in range(0, len(call), BLOCK) for press in detector.feed(call[first:][:BLOCK])]
        if "".join(press.key for press in presses + detector.finish()) != keys:
            raise SystemExit("the keys that were found are not those that were pressed")

    peers = {"real time": float(seconds)}
    if shutil.which("multimon-ng"):
        soxr.resample(call, RATE, 22050).tofile(raw := scratch / "call.raw")  # The one rate that it takes.
        command = ["multimon-ng", "-q", "-a", "DTMF", "-t", "raw", str(raw)]
        peers["multimon-ng"] = best(lambda: subprocess.run(command, capture_output=True, check=True))
    taken = best(ours)
    compare(f"Finding {TURNS} keys in {seconds // 60} minutes", taken, peers)
    if seconds / taken < LEAST:
        raise SystemExit(f"the detector runs at less than {LEAST} times real time")
