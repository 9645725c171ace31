"""Aligning one recording with a trained model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tierwork.align.acoustics import Voice
from tierwork.align.features import HOP, Heard
from tierwork.align.kernels import Floats
from tierwork.align.listen import Listener, extent
from tierwork.align.model import Model
from tierwork.align.pieces import pieces
from tierwork.align.place import Placed, place
from tierwork.align.result import Aligned, AlignedUtterance, AlignedWord
from tierwork.align.script import Passage, Script, Word
from tierwork.align.snap import snapped
from tierwork.align.tape import RATE, Tape
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, Rule
from tierwork.base.words import count, excerpt
from tierwork.model.clock import to_seconds, to_ticks

NOT_ALIGNED = Rule(
    "ALI002",
    "not-aligned",
    "error",
    "The words cannot be placed: their audio is digital silence, or has fewer 10 ms frames than they have phones. "
    "They are left out of the output. Check that the transcript, its times and the channel belong to this audio.",
)
HURRIED = Rule(
    "ALI003",
    "too-many-phones",
    "warning",
    "The audio has less than 30 ms for each phone of the transcript, which is faster than people speak. "
    "The words are placed, but their times mean little. Check that the transcript and its times are right.",
)
_LEAST_PHONE = 0.005


@dataclass(frozen=True, slots=True)
class Task:
    """A recording to align, with what was learnt of its speakers."""

    script: Script
    voices: Mapping[str, Voice]


@dataclass(frozen=True, slots=True)
class Aligner:
    model: Model
    listener: Listener
    snap: bool = False

    def align(self, task: Task) -> Aligned:
        script = task.script
        findings: list[Finding] = []
        try:
            with self.listener.tape(script) as tape:
                said = [self._utterance(tape, task, passage, findings) for passage in script.passages]
                findings += tape.findings
            utterances = tuple(each for each in said if each.words)
            if self.snap:
                utterances = snapped(utterances, *self.listener.file(script))
        except ReadError as error:
            utterances, findings = (), [error.finding]
        words = [word for utterance in utterances for word in utterance.words]
        own = tuple(replace(finding, recording=script.group.id) for finding in findings)
        return Aligned(script.group.id, script.rate, script.seconds, utterances, _confidence(words), own)

    def _utterance(self, tape: Tape, task: Task, passage: Passage, findings: list[Finding]) -> AlignedUtterance:
        script, acoustics = task.script, self.model.acoustics
        (start, end), (first, frames) = script.span(passage), extent(tape, script, passage)

        def report(rule: Rule, words: Sequence[Word], fault: str) -> None:
            text = excerpt(" ".join(word.token.label for word in words[:12]), 30)
            message = f"{count(len(words), 'word')} ({text}) between {start:.2f} and {max(start, end):.2f} s: {fault}"
            findings.append(replace(rule.finding(message), start=start, end=max(start, end)))

        heard = self.listener.hear(tape, script, passage)
        if heard is None:
            report(NOT_ALIGNED, passage.words, "the audio is digital silence" if frames else "there is no audio there")
            return AlignedUtterance(passage.utterance, ())
        voice = task.voices.get(script.voice(passage)) or Voice.of([heard.features])
        aligned: list[AlignedWord] = []
        for piece, text in pieces(heard.features, passage.words, acoustics, voice):
            words, offset = passage.words[text], first + piece.start * HOP
            placed = place(Heard(heard.features[piece], heard.change[piece]), words, acoustics, voice)
            if placed is None:
                report(NOT_ALIGNED, words, "there are more phones than frames of audio")
                continue
            if placed.hurried:
                report(HURRIED, words, "there is less than 30 ms for each phone")
            opens = to_seconds(offset, RATE) if piece.start else start
            closes = to_seconds(first + piece.stop * HOP, RATE) if piece.stop < frames else end
            inner = _ordered((offset + placed.edges() * HOP) / RATE, opens, closes)
            edges = [opens, *(to_seconds(to_ticks(time, script.rate), script.rate) for time in inner.tolist()), closes]
            aligned += _words(placed, words, edges)
        return AlignedUtterance(passage.utterance, tuple(aligned))


def _ordered(times: Floats, opens: float, closes: float) -> Floats:
    """The nearest times that leave room for each phone."""
    room = _LEAST_PHONE * np.arange(1, len(times) + 1)
    slack = np.clip(times - room, opens, closes - _LEAST_PHONE * (len(times) + 1))
    return np.asarray(room + (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2)


def _words(placed: Placed, words: Sequence[Word], edges: Sequence[float]) -> Iterator[AlignedWord]:
    for owner, run in groupby(enumerate(placed.steps), key=lambda each: each[1].word):
        if owner is not None:
            (first, step), *others = run
            word, last = words[owner], first + 1 + len(others)
            confidence = float(np.exp(placed.fits[first:last].mean()))
            said = word.forms[step.form].said
            yield AlignedWord(word.token, word.position, said, tuple(edges[first : last + 1]), confidence)


def _confidence(words: Sequence[AlignedWord]) -> float:
    """The geometric mean over the phones."""
    sizes = [len(word.said.phones) for word in words]
    return float(np.exp(np.average(np.log([word.confidence for word in words]), weights=sizes))) if words else 0.0
