"""Making a release: survey the source, name, pronounce, say what is missing, write, and check."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote

from tierwork.base.arguments import Paths, comma_separated, listed
from tierwork.base.contents.files import copy_file, file_size, read_file
from tierwork.base.errors import TierworkError, UsageError, unknown
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.messages import count, excerpt
from tierwork.check.result import chosen_rules
from tierwork.check.run import run_checks
from tierwork.corpus.census import people_of
from tierwork.corpus.inference.unclear import refuse_unclear_tables
from tierwork.corpus.layout.files import load_layout
from tierwork.corpus.opened import OpenedCorpus, open_corpus
from tierwork.corpus.speaker_channels import check_channel_option, report_untold
from tierwork.corpus.speakers.withheld import Withheld, personal_details
from tierwork.export.options import Options
from tierwork.export.selection import Selection, SpeakerAttributes, speakers_in
from tierwork.export.stage import refuse_taken, staged
from tierwork.export.survey import Hits
from tierwork.lexicon.language_codes import language_code
from tierwork.model.loss import Loss, total
from tierwork.model.report import Report
from tierwork.release import documents, readme
from tierwork.release.annotation.vocabulary import Vocabulary
from tierwork.release.files import ReleasedRecording, write_recordings
from tierwork.release.naming import give_names
from tierwork.release.needs import Needs, described, needs_of
from tierwork.release.plan import ReleasePlan, Surveyed
from tierwork.release.spec import ReleaseSpec
from tierwork.release.survey import survey
from tierwork.release.tables import ReferenceWriter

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
    "A value of a column that --omit withholds stands in the table of old ids, or in a document that was copied from "
    "the source. Omit the old ids too, or edit the source's document, and release again.",
)
LEFTOVERS = Rule(
    "REL003",
    "files-of-an-earlier-release",
    "warning",
    "The folder holds files that this release did not write. Nothing is ever deleted, so they now pass for a part of "
    "it, with any columns that it withholds. Release into an empty folder instead.",
)
NOT_READ_BACK = Rule(
    "REL004",
    "release-not-read-back",
    "error",
    "The layout does not read all the recordings that were written in it, so they were not checked. "
    "Make each `path` in the layout file fit its `match`, and release again.",
)


@dataclass(frozen=True, slots=True)
class Prepared:
    """All that is settled before the first file is written."""

    corpus: OpenedCorpus
    spec: ReleaseSpec
    surveyed: list[Surveyed]
    plans: list[ReleasePlan]
    speakers: SpeakerAttributes
    vocabulary: Vocabulary
    missing: Needs
    earlier: dict[str, str]
    """The source's tiers that are known to be automatic."""
    unwanted: int
    """How many recordings or excerpts the filters keep out."""


def release(
    corpus: OpenedCorpus,
    output: StrPath,
    filters: Options,
    hits: Mapping[str, Hits] | None,
    *,
    to: StrPath,
    omit: str | Iterable[str],
    keep: str | Iterable[str],
    allow_missing: bool,
    language: str | None,
    lexicon: Paths,
    overwrite: bool,
    jobs: int,
) -> Report:
    """Write a corpus in the layout `to`, and check the result. docs/guides/release.md explains the options.

    `hits` are the query's, by recording. Raises `TierworkError` if the source lacks what the layout needs, unless
    `allow_missing` is set.
    """
    check_channel_option(corpus, filters.channel)
    spec = ReleaseSpec(
        load_layout(to),
        corpus.layout,
        frozenset(map(str.lower, comma_separated(omit))),
        filters.channel,
        corpus.overlays,
        frozenset(map(str.lower, comma_separated(keep))),
    )
    corpus.refuse_inside(output)
    refuse_unclear_tables(corpus.listing)
    _refuse_omissions(corpus, spec)
    refuse_taken(output, overwrite=overwrite)
    ready = _prepare(corpus, spec, filters, hits, language_code(language), listed(lexicon), jobs)
    if ready.missing and not allow_missing:
        lacking = described(ready.missing, len(ready.plans), new_ids=False)
        lines = "\n  ".join([f"the layout {spec.layout.name} needs what the source lacks:", *lacking])
        raise TierworkError(f"{lines}\npass --allow-missing (in Python, allow_missing=True) to go on without")
    with staged(output) as stage:
        written, resumed = write_recordings(ready.surveyed, ready.spec, stage, jobs)
        record, losses, findings = _write_reference(ready, written, stage.folder, jobs)
        old = stage.publish()
    if old:
        findings.append(LEFTOVERS.finding(f"it holds {count(len(old), 'file')} from before, such as {old[0]}", output))
    faults = _check_release(output, to, len(ready.plans), jobs)
    counts = {
        "recordings": len(ready.plans),
        "seconds": record.figures.seconds,
        "volumes": len(record.volumes) or 1,
        "renamed": sum(plan.id != plan.source for plan in ready.plans),
        **({"resumed": resumed} if resumed else {}),
        "faults": len(faults),
    }
    return Report(os.fspath(output), counts, tuple(losses), (*dict.fromkeys(findings), *faults))


def _check_release(output: StrPath, layout: StrPath, recordings: int, jobs: int) -> list[Finding]:
    """Open the release in its layout, and return the errors and warnings of `check`.

    The layout's figures are not checked. A finding is added if fewer than `recordings` are read back.
    """
    written = open_corpus([output], layout=layout)
    # The manual's figures are those of the corpus that the layout was made for.
    findings, _ = run_checks(written, chosen_rules(written, select=[], ignore=["FIG"]), jobs)
    faults = [finding for finding in findings if finding.severity != "note"]
    if len(written.recordings) < recordings:
        message = f"the layout reads {len(written.recordings):,} of the {count(recordings, 'recording')} written"
        faults.append(NOT_READ_BACK.finding(message, output))
    return faults


def _prepare(
    corpus: OpenedCorpus,
    spec: ReleaseSpec,
    filters: Options,
    hits: Mapping[str, Hits] | None,
    language: str | None,
    lexica: Sequence[StrPath],
    jobs: int,
) -> Prepared:
    """Read the source, apply the filters, give out ids, pronounce the words, and find what is missing.

    Raises `TierworkError` if no recording with usable speech is left.
    """
    earlier = readme.earlier_automatic(corpus)
    surveyed = survey(corpus.by_position(), spec, jobs)
    usable = sum(len(each.plans) for each in surveyed)
    if not usable:
        raise TierworkError("there are no recordings with usable speech; `tierwork info` lists the files left out")
    _give_speaker_ids(corpus, surveyed)
    heard = ({id: each.speakers.get(id, {}) for id in plan.voices} for each in surveyed for plan in each.plans)
    speakers = speakers_in(corpus, heard)
    surveyed = _asked_for(surveyed, Selection(filters, speakers, corpus.chosen_speakers), hits)
    plans = [plan for each in surveyed for plan in each.plans]
    for plan in plans:
        stated = language_code(speakers.get(plan.speaker or "", {}).get("language"))
        plan.language = plan.language or stated or language or spec.layout.language
        plan.sexes = {id: sex for id in plan.speakers if (sex := speakers[id].get("sex", "")) in ("female", "male")}
    give_names(plans, spec, speakers)
    spec = replace(spec, withheld=_withheld(corpus, spec, plans, speakers))
    vocabulary = Vocabulary(corpus, spec, plans, lexica)
    missing = needs_of(plans, spec, speakers, vocabulary.unknown)
    return Prepared(corpus, spec, surveyed, plans, speakers, vocabulary, missing, earlier, usable - len(plans))


def _asked_for(surveyed: Sequence[Surveyed], selection: Selection, hits: Mapping[str, Hits] | None) -> list[Surveyed]:
    """The recordings that pass the filters, each with the excerpts that do.

    Raises `TierworkError` if no excerpt is left, and `UsageError` for an unknown speaker or attribute.
    """
    selection.reject_unknown((each.recording, plan.voices) for each in surveyed for plan in each.plans)
    is_filtered = hits is not None or selection.filters.speaker or selection.filters.attribute
    chosen = []
    for each in surveyed:
        plans = [plan for plan in each.plans if not selection.failed_filter(each.recording, plan.voices)]
        if hits is not None:
            plans = [plan for plan in plans if any(plan.contains(*hit) for hit in hits.get(plan.source, ()))]
        # Without filters, a recording that has no usable speech stays, to be reported as that.
        if plans or not (each.plans or is_filtered):
            chosen.append(replace(each, plans=plans))
    if not any(each.plans for each in chosen):
        why = "no recording passes all of the filters" if is_filtered else "the subset's speakers have no usable speech"
        raise TierworkError(f"{why}, so there is nothing to release")
    return chosen


def _withheld(
    corpus: OpenedCorpus, spec: ReleaseSpec, plans: Sequence[ReleasePlan], speakers: SpeakerAttributes
) -> Withheld:
    """Return the names and contact details to withhold. A name that is a speaker's id in the release stays."""
    personal = personal_details(corpus, speakers, spec.keep)
    ids = {plan.attrs.get("speaker") or id for plan in plans for id in (plan.speaker, *plan.speakers)}
    withheld = replace(personal, values=personal.values - ids)
    is_renamed = any(plan.id != plan.source for plan in plans)
    old_ids = documents.old_ids_with_names(plans, withheld) - spec.keep if is_renamed else set()
    return replace(withheld, columns=withheld.columns | old_ids)


def _write_reference(
    ready: Prepared, recordings: Sequence[ReleasedRecording], folder: Path, jobs: int
) -> tuple[readme.Record, list[Loss], list[Finding]]:
    """Write each volume's tables, documents and checksums, once its recordings are written.

    Returns the release's record, and the losses and findings of the whole release.
    """
    corpus, spec = ready.corpus, ready.spec
    done = list(zip(ready.plans, recordings, strict=True))
    is_part = ready.unwanted > 0 or corpus.whole is not None
    reference = ReferenceWriter(corpus, spec, done, ready.speakers, is_part=is_part)
    reference.run(ready.vocabulary.listings)
    theirs = documents.own_documents(corpus)
    copied = theirs if spec.alike else {}
    changed, hidden = documents.without_personal_details(copied, spec)
    uncopied = len(theirs) - len(copied)
    copied = {place: path for place, path in copied.items() if place not in changed}
    rewritten = {place: data for place, data in changed.items() if data is not None}
    left_out = sum(not each.plans for each in ready.surveyed)
    losses = total(
        [
            Loss(None, "recordings", left_out, "recordings without usable speech were left out"),
            Loss(None, "recordings", ready.unwanted, "recordings were not asked for"),
            *(loss for _, written in done for loss in written.losses),
            *reference.losses,
            *documents.configure_databases(folder, [name for _, written in done for name in written.bundles]),
            Loss(None, "extra", uncopied, "documents about the source's layout were not copied"),
            *_lost_splits(ready),
            *_withheld_columns(spec),
            *hidden,
        ]
    )
    record = readme.record_of(spec, done, reference.sizes, ready.earlier, ready.missing)
    ids = documents.id_table(ready.plans, spec)
    shared = rewritten | reference.files | {documents.RECORD: record.as_bytes()} | ({documents.IDS: ids} if ids else {})
    for volume in record.volumes or [""]:
        own = shared | {documents.README: readme.readme(record, volume, spec, losses, shared)}
        _write_volume_files(folder / volume, own, copied, jobs)
    findings = [
        *(finding for finding in corpus.listing.findings if finding.severity == "error"),
        *(finding for each in ready.surveyed for finding in each.findings),
        *(finding for _, written in done for finding in written.findings),
        *report_untold(
            {each.recording.id: [id for plan in each.plans for id in plan.untold] for each in ready.surveyed}
        ),
        *ready.vocabulary.findings,
        *(MISSING.finding(f"released without {need}") for need in record.missing),
        *_omitted_values_in_documents(corpus, spec, copied, rewritten | {documents.IDS: ids or b""}),
    ]
    return record, losses, findings


def _lost_splits(ready: Prepared) -> Iterator[Loss]:
    """Report the official splits, unless the layout has a place for them in its names or its tables."""
    layout = ready.spec.layout
    places = {*ready.spec.fields, *layout.attributes, *(name for kind in layout.tables for name in kind.columns)}
    if "split" not in places:
        number = sum(len(each.plans) for each in ready.surveyed if each.recording.attrs.get("split"))
        yield Loss(None, "attributes", number, "the layout has no place for the recordings' official splits")


def _withheld_columns(spec: ReleaseSpec) -> Iterator[Loss]:
    """Name each withheld column, with the option that releases it if the release has a table for it."""
    has_table = any(kind.speakers for kind in spec.layout.tables)
    for column in sorted(spec.withheld.columns - spec.omit):
        can_be_kept = has_table or column in ("old_id", "old_speaker")
        advice = f"--keep {quote(column)} releases it" if can_be_kept else "the layout has no speaker table anyway"
        yield Loss(column, "withheld", 1, f"this column is withheld as personal; {advice}")


def _refuse_omissions(corpus: OpenedCorpus, spec: ReleaseSpec) -> None:
    """Raise `UsageError` for a column that cannot be kept or omitted, lest a misspelled one pass for withheld."""
    columns = [name for kind in spec.layout.tables for name in kind.columns]
    columns += [name for _, _, table in corpus.reference.tables for name in table.columns]
    keys = {join.column for kind in spec.layout.tables for join in (kind.speakers, kind.recordings) if join}
    for name in sorted(spec.keep):
        if name in spec.omit:
            raise UsageError(f"the column {name!r} cannot be both kept and omitted")
        if name not in (*map(str.lower, columns), "old_id", "old_speaker"):
            raise unknown("column to keep named", name, [*columns, "old_id", "old_speaker"])
    for name in sorted(spec.omit):
        if name in keys or name in spec.table_tiers:
            raise UsageError(
                f"the column {name!r} {'names the rows' if name in keys else 'is a tier'}, and cannot be withheld"
            )
        if name not in (*map(str.lower, columns), "old_id", "old_speaker"):
            raise unknown(
                "column to omit named", name, [*(each for each in columns if each not in keys), "old_id", "old_speaker"]
            )


def _give_speaker_ids(corpus: OpenedCorpus, surveyed: Sequence[Surveyed]) -> None:
    """Call each speaker as the whole corpus does, in place of the label that one recording has."""
    people = people_of(corpus, ((each.recording, each.speakers) for each in surveyed))
    for each in surveyed:
        each.speakers = people.described(each.recording.id, each.speakers)
        for plan in each.plans:
            plan.speaker = plan.speaker and people.id_of(plan.source, plan.speaker)
            plan.speakers = tuple(people.id_of(plan.source, label) for label in plan.speakers)


def _write_volume_files(volume: Path, files: dict[str, bytes], copied: dict[str, str], jobs: int) -> None:
    """Write the new `files` and the `copied` documents into a volume, and then its checksums."""
    for place in (*copied, *files):
        (volume / place).parent.mkdir(parents=True, exist_ok=True)
        if place in files:
            (volume / place).write_bytes(files[place])
        else:
            copy_file(copied[place], volume / place)
    documents.write_checksums(volume, jobs)


def _omitted_values_in_documents(
    corpus: OpenedCorpus, spec: ReleaseSpec, copied: dict[str, str], made: dict[str, bytes]
) -> Iterator[Finding]:
    """Warn of each document that still holds a value of an omitted column.

    Numbers and very short values would be found anywhere, and are not sought.
    """
    cells = {row.get(name, "") for _, _, table in corpus.reference.tables for row in table for name in spec.omit}
    values = sorted(cell for cell in cells if len(cell) > 3 and any(map(str.isalpha, cell)))
    encodings = ("utf-8", "utf-16-le", "utf-16-be", corpus.layout.encoding or "windows-1252")
    spellings = {value: {value.encode(each, "replace") for each in encodings} for value in values}
    for place in (*copied, *made) if values else ():
        data = read_file(copied[place], file_size(copied[place])) if place in copied else made[place]
        if found := next((value for value in values if any(it in data for it in spellings[value])), None):
            advice = "; omit old_id and old_speaker too" if place == documents.IDS else ""
            yield STILL_MENTIONED.finding(f"{place} holds the withheld {excerpt(found)}{advice}", copied.get(place))
