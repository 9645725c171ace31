"""The rows from which an export's lists are written: each kept segment with all that is known of it, in columns."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tierwork.base.bulk.frames import mapped_where
from tierwork.corpus.records.items import ATTRIBUTE
from tierwork.corpus.speaker_channels import MIX
from tierwork.export.options import Options
from tierwork.export.table.columns import MIXED
from tierwork.export.table.plans import IS_KEPT, PlanTable
from tierwork.formats.writing.flat_rows import printable

_ROWS_AT_A_TIME = 50_000
_CONTROL = r"[\x00-\x1f\x{feff}]"


def kept_in_parts(table: PlanTable, split: str | None) -> Iterator[pl.DataFrame]:
    """Yield the kept segments of one split, or of all, in parts that each hold whole recordings.

    They have the further column `has_siblings`: whether their recording has segments on several channels.
    """
    segments, first = table.segments, 0
    while first < len(segments):
        last_plan = segments["plan"][min(first + _ROWS_AT_A_TIME, len(segments)) - 1]
        last = segments["plan"].search_sorted(last_plan, "right")
        part, channel = segments[first:last], pl.col("channel")
        has_siblings = part["channel"].n_unique() > 1 and (channel.min() != channel.max()).over("plan")
        part = part.with_columns(has_siblings=has_siblings).filter(IS_KEPT, split is None or pl.col("split") == split)
        if not part.is_empty():
            yield part
        first = last


def described(table: PlanTable, segments: pl.DataFrame) -> pl.DataFrame:
    """Segments with their recording's own id, its language, the language of its translation, and its corpus."""
    language, stated_corpus = (
        table.of_recordings(ATTRIBUTE + name, segments).cast(pl.String).fill_null("") for name in ("language", "corpus")
    )
    own_corpus = pl.Series([corpus.name for corpus in table.corpora]).gather(table.of_recordings("corpus", segments))
    return segments.with_columns(
        recording=as_printable(table.source_ids(segments)),
        language=as_printable(language),
        corpus=as_printable(stated_corpus.zip_with(stated_corpus != "", own_corpus)),
        translation_language=table.of_recordings("translated_into", segments).cast(pl.String),
    )


def with_whole_files(table: PlanTable, segments: pl.DataFrame, options: Options, home: str) -> pl.DataFrame:
    """Segments with the whole audio file of one channel that each lies in, as a list names it.

    The columns are the `file`'s id, its `path`, `rate`, `frames` and `seconds`, and the segment's times on its samples
    as `file_start` and `file_end`. `home` is the export's folder, with a slash at its end.
    """
    name, channel = pl.lit(table.of_recordings("name", segments)), pl.col("channel").cast(pl.String)
    file = pl.when("has_siblings").then(name + "+" + channel.replace(str(MIXED), MIX)).otherwise(name)
    written = ("" if options.relative else home) + "audio/" + file + f".{options.format}"
    rate, frames = (table.of_recordings(name, segments).to_numpy() for name in ("written_rate", "written_frames"))
    # NumPy divides exactly, where Polars may multiply by the reciprocal.
    start, end = (np.minimum(np.rint(segments[name].to_numpy() * rate), frames) / rate for name in ("start", "end"))
    numbers = {"rate": rate, "frames": frames, "seconds": frames / rate, "file_start": start, "file_end": end}
    return segments.with_columns(
        *(pl.Series(name, values) for name, values in numbers.items()),
        file=file,
        path=pl.coalesce(table.of_recordings("original", segments), written),
    )


def as_printable(texts: pl.Series) -> pl.Series:
    """A column of text without control characters."""
    return mapped_where(texts, _CONTROL, printable)
