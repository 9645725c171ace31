"""Transcription markup as typed tokens, and text rendered from them."""

from tierwork.phonetics.markup.conventions import CONVENTIONS, classify, tokenise, tokens_of
from tierwork.phonetics.markup.phones import is_phone
from tierwork.phonetics.markup.styles import STYLES, render
from tierwork.phonetics.markup.tokens import TYPES, Token, TokenType, is_unclear

__all__ = [
    "CONVENTIONS",
    "STYLES",
    "TYPES",
    "Token",
    "TokenType",
    "classify",
    "is_phone",
    "is_unclear",
    "render",
    "tokenise",
    "tokens_of",
]
