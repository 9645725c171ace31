"""Reading as many TextGrids as BITS-US has, of the same size, beside praatIO and gridio."""

import random
from itertools import accumulate
from pathlib import Path

import gridio
from measure import best, compare
from praatio import textgrid

import tierwork

FILES = 6732
RATE = 48000
PHONES = ["a", "a:", "aI", "@", "6", "b", "d", "e:", "E", "f", "g", "I", "i:", "k", "l", "m", "n", "Q", "s", "S", "t"]
TONES = ["H*", "H*L", "L*H", "%"]


def grid(rng: random.Random) -> tierwork.Annotation:
    """About 75 phones and 10 tones, with times on samples, so that most take 17 digits."""
    size = rng.randint(50, 100)
    edges = [sample / RATE for sample in accumulate(rng.choices(range(1500, 7000), k=size), initial=0)]
    times = tuple(sorted(rng.sample(edges, rng.randint(7, 13))))
    phones = tierwork.Tier("phones", "interval", tuple(rng.choices(PHONES, k=size)), edges[:-1], edges[1:])
    return tierwork.Annotation((phones, tierwork.Tier("tones", "point", rng.choices(TONES, k=len(times)), times)))


def main(scratch: Path) -> None:
    rng = random.Random(1)
    paths = [str(scratch / f"{number}.TextGrid") for number in range(FILES)]
    items = 0
    for path in paths:
        annotation = grid(rng)
        tierwork.write(annotation, path)
        items += sum(map(len, annotation.tiers))

    def whole(found: int) -> None:
        if found != items:
            raise SystemExit(f"a reader found {found:,} of {items:,} items")

    def ours() -> None:
        whole(sum(len(tier) for path in paths for tier in tierwork.read(path).tiers))

    def praatio() -> None:
        whole(sum(len(tier.entries) for path in paths for tier in textgrid.openTextgrid(path, True).tiers))

    def table() -> None:
        whole(sum(len(gridio.textgrid_to_df(path)) for path in paths))

    def floor() -> None:
        for path in paths:
            with open(path, "rb", buffering=0) as file:
                file.readall()

    peers = {"praatIO": best(praatio), "gridio, to a table": best(table), "the bytes alone": best(floor)}
    compare(f"Reading {FILES:,} TextGrids with {items:,} items", best(ours), peers)
