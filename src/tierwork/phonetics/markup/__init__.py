"""Transcription markup as typed tokens, and text rendered from them."""

from tierwork.phonetics.markup.conventions import convention_names, markup_name, with_words, without_words
from tierwork.phonetics.markup.phones import is_phone
from tierwork.phonetics.markup.schema import Markup
from tierwork.phonetics.markup.styles import STYLES, render
from tierwork.phonetics.markup.tokeniser import (
    check_markup,
    classify,
    is_simple,
    tokenise,
    tokenise_each,
    tokens_of,
)
from tierwork.phonetics.markup.tokens import TYPES, Token, TokenType, is_unclear

__all__ = [
    "STYLES",
    "TYPES",
    "Markup",
    "Token",
    "TokenType",
    "check_markup",
    "classify",
    "convention_names",
    "is_phone",
    "is_simple",
    "is_unclear",
    "markup_name",
    "render",
    "tokenise",
    "tokenise_each",
    "tokens_of",
    "with_words",
    "without_words",
]
