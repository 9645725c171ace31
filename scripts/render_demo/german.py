"""How a German sentence departs from its canonical form, and the phone and tone labels that it then gets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from espeak import Phone
from language import is_vowel, language
from larynx import pitch_near
from numpy.typing import NDArray
from partitur import Segment
from signals import RATE, Signal, fade, samples
from tape import Take, Tape

VOICELESS = {"p", "t", "k", "f", "s", "S", "C", "x", "h", "ts", "tS", "pF"}
SHORTEST_GLOTTAL_STOP = samples(0.015)


def reduce(word: str, *, opens_clause: bool, closes_clause: bool) -> tuple[Phone, ...]:
    """The phones of a word in running speech.

    Inside a clause, a function word loses its glottal stop, `ist` and `nicht` their t, and -en after a fricative its
    schwa.
    """
    german = language("de")
    phones = list(german.pronounce(word))
    if word in german.unstressed and not opens_clause:
        phones[0] = replace(phones[0], glottal=False)
    sounds = [phone.sound for phone in phones]
    if not closes_clause and word in {"ist", "nicht"}:
        del phones[-1]
    elif not closes_clause and sounds[-2:] == ["@", "n"] and sounds[-3] in {"f", "s", "S", "z", "x"}:
        del phones[-2]
    return tuple(phones)


def glottalise(tape: Tape, takes: Sequence[Take]) -> set[int]:
    """Roughen each vowel that follows another with no glottal stop between the words. Returns where they start."""
    starts = set()
    for before, take in pairwise(takes):
        span = take.spans[0]
        hiatus = is_vowel(before.cue.phones[-1]) and is_vowel(take.cue.phones[0])
        if hiatus and span.release - before.end < SHORTEST_GLOTTAL_STOP:
            vowel = tape.sound[span.start : span.end]
            vowel *= 1 - 0.75 * fade(len(vowel), 0.005) * np.cos(np.pi * 45 * np.arange(len(vowel)) / RATE) ** 2
            starts.add(span.start)
    return starts


def segments(takes: Sequence[Take], marks: dict[int, str]) -> Iterator[Segment]:
    """The phones, each with the mark, if any, that is given for its first sample."""
    for word, take in enumerate(takes):
        symbols = language("de").symbols(take.cue.phones)
        for phone, span, (first, *rest) in zip(take.cue.phones, take.spans, symbols, strict=True):
            start = span.start
            may_close = is_vowel(phone) and (phone.glottal or span is take.spans[0])
            if may_close and span.release - start >= SHORTEST_GLOTTAL_STOP:
                yield Segment("Q", start, span.release, word)
                start = span.release
            if rest:  # an affricate: the stop ends soon after its burst
                middle = span.release + (span.end - span.release) // 5
                yield Segment(first, start, middle, word)
                start, first = middle, rest[0]
            yield Segment(first + marks.get(span.start, ""), start, span.end, word)


def voicing(takes: Sequence[Take], length: int) -> NDArray[np.bool_]:
    voiced = np.zeros(length, bool)
    for span in (span for take in takes for span in take.spans):
        voiced[span.start : span.end] = span.sound not in VOICELESS
    return voiced


def tones(takes: Sequence[Take], pulses: list[Signal]) -> Iterator[tuple[int, str]]:
    """GToBI light: an accent on the first and last stressed vowel of each clause, and a boundary at its end.

    The measured pitch decides whether the last accent rises or falls, and whether the boundary is high.
    """
    stressed: list[int] = []
    for take in takes:
        pairs = zip(take.cue.phones, take.spans, strict=True)
        stressed += [(span.release + span.end) // 2 for phone, span in pairs if phone.stress == "'"][:1]
        if take.cue.mark:
            rises = pitch_near(pulses, take.end / RATE) > 1.05 * pitch_near(pulses, stressed[-1] / RATE)
            if len(stressed) > 1:
                yield stressed[0], "H*"
            yield stressed[-1], "L*H" if rises else "H*L"
            yield take.end, "-" if take.cue.mark == "," else "H%" if rises else "%"
            stressed = []
