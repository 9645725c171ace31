"""The marks of SpeechDat transcripts: `[fil]`, `[spk]`, `[int]`, `[sta]`, `*word`, `**` and `word~`."""

import re

from tierwork.phonetics.markup.marks import event, word
from tierwork.phonetics.markup.tokens import Token

# Angle brackets are not SpeechDat's, but MAUS writes `<usb>` and `<p:>` into the word tiers of such corpora.
_TOKEN = re.compile(r"(\[[^\s\[\]]+\]|<[^\s<>]+>)|(\S[^\s\[<]*)")


def split(text: str) -> list[Token]:
    return [event(bracketed) if bracketed else _word(label) for bracketed, label in _TOKEN.findall(text)]


def _word(label: str) -> Token:
    text = label.replace("*", "").replace("~", "")
    return word(label, "fragment" if "~" in label else "mispronounced" if "*" in label else "word", text)
