"""The annotation formats, and reading and writing through them."""

import importlib
import os
import pkgutil
from functools import cache

from tierwork.base.errors import UsageError, unknown
from tierwork.base.findings import Rule, StrPath
from tierwork.formats import annotations
from tierwork.formats.format import Format, WriteOptions
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.loss import Loss, total

UNKNOWN_FORMAT = Rule(
    "FILE003",
    "unknown-format",
    "error",
    "The content is in no annotation format that tierwork reads, whatever the file's name says. "
    "The rest of the corpus opens without it.",
)

_APPLE_DOUBLE = b"\x00\x05\x16\x07"


@cache
def formats() -> dict[str, Format]:
    """Every format by name."""
    names = (f"{annotations.__name__}.{module.name}" for module in pkgutil.iter_modules(annotations.__path__))
    found: list[Format] = [importlib.import_module(name).FORMAT for name in names]
    return {format.name: format for format in sorted(found, key=lambda format: (format.vague, format.name))}


def named(name: str) -> Format:
    if name.lower() not in formats():
        raise unknown("annotation format", name, formats())
    return formats()[name.lower()]


def by_suffix(path: StrPath) -> list[Format]:
    """The formats whose files are usually named like this one."""
    name = os.fspath(path).lower().removesuffix(";1")
    return [format for suffixes, format in _suffixes() if name.endswith(suffixes)]


@cache
def _suffixes() -> list[tuple[tuple[str, ...], Format]]:
    return [(tuple(map(str.lower, format.suffixes)), format) for format in formats().values()]


def identify(source: Source) -> Format | None:
    """The format that the content is in."""
    likely = by_suffix(source.path)
    for format in likely:
        if not format.vague and format.sniff(source):
            return format
    others = (format for format in formats().values() if not format.vague and format not in likely)
    return next((f for f in (*others, *(f for f in likely if f.vague)) if f.sniff(source)), None)


def read_source(source: Source, format: str | None = None) -> list[Annotation]:
    """One annotation for each recording that the file describes. Raises `ReadError` if there is none."""
    if source.data.startswith(_APPLE_DOUBLE):
        raise source.error("this is a macOS side file (AppleDouble): it holds Finder details and no annotation")
    chosen = named(format) if format else identify(source)
    if chosen is None:
        if not source.head.strip():
            raise source.error("the file is empty")
        likely = " or ".join(format.title for format in by_suffix(source.path))
        message = f"it is named like {likely}, but does not start like it" if likely else "unknown kind of file"
        raise source.error(f"{message}; tierwork reads {', '.join(formats())}", 1, UNKNOWN_FORMAT)
    source.usual_encoding = chosen.encoding
    found = list(chosen.read(source))
    if not found:
        raise source.error(f"the file holds no {chosen.title} annotation")
    findings = source.findings
    for each in found:  # No one else has these yet, and copying them would take a twentieth of a small file's time.
        object.__setattr__(each, "source", source.path)
        object.__setattr__(each, "format", chosen.name)
        object.__setattr__(each, "findings", findings)
    return found


def writer_for(path: StrPath, name: str | None) -> Format:
    """The format to write: the one named, or else the one that the suffix stands for."""
    writable = [format.name for format in formats().values() if format.write]
    for format in [named(name)] if name else by_suffix(path):
        if format.write:
            return format
    what = f"the format {name}" if name else f"a file named {os.path.basename(path)!r}"
    raise UsageError(f"cannot write {what}; the formats that can be written are {', '.join(writable)}")


def to_bytes(annotation: Annotation, name: str, options: WriteOptions) -> tuple[bytes, list[Loss]]:
    """An annotation as a file of the named format, and what that could not hold."""
    write = named(name).write
    if write is None:
        raise UsageError(f"cannot write the format {name}")
    data, losses = write(annotation, options)
    return data, total(losses)
