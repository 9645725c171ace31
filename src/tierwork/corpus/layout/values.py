"""Values in a layout: text with fields, a lookup, or a list of those of which the first that gives something counts."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

import msgspec

from tierwork.base.errors import UsageError
from tierwork.base.patterns import compile_pattern

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]+)\}|[^{}]+|(.)", re.DOTALL)


class Lookup(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A value that follows from a field.

    Its texts may hold fields.
    """

    of: str
    """The field to look at."""
    on: str | None = None
    """A regular expression for the part to take, or for its first group if it has one: `'^.'` takes the first letter.
    Default: the whole field.
    """
    differs_from: str | None = None
    """Another field. The part counts only if that field has another one, letter case aside."""
    values: dict[str, str] | None = None
    """For each part, the text to give. Letter case counts only between keys that differ in nothing else."""
    then: str | None = None
    """Without `values`, the text to give if there is such a part. Default: the part itself."""
    default: str | None = None
    """The text to give if the field is empty, `on` does not fit, or `values` lacks the part. Default: nothing."""

    def keys_by_lower_case(self) -> dict[str, str]:
        """The keys of `values`, for a part that has none in its own letter case."""
        return {key.lower(): key for key in reversed(self.values or {})}


Value = str | Lookup | tuple[str | Lookup, ...]


def alternatives(value: Value) -> tuple[str | Lookup, ...]:
    """The templates and lookups of a value, in the order in which they are tried."""
    return value if isinstance(value, tuple) else (value,)


@cache
def pieces(template: str) -> tuple[tuple[str, bool], ...]:
    """The parts of a template, each with whether it is the name of a field. Raises `UsageError` for a lone brace.

    >>> pieces("{{{begin time}}} s")
    (('{', False), ('begin time', True), ('}', False), (' s', False))
    """
    found = []
    for piece in _PIECE.finditer(template):
        if piece[2]:
            raise UsageError(f"{template!r} may hold only text and {{field}} names; write a brace itself twice")
        text = piece[0][0] if piece[0] in ("{{", "}}") else piece[0]
        found.append((piece[1], True) if piece[1] else (text, False))
    return tuple(found)


def fields_of(value: Value) -> Iterator[str]:
    """The names of the fields that a value draws on."""
    for each in alternatives(value):
        if isinstance(each, Lookup):
            yield from filter(None, (each.of, each.differs_from))
            for template in filter(None, (*(each.values or {}).values(), each.then, each.default)):
                yield from fields_of(template)
        else:
            yield from (name for name, is_field in pieces(each) if is_field)


def value_of(value: Value, fields: Mapping[str, str]) -> str | None:
    """What a value gives for these fields, or None if it gives nothing.

    >>> value_of(("{split}", Lookup("name", on="^(dev)_", default="train")), {"name": "dev_01"})
    'dev'
    """
    for each in alternatives(value):
        text = _looked_up(each, fields) if isinstance(each, Lookup) else _filled(each, fields)
        if text:
            return text
    return None


def _filled(template: str | None, fields: Mapping[str, str]) -> str | None:
    """A template with its fields filled in, or None if one is missing."""
    try:
        return "".join([fields[text] if is_field else text for text, is_field in pieces(template or "")])
    except KeyError:
        return None


def _looked_up(lookup: Lookup, fields: Mapping[str, str]) -> str | None:
    """The result of a lookup for these fields, or its default if it finds nothing."""
    part = fields.get(lookup.of)
    if part is not None and lookup.on:
        expression = compile_pattern(lookup.on)
        found = expression.search(part)
        part = found[min(1, expression.groups)] if found else None
    if part is not None and lookup.differs_from:
        other = _looked_up(Lookup(lookup.differs_from, on=lookup.on), fields)
        part = part if other and other.lower() != part.lower() else None
    if part is not None and lookup.values is not None and part not in lookup.values:
        part = lookup.keys_by_lower_case().get(part.lower())
    if part is None:
        return _filled(lookup.default, fields)
    if lookup.values is not None:
        return _filled(lookup.values[part], fields)
    return part if lookup.then is None else _filled(lookup.then, fields)
