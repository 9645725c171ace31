"""Giving an aligner's bare words the spelling and the punctuation of the transcript that they came from."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from unicodedata import category

from tierwork.corpus.template import fold
from tierwork.phonetics.markup import Token, render
from tierwork.phonetics.markup.tokens import flattened

_Written = list[Token]
"""A word of the transcript, with the marks around it."""


def punctuated(words: Sequence[Token], transcript: Sequence[Token]) -> list[Token]:
    """One token for each of `words`, which holds the transcript's word and marks as its parts.

    Where the two differ by more than letter case and marks, `words` is taken for a correction, and stands.

    >>> from tierwork.phonetics.markup import tokenise
    >>> render(punctuated(tokenise("well i saw a hat", "plain"), tokenise('Well, I saw a "cat".', "plain")), "plain")
    'Well, I saw a "hat".'
    """
    written = _with_their_marks(transcript)
    positions = [n for n, token in enumerate(words) if _is_heard(token)]
    theirs, ours = [_letters(_main(each)) for each in written], [_letters(words[n]) for n in positions]
    if theirs == ours:
        steps: Sequence[tuple[str, int, int, int, int]] = [("equal", 0, len(ours), 0, len(ours))]
    else:
        steps = SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
    found = list(words)
    for step, first, last, our_first, our_last in steps:
        olds, news = written[first:last], positions[our_first:our_last]
        if not olds or not news:
            continue
        if step != "equal" and "".join(theirs[first:last]) == "".join(ours[our_first:our_last]):
            # The aligner has parted a word, as `well-known`, or joined two. The first piece holds all the text.
            found[news[0]] = _holding(words[news[0]], [token for each in olds for token in each])
            for position in news[1:]:
                found[position] = replace(words[position], label="", parts=(Token("", "pause"),))
        elif len(olds) == len(news):
            for old, position in zip(olds, news, strict=True):
                word, main = words[position], _main(old)
                if step == "equal" or (word.type == "unclear" and not word.text):  # Such as an aligner's `<unk>`.
                    found[position] = _holding(main, old)
                elif not word.parts:
                    corrected = replace(word, spaced=main.spaced)
                    found[position] = _holding(word, [corrected if token is main else token for token in old])
    return found


def _is_heard(token: Token) -> bool:
    return token.type not in ("punctuation", "pause")


def _main(written: _Written) -> Token:
    return next(filter(_is_heard, written))


def _letters(token: Token) -> str:
    return "".join(letter for letter in fold(token.text or token.label) if category(letter)[0] in "LMN")


def _with_their_marks(tokens: Sequence[Token]) -> list[_Written]:
    """Each word or noise with its punctuation. A mark goes with the word before it, unless it opens something."""
    found: list[_Written] = []
    waiting: list[Token] = []
    for token in flattened(tokens):
        if _is_heard(token):
            found.append([*waiting, token])
            waiting = []
        elif token.label.strip():
            is_opening = token.type == "punctuation" and token.spaced and category(token.label[0]) != "Pd"
            (waiting if waiting or not found or is_opening else found[-1]).append(token)
    if found:
        found[-1] += waiting
    return found


def _holding(word: Token, parts: Sequence[Token]) -> Token:
    if len(parts) == 1 and parts[0] is word:
        return word
    return replace(word, label=render(parts, "verbatim"), spaced=parts[0].spaced, parts=tuple(parts))
