"""What the names of tiers say: which of a role's patterns they fit, and whose tiers they are."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tierwork.base.errors import UsageError
from tierwork.base.patterns import Pattern
from tierwork.corpus.layout.patterns import compile_template
from tierwork.corpus.speakers.identity import speaker_key
from tierwork.model.tier import Tier

Headings = tuple[tuple[str, ...], ...]
"""For each tier of a recording, its name and then the names of its items' attributes."""

ALSO_FIRST_NAMES = ("Tone", "Kan")
"""Usual names of tiers of tones and of pronunciations. Such a tier that holds sentences is a person's."""
NAME_ALONE = "{speaker}"
"""The pattern for tiers that are named after their speakers alone."""

_TEMPLATE = re.compile(r"\[[^\W\d]+, [^\W\d]+\]")
"""What an ELAN template has for a participant who is yet to be filled in, as in `[SURNAME, NAME]`."""
_PLACEHOLDERS = frozenset(
    ("", "unknown", "unknownspeaker", "unbekannt", "unspecified", "undefined", "unset", "none", "null", "notavailable")
)


class NameMatch(NamedTuple):
    """A tier that fits a pattern."""

    position: int
    attribute: str | None
    """The item attribute that fits, where the tier's name does not."""
    speaker: str | None
    """What stands in the place of `{speaker}`."""


def headings_of(tiers: Sequence[Tier]) -> Headings:
    """The names of the tiers and of their items' attributes, in a form that can be a cache's key."""
    return tuple([(tier.name, *tier.item_attrs) for tier in tiers])


@cache
def tier_pattern(template: str) -> Pattern:
    """Compile a pattern for tier names into a regular expression.

    A tier's name is no path, so a speaker's name in it may hold a slash.
    """
    return compile_template(template, (("speaker", ".+?"),))


def as_pattern(name: str) -> str:
    """A pattern that fits a tier's name, also where the name holds braces that are no part of a pattern.

    >>> as_pattern("tx@{speaker}"), as_pattern("text {1}")
    ('tx@{speaker}', 'text *1*')
    """
    try:
        tier_pattern(name)
    except UsageError:
        return re.sub("[{}]", "*", name)
    return name


@lru_cache(maxsize=1024)
def matching_tiers(headings: Headings, templates: tuple[str, ...]) -> tuple[tuple[str, tuple[NameMatch, ...]], ...]:
    """Each pattern that some tiers fit, with those tiers. Most recordings of a corpus ask the same."""
    found = []
    for template in templates:
        matches = []
        for position, (name, *attributes) in enumerate(headings):
            fit = tier_pattern(template).fullmatch(name.strip())
            if fit:
                speaker = fit.groupdict().get("speaker")
                matches.append(NameMatch(position, None, speaker and speaker.strip()))
            elif template in attributes:
                matches.append(NameMatch(position, template, None))
        if matches:
            found.append((template, tuple(matches)))
    return tuple(found)


def real_speaker(name: str | None) -> str | None:
    """The name, or None if it only holds the place of one.

    >>> real_speaker("TIS"), real_speaker("Unknown"), real_speaker("***"), real_speaker("n/a")
    ('TIS', None, None, None)
    >>> real_speaker("[APELLIDO, NOMBRE]")
    """
    if name is None or name.strip().lower() in ("n/a", "n.a.", "n.n.", "<na>") or _TEMPLATE.fullmatch(name.strip()):
        return None
    return None if re.sub(r"[\W_]", "", name).lower() in _PLACEHOLDERS else name.strip()


def speaker_in_name(name: str, speakers: Mapping[str, str]) -> str | None:
    """Which of the known `speakers`, given by their `speaker_key`, a tier's name holds. The longest name counts.

    >>> [speaker_in_name(name, {"a": "A"}) for name in ("gloss@A", "A - notes", "A_word-gls-en", "Accent")]
    ['A', 'A', 'A', None]
    """
    before = [name[: gap.start()] for gap in re.finditer(r"[-_ .:(]", name)]
    after = name.split("@", 1)[1:]
    for part in (name, *after, *reversed(before)):
        if speaker_key(part) in speakers:
            return speakers[speaker_key(part)]
    return None
