"""An alignment as the tiers of a TextGrid, or of its confidences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, pairwise

from tierwork.align.result import Aligned, AlignedWord
from tierwork.corpus.derived.confidence import CONFIDENCE, RECORDING_CONFIDENCE
from tierwork.corpus.derived.disagreements import DISAGREEMENTS
from tierwork.corpus.speakers.identity import speaker_key
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

_Interval = tuple[str, float, float]
_UNNAMED = "other"
"""Stands in a tier's name for the speaker of speech that names none."""


def as_grid(aligned: Aligned) -> Annotation:
    """Make an alignment's tiers `words` and `phones`.

    With several speakers, each has `SPEAKER - words` and `SPEAKER - phones`.
    """
    tiers = []
    for prefix, words in _words_by_tier_prefix(aligned).items():
        rows = [(word_label(word), word.edges[0], word.edges[-1]) for word in words]
        phones = [phone for word in words for phone in phone_rows(word)]
        tiers += [
            _tier(f"{prefix}words", _with_gaps_filled(rows, aligned)),
            _tier(f"{prefix}phones", _with_gaps_filled(phones, aligned)),
        ]
    return Annotation(tuple(tiers), span=(0.0, aligned.seconds))


def as_confidences(aligned: Aligned) -> Annotation:
    """Make the tiers that say how sure an alignment is.

    These are `recording_confidence`, `confidence` with an item for each word, and `disagreements` if there are any.
    """
    said = [(word, each.utterance.speaker) for each in aligned.utterances for word in each.words]
    said.sort(key=lambda pair: pair[0].edges[0])
    attrs: dict[str, tuple[str | None, ...]] = {"spelling": tuple(word_label(word) for word, _ in said)}
    if len(aligned.names) > 1:
        attrs["speaker"] = tuple(aligned.speakers[speaker] for _, speaker in said)
    tiers = [_tier(RECORDING_CONFIDENCE, [(f"{aligned.confidence:.3f}", 0.0, aligned.seconds)])]
    if said:
        rows = [(f"{word.confidence:.3f}", word.edges[0], word.edges[-1]) for word, _ in said]
        tiers.append(replace(_tier(CONFIDENCE, rows), item_attrs=attrs))
    if aligned.disagreements:
        tiers.append(_disagreements(aligned))
    return Annotation(tuple(tiers))


def _disagreements(aligned: Aligned) -> Tier:
    """Make the tier of disagreements, each labelled with its kind, and with the transcript's words as `spelling`."""
    found = sorted(aligned.disagreements, key=lambda each: each.start)
    attrs: dict[str, tuple[str | None, ...]] = {"spelling": tuple(each.text or None for each in found)}
    if len(aligned.names) > 1:
        attrs["speaker"] = tuple(aligned.speakers[each.speaker] for each in found)
    return replace(_tier(DISAGREEMENTS, [(each.kind, each.start, each.end) for each in found]), item_attrs=attrs)


def _words_by_tier_prefix(aligned: Aligned) -> dict[str, list[AlignedWord]]:
    """Share out the words among pairs of tiers, so that a pair has one speaker and none of its words overlap."""
    found: dict[str, list[AlignedWord]] = {}
    for speaker in aligned.names:
        said = [each.words for each in aligned.utterances if aligned.speakers[each.utterance.speaker] == speaker]
        found |= dict(zip(_tier_prefixes(aligned, speaker), _without_overlap(said), strict=False))
    return found


def _without_overlap(utterances: Iterable[tuple[AlignedWord, ...]]) -> list[list[AlignedWord]]:
    """Put each utterance's words, all together, into the first sequence that has ended when they begin."""
    sequences: list[list[AlignedWord]] = []
    for words in sorted(utterances, key=lambda words: words[0].edges[0]):
        ended = [sequence for sequence in sequences if sequence[-1].edges[-1] <= words[0].edges[0]]
        if ended:
            ended[0].extend(words)
        else:
            sequences.append(list(words))
    return sequences


def _tier_prefixes(aligned: Aligned, speaker: str | None) -> Iterator[str]:
    """What stands before `words` on a speaker's tiers: `Ann - `, and then `Ann 2 - ` where Ann overlaps herself."""
    name = speaker or _UNNAMED
    taken = {speaker_key(other) for other in aligned.names if other and other != speaker}
    yield "" if len(aligned.names) == 1 or speaker_key(name) in taken else f"{name} - "
    for number in count(2):
        if speaker_key(f"{name} {number}") not in taken:
            yield f"{name} {number} - "


def word_label(word: AlignedWord) -> str:
    """The label to write for a word.

    A plain word loses the punctuation around it. Any other keeps the marks that say what it is.
    """
    return word.token.text if word.token.type == "word" else word.token.label


def phone_rows(word: AlignedWord) -> Iterator[_Interval]:
    """The label, start and end of each phone of a word.

    Stress digits stay, as in the Montreal Forced Aligner; stress marks go, as in MAUS.
    """
    for phone, label, (start, end) in zip(word.said.phones, word.said.labels, pairwise(word.edges), strict=True):
        yield label if label.startswith(phone) else phone, start, end


def _with_gaps_filled(rows: Iterable[_Interval], aligned: Aligned) -> Iterator[_Interval]:
    """The intervals, with empty ones in the gaps from the start of the recording to its end."""
    done = 0.0
    for row in rows:
        if done < row[1]:
            yield "", done, row[1]
        yield row
        done = row[2]
    if done < aligned.seconds:
        yield "", done, aligned.seconds


def _tier(name: str, rows: Iterable[_Interval]) -> Tier:
    """Make an interval tier from rows of label, start and end."""
    return Tier(name, "interval", *zip(*rows, strict=True))
