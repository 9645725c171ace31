"""LibriSpeech's and Common Voice's shapes to Lhotse manifests, beside Lhotse's recipes. Best of three.

Both are whole commands with two processes, and ours starts with an empty cache.
"""

import gzip
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from measure import best, command, compare
from trainers_corpora import common_voice, librispeech

CLIPS = 28_539
RECIPES = {
    "LibriSpeech": (
        librispeech,
        "prepare_librispeech(corpus, dataset_parts='train-clean-100', output_dir=out, num_jobs=2)",
    ),
    "Common Voice": (common_voice, "prepare_commonvoice(corpus, out, languages='fr', num_jobs=2)"),
}
SCRIPT = """import sys
from lhotse.recipes import prepare_commonvoice, prepare_librispeech
if __name__ == "__main__":
    corpus, out = sys.argv[1:]
    {}
"""


def main(scratch: Path) -> None:
    out, cache, script = scratch / "out", scratch / "cache", scratch / "recipe.py"
    os.environ["TIERWORK_CACHE"] = str(cache)

    def afresh(work: partial[object]) -> float:
        """The seconds of one run into an empty folder, which must then have a supervision for each clip."""
        for folder in (out, cache):
            shutil.rmtree(folder, ignore_errors=True)
        seconds = best(work, runs=1)
        rows = sum(gzip.decompress(path.read_bytes()).count(b"\n") for path in out.rglob("*supervisions*.gz"))
        if rows != CLIPS:
            raise SystemExit(f"{rows:,} supervisions, not {CLIPS:,}")
        return seconds

    for name, (build, recipe) in RECIPES.items():
        corpus = build(scratch / name.replace(" ", ""), CLIPS)
        os.sync()
        script.write_text(SCRIPT.format(recipe))
        ours = partial(command, "export", corpus, "--to", "lhotse", "-o", out, "--jobs", 2)
        theirs = partial(subprocess.run, [sys.executable, script, corpus, out], check=True, capture_output=True)
        our_times, their_times = zip(*((afresh(ours), afresh(theirs)) for _ in range(3)), strict=True)
        compare(f"{name}, {CLIPS:,} clips", min(our_times), {"Lhotse's recipe": min(their_times)})
