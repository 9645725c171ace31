"""All signal rules beside decoding alone. Times are CPU times; memory is the peak that Python and NumPy allocate."""

import tracemalloc
from pathlib import Path

import numpy as np
import soundfile
from measure import compare, cpu

import tierwork

RATE = 16000
CODINGS = {"16-bit WAV": ("wav", "PCM_16"), "A-law WAV": ("wav", "ALAW"), "FLAC": ("flac", "PCM_16")}


def write(path: Path, minutes: int, subtype: str) -> Path:
    """Low-pass noise that swells and fades like syllables."""
    rng = np.random.default_rng(1)
    minute = np.convolve(rng.normal(size=60 * RATE), np.hanning(9), "same")
    minute *= 10 + 900 * np.sin(np.arange(len(minute)) / 1500) ** 4
    with soundfile.SoundFile(path, "w", RATE, 1, subtype) as file:
        for _ in range(minutes):
            file.write(minute.astype("int16"))
    return path


def check(path: Path) -> None:
    result = tierwork.open(path).check(select="SIG,SET007,COPY002,TIM008")
    if result.findings or not result.seconds:
        raise SystemExit(f"{path.name} should be clean audio: {result.findings}")


def main(scratch: Path) -> None:
    for name, (suffix, subtype) in CODINGS.items():
        path = write(scratch / f"{subtype}.{suffix}", 30, subtype)
        compare(
            f"All signal rules on 30 minutes of {name} at {RATE} Hz",
            cpu(lambda path=path: check(path)),
            {
                "decoding with read_audio": cpu(lambda path=path: tierwork.read_audio(path)),
                "decoding with soundfile": cpu(lambda path=path: soundfile.read(path, dtype="float32")),
            },
        )
    print("Peak memory of the same rules")
    for minutes in (3, 30, 120):
        path = write(scratch / "long.wav", minutes, "PCM_16")
        tracemalloc.start()
        check(path)
        print(f"  {f'{minutes} minutes':<28}{tracemalloc.get_traced_memory()[1] / 2**20:9.2f} MB")
        tracemalloc.stop()
