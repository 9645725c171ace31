"""Marking and reporting the stretches in which an utterance's audio and its text disagree."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tierwork.align.findings import NOWHERE, UNSPOKEN, UNTRANSCRIBED, finding_on_words
from tierwork.align.result import Aligned, AlignedWord, Disagreement, DisagreementKind
from tierwork.align.script import ScriptWord
from tierwork.base.findings import Finding
from tierwork.base.messages import count
from tierwork.corpus.derived.disagreements import DOUBTFUL

_CLEAR_PAUSE = 0.05
"""Seconds. A word that is nearer to a gap than this may hold some of the gap's sound, or have lost some of its own."""
_LONGEST_PHONE = 3


class Gap(NamedTuple):
    """What lies between two pieces that agree: sound that the text lacks, words that nobody says, or both."""

    start: float
    end: float
    words: Sequence[ScriptWord]

    @property
    def has_sound(self) -> bool:
        """Whether it takes any time."""
        return self.start < self.end

    @property
    def kind(self) -> DisagreementKind:
        """Whether it has only sound, only words, or both."""
        if not self.words:
            return "untranscribed sound"
        return "other words" if self.has_sound else "unspoken text"

    def findings(self) -> Iterator[Finding]:
        """Report its words, and its sound."""
        if self.words:
            fault = "not heard there, and skipped; pass --faithful if every word is said"
            yield finding_on_words(UNSPOKEN, [word.token for word in self.words], self.start, self.end, fault)
        if self.has_sound:
            message = f"the sound between {self.start:.2f} and {self.end:.2f} s fits no words of the transcript"
            yield UNTRANSCRIBED.finding(message, start=self.start, end=self.end)


def disagreements(
    parts: Sequence[AlignedWord | Gap], start: float, end: float, speaker: str | None
) -> Iterator[Disagreement]:
    """Mark an utterance's gaps, and its words that lie on silence or hold some other sound.

    `parts` are in order of time, between `start` and `end`. A gap reaches to the words on either side, and takes in
    such a word unless a pause parts them.
    """
    for position, part in enumerate(parts):
        if isinstance(part, AlignedWord):
            if not part.confidence or any(b - a > _LONGEST_PHONE for a, b in pairwise(part.edges) if part.token.spoken):
                yield Disagreement(part.edges[0], part.edges[-1], speaker, DOUBTFUL, part.token.label)
            continue
        before = parts[position - 1] if position else None
        after = parts[position + 1] if position + 1 < len(parts) else None
        opens, closes = part.start if before else start, part.end if after else end
        if isinstance(before, AlignedWord):
            opens = before.edges[-1 if part.start - before.edges[-1] >= _CLEAR_PAUSE else 0]
        if isinstance(after, AlignedWord):
            closes = after.edges[0 if after.edges[0] - part.end >= _CLEAR_PAUSE else -1]
        if opens < closes:
            yield Disagreement(opens, closes, speaker, part.kind, " ".join(word.token.label for word in part.words))


def findings_if_nowhere(aligned: Aligned) -> tuple[Finding, ...]:
    """The findings on a recording. If none of its words was heard, one finding says so in place of those on gaps."""
    if aligned.utterances or not aligned.disagreements:
        return aligned.findings
    words = sum(len(each.text.split()) for each in aligned.disagreements)
    message = f"the transcript aligns nowhere: its {count(words, 'word')} may belong to another recording"
    others = (finding for finding in aligned.findings if finding.code not in (UNSPOKEN.code, UNTRANSCRIBED.code))
    return (*others, NOWHERE.finding(message, recording=aligned.id))
