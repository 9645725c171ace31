"""Timing and printing that the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def best(work: Callable[[], object], runs: int = 3) -> float:
    """The shortest wall-clock time of several runs, in seconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(what: str, ours: float, peers: dict[str, float]) -> None:
    """Print our time, and each peer's with its ratio to ours."""
    print(f"{what}\n  {'tierwork':<28}{ours:9.4f} s")
    for name, seconds in peers.items():
        print(f"  {name:<28}{seconds:9.4f} s  {seconds / ours:8.2f} x ours")


def command(*arguments: object) -> None:
    """Run tierwork as a user would, start-up included."""
    subprocess.run([sys.executable, "-m", "tierwork", *map(str, arguments)], check=True, capture_output=True)


def samples() -> Path | None:
    """The folder of real files, if there is one."""
    folder = os.environ.get("TIERWORK_SAMPLES")
    return Path(folder) if folder else None
