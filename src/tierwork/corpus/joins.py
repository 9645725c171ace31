"""Giving speakers and recordings the rows that tables have about them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath

from tierwork.base.findings import Finding, Rule
from tierwork.base.words import count
from tierwork.corpus.group import Group
from tierwork.corpus.layout import Join, Tables
from tierwork.corpus.template import fold
from tierwork.model.reference import Table

ROWS_DISAGREE = Rule(
    "JOIN001",
    "rows-disagree",
    "warning",
    "Two rows describe one speaker or recording differently. The first is used. Remove or correct the other.",
)
NOTHING_JOINS = Rule(
    "JOIN002",
    "table-joins-nothing",
    "warning",
    "No row of the table names a speaker or recording of the corpus, so the table adds nothing. "
    "Spell the ids as `tierwork info` shows them.",
)

_SEXES = {
    **dict.fromkeys(["f", "w", "female", "woman", "weiblich", "frau", "žena"], "female"),
    **dict.fromkeys(["m", "male", "man", "männlich", "mann", "muž"], "male"),
}
_ID_COLUMNS = ("speaker", "speaker_id", "speaker id", "speakerid", "spk", "id", "participant", "subject")

Row = tuple[Mapping[str, str], str | None, int | None]
"""A row's cells, file and line."""


class Rows:
    """The rows of some tables, by what their id column says."""

    def __init__(self, tables: Iterable[Table], join: Join, findings: list[Finding]) -> None:
        self.join = join
        self._on = re.compile(join.on, re.IGNORECASE) if join.on else None
        self._rows: dict[str, Row] = {}
        self._loose: dict[str, set[str]] = {}
        for table in tables:
            for row, line in zip(table.rows, table.lines, strict=True):
                if key := self._key(row.get(join.column, "")):
                    self._loose.setdefault(key.lstrip("0"), set()).add(key)
                    first, path, first_line = self._rows.setdefault(key, (row, table.source, line))
                    if first != row:
                        message = f"{row[join.column]} is described differently at {path}:{first_line}"
                        findings.append(ROWS_DISAGREE.finding(message, table.source, line))

    def _key(self, value: str) -> str:
        if self._on is None:
            return fold(value)
        return fold(found[0]) if (found := self._on.search(value)) else ""

    def about(self, value: str | None) -> Row | None:
        key = self._key(value or "")
        if key and key not in self._rows:
            # A spreadsheet drops leading zeros.
            alike = self._loose.get(key.lstrip("0"), ())
            key = next(iter(alike)) if len(alike) == 1 else key
        return self._rows.get(key)

    def cells(self, row: Row) -> dict[str, str]:
        return {name: value for name, value in row[0].items() if name != self.join.column}

    def unused(self, values: list[str | None], what: str) -> list[Finding]:
        """A warning, if the rows describe none of these."""
        if not self._rows or not values or any(map(self.about, values)):
            return []
        row, path, line = next(iter(self._rows.values()))
        ids = f"it has ids like {row[self.join.column]!r}, the corpus like {values[0]!r}"
        return [NOTHING_JOINS.finding(f"it describes none of {count(len(values), what)}: {ids}", path, line)]


def describe_recordings(groups: Iterable[Group], kind: Tables, rows: Rows) -> list[Finding]:
    """Give each recording its row's cells, as attributes or as the text of a tier."""
    values = []
    for group in groups:
        values.append(group.id if rows.join.attribute == "id" else group.attrs.get(rows.join.attribute))
        if row := rows.about(values[-1]):
            for name, value in rows.cells(row).items():
                if name in kind.tiers:
                    group.texts[name] = (value, row[1], row[2])
                else:
                    group.attrs.setdefault(name, value)
    # One turn or one sentence without a row is common, and says nothing about the table.
    return rows.unused(values, "recording") if len(values) > 3 else []


def by_nearest(groups: Iterable[Group], tables: Iterable[Table]) -> Iterator[tuple[list[Group], list[Table]]]:
    """Recordings with the tables that are about them: a table's are in the nearest folder above it that has any."""
    by_folder: dict[str, list[Group]] = {}
    for group in groups:
        by_folder.setdefault(os.path.dirname(group.path or ""), []).append(group)
    above = {folder: (PurePath(folder), *PurePath(folder).parents) for folder in by_folder}
    inhabited = {folder for folders in above.values() for folder in folders}
    homes: dict[PurePath | None, list[Table]] = {}
    for table in tables:
        home = next((folder for folder in PurePath(table.source or "").parents if folder in inhabited), None)
        homes.setdefault(home, []).append(table)
    for folder, its_groups in by_folder.items():
        yield its_groups, next((homes[home] for home in above[folder] if home in homes), [])


def id_column(table: Table) -> str:
    """The column of a user's speaker table that names the speaker."""
    return next((name for name in _ID_COLUMNS if name in table.columns), table.columns[0])


def with_sex(attrs: Mapping[str, str]) -> dict[str, str]:
    """A speaker's attributes, with `sex` as `female` or `male` where they tell it in any usual way.

    >>> with_sex({"gender": "W"})
    {'gender': 'W', 'sex': 'female'}
    """
    stated = (attrs.get(name, "").lower() for name in ("sex", "gender", "spkrtype"))
    sex = next((_SEXES[value] for value in stated if value in _SEXES), None)
    return {**attrs, "sex": sex} if sex else dict(attrs)
