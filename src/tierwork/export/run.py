"""Running an export: every recording through a target, into a folder that appears whole."""

import importlib
import os
import pkgutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from math import fsum
from pathlib import Path

from tierwork.base.errors import TierworkError, unknown
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.output import new_folder
from tierwork.base.parallel import map_each
from tierwork.base.words import count
from tierwork.corpus.contents import Contents
from tierwork.corpus.layout import Layout
from tierwork.corpus.pairing import Group
from tierwork.corpus.recording import Loader
from tierwork.export import targets as target_modules
from tierwork.export.target import Options, Piece, Target
from tierwork.model.loss import Loss, total
from tierwork.model.report import Report
from tierwork.phonetics.markup import STYLES

STAND_IN_SPEAKERS = Rule(
    "EXP001",
    "stand-in-speakers",
    "note",
    "The corpus marks no speakers and the target needs them, so they are made from what the layout names. "
    "One person may then have several ids.",
)


@cache
def targets() -> dict[str, Target]:
    names = (f"{target_modules.__name__}.{module.name}" for module in pkgutil.iter_modules(target_modules.__path__))
    return {target.name: target for target in (importlib.import_module(name).TARGET for name in names)}


def export(contents: Contents, output: StrPath, to: str, options: Options, *, overwrite: bool, jobs: int) -> Report:
    if to.lower() not in targets():
        raise unknown("export target", to, targets())
    if options.text not in STYLES:
        raise unknown("text rendering", options.text, STYLES)
    contents.refuse_inside(output)
    target, layout, groups = targets()[to.lower()], contents.layout, list(contents.groups.values())
    if not groups:
        raise TierworkError("there are no recordings to export; `tierwork info` lists the files left out")
    Loader(groups[0], layout).channel_number(options.channel)

    with new_folder(output, overwrite=overwrite) as folder:
        work = partial(_write, target.name, layout, folder, options)
        pieces = list(map_each(work, groups, jobs=jobs, doing="Exporting"))
        counts: Counter[str] = Counter()
        for piece in pieces:
            counts.update(piece.counts)
        findings = [finding for piece in pieces for finding in piece.findings]
        losses = total(loss for piece in pieces for loss in piece.losses)
        if not counts["recordings"]:
            raise TierworkError(_why_nothing(len(groups), findings, losses))
        if target.finish:
            target.finish([row for piece in pieces for row in piece.rows], folder)

    findings[:0] = (finding for finding in contents.listing.findings if finding.severity != "note")
    if target.needs_speakers and layout.stand_in_speaker:
        message = f"the corpus marks no speakers, so {layout.stand_in_speaker} stands in for them"
        findings.append(STAND_IN_SPEAKERS.finding(message))
    amounts = {**counts, "seconds": fsum(piece.seconds for piece in pieces)}
    return Report(os.fspath(output), amounts, tuple(losses), tuple(findings))


def _write(target: str, layout: Layout, folder: Path, options: Options, group: Group) -> Piece:
    loader = Loader(group, layout)
    piece = targets()[target].write(loader, folder, options)
    found = (*loader.findings(all_signals=False), *(replace(f, recording=group.id) for f in piece.findings))
    piece.findings = list(dict.fromkeys(found))
    return piece


def _why_nothing(recordings: int, findings: list[Finding], losses: Iterable[Loss]) -> str:
    causes = [*map(str, losses), *(str(finding) for finding in findings if finding.severity != "note")]
    return "\n  ".join([f"nothing could be exported from {count(recordings, 'recording')}:", *causes[:5]])
