"""A recording's speech as utterances of typed tokens: what a training set is made of."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf

from tierwork.base.arguments import listed
from tierwork.corpus.discovery.split_calls import sides_of
from tierwork.corpus.punctuation import punctuated
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.roles import RoleTier
from tierwork.corpus.speakers.by_time import TurnTexts
from tierwork.model.annotation import Annotation
from tierwork.model.clock import Span
from tierwork.model.hierarchy import items_below
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Token, tokenise, tokens_of

LEAST_PAUSE = 0.5
"""The seconds of silence that end an utterance of a speaker who has words and no tier of utterances."""

_ATTRIBUTE = "recording."
_NOT_SCORED = "ignore_time_segment_in_scoring"
"""What an STM file has in place of the text of a stretch that no one transcribed."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """Tokens, and the seconds that hold them. Times of None are the recording's own start and end."""

    tokens: tuple[Token, ...]
    speaker: str | None
    start: float | None = None
    end: float | None = None
    damaged: bool = False
    """Reading it met an error, so words may be missing or its times a guess."""
    item: tuple[int, int] | None = None
    """The positions of its tier and its item, or of its first word where no tier holds it; None for a recording."""
    spans: tuple[Span | None, ...] = ()
    """The times of each token that has its own. Empty where the tokens come from running text."""

    @property
    def has_words(self) -> bool:
        return any(token.spoken for token in self.tokens)


def utterances_of(reader: RecordingReader) -> list[Utterance]:
    """The items of the utterance tiers in order of time, or else the whole recording as one.

    Their tokens come from the word tier; without one, from their own labels or from the transcript. Words from an
    overlay keep the punctuation that the corpus gives them.
    """
    tiers = reader.annotation.tiers
    parts = [part for part in reader.roles.utterances if _is_placed(tiers[part.position])]
    if not reader.roles.words:
        parts = [part for part in parts if any(part.of(tiers).labels)]
    if not parts and not _has_several_speakers(reader):
        return [_whole(reader)]
    shares = _words_in_utterances(reader, parts)
    found = [utterance for part in parts for utterance in _cut(reader, part, shares[part])]
    found += _between_pauses(reader, parts)
    if not parts and not found:
        return [_whole(reader)]
    return sorted(found, key=lambda utterance: (utterance.start, utterance.end))


def words_outside(reader: RecordingReader, utterances: Sequence[Utterance]) -> tuple[int, list[Span]]:
    """How many of the recording's spoken words are in none of these utterances, and where, if they have times."""
    said = [
        span
        for part in reader.roles.words
        for token, span in zip(reader.tokens[part], _spans(reader.annotation.tiers[part.position]), strict=True)
        if token.spoken
    ]
    placed = sum(token.spoken for utterance in utterances if utterance.spans for token in utterance.tokens)
    number = max(0, len(said) - placed)
    inside = {span for utterance in utterances for span in utterance.spans}
    return number, [span for span in said if span and span not in inside]


def word_items(reader: RecordingReader, words: RoleTier, utterances: Sequence[Utterance]) -> list[list[int]]:
    """For each utterance, each token's item in the recording's only tier of words. Empty if they are running text."""
    tier = reader.annotation.tiers[words.position]
    below = {
        part.position: covered(reader.annotation, part.position, words.position) for part in reader.roles.utterances
    }
    by_place = {(tier.speaker_at(item), span): item for item, span in enumerate(_spans(tier))}
    found: list[list[int]] = []
    for utterance in utterances:
        if not utterance.spans:
            found.append([])
        elif not utterance.item:
            found.append(list(range(len(tier))))
        elif utterance.item[0] in below:
            found.append(below[utterance.item[0]][utterance.item[1]])
        else:  # It is a run of one speaker's words, which no tier holds.
            found.append([by_place[utterance.speaker, span] for span in utterance.spans])
    return found


def transcript_tokens(reader: RecordingReader) -> list[Token]:
    """The tokens of the recording's running text, from its transcript tier or the attribute that the layout names."""
    tiers, markup = reader.annotation.tiers, reader.layout.markup
    texts = [label for part in reader.roles.transcript or reader.roles.utterances for label in part.of(tiers).labels]
    for name in () if texts else listed(reader.layout.roles.transcript):
        if name.startswith(_ATTRIBUTE) and (text := reader.recording.attrs.get(name.removeprefix(_ATTRIBUTE))):
            return tokenise(text, markup)
    return [token for text in texts for token in tokenise(text, markup)]


def _is_placed(tier: Tier) -> bool:
    return any(tier.timing_at(item) in ("own", "derived") for item in range(len(tier)))


def _has_several_speakers(reader: RecordingReader) -> bool:
    words = reader.roles.words
    return len(words) > 1 or (bool(words) and len(_speakers(reader.annotation.tiers[words[0].position])) > 1)


def _between_pauses(reader: RecordingReader, utterances: Sequence[RoleTier]) -> list[Utterance]:
    """Utterances for the speakers of a conversation who have timed words alone: their words from pause to pause."""
    tiers, words = reader.annotation.tiers, reader.roles.words
    with_utterances = {speaker for part in utterances for speaker in _speakers(tiers[part.position])}
    if None in with_utterances:
        return []
    by_speaker: dict[tuple[RoleTier, str | None], list[tuple[Span, int]]] = {}
    for part in words:
        tier = tiers[part.position]
        if not (tier.speakers or "speaker" in tier.attrs or "speaker" in tier.item_attrs):
            continue
        for item, (token, span) in enumerate(zip(reader.tokens[part], _spans(tier), strict=True)):
            speaker = tier.speaker_at(item)
            if token.type != "pause" and speaker not in with_utterances and (speaker or not utterances):
                if span is None:
                    return []
                by_speaker.setdefault((part, speaker), []).append((span, item))
    if len((with_utterances | {speaker for _, speaker in by_speaker}) - {None}) < 2:
        return []
    found = []
    for (part, speaker), said in by_speaker.items():
        damaged = _damaged(tiers[part.position], _error_lines(reader, part))
        for run in _runs(sorted(said)):
            spans, items = zip(*run, strict=True)
            tokens = tuple(reader.tokens[part][item] for item in items)
            start, end, place = spans[0][0], max(end for _, end in spans), (part.position, items[0])
            found.append(Utterance(tokens, speaker, start, end, not damaged.isdisjoint(items), place, spans))
    return found


def _runs(words: Sequence[tuple[Span, int]]) -> list[list[tuple[Span, int]]]:
    runs: list[list[tuple[Span, int]]] = []
    latest_end = -inf
    for (start, end), item in words:
        if start - latest_end >= LEAST_PAUSE:
            runs.append([])
        runs[-1].append(((start, end), item))
        latest_end = max(latest_end, end)
    return runs


def _whole(reader: RecordingReader) -> Utterance:
    tiers, words = reader.annotation.tiers, reader.roles.words
    spans: list[Span | None] = []
    if words:
        tokens = [token for part in words for token in reader.tokens[part]]
        spans = [span for part in words for span in _spans(tiers[part.position])]
        if len(words) > 1:
            starts = [start or 0.0 for part in words for start in tiers[part.position].starts]
            order = sorted(range(len(starts)), key=starts.__getitem__)
            tokens, spans = [tokens[n] for n in order], [spans[n] for n in order]
        if _has_overlaid_words(reader):
            tokens = punctuated(tokens, transcript_tokens(reader))
    else:
        tokens = transcript_tokens(reader)
    parts = words or reader.roles.transcript
    speakers = {speaker for part in parts for speaker in _speakers(tiers[part.position])} or {reader.speaker}
    damaged = any(_error_lines(reader, part) for part in parts)
    return Utterance(tuple(tokens), speakers.pop() if len(speakers) == 1 else None, damaged=damaged, spans=tuple(spans))


def _speakers(tier: Tier) -> set[str | None]:
    """Those of its labelled items, or of the tier if it has none."""
    named = set(tier.speakers or tier.item_attrs.get("speaker") or [tier.attrs.get("speaker")])
    if len(named) > 1:
        return {tier.speaker_at(item) for item, label in enumerate(tier.labels) if label.strip()}
    return {tier.speaker_at(0)} if tier.labels else named


def _has_overlaid_words(reader: RecordingReader) -> bool:
    overlaid = reader.assembly.overlaid
    return bool(overlaid) and any(
        reader.annotation.tiers[part.position].name in overlaid for part in reader.roles.words
    )


def _has_speakers_words(reader: RecordingReader) -> bool:
    """Whether a tier of words is one speaker's, by its name or its participant, so that others may have none."""
    return any(
        part.speaker or reader.annotation.tiers[part.position].attrs.get("speaker") for part in reader.roles.words
    )


def _spans(tier: Tier) -> list[Span | None]:
    timings = tier.timings or ("own",) * len(tier)
    return [
        None if timing == "bounded" or start is None or end is None else (start, end)
        for start, end, timing in zip(tier.starts, tier.ends, timings, strict=True)
    ]


def _words_in_utterances(
    reader: RecordingReader, parts: Sequence[RoleTier]
) -> dict[RoleTier, dict[RoleTier, dict[int, list[int]]]]:
    """By tier of utterances and tier of words, the words in each utterance. No word is in two."""
    annotation = reader.annotation
    shares: dict[RoleTier, dict[RoleTier, dict[int, list[int]]]] = {part: {} for part in parts}
    for words in reader.roles.words:
        below = {part: covered(annotation, part.position, words.position) for part in parts}
        lower, taken = annotation.tiers[words.position], set[int]()
        for is_own in (True, False) if len(parts) > 1 else ():  # A word's own speaker has the first claim.
            for part in parts:
                for item, its in below[part].items():
                    speaker = annotation.tiers[part.position].speaker_at(item)
                    claimed = {word for word in its if (lower.speaker_at(word) == speaker) == is_own}
                    below[part][item] = [word for word in its if word not in claimed or word not in taken]
                    taken |= claimed
        for part in parts:
            shares[part][words] = below[part]
    return shares


def _cut(reader: RecordingReader, part: RoleTier, share: Mapping[RoleTier, Mapping[int, list[int]]]) -> list[Utterance]:
    annotation = reader.annotation
    tier = part.of(annotation.tiers)
    tokens: list[list[Token]] = [[] for _ in tier.labels]
    spans: list[list[Span | None]] = [[] for _ in tier.labels]
    speakers: list[set[str | None]] = [set() for _ in tier.labels]
    sources = [0] * len(tier)
    for words, by_utterance in share.items():
        lower = annotation.tiers[words.position]
        said, times = reader.tokens[words], _spans(lower)
        for item, below in by_utterance.items():
            tokens[item] += [said[word] for word in below]
            spans[item] += [times[word] for word in below]
            sources[item] += 1
            if not tier.speaker_at(item):
                speakers[item].update(lower.speaker_at(word) for word in below if said[word].spoken)
    for item in (item for item, count in enumerate(sources) if count > 1 and None not in spans[item]):
        order = sorted(range(len(spans[item])), key=lambda word: spans[item][word] or (0.0, 0.0))
        tokens[item], spans[item] = [tokens[item][n] for n in order], [spans[item][n] for n in order]

    if not reader.roles.words:
        tokens = _own_tokens(reader, tier)
    elif _has_overlaid_words(reader) or _has_speakers_words(reader):
        _add_transcript(reader, part, tokens, spans)
    damaged = _damaged(tier, _error_lines(reader, part))
    damaged.update(n for n in range(len(tier)) if tier.timing_at(n) == "bounded")
    found = []
    for n, (start, end) in enumerate(zip(tier.starts, tier.ends, strict=True)):
        if start is not None and end is not None:
            speaker = tier.speaker_at(n) or (speakers[n].pop() if len(speakers[n]) == 1 else None)
            found.append(
                Utterance(tuple(tokens[n]), speaker, start, end, n in damaged, (part.position, n), (*spans[n],))
            )
    return found


def _own_tokens(reader: RecordingReader, tier: Tier) -> list[list[Token]]:
    markup = tier.attrs.get("markup", reader.layout.markup)
    return [[] if label.lower() == _NOT_SCORED else tokenise(label, markup) for label in tier.labels]


def _add_transcript(
    reader: RecordingReader, part: RoleTier, tokens: list[list[Token]], spans: list[list[Span | None]]
) -> None:
    """Give the utterances of a tier what the corpus writes of them, where the word tiers have less.

    An overlay's words get their punctuation, and an utterance that was never divided into words gets its whole text.
    """
    written = _own_tokens(reader, part.of(reader.annotation.tiers))
    for words in reader.roles.replaced_words:
        said = tokens_of(words.of(reader.annotation.tiers), reader.layout.markup)
        for item, below in (items_below(reader.annotation.relations, part.position, words.position) or {}).items():
            written[item] = [said[word] for word in below]
    divided = [item for item, its in enumerate(tokens) if any(token.label.strip() for token in its)]
    # A tier of utterances may hold their numbers, and not their text.
    if divided and not any(_spellings(tokens[item]) & _spellings(written[item]) for item in divided):
        return
    for item in divided if _has_overlaid_words(reader) else ():
        tokens[item] = punctuated(tokens[item], written[item])
    for item in set(range(len(tokens))).difference(divided):
        if written[item]:
            tokens[item], spans[item] = written[item], []


def _spellings(tokens: Sequence[Token]) -> set[str]:
    return {token.text.casefold() for token in tokens if token.spoken}


def covered(annotation: Annotation, upper: int, lower: int) -> dict[int, list[int]]:
    """The items of tier `lower` in each of tier `upper`: by links if any join the tiers, else by their midpoints.

    Where several items of one speaker hold a midpoint, their texts decide, and failing that the last to start has it.
    """
    linked = items_below(annotation.relations, upper, lower)
    if linked is not None:
        return linked
    top, bottom = annotation.tiers[upper], annotation.tiers[lower]
    # Two sides of a call may talk at once, and a CTM's words name no speaker.
    ours, theirs = sides_of(top), sides_of(bottom)
    if len(set(ours)) < 2 or None in ours or None in theirs:
        ours, theirs = [None] * len(top), [None] * len(bottom)
    turns: dict[tuple[int | None, str | None], list[tuple[float, float, int]]] = {}
    for n, (start, end) in enumerate(zip(top.starts, top.ends, strict=True)):
        if start is not None and end is not None:
            for speaker in {None, top.speaker_at(n) or ""}:
                turns.setdefault((ours[n], speaker), []).append((start, end, n))
    for candidates in turns.values():
        candidates.sort()
    latest_ends = {key: list(accumulate((end for _, end, _ in its), max)) for key, its in turns.items()}
    around: list[list[int]] = []
    for n, (start, end) in enumerate(zip(bottom.starts, bottom.ends, strict=True)):
        key = theirs[n], bottom.speaker_at(n)
        key = key if key in turns else (theirs[n], "")
        if start is None or end is None or key not in turns:
            around.append([])
            continue
        middle = (start + end) / 2
        near = turns[key][bisect_right(latest_ends[key], middle) : bisect_right(turns[key], (middle, inf, 0))]
        around.append([item for _, until, item in near if middle < until])
    texts = TurnTexts(top.labels, bottom.labels, around, top.attrs.get("markup", "plain"))
    found: dict[int, list[int]] = {}
    for n, items in enumerate(around):
        if len(items) > 1:
            own = [item for item in items if top.speaker_at(item) == bottom.speaker_at(n)]
            items = texts.likeliest(n, own or items)
        if items:
            found.setdefault(items[-1], []).append(n)
    return found


def _error_lines(reader: RecordingReader, part: RoleTier) -> list[int | None]:
    source = reader.assembly.sources[part.position]
    return [f.line for f in reader.assembly.findings if f.severity == "error" and f.path == source]


def _damaged(tier: Tier, errors: Sequence[int | None]) -> set[int]:
    """The items whose stretch of the file has an error; all of them where it cannot be placed."""
    if errors and (not tier.lines or None in errors):
        return set(range(len(tier)))
    return {max(0, bisect_right(tier.lines, line) - 1) for line in errors if line}
