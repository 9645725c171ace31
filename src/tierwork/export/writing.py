"""Writing the planned recordings, except those that an interrupted export has written in just the same way."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from tierwork.base.errors import ReadError
from tierwork.base.parallel import map_each
from tierwork.base.stamp import file_stamp
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.export.job import Job, WrittenFiles
from tierwork.export.options import Options
from tierwork.export.plan import ExportPlan, Reason
from tierwork.export.selection import left_out
from tierwork.export.stage import Stage
from tierwork.export.target import Target
from tierwork.model.loss import total


def write_all(
    plans: Sequence[ExportPlan], target: Target, layout: Layout, options: Options, stage: Stage, jobs: int
) -> tuple[list[WrittenFiles], int]:
    """Write each plan's files. Returns what was written for each, and how many recordings were there already.

    The plans are updated with what turned out to be damaged or silent.
    """
    key_of = partial(_resume_key, _digest((version("tierwork"), target.name, options, layout, stage.home)))
    written_by_position = stage.resume(map(key_of, plans))
    resumed, todo = (
        len(written_by_position),
        [position for position in range(len(plans)) if position not in written_by_position],
    )
    work = partial(_write_recording, target.write, layout, options, stage.folder, key_of)
    results = map_each(work, [plans[position] for position in todo], jobs=jobs, doing="Exporting")
    for position, (key, written) in zip(todo, results, strict=True):
        stage.note(key, written)
        written_by_position[position] = written
    for position, plan in enumerate(plans):
        _update_plan(plan, written_by_position[position])
    return [written_by_position[position] for position in range(len(plans))], resumed


def _resume_key(common: str, plan: ExportPlan) -> str:
    """A digest that changes with anything that a recording's exported files depend on."""
    facts: list[object] = [common, plan]
    for path, _ in (*plan.recording.annotations, *plan.recording.overlays, *plan.recording.signals):
        facts += file_stamp(path)
    return _digest(facts)


def _digest(facts: object) -> str:
    return blake2b(ascii(facts).encode(), digest_size=16).hexdigest()


def _write_recording(
    write: Callable[[Job], None],
    layout: Layout,
    options: Options,
    folder: Path,
    key_of: Callable[[ExportPlan], str],
    plan: ExportPlan,
) -> tuple[str, WrittenFiles]:
    """Write one recording with the target's `write`. Returns its key for the journal, and what was written."""
    key = key_of(plan)  # Before the files are read, so that a change meanwhile makes the result stale.
    job = Job(RecordingReader(plan.recording, layout), plan, options, folder)
    written = job.piece
    try:
        write(job)
    except ReadError as error:
        written.findings.append(error.finding)
        written.lost = [segment.name for segment in plan.kept]
    if len(written.lost) == len(plan.kept):
        job.discard_files()
    written.files = {name: os.path.getsize(os.path.join(folder, name)) for name in written.files}
    written.losses = total(written.losses)
    return key, written


def _update_plan(plan: ExportPlan, written: WrittenFiles) -> None:
    """Bring a plan into line with what was written: drop lost segments, and shorten those past the audio's end."""
    plan.losses += written.losses
    plan.findings += written.findings
    lost, silent = set(written.lost), set(written.silent)
    for position, segment in enumerate(plan.segments):
        if segment.name in silent:
            plan.segments[position] = replace(segment, dropped=Reason.SILENT)
        elif segment.name in lost:
            plan.segments[position] = replace(segment, dropped=Reason.DAMAGED, fault="its audio is damaged")
            if segment.text:
                plan.findings.append(left_out(plan.segments[position]))
        elif not segment.dropped and written.cut_at is not None and segment.end > written.cut_at:
            plan.segments[position], plan.rest = replace(segment, end=written.cut_at), Reason.DAMAGED
