"""Timing and printing that the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def best(work: Callable[[], object], runs: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """The shortest time of several runs, in seconds; by default on the wall clock."""
    times = []
    for _ in range(runs):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def cpu(work: Callable[[], object], runs: int = 5) -> float:
    """The least CPU time of several runs, in seconds, with that of the child processes."""
    import resource  # Windows has none, and can still run the other benchmarks.

    return best(work, runs, lambda: time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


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
