"""Steps on Polars columns that are decided in Python, once for each distinct value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from tierwork.base.names import fold

REPEATED = pl.Categorical()
"""The type of a column of text in which few values differ, such as speakers' ids. A row takes four bytes."""


def frame_of(columns: Mapping[str, Sequence[Any]], types: Mapping[str, Any]) -> pl.DataFrame:
    """A frame with these columns. Half a surrogate pair, which a file's name may hold, becomes U+FFFD."""
    series = []
    for name, values in columns.items():
        try:
            series.append(pl.Series(name, values, types[name]))
        except UnicodeEncodeError:
            whole = [text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in values]
            series.append(pl.Series(name, whole, types[name]))
    return pl.DataFrame(series)


def distinct(column: pl.Series) -> list[Any]:
    """The values of a column without nulls and repeats, in the order in which they first occur."""
    return column.unique(maintain_order=True).drop_nulls().to_list()


def mapped(column: pl.Series, change: Callable[[str], str | None]) -> pl.Series:
    """A column of text with each value changed. Nulls stay."""
    old = column.unique().drop_nulls()
    changes = {value: new for value in old if (new := change(value)) != value}
    if not changes:
        return column
    text = column.cast(pl.String)
    return text.replace(
        pl.Series(list(changes), dtype=pl.String), pl.Series(list(changes.values()), dtype=pl.String)
    ).cast(column.dtype)


def mapped_where(column: pl.Series, sign: str, change: Callable[[str], str]) -> pl.Series:
    """A column of text, with the values changed in which the regular expression `sign` finds something."""
    concerned = column.cast(pl.String).str.contains(sign).arg_true()
    if concerned.is_empty():
        return column
    return (
        column.cast(pl.String)
        .scatter(concerned, mapped(column.gather(concerned).cast(pl.String), change))
        .cast(column.dtype)
    )


def looked_up(ordered: pl.DataFrame, by: str, values: pl.Series) -> pl.DataFrame:
    """For each value, the row that has it in the column `by`, or nulls. The frame is sorted by that column.

    Unlike a join, this takes no longer for a large frame.
    """
    if ordered.is_empty():
        return ordered.clear(len(values))
    rows = ordered[ordered[by].search_sorted(values.fill_null("")).clip(upper_bound=len(ordered) - 1)]
    return rows.select(pl.when(pl.col(by) == values).then(pl.all()))


def folded(column: pl.Series) -> pl.Series:
    """A column of names as `fold` gives them."""
    is_ascii = column.str.len_bytes() == column.str.len_chars()
    if is_ascii.all():
        return column.str.to_lowercase()
    return pl.Series(column.name, [name and fold(name) for name in column], pl.String)
