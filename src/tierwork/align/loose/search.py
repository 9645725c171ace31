"""Searching one window of audio for the runs of a text that are said in it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tierwork.align.hmm.graph import Columns
from tierwork.align.hmm.kernels import Floats, Ints
from tierwork.align.hmm.units import GARBAGE
from tierwork.align.loose import kernel
from tierwork.align.script import ScriptWord

_PAUSE_COST = 1.5
_PASSED_STATE = 1.0
"""What it costs to pass over a state. Fast speech has less than three frames for many phones, and drops some."""
_LINGERING = 0.2
"""What each further frame of garbage costs. Otherwise an unknown word may take in all the unclear speech after it."""


class Text(NamedTuple):
    """The states of some words, laid out in arrays as `kernel.reach_junctions` describes them."""

    columns: Ints
    staying: Floats
    first_states: Ints
    weights: Floats
    first_forms: Ints
    optional: Ints

    @classmethod
    def of(cls, words: Sequence[ScriptWord], columns_of: Columns) -> "Text":
        """Lay out the states of each form of each word."""
        forms = [[(form.units, form.weight) for form in word.forms] for word in words]
        return cls._laid_out(forms, [word.optional for word in words], columns_of)

    @classmethod
    def of_units(cls, words: Sequence[Sequence[str]], columns_of: Columns) -> "Text":
        """Lay out the states of words that have one form each, which is given as its units."""
        return cls._laid_out([[(units, 1.0)] for units in words], [False] * len(words), columns_of)

    @classmethod
    def _laid_out(
        cls, words: Sequence[Sequence[tuple[Sequence[str], float]]], optional: Sequence[bool], columns_of: Columns
    ) -> "Text":
        """Lay out words that are given as the units and the weight of each form."""
        columns: list[int] = []
        staying: list[float] = []
        first_states, weights, first_forms = [0], [], [0]
        for forms in words:
            for units, weight in forms:
                own = [column for unit in units for column in columns_of(unit)]
                columns += own
                # Garbage lingers in its last state alone, as in the graph that places the phones.
                staying += [-np.inf] * (len(own) - 1) + [-_LINGERING] if units[0] == GARBAGE else [0.0] * len(own)
                first_states.append(len(columns))
                weights.append(weight)
            first_forms.append(len(weights))
        return cls(
            np.array(columns, np.int64),
            np.array(staying),
            np.array(first_states),
            np.log(weights),
            np.array(first_forms),
            np.array(optional, np.int64),
        )


class Costs(NamedTuple):
    """What a gap costs: for each frame of sound in it, for opening it, and for each word that it skips."""

    frame: float
    opening: float
    word: float


class Step(NamedTuple):
    """A word, a pause or a gap on the best path."""

    way: int
    start: int
    end: int
    first_word: int
    last_word: int
    """The number of words up to its end."""
    score: float


class Run(NamedTuple):
    """Words and pauses that follow each other without a gap."""

    steps: tuple[Step, ...]
    gain: float
    """How much better it scores than a gap would."""

    @property
    def start(self) -> int:
        """Its first frame."""
        return self.steps[0].start

    @property
    def end(self) -> int:
        """The frame after its last."""
        return self.steps[-1].end

    @property
    def words(self) -> range:
        """The positions of its words in the text."""
        return range(self.steps[0].first_word, self.steps[-1].last_word)

    def shifted(self, frames: int, words: int) -> "Run":
        """The run, moved on by so many frames and words."""
        steps = (
            Step(way, start + frames, end + frames, first + words, last + words, score)
            for way, start, end, first, last, score in self.steps
        )
        return Run(tuple(steps), self.gain)


def forced(scores: Floats, text: Text, *, to_the_end: bool) -> Run | None:
    """Find the best path that has no gap. Its gain is its score. None if the frames are too few for the text."""
    runs = search(scores, text, Costs(0.0, np.inf, np.inf), in_gap=False, to_the_end=to_the_end)
    return runs[0] if runs else None


def search(scores: Floats, text: Text, costs: Costs, *, in_gap: bool, to_the_end: bool) -> list[Run]:
    """Find the best path through the text for one frame or more, and return its runs.

    With `in_gap`, a gap is open already. With `to_the_end`, the path must end where the text does, and there are no
    runs if none can.
    """
    gap_scores = np.maximum(scores[:, 0], -costs.frame)
    shape = len(scores) + 1, len(text.first_forms)
    totals, origins, ways = np.empty(shape), np.empty(shape, np.int64), np.empty(shape, np.int64)
    all_costs = np.array([_PAUSE_COST, costs.opening, 0.0 if in_gap else costs.opening, costs.word, _PASSED_STATE])
    kernel.reach_junctions(scores, gap_scores, *text, all_costs, totals, origins, ways)
    frame, junction = len(scores), shape[1] - 1 if to_the_end else int(totals[-1].argmax())
    if not np.isfinite(totals[frame, junction]):
        return []
    steps = []
    while frame or junction:
        start, first = divmod(int(origins[frame, junction]), shape[1])
        score = float(totals[frame, junction] - totals[start, first])
        steps.append(Step(int(ways[frame, junction]), start, frame, first, junction, score))
        frame, junction = start, first
    runs = (tuple(run) for is_gap, run in groupby(steps[::-1], lambda step: step.way == kernel.GAP) if not is_gap)
    return [
        Run(run, sum(step.score for step in run) - float(gap_scores[run[0].start : run[-1].end].sum())) for run in runs
    ]
