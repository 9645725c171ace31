"""Writing the planned recordings, except those that an interrupted export has written in just the same way."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from tierwork.base.errors import ReadError
from tierwork.base.parallel import map_each
from tierwork.base.stamp import file_stamp
from tierwork.corpus.layout import Layout
from tierwork.corpus.recording import Loader
from tierwork.export.job import Job, Piece
from tierwork.export.options import Options
from tierwork.export.plan import Plan, Reason
from tierwork.export.selection import left_out
from tierwork.export.stage import Stage
from tierwork.export.target import Target
from tierwork.model.loss import total


def write_all(
    plans: Sequence[Plan], target: Target, layout: Layout, options: Options, stage: Stage, jobs: int
) -> tuple[list[Piece], int]:
    """The piece of each plan, and how many were there already. The plans are told what turned out to be damaged."""
    common = ascii((version("tierwork"), target.name, options, layout, stage.home))
    keys = [_key(common, plan) for plan in plans]
    pieces = stage.resume(set(keys))
    resumed, todo = len(pieces), {key: plan for key, plan in zip(keys, plans, strict=True) if key not in pieces}
    work = partial(_write, target.write, layout, options, stage.folder)
    for key, piece in zip(todo, map_each(work, list(todo.values()), jobs=jobs, doing="Exporting"), strict=True):
        stage.note(key, piece)
        pieces[key] = piece
    for key, plan in zip(keys, plans, strict=True):
        _settle(plan, pieces[key])
    return [pieces[key] for key in keys], resumed


def _key(common: str, plan: Plan) -> str:
    """Changes with anything that a recording's files depend on."""
    facts: list[object] = [common, plan]
    for path, _ in (*plan.group.annotations, *plan.group.overlays, *plan.group.signals):
        facts += file_stamp(path)
    return blake2b(ascii(facts).encode(), digest_size=16).hexdigest()


def _write(write: Callable[[Job], None], layout: Layout, options: Options, folder: Path, plan: Plan) -> Piece:
    job = Job(Loader(plan.group, layout), plan, options, folder)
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
    return piece


def _settle(plan: Plan, piece: Piece) -> None:
    plan.losses += piece.losses
    plan.findings += piece.findings
    lost = set(piece.lost)
    for position, segment in enumerate(list(plan.segments)):
        if segment.name in lost:
            plan.segments[position] = replace(segment, dropped=Reason.DAMAGED, fault="its audio is damaged")
            plan.findings += [left_out(plan.segments[position])] if segment.text else []
        elif not segment.dropped and piece.cut_at is not None and segment.end > piece.cut_at:
            plan.segments[position], plan.rest = replace(segment, end=piece.cut_at), Reason.DAMAGED
