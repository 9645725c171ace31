"""Making a release: survey the source, name, pronounce, say what is missing, and write."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from tierwork.base.errors import TierworkError, UsageError, unknown
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.output import new_folder
from tierwork.base.parallel import map_each
from tierwork.base.words import count, excerpt
from tierwork.corpus.contents import Contents
from tierwork.corpus.layout import listed
from tierwork.lexicon.languages import language_code
from tierwork.model.loss import Loss, total
from tierwork.model.report import Report
from tierwork.release import documents, readme
from tierwork.release.files import write_recording
from tierwork.release.naming import Speakers, give_names
from tierwork.release.needs import needs_of
from tierwork.release.plan import Surveyed
from tierwork.release.survey import survey
from tierwork.release.tables import Shelver
from tierwork.release.target import Target
from tierwork.release.vocabulary import Vocabulary

MISSING = Rule(
    "REL001",
    "released-without",
    "note",
    "The layout needs something that the source lacks, and --allow-missing let the release go on without it. "
    "Its README says so.",
)
STILL_MENTIONED = Rule(
    "REL002",
    "withheld-value-in-document",
    "warning",
    "A value of a column that --omit withholds stands in a document that was copied from the source. "
    "Edit or remove the document in the source, and release again.",
)
LEFTOVERS = Rule(
    "REL003",
    "files-of-an-earlier-release",
    "warning",
    "The folder holds files that this release did not write. Nothing is ever deleted, so they now pass for a part of "
    "it, with any columns that it withholds. Release into an empty folder instead.",
)


def release(
    contents: Contents,
    output: StrPath,
    target: Target,
    *,
    language: str | None,
    lexica: Sequence[StrPath],
    allow_missing: bool,
    overwrite: bool,
    jobs: int,
) -> Report:
    contents.refuse_inside(output)
    if not contents.groups:
        raise TierworkError("there are no recordings to release; `tierwork info` lists the files left out")
    _refuse_omissions(contents, target)
    earlier = readme.earlier_automatic(contents)
    with new_folder(output, overwrite=overwrite) as folder:
        surveyed = survey(list(contents.groups.values()), target, jobs)
        plans = [plan for each in surveyed for plan in each.plans]
        speakers = _speakers(contents, surveyed)
        for plan in plans:
            plan.language = plan.language or language_code(language) or target.layout.language
            plan.sexes = {id: sex for id in plan.speakers if (sex := speakers[id].get("sex")) in ("female", "male")}
        give_names(plans, target, speakers)
        vocabulary = Vocabulary(contents, target, plans, lexica)
        missing = [str(need) for need in needs_of(plans, target, speakers, vocabulary.unknown)]
        if missing and not allow_missing:
            advice = "pass --allow-missing (in Python, allow_missing=True) to go on without"
            raise TierworkError(
                "\n  ".join([f"the layout {target.layout.name} needs what the source lacks:", *missing]) + f"\n{advice}"
            )

        parts = map_each(partial(write_recording, target, folder), surveyed, jobs=jobs, doing="Writing")
        done = list(zip(plans, (written for part in parts for written in part), strict=True))
        shelver = Shelver(contents, target, done, speakers)
        shelver.run(vocabulary.listings)
        theirs = documents.own_documents(contents)
        copied = {place: path for place, path in theirs.items() if target.alike and place not in shelver.files}
        losses = total([
            *(loss for _, written in done for loss in written.losses),
            *shelver.losses,
            *documents.configure_databases(folder, [name for _, written in done for name in written.bundles]),
            Loss(None, "documents", len(theirs) - len(copied), "documents describe the source's layout, and were not copied"),
        ])  # fmt: skip
        record = _record(target, done, shelver.sizes, earlier, missing)
        ids = documents.id_table(plans, target)
        shared = shelver.files | {documents.RECORD: record.as_bytes()} | ({documents.IDS: ids} if ids else {})
        for volume in record.volumes or [""]:
            own = shared | {documents.README: readme.readme(record, volume, target, losses, shared)}
            _fill(folder / volume, own, copied, jobs)
        findings = [
            *(finding for finding in contents.listing.findings if finding.severity == "error"),
            *(finding for each in surveyed for finding in each.findings),
            *(finding for _, written in done for finding in written.findings),
            *vocabulary.findings,
            *(MISSING.finding(f"released without {need}") for need in missing),
            *_mentions(contents, target, copied),
            *_leftovers(Path(output), folder),
        ]
    counts = {"recordings": len(plans), "seconds": record.figures.seconds, "volumes": len(record.volumes) or 1}
    counts["renamed"] = sum(plan.id != plan.source for plan in plans)
    return Report(os.fspath(output), counts, tuple(losses), tuple(dict.fromkeys(findings)))


def _refuse_omissions(contents: Contents, target: Target) -> None:
    """A misspelled column must not pass for withheld."""
    columns = [name for kind in target.layout.tables for name in kind.columns]
    columns += [name for _, _, table in contents.shelf.tables for name in table.columns]
    keys = {join.column for kind in target.layout.tables for join in (kind.speakers, kind.recordings) if join}
    for name in sorted(target.omit):
        if name in keys or name in target.table_tiers:
            raise UsageError(
                f"the column {name!r} {'names the rows' if name in keys else 'is a tier'}, and cannot be withheld"
            )
        if name not in (*map(str.lower, columns), "old_id", "old_speaker"):
            raise unknown(
                "column to omit named", name, [*(each for each in columns if each not in keys), "old_id", "old_speaker"]
            )


def _speakers(contents: Contents, surveyed: Sequence[Surveyed]) -> Speakers:
    stated: dict[str, dict[str, str]] = {}
    for each in surveyed:
        for id in {id for plan in each.plans for id in (plan.speaker, *plan.speakers) if id}:
            stated[id] = each.speakers.get(id.removeprefix(f"{each.group.id}/"), {}) | stated.get(id, {})
    return {id: contents.speaker(id, attrs).attrs for id, attrs in stated.items()}


def _record(
    target: Target, done: readme.Done, tables: dict[str, int], earlier: dict[str, str], missing: list[str]
) -> readme.Record:
    volumes: dict[str, list[int]] = {}
    for position, (plan, _) in enumerate(done if target.layout.volume else ()):
        volumes.setdefault(target.volume(plan.attrs), []).append(position)
    whole = readme.figures_of(done)
    automatic = {}
    for role in ("words", "phones", "canonical"):
        before = next((earlier[name] for name in listed(getattr(target.source.roles, role)) if name in earlier), None)
        automatic |= {name: before for name in target.names(role) if before and name in whole.tiers}
    automatic |= {name: how for _, written in done for name, how in written.automatic.items() if name not in automatic}
    parts = {name: readme.figures_of([done[n] for n in positions]) for name, positions in sorted(volumes.items())}
    return readme.Record(
        readme.VERSION,
        target.layout.name,
        target.source.name,
        whole,
        parts,
        tables,
        automatic,
        missing,
        sorted(target.omit),
    )


def _fill(volume: Path, files: dict[str, bytes], copied: dict[str, str], jobs: int) -> None:
    for place in (*copied, *files):
        (volume / place).parent.mkdir(parents=True, exist_ok=True)
        if place in files:
            (volume / place).write_bytes(files[place])
        else:
            shutil.copyfile(copied[place], volume / place)
    documents.write_checksums(volume, jobs)


def _mentions(contents: Contents, target: Target, copied: dict[str, str]) -> Iterator[Finding]:
    values = (row.get(name, "") for _, _, table in contents.shelf.tables for row in table for name in target.omit)
    for place, value in documents.mentions(copied, values):
        yield STILL_MENTIONED.finding(
            f"it holds the withheld {excerpt(value)}, and was copied as {place}", copied[place]
        )


def _leftovers(home: Path, folder: Path) -> Iterator[Finding]:
    names = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
    if old := sorted(name for name in names if name.parts[0] != folder.name and not (folder / name).exists()):
        yield LEFTOVERS.finding(f"it holds {count(len(old), 'file')} from before, such as {old[0]}", home)
