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
    """The piece of each plan, and how many were there already. The plans are told what turned out to be damaged."""
    key_of = partial(_key, _digest((version("tierwork"), target.name, options, layout, stage.home)))
    pieces = stage.resume(map(key_of, plans))
    resumed, todo = len(pieces), [position for position in range(len(plans)) if position not in pieces]
    work = partial(_write, target.write, layout, options, stage.folder, key_of)
    results = map_each(work, [plans[position] for position in todo], jobs=jobs, doing="Exporting")
    for position, (key, piece) in zip(todo, results, strict=True):
        stage.note(key, piece)
        pieces[position] = piece
    for position, plan in enumerate(plans):
        _settle(plan, pieces[position])
    return [pieces[position] for position in range(len(plans))], resumed


def _key(common: str, plan: ExportPlan) -> str:
    """Changes with anything that a recording's files depend on."""
    facts: list[object] = [common, plan]
    for path, _ in (*plan.recording.annotations, *plan.recording.overlays, *plan.recording.signals):
        facts += file_stamp(path)
    return _digest(facts)


def _digest(facts: object) -> str:
    return blake2b(ascii(facts).encode(), digest_size=16).hexdigest()


def _write(
    write: Callable[[Job], None],
    layout: Layout,
    options: Options,
    folder: Path,
    key_of: Callable[[ExportPlan], str],
    plan: ExportPlan,
) -> tuple[str, WrittenFiles]:
    key = key_of(plan)  # Before the files are read, so that a change meanwhile makes the piece stale.
    job = Job(RecordingReader(plan.recording, layout), plan, options, folder)
    piece = job.piece
    try:
        write(job)
    except ReadError as error:
        piece.findings.append(error.finding)
        piece.lost = [segment.name for segment in plan.kept]
    if len(piece.lost) == len(plan.kept):
        job.discard_files()
    piece.files = {name: os.path.getsize(os.path.join(folder, name)) for name in piece.files}
    piece.losses = total(piece.losses)
    return key, piece


def _settle(plan: ExportPlan, piece: WrittenFiles) -> None:
    plan.losses += piece.losses
    plan.findings += piece.findings
    lost, silent = set(piece.lost), set(piece.silent)
    for position, segment in enumerate(plan.segments):
        if segment.name in silent:
            plan.segments[position] = replace(segment, dropped=Reason.SILENT)
        elif segment.name in lost:
            plan.segments[position] = replace(segment, dropped=Reason.DAMAGED, fault="its audio is damaged")
            plan.findings += [left_out(plan.segments[position])] if segment.text else []
        elif not segment.dropped and piece.cut_at is not None and segment.end > piece.cut_at:
            plan.segments[position], plan.rest = replace(segment, end=piece.cut_at), Reason.DAMAGED
