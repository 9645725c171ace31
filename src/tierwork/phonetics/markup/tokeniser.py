"""Turning running text, labels and tiers into tokens. Every task takes its words from here."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from tierwork.base.errors import UsageError
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import context
from tierwork.phonetics.markup.apostrophes import are_letters, edge_letters
from tierwork.phonetics.markup.conventions import convention_of
from tierwork.phonetics.markup.headwords import Headwords
from tierwork.phonetics.markup.ordinary import words_and_marks
from tierwork.phonetics.markup.rules import Rules, check_rule
from tierwork.phonetics.markup.schema import Markup
from tierwork.phonetics.markup.spelling import folded, visible
from tierwork.phonetics.markup.tokens import TYPES, TYPES_WITH_TEXT, Token, TokenType, is_unclear

_TYPES: dict[str | None, TokenType] = {type: type for type in TYPES}
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ɏΑ-ΡΣ-ώЀ-ҁҊ-ӿ]++"
_SIMPLE_TEXT = re.compile(rf"{_LETTERS}(?:(?:[ '’-]|[,.;:?!] ){_LETTERS})*+[.?!]?")
_AFTER_WORD = re.compile("[ ,.;:?!]")
_EFFECT = attrgetter("effect")


def tokenise(text: str, convention: Markup) -> list[Token]:
    """The tokens of running text. Raises `UsageError` for a name that no convention has.

    >>> [(token.type, token.text) for token in tokenise("<br> my na[me]*", "cslu")]
    [('speaker_noise', ''), ('word', 'my'), ('fragment', 'na')]
    """
    return _tokeniser(convention).running_text(text)


def tokenise_each(texts: Sequence[str], convention: Markup) -> list[list[Token]]:
    """The tokens of each of several texts by one hand, such as a tier's.

    Together they show its use of apostrophes, unless the convention states that.
    """
    tokeniser = _tokeniser(convention)
    habit = convention_of(convention).edge_apostrophes
    if habit is None:
        habit = len(texts) > 1 and are_letters(texts, tokeniser.headwords)
    return [tokeniser.running_text(text, apostrophes_are_letters=habit) for text in texts]


def is_simple(text: str, convention: Markup) -> bool:
    """Whether a text is only words with simple punctuation, so that its plain rendering is itself.

    This is many times as fast as tokenising. It knows the Latin, Greek and Cyrillic letters, and is false of others.

    >>> is_simple("No, I don't.", "plain"), is_simple("sil yes sil", "plain"), is_simple("Yes [laughs]", "plain")
    (True, False, False)
    """
    return _SIMPLE_TEXT.fullmatch(text) is not None and _tokeniser(convention).takes_as_words(text)


def classify(label: str, convention: Markup) -> Token:
    """The one token for a label of a word tier. An empty label is a pause.

    A label that holds several tokens has the type of its first word, and the text of all its words.

    >>> classify("Well,", "plain")
    Token(label='Well,', type='word', text='Well', noise=None)
    """
    return _tokeniser(convention).label(label)


def tokens_of(tier: Tier, convention: Markup) -> list[Token]:
    """One token for each item of a tier of words.

    The tier's `markup` attribute goes before `convention`, and its items' `type` and `noise` before their labels.
    An item that has the attribute `joined` follows the one before it without a blank.
    """
    tokeniser = _tokeniser(tier.attrs.get("markup", convention))
    tokens = list(map(tokeniser.label, tier.labels))
    types, noises = tier.item_attrs.get("type"), tier.item_attrs.get("noise")
    if not types or not {*types} <= _TYPES.keys():
        tokens = tokeniser.in_tier(tokens)
    if types:
        tokens = [t if t.type == type else _typed(t, type) for t, type in zip(tokens, types, strict=True)]
    if noises:
        tokens = [replace(t, noise=noise) if noise else t for t, noise in zip(tokens, noises, strict=True)]
    if "joined" in tier.item_attrs:
        tokens = [_joined(t) if joined else t for t, joined in zip(tokens, tier.item_attrs["joined"], strict=True)]
    return tokens


def check_markup(markup: Markup) -> None:
    """Raise `UsageError` if there is no convention of this name, or if a user's own has a slip."""
    convention_of(markup)
    if not isinstance(markup, str):
        for mark in markup.marks:
            check_rule(mark)
        opened = {rule.opens for rule in convention_of(markup).tokens}
        for rule in markup.tokens:
            check_rule(rule)
            if rule.closes and rule.closes not in opened:
                raise UsageError(f"the markup pattern {rule.pattern!r} closes {rule.closes!r}, which no pattern opens")
        _tokeniser(markup)


class _Tokeniser:
    """Reads text by one convention: its rules find their tokens, and what they leave is ordinary writing."""

    def __init__(self, markup: Markup) -> None:
        self._convention, self._rules = convention_of(markup), Rules(markup)
        self._replies = frozenset(self._convention.replies or ())
        self._aligner_marks = {name: each.type for each in self._convention.aligner_marks or () for name in each.names}
        self.headwords = Headwords(map(folded, self._convention.words or ()))
        self.label = lru_cache(maxsize=2**17)(self._label)
        self._piece = lru_cache(maxsize=2**16)(self._cut_piece)

    def running_text(self, text: str, *, apostrophes_are_letters: bool = False) -> list[Token]:
        """The tokens of running text."""
        return self._tokens(text, edge_letters(text, self.headwords, by_habit=apostrophes_are_letters), is_item=False)

    def takes_as_words(self, text: str) -> bool:
        """Whether the convention leaves as they are the words of a text that has no sign of markup."""
        if self._convention.marks or self.headwords or self._convention.spacing is False:
            return False
        return not (
            context.aligner_mark(_AFTER_WORD.split(text, 1)[0], self._aligner_marks) or any(self._rules.matches(text))
        )

    def in_tier(self, tokens: list[Token]) -> list[Token]:
        """The tokens of a word tier's labels, changed by their neighbours. There is still one for each item."""
        if self._aligner_marks:
            tokens = context.with_words_like_pauses(tokens)
        if any(map(_EFFECT, tokens)):
            tokens = context.with_spans(tokens)
        return context.with_replies(tokens, self._replies) if self._replies else tokens

    def _tokens(self, text: str, letters: Set[int], *, is_item: bool) -> list[Token]:
        """The tokens of running text or of an item's label. The signs at the positions in `letters` are letters."""
        tokens: list[Token] = []
        position, has_effects = 0, False
        for start, end, token in self._rules.matches(text):
            if start > position and not text[position:start].isspace():
                tokens += self._ordinary_writing(text, position, start, letters, is_item)
            tokens.append(token)
            position, has_effects = end, has_effects or token.effect is not None
        if position < len(text):
            tokens += self._ordinary_writing(text, position, len(text), letters, is_item)
        if self._aligner_marks:
            tokens = context.with_aligner_marks(tokens, self._aligner_marks)
        if has_effects:
            tokens = context.with_spans(context.with_joins(tokens))
        return context.with_replies(tokens, self._replies) if self._replies else tokens

    def _ordinary_writing(self, text: str, start: int, end: int, letters: Set[int], is_item: bool) -> list[Token]:
        """The tokens of a stretch of text in which no rule finds any."""
        tokens: list[Token] = []
        spaced = start == 0 or text[start].isspace()
        own_letters: tuple[int, ...] = ()
        for piece in text[start:end].split():
            if letters:
                start = text.index(piece, start)
                own_letters = tuple(n for n in range(len(piece)) if start + n in letters)
                start += len(piece)
            tokens += self._piece(piece, spaced, own_letters, is_item)
            spaced = True
        return tokens

    def _cut_piece(self, piece: str, spaced: bool, letters: tuple[int, ...], is_item: bool) -> tuple[Token, ...]:
        """The words and punctuation marks of a piece of ordinary writing without blanks."""
        if piece.isalpha() and not (self._convention.marks or self.headwords):
            return (Token(piece, "word", piece, spaced=self._spacing(spaced), bare=True),)
        found: list[Token] = []
        positions = self._rules.marked_positions(piece).union(letters)
        if self.headwords and not piece.isalpha():
            positions |= self.headwords.letter_positions(piece)
        for label, is_word in words_and_marks(piece, self._convention.letters or "", positions, is_item=is_item):
            if not is_word:
                found.append(Token(label, "punctuation", visible(label), spaced=self._spacing(spaced and not found)))
                continue
            for word in self.headwords.cut(label) if self.headwords and not is_item else (label,):
                found.append(self._rules.ordinary_word(word, spaced and not found))
        return tuple(found)

    def _spacing(self, spaced: bool) -> bool | None:
        """Whether a blank stood before a token, or None in a convention where spacing says nothing."""
        return None if self._convention.spacing is False else spaced

    def _label(self, label: str) -> Token:
        """The one token for a label of a word tier."""
        if mark := context.aligner_mark(label, self._aligner_marks):
            return mark
        parts = self._tokens(label, frozenset(), is_item=True)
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


_tokeniser = lru_cache(maxsize=32)(_Tokeniser)


def _joined(token: Token) -> Token:
    """The token without a blank before it."""
    parts = tuple(replace(part, spaced=False) for part in token.parts[:1]) + token.parts[1:]
    return replace(token, spaced=False, parts=parts)


def _typed(token: Token, name: str | None) -> Token:
    """The token with the type that its item states. Other corpora use `type` for other things, such as word class."""
    if name not in _TYPES:
        return token
    type = _TYPES[name]
    text = token.label.strip() if token.type == "pause" else token.text  # `sil` is a word in some languages.
    return Token(token.label, type, text if type in TYPES_WITH_TEXT else "", token.noise, bare=token.bare)
