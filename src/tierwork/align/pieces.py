"""Cutting a long stretch with one untimed transcript into pieces that can be searched whole."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from tierwork.align.acoustics import Acoustics, Voice
from tierwork.align.features import FRAME_RATE
from tierwork.align.graph import word_graph
from tierwork.align.script import Word
from tierwork.align.train import SCALE
from tierwork.audio.mel import Frames

LONGEST = 25 * FRAME_RATE
_MOST_PHONES = 25 * LONGEST // FRAME_RATE
"""More than anyone says in that time."""


def pieces(
    features: Frames, words: Sequence[Word], acoustics: Acoustics, voice: Voice
) -> Iterator[tuple[slice, slice]]:
    """The frames and the words of each piece.

    A window is aligned with as much of the text as it holds, and cut at a pause well before its end, which is unsure.
    """
    frame = word = 0
    reach = np.cumsum([0, *(len(each.forms[0].units) for each in words)])
    while len(features) - frame > LONGEST and word < len(words):
        ahead = words[word : max(word + 1, int(np.searchsorted(reach, reach[word] + _MOST_PHONES)))]
        graph = word_graph(ahead, acoustics.columns).open_ended()
        steps = graph.best_steps(acoustics.scores(features[frame : frame + LONGEST], voice, SCALE))
        frames, said = _cut([graph.steps[step].word for step in steps])
        if said:
            yield slice(frame, frame + frames), slice(word, word + said)
        frame, word = frame + frames, word + said
    if word < len(words):
        yield slice(frame, len(features)), slice(word, len(words))


def _cut(owners: Sequence[int | None]) -> tuple[int, int]:
    """The frame to cut at and the number of words before it, given the word at each frame."""
    low, high = len(owners) // 5, 3 * len(owners) // 5
    choices, start, said = [], 0, 0
    for owner, run in groupby(owners):
        end = start + len(list(run))
        if owner is None and end > low and start < high:
            first, last = max(start, low), min(end, high)
            choices.append((last - first, (first + last) // 2, said))
        elif owner is not None:
            said = owner + 1
            if end >= low and (end <= high or not choices):
                choices.append((0, end, said))
        start = end
    return max(choices)[1:]
