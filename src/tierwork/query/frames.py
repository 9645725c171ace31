"""Results as Polars frames."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from tierwork.index.columns import TextColumn
from tierwork.query.results import Counts, Ids, Joined, Result


def frame_of(results: Mapping[str, Result]) -> pl.DataFrame:
    """The columns of a result as a frame."""
    return pl.DataFrame({name: _series(result) for name, result in results.items()})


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
    keys = [key.str.normalize("NFC") if key.dtype == pl.String else key for key in keys]
    names = [key.name for key in keys]
    groups = pl.DataFrame([*keys, frame["duration"]]).group_by(names)
    counts = groups.agg(
        pl.len().alias("count"), *(value.alias(f"duration_{name}") for name, value in statistics.items())
    )
    counts = counts.sort(["count", *names], descending=[True, *[False] * len(by)], nulls_last=True)
    return counts.rename(dict(zip(names, by, strict=True)))


def _series(result: Result) -> pl.Series:
    """Turn one column of a result into a Polars series."""
    match result:
        case TextColumn(codes, values):
            places = np.where(codes < 0, len(values), codes.astype(np.int64))
            return pl.Series([*values, None], dtype=pl.String).gather(places)
        case Joined(texts, owners, separator):
            frame = pl.DataFrame({"owner": owners, "text": _series(texts)}).set_sorted("owner")
            text = pl.when(pl.col("text").count() > 0).then(pl.col("text").fill_null("").str.join(separator))
            return frame.group_by("owner", maintain_order=True).agg(text)["text"]
        case Ids(recordings, layers, first, last):
            frame = pl.DataFrame({"recording": _series(recordings), "first": first, "last": last})
            until = pl.when(pl.col("last") > pl.col("first")).then(pl.format("-{}", "last")).otherwise(pl.lit(""))
            tier = _series(layers.map(lambda name: f":{name}:"))
            parts = ["recording", pl.lit(tier), "first", *([until] if (last > first).any() else [])]
            return frame.select(pl.concat_str(parts)).to_series()
        case Counts(numbers):
            return pl.Series(numbers, nan_to_null=True).cast(pl.Int64)
    return pl.Series(result, nan_to_null=True)
