"""The small pattern language of layouts: `US{speaker}{sentence}_{channel}.{wav,flac}`."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from tierwork.base.errors import UsageError

_PIECE = re.compile(r"\{([^{}]*)\}|(\*\*?)|([^{}*]+)|(.)", re.DOTALL)
_FIELD = re.compile(r"\{(\w+)\}")


def fold(name: str) -> str:
    """A name without its letter case and Unicode normal form, which copying a disc may change."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


def fields_in(template: str) -> list[str]:
    return _FIELD.findall(template)


def fill(template: str, values: Mapping[str, str]) -> str | None:
    """The template with its fields filled in, or None if one has no value.

    >>> fill("{session}{role}", {"session": "0040", "role": "DP"})
    '0040DP'
    """
    try:
        return template.format_map(values)
    except KeyError:
        return None


@cache
def compile_template(template: str, patterns: tuple[tuple[str, str], ...] = ()) -> re.Pattern[str]:
    """A regular expression, blind to case, with a group for each `{field}`.

    A field matches what `patterns` says, or else as little of one name as it can. `{a,b}` is either text,
    `*` is any part of one name, and `**` also crosses folders.

    >>> compile_template("{speaker}_{take}.{wav,flac}", (("take", r"\\d+"),)).fullmatch("f_1_07.WAV").groupdict()
    {'speaker': 'f_1', 'take': '07'}
    """
    known, seen, parts = dict(patterns), set(), []
    for piece in _PIECE.finditer(unicodedata.normalize("NFC", template)):
        braces, stars, text, stray = piece.groups()
        if stars:
            parts.append(".*" if stars == "**" else "[^/]*")
        elif text:
            parts.append(re.escape(text))
        elif stray or not ("," in braces or braces.isidentifier()):
            raise UsageError(f"in the pattern {template!r}, {piece[0]!r} is neither a {{field}} nor {{one,other}}")
        elif "," in braces:
            parts.append(f"(?:{'|'.join(map(re.escape, braces.split(',')))})")
        elif braces in seen:
            parts.append(f"(?P={braces})")
        else:
            seen.add(braces)
            parts.append(f"(?P<{braces}>{known.get(braces, '[^/]+?')})")
    try:
        return re.compile("".join(parts), re.IGNORECASE | re.DOTALL)
    except re.error as error:
        raise UsageError(f"a field of the pattern {template!r} has a bad regular expression: {error.msg}") from error


def suffixes_of(template: str) -> list[str] | None:
    """What can follow the last full stop of a name that matches, in lower case; None for anything.

    >>> suffixes_of("{path}.{wav,FLAC}"), suffixes_of("README*")
    (['wav', 'flac'], None)
    """
    ending = re.search(r"\.(?:(\w+)|\{(\w+(?:,\w+)+)\})$", template)
    return (ending[1] or ending[2]).lower().split(",") if ending else None
