"""The marks of the CSLU Labeling Guide: `na[me]*`, `word<ln>` and `<br>` in transcripts, `.br` in timed labels."""

import re
from dataclasses import replace

from tierwork.phonetics.markup.marks import word
from tierwork.phonetics.markup.tokens import Token, TokenType

_TAG = r"<(?:[^<>]|<[^<>]*+>)*+>"
_TAGS = re.compile(_TAG)
_TOKEN = re.compile(rf"{_TAG}|<[^\s<]*|[^\s<]+(?:(?!<nitl:){_TAG})*", re.IGNORECASE)
_EVENT = re.compile(r"<.*|[.\\][a-z].*|\([a-z]+\)", re.IGNORECASE | re.DOTALL)
_NAME = re.compile("[a-z]+")
_UNHEARD = re.compile(r"\[[^\[\]]*\]|\*")

_NAMES: dict[TokenType, str] = {
    "pause": "pau sil",
    "hesitation": "fp",
    "unclear": "uu nitl unk",
    "speaker_noise": "br burp cough ct glot laugh ls ns sneeze sniff tc vs whisper yawn inbreath ib outbreath ob",
}
_EVENTS = {name: type for type, names in _NAMES.items() for name in names.split()}
_MANNERS = frozenset(("alt", "asp", "fp", "long", "nitl", "pron", "sp", "uu", "whisper"))
"""Attached to a word, these tags say how it was spoken. Any other is a noise during it."""

_FILLERS = frozenset(("uh", "uhm", "hmm", "mm"))
_REPLIES = frozenset(("uh huh", "mm hmm", "huh uh", "uh uh", "nuh uh", "hmm mm", "mm mm"))


def split(text: str) -> list[Token]:
    tokens: list[Token] = []
    for label in _TOKEN.findall(text):
        if label[:6].lower() == "<nitl:" and label.endswith(">") and label[6:-1].strip():
            # The caller's own words, in another language. The brackets round them add nothing to the text.
            words = map(_token, _TOKEN.findall(label[6:-1]))
            tokens += (Token(label[:6], "punctuation"), *words, Token(">", "punctuation"))
        else:
            tokens.append(_token(label))
    return tokens


def in_context(tokens: list[Token]) -> list[Token]:
    """Type the fillers in a reply such as `uh huh` as words."""
    found, position = list(tokens), 0
    while position < len(found) - 1:
        pair = found[position : position + 2]
        if f"{pair[0].text} {pair[1].text}".lower() in _REPLIES:
            found[position : position + 2] = (replace(t, type="word") if t.type == "hesitation" else t for t in pair)
            position += 1
        position += 1
    return found


def _token(label: str) -> Token:
    if label[0] == "<" and not label.endswith(">"):
        return Token(label, "unclear")  # Nothing tells where the tag ends, and so whose words follow.
    if _EVENT.fullmatch(label):
        return Token(label, _EVENTS.get(_name(label), "background_noise"))
    written = label.partition("<")[0]
    tags = _TAGS.findall(label)
    names = {*map(_name, tags)}
    text = _UNHEARD.sub("", written)
    type: TokenType = "word"
    if "uu" in names:
        type = "unclear"
    elif text != written:
        type = "fragment"
    elif text.lower() in _FILLERS:
        type = "hesitation"
    elif "pron" in names:
        type = "mispronounced"
    return word(label, type, text, " ".join(tag for tag in tags if _name(tag) not in _MANNERS) or None)


def _name(tag: str) -> str:
    found = _NAME.search(tag.lower())
    return found[0] if found else ""
