"""The page of the Python API, from the docstrings of all that `tierwork` exports."""

import inspect
from collections.abc import Callable, Iterator
from functools import cached_property

from markdown import GENERATED, escaped, field_docstrings, from_docstring, table

import tierwork

HEAD = f"""\
# Python

These names are public, and keep working in later releases. [The guide](../guides/python.md) has examples.
{GENERATED}
"""


def page() -> str:
    """The functions, and then the classes, each in alphabetical order."""
    public = {name: getattr(tierwork, name) for name in sorted(tierwork.__all__, key=str.lower)}
    functions = [f"### {name}()\n\n{described(name, each)}" for name, each in public.items() if name.islower()]
    classes = ["\n".join(class_section(name, each)) for name, each in public.items() if not name.islower()]
    return "\n".join([HEAD, "## Functions\n", *functions, "## Classes\n", *classes])


def described(name: str, function: Callable[..., object]) -> str:
    """A function's signature, without its types, and its docstring."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return f"**`{name}{inspect.Signature(parameters)}`**\n\n{from_docstring(function.__doc__)}\n"


def class_section(name: str, kind: type) -> Iterator[str]:
    """A class's docstring, a table of its fields and properties, and its methods."""
    yield f"### {name}\n\n{from_docstring(kind.__doc__)}\n"
    bases = [base for base in reversed(kind.__mro__) if base.__module__.startswith("tierwork")]
    explained = field_docstrings(kind)
    fields = {key: explained.get(key, "") for base in bases for key in vars(base).get("__annotations__", ())}
    members = {key: getattr(kind, key) for base in bases for key in vars(base) if key[0] != "_" and key not in fields}
    fields |= {key: each.__doc__ for key, each in members.items() if isinstance(each, property | cached_property)}
    if plain := [f"`{key}`" for key, text in fields.items() if key[0] != "_" and not text]:
        yield f"It has {', '.join(plain)}.\n"
    if rows := [(f"`{key}`", escaped(text)) for key, text in fields.items() if key[0] != "_" and text]:
        yield table(("Attribute", "Meaning"), rows)
    yield from (
        described(f"{name}.{key}", each)
        for key, each in members.items()
        if inspect.isroutine(each) and key not in fields
    )
