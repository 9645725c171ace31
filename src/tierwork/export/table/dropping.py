"""Marking the segments that are not to be exported, each with its reason."""

from dataclasses import replace

import polars as pl

from tierwork.base.bulk.blocks import in_blocks
from tierwork.export.cutting.windows import pack_into_windows
from tierwork.export.selection import Selection, in_split, left_out
from tierwork.export.table.columns import columns_of
from tierwork.export.table.plan import Reason
from tierwork.export.table.plans import IS_KEPT, REASON, SECONDS, PlanTable, as_frame, segments_in

_UNWANTED = (Reason.QUERY, Reason.SPEAKER, Reason.ATTRIBUTE)


def select(table: PlanTable, selection: Selection, *, whole: bool) -> None:
    """Give each segment that is not to be exported its reason, and make the windows.

    A recording that is wholly unwanted also loses its findings and losses.
    """
    options, has_text = selection.filters, pl.col("text") != ""
    reasons = table.segments.select(
        "plan",
        reason=pl.coalesce(
            _if(~pl.col("hit"), Reason.QUERY),
            _failed_filters(table, selection, whole=whole),
            pl.when(pl.col("dropped").is_in([Reason.UNUSABLE, Reason.DISAGREEING])).then("dropped"),
            _if(pl.col("fault").is_not_null(), Reason.DAMAGED),
            _if(pl.col("unclear") & (~has_text | (options.unclear == "drop")), Reason.UNCLEAR),
            _if(~has_text & (not whole), Reason.BETWEEN),
        ),
    )
    _forget_unwanted(table, reasons)
    table.segments = table.segments.with_columns(dropped=pl.coalesce(reasons["reason"], "dropped"))
    damaged = table.segments.filter(pl.col("dropped") == Reason.DAMAGED, has_text)
    for plan, segment in zip(damaged["plan"], segments_in(damaged), strict=True):
        table.note("findings", plan, [left_out(segment)])
    if options.window:
        _make_windows(table, options.window)
    too_short = _if(IS_KEPT & SECONDS.lt(options.min_duration or 0), Reason.TOO_SHORT)
    too_long = _if(IS_KEPT & SECONDS.gt(options.max_duration or float("inf")), Reason.TOO_LONG)
    table.segments = table.segments.with_columns(pl.coalesce("dropped", too_short, too_long))


def _if(condition: pl.Expr, reason: Reason) -> pl.Expr:
    return pl.when(condition).then(pl.lit(reason, REASON))


def _failed_filters(table: PlanTable, selection: Selection, *, whole: bool) -> pl.Series:
    """For each segment, the filter on speakers or attributes that keeps it out, or null."""
    filters, failed = selection.filters, []
    for corpus, is_own in table.by_corpus():
        # Whole recordings cannot leave out the speakers whom a subset has not chosen.
        own = selection if whole else replace(selection, subset=corpus.opened.chosen_speakers)
        plans = table.segments.select("plan").filter(is_own)["plan"]
        if not (filters.speaker or filters.attribute or own.subset.keys):
            failed.append(pl.Series(dtype=REASON).clear(len(plans)))
            continue
        verdicts = [
            own.failed_filter(
                in_split(plan.recording, segment.split) if filters.attribute else plan.recording,
                plan.speakers if whole else [segment.speaker or ""],
            )
            for plan in table.plans(plans.unique().sort())
            for segment in plan.segments
        ]
        failed.append(pl.Series(verdicts, dtype=REASON))
    return pl.concat(failed)


def _forget_unwanted(table: PlanTable, reasons: pl.DataFrame) -> None:
    """Count all of a recording that was not asked for under that reason. Its faults are none of this export's."""
    is_unwanted = pl.col("reason").is_in(_UNWANTED).fill_null(False)
    if not reasons.select(is_unwanted.any()).item():
        return
    unwanted = reasons.filter(is_unwanted.all().over("plan")).unique("plan", keep="first")
    reason = table.recordings.select("plan").join(unwanted, on="plan", how="left", maintain_order="left")["reason"]
    table.recordings = table.recordings.with_columns(rest=pl.coalesce(reason, "rest"))
    for name in ("nontrans", "findings", "losses"):
        table.notes[name] = {plan: note for plan, note in table.notes[name].items() if reason[plan] is None}


def _make_windows(table: PlanTable, seconds: float) -> None:
    """Pack each recording's segments into windows of at most so many seconds."""
    frames, first = [], 0
    for plans in in_blocks(table.plans()):
        for number, plan in enumerate(plans, first):
            known = len(plan.losses)
            plan.segments = pack_into_windows(plan, seconds)
            table.note("losses", number, (loss for loss in plan.losses[known:] if loss.count))
        frames.append(as_frame(columns_of(plans).segments, first))
        first += len(plans)
    table.segments = pl.concat(frames, rechunk=True)
