"""Aligning one recording with a trained model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from tierwork.align.acoustics import Voice
from tierwork.align.cues import fine_spectra
from tierwork.align.features import HOP, Heard, hear
from tierwork.align.findings import HURRIED, NOT_ALIGNED, UNTRANSCRIBED
from tierwork.align.kernels import Floats
from tierwork.align.model import Model
from tierwork.align.pieces import LONGEST, pieces
from tierwork.align.place import Placed, place
from tierwork.align.result import Aligned, AlignedUtterance, AlignedWord
from tierwork.align.script import Passage, Script, Word
from tierwork.align.snap import snapped
from tierwork.align.tape import RATE, Tape, open_tape
from tierwork.audio.mel import Frames
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, Rule
from tierwork.base.words import count, excerpt
from tierwork.model.clock import to_seconds, to_ticks

_LEAST_PHONE, _LONGEST_PHONE = 0.005, 3


@dataclass(frozen=True, slots=True)
class Task:
    """A recording to align, with what was learnt of its speakers."""

    script: Script
    voices: Mapping[str, Voice]


class Stretch(NamedTuple):
    """Words that were placed together: an utterance, or a piece of a long one."""

    words: Sequence[Word]
    placed: Placed
    first: int
    """The sample of the tape at which its first frame begins."""
    opens: float
    closes: float

    def seconds(self, frames: Floats) -> Floats:
        return (self.first + frames * HOP) / RATE


@dataclass(frozen=True, slots=True)
class Aligner:
    model: Model
    snap: bool = False

    def align(self, task: Task) -> Aligned:
        script, file = task.script, task.script.file
        findings: list[Finding] = []
        try:
            with open_tape(file, script.column) as tape:
                said = [self._utterance(tape, task, passage, findings) for passage in script.passages]
                findings += tape.findings
            utterances = tuple(each for each in said if each.words)
            if self.snap:
                utterances = snapped(utterances, file, script.column)
        except ReadError as error:
            utterances, findings = (), [error.finding]
        words = [word for utterance in utterances for word in utterance.words]
        own = tuple(replace(finding, recording=script.id) for finding in findings)
        return Aligned(script.id, file.rate, file.seconds, utterances, _confidence(words), own)

    def stretches(self, tape: Tape, task: Task, passage: Passage, findings: list[Finding]) -> Iterator[Stretch]:
        """What the HMM makes of a passage. Words that it cannot place are left out, and added to `findings`."""
        script, acoustics = task.script, self.model.acoustics
        (start, end), (first, frames) = script.span(passage), script.extent(tape, passage)

        def report(rule: Rule, words: Sequence[Word], opens: float, closes: float, fault: str) -> None:
            text = excerpt(" ".join(word.token.label for word in words[:12]), 30)
            message = f"{count(len(words), 'word')} ({text}) between {opens:.2f} and {closes:.2f} s: {fault}"
            findings.append(rule.finding(message, start=opens, end=closes))

        heard = hear(tape, first, frames, self.model.top)
        if heard is None:
            fault = "the audio is digital silence" if frames else "there is no audio there"
            report(NOT_ALIGNED, passage.words, start, max(start, end), fault)
            return
        voice = task.voices.get(script.voice(passage)) or Voice.of([heard.features])
        for piece, text in pieces(heard.features, passage.words, acoustics, voice):
            words, offset = passage.words[text], first + piece.start * HOP
            opens = to_seconds(offset, RATE) if piece.start else start
            closes = to_seconds(first + piece.stop * HOP, RATE) if piece.stop < frames else end
            if not words:
                if findings and (findings[-1].code, findings[-1].end) == (UNTRANSCRIBED.code, opens):
                    opens = findings.pop().start or 0.0
                message = f"the sound between {opens:.2f} and {closes:.2f} s fits no words of the transcript"
                findings.append(UNTRANSCRIBED.finding(message, start=opens, end=closes))
                continue
            placed = place(Heard(heard.features[piece], heard.change[piece]), words, acoustics, voice)
            if placed is None:
                report(NOT_ALIGNED, words, opens, closes, "there are more phones than frames of audio")
                continue
            if placed.hurried:
                report(HURRIED, words, opens, closes, "there is less than 30 ms for each phone")
            yield (stretch := Stretch(words, placed, offset, opens, closes))
            findings += _drawn_out(stretch) if frames > LONGEST else ()

    def spectra(self, tape: Tape, stretch: Stretch) -> Frames:
        return fine_spectra(tape, stretch.first, stretch.placed.onsets.shape[1], self.model.top)

    def _utterance(self, tape: Tape, task: Task, passage: Passage, findings: list[Finding]) -> AlignedUtterance:
        refiner, rate = self.model.refiner, task.script.file.rate
        aligned: list[AlignedWord] = []
        for stretch in self.stretches(tape, task, passage, findings):
            frames = refiner.edges(stretch.placed, self.spectra(tape, stretch)) if refiner else stretch.placed.edges()
            inner = _ordered(stretch.seconds(frames), stretch.opens, stretch.closes).tolist()
            edges = [stretch.opens, *(to_seconds(to_ticks(time, rate), rate) for time in inner), stretch.closes]
            aligned += _words(stretch.placed, stretch.words, edges)
        return AlignedUtterance(passage.utterance, tuple(aligned))


def _drawn_out(stretch: Stretch) -> Iterator[Finding]:
    """A steady noise can sound like one of the phones, which then takes it all."""
    edges = [stretch.opens, *stretch.seconds(stretch.placed.edges()).tolist(), stretch.closes]
    for step, (start, end) in zip(stretch.placed.steps, pairwise(edges), strict=True):
        if step.word is not None and end - start > _LONGEST_PHONE:
            word = excerpt(stretch.words[step.word].token.label)
            message = f"one phone of {word} lasts from {start:.2f} to {end:.2f} s, and probably holds some other sound"
            yield UNTRANSCRIBED.finding(message, start=start, end=end)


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
            said, canonical = word.forms[step.form].said, word.forms[0].said
            yield AlignedWord(word.token, word.position, said, tuple(edges[first : last + 1]), confidence, canonical)


def _confidence(words: Sequence[AlignedWord]) -> float:
    """The geometric mean over the phones."""
    sizes = [len(word.said.phones) for word in words]
    return float(np.exp(np.average(np.log([word.confidence for word in words]), weights=sizes))) if words else 0.0
