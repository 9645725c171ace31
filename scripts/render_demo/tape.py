"""A recording in the making: cues are spoken or sounded one after another, and their times are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from espeak import Phone, Voice, synthesise
from signals import Effect, Signal, band_pass, fade, samples, smooth

PAUSES = {"": 0.12, ",": 0.16, ";": 0.26, ".": 0.42, "?": 0.42, "!": 0.42}
VOICED_STOPS = {"b", "d", "g", "dZ"}


@dataclass(frozen=True)
class Cue:
    """A word, a noise, or a word with a noise over it."""

    text: str
    phones: tuple[Phone, ...] = ()
    mark: str = ""
    """The punctuation after it."""
    noise: Effect | None = None
    hesitant: bool = False


@dataclass(frozen=True)
class Span:
    """A phone as spoken, in samples. From `start` to `release` lies its closure or glottal stop, if it has one."""

    sound: str
    start: int
    release: int
    end: int


@dataclass(frozen=True)
class Take:
    """A cue as performed, in samples."""

    cue: Cue
    start: int
    end: int
    spans: tuple[Span, ...] = ()


def split_marks(script: str) -> list[tuple[str, str]]:
    """The blank-separated tokens of a script, each with the punctuation mark that ends it, if any."""
    return [(token[:-1], token[-1]) if token[-1] in PAUSES else (token, "") for token in script.split()]


def clauses(cues: Sequence[Cue]) -> Iterator[list[Cue]]:
    """Words that are spoken in one breath. A noise between words, or a hesitation, stands alone."""
    clause: list[Cue] = []
    for cue, following in pairwise([*cues, None]):
        assert cue
        clause.append(cue)
        if cue.mark or any(not each or not each.phones or each.hesitant for each in (cue, following)):
            yield clause
            clause = []


def segment(sound: Signal, onsets: list[tuple[int, str]]) -> list[Span]:
    """eSpeak reports a voiceless stop at its burst, so the silence before an onset is moved into that phone.

    A stop with a voiced closure is reported at the closure; its release is where the high frequencies rise.
    An English l after a vowel is reported with no length, being the last part of that vowel.
    """
    audible = np.flatnonzero(sound)
    starts = [min(onset, int(audible[max(int(audible.searchsorted(onset)) - 1, 0)]) + 1) for onset, _ in onsets]
    sharpness = smooth(np.diff(sound, 2, prepend=[0, 0]) ** 2, 0.004)
    spans: list[Span] = []
    for (release, name), start, end in zip(onsets, starts, [*starts[1:], int(audible[-1]) + 1], strict=True):
        if name in VOICED_STOPS and release - start < samples(0.01):
            release += (end - release) // 4
            release += int(np.argmax(sharpness[release:end] > 0.1 * sharpness[release:end].max()))
        elif name == "l" and spans and end - start < samples(0.015):
            start = release = end - (end - spans[-1].release) * 2 // 5
            spans[-1] = replace(spans[-1], end=start)
        spans.append(Span(name, start, release, end))
    return spans


class Tape:
    def __init__(self, seed: int) -> None:
        self.sound: Signal = np.zeros(0)
        self.seed = seed

    @property
    def now(self) -> int:
        return len(self.sound)

    def append(self, sound: Signal) -> None:
        self.sound = np.concatenate([self.sound, sound])

    def pause(self, seconds: float) -> None:
        self.append(np.zeros(samples(seconds)))

    def overlay(self, noise: Effect, start: int) -> None:
        sound = noise(self.seed + start)[: self.now - start]
        self.sound[start : start + len(sound)] += sound * fade(len(sound), 0.001)

    def muffle(self, start: int, end: int) -> None:
        """Make a stretch hard to understand, as if the speaker turned away."""
        stretch = self.sound[start:end]
        stretch += fade(len(stretch), 0.03) * (0.4 * band_pass(stretch, 60, 800) - stretch)

    def perform(self, voice: Voice, cues: Sequence[Cue]) -> list[Take]:
        """Record the cues, with a pause after each clause."""
        takes: list[Take] = []
        for clause in clauses(cues):
            if clause[0].noise and not clause[0].phones:
                start = self.now
                self.append(clause[0].noise(self.seed + start))
                takes.append(Take(clause[0], start, self.now))
            else:
                takes += self.speak(voice, clause)
            self.pause(PAUSES[clause[-1].mark])
        for take in takes:
            if take.cue.noise and take.spans:
                self.overlay(take.cue.noise, take.start)
        return takes

    def speak(self, voice: Voice, clause: list[Cue]) -> list[Take]:
        if clause[0].hesitant:
            voice = replace(voice, speed=85, pitch_range=10)
        sound, onsets = synthesise(voice, [cue.phones for cue in clause], clause[-1].mark or ",")
        # A clause opens with a closure of at least 30 ms if it opens with one at all.
        first = segment(sound, onsets)[0]
        closed = clause[0].phones[0].glottal or first.sound[0] in "ptkbdg"
        lead = max(samples(0.03) - first.release, 0) if closed else 0
        sound = np.concatenate([np.zeros(lead), sound])
        spans = segment(sound, [(onset + lead, name) for onset, name in onsets])
        if closed:
            spans[0] = replace(spans[0], start=0, release=first.release + lead)
        placed = iter([Span(s.sound, s.start + self.now, s.release + self.now, s.end + self.now) for s in spans])
        self.append(sound[: spans[-1].end])
        words = [tuple(next(placed) for _ in cue.phones) for cue in clause]
        return [Take(cue, word[0].start, word[-1].end, word) for cue, word in zip(clause, words, strict=True)]
