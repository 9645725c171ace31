"""One edit and its save in a TextGrid of three hours with 200,000 phones, beside reading that file. In CPU time."""

import os
import random
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from measure import compare

import tierwork

PHONES = 200_000
RATE = 16000
RUNS = 5
LABELS = ["a", "a:", "aI", "@", "b", "d", "e:", "f", "g", "I", "k", "l", "m", "n", "s", "S", "t"]


def grid(rng: random.Random) -> tierwork.Annotation:
    """Phones of 54 ms on average, and a word for every four."""
    edges = [sample / RATE for sample in accumulate(rng.choices(range(432, 1297), k=PHONES), initial=0)]
    labels = rng.choices(LABELS, k=PHONES)
    spelt = ["".join(labels[first : first + 3]) for first in range(0, PHONES, 4)]
    words = tierwork.Tier("words", "interval", spelt, edges[:-1:4], edges[4::4])
    return tierwork.Annotation((words, tierwork.Tier("phones", "interval", labels, edges[:-1], edges[1:])))


def relabel(draft: tierwork.Draft, phone: int) -> None:
    draft.relabel("phones", phone, "mended")


def move(draft: tierwork.Draft, phone: int) -> None:
    """The boundary is also a word's."""
    draft.move("phones", phone, "start", draft.annotation.tier("phones").starts[phone] + 0.005)


def main(scratch: Path) -> None:
    os.environ["TIERWORK_CACHE"] = str(scratch / "cache")
    path = scratch / "corpus" / "long.TextGrid"
    tierwork.write(grid(random.Random(1)), path)
    times: dict[str, list[float]] = {}

    def timed(what: str, work: Callable[..., object], *arguments: object) -> object:
        start = time.process_time()
        result = work(*arguments)
        times.setdefault(what, []).append(time.process_time() - start)
        return result

    def opened() -> tierwork.Draft:
        draft = tierwork.open(path.parent).edit("long", in_place=True)
        draft.strict = True  # As in the viewer.
        if len(draft.annotation.tier("phones")) != PHONES:
            raise SystemExit("the draft lacks phones")
        return draft

    def edit_and_save(step: Callable[[tierwork.Draft, int], None], draft: tierwork.Draft, phone: int) -> None:
        step(draft, phone)
        if draft.save().counts["files"] != 1:
            raise SystemExit("nothing was saved")

    for run in range(RUNS):
        timed("read", tierwork.read, path)
        for step in (relabel, move):
            draft = timed("opening the corpus and a draft", opened)
            timed(f"one {step.__name__} and its save, in a new draft", edit_and_save, step, draft, 100_000 + 8 * run)
        for phone, what in ((run, "the first keep"), (1000 + run, "each later keep")):
            relabel(draft, phone)
            timed(what, draft.keep)
        draft.discard()

    read = min(times.pop("read"))
    print(f"A TextGrid of {path.stat().st_size / 1e6:.0f} MB with {PHONES:,} phones")
    for what, seconds in times.items():
        compare(f"{what}: {min(seconds) / read:.2f} x reading", min(seconds), {"tierwork.read": read})
