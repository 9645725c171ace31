"""What a layout's `[check]` table may say. Its docstrings are the manual's reference of the keys."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from tierwork.base.findings import Severity
from tierwork.base.patterns import compile_pattern

Where = dict[str, str]
"""By attribute, a regular expression for the whole value, in any letter case."""


def fits(attrs: Mapping[str, str], where: Where) -> bool:
    """Whether the attributes meet every condition.

    >>> fits({"role": "DP"}, {"role": "dp|cl"}), fits({}, {"role": "DP"})
    (True, False)
    """
    return all(
        name in attrs and compile_pattern(pattern, re.IGNORECASE).fullmatch(attrs[name])
        for name, pattern in where.items()
    )


def _validate_patterns(*patterns: str | None) -> None:
    """Raise `UsageError` if one of the patterns is no regular expression."""
    for pattern in patterns:
        compile_pattern(pattern or "")


class Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The base class of the tables below `[check]` in a layout file."""


class FileFacts(Facts, frozen=True):
    """What holds for the files whose names end in one of `suffixes`."""

    suffixes: tuple[str, ...]
    """The ends of the names, in any letter case."""
    rate: int | None = None
    """The sample rate in Hz."""
    channels: int | None = None
    """The number of channels."""
    coding: str | None = None
    """`alaw`, `ulaw`, `float`, `pcm16` or `pcm24`."""
    header: Where = {}
    """A condition on the audio's header."""
    encoding: Literal["ascii", "utf-8", "8-bit"] | None = None
    """That of a text file."""
    tiers: tuple[str, ...] = ()
    """The tiers that the file holds."""
    frame_ms: tuple[float, ...] = ()
    """The lengths of frame that its times may count in."""

    def __post_init__(self) -> None:
        _validate_patterns(*self.header.values())


class Needs(Facts, frozen=True):
    """What some recordings, or all, must have."""

    where: Where = {}
    """A condition for the recordings that this is about."""
    files: tuple[str, ...] = ()
    """The names of kinds of file."""
    tiers: tuple[str, ...] = ()
    """The names of tiers."""
    rows: tuple[str, ...] = ()
    """The names of tables in which the recording has a row."""

    def __post_init__(self) -> None:
        _validate_patterns(*self.where.values())


class Dropouts(Facts, frozen=True):
    """How an annotation marks where the signal was interrupted."""

    tier: str
    """The tier of the items in which drop-outs lie."""
    label: str
    """Their label."""
    comment: str | None = None
    """The tier on which short drop-outs have an item."""


class SoundExpectations(Facts, frozen=True):
    """The limits that the audio is held to, and what it may hold besides speech."""

    min_snr: float = 12.0
    """The least distance in dB between the loudest 2% and the quietest 5%."""
    max_clipped: float = 0.0
    """The share of samples that may be clipped."""
    max_offset: float = 0.02
    """The largest mean, as a share of full scale."""
    not_speech: tuple[str, ...] = ()
    """Channels such as a laryngograph, which are not judged as speech."""
    speechless: Where = {}
    """A condition for recordings that may be silent or empty."""
    dtmf: bool = False
    """Whether key tones are faults, in 8 kHz audio."""
    dropouts: Dropouts | None = None
    """How drop-outs are marked."""

    def __post_init__(self) -> None:
        _validate_patterns(*self.speechless.values())


class Holds(Facts, frozen=True):
    """The items of `tier` have items of `child` below them if, and only if, they have this `label`."""

    tier: str
    """The upper tier."""
    label: str
    """The label of the items that have children."""
    child: str
    """The lower tier."""


class Timing(Facts, frozen=True):
    """How the items of the tiers must lie in time, and how long a phone or a word may be."""

    gapless: tuple[str, ...] = ()
    """Tiers that have no gaps."""
    whole: tuple[str, ...] = ()
    """Tiers that reach both ends of the audio."""
    exclusive: tuple[str, ...] = ()
    """Tiers on which even two speakers do not overlap."""
    loose: tuple[str, ...] = ()
    """Tiers on which anything may overlap."""
    zero_crossings: tuple[str, ...] = ()
    """Tiers whose boundaries lie on positive zero crossings."""
    holds: tuple[Holds, ...] = ()
    """Which items have items below them."""
    max_phone: float = 1.5
    """The longest plausible phone, in seconds."""
    max_word: float = 5.0
    """The longest plausible word, in seconds."""


class TextExpectations(Facts, frozen=True):
    """The conventions of the tiers that hold words."""

    tiers: tuple[str, ...] = ()
    """The tiers that these conventions hold for."""
    translations: tuple[str, ...] = ()
    """Further such tiers, which have no marks."""
    digits: bool = True
    """Whether digits are allowed."""
    capitals: bool = True
    """Whether capitals are allowed."""
    punctuation: str | None = None
    """The marks that are allowed, as one string."""
    markup: str | None = None
    """A regular expression for every token that is more than a plain word."""

    def __post_init__(self) -> None:
        _validate_patterns(self.markup)


class LexiconFacts(Facts, frozen=True):
    """What holds for one of the corpus's lexica."""

    name: str
    """The lexicon's name."""
    language: str | None = None
    """Its language."""
    alphabet: str | None = None
    """Its phone alphabet."""
    inventory: str | None = None
    """The table that lists its phones."""
    word_list: str | None = None
    """The table that lists its words."""
    mapping: str | None = None
    """The table from its headwords to spelled-out words."""
    extends: str | None = None
    """The lexicon that it adds to."""
    case: Literal["exact", "lower", "any"] = "exact"
    """The letter case of its headwords."""
    also: tuple[str, ...] = ()
    """Marks that it lists beside the words."""


class Same(Facts, frozen=True):
    """Two tiers, or a tier and `recording.ATTRIBUTE`, that say one thing."""

    one: str
    """A tier."""
    other: str
    """Another tier, or `recording.ATTRIBUTE`."""
    compare: Literal["words", "spoken", "noises", "phones"] = "words"
    """`words` (with marks, without noises), `spoken` (without marks or case), `noises` or `phones`."""


class Numbering(Facts, frozen=True):
    """Recordings that are counted through, as the turns of a dialogue are."""

    within: str
    """The attribute that the recordings of one set share."""
    number: str
    """The attribute that counts them, without gaps."""
    shared: bool = False
    """Whether each set has instead every number that all others have."""
    each_has: tuple[Where, ...] = ()
    """Conditions that one recording of each set meets."""

    def __post_init__(self) -> None:
        _validate_patterns(*(pattern for where in self.each_has for pattern in where.values()))


class Figure(Facts, frozen=True):
    """A number in the manual. Any of `stated` passes, where the manual gives several."""

    what: str
    """Its name."""
    count: Literal[
        "recordings", "values", "speakers", "minutes", "hours", "mean-seconds", "rate", "rows", "entries",
        "headwords", "spare",
    ]  # fmt: skip
    """`recordings`, `minutes`, `hours`, `mean-seconds` or `rate` of the recordings; the different `values` of an
    attribute; `speakers`; a table's `rows`; a lexicon's `entries` or `headwords`; or the `spare` headwords that no word
    with a canonical form uses.
    """
    stated: tuple[float, ...] = ()
    """The numbers that the manual gives."""
    of: str = ""
    """The attribute, table or lexicon."""
    where: Where = {}
    """A condition for what is counted."""
    or_where: Where | None = None
    """Another condition, if the manual can be read both ways."""
    tolerance: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    """How far off the count may be."""
    histogram: dict[Annotated[str, msgspec.Meta(pattern="^[0-9]{1,6}$")], tuple[int, ...]] = {}
    """By number of pronunciations, the stated numbers of headwords."""

    def __post_init__(self) -> None:
        _validate_patterns(*self.where.values(), *(self.or_where or {}).values())
        if not (self.stated or self.histogram):
            raise ValueError("a figure needs `stated` or `histogram`")
        if self.count in ("values", "rows", "entries", "headwords") and not self.of:
            raise ValueError(f"a figure that counts {self.count} needs `of`")


class Expectations(Facts, frozen=True):
    """The facts that a corpus is checked against.

    A condition is a table of attributes and regular expressions, such as `{ role = "DP|CL" }`. Each must match the
    whole value, in any letter case.
    """

    ignore: tuple[str, ...] = ()
    """Rules that are off, unless they are selected."""
    severity: dict[str, Severity] = {}
    """Another severity, by code."""
    inventory: str | None = None
    """The name of the table that lists the phones. Without one, the layout's `alphabet` counts, or else the one that 99
    in 100 phones are in.
    """
    labels: dict[str, tuple[str, ...]] = {}
    """By tier, the labels that it may have."""
    values: Where = {}
    """A condition that cells of tables and fields of names must meet."""
    header: dict[str, str] = {}
    """By key of an annotation's header, a regular expression that may hold `{id}` and attributes, as a `path` does."""
    local_speakers: str | None = None
    """The same for the ids of speakers that hold within one recording."""
    translated_into: dict[str, str] = {}
    """By a recording's language, that of its translation."""
    sound: SoundExpectations = SoundExpectations()
    """The limits for the audio."""
    timing: Timing = Timing()
    """How items must lie in time."""
    text: TextExpectations = TextExpectations()
    """The conventions for words."""
    numbering: Numbering | None = None
    """How recordings are counted."""
    files: tuple[FileFacts, ...] = ()
    """What holds for each kind of file."""
    needs: tuple[Needs, ...] = ()
    """What recordings must have."""
    lexica: tuple[LexiconFacts, ...] = ()
    """What holds for each lexicon."""
    same: tuple[Same, ...] = ()
    """Tiers that say one thing."""
    figures: tuple[Figure, ...] = ()
    """The manual's numbers. They do not apply to a corpus that `export` wrote in the layout."""

    def __post_init__(self) -> None:
        _validate_patterns(*self.values.values(), *self.header.values(), self.local_speakers)

    def about(self, path: str) -> FileFacts:
        """The facts for one file: the first whose suffixes fit, or none."""
        name = path.lower().removesuffix(";1")
        return next((facts for facts in self.files if name.endswith(tuple(map(str.lower, facts.suffixes)))), _NO_FACTS)


_NO_FACTS = FileFacts(())
