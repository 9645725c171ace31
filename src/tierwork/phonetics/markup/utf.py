"""The marks of NIST's Universal Transcription Format: `%er`, `{breath`, `[NOISE`, `+word`, `bo<fragment>`, `(( ))`."""

import re

from tierwork.phonetics.markup.marks import word
from tierwork.phonetics.markup.tokens import Token, TokenType

# A noise has no closing bracket, so only its capitals, or the list in the VOA manual, part it from a word it touches.
_TOKEN = re.compile(
    r"""
      \(\( | \)\) | \.+ | [,?!;:] | <b_unclear><e_unclear>
    | \[ (?:NOISE|PAPER_RUSTLE|DOOR_SLAM|REMOTE_ENGINE|CHAIR_SQUEAK) (?=[^\W_])
    | \[ [A-Z][A-Z_]++ (?=[^\W\d])
    | [\[{] [\w-]* [\]}]?
    | \S (?: [^\s.,?!;:\[{%()] | (?<=\d)[.,:](?=\d) | %(?!\w) | \((?!\() | \)(?!\)) )*+
    """,
    re.VERBOSE,
)
_MARKS = re.compile(r"<fragment>|^%|[+@*^_]")
_WORDLESS: dict[str, TokenType] = {"{": "speaker_noise", "[": "background_noise"}
_BRACKETS = ("((", "))", "<b_unclear><e_unclear>")


def split(text: str) -> list[Token]:
    return [_token(label) for label in _TOKEN.findall(text)]


def _token(label: str) -> Token:
    if label[0] in _WORDLESS:
        return Token(label, _WORDLESS[label[0]])
    if label in _BRACKETS:
        return Token(label, "unclear")
    text = _MARKS.sub("", label).replace("<hyphen>", "-")
    if label[0] == "%":
        return Token(label, "hesitation", text)
    return word(label, "fragment" if "<fragment>" in label else "mispronounced" if "+" in label else "word", text)
