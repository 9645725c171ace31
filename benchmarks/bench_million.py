"""Time and memory on 100,000 and on a million clips in Common Voice's shape. It takes about ten minutes."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from measure import best, command
from trainers_corpora import common_voice


def cost(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and the most megabytes that all its processes held at one time.

    Pages that they share count once for each, so this is an upper bound.
    """
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "tierwork", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"this failed: tierwork {' '.join(map(str, arguments))}")
    return time.perf_counter() - start, peak / 10**6


def sizes_below(folder: str) -> int:
    """List all files with their sizes, as a plain Python program would."""
    with os.scandir(folder) as entries:
        return sum(sizes_below(entry.path) if entry.is_dir() else entry.stat().st_size for entry in entries)


def main(scratch: Path) -> None:
    cache, out = scratch / "cache", scratch / "out"
    os.environ["TIERWORK_CACHE"] = str(cache)
    small, large = (common_voice(scratch / str(clips), clips) for clips in (100_000, 1_000_000))
    os.sync()
    print("100,000 and 1,000,000 clips, each with an empty cache")
    for name, *options in (("info",), ("export", "--to", "lhotse", "-o", out)):
        costs = []
        for corpus in (small, large):
            for folder in (cache, out):
                shutil.rmtree(folder, ignore_errors=True)
            costs.append(cost(name, corpus, *options))
        both = "  ".join(f"{seconds:6.1f} s {peak:5.0f} MB" for seconds, peak in costs)
        print(f"  {name:<8}{both}  {costs[1][0] / costs[0][0]:5.1f} x", flush=True)

    print("1,000,000 clips, once the catalogue is cached")
    word = (large / "fr/dev.tsv").read_text("utf-8").split("\n", 2)[1].split("\t")[3].split()[2].replace("'", "")
    find = ("find", f"words == {word}", large, "--limit", 10)
    for name, arguments in (
        ("export", ("export", large, "--to", "lhotse", "-o", out, "--overwrite")),
        ("first find", find),
    ):
        print("  {:<12}{:6.1f} s {:5.0f} MB".format(name, *cost(*arguments)), flush=True)
    listing, again = best(partial(sizes_below, str(large))), best(partial(command, *find))
    print(f"  next find   {again:6.1f} s, {again / listing:.1f} x the {listing:.1f} s of listing the files with sizes")
