"""Reading and writing a table in the form that a layout gives it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.formats.tables.prompts import read_prompts
from tierwork.formats.tables.timit_doc import read_speakers
from tierwork.formats.tables.wordlist import read_list
from tierwork.formats.tables.xml_rows import read_records
from tierwork.model.reference import Table

if TYPE_CHECKING:
    from tierwork.formats.tables.writer import BytesAndLosses


class TableForm(Protocol):
    """The part of a layout's `[[tables]]` that describes the file."""

    @property
    def form(self) -> str: ...
    @property
    def columns(self) -> Sequence[str]: ...
    @property
    def separator(self) -> str | None: ...
    @property
    def free(self) -> str | None: ...
    @property
    def required(self) -> int | None: ...
    @property
    def key(self) -> str | None: ...


def read_as(kind: TableForm, source: Source) -> Table:
    """Read a table with the reader for its form."""
    if kind.form == "xml":
        return read_records(source)
    if kind.form == "timit":
        return read_speakers(source)
    if kind.form == "prompts":
        return read_prompts(source, kind.columns)
    if kind.form == "list":
        return read_list(source, columns=kind.columns)
    return read_table(source, **_shape(kind))


def write_as(kind: TableForm, table: Table, *, encoding: str | None = None, name: str = "") -> "BytesAndLosses":
    """The file that `read_as` reads, and what it could not hold.

    XML is always UTF-8, as it declares. Prompts are in TIMIT's form if the file's `name` ends in `.txt`.
    """
    from tierwork.formats.tables.writer import write_list, write_prompts, write_records, write_speakers, write_table

    if kind.form == "timit":
        return write_speakers(table, encoding=encoding)
    if kind.form == "prompts":
        return write_prompts(table, columns=kind.columns, festival=not name.lower().endswith(".txt"), encoding=encoding)
    if kind.form == "xml":
        return write_records(table)
    if kind.form == "list":
        return write_list(table, columns=kind.columns, encoding=encoding)
    return write_table(table, **_shape(kind), encoding=encoding)


def _shape(kind: TableForm) -> dict[str, Any]:
    key = re.compile(kind.key, re.IGNORECASE) if kind.key else None
    return {name: getattr(kind, name) for name in ("columns", "separator", "free", "required")} | {"key": key}
