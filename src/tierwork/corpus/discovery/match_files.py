"""Telling what kind of file each is under a layout."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tierwork.base.arguments import listed
from tierwork.base.contents.files import without_gz
from tierwork.base.patterns import Pattern, compile_pattern
from tierwork.corpus.discovery.walk import File, tidy
from tierwork.corpus.layout.patterns import compile_template, suffixes_of
from tierwork.corpus.layout.schema import Field, Files, Layout


class Match(NamedTuple):
    """A file, its kind in the layout, and the values that its name gives to the pattern's fields."""

    file: File
    kind: Files
    fields: dict[str, str]


class _Pattern(NamedTuple):
    """One compiled pattern of a kind of file."""

    kind: Files
    expression: Pattern
    names: int
    """How many names of the path's end it matches; 0 for the whole path from the root."""


class Matcher:
    """Tells each file's kind by the layout's patterns.

    Files are matched by the end of their path, since manuals leave folders open and discs get copied in odd ways.
    """

    def __init__(self, layout: Layout, kinds: Sequence[Files] | None = None) -> None:
        """Prepare to match files against a layout. With `kinds`, only those are tried, in place of the layout's."""
        self._layout = layout
        self._kinds = list(layout.kinds_of_file()) if kinds is None else kinds
        self._by_suffix: dict[str, list[_Pattern]] = {}
        self._cases = [(name, f.case) for name, f in layout.fields.items() if isinstance(f, Field) and f.case]

    def match(self, file: File) -> Match | None:
        """The file with the first kind whose pattern it fits, or None."""
        base = file.name.rpartition("/")[2]
        suffix = base.rpartition(".")[2]
        if suffix not in self._by_suffix:
            self._by_suffix[suffix] = list(_patterns_for_suffix(self._layout, self._kinds, suffix.lower()))
        for kind, expression, names in self._by_suffix[suffix]:
            if found := expression.fullmatch(base if names == 1 else _end_of_path(file, names)):
                fields = found.groupdict("")
                for name, case in self._cases:
                    if name in fields:
                        fields[name] = fields[name].upper() if case == "upper" else fields[name].lower()
                return Match(file, kind, fields)
        return None


def _patterns_for_suffix(layout: Layout, kinds: Sequence[Files], suffix: str) -> Iterator[_Pattern]:
    """The layout's patterns that a name with this suffix can fit. The others are not even compiled."""
    for kind in kinds:
        for template in map(without_gz, listed(kind.match)):
            if suffix in (suffixes_of(template) or [suffix]):
                expression, names = compile_template(template, layout.field_patterns()), template.count("/") + 1
                if "**" in template:
                    expression, names = compile_pattern(f"(?:.*/)?{expression.pattern}", expression.flags), 0
                yield _Pattern(kind, expression, 0 if "{path}" in template else names)


def _end_of_path(file: File, names: int) -> str:
    """The last `names` names of a file's path, or with 0 its whole path from the root."""
    if not names:
        return file.name
    if len(parts := file.name.split("/")) >= names:
        return "/".join(parts[-names:])
    return "/".join([*map(tidy, file.root.split(os.sep)[-names:]), *parts][-names:])
