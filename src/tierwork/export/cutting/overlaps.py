"""Ending each utterance where the next starts, if their times are those for which captions stay on the screen."""

from dataclasses import replace
from itertools import pairwise

from tierwork.base.findings import Finding
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.utterances import Utterance


def without_display_times(
    reader: RecordingReader, utterances: list[Utterance]
) -> tuple[list[Utterance], list[Finding]]:
    """The utterances of someone's own folder, shortened if most overlap their speaker's next, with a finding.

    Windows that overlap on purpose repeat their words, and stay as they are. So do utterances with tiers of words.
    """
    if not reader.layout.roles.guess or reader.roles.words or len(utterances) < 3:
        return utterances, []
    from tierwork.formats.lines.cue_tiers import OVERLAPPING, earlier_ends

    ends = earlier_ends([(each.start or 0.0, each.end or 0.0, each.speaker) for each in utterances])
    repeating = sum(bool(_word_pairs(utterances[n]) & _word_pairs(utterances[n + 1])) for n in ends)
    if 2 * repeating >= len(ends):
        return utterances, []
    message = f"{len(ends):,} rows overlap the next, and are taken to end where that starts"
    finding = OVERLAPPING.finding(message, reader.assembly.sources[reader.roles.utterances[0].position])
    return [replace(each, end=ends.get(n, each.end)) for n, each in enumerate(utterances)], [finding]


def _word_pairs(utterance: Utterance) -> set[tuple[str, str]]:
    """Each two words that follow each other in an utterance."""
    return set(pairwise(token.text.casefold() for token in utterance.tokens if token.spoken))
