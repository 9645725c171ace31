"""Cutting half-hour broadcasts into clips, beside Lhotse, each in one process. The times are CPU times.

Lhotse starts from finished manifests and WAV copies, which spare it sph2pipe. tierwork starts from the SPHERE files,
and also reads the transcripts and writes its lists.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import soundfile
from measure import compare, cpu

import tierwork

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from kit import report, sphere, utf

RATE, SECONDS, TURN, CHUNK = 16000, 1800, 60, 5
WORDS = ["dobrý", "večer", ",", "vítáme", "vás", "u", "dnešních", "zpráv", "z", "domova", "i", "ze", "světa", "."]
PEAK = """\
import re, sys, tierwork
tierwork.open(sys.argv[1]).export(sys.argv[2], to="huggingface")
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def broadcasts(folder: Path, number: int) -> Path:
    """The audio files are links to one, so that many hours take little room."""
    turns = []
    for start in range(0, SECONDS, TURN):
        marked = [line for at in range(start, start + TURN, CHUNK) for line in (f'<time sec="{at}">', *WORDS)]
        turns.append(report(start, start + TURN, marked[1:], f"Hlas {start // TURN % 7}"))
    audio = sphere(folder.with_suffix(".sph"), SECONDS, RATE)
    for day in range(number):
        stem = folder / f"voa_cze_1999{day // 28 + 1:02}{day % 28 + 1:02}"
        utf(stem.with_suffix(".utf"), "".join(turns))
        stem.with_suffix(".sph").hardlink_to(audio)
    return folder


def afresh(work: Callable[[Path], object], out: Path) -> float:
    """The least CPU time of three runs, each into an empty folder."""

    def once() -> float:
        shutil.rmtree(out, ignore_errors=True)
        return cpu(lambda: work(out), 1)

    return min(once() for _ in range(3))


def clips(folder: Path) -> list[bytes]:
    return sorted(soundfile.read(path, dtype="int16")[0].tobytes() for path in folder.rglob("*.wav"))


def main(scratch: Path) -> None:
    from lhotse import CutSet, load_manifest

    corpus = broadcasts(scratch / "voa", 4)
    tierwork.open(corpus).export(scratch / "manifests", to="lhotse")
    supervisions = load_manifest(scratch / "manifests/supervisions.jsonl.gz")
    recordings = load_manifest(scratch / "manifests/recordings.jsonl.gz")

    def lhotse(out: Path, rate: int) -> None:
        cuts = CutSet.from_manifests(recordings, supervisions).trim_to_supervisions(keep_overlapping=False)
        (cuts if rate == RATE else cuts.resample(rate)).save_audios(out, encoding="PCM_16", progress_bar=False)

    ours, theirs = scratch / "ours", scratch / "theirs"
    for rate in (RATE, 8000):
        compare(
            f"Cutting {len(supervisions):,} clips from 4 half-hour files at {RATE} Hz, to WAV at {rate} Hz",
            afresh(lambda out, rate=rate: tierwork.open(corpus).export(out, to="huggingface", rate=rate), ours),
            {"Lhotse": afresh(lambda out, rate=rate: lhotse(out, rate), theirs)},
        )
        if rate == RATE and clips(ours) != clips(theirs):
            raise SystemExit("Lhotse's clips have other samples than ours")

    if sys.platform == "linux":
        print("Peak memory of that export")
        for number in (2, 20):
            shutil.rmtree(ours)
            command = [sys.executable, "-c", PEAK, broadcasts(scratch / f"voa{number}", number), ours]
            kilobytes = int(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
            print(f"  {f'{number} files':<28}{kilobytes / 1024:9.1f} MB")
