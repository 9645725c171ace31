"""Running an export: survey the recordings, choose, name, write, and account for it all."""

import importlib
import json
import os
import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from math import fsum

import polars as pl

from tierwork.base.bulk.blocks import each_of
from tierwork.base.errors import TierworkError, UsageError, unknown
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.messages import count
from tierwork.base.parallel import map_batches
from tierwork.base.plugins import Plugins
from tierwork.corpus.inference.unclear import refuse_unclear_tables
from tierwork.corpus.layout.files import LAYOUT_PLUGINS, shipped
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speaker_channels import check_channel_option, report_untold
from tierwork.corpus.speakers.chosen import ChosenSpeakers
from tierwork.export import splits
from tierwork.export import targets as target_modules
from tierwork.export.attributes import AttributeColumns
from tierwork.export.ids import give_ids, identify_speakers
from tierwork.export.ledger import ledger_of
from tierwork.export.opening import (
    files_not_understood,
    findings_on_opening,
    guesses_from_folders,
)
from tierwork.export.options import Options
from tierwork.export.selection import Selection, SpeakerAttributes, in_split
from tierwork.export.sources import ExportedCorpus
from tierwork.export.stage import refuse_taken, staged
from tierwork.export.survey import Wanted, survey_batch
from tierwork.export.table.columns import PlanColumns
from tierwork.export.table.dropping import select
from tierwork.export.table.plan import ASSUMED, SILENT, ExportPlan, Reason
from tierwork.export.table.plans import PlanTable
from tierwork.export.target import Export, Target
from tierwork.export.text.account import characters_of, rare_characters, text_losses
from tierwork.export.writing import write_all
from tierwork.formats import registry
from tierwork.model.loss import Loss, total
from tierwork.model.report import Report

STAND_IN_SPEAKERS = Rule(
    "EXP001",
    "stand-in-speakers",
    "note",
    "The corpus marks no speakers and the target needs them, so they are made from what the layout names. "
    "One person may then have several ids.",
)
LEFTOVERS = Rule(
    "EXP006",
    "files-of-an-earlier-export",
    "warning",
    "An export replaced an earlier one, which had files that this one has not. Nothing is ever deleted, so a program "
    "that takes every file in the folder gets both. Export into an empty folder instead.",
)
CORPUS_LEFT_OUT = Rule(
    "EXP013",
    "nothing-from-corpus",
    "warning",
    "Several corpora are exported as one, and one of them gives nothing. If the filters are not the cause, run "
    "`tierwork info` on that corpus by itself.",
)

LEDGER, LEDGER_VERSION = "ledger.json", 2


@cache
def targets() -> dict[str, Target]:
    """The built-in targets by name."""
    names = (f"{target_modules.__name__}.{module.name}" for module in pkgutil.iter_modules(target_modules.__path__))
    return {target.name: target for target in (importlib.import_module(name).TARGET for name in names)}


def _plugin_target(name: str, target: object) -> Target:
    """Another package's target, guarded so that an exception in its code names the package.

    Raises `TypeError` unless it is a `Target` called `name`.
    """
    if not isinstance(target, Target) or target.name != name:
        raise TypeError(f"the entry point must be a tierwork.Target whose name is {name!r}")

    def finish(export: Export) -> list[Loss | Finding]:
        """Run the plugin's `finish`, if it has one, and return its losses and findings."""
        return list((target.finish and target.finish(export)) or ())  # A generator's code runs only now.

    return replace(
        target,
        write=TARGET_PLUGINS.guarded(name, target.write),
        finish=TARGET_PLUGINS.guarded(name, finish),
        naming=TARGET_PLUGINS.guarded(name, target.naming),
    )


TARGET_PLUGINS = Plugins("tierwork.targets", _plugin_target)


def target_named(name: str) -> Target:
    """The built-in target of this name, or else a plug-in's. Raises `UsageError` if there is none."""
    target = targets().get(name.lower()) or TARGET_PLUGINS.named(name)
    if target is None:
        raise unknown("export target", name, [*targets(), *TARGET_PLUGINS.names()])
    return target


def is_layout(name: str) -> bool:
    """Whether `name` is a layout (true) or an export target (false). Raises `UsageError` if it is neither.

    A name that is both counts as a target.
    """
    if name.lower() in targets():
        return False
    if name.lower() in shipped() or name.lower().endswith(".toml"):
        return True
    if name.lower() in TARGET_PLUGINS.names():
        return False
    if name.lower() in LAYOUT_PLUGINS.names():
        return True
    if name.lower() in registry.formats() or registry.by_suffix(f"annotation.{name}"):
        command = f"tierwork convert FOLDER -o OUT --to {name}"
        raise UsageError(f"{name} is no export target; to write each annotation in that format, run `{command}`")
    writable = [layout.name for layout in shipped().writable()]
    layouts = ", ".join(each for each in (*writable, *LAYOUT_PLUGINS.names()) if each not in targets())
    no_target = unknown("export target", name, [*targets(), *TARGET_PLUGINS.names()])
    raise UsageError(f"{no_target}, or a layout: {layouts} or FILE.toml")


def refuse(
    corpora: Sequence[OpenedCorpus], output: StrPath, target: Target, options: Options, *, overwrite: bool
) -> None:
    """Raise for each mistake that can be found before any recording is read."""
    if options.audio_format not in (None, *target.audio_formats):
        raise UsageError(
            f"{target.name} takes audio as {' or '.join(target.audio_formats)}, not {options.audio_format}"
        )
    if options.window and target.whole:
        raise UsageError(f"{target.name} takes whole recordings, which cannot be cut into windows")
    if not os.path.realpath(output).isprintable():
        raise UsageError(f"the lists cannot name files in {os.fspath(output)!r}; choose a printable path")
    for corpus in corpora:
        corpus.refuse_inside(output)
        refuse_unclear_tables(corpus.listing)
        if not corpus.recordings:
            where = f" in {corpus.roots[0]}" if len(corpora) > 1 else ""
            raise TierworkError(f"there are no recordings to export{where}; `tierwork info` lists the files left out")
        check_channel_option(corpus, options.channel)
    refuse_taken(output, overwrite=overwrite)


def export(corpora: Sequence[ExportedCorpus], output: StrPath, target: Target, options: Options, jobs: int) -> Report:
    """Run an export whose arguments `refuse` has accepted, and return its report.

    Raises if nothing is left to export.
    """
    table = PlanTable(corpora, (batch for corpus in corpora for batch in _survey(corpus, target, options, jobs)))
    speakers, remarks = _choose(table, target, options)
    speakers, renamed = give_ids(table, speakers, target)
    attributes = AttributeColumns(table, speakers, options)

    with staged(output) as stage:
        resumed = write_all(table, target, options, stage, jobs)
        if table.kept("plan").is_empty():
            stage.journal.unlink()
            _need_some(table)
        ledger, in_use = ledger_of(table), splits.in_order(table.kept("split", "training"))
        written = Export(table, options, stage.folder, stage.home, in_use, speakers, attributes, ledger)
        remarks += (target.finish and target.finish(written)) or ()
        _write_ledger(written, target, renamed)
        had_export = (stage.home / LEDGER).exists()
        old = stage.publish()
    if old and had_export:
        message = f"the folder still has {count(len(old), 'file')} that this export did not write, such as {old[0]}"
        remarks.append(LEFTOVERS.finding(message, output))

    remarks += _remarks(table, target, renamed)
    remarks += attributes.losses(target.name, target.attributes)
    kept = table.kept("plan", "text", (pl.col("end") - pl.col("start")).alias("seconds"))
    characters = characters_of(kept.select("text"))
    remarks += rare_characters(characters)
    counts = {
        "recordings": kept["plan"].n_unique(),
        **({} if target.whole else {"utterances": len(kept)}),
        **({"corpora": len(corpora)} if len(corpora) > 1 else {}),
        **({"resumed": resumed} if resumed else {}),
        "seconds": fsum(kept["seconds"].to_numpy()),
    }
    losses = total(each for each in remarks if isinstance(each, Loss))
    findings = dict.fromkeys(each for each in remarks if isinstance(each, Finding))
    return Report(os.fspath(output), counts, tuple(losses), tuple(findings), ledger, characters)


def _survey(corpus: ExportedCorpus, target: Target, options: Options, jobs: int) -> Iterator[PlanColumns]:
    """Read the recordings of a corpus, and yield their plans batch by batch."""
    recordings, hits = corpus.opened.by_position(), corpus.hits
    tasks = recordings if hits is None else each_of(recordings, lambda each: (each, hits.get(each.id, frozenset())))
    wanted = Wanted(target.whole, target.tokens, target.naming, target.reads)
    read = partial(survey_batch, corpus.opened.layout, corpus.prefix, options, wanted)
    return map_batches(read, tasks, jobs=jobs, doing="Reading")


def _choose(table: PlanTable, target: Target, options: Options) -> tuple[SpeakerAttributes, list[Loss | Finding]]:
    """Identify the speakers, apply the filters, and settle the splits. Returns the speakers and the findings."""
    speakers, local_ids = identify_speakers(table)
    selection = Selection(options, speakers, ChosenSpeakers(), has_prefixes=len(table.corpora) > 1)
    selection.reject_unknown(
        (in_split(plan.recording, split), plan.speakers)
        for plan in (table.plans() if options.speaker or options.attribute else ())
        for split in {segment.split for segment in plan.segments} or [""]
    )
    select(table, selection, whole=target.whole)
    _need_some(table)
    listed = [finding for corpus in table.corpora for finding in findings_on_opening(corpus.opened)]
    for corpus, is_own in table.by_corpus():
        listed += guesses_from_folders(corpus.opened, _plans_of(table, is_own))
    return speakers, [*listed, *splits.settle(table, options, local_ids)]


def _plans_of(table: PlanTable, is_own: pl.Expr) -> Sequence[ExportPlan]:
    return table.plans(table.recordings.select("plan").filter(is_own)["plan"])


def _write_ledger(export: Export, target: Target, renamed: Mapping[str, Mapping[str, str]]) -> None:
    """Write the ledger: the export's options, the account of its audio, and what was renamed."""
    record = {
        "version": LEDGER_VERSION,
        "target": target.name,
        "layout": "+".join(corpus.opened.layout.name for corpus in export.corpora),
        "corpora": {corpus.name: corpus.opened.layout.name for corpus in export.corpora},
        "options": asdict(export.options),
        "milliseconds": asdict(export.ledger),
        "renamed": renamed,
    }
    text = json.dumps(record, ensure_ascii=False, indent=2) + "\n"
    export.file(LEDGER).write_bytes(text.encode(errors="replace"))


def _remarks(table: PlanTable, target: Target, renamed: Mapping[str, Mapping[str, str]]) -> Iterator[Loss | Finding]:
    """The losses and findings to tell the user about an export, such as what was left out."""
    yield from (loss for _, losses in sorted(table.notes["losses"].items()) for loss in losses)
    findings = dict(table.notes["findings"])
    silent = table.segments.filter(dropped=Reason.SILENT).group_by("plan").agg(pl.col("start", "end").first(), pl.len())
    for plan, start, end, number in silent.iter_rows():
        message = f"left out as silent: {count(number, 'utterance')}, the first at {start} s"
        findings[plan] = [*findings.get(plan, ()), SILENT.finding(message, start=start, end=end)]
    for plan in sorted(findings):
        yield from (replace(finding, recording=table.source_id(plan)) for finding in findings[plan])
    yield from text_losses(table)
    kept = table.kept("plan", "translation")
    untold = table.notes["untold"]
    plans = kept["plan"].filter(kept["plan"].is_in(untold.keys())).unique().sort()
    yield from report_untold({table.source_id(plan): untold[plan] for plan in plans}, ASSUMED)
    if target.speaker_ids:
        for what, ids in renamed.items():
            yield Loss(None, "ids", len(ids), f"{what} have new ids, which {LEDGER} lists")
    if not target.translations:
        translated = int((kept["translation"] != "").sum())
        yield Loss(None, "attributes", translated, f"{target.name} has no place for translations")
    for corpus, is_own in table.by_corpus():
        made_of = splits.stand_in_parts(corpus.opened.layout)
        if made_of and not target.whole:
            which = corpus.name if corpus.prefix else "the corpus"
            yield STAND_IN_SPEAKERS.finding(f"{which} marks no speakers, so their ids are made from {made_of}")
        if kept.filter(is_own).is_empty():
            causes = "; ".join(_why_nothing(table, corpus, is_own))
            yield CORPUS_LEFT_OUT.finding(f"nothing is exported from {corpus.name}: {causes}", corpus.opened.roots[0])


def _need_some(table: PlanTable) -> None:
    """Raise `TierworkError`, with the likely causes, if there is nothing to export."""
    if not table.kept("plan").is_empty():
        return
    causes = [
        f"{corpus.name}: {cause}" if corpus.prefix else cause
        for corpus, is_own in table.by_corpus()
        for cause in _why_nothing(table, corpus, is_own)
    ]
    raise TierworkError(
        "\n  ".join([f"nothing could be exported from {count(len(table.recordings), 'recording')}:", *causes])
    )


def _why_nothing(table: PlanTable, corpus: ExportedCorpus, is_own: pl.Expr) -> list[str]:
    """The likely causes of a corpus giving nothing."""
    plans = _plans_of(table, is_own)
    dropped = (f"{reason}: {amount / 1000:.1f} s" for reason, amount in ledger_of(table, is_own).dropped.items())
    findings = [*corpus.opened.listing.findings, *(finding for plan in plans for finding in plan.findings)]
    faults = dict.fromkeys(str(finding) for finding in findings if finding.severity != "note")
    causes = [*dropped, *list(faults)[:5]]
    if tiers := list(dict.fromkeys(name for plan in plans for name in plan.idle_tiers))[:12]:
        causes.append(f"no tier is known to hold the words; these have no role: {', '.join(map(repr, tiers))}")
        causes.append("name each speaker's tier with --role utterances=TIER, or with --role words=TIER")
    if not any(plan.recording.signals or plan.recording.findings for plan in plans):
        causes.append("there is no audio; if it was shipped apart, name both folders")
    elif not any(plan.recording.is_annotated for plan in plans):
        causes.append("there are no transcripts; if they were shipped apart, name both folders")
        causes.append("if the file names hold the text, pass --pattern '{text}_*' --role transcript=recording.text")
        causes += files_not_understood(corpus.opened)
    return causes
