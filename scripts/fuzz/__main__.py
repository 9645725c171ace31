"""Fuzz tierwork's parsers. See docs/reference/limits.md."""

import argparse
import gc
import os
import resource
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

_MEMORY = 4 << 30
_HANG = 3.0
"""Seconds for one small input."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python scripts/fuzz", description=__doc__)
    parser.add_argument("mode", choices=("mutate", "grow", "shapes", "replay"))
    parser.add_argument("folder", type=Path, help="where inputs and faults are kept between runs")
    parser.add_argument("targets", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time, for each target")
    parser.add_argument("--longest", type=int, help="bytes of an input, for mutate; short ones run far more often")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_intermixed_args()
    options.folder = options.folder.absolute()
    # Interpreted, the kernels show their coverage. Compiled, they run as for users, but check their indexes.
    os.environ["NUMBA_DISABLE_JIT" if options.mode == "mutate" else "NUMBA_BOUNDSCHECK"] = "1"
    os.environ |= {"NUMBA_CACHE_DIR": str(options.folder / "numba"), "TIERWORK_CACHE": str(options.folder / "cache")}
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
    with _instrumented() if options.mode == "mutate" else nullcontext():
        from seeds import seeds
        from targets import TARGETS, miniatures

        import tierwork.api.hits
        import tierwork.audio.containers.shorten_kernels  # noqa: F401

    if strange := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(strange)}; choose from {', '.join(TARGETS)}")
    miniatures()
    with ProcessPoolExecutor(1, get_context("fork")) as pool:  # Once Polars has run here, it hangs in a fork.
        inputs, failed = pool.submit(seeds).result(), False
    for name in options.targets or TARGETS:
        # libFuzzer runs once in a process, and never returns.
        if not os.fork():
            try:
                getattr(Run(name, TARGETS[name], inputs[name], options), options.mode)()
            except BaseException:
                traceback.print_exc()
                os._exit(2)
        if (status := os.waitstatus_to_exitcode(os.wait()[1])) not in (0, 1):
            print(f"{name}: the process ended with {status}; see {options.folder / name}", flush=True)
        failed |= bool(status)
    return int(failed)


def _instrumented():
    import atheris

    return atheris.instrument_imports(include=["tierwork"])


class Run:
    """One target in a process of its own. Each mode ends the process, with 1 if there was a fault."""

    def __init__(self, name: str, target: Callable[[bytes], object], seeds: list[bytes], options: argparse.Namespace):
        from trial import fail_on_warnings, trial

        self.name, self.target, self.seeds, self.options, self.trial = name, target, seeds, options, trial
        self.inputs, self.faults = options.folder / name / "inputs", options.folder / name / "faults"
        for folder in (self.inputs, self.faults):
            folder.mkdir(parents=True, exist_ok=True)
        self.runs, self.shortest = 0, dict[str, int]()
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        fail_on_warnings()
        for seed in seeds:  # Importing, compiling and indexing happen here, and are not timed.
            self.note(trial(target, seed, 120).fault, seed)
        gc.freeze()
        self.end = time.process_time() + options.seconds

    def mutate(self) -> None:
        import atheris
        from mutate import mutated
        from words import WORDS

        words = WORDS.get(self.name, ())

        def mutator(data: bytes, longest: int, seed: int) -> bytes:
            return (mutated(data, Random(seed), words) if seed % 3 else atheris.Mutate(data, longest))[:longest]

        def one(data: bytes) -> None:
            self.note(self.trial(self.target, data, _HANG).fault, data)
            if time.process_time() > self.end:
                self.finish()

        for number, seed in enumerate(self.seeds):
            (self.inputs / f"seed-{number}").write_bytes(seed)
        os.dup2(os.open(self.inputs.parent / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
        longest = self.options.longest or len(self.seeds[-1]) + 6000
        flags = [f"-seed={self.options.seed}", f"-max_len={longest}", "-len_control=0"]
        flags += [f"-artifact_prefix={self.faults}/", "-timeout=120", "-entropic_scale_per_exec_time=1"]
        atheris.Setup([sys.argv[0], *flags, str(self.inputs)], one, custom_mutator=mutator)
        atheris.Fuzz()

    def grow(self) -> None:
        from growth import overgrowth, pumps

        for pump in pumps(self.seeds, Random(self.options.seed)):
            self.note(*overgrowth(self.target, pump, 6000))
            if time.process_time() > self.end:
                self.finish()

    def shapes(self) -> None:
        from growth import overgrowth
        from shapes import SHAPES, there_and_back

        from tierwork.formats.registry import formats

        for shape, make in SHAPES.items() if self.name in formats() else ():
            fault, _ = overgrowth(partial(there_and_back, self.name), make, 1000)
            self.note(fault and f"{fault} for {shape}", b"")
        self.finish()

    def replay(self) -> None:
        """Faults that are mended join the other inputs."""
        for path in sorted([*self.inputs.iterdir(), *self.faults.iterdir()]):
            data = path.read_bytes()
            if path.parent == self.faults:
                path.rename(self.inputs / f"{hash(data):x}")
            self.note(self.trial(self.target, data, _HANG).fault, data)
        self.finish()

    def note(self, fault: str | None, data: bytes) -> None:
        """Keep the shortest input for each fault, and go on."""
        self.runs += 1
        if fault and len(data) < self.shortest.get(fault, sys.maxsize):
            self.shortest[fault] = len(data)
            (self.faults / fault.replace(" ", "-")).write_bytes(data)

    def finish(self) -> None:
        print(f"{self.name}: {self.runs:,} inputs", *self.shortest, sep="\n  ", flush=True)
        os._exit(bool(self.shortest))


if __name__ == "__main__":
    sys.exit(main())
