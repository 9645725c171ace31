"""Saying what was guessed about someone's own folder: the columns of its tables, its captions, tiers and pairs."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tierwork.base.arguments import listed
from tierwork.base.findings import Finding
from tierwork.base.json_values import Json
from tierwork.base.messages import count, some
from tierwork.base.names import fold
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.layout.values import Value, fields_of
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.formats.source import split_name

if TYPE_CHECKING:
    from tierwork.corpus.census import Census
    from tierwork.corpus.opened import OpenedCorpus

_READINGS = {
    "ROW010": "Captions that roll, grow or are highlighted give each word once",
    "ROW011": "Cues that overlap the next end where that starts",
    "ROW012": "Titles, headings and a program's own lines are not read as speech",
}
"""By the code of a reader's finding, the guess that it reports."""


def describe_guesses(corpus: "OpenedCorpus", census: "Census") -> list[str]:
    """A sentence for each guess about the pairing, the captions and the tiers of someone's own folder."""
    if not corpus.layout.roles.guess:
        return []
    return [*_pairs(corpus.recordings.values()), *_readings(census.findings), *_speech_tiers(census)]


def _pairs(recordings: Iterable[RecordingFiles]) -> Iterator[str]:
    """Say which files were paired with audio of another name."""
    pairs = []
    for recording in recordings:
        audio = [os.path.basename(path) for path, _ in recording.signals]
        own = [*(path for path, _ in recording.annotations), *(file.path for file in recording.records)]
        for name in map(os.path.basename, own if audio else ()):
            stem = fold(split_name(name)[0])
            if not any(stem in (fold(each), fold(split_name(each)[0])) for each in audio):
                pairs.append(f"{name} with {audio[0]}")
    if pairs:
        yield f"Paired though their names differ: {some(pairs, 3)}"


def _readings(findings: Iterable[Finding]) -> Iterator[str]:
    """Say how captions and typed transcripts were read, and in how many files."""
    paths: dict[str, set[str | None]] = {code: set() for code in _READINGS}
    for finding in findings:
        if finding.code in paths:
            paths[finding.code].add(finding.path)
    yield from (f"{_READINGS[code]}: {count(len(files), 'file')}" for code, files in paths.items() if files)


def _speech_tiers(census: "Census") -> Iterator[str]:
    """Say which tiers were taken for the speech, if others with labels were given no role."""
    speech = sorted({name for role, name in census.roles if role in ("utterances", "words")})
    with_role = {name for _, name in census.roles}
    others = sorted({tier.name for tier in census.tiers if tier.has_text} - with_role - {"transcript"})
    if others:
        taken = f"The speech is taken from {some(list(map(repr, speech)))}, and not" if speech else "No speech is taken"
        yield f"{taken} from {some(list(map(repr, others)))}; choose with --role utterances=TIER"


def describe_records(layout: Layout) -> list[Json]:
    """For each kind of table in someone's own folder, where it takes each meaning from."""
    described: list[Json] = []
    for kind in layout.records if layout.roles.guess else ():
        meanings = kind.meanings()
        described.append(
            {
                "files": list(listed(kind.match)),
                "columns": {name: found for name, value in meanings.items() if (found := _columns_in(value))},
                "constants": {name: value for name, value in meanings.items() if not _columns_in(value)},
                "time_unit": kind.unit if "start" in meanings else None,
            }
        )
    return described


def _columns_in(value: Value) -> list[str]:
    """The columns that a value draws on."""
    return list(dict.fromkeys(fields_of(value)))


def in_words(described: Json) -> str:
    """One of the descriptions of `describe_records`, as a line for the user."""
    parts = [
        f"{meaning} from {' and '.join(name if name.startswith('column ') else repr(name) for name in names)}"
        for meaning, names in described["columns"].items()
    ]
    parts += [f"{meaning} {value}" for meaning, value in described["constants"].items()]
    if unit := described["time_unit"]:
        parts.append(f"times in {({'s': 'seconds', 'ms': 'milliseconds'}).get(unit) or f'units of 1/{unit:g} s'}")
    return f"{some([name.replace('{path}', '*') for name in described['files']], 3)}: {', '.join(parts)}"
