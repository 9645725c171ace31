"""Results as Polars frames."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from tierwork.base.errors import UsageError
from tierwork.corpus.index.columns import Column, Rows, Text, spread
from tierwork.corpus.index.gather import TIMINGS
from tierwork.query.catalogue import Catalogue
from tierwork.query.spans import Spans
from tierwork.query.syntax import PREFIXES

COLUMNS = ("id", "recording", "speaker", "tier", "label", "start", "end", "timing", "duration")

_NEIGHBOUR = re.compile(r"(previous|next)([1-9]\d?)?")
_CONTEXT = 4


def frame_of(catalogue: Catalogue, spans: Spans, more: Iterable[str] = ()) -> pl.DataFrame:
    """One row for each span: the usual columns, and then `more`."""
    layer, first, last = spans.view.layer, spans.first, spans.last
    ids = Text(layer.recording, [group.id for group in catalogue.index.groups])
    position = np.zeros(len(spans), np.int64)
    position[spans.found] = first[spans.found] - layer.first_rows[layer.recording[first[spans.found]]] + 1
    frame = pl.DataFrame(
        {
            "recording": _at(ids, first),
            "speaker": _at(layer.speaker, first),
            "label": _joined(spans.view.labels, spans, "->"),
            "start": _at(layer.start, first),
            "end": _at(layer.end, last),
            "at_start": _at(layer.timing, first),
            "at_end": _at(layer.timing, last),
            "position": position,
            "final": position + last - first,
        }
    )
    rank = pl.max_horizontal("at_start", "at_end")
    until = pl.when(pl.col("final") > pl.col("position")).then(pl.format("-{}", "final")).otherwise(pl.lit(""))
    frame = frame.with_columns(
        id=pl.concat_str("recording", pl.lit(f":{layer.name}:"), "position", until),
        tier=pl.when(pl.col("recording").is_not_null()).then(pl.lit(spans.view.name)),
        timing=pl.lit(pl.Series(TIMINGS)).gather(rank),
        duration=pl.when(rank < TIMINGS.index("bounded")).then((pl.col("end") - pl.col("start")).round(9)),
    )
    added = (column_of(catalogue, spans, name).alias(name) for name in dict.fromkeys(more) if name not in COLUMNS)
    return frame.select(COLUMNS).with_columns(added)


def column_of(catalogue: Catalogue, spans: Spans, name: str) -> pl.Series:
    """A property, a neighbour (`previous`, `next2`), context (`before`, `after`), or the labels on another tier.

    A tier's name and a full stop before any of these reads it there: `words.next`, `words.item.duration`.
    """
    if name.startswith(PREFIXES):
        column = catalogue.property(spans.view, name)
        if isinstance(column, Text):
            return _joined(column, spans, "->") if name.startswith("item.") else _at(column, spans.first)
        return frame_of(catalogue, spans)[name.removeprefix("item.")]
    if neighbour := _NEIGHBOUR.fullmatch(name):
        steps, forwards = int(neighbour[2] or 1), neighbour[1] == "next"
        return _at(spans.view.labels, spans.shifted(steps if forwards else -steps, 1, from_end=forwards).first)
    if name in ("before", "after"):
        return _joined(spans.view.labels, _context(spans, forwards=name == "after"), " ")
    try:
        view, rest = catalogue.view(name), ""
    except UsageError:
        tier, _, rest = name.partition(".")
        view = catalogue.view(tier)
    there = spans.moved_to(view, catalogue.dominance, collapse=True)
    return column_of(catalogue, there, rest) if rest else _joined(view.labels, there, " ")


def counted(frame: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """For each distinct value of the columns, the number of rows and their durations' statistics; commonest first."""
    duration = pl.col("duration")
    statistics = {
        "mean": duration.mean(),
        "sd": duration.std(),
        "min": duration.min(),
        "median": duration.median(),
        "max": duration.max(),
        "total": pl.when(duration.count() > 0).then(duration.sum()),
    }
    # Columns go by position, since Polars reads some names, such as `^.*$`, as patterns.
    keys = [frame.get_column(name).alias(str(n)) for n, name in enumerate(by)]
    names = [key.name for key in keys]
    groups = pl.DataFrame([*keys, frame["duration"]]).group_by(names)
    counts = groups.agg(
        pl.len().alias("count"), *(value.alias(f"duration_{name}") for name, value in statistics.items())
    )
    counts = counts.sort(["count", *names], descending=[True, *[False] * len(by)], nulls_last=True)
    return counts.rename(dict(zip(names, by, strict=True)))


def _context(spans: Spans, *, forwards: bool) -> Spans:
    first = last = np.full(len(spans), -1)
    for length in range(1, _CONTEXT + 1):
        wider = spans.shifted(1 if forwards else -length, length, from_end=forwards)
        first, last = np.where(wider.found, wider.first, first), np.where(wider.found, wider.last, last)
    return Spans(spans.view, first, last)


def _at(column: Column, rows: Rows) -> pl.Series:
    """A column's values in these rows; null for the row -1."""
    data = column.codes if isinstance(column, Text) else column
    taken = data[rows] if len(data) else np.zeros(len(rows), data.dtype)
    if isinstance(column, Text):
        absent = len(column.values)
        codes = np.where((rows < 0) | (taken < 0), absent, taken.astype(np.int64))
        return pl.Series([*column.values, None], dtype=pl.String).gather(codes)
    return pl.Series(taken, nan_to_null=True).scatter(np.flatnonzero(rows < 0), None)


def _joined(column: Text, spans: Spans, separator: str) -> pl.Series:
    if np.array_equal(spans.first, spans.last):
        return _at(column, spans.first)
    owners, rows = spread(spans.first, spans.last + 1)
    frame = pl.DataFrame({"owner": owners, "text": _at(column, rows)})
    text = pl.when(pl.col("text").count() > 0).then(pl.col("text").fill_null("").str.join(separator))
    return frame.set_sorted("owner").group_by("owner", maintain_order=True).agg(text)["text"]
