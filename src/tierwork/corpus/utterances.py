"""A recording's speech as utterances of typed tokens: what a training set is made of."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from math import inf

from tierwork.base.arguments import listed
from tierwork.base.findings import Finding
from tierwork.base.messages import count, excerpt
from tierwork.base.patterns import compile_pattern
from tierwork.corpus.assemble import unusable_reason
from tierwork.corpus.derived.aligned_words import WORDS_DIFFER, Mismatch, WordComparison
from tierwork.corpus.derived.punctuation import punctuated, with_times
from tierwork.corpus.discovery.split_calls import sides_of
from tierwork.corpus.layout.schema import Utterances
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.roles import RoleTier
from tierwork.corpus.speakers.by_time import TurnTexts
from tierwork.model.annotation import Annotation
from tierwork.model.clock import Span
from tierwork.model.hierarchy import items_below
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Token, tokenise_each, tokens_of

LEAST_PAUSE = Utterances().pause
"""The seconds of silence that end an utterance of a speaker who has words and no tier of utterances."""

_ATTRIBUTE = "recording."
_NO_TEXT = ("ignore_time_segment_in_scoring", "%ignore%", "%junk%")
"""What STM files and SayMore have in place of the text of a stretch that no one transcribed."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """One stretch of speech: its tokens, speaker and times. Times of None are the recording's own start and end."""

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
    split: str | None = None
    """The corpus's official split, as the corpus spells it."""
    unusable: str | None = None
    """Why the corpus rejects it."""
    tier_word_count: int | None = None
    """How many spoken words the tiers of words have in it. The transcript's may stand in their place as its tokens."""
    mismatch: Mismatch | None = None
    """How its transcript and its timed words differ, if they should not."""

    @property
    def has_words(self) -> bool:
        """Whether any of its tokens is a spoken word."""
        return any(token.spoken for token in self.tokens)


def utterances_of(reader: RecordingReader) -> list[Utterance]:
    """The items of the utterance tiers in order of time, or else the whole recording as one.

    Their tokens come from the word tier; without one, from their own labels or from the transcript. Words from an
    overlay keep the punctuation that the corpus gives them.
    """
    found = _without_splits(reader)
    split, reason = reader.recording.attrs.get("split"), unusable_reason(reader.recording, reader.layout)
    if (
        split
        or reason
        or any("split" in tier.item_attrs or "unusable" in tier.item_attrs for tier in reader.annotation.tiers)
    ):
        return [
            replace(
                each,
                split=_stated(reader, each, "split") or split,
                unusable=reason or _stated(reader, each, "unusable"),
            )
            for each in found
        ]
    return found


def mismatch_findings(reader: RecordingReader, utterances: Sequence[Utterance]) -> list[Finding]:
    """A finding if the transcript of any of a recording's utterances differs from its timed words."""
    differing = [(each, each.mismatch) for each in utterances if each.mismatch]
    if not differing:
        return []
    first, mismatch = differing[0]
    theirs, ours = (excerpt(text) if text else "nothing" for text in (mismatch.in_transcript, mismatch.in_words))
    position = first.item[0] if first.item else (*reader.roles.transcript, *reader.roles.utterances)[0].position
    message = (
        f"the timed words of {count(len(differing), 'utterance')} differ from the transcript, first where the tier "
        f"{reader.annotation.tiers[position].name!r} has {theirs} and they have {ours}; align again or correct both"
    )
    path = reader.assembly.sources[position]
    return [WORDS_DIFFER.finding(message, path, recording=reader.recording.id, start=first.start, end=first.end)]


def _stated(reader: RecordingReader, utterance: Utterance, name: str) -> str | None:
    """An attribute of an utterance's item, or of the transcript if the utterance is the whole recording."""
    tiers = reader.annotation.tiers
    places = [utterance.item] if utterance.item else [(each.position, 0) for each in reader.roles.transcript]
    values = (tiers[tier].item_attrs[name][item] for tier, item in places if name in tiers[tier].item_attrs)
    return next(filter(None, values), None)


def _without_splits(reader: RecordingReader) -> list[Utterance]:
    """Find a recording's utterances, in order of time, before they are given their splits.

    Where nothing divides it, the whole recording is one.
    """
    tiers = reader.annotation.tiers
    role_tiers = [role_tier for role_tier in reader.roles.utterances if _has_timed_items(tiers[role_tier.position])]
    if not reader.roles.words:
        role_tiers = [role_tier for role_tier in role_tiers if any(role_tier.of(tiers).labels)]
    if not (role_tiers or reader.layout.utterances or _has_several_speakers(reader)):
        return [_whole_recording(reader)]
    shares = _words_in_utterances(reader, role_tiers)
    found = [
        utterance for role_tier in role_tiers for utterance in _utterances_on_tier(reader, role_tier, shares[role_tier])
    ]
    found += _utterances_between_pauses(reader, role_tiers)
    if not role_tiers and not found:
        return [_whole_recording(reader)]
    return sorted(found, key=lambda utterance: (utterance.start, utterance.end))


def words_outside(reader: RecordingReader, utterances: Sequence[Utterance]) -> tuple[int, list[Span]]:
    """How many of the recording's spoken words are in none of these utterances, and where, if they have times."""
    said = [
        span
        for role_tier in reader.roles.words
        for token, span in zip(
            reader.tokens[role_tier], _spans(reader.annotation.tiers[role_tier.position]), strict=True
        )
        if token.spoken
    ]
    placed = sum(
        sum(token.spoken for token in each.tokens) if each.tier_word_count is None else each.tier_word_count
        for each in utterances
        if each.spans
    )
    number = max(0, len(said) - placed)
    inside = {span for utterance in utterances for span in utterance.spans}
    return number, [span for span in said if span and span not in inside]


def word_items(reader: RecordingReader, words: RoleTier, utterances: Sequence[Utterance]) -> list[list[int]]:
    """For each utterance, each token's item in the recording's only tier of words. Empty if they are running text."""
    tier = reader.annotation.tiers[words.position]
    below = {
        role_tier.position: covered(reader.annotation, role_tier.position, words.position)
        for role_tier in reader.roles.utterances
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
            items: list[int] = []
            for span in utterance.spans:
                items.append(by_place[utterance.speaker, span] if span else items[-1] + 1)
            found.append(items)
    return found


def transcript_tokens(reader: RecordingReader) -> list[Token]:
    """The tokens of the recording's running text, from its transcript tiers or else its utterance tiers.

    If those have no items, the text is the recording's attribute that the layout names as the transcript, if any.
    """
    tiers, markup = reader.annotation.tiers, reader.layout.markup
    texts = [
        tokens
        for role_tier in reader.roles.transcript or reader.roles.utterances
        for tokens in tokenise_each(role_tier.of(tiers).labels, tiers[role_tier.position].attrs.get("markup", markup))
    ]
    for name in () if texts else listed(reader.layout.roles.transcript):
        if name.startswith(_ATTRIBUTE) and (text := reader.recording.attrs.get(name.removeprefix(_ATTRIBUTE))):
            return tokenise_each([text], markup)[0]
    return [token for tokens in texts for token in tokens]


def _has_timed_items(tier: Tier) -> bool:
    """Whether any item of the tier has exact times, its own or derived."""
    return any(tier.timing_at(item) in ("own", "derived") for item in range(len(tier)))


def _has_several_speakers(reader: RecordingReader) -> bool:
    """Whether the words are on several tiers, or have several speakers."""
    words = reader.roles.words
    return len(words) > 1 or (bool(words) and len(_speakers_on(reader.annotation.tiers[words[0].position])) > 1)


def _utterances_between_pauses(reader: RecordingReader, utterances: Sequence[RoleTier]) -> list[Utterance]:
    """Utterances for the speakers of a conversation who have timed words alone: their words from pause to pause.

    A single speaker's words are cut only if the layout has `[utterances]`.
    """
    stated = reader.layout.utterances
    rule = stated or Utterances()
    tiers, words = reader.annotation.tiers, reader.roles.words
    with_utterances = {speaker for role_tier in utterances for speaker in _speakers_on(tiers[role_tier.position])}
    if None in with_utterances:
        return []
    by_speaker: dict[tuple[RoleTier, str | None], list[tuple[Span, int]]] = {}
    for role_tier in words:
        tier = tiers[role_tier.position]
        if not (stated or tier.speakers or "speaker" in tier.attrs or "speaker" in tier.item_attrs):
            continue
        for item, (token, span) in enumerate(zip(reader.tokens[role_tier], _spans(tier), strict=True)):
            speaker = tier.speaker_at(item)
            is_break = rule.breaks and compile_pattern(rule.breaks).fullmatch(tier.labels[item])
            if (is_break or token.type != "pause") and speaker not in with_utterances and (speaker or not utterances):
                if span:
                    by_speaker.setdefault((role_tier, speaker), []).append((span, item))
                elif not stated:
                    return []
    if not stated and len((with_utterances | {speaker for _, speaker in by_speaker}) - {None}) < 2:
        return []
    found = []
    for (role_tier, speaker), said in by_speaker.items():
        tier = tiers[role_tier.position]
        damaged = _damaged_items(tier, _error_lines(reader, role_tier))
        for run in _split_at_pauses(sorted(said), tier.labels, rule):
            spans, items = zip(*_with_untimed_words(run, tier), strict=True)
            tokens = tuple(reader.tokens[role_tier][item] for item in items)
            start, end, place = run[0][0][0], max(end for (_, end), _ in run), (role_tier.position, items[0])
            found.append(Utterance(tokens, speaker, start, end, not damaged.isdisjoint(items), place, spans))
    return found


def _with_untimed_words(run: Sequence[tuple[Span, int]], tier: Tier) -> Iterator[tuple[Span | None, int]]:
    """Yield the words of a run, and those of its speaker without times that stand between two of them on the tier."""
    yield run[0]
    for (_, before), (span, item) in pairwise(run):
        between = range(before + 1, item)
        if all(
            tier.timing_at(n) not in ("own", "derived") and tier.speaker_at(n) == tier.speaker_at(item) for n in between
        ):
            yield from ((None, n) for n in between)
        yield span, item


def _split_at_pauses(
    words: Sequence[tuple[Span, int]], labels: Sequence[str], rule: Utterances
) -> list[list[tuple[Span, int]]]:
    """Divide words that are in order of time at long pauses, and at the labels that the rule takes for breaks."""
    runs: list[list[tuple[Span, int]]] = []
    latest_end = -inf
    for (start, end), item in words:
        if rule.breaks and compile_pattern(rule.breaks).fullmatch(labels[item]):
            latest_end = -inf
            continue
        if start - latest_end >= rule.pause:
            runs.append([])
        runs[-1].append(((start, end), item))
        latest_end = max(latest_end, end)
    return runs


def _whole_recording(reader: RecordingReader) -> Utterance:
    """The recording as one utterance, with the tokens of its words or else of its transcript."""
    tiers, words = reader.annotation.tiers, reader.roles.words
    spans: list[Span | None] = []
    mismatch = None
    if words:
        tokens = [token for role_tier in words for token in reader.tokens[role_tier]]
        spans = [span for role_tier in words for span in _spans(tiers[role_tier.position])]
        if len(words) > 1:
            starts = [start or 0.0 for role_tier in words for start in tiers[role_tier.position].starts]
            order = sorted(range(len(starts)), key=starts.__getitem__)
            tokens, spans = [tokens[n] for n in order], [spans[n] for n in order]
        if _has_overlaid_words(reader):
            written = transcript_tokens(reader)
            for part in (*reader.roles.transcript, *reader.roles.utterances)[:1]:
                comparison = WordComparison(reader, part.position)
                mismatch = comparison.mismatch(tokens, spans, written, None) if comparison.applies else None
            tokens, spans = _in_transcripts_spelling(tokens, spans, written, mismatch)
    else:
        tokens = transcript_tokens(reader)
    role_tiers = words or reader.roles.transcript
    speakers = {speaker for role_tier in role_tiers for speaker in _speakers_on(tiers[role_tier.position])} or {
        reader.speaker
    }
    damaged = any(_error_lines(reader, role_tier) for role_tier in role_tiers)
    speaker = speakers.pop() if len(speakers) == 1 else None
    return Utterance(tuple(tokens), speaker, damaged=damaged, spans=tuple(spans), mismatch=mismatch)


def _in_transcripts_spelling(
    tokens: list[Token], spans: list[Span | None], written: Sequence[Token], mismatch: Mismatch | None
) -> tuple[list[Token], list[Span | None]]:
    """Timed words with the transcript's punctuation or, where the transcript counts, its words with their times."""
    if mismatch and mismatch.transcript_counts:
        return with_times(written, tokens, spans)
    return punctuated(tokens, written), spans


def _speakers_on(tier: Tier) -> set[str | None]:
    """The speakers of a tier's labelled items, or of all its items if none has a label, or else the tier's own."""
    named = set(tier.speakers or tier.item_attrs.get("speaker") or [tier.attrs.get("speaker")])
    if len(named) > 1:
        return {tier.speaker_at(item) for item, label in enumerate(tier.labels) if label.strip()} or named
    return {tier.speaker_at(0)} if tier.labels else named


def _has_overlaid_words(reader: RecordingReader) -> bool:
    """Whether a word tier comes from an overlay."""
    overlaid = reader.assembly.overlaid
    return bool(overlaid) and any(
        reader.annotation.tiers[role_tier.position].name in overlaid for role_tier in reader.roles.words
    )


def _has_speakers_words(reader: RecordingReader) -> bool:
    """Whether a tier of words is one speaker's, by its name or its participant, so that others may have none."""
    return any(
        role_tier.speaker or reader.annotation.tiers[role_tier.position].attrs.get("speaker")
        for role_tier in reader.roles.words
    )


def _spans(tier: Tier) -> list[Span | None]:
    """The start and end of each item, or None for one whose times are unknown or only bounded."""
    timings = tier.timings or ("own",) * len(tier)
    return [
        None if timing == "bounded" or start is None or end is None else (start, end)
        for start, end, timing in zip(tier.starts, tier.ends, timings, strict=True)
    ]


def _words_in_utterances(
    reader: RecordingReader, role_tiers: Sequence[RoleTier]
) -> dict[RoleTier, dict[RoleTier, dict[int, list[int]]]]:
    """By tier of utterances and tier of words, the words in each utterance. No word is in two."""
    annotation = reader.annotation
    shares: dict[RoleTier, dict[RoleTier, dict[int, list[int]]]] = {role_tier: {} for role_tier in role_tiers}
    for words in reader.roles.words:
        below = _covered_by_each(annotation, role_tiers, words.position)
        lower, taken = annotation.tiers[words.position], set[int]()
        for is_own in (True, False) if len(role_tiers) > 1 else ():  # A word's own speaker has the first claim.
            for role_tier in role_tiers:
                for item, its in below[role_tier].items():
                    speaker = annotation.tiers[role_tier.position].speaker_at(item)
                    claimed = {word for word in its if (lower.speaker_at(word) == speaker) == is_own}
                    below[role_tier][item] = [word for word in its if word not in claimed or word not in taken]
                    taken |= claimed
        for role_tier in role_tiers:
            shares[role_tier][words] = below[role_tier]
    return shares


def _covered_by_each(
    annotation: Annotation, role_tiers: Sequence[RoleTier], lower: int
) -> dict[RoleTier, dict[int, list[int]]]:
    """The items of the tier `lower` in each item of each tier of utterances.

    Tiers of one speaker are taken together, so that where they overlap, their texts tell whose a word is.
    """
    below = {role_tier: covered(annotation, role_tier.position, lower) for role_tier in role_tiers}
    by_speakers: dict[frozenset[str | None], list[RoleTier]] = {}
    for role_tier in role_tiers if len(role_tiers) > 1 else ():
        if items_below(annotation.relations, role_tier.position, lower) is None:
            by_speakers.setdefault(frozenset(_speakers_on(role_tier.of(annotation.tiers))), []).append(role_tier)
    for alike in (alike for alike in by_speakers.values() if len(alike) > 1):
        items = [(role_tier, n, item) for role_tier in alike for n, item in enumerate(role_tier.of(annotation.tiers))]
        labels, starts, ends, speakers = zip(*((i.label, i.start, i.end, i.speaker) for *_, i in items), strict=True)
        together = Tier("", "interval", labels, starts, ends, speakers=speakers)
        below |= {role_tier: {} for role_tier in alike}
        for number, words in covered(Annotation((together, annotation.tiers[lower])), 0, 1).items():
            role_tier, n, _ = items[number]
            below[role_tier][n] = words
    return below


def _utterances_on_tier(
    reader: RecordingReader, role_tier: RoleTier, share: Mapping[RoleTier, Mapping[int, list[int]]]
) -> list[Utterance]:
    """An utterance for each timed item of a tier. `share` has, by tier of words, the words in each item."""
    annotation = reader.annotation
    tier = role_tier.of(annotation.tiers)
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
    for item in (item for item, number in enumerate(sources) if number > 1 and None not in spans[item]):
        order = sorted(range(len(spans[item])), key=lambda word: spans[item][word] or (0.0, 0.0))
        tokens[item], spans[item] = [tokens[item][n] for n in order], [spans[item][n] for n in order]

    on_tiers = [sum([token.spoken for token in its]) for its in tokens]
    mismatches: dict[int, Mismatch | None] = {}
    if not reader.roles.words:
        tokens = tokenise_labels(reader, tier)
    else:
        mismatches = _add_transcript(reader, role_tier, tokens, spans)
    damaged = _damaged_items(tier, _error_lines(reader, role_tier))
    damaged.update(n for n in range(len(tier)) if tier.timing_at(n) == "bounded")
    found = []
    for n, (start, end) in enumerate(zip(tier.starts, tier.ends, strict=True)):
        if start is not None and end is not None:
            speaker = tier.speaker_at(n) or (speakers[n].pop() if len(speakers[n]) == 1 else None)
            utterance = Utterance(
                tuple(tokens[n]),
                speaker,
                start,
                end,
                damaged=n in damaged,
                item=(role_tier.position, n),
                spans=tuple(spans[n]),
                tier_word_count=on_tiers[n],
                mismatch=mismatches.get(n),
            )
            found.append(utterance)
    return found


def tokenise_labels(reader: RecordingReader, tier: Tier) -> list[list[Token]]:
    """The tokens of each of a tier's labels. A stretch that is marked as not scored has none."""
    markup = tier.attrs.get("markup", reader.layout.markup)
    return tokenise_each(["" if label.lower() in _NO_TEXT else label for label in tier.labels], markup)


def _add_transcript(
    reader: RecordingReader, role_tier: RoleTier, tokens: list[list[Token]], spans: list[list[Span | None]]
) -> dict[int, Mismatch | None]:
    """Give the utterances of a tier what the corpus writes of them, where the word tiers have less.

    Aligned words get their punctuation, and an utterance that was never divided into words gets its whole text.
    Returns, by item, how the words differ from the text that they were aligned from.
    """
    comparison, tier = WordComparison(reader, role_tier.position), reader.annotation.tiers[role_tier.position]
    is_aligned = _has_overlaid_words(reader) or comparison.applies or comparison.is_glossed
    if not (is_aligned or _has_speakers_words(reader)):
        return {}
    written = tokenise_labels(reader, role_tier.of(reader.annotation.tiers))
    for words in reader.roles.replaced_words:
        said = tokens_of(words.of(reader.annotation.tiers), reader.layout.markup)
        for item, below in (items_below(reader.annotation.relations, role_tier.position, words.position) or {}).items():
            divided_text = [said[word] for word in below]
            if not (comparison.is_from_elan and spellings(written[item]) & spellings(divided_text)):
                written[item] = divided_text
    divided = [item for item, its in enumerate(tokens) if any(token.label.strip() for token in its)]
    # A tier of utterances may hold their numbers, and not their text.
    if divided and not any(spellings(tokens[item]) & spellings(written[item]) for item in divided):
        return {}
    mismatches = {}
    for item in divided if is_aligned else ():
        if comparison.is_glossed and any(token.spoken for token in written[item]):
            tokens[item], spans[item] = written[item], [None] * len(written[item])
            continue
        if comparison.applies:
            within = tier.starts[item] or 0.0, tier.ends[item] or inf
            mismatches[item] = comparison.mismatch(
                tokens[item], spans[item], written[item], tier.speaker_at(item), within
            )
        tokens[item], spans[item] = _in_transcripts_spelling(
            tokens[item], spans[item], written[item], mismatches.get(item)
        )
    for item in set(range(len(tokens))).difference(divided):
        if written[item]:
            tokens[item], spans[item] = written[item], []
    return mismatches


def spellings(tokens: Sequence[Token]) -> set[str]:
    """The distinct spoken words among the tokens, with their case folded."""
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


def _error_lines(reader: RecordingReader, role_tier: RoleTier) -> list[int | None]:
    """The lines of the errors that were found in a tier's file. None stands for an error without a line."""
    source = reader.assembly.sources[role_tier.position]
    has_lines = bool(reader.assembly.annotation.tiers[role_tier.position].lines)
    if not has_lines and source in reader.recording.record_paths:
        return []  # Its rows are from several files, and a bad one says nothing about the others.
    return [f.line for f in reader.assembly.findings if f.severity == "error" and f.path == source]


def _damaged_items(tier: Tier, errors: Sequence[int | None]) -> set[int]:
    """The items whose stretch of the file has an error; all of them where it cannot be placed."""
    if errors and (not tier.lines or None in errors):
        return set(range(len(tier)))
    return {max(0, bisect_right(tier.lines, line) - 1) for line in errors if line}
