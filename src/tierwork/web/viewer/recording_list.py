"""The list of recordings, sorted and filtered here so that a page holds only the rows that it shows."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from tierwork.base.errors import unknown
from tierwork.base.json_values import Json
from tierwork.base.names import fold
from tierwork.corpus.opened import OpenedCorpus
from tierwork.web.viewer.overview import Overview

_ATTRIBUTES = 4
_LONGEST_ATTRIBUTE = 16


class RecordingList:
    """A row for each recording. Without an overview, it has what the files' names and the corpus's tables say."""

    def __init__(self, corpus: OpenedCorpus, overview: Overview | None) -> None:
        recordings = corpus.by_position()
        self._columns: dict[str, list[Any]] = {"id": [recording.id for recording in recordings]}
        # A speaker who is only guessed from a folder may give way to those that the annotation names.
        stated = [
            None if recording.id in corpus.guessed_speakers else recording.attrs.get("speaker")
            for recording in recordings
        ]
        speakers = overview.speakers if overview else stated
        if any(speakers):
            self._columns["speaker"] = speakers
        for name in dict.fromkeys(name for recording in recordings for name in recording.attrs):
            values = [recording.attrs.get(name) for recording in recordings]
            is_taken = name in (*self._columns, "speaker", "seconds", "text")
            if not is_taken and len(self._columns) <= _ATTRIBUTES and _is_worth_a_column(values):
                self._columns[name] = values
        if overview:
            self._columns |= {"seconds": overview.seconds, "text": overview.texts}
        self._texts: list[str] = []
        self._order: Callable[[str, str, bool], list[int]] = lru_cache(4)(self._arrange)

    def rows(self, filter: str, sort: str, descending: bool, first: int, size: int) -> Json:
        """Some rows of those that hold every word of `filter`. `speaker=1001` asks for one value of one column.

        `first` is the position of the first row to give.
        """
        order = self._order(filter, sort, descending)
        rows = [{name: column[n] for name, column in self._columns.items()} for n in order[first : first + size]]
        return {"columns": list(self._columns), "total": len(order), "rows": rows}

    def _arrange(self, filter: str, sort: str, descending: bool) -> list[int]:
        """The numbers of the rows that match the filter, sorted, with those that lack a value last."""
        if sort not in self._columns:
            raise unknown("column", sort, self._columns)
        keys, rows = self._columns[sort], self._matching(filter)
        known = sorted((n for n in rows if keys[n] is not None), key=lambda n: _sort_key(keys[n]), reverse=descending)
        return known + [n for n in rows if keys[n] is None]

    def _matching(self, filter: str) -> list[int]:
        """The numbers of the rows that hold every word of the filter, or the value that `column=value` asks for."""
        name, equals, wanted = (fold(part.strip()) for part in filter.partition("="))
        if equals and (column := self._columns.get(name)) and name != "seconds":
            return [n for n, value in enumerate(column) if value and f", {wanted}, " in f", {fold(value)}, "]
        rows = list(range(len(self._columns["id"])))
        for word in fold(filter).split():
            columns = (column for name, column in self._columns.items() if name != "seconds")
            self._texts = self._texts or [fold("\n".join(v or "" for v in row)) for row in zip(*columns, strict=True)]
            rows = [n for n in rows if word in self._texts[n]]
        return rows


def _is_worth_a_column(values: list[str | None]) -> bool:
    """Whether an attribute is short enough for a column, and sorts the recordings into groups."""
    distinct = set(values)
    return 1 < len(distinct) < len(values) and all(len(value or "") <= _LONGEST_ATTRIBUTE for value in distinct)


def _sort_key(value: str | float) -> tuple[bool, float | str]:
    """The sort key of a value. Whole numbers go by size, before any text."""
    if isinstance(value, str) and not value.isdecimal():
        return True, value.casefold()
    return False, float(value)
