"""Giving an aligner's bare words the spelling and the punctuation of the transcript that they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, product
from typing import NamedTuple
from unicodedata import category

from tierwork.base.names import fold
from tierwork.model.clock import Span
from tierwork.phonetics.markup import Token, render
from tierwork.phonetics.markup.tokens import flattened

_Written = list[Token]
"""A word of the transcript, with the marks around it."""
_SIZES = [(1, 1), *(pair for size in range(2, 6) for pair in ((1, size), (size, 1)))]
"""How many words of the transcript may stand for how many of the aligner's."""
_PHRASE, _WINDOW = 4, 500
"""The words of a phrase that is matched as one, and of a stretch that is matched at a time."""


def punctuated(words: Sequence[Token], transcript: Sequence[Token]) -> list[Token]:
    """Give each of `words` the transcript's spelling and punctuation, as its parts. Returns one token for each.

    Where one word of the transcript is several of `words`, the first holds all the text and the later ones are empty.
    Where the two differ by more than letter case and marks, `words` is taken for a correction, and stands.

    >>> from tierwork.phonetics.markup import tokenise
    >>> render(punctuated(tokenise("well i saw a hat", "plain"), tokenise('Well, I saw a "cat".', "plain")), "plain")
    'Well, I saw a "hat".'
    """
    written = _with_their_marks(transcript)
    positions = [n for n, token in enumerate(words) if _is_word_or_noise(token)]
    in_transcript, aligned = [_letters(_word_of(each)) for each in written], [_letters(words[n]) for n in positions]
    found = list(words)
    for olds, news in _corresponding_words(in_transcript, aligned):
        first, *rest = (positions[n] for n in news)
        word, main = words[first], _word_of(written[olds[0]])
        parts = [token for n in olds for token in written[n]]
        if len(olds) > 1 or rest:
            # The aligner has parted a word, as `well-known`, or joined two. The first piece holds all the text.
            found[first] = _with_parts(word, parts)
            for position in rest:
                found[position] = replace(words[position], label="", parts=(Token("", "pause"),))
        elif in_transcript[olds[0]] == aligned[news[0]] or (word.type == "unclear" and not word.text):  # As `<unk>` is.
            found[first] = _with_parts(main, parts)
        elif not word.parts:
            corrected = replace(word, spaced=main.spaced)
            found[first] = _with_parts(word, [corrected if token is main else token for token in parts])
    return found


def letters_of(tokens: Sequence[Token]) -> str:
    """The letters and digits of the spoken words, folded, which are the same however the text is cut into words."""
    return "".join([_letters(token) for token in flattened(tokens) if token.spoken])


class Difference(NamedTuple):
    """Some words of a transcript, and the other words that stand in their place."""

    written: list[Token]
    words: list[Token]
    position: int
    """How many spoken words come before those that stand in their place."""


def differences(words: Sequence[Token], transcript: Sequence[Token]) -> list[Difference]:
    """Where the letters of the spoken words differ from the transcript's."""
    written, said = ([token for token in flattened(each) if token.spoken] for each in (transcript, words))
    in_transcript, in_words = [*map(_letters, written)], [*map(_letters, said)]
    return [
        Difference(written[first:last], said[start:stop], start)
        for first, last, start, stop in _matched_blocks(in_transcript, in_words)
        if "".join(in_transcript[first:last]) != "".join(in_words[start:stop])
    ]


def with_times(
    transcript: Sequence[Token], words: Sequence[Token], spans: Sequence[Span | None]
) -> tuple[list[Token], list[Span | None]]:
    """The transcript's words and noises, with their punctuation, and each one's times among the `spans` of `words`.

    Those that have no single counterpart there share the time between their neighbours.
    """
    written = _with_their_marks(transcript)
    positions = [n for n, token in enumerate(words) if _is_word_or_noise(token)]
    times: list[Span | None] = [None] * len(written)
    theirs, ours = [_letters(_word_of(each)) for each in written], [_letters(words[n]) for n in positions]
    for olds, news in _corresponding_words(theirs, ours):
        if len(olds) == len(news) == 1:
            times[olds[0]] = spans[positions[news[0]]]
    return [_with_parts(_word_of(each), each) for each in written], _with_gaps_shared(times)


def _with_gaps_shared(spans: Sequence[Span | None]) -> list[Span | None]:
    """The spans, with equal shares of the gap for each run of missing ones. At either end they take no time."""
    found, stop = list(spans), 0
    for is_missing, run in groupby(spans, lambda span: span is None):
        first, stop = stop, stop + len(list(run))
        before, after = spans[first - 1] if first else None, spans[stop] if stop < len(spans) else None
        if is_missing and (edges := [*(before or ())[1:], *(after or ())[:1]]):
            step = max(0, edges[-1] - edges[0]) / (stop - first)
            found[first:stop] = [(edges[0] + n * step, edges[0] + (n + 1) * step) for n in range(stop - first)]
    return found


def counterparts(written: Sequence[Token], words: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Pair the positions of the spoken words that have the same letters in two lists, alone or together."""
    olds, news = ([n for n, token in enumerate(each) if token.spoken] for each in (written, words))
    theirs, ours = [_letters(written[n]) for n in olds], [_letters(words[n]) for n in news]
    for old, new in _corresponding_words(theirs, ours):
        if "".join(theirs[old.start : old.stop]) == "".join(ours[new.start : new.stop]):
            yield from product(olds[old.start : old.stop], news[new.start : new.stop])


def _corresponding_words(in_transcript: list[str], aligned: list[str]) -> Iterator[tuple[range, range]]:
    """The positions of the words of two lists that stand for each other: one each, or some with the same letters."""
    if in_transcript == aligned:
        yield from ((range(n, n + 1), range(n, n + 1)) for n in range(len(aligned)))
        return
    for old, old_end, new, new_end in _matched_blocks(in_transcript, aligned):
        while old < old_end and new < new_end:
            fitting = (
                (olds, news)
                for olds, news in _SIZES
                if old + olds <= old_end and new + news <= new_end
                if "".join(in_transcript[old : old + olds]) == "".join(aligned[new : new + news])
            )
            olds, news = next(fitting, (1, 1))
            yield range(old, old + olds), range(new, new + news)
            old, new = old + olds, new + news


def _matched_blocks(in_transcript: list[str], aligned: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The start and end, in each list, of the blocks that are equal and of those between them.

    Long lists are matched a window at a time, since matching takes quadratic time where words recur.
    """
    old, new, size = 0, 0, _WINDOW
    while old < len(in_transcript) or new < len(aligned):
        olds, news = in_transcript[old : old + size], aligned[new : new + size]
        blocks = list(_blocks_in_window(olds, news))
        if max(len(in_transcript) - old, len(aligned) - new) > size:
            sure = [n for n, (a, b, c, d) in enumerate(blocks) if b - a >= _PHRASE and olds[a:b] == news[c:d]]
            if 4 * sum(blocks[n][1] - blocks[n][0] for n in sure) < max(1, min(len(olds), len(news))):
                size *= 2  # One list may have a long stretch that the other lacks.
                continue
            blocks = blocks[: sure[-1] + 1]
        yield from ((old + a, old + b, new + c, new + d) for a, b, c, d in blocks)
        old, new, size = old + blocks[-1][1], new + blocks[-1][3], _WINDOW


def _blocks_in_window(in_transcript: list[str], aligned: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The same blocks, found in one step.

    Phrases are matched first and single words only between them, since a book has each common word thousands of times.
    """
    old_phrases, new_phrases = (
        list(zip(*(words[n:] for n in range(_PHRASE)), strict=False)) for words in (in_transcript, aligned)
    )
    old = new = 0
    for old_end, new_end, size in SequenceMatcher(None, old_phrases, new_phrases, autojunk=False).get_matching_blocks():
        if not size:  # This marks the end.
            old_end, new_end = len(in_transcript), len(aligned)
        between = SequenceMatcher(None, in_transcript[old:old_end], aligned[new:new_end], autojunk=False)
        for _, first, last, new_first, new_last in between.get_opcodes():
            yield old + first, old + last, new + new_first, new + new_last
        old, new = old_end + size, new_end + size
        yield old_end, old, new_end, new


def _is_word_or_noise(token: Token) -> bool:
    """Whether a token is neither punctuation nor a pause."""
    return token.type not in ("punctuation", "pause")


def _word_of(written: _Written) -> Token:
    """The word or noise itself, without the marks around it."""
    return next(filter(_is_word_or_noise, written))


def _letters(token: Token) -> str:
    """A token's letters and digits, folded, by which two spellings are compared."""
    return "".join(letter for letter in fold(token.text or token.label) if category(letter)[0] in "LMN")


def _with_their_marks(tokens: Sequence[Token]) -> list[_Written]:
    """Each word or noise with its punctuation. A mark goes with the word before it, unless it opens something."""
    found: list[_Written] = []
    waiting: list[Token] = []
    for token in flattened(tokens):
        if _is_word_or_noise(token):
            found.append([*waiting, token])
            waiting = []
        elif token.label.strip():
            is_opening = token.type == "punctuation" and token.spaced and category(token.label[0]) != "Pd"
            (waiting if waiting or not found or is_opening else found[-1]).append(token)
    if found:
        found[-1] += waiting
    return found


def _with_parts(word: Token, parts: Sequence[Token]) -> Token:
    """The word, written as the tokens in `parts`."""
    if len(parts) == 1 and parts[0] is word:
        return word
    return replace(word, label=render(parts, "verbatim"), spaced=parts[0].spaced, parts=tuple(parts))
