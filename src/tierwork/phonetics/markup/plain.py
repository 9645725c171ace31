"""Ordinary writing in any script, with the bracketed marks that transcribers and aligners commonly add."""

import re
from dataclasses import replace
from functools import cache, lru_cache

from tierwork.phonetics.markup.marks import EVENTS, event, event_name, is_mark, with_guesses
from tierwork.phonetics.markup.tokens import Token, TokenType

_BRACKETED = re.compile(
    r"(<[^\s<>][^<>\n]{0,40}>|\[[^\[\]\n]{1,40}\]|\{[^{}\n]{1,40}\}|\(\(|\)\)|\([^\W\d][\w ]{3,20}\)|\(\.\)"
    r"|\(pause [0-9.]{1,6}\)|/(?:unintelligible|inaudible|RD-[A-Z]{1,12}-[0-9]{1,3})/)"
)
_PIECE = re.compile(r"(\s*+)(\S+)")
_HESITATION = re.compile(r"%[^\W\d_]{2,}|\(%[^\W\d_]{2,}\)")
"""As NIST writes them."""
_ALONE: dict[str, TokenType] = {"*": "pause", "#": "pause", "_": "pause", "!SIL": "pause"}
_ALONE |= dict.fromkeys(("**", "***", "((", "))"), "unclear")
_ALIGNERS: dict[str, TokenType] = {"sil": "pause", "sp": "pause", "pau": "pause", "h#": "pause", "spn": "unclear"}
_ALSO_WORDS = frozenset(("sil", "pau"))

# A piece is cut by its shape: `w` letter, `0` digit, `j` joins letters, `n` joins digits, `.` any other mark.
_JOINS_LETTERS, _JOINS_DIGITS = "'’`´-‐‑_*·־׳״་", ".,:/٫٬"
_SHAPE = re.compile(r"([w0](?:[w0]|j(?=[w0])|(?<=0)n(?=0))*+)|.")


def split(text: str) -> list[Token]:
    tokens: list[Token] = []
    spaced = True
    for position, stretch in enumerate(_BRACKETED.split(text)):
        if position % 2 and (mark := _bracketed(stretch)):
            tokens.append(replace(mark, spaced=spaced))
        else:
            for blank, piece in _PIECE.findall(stretch.rstrip()):
                tokens += _pieces(piece, spaced or bool(blank))
                spaced = False
        spaced = stretch[-1].isspace() if stretch else spaced
    return tokens


def in_context(tokens: list[Token]) -> list[Token]:
    """Retype the tokens of running text: guessed words, and the bare marks of an aligner's text.

    Such a text begins and ends with a mark.
    """
    if tokens and aligner_mark(tokens[0].label) and aligner_mark(tokens[-1].label):
        tokens = [aligner_mark(token.label) or token for token in tokens]
    return with_guesses(tokens)


def in_tier(tokens: list[Token]) -> list[Token]:
    """Retype the tokens of a word tier: guessed words, and `sil` or `pau` where pauses look otherwise.

    Those two are words in some languages.
    """
    pauses = {token.label.strip().lower() for token in tokens if token.type == "pause"}
    if pauses & _ALSO_WORDS and pauses - _ALSO_WORDS and "sp" not in pauses:
        first = next(token for token in tokens if token.label.strip())
        if first.label.strip().lower() not in _ALSO_WORDS:
            tokens = [
                Token(token.label, "word", text) if (text := token.label.strip()).lower() in _ALSO_WORDS else token
                for token in tokens
            ]
    return with_guesses(tokens)


def aligner_mark(label: str) -> Token | None:
    """The token for a bare `sil`, `sp` or `spn`, all in one case."""
    name = label.strip()
    type = _ALIGNERS.get(name.lower()) if name.islower() or name.isupper() else None
    return Token(label, type) if type else None


def _bracketed(label: str) -> Token | None:
    """The token for a mark in brackets, or None if the brackets hold words that were said."""
    if label in _ALONE:
        return Token(label, _ALONE[label])
    if label == "(.)" or label.startswith("(pause "):
        return Token(label, "pause")
    if label[0] == "/":
        return Token(label, "unclear")
    # Round brackets mostly hold words that were said.
    return event(label) if label[0] != "(" or event_name(label) in EVENTS else None


@lru_cache(maxsize=2**16)
def _pieces(piece: str, spaced: bool) -> tuple[Token, ...]:
    """The words and punctuation marks of a piece of text without blanks."""
    if piece in _ALONE:
        return (Token(piece, _ALONE[piece], spaced=spaced),)
    if _HESITATION.fullmatch(piece):
        return (Token(piece, "hesitation", piece.strip("(%)"), spaced=spaced),)
    found: list[Token] = []
    for match in _SHAPE.finditer("".join(map(_shape, piece))):
        label = piece[match.start() : match.end()]
        found.append(Token(label, "word" if match[1] else "punctuation", label, spaced=spaced and not found))
    return tuple(found)


@cache
def _shape(character: str) -> str:
    if character in _JOINS_LETTERS:
        return "j"
    if character in _JOINS_DIGITS:
        return "n"
    return "0" if character.isdigit() else "." if is_mark(character) else "w"
