"""What a markup convention may say. Its docstrings are the manual's reference of the keys."""

from functools import lru_cache
from typing import Any

import msgspec

from tierwork.phonetics.markup.tokens import TokenType


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, cache_hash=True):
    """A table of a convention's file."""


class TokenRule(_Table, frozen=True):
    """A pattern for a whole token."""

    pattern: str
    """It cannot match empty text or refer back to a group. A group `(?P<name>…)` takes its type from `events`. With a
    group `(?P<description>…)`, the rule holds only if a word in it is a noise in `events`, or is in `sounds`.
    """
    type: TokenType | None = None
    """The token's type. Without it, the rule holds only for the names in `events`."""
    text: str | None = None
    r"""What was spoken, with `\1` for a group. By default it is the match, or nothing for a noise, a pause or unclear
    speech. A mark that stands for nothing is `punctuation` with the text `""`.
    """
    opens: TokenType | None = None
    """The type that words get from here to the token that closes it. `"word"` changes none, and only makes a group for
    `scope`.
    """
    closes: TokenType | None = None
    """The type of the span that it ends."""
    scope: TokenType | None = None
    """The type for the word before this token, or for the span that has just closed. A noise or a pause takes those
    words out of the text.
    """
    joins: bool = False
    """`true` if it is the end of the word before it. Items of a word tier are never joined."""
    glued: bool = False
    """`true` if it may begin or end in the middle of a word."""


class WordMark(_Table, frozen=True):
    """A pattern for a mark within a word or at its edge."""

    pattern: str
    """What it matches counts as part of the word, even if it is punctuation. It cannot reach across a blank."""
    text: str = ""
    """What stands for it in the spoken word; by default nothing."""
    type: TokenType | None = None
    """The word's type, unless an earlier mark gave one."""
    noise: bool = False
    """`true` if it names a noise during the word."""


class Names(_Table, frozen=True):
    """The names of events, such as `cough`, that have one token type."""

    type: TokenType
    """Their type."""
    names: tuple[str, ...]
    """The names."""


class Convention(_Table, frozen=True):
    """A way to mark up transcripts. A key that is None has the value of the convention that this one extends."""

    extends: str | None = None
    """A shipped convention. Its `tokens`, `marks` and `events` come after yours, and its other keys hold unless you
    give them.
    """
    tokens: tuple[TokenRule, ...] = ()
    """Patterns for whole tokens, of which the first that matches counts."""
    marks: tuple[WordMark, ...] = ()
    """Patterns for marks within words, which are applied in order."""
    events: tuple[Names, ...] = ()
    """Tables of a `type` and its `names`. Case is ignored, and a blank, `-` and `_` are the same."""
    sounds: tuple[str, ...] | None = None
    """Words that show a `description` to be of a noise."""
    words: tuple[str, ...] | None = None
    """Headwords that tell how to cut text, as a lexicon's do."""
    letters: str | None = None
    """Signs that are letters in this orthography."""
    spacing: bool | None = None
    """`false` if marks stand apart from words, so that their spacing says nothing. The default is `true`."""
    replies: tuple[str, ...] | None = None
    """Pairs of hesitations that are words together, such as `"uh huh"`."""
    aligner_marks: tuple[Names, ...] | None = None
    """Like `events`, for the bare names that aligners write, such as `sil`."""
    phone_events: tuple[str, ...] | None = None
    """Further labels of a phone tier that are no phones."""
    marked_headwords: bool | None = None
    """`true` if word lists and lexica have a word with its marks, as `*Bahnhof`, so that `lexicon` lists it and `check`
    seeks it so. By default they have what was spoken.
    """
    lower_headwords: bool | None = None
    """`true` if `lexicon` should list words in lower case."""
    filler_headwords: bool | None = None
    """`true` if `lexicon` should list hesitations and unintelligible speech too."""
    unclear_phone: str | None = None
    """The phone that `lexicon build` gives to unintelligible speech; `spn` by default."""
    bare_events: bool | None = None
    """`true` if an event such as `<br>` is also written `.br` or `(br)`. The rule LAB018 then tests those names."""
    edge_apostrophes: bool | None = None
    """`true` if an apostrophe at a word's edge is always a letter, and `false` if only each text by itself decides. By
    default the corpus's habit does.
    """

    def shared(self) -> "Convention":
        """The one object that stands for all equal conventions.

        Caches look a convention up for every text, and would otherwise compare all its `words` each time.
        """
        return _shared(*msgspec.structs.astuple(self))

    def __reduce__(self) -> tuple[object, ...]:
        return _shared, msgspec.structs.astuple(self)


@lru_cache(maxsize=32)
def _shared(*values: Any) -> Convention:
    """The one cached convention with these values."""
    return Convention(*values)


Markup = str | Convention
"""A shipped convention's name, or a convention of the user's own."""
