"""Accounting for every instant of the recordings."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from tierwork.export.splits import in_order
from tierwork.export.table.plan import Reason
from tierwork.export.table.plans import IS_KEPT, PlanTable, as_frame, rows_of
from tierwork.model.report import Ledger

_FATES: tuple[Reason | None, ...] = (None, *Reason)
"""What can become of an instant. None means that it is exported, which comes before any reason to be dropped."""
_PLANS_AT_A_TIME = 100_000

_Frames = Counter[tuple[str | None, int]]
"""Frames of audio, by what they count for and by their rate."""


def ledger_of(table: PlanTable, which: pl.Expr | bool = True) -> Ledger:
    """Count the milliseconds that were exported, by split, and those that were dropped, by reason."""
    recordings = table.recordings.select("plan", "rate", "frames", "rest").filter(which)
    measured = recordings.filter(pl.col("rate") > 0)
    segments = table.segments.select("plan", "start", "end", "dropped", "split", "training")
    stretches = [(plan, *span) for plan, spans in sorted(table.notes["nontrans"].items()) for span in spans]
    nontrans = as_frame({name: [each[at] for each in stretches] for at, name in enumerate(("plan", "start", "end"))})
    by_fate: _Frames = Counter()
    by_split: _Frames = Counter()
    for part in measured.iter_slices(_PLANS_AT_A_TIME):
        own = _in_frames(rows_of(segments, part["plan"]), table)
        spans = [
            own,
            _in_frames(rows_of(nontrans, part["plan"]), table).with_columns(
                dropped=pl.lit(Reason.NOT_TRANSCRIBED, own["dropped"].dtype)
            ),
            part.select("plan", "rate", first=pl.lit(0, pl.Int64), last="frames", dropped="rest"),
        ]
        by_fate += _by_fate(pl.concat(each.select("plan", "rate", "first", "last", "dropped") for each in spans))
        kept = own.filter(IS_KEPT).group_by("split", "rate").agg((pl.col("last") - pl.col("first")).sum())
        by_split.update({(split, rate): frames for split, rate, frames in kept.iter_rows()})

    exported, *by_reason = _milliseconds(by_fate, _FATES)
    dropped = sorted(zip(Reason, by_reason, strict=True), key=lambda pair: -pair[1])
    used = [split for split in in_order(segments.filter(IS_KEPT, which)) if split and split in dict(by_split.keys())]
    by_rate = measured.group_by("rate").agg(pl.col("frames").sum())
    return Ledger(
        round(sum(Fraction(1000 * frames, rate) for rate, frames in by_rate.iter_rows())),
        exported,
        {reason.value: amount for reason, amount in dropped if amount},
        dict(zip(used, _milliseconds(by_split, used), strict=True)),
        len(recordings) - len(measured),
    )


def _milliseconds(frames: _Frames, keys: Sequence[str | None]) -> list[int]:
    """The milliseconds under each key, from frames by key and rate. The running total is rounded, to keep the sum."""
    exact = (sum(Fraction(1000 * n, rate) for (its, rate), n in frames.items() if its == key) for key in keys)
    return [after - before for before, after in pairwise(map(round, accumulate(exact, initial=Fraction())))]


def _in_frames(spans: pl.DataFrame, table: PlanTable) -> pl.DataFrame:
    """Spans with their recording's `rate`, and with their times as its `first` and `last` frames."""
    first, last = ((pl.col(name) * pl.col("rate")).round().cast(pl.Int64) for name in ("start", "end"))
    return spans.with_columns(table.of_recordings("rate", spans)).with_columns(first=first, last=last)


def _by_fate(spans: pl.DataFrame) -> _Frames:
    """Cut the recordings at the edges of all spans, and count each stretch under the first fate that covers it."""
    rank = (pl.col("dropped").to_physical().cast(pl.Int8) + 1).fill_null(0)
    edges = pl.concat(
        spans.select("plan", "rate", frame=name, rank=rank, step=pl.lit(step, pl.Int8))
        for name, step in (("first", 1), ("last", -1))
    ).sort("plan", "frame")
    ranks, steps, rates = (edges[name].to_numpy() for name in ("rank", "step", "rate"))
    # After a recording's last edge no span is open, so the step back to the next one's first counts for nothing.
    lengths = np.diff(edges["frame"].to_numpy(), append=0)
    counted: _Frames = Counter()
    for present in np.unique(ranks):
        is_covered = np.cumsum(steps * (ranks == present), dtype=np.int32) > 0
        for rate in np.unique(rates[is_covered]).tolist():
            counted[_FATES[present], rate] += int(lengths[is_covered & (rates == rate)].sum())
        lengths[is_covered] = 0
    return counted
