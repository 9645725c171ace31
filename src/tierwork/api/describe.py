"""Corpora, recordings and files as plain JSON values: what `info` and `show` print."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from tierwork.base.findings import Finding
from tierwork.base.json_values import Json
from tierwork.corpus.census import Census, speakers_of
from tierwork.corpus.inference.explanation import describe_guesses, describe_records
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.roles import ROLES
from tierwork.model.annotation import Annotation
from tierwork.model.reference import Lexicon, Table
from tierwork.model.tier import Tier

if TYPE_CHECKING:
    from tierwork.audio.file import AudioFile


_OF_A_TIER = ("name", "kind", "items", "labels", "commonest")


def describe_corpus(corpus: OpenedCorpus, census: Census) -> Json:
    """Describe a corpus: its size, speakers, tiers, tables and lexica, and the files that were left out."""
    layout, reference = corpus.layout, corpus.reference
    left_out = [*corpus.listing.left_out, *((finding.path, finding.message) for finding in census.unread)]
    return {
        "layout": layout.name,
        "title": layout.title,
        "recordings": len(corpus.recordings),
        "with_audio": census.with_audio,
        "annotated": census.annotated,
        "seconds": census.seconds,
        "channels": list(layout.channels),
        "speakers": [{"id": id, **speaker.attrs} for id, speaker in speakers_of(corpus, census).items()],
        "speaker_sources": {source: sorted(labels) for source, labels in sorted(census.speaker_sources.items())},
        "tiers": [{key: getattr(tier, key) for key in _OF_A_TIER} for tier in census.tiers],
        "roles": {role: [tier for its_role, tier in census.roles if its_role == role] for role in ROLES},
        "read_from": describe_records(layout),
        "guesses": describe_guesses(corpus, census),
        "splits": [split._asdict() for split in census.splits],
        "split_folders": list(layout.folders.splits or ()),
        "tables": [{"name": n, "path": t.source, "rows": len(t)} for n, t in reference.tables_by_name().items()],
        "lexica": [{"name": n, "path": x.source, "entries": len(x)} for n, x in reference.lexica.items()],
        "known_errors": [{"path": path, "text": text} for path, text in reference.known_errors],
        "left_out": [{"path": path, "reason": reason} for path, reason in sorted(left_out, key=str)],
        "findings": _findings([*corpus.listing.findings, *census.findings]),
    }


def describe_recording(reader: RecordingReader) -> Json:
    """Describe a recording with its audio files and all its items."""
    return {
        "id": reader.recording.id,
        "attrs": dict(reader.recording.attrs),
        "signals": [asdict(signal) for signal in reader.signals()],
        "tiers": [_tier(tier) for tier in reader.annotation.tiers],
        "findings": _findings(reader.findings()),
    }


def describe_annotations(annotations: Sequence[Annotation]) -> Json:
    """Describe the annotations that one file holds, with all their items."""
    first, many = annotations[0], len(annotations) > 1
    tiers = [
        _tier(tier) | ({"recording": annotation.recording} if many else {})
        for annotation in annotations
        for tier in annotation.resolved().tiers
    ]
    attrs = {} if many else dict(first.attrs)
    return {"format": first.format, "attrs": attrs, "tiers": tiers, "findings": _findings(first.findings)}


def describe_audio(file: "AudioFile") -> Json:
    """Describe an audio file's format and header."""
    facts = {name: getattr(file, name) for name in ("format", "coding", "rate", "channels", "frames", "seconds")}
    return {**facts, "header": dict(file.header), "findings": _findings(file.findings)}


def describe_rows(content: Table | Lexicon) -> Json:
    """Give a table or a lexicon as columns and rows."""
    if isinstance(content, Table):
        columns, rows = list(content.columns), [dict(row) for row in content]
    else:
        columns = ["word", "pronunciation"]
        rows = [{"word": entry.word, "pronunciation": entry.pronunciation} for entry in content]
    return {"columns": columns, "rows": rows, "findings": _findings(content.findings)}


def _tier(tier: Tier) -> Json:
    items = [
        {
            "label": item.label,
            "start": item.start,
            "end": item.end,
            "timing": item.timing,
            "speaker": item.speaker,
            "attrs": item.attrs,
        }
        for item in tier
    ]
    return {"name": tier.name, "kind": tier.kind, "items": items}


def _findings(findings: Iterable[Finding]) -> list[Json]:
    return [asdict(finding) for finding in findings]
