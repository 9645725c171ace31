"""A random sample of utterances, to be checked by ear."""

import heapq
import re
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from math import ceil

from tierwork.base.errors import UsageError
from tierwork.base.parallel import map_each
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.utterances import utterances_of
from tierwork.phonetics.markup import render


@dataclass(frozen=True, slots=True)
class Drawn:
    """An utterance to listen to. `text` has the transcript's markup."""

    recording: str
    speaker: str | None
    start: float
    end: float | None
    text: str


def parse_size(size: int | str) -> int | float | None:
    """A number of utterances, a share of them, or None for `auto`.

    A number is an `int` and a share a `float`. Raises `UsageError` for anything else.

    >>> parse_size("20"), parse_size("2,5 %"), parse_size("auto")
    (20, 0.025, None)
    """
    text = str(size).strip().lower()
    if text == "auto":
        return None
    if re.fullmatch(r"0*[1-9][0-9]{0,11}", text):
        return int(text)
    if found := re.fullmatch(r"([0-9]+(?:[.,][0-9]+)?) ?%", text):
        percent = float(found[1].replace(",", "."))
        if 0 < percent <= 100:
            return percent / 100
    raise UsageError(f"the size of a sample is a number, a share such as 5%, or auto; not {size!r}")


def draw(corpus: OpenedCorpus, size: int | float | None, seed: int, jobs: int) -> list[Drawn]:
    """Choose utterances at random.

    Whether one is chosen depends on it and the seed alone, so a larger sample holds a smaller one.
    """
    recordings = corpus.by_position()
    pool = [
        each
        for utterances_of_one in map_each(partial(_candidates, corpus.layout), recordings, jobs=jobs, doing="Sampling")
        for each in utterances_of_one
    ]
    if size is None:
        size = max(min(len(pool), 50), min(ceil(0.1 * len(pool)), max(5000, ceil(0.02 * len(pool)))))
    number = size if isinstance(size, int) else ceil(round(size * len(pool), 6))

    def random_rank(position: int) -> bytes:
        """A sort key for an utterance that is random, but fixed by the seed and the utterance."""
        each = pool[position]
        return blake2b(ascii((seed, each.recording, each.speaker, each.start)).encode(), digest_size=8).digest()

    return [pool[position] for position in sorted(heapq.nsmallest(number, range(len(pool)), key=random_rank))]


def _candidates(layout: Layout, recording: RecordingFiles) -> list[Drawn]:
    """The utterances of a recording that can be drawn. There are none if it cannot be read."""
    reader = RecordingReader(recording, layout)
    try:
        utterances = utterances_of(reader)
    except Exception:  # The check has met the same failure, and has reported it.
        return []
    return [
        Drawn(
            recording.id,
            u.speaker,
            u.start or 0.0,
            reader.seconds if u.end is None else u.end,
            render(u.tokens, "verbatim"),
        )
        for u in utterances
        if u.has_words or (u.item is None and any(map(len, reader.annotation.tiers)))
    ]
