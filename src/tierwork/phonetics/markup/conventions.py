"""Turning running text, labels and tiers into tokens, by a named convention."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tierwork.base.errors import unknown
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import cslu, plain, speechdat, utf
from tierwork.phonetics.markup.marks import with_guesses
from tierwork.phonetics.markup.tokens import SPOKEN_TYPES, TYPES, Token, TokenType, is_unclear

_Retype = Callable[[list[Token]], list[Token]]


class Convention(NamedTuple):
    """The functions that read one kind of markup."""

    split: Callable[[str], list[Token]]
    """Cuts text into tokens, and types each by itself."""
    in_text: _Retype = list
    """Changes the types that depend on a token's neighbours in running text."""
    in_tier: _Retype = list
    """The same for the tokens of a word tier."""
    whole_label: Callable[[str], Token | None] = lambda label: None
    """Knows the marks that count only as a label of their own."""


_CONVENTIONS = {
    "utf": Convention(utf.split, with_guesses, with_guesses),
    "speechdat": Convention(speechdat.split),
    "cslu": Convention(cslu.split, cslu.in_context, cslu.in_context),
    "plain": Convention(plain.split, plain.in_context, plain.in_tier, plain.aligner_mark),
}
CONVENTIONS = tuple(_CONVENTIONS)
_TYPES: dict[str | None, TokenType] = {type: type for type in TYPES}


def named(convention: str) -> Convention:
    """The convention of a name. Raises `UsageError` if there is none."""
    if convention not in _CONVENTIONS:
        raise unknown("markup", convention, CONVENTIONS)
    return _CONVENTIONS[convention]


def tokenise(text: str, convention: str) -> list[Token]:
    """The tokens of running text. Raises `UsageError` for a convention that is not in `CONVENTIONS`.

    >>> [(token.type, token.text) for token in tokenise("<br> my na[me]*", "cslu")]
    [('speaker_noise', ''), ('word', 'my'), ('fragment', 'na')]
    """
    rules = named(convention)
    return rules.in_text(rules.split(text))


@lru_cache(maxsize=2**17)
def classify(label: str, convention: str) -> Token:
    """The one token for a label of a word tier. An empty label is a pause.

    A label that holds several tokens has the type of its first word, and the text of all its words.

    >>> classify("Well,", "plain")
    Token(label='Well,', type='word', text='Well', noise=None)
    """
    if mark := named(convention).whole_label(label):
        return mark
    parts = tokenise(label, convention)
    if len(parts) <= 1:
        return replace(parts[0], label=label, spaced=None) if parts else Token(label, "pause")
    if all(part.type == "punctuation" for part in parts):
        return Token(label, "punctuation", "".join(part.text for part in parts))
    words = [part for part in parts if part.spoken]
    main = (words or [part for part in parts if part.type != "punctuation"])[0]
    noises = [part.noise or part.label for part in parts if part.noise or part.type == "background_noise"]
    return Token(
        label,
        "unclear" if is_unclear(parts) else main.type,
        " ".join(part.text for part in words) or main.text,
        " ".join(noises) if words and noises else None,
        parts=tuple(parts),
    )


def tokens_of(tier: Tier, convention: str) -> list[Token]:
    """One token for each item of a tier of words.

    The tier's `markup` attribute goes before `convention`, and its items' `type` and `noise` before their labels.
    """
    convention = tier.attrs.get("markup", convention)
    tokens = [classify(label, convention) for label in tier.labels]
    types, noises = tier.item_attrs.get("type"), tier.item_attrs.get("noise")
    if not types or not {*types} <= _TYPES.keys():
        tokens = named(convention).in_tier(tokens)
    if types:
        tokens = [t if t.type == type else _typed(t, type) for t, type in zip(tokens, types, strict=True)]
    if noises:
        tokens = [replace(t, noise=noise) if noise else t for t, noise in zip(tokens, noises, strict=True)]
    return tokens


def _typed(token: Token, name: str | None) -> Token:
    """The token with the type that its item states. Other corpora use `type` for other things, such as word class."""
    if name not in _TYPES:
        return token
    type = _TYPES[name]
    has_text = type in SPOKEN_TYPES or type in ("hesitation", "punctuation")
    text = token.label.strip() if token.type == "pause" else token.text  # `sil` is a word in some languages.
    return Token(token.label, type, text if has_text else "", token.noise)
