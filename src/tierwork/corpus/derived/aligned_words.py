"""Settling which text counts where a transcript and the timed words under it no longer say the same."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from math import inf
from typing import NamedTuple

from tierwork.base.contents.files import disk_status
from tierwork.base.findings import Rule
from tierwork.corpus.derived.confidence import CONFIDENCE
from tierwork.corpus.derived.disagreements import DISAGREEMENTS, DOUBTFUL
from tierwork.corpus.derived.punctuation import differences, letters_of
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.speakers.identity import speaker_key
from tierwork.model.clock import Span
from tierwork.phonetics.markup import Token, tokenise
from tierwork.phonetics.markup.tokens import flattened

WORDS_DIFFER = Rule(
    "REC008",
    "words-differ-from-transcript",
    "warning",
    "A transcript and the timed words under it differ, because one was corrected after aligning, or the aligner "
    "skipped words. Searches for words find only the timed ones. Training text is the transcript's if that was "
    "corrected after an overlay was aligned, or if it only has more words, for which there is time; "
    "otherwise it is the timed words. "
    "Align again without the old words, or correct the other tier too.",
)

_SHORTEST_WORD = 0.05
"""Seconds that a word takes at least."""
_MOST_WORDS_CHANGED = 0.5
"""Where more of an utterance's words differ, the two tiers are not meant to agree."""


class Mismatch(NamedTuple):
    """The first words in which a transcript and its timed words differ, and whether the transcript's count."""

    in_transcript: str
    in_words: str
    transcript_counts: bool


class _Spelling(NamedTuple):
    """What the aligner wrote of a word that it placed, or of words that it skipped."""

    middle: float
    speaker: str | None
    text: str


class WordComparison:
    """Compares the items of one tier of running text with the timed words of one tier or more."""

    def __init__(self, reader: RecordingReader, transcript: int) -> None:
        self._reader, assembly = reader, reader.assembly
        self._source = assembly.sources[transcript]
        tiers = [part.position for part in reader.roles.words]
        self._are_overlaid = any(
            assembly.annotation.tiers[n].name in assembly.overlaid and assembly.sources[n] != self._source
            for n in tiers
        )
        self.is_from_elan = (self._source or "").lower().endswith((".eaf", ".json"))
        """Whether the text is ELAN's, or converted from it. There a sentence goes before the words that divide it."""
        kinds = {assembly.annotation.tiers[n].kind for n in tiers}
        in_its_file = reader.layout.roles.guess and all(assembly.sources[n] == self._source for n in tiers)
        may_be_glossed = self.is_from_elan and kinds == {"symbol"}
        self.is_glossed = in_its_file and may_be_glossed and "words" not in reader.layout.roles.together
        """Whether the words are the untimed analysis of a sentence, which may have hyphens and unspoken morphemes."""
        # An aligner writes no items for punctuation, so a tier that has some is a text in its own right.
        tokens = (token for part in reader.roles.words for token in reader.tokens[part])
        self._were_added = in_its_file and kinds == {"interval"} and all(each.type != "punctuation" for each in tokens)

    @property
    def applies(self) -> bool:
        """Whether the words may have been aligned from this text, and may since have come to differ from it."""
        return self._is_newer_than_alignment if self._are_overlaid else self._were_added

    def mismatch(
        self,
        words: Sequence[Token],
        spans: Sequence[Span | None],
        written: Sequence[Token],
        speaker: str | None,
        within: Span = (0, inf),
    ) -> Mismatch | None:
        """How an utterance's words differ from its text. None if they agree, or if the words are a correction."""
        said, text = letters_of(words), letters_of(written)
        found = differences(words, written) if text and said != text else []
        if not found:
            return None
        in_transcript, in_words = (" ".join(token.text for token in each) for each in found[0][:2])
        if self._are_overlaid:
            placed, skipped = (self._letters(each, speaker, *within) for each in (self._placed, self._skipped))
            is_as_aligned = _is_subsequence(placed, text) and len(placed) + len(skipped) == len(text)
            return None if is_as_aligned else Mismatch(in_transcript, in_words, said == placed)
        times = [span for token, span in zip(words, spans, strict=True) for part in flattened([token]) if part.spoken]
        if sum(len(each.words) for each in found) > max(1, _MOST_WORDS_CHANGED * len(times)):
            return None
        were_skipped = all(not each.words and self._has_room(times, each.position, within, speaker) for each in found)
        return Mismatch(in_transcript, in_words, were_skipped)

    def _has_room(self, times: Sequence[Span | None], position: int, within: Span, speaker: str | None) -> bool:
        """Whether a further word may have been said before one of an utterance's, in time that no other word takes."""
        before, after = times[position - 1] if position else None, times[position] if position < len(times) else None
        start, end = before[1] if before else within[0], after[0] if after else within[1]
        if end - start < _SHORTEST_WORD:
            return False
        starts, ends = self._spoken.get(speaker, ((), ()))  # A word at the edge may belong to the next utterance.
        last_begun = bisect_left(starts, end) - 1
        return last_begun < 0 or ends[last_begun] <= start

    @cached_property
    def _spoken(self) -> dict[str | None, tuple[list[float], list[float]]]:
        """By speaker, the starts and ends of the timed words, in order."""
        tiers, found = self._reader.annotation.tiers, dict[str | None, tuple[list[float], list[float]]]()
        words = (
            item
            for part in self._reader.roles.words
            for item, token in zip(tiers[part.position], self._reader.tokens[part], strict=True)
            if token.spoken
        )
        for word in sorted(words, key=lambda word: word.start or 0):
            starts, ends = found.setdefault(word.speaker, ([], []))
            starts.append(word.start or 0)
            ends.append(word.end or 0)
        return found

    @cached_property
    def _is_newer_than_alignment(self) -> bool:
        """Whether the text's file was changed after the aligner's file of confidences."""
        assembly = self._reader.assembly
        tiers = zip(assembly.annotation.tiers, assembly.sources, strict=True)
        aligned = next((source for tier, source in tiers if tier.name == CONFIDENCE), None)
        with suppress(OSError):
            if aligned and self._source:
                return disk_status(self._source).st_mtime_ns > disk_status(aligned).st_mtime_ns
        return False

    @cached_property
    def _placed(self) -> list[_Spelling]:
        """The words that the aligner placed, in order of time."""
        return self._aligners_notes(CONFIDENCE)

    @cached_property
    def _skipped(self) -> list[_Spelling]:
        """The words that it skipped, in order of time."""
        return self._aligners_notes(DISAGREEMENTS)

    def _aligners_notes(self, name: str) -> list[_Spelling]:
        """The spellings on one of the aligner's tiers. A doubtful word is among the placed ones."""
        items = (item for tier in self._reader.assembly.annotation.tiers if tier.name == name for item in tier)
        found = [
            _Spelling(((item.start or 0) + (item.end or 0)) / 2, item.attrs.get("speaker"), item.attrs["spelling"])
            for item in items
            if "spelling" in item.attrs and item.label != DOUBTFUL
        ]
        return sorted(found, key=lambda each: each.middle)

    def _letters(self, spellings: Sequence[_Spelling], speaker: str | None, start: float, end: float) -> str:
        """The letters of a speaker's spellings between two times."""
        first, last = (bisect_left(spellings, time, key=lambda each: each.middle) for time in (start, end))
        return "".join(
            letters_of(tokenise(each.text, self._reader.layout.markup))
            for each in spellings[first:last]
            if not (each.speaker and speaker) or speaker_key(each.speaker) == speaker_key(speaker)
        )


def _is_subsequence(part: str, whole: str) -> bool:
    """Whether leaving out letters of `whole` can give `part`."""
    rest = iter(whole)
    return all(letter in rest for letter in part)
