"""Searching a corpus of BITS-US's size, beside praatIO merely parsing its TextGrids; then ten million segments."""

import os
import random
import tempfile
import time
from pathlib import Path

from measure import best, command, compare
from praatio import textgrid
from synthetic import BITS_RECORDINGS, bits_like, long_grids

import tierwork

QUERIES = [
    "phones == nasal",
    "[#phones == vowel & item.stress == primary & speaker.id == 1001 -> phones == nasal]",
    "[phones == vowel ^ Num(words, phones) > 6]",
]


def main(scratch: Path) -> None:
    corpus = bits_like(scratch / "bits", BITS_RECORDINGS)
    grids = [str(path) for path in corpus.rglob("*.TextGrid")]
    peer = {"praatIO, parsing alone": best(lambda: [len(textgrid.openTextgrid(path, True).tiers) for path in grids])}

    def find() -> None:
        command("find", QUERIES[0], corpus)

    def first() -> None:
        os.environ["TIERWORK_CACHE"] = tempfile.mkdtemp(dir=scratch)
        find()

    def after_a_change() -> None:
        os.utime(random.choice(grids).replace(".TextGrid", ".par"), (past := time.time() - 10, past))
        find()

    compare(f"The first `find` on {len(grids):,} recordings, with the index", best(first), peer)
    compare("The next `find`", best(find), peer)
    compare("A `find` after one file changed", best(after_a_change), peer)
    opened = tierwork.open(corpus)
    for query in QUERIES:
        compare(f"{query}: {len(opened.find(query)):,} hits", best(lambda q=query: opened.find(q).table), peer)

    large = tierwork.open(long_grids(scratch / "large", files=1000, phones=10_000))
    print(f"Ten million phones in TextGrids: indexed in {best(lambda: large.find('words == x', jobs=2), 1):.1f} s")
    for query in ("[#phones == a: -> phones == nasal]", "[phones == a: ^ words == w7]"):
        once, again = (best(lambda q=query: large.find(q).table, runs) for runs in (1, 3))
        print(f"  {query}: {len(large.find(query)):,} hits in {once:.3f} s, then {again:.3f} s")
