"""Writing the planned recordings, except those that an interrupted export has written in just the same way."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl

from tierwork.base.bulk.frames import REPEATED
from tierwork.base.errors import ReadError
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.export.job import Job, WrittenFiles
from tierwork.export.options import Options
from tierwork.export.selection import left_out
from tierwork.export.stage import Stage, resume_key
from tierwork.export.table.plan import ExportPlan, Reason
from tierwork.export.table.plans import IS_KEPT, REASON, PlanTable, segments_in
from tierwork.export.target import Target
from tierwork.model.loss import total


def write_all(table: PlanTable, target: Target, options: Options, stage: Stage, jobs: int) -> int:
    """Write the files of each plan that keeps something, unless its `original` audio serves.

    Returns how many recordings were there already. The table is updated with what turned out damaged or silent, and
    its recordings get the `written_rate` and `written_frames` of their whole audio.
    """
    layouts = {corpus.name: corpus.opened.layout for corpus in table.corpora}
    common = resume_key((version("tierwork"), target.name, options, layouts, stage.home))
    write = partial(_write_recording, target.write, layouts, options, stage.folder)
    chosen = table.kept(pl.col("plan").unique().sort())
    numbers = chosen["plan"].filter(table.of_recordings("original", chosen).is_null())
    results, resumed = stage.write_each(write, table.plans(numbers), partial(_key_of, common), WrittenFiles, jobs)

    rates, frames = (table.recordings[name].to_numpy(writable=True) for name in ("rate", "frames"))
    ends = np.full(len(rates), np.inf)
    lost: list[str] = []
    silent: list[str] = []
    for number, written in zip(numbers, results, strict=True):
        rates[number], frames[number] = written.rate, written.frames
        ends[number] = np.inf if written.cut_at is None else written.cut_at
        table.note("losses", number, written.losses)
        table.note("findings", number, written.findings)
        lost += written.lost
        silent += written.silent
    table.recordings = table.recordings.with_columns(written_rate=pl.Series(rates), written_frames=pl.Series(frames))
    _drop_lost(table, lost, silent)
    _shorten(table, pl.Series(ends))
    return resumed


def _key_of(common: str, plan: ExportPlan) -> str:
    """The key by which a resumed export tells whether a recording was already written in the same way."""
    return resume_key((common, plan), plan.recording)


def _write_recording(
    write: Callable[[Job], None], layouts: Mapping[str, Layout], options: Options, folder: Path, plan: ExportPlan
) -> tuple[WrittenFiles, list[str]]:
    """Write one recording with the target's `write`. Returns what was written, and the files' paths.

    A `ReadError` becomes a finding, and a recording whose segments are all lost keeps no files.
    """
    job = Job(RecordingReader(plan.recording, layouts[plan.corpus]), plan, options, folder)
    written = job.written
    try:
        write(job)
    except ReadError as error:
        written.findings.append(error.finding)
        written.lost = [segment.name for segment in plan.kept]
    if len(written.lost) == len(plan.kept):
        job.discard_files()
    written.losses = total(written.losses)
    return written, job.paths


def _drop_lost(table: PlanTable, lost: list[str], silent: list[str]) -> None:
    """Drop the segments of these names, which turned out to be damaged or silent."""
    if not lost:
        return
    is_silent = pl.col("name").is_in(silent)
    is_damaged = pl.col("name").is_in(lost) & ~is_silent
    dropped = (
        pl.when(is_silent).then(pl.lit(Reason.SILENT, REASON)).when(is_damaged).then(pl.lit(Reason.DAMAGED, REASON))
    )
    table.segments = table.segments.with_columns(
        dropped=dropped.otherwise("dropped"),
        fault=pl.when(is_damaged).then(pl.lit("its audio is damaged", REPEATED)).otherwise("fault"),
    )
    damaged = table.segments.filter(is_damaged, pl.col("text") != "")
    for number, segment in zip(damaged["plan"], segments_in(damaged), strict=True):
        table.note("findings", number, [left_out(segment)])


def _shorten(table: PlanTable, ends: pl.Series) -> None:
    """Shorten the segments that last beyond where their audio turned out to end. `ends` has that for each plan."""
    end = pl.lit(ends.gather(table.segments["plan"]))
    is_too_long = IS_KEPT & (pl.col("end") > end)
    plans = table.segments.select(pl.col("plan").filter(is_too_long))["plan"]
    if not plans.is_empty():
        table.segments = table.segments.with_columns(end=pl.when(is_too_long).then(end).otherwise("end"))
        rest = pl.when(pl.col("plan").is_in(plans.implode())).then(pl.lit(Reason.DAMAGED, REASON)).otherwise("rest")
        table.recordings = table.recordings.with_columns(rest=rest)
