"""Decoding half an hour of shortened speech, beside ffmpeg. The times are CPU times, those of children included."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from measure import compare, cpu

import tierwork

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from sound_kit import DIFF1, DIFF2, DIFF3, checksum, shorten_bits, sphere, stream, unsigned

RATE, SECONDS = 16000, 1800
PIECE = 256 * 625
QUIT = unsigned(4, 2)


def piece() -> np.ndarray:
    """Ten seconds of low-pass noise that swells and fades like syllables. It ends in silence, so it can be repeated."""
    rng = np.random.default_rng(1)
    noise = np.convolve(rng.normal(size=PIECE), np.hanning(9), "same")
    samples = noise * (10 + 900 * np.sin(np.arange(PIECE) / 1500) ** 4) + rng.normal(0, 8, PIECE)
    samples[-256:] = 0
    return samples.astype("<i2")[:, None]


def main(scratch: Path) -> None:
    samples, repeats = piece(), RATE * SECONDS // PIECE
    body = stream(shorten_bits(samples, commands=(DIFF1, DIFF2, DIFF2, DIFF3)) * repeats + QUIT)
    samples = np.tile(samples[:, 0], repeats)
    fields = {"sample_count": len(samples), "sample_rate": RATE, "sample_checksum": checksum(samples)}
    path = scratch / "long.sph"
    path.write_bytes(sphere(body, sample_coding="pcm,embedded-shorten-v2.00", **fields))

    def run(*command: object) -> bytes:
        return subprocess.run([*map(str, command)], stdout=subprocess.PIPE, check=True).stdout

    ffmpeg = ("ffmpeg", "-v", "error", "-nostdin", "-y", "-i", path)
    for name, decoded in (
        ("tierwork", tierwork.read_audio(path, dtype="int16")[0].tobytes()),
        ("ffmpeg", run(*ffmpeg, "-f", "s16le", "-")),
    ):
        if decoded != samples.tobytes():
            raise SystemExit(f"{name} decoded other samples than were encoded")

    start_up = cpu(lambda: run(*ffmpeg, "-t", "0.01", "-f", "null", os.devnull))
    theirs = cpu(lambda: run(*ffmpeg, "-f", "null", os.devnull))
    compare(
        f"Decoding {SECONDS // 60} minutes of shorten at {RATE} Hz, {8 * len(body) / len(samples):.1f} bits a sample",
        cpu(lambda: tierwork.read_audio(path, dtype="int16")),
        {"ffmpeg": theirs, "ffmpeg less its start-up": theirs - start_up},
    )
    out = scratch / "long.wav"
    compare(
        "The same to WAV as one command, with start-up",
        cpu(lambda: run(sys.executable, "-m", "tierwork", "convert", path, "-o", out, "--overwrite"), 3),
        {"ffmpeg": cpu(lambda: run(*ffmpeg, out), 3)},
    )
