"""The plans of all the recordings of an export, as a table. A plan becomes an object only while it is used."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from tierwork.base.bulk.blocks import BLOCK, Blocks
from tierwork.base.bulk.frames import REPEATED, frame_of
from tierwork.corpus.records.items import ATTRIBUTE
from tierwork.corpus.speaker_channels import MIX
from tierwork.export.sources import ExportedCorpus
from tierwork.export.table.columns import MIXED, NOTES, OF_EVERY_PLAN, Columns, PlanColumns
from tierwork.export.table.plan import ExportPlan, Reason, Segment

REASON = pl.Enum([reason.value for reason in Reason])
IS_KEPT = pl.col("dropped").is_null()
SECONDS = (pl.col("end") - pl.col("start")).round(9)

_TYPES: dict[str, Any] = {
    **dict.fromkeys(("id", "name", "text", "original", "translation", "parts"), pl.String),
    **dict.fromkeys(
        ("speaker", "stated", "number", "fault", "split", "translated_into", f"{ATTRIBUTE}speaker"), REPEATED
    ),
    **dict.fromkeys(("unclear", "hit", "training", "is_unusable"), pl.Boolean),
    **dict.fromkeys(("start", "end"), pl.Float64),
    **dict.fromkeys(("rest", "dropped"), REASON),
    "plan": pl.UInt32,
    "rate": pl.Int32,
    "frames": pl.Int64,
    "channel": pl.Int16,
}


class PlanTable:
    """The plans of the corpora's recordings, numbered through in their order. Each frame is sorted by `plan`.

    - `recordings` has a row for each plan, with a column for each attribute of its recording.
    - `segments` has the fields of `Segment`, in order of time.
    - `voices` has a row for each speaker of each plan, with what is `stated` of them as JSON.
    - `notes` has, by name of field and by plan, what most plans lack, such as findings.
    """

    def __init__(self, corpora: Sequence[ExportedCorpus], batches: Iterable[PlanColumns]) -> None:
        self.corpora = corpora
        self._files = [corpus.opened.by_position() for corpus in corpora]
        self._firsts = list(accumulate(map(len, self._files), initial=0))
        self.notes: dict[str, dict[int, Any]] = {name: {} for name in NOTES}
        recordings, segments, voices, first = [], [], [], 0
        for batch in batches:
            recordings.append(as_frame(batch.recordings))
            segments.append(as_frame(batch.segments, first))
            voices.append(as_frame(batch.voices, first))
            for name, notes in batch.notes.items():
                self.notes[name].update((first + number, note) for number, note in notes.items())
            first += len(recordings[-1])
        corpus = np.repeat(np.arange(len(corpora), dtype=np.uint16), np.diff(self._firsts))
        self.recordings = pl.concat(recordings, how="diagonal", rechunk=True).with_row_index("plan")
        self.recordings = self.recordings.with_columns(corpus=pl.Series(corpus))
        self.segments, self.voices = pl.concat(segments, rechunk=True), pl.concat(voices, rechunk=True)

    def by_corpus(self) -> Iterator[tuple[ExportedCorpus, pl.Expr]]:
        """Yield each corpus, with the condition that a row of any of the frames is one of its."""
        for corpus, (first, last) in zip(self.corpora, pairwise(self._firsts), strict=True):
            yield corpus, pl.col("plan").is_between(first, last, closed="left")

    def kept(self, *columns: str | pl.Expr) -> pl.DataFrame:
        """Some columns of the segments that were not dropped."""
        return self.segments.lazy().filter(IS_KEPT).select(*columns).collect()

    def of_recordings(self, name: str, rows: pl.DataFrame) -> pl.Series:
        """For each row of a frame that has the column `plan`, a column of `recordings`. It may lack an attribute's."""
        if name not in self.recordings.columns:
            return pl.Series(name, dtype=pl.String).clear(len(rows))
        return self.recordings[name].gather(rows["plan"])

    def source_ids(self, rows: pl.DataFrame) -> pl.Series:
        """For each row, its recording's own id, after its corpus's name if there are several."""
        ids, prefixes = self.of_recordings("id", rows), pl.Series([corpus.prefix for corpus in self.corpora])
        return prefixes.gather(self.of_recordings("corpus", rows)) + ids if len(self.corpora) > 1 else ids

    def source_id(self, plan: int) -> str:
        """What `source_ids` gives for one plan."""
        return f"{self.corpora[self.recordings['corpus'][plan]].prefix}{self.recordings['id'][plan]}"

    def note(self, name: str, plan: int, more: Iterable[object]) -> None:
        """Add to a plan's findings or losses."""
        if more := list(more):
            self.notes[name][plan] = [*self.notes[name].get(plan, ()), *more]

    def plans(self, numbers: pl.Series | None = None) -> Sequence[ExportPlan]:
        """The plans with these rising numbers, or all. Changing one does not change the table."""
        chosen = self.recordings["plan"] if numbers is None else numbers
        return Blocks(lambda block: self._plans(chosen.slice(block * BLOCK, BLOCK)), range(len(chosen)))

    def _plans(self, numbers: pl.Series) -> list[ExportPlan]:
        """Make the plans with these rising numbers."""
        plans = {}
        columns = self.recordings.select("plan", "corpus", *OF_EVERY_PLAN)[numbers]
        languages = self.of_recordings(f"{ATTRIBUTE}language", columns)
        for row, language in zip(columns.iter_rows(named=True), languages, strict=True):
            number, position = row.pop("plan"), row.pop("corpus")
            recording, corpus = self._files[position][number - self._firsts[position]], self.corpora[position]
            if language and not recording.attrs.get("language"):  # Its annotation states one.
                recording = recording.copy(attrs=recording.attrs | {"language": language})
            row |= {"rest": Reason(row["rest"]), "channel": MIX if row["channel"] == MIXED else row["channel"]}
            row |= {name: notes[number][:] for name, notes in self.notes.items() if number in notes}
            plans[number] = ExportPlan(recording, corpus=corpus.name, prefix=corpus.prefix, **row)
        rows = rows_of(self.segments, numbers)
        for number, segment in zip(rows["plan"], segments_in(rows), strict=True):
            plans[number].segments.append(segment)
        for number, speaker, stated in rows_of(self.voices, numbers).iter_rows():
            plans[number].speakers[speaker] = attributes_in(stated)
        return list(plans.values())


def as_frame(columns: Columns, first_plan: int = 0) -> pl.DataFrame:
    """The frame of some columns of the table, whose plans are numbered from `first_plan`."""
    frame = frame_of(columns, {name: _TYPES.get(name, pl.String) for name in columns})
    return frame.with_columns(pl.col("plan") + first_plan) if first_plan else frame


def rows_of(frame: pl.DataFrame, plans: pl.Series) -> pl.DataFrame:
    """The rows of some plans, whose numbers rise, in a frame that is sorted by plan."""
    if plans.is_empty():
        return frame.clear()
    first, last = frame["plan"].search_sorted(plans[0], "left"), frame["plan"].search_sorted(plans[-1], "right")
    return frame.slice(first, last - first).filter(pl.col("plan").is_in(plans.implode()))


def segments_in(rows: pl.DataFrame) -> Iterator[Segment]:
    """Yield rows that have the fields of `Segment` as objects."""
    for row in rows.select(Segment.__struct_fields__).iter_rows(named=True):
        row["parts"] = tuple(map(tuple, json.loads(row["parts"]))) if row["parts"] else ()
        row["dropped"] = row["dropped"] and Reason(row["dropped"])
        row["channel"] = MIX if row["channel"] == MIXED else row["channel"]
        yield Segment(**row)


@lru_cache(maxsize=4096)
def attributes_in(stated: str) -> dict[str, str]:
    """The attributes in a cell of `stated`. The result is shared, and must not be changed."""
    return dict(json.loads(stated))
