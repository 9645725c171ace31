"""Tokens of one transcription convention, written in another."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tierwork.corpus.layout import Layout
from tierwork.phonetics.markup import Token
from tierwork.phonetics.markup.tokens import flattened


class _Marks(NamedTuple):
    """By type of token, how it is written. `{}` is the word."""

    hesitation: str
    speaker_noise: str
    background_noise: str
    unclear: str
    guessed: str
    mispronounced: str
    fragment: str
    end_of_word: str
    """A fragment whose beginning is missing."""


_MARKS = {
    "plain": _Marks("<hes>", "<spk>", "<noise>", "<unk>", "{}", "{}", "{}", "{}"),
    "speechdat": _Marks("[fil]", "[spk]", "[int]", "**", "*{}", "*{}", "{}~", "~{}"),
    "utf": _Marks("%er", "{breath", "[NOISE", "(( ))", "(( {} ))", "+{}", "{}<fragment>", "<fragment>{}"),
    "cslu": _Marks("uh", "<ns>", "<bn>", "<uu>", "{}<uu>", "{}<pron>", "{}*", "*{}"),
}
_KNOWN_NOISES = {
    "utf": {"laugh|lachen": "{laugh", r"smack|\bls\b": "{lipsmack"},
    "cslu": {"laugh|lachen": "<laugh>", "smack": "<ls>", "breath|atmen": "<br>", "cough|husten": "<cough>"},
}


def is_noise(token: Token) -> bool:
    return token.type.endswith("noise")


def spell(token: Token, source: str, layout: Layout) -> str:
    """A token of the convention `source` as the layout writes it; nothing for pauses and what it forbids.

    >>> from tierwork.corpus.layout_file import load
    >>> from tierwork.phonetics.markup import tokenise
    >>> [spell(token, "utf", load("taxi")) for token in tokenise("%er +zejtra bo<fragment> .", "utf")]
    ['[fil]', '*zejtra', 'bo~', '']
    """
    facts, marks = layout.check.text, _MARKS[layout.markup]
    if token.type == "pause":
        return ""
    if token.type == "punctuation":
        return token.text if facts.punctuation is None or {*token.text} <= {*facts.punctuation} else ""
    if token.parts:
        return " ".join(
            filter(None, (spell(part, source, layout) for part in token.parts if part.type != "punctuation"))
        )
    if source == layout.markup:
        return token.label.strip() if facts.capitals or not token.spoken else token.label.strip().lower()
    if token.spoken:
        how = {"word": "{}", "unclear": marks.guessed, "mispronounced": marks.mispronounced}.get(token.type)
        how = how or (marks.fragment if token.label.startswith(token.text[0]) else marks.end_of_word)
        return how.format(token.text if facts.capitals else token.text.lower())
    if token.label in ("((", "))"):
        return ""
    known = _KNOWN_NOISES.get(layout.markup, {}) if token.type == "speaker_noise" else {}
    named = (mark for words, mark in known.items() if re.search(words, token.label, re.IGNORECASE))
    return next(named, str(getattr(marks, token.type, marks.unclear)))


def running(tokens: Iterable[Token], source: str, layout: Layout) -> str:
    """Running text. UTF sets punctuation apart."""
    text = ""
    for token in flattened(_without_empty_guesses(tokens)):
        if label := spell(token, source, layout):
            is_mark = token.type == "punctuation" and token.spaced is not True
            attached = layout.markup == "plain" and (is_mark or (token.spaced is False and not text[-1:].isalnum()))
            text += label if attached else f" {label}"
    return text.strip()


def is_empty_guess(before: Token, token: Token) -> bool:
    return (before.label, token.label) == ("((", "))")


def _without_empty_guesses(tokens: Iterable[Token]) -> list[Token]:
    """Double parentheses only mark their words, but with nothing inside they stand for speech."""
    found: list[Token] = []
    for token in tokens:
        if found and is_empty_guess(found[-1], token):
            found[-1] = Token("(( ))", "unclear")
        else:
            found.append(token)
    return found
