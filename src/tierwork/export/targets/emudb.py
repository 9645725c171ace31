"""For emuR: a database whose bundles have all the tiers, with the links that they state or that their times imply."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b
from itertools import chain, pairwise, product
from uuid import UUID

import polars as pl

from tierwork.base.names import safe_id
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.export.attributes import exportable
from tierwork.export.job import Job
from tierwork.export.stage import WORK
from tierwork.export.target import Export, Target
from tierwork.formats.annotations.emudb.arrange import HEADER_LEVEL
from tierwork.formats.annotations.emudb.audio_name import without_audio_name
from tierwork.formats.format import WriteOptions
from tierwork.formats.manifests.emudb_database import (
    config_of,
    conform,
    link_parentless_items,
    merge_configs,
    write_config,
)
from tierwork.model.annotation import Annotation
from tierwork.model.link import link_by_time
from tierwork.model.loss import Loss


def naming(recording: RecordingFiles) -> str:
    """A recording's name in the database, as `SESSION/BUNDLE`."""
    folder, _, bundle = recording.id.rpartition("/")
    session = folder or recording.attrs.get("session") or recording.attrs.get("speaker") or "0000"
    return f"{safe_id(session)}/{safe_id(bundle)}"


def write(job: Job) -> None:
    """Write a bundle's audio, and a provisional annotation that `finish` completes.

    Audio that cannot be read becomes a finding, and the annotation is still written if there are tiers.
    """
    name = job.plan.name
    if not job.write_beside_annotation(*_bundle_path(job.plan.kept[0].split, name)):
        return
    annotation, losses = _linked_annotation(job.reader, exportable(job.plan.recording.attrs, job.options))
    job.written.losses += losses
    # The bundle must name its own audio, not that of the file which it was read from.
    annotation = replace(without_audio_name(annotation), recording=name.partition("/")[2], span=None)
    if data := job.render(annotation, "emudb", WriteOptions(job.options.spread, job.rate or None)):
        job.file(WORK, f"{name}.json").write_bytes(data)


def finish(export: Export) -> Iterator[Loss]:
    """Write the annotations and each database's configuration.

    Every bundle must have every level, so they are made to conform once all are known. Yields the losses.
    """
    plans = {split: export.table.plans(_plans_in(export, split)) for split in export.splits}
    provisional = {plan.name: export.folder / WORK / f"{plan.name}.json" for its in plans.values() for plan in its}
    declared = [config for corpus in export.corpora for config in corpus.opened.reference.configurations]
    tracks = sum(len(config.tracks) for config in declared)
    yield Loss(None, "extra", tracks, "signal tracks are left out, with the display settings; emuR can make them anew")
    own = [replace(config, rest={}) if tracks else config for config in declared]
    merged = merge_configs("", chain(own, (config_of(path.read_bytes()) for path in provisional.values())))
    for split, its_plans in plans.items():
        digest, config = blake2b(digest_size=16), merged
        for plan in its_plans:
            data, losses = conform(provisional[plan.name].read_bytes(), merged)
            if not _is_from_emudb(plan.recording):
                data = link_parentless_items(data, HEADER_LEVEL)
                config = merge_configs("", [config, config_of(data)])
            *folders, stem = _bundle_path(split, plan.name)
            export.file(*folders, f"{stem}_annot.json").write_bytes(data)
            digest.update(data)
            yield from losses
        name = split or export.home.name.removesuffix("_emuDB")
        config = replace(config, name=name, rest={**config.rest, "UUID": str(UUID(bytes=digest.digest(), version=4))})
        export.file(split and f"{split}_emuDB", f"{name}_DBconfig.json").write_bytes(write_config(config))


def _plans_in(export: Export, split: str) -> pl.Series:
    return export.table.kept("plan", "split").filter(split=split)["plan"]


def _bundle_path(split: str, name: str) -> tuple[str, ...]:
    """The folders of a bundle, and last the stem of its files."""
    session, _, bundle = name.partition("/")
    return split and f"{split}_emuDB", f"{session}_ses", f"{bundle}_bndl", bundle


def _is_from_emudb(recording: RecordingFiles) -> bool:
    """Whether a recording has no annotation but an emuDB's, whose hierarchy is kept as its authors made it."""
    return all(kind.format == "emudb" for _, kind in recording.annotations)


def _linked_annotation(reader: RecordingReader, attrs: Mapping[str, str]) -> tuple[Annotation, list[Loss]]:
    """The annotation as the files state it. Outside an emuDB, nested tiers are linked and attributes added."""
    annotation, role_tiers = reader.assembly.annotation, reader.roles
    if not reader.assembly.overlaid and _is_from_emudb(reader.recording):
        return annotation, []
    annotation, losses = link_by_time(replace(annotation, attrs={**annotation.attrs, **attrs}))
    # Roles nest by definition, however many of their items straddle.
    roles = [role for role in (role_tiers.utterances, role_tiers.words, role_tiers.phones) if role]
    pairs = [
        (upper.position, lower.position)
        for uppers, lowers in pairwise(roles)
        for upper, lower in product(uppers, lowers)
        if upper.speaker == lower.speaker or None in (upper.speaker, lower.speaker)
    ]
    annotation, more = link_by_time(annotation, pairs)
    return annotation, list(dict.fromkeys(losses + more))


TARGET = Target("emudb", write, finish, whole=True, audio_formats=("wav",), naming=naming, attributes=("recording_",))
