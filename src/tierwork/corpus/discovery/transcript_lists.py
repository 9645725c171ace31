"""Tables in someone's own corpus that give the text of each audio file, such as a `metadata.csv`."""

import os
import re
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import NamedTuple

from tierwork.base.errors import ReadError
from tierwork.base.messages import count, excerpt
from tierwork.base.names import fold
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.discovery.shared_files import UNPLACED, RecordingsByName
from tierwork.corpus.discovery.walk import Listing
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.formats import registry
from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.formats.tables.cells import filled_lines
from tierwork.model.reference import Table

_FILES = ("file_name", "filename", "file name", "file", "path", "audio", "wav", "wav_filename", "id")
_TEXTS = ("text", "transcript", "transcription", "sentence")
_SPEAKERS = ("speaker", "speaker_id", "client_id")
_HEAD = 2000
"""Characters within which the header must lie."""
_PHRASE = re.compile(r"[^\W\d_]\W? [^\W\d_]|[^\W\d_]{2}[.?!。？！]")


class TranscriptList(NamedTuple):
    """A table that gives the text of each audio file."""

    table: Table
    folder: str
    """The table's folder, from the corpus's root."""
    file: str
    text: str
    """With `file`, the names of its two columns."""


def read_list(match: Match, encoding: str | None, audio: Container[str]) -> TranscriptList | None:
    """The file, if it is a table without tiers that has a column of names, each once, and a column of text.

    `audio` has the folded names of the audio files, without folder and suffix.
    """
    if not match.file.name.lower().endswith((".csv", ".tsv", ".txt")):
        return None
    with suppress(ReadError):
        source = Source.open(match.file.path, encoding=encoding)
        if table := _read_without_header(source, audio) or _read_with_header(source):
            file, text = (next((n for n in names if n in table.columns), "") for names in (_FILES, _TEXTS))
            named = [row[file] for row in table if file in row]
            if named and text and len(set(named)) == len(named):
                return TranscriptList(table, os.path.dirname(match.fields["path"]), file, text)
    return None


def _read_with_header(source: Source) -> Table | None:
    """Read a table whose header names a column of text, unless it is in an annotation format."""
    if source.suffix == ".txt" or not any(name in source.text[:_HEAD].lower() for name in _TEXTS):
        return None
    format = registry.identify(source)
    return read_table(source) if format is None or format.vague else None


def _read_without_header(source: Source, audio: Container[str]) -> Table | None:
    """Read LJSpeech's `name|text|text in words` or LibriSpeech's `name TEXT`. Quotes are part of the text in both."""
    first = source.text[:_HEAD].lstrip().partition("\n")[0]
    separator = next((each for each in "|\t" if each in first), None)
    name = fold(re.split(r"[/\\]", "".join(first.split(separator, 1)[:1]).strip())[-1])
    if name not in audio and os.path.splitext(name)[0] not in audio:
        return None
    lines = [(n, text.split(separator, -1 if separator else 1)) for n, text in filled_lines(source)[0] if text.strip()]
    for column in range(len(lines[0][1]) - 1, 0, -1):
        rows = [{"file": cells[0].strip(), "text": "".join(cells[column : column + 1]).strip()} for _, cells in lines]
        if 2 * sum(bool(_PHRASE.search(row["text"])) for row in rows) > len(rows):
            return Table(("file", "text"), tuple(rows), tuple(n for n, _ in lines), source.path, source.findings)
    return None


def give_texts(lists: Iterable[TranscriptList], recordings: Iterable[RecordingFiles], listing: Listing) -> None:
    """Give each recording its row's text and speaker. Of two lists that name one recording, the first counts."""
    names = None
    for table, folder, file, text in lists:
        names = names or RecordingsByName(recordings)
        speaker = next((name for name in _SPEAKERS if name in table.columns), "")
        unplaced = []
        for row, line in zip(table.rows, table.lines, strict=True):
            found = names.find(f"{folder}/{row.get(file, '')}".lstrip("/"))
            if len(found) != 1:
                unplaced.append((row.get(file, ""), line))
                continue
            found[0].texts.setdefault("transcript", (row.get(text, ""), table.source, line))
            if speaker in row:
                found[0].attrs.setdefault("speaker", row[speaker])
        listing.findings += table.findings
        if unplaced:
            name, line = unplaced[0]
            more = f", and likewise {count(len(unplaced) - 1, 'other')}" if len(unplaced) > 1 else ""
            message = f"the name {excerpt(name)} fits no recording or several{more}"
            listing.findings.append(UNPLACED.finding(message, table.source, line))
