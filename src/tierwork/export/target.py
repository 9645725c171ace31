"""What a module must supply to add an export target, and what it is given."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from tierwork.audio.handle import AudioFile
from tierwork.base.findings import Finding
from tierwork.base.names import safe_id
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.export.attributes import AttributeColumns
from tierwork.export.job import Job
from tierwork.export.options import Options
from tierwork.export.selection import SpeakerAttributes
from tierwork.export.sources import ExportedCorpus
from tierwork.export.table.plan import Segment
from tierwork.export.table.plans import PlanTable, segments_in
from tierwork.export.table.rows import as_printable, described, kept_in_parts, with_whole_files
from tierwork.model.loss import Loss
from tierwork.model.report import Ledger
from tierwork.phonetics.markup import Token

ALL_ATTRIBUTES = ("speaker_", "recording_")


@dataclass(frozen=True, slots=True)
class Export:
    """What a target's `finish` is given: the table of all that was kept, once its files are written."""

    table: PlanTable
    options: Options
    folder: Path
    """Where the files are now."""
    home: Path
    """Where they will be, as an absolute path."""
    splits: Mapping[str, bool]
    """By name, whether each is one to train on. Without splits, all is under the empty name."""
    speakers: SpeakerAttributes
    attributes: AttributeColumns
    ledger: Ledger

    @property
    def corpora(self) -> Sequence[ExportedCorpus]:
        """The corpora that went into the export."""
        return self.table.corpora

    def file(self, *path: str) -> Path:
        """The path of a file in the export, whose folders are made if need be."""
        place = self.folder.joinpath(*path)
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def path(self, audio: str) -> str:
        """How a list names a file: absolutely, unless the user asked otherwise."""
        return audio if self.options.relative else str(self.home / audio)

    def sex(self, speaker: str) -> str | None:
        """The sex of a speaker, unless it is unknown or omitted."""
        return self.speakers.get(speaker, {}).get("sex") if "speaker_sex" in self.attributes.names else None

    def parts(self, split: str | None = None) -> Iterator[pl.DataFrame]:
        """Yield the segments of one split, or of all, some thousands at a time, as `rows.described` gives them."""
        return (described(self.table, part) for part in kept_in_parts(self.table, split))

    def in_whole_files(self, split: str) -> Iterator[pl.DataFrame]:
        """Yield the `parts` of a split, with the columns that `rows.with_whole_files` adds."""
        home = os.path.join(self.home, "")
        return (with_whole_files(self.table, part, self.options, home) for part in self.parts(split))

    def rows(self, split: str) -> Iterator[tuple[Segment, dict[str, Any]]]:
        """The columns of the targets that have a row for each clip. Every row of every split has the same."""
        is_translated = self.table.kept((pl.col("translation") != "").any()).item()
        for part in self.parts(split):
            rows = part.select(
                pl.col("name").alias("id"),
                "text",
                as_printable(part["speaker"]).fill_null(""),
                *("recording", "start", "end", "unclear", "language", "split", "corpus"),
                *(pl.col("translation", "translation_language").fill_null(""),) * is_translated,
            )
            attributes = pl.DataFrame([rows["id"], *self.attributes.of(part)]).iter_rows(named=True)
            for segment, row, more in zip(segments_in(part), rows.iter_rows(named=True), attributes, strict=True):
                if self.options.window:
                    row["segments"] = _within_window(segment.start, segment.parts)
                yield segment, row | more

    def windows_as_json(self, part: pl.DataFrame) -> pl.Series:
        """For each window among some segments, its utterances as `rows` gives them, in JSON."""
        windows = (
            _within_window(start, json.loads(parts)) for start, parts in part.select("start", "parts").iter_rows()
        )
        return pl.Series([msgspec.json.encode(window).decode() for window in windows], dtype=pl.String)


def _within_window(window_start: float, parts: Iterable[tuple[float, float, str]]) -> list[dict[str, Any]]:
    """The utterances of a window, with their times counted from its start."""
    return [
        {"start": round(start - window_start, 9), "end": round(end - window_start, 9), "text": text}
        for start, end, text in parts
    ]


def _by_id(recording: RecordingFiles) -> str:
    return safe_id(recording.id)


@dataclass(frozen=True, slots=True)
class Target:
    """An export target: the functions that write its files, and what it needs of the audio and text."""

    name: str
    write: Callable[[Job], None]
    """Write one recording's files. It runs in a worker."""
    finish: Callable[[Export], Iterable[Loss | Finding] | None] | None = None
    """Write the lists, and say what they could not hold."""
    whole: bool = False
    """It takes recordings with all their tiers, and not utterances."""
    audio_formats: tuple[str, ...] = ("wav", "flac")
    text: str = "plain"
    """The rendering, unless the user chooses."""
    tokens: Callable[[Iterable[Token]], Sequence[Token]] = tuple
    """From an utterance's tokens to those that are rendered."""
    naming: Callable[[RecordingFiles], str] = _by_id
    """A recording's id in the export. Those that clash are numbered."""
    speaker_ids: bool = False
    """Every segment needs a speaker, whose id is of letters, digits and `_`."""
    translations: bool = True
    attributes: tuple[str, ...] = ()
    """How the names of the attributes' columns start that it writes. The others are reported as not carried over."""
    reads: Callable[[AudioFile, bool], bool] | None = None
    """Whether its lists can name an original file, given also whether all of that is one utterance."""
