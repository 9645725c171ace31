"""The page of every key that a layout or a markup convention may have, from the classes that they are read into."""

import json
from collections.abc import Iterator
from typing import get_args

import msgspec
from markdown import GENERATED, escaped, field_docstrings, from_docstring, table

from tierwork.corpus.layout.schema import Files, Join, Layout, Rows
from tierwork.corpus.layout.values import Lookup

HEAD = f"""\
# Layout keys

[Writing a layout](../guides/layouts.md) has examples, and explains values and patterns. A key that takes *names* takes
one string or a list of them. {GENERATED}
"""
NAMED = {Layout: "Top level", Lookup: "Lookups", Join: "Joins", Files: "Every kind of file", Rows: "Files of rows"}
"""The tables that have no one key as their name."""


def page() -> str:
    """A section for each kind of table, in the order in which the layout's keys lead to them."""
    titles = dict(NAMED)
    for kind, keys in tables_below(Layout, ""):
        titles.setdefault(kind, f"`{keys}`")
    return "\n".join([HEAD, *(section(kind, title) for kind, title in titles.items())])


def parts_of(annotation: object) -> Iterator[object]:
    """A type, and all that it is made of."""
    yield annotation
    yield from (part for argument in get_args(annotation) for part in parts_of(argument))


def tables_below(kind: type, prefix: str) -> Iterator[tuple[type, str]]:
    """The kinds of table that a table may hold at any depth, each with the keys that lead to it."""
    for field in msgspec.structs.fields(kind):
        for part in parts_of(field.type):
            if isinstance(part, type) and issubclass(part, msgspec.Struct):
                yield part, prefix + field.name
                yield from tables_below(part, f"{prefix}{field.name}.")


def section(kind: type, title: str) -> str:
    """A table's keys, but for those that it shares with other kinds of file. Each must have a docstring."""
    shared = [base for base in (Files, Rows) if issubclass(kind, base) and kind is not base]
    inherited = {name for base in shared for name in base.__struct_fields__}
    meanings = field_docstrings(kind)
    rows = [
        (f"`{field.name}`", default_of(field), escaped(meanings[field.name]) + choices_of(field, meanings[field.name]))
        for field in msgspec.structs.fields(kind)
        if field.name not in inherited
    ]
    links = " and ".join(f"[{NAMED[base].lower()}](#{NAMED[base].lower().replace(' ', '-')})" for base in shared)
    also = f" It also takes the keys of {links}." if shared else ""
    return f"## {title}\n\n{from_docstring(kind.__doc__)}{also}\n\n{table(('Key', 'Default', 'Meaning'), rows)}"


def default_of(field: msgspec.structs.FieldInfo) -> str:
    """A key's default as TOML has it, or nothing if that is empty."""
    if field.required:
        return "Required"
    value = field.default
    is_empty = value in (None, "", (), msgspec.NODEFAULT) or isinstance(value, msgspec.Struct)
    return "" if is_empty else f"`{json.dumps(value)}`"


def choices_of(field: msgspec.structs.FieldInfo, meaning: str) -> str:
    """A sentence with the values that a key may have, unless its meaning names them all."""
    choices = [f"`{part}`" for part in parts_of(field.type) if isinstance(part, str)]
    return "" if all(choice in meaning for choice in choices) else f" The choices are {', '.join(choices)}."
