"""Placing the phones of one stretch of speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tierwork.align.hmm.acoustics import Acoustics, SpeakerAdaptation
from tierwork.align.hmm.features import Heard
from tierwork.align.hmm.graph import Graph, PathStep, chain, word_graph
from tierwork.align.hmm.kernels import Floats, Ints
from tierwork.align.script import ScriptWord
from tierwork.align.silence import Silence

_SCALE = 0.15
_PULL_OF_CHANGE = 4
_MISPLACED_SHARE = 1 / 3
"""If no more of the words land on silence, they have slipped into a pause. If more do, their audio is missing."""
_COST_OF_SILENCE = 5
"""What each silent frame then costs any state but the pause."""


@dataclass(frozen=True, slots=True)
class Placed:
    """The phones and pauses that were found in a stretch, with where each is likely to begin."""

    steps: tuple[PathStep, ...]
    onsets: Floats
    """For each step but the first, the probability that it begins at each frame."""
    fits: Floats
    """For each step, the mean over its frames of how far its score falls short of the best."""
    hurried: bool
    """There was no time for three frames a phone."""

    def edges(self) -> Floats:
        """The expected frame of each boundary."""
        return np.asarray(self.onsets @ np.arange(self.onsets.shape[1]))


def place(
    heard: Heard, silence: Silence, words: Sequence[ScriptWord], acoustics: Acoustics, voice: SpeakerAdaptation
) -> Placed | None:
    """The likeliest forms and pauses, and where they lie. None if there are more phones than frames."""
    for columns in (acoustics.columns, acoustics.hurried_columns):
        graph = word_graph(words, columns)
        if graph.fits(len(heard.features)):
            break
    else:
        return None
    scores = acoustics.scores(heard.features, voice, _SCALE)
    path = graph.best_steps(scores)
    if 0 < _words_on_silence(graph, path, silence, words) <= _MISPLACED_SHARE * len(words):
        scores[silence.frames, 1:] -= _COST_OF_SILENCE
        path = graph.best_steps(scores)
    steps = tuple(graph.steps[step] for step in np.unique(path))
    graph = chain(steps, columns)
    shares = graph.shares(scores)
    firsts = np.searchsorted(graph.step_of, np.arange(len(steps)))
    within = np.add.reduceat(shares, firsts, axis=1)
    begun = np.cumsum(within[:, :0:-1], axis=1)[:, ::-1]
    onsets = np.maximum(np.diff(begun, axis=0, prepend=0), 0).T * (heard.change + 0.5) ** _PULL_OF_CHANGE
    fits = np.add.reduceat((shares * scores[:, graph.columns]).sum(axis=0), firsts) / within.sum(axis=0)
    return Placed(steps, onsets / onsets.sum(axis=1, keepdims=True), fits, columns != acoustics.columns)


def _words_on_silence(graph: Graph, path: Ints, silence: Silence, words: Sequence[ScriptWord]) -> int:
    """How many spoken words have only silent frames, where `path` has the step of each frame."""
    silent_steps, other_steps = (np.unique(path[frames]) for frames in (silence.frames, ~silence.frames))
    silent = {graph.steps[step].word for step in silent_steps} - {graph.steps[step].word for step in other_steps}
    return sum(words[word].token.spoken for word in silent if word is not None)
