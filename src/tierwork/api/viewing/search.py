"""A search as a queue: its hits in context, each with the reviewer's verdict."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import polars as pl

from tierwork.api.describe import Json
from tierwork.api.hits import Hits
from tierwork.api.viewing.review import Mark, Queue, Reviews, Verdict
from tierwork.base.errors import UsageError
from tierwork.base.words import count
from tierwork.formats.frames import write_frame


class Search:
    """The hits stay as they were found, so that correcting one does not move the queue under the reviewer."""

    def __init__(self, hits: Hits, reviews: Reviews) -> None:
        self._hits, self._reviews = hits, reviews
        self._rows: dict[Mark, int | None] = {}

    def summary(self) -> Json:
        queue, hints = self._queue(), list(self._hits.hints)
        verdicts = [mark.verdict for mark in self._marks(queue).values()]
        if unread := {finding.path for finding in self._hits.findings if finding.severity == "error"}:
            hints.append(f"Hits may be missing from {count(len(unread), 'file')} with errors; see the findings.")
        return {
            "total": len(self._hits),
            "position": max(0, min(queue.position, len(self._hits) - 1)),
            "accepted": verdicts.count("accepted"),
            "flagged": verdicts.count("flagged"),
            "hints": hints,
        }

    def rows(self, first: int, size: int) -> Json:
        marks = self._marks(self._queue())
        rows = self._hits[first : first + size].add("before", "after", "words").table.to_dicts()
        for n, row in enumerate(rows, first):
            row |= {"n": n, "verdict": marks[n].verdict if n in marks else None}
        return {"total": len(self._hits), "rows": rows}

    def go(self, n: int) -> None:
        """Note the hit at which the review is to resume."""
        self.hit(n)
        with self._reviews.changing(self._hits.query) as queue:
            queue.hits, queue.position = len(self._hits), n

    def judge(self, n: int, verdict: Verdict | None) -> None:
        """Give a verdict, or with None take it back. The review will resume at the next hit."""
        hit = self.hit(n)
        with self._reviews.changing(self._hits.query) as queue:
            self._marks(queue)
            queue.marks = [mark for mark in queue.marks if self._rows[mark] != n]
            if verdict:
                where = hit["id"], hit["recording"], hit["label"], hit["start"], hit["end"]
                mark = Mark(*where, verdict, *self._reviews.signature())
                queue.marks.append(mark)
                self._rows[mark] = n
            queue.hits, queue.position = len(self._hits), n + bool(verdict)

    def csv(self) -> bytes:
        """Every hit with its verdict, and then the verdicts on hits that the query no longer finds."""
        queue = self._queue()
        marks, table = self._marks(queue), self._hits.table
        added = (
            pl.Series(name, [getattr(marks[n], name) if n in marks else None for n in range(len(table))], pl.String)
            for name in ("verdict", "by", "at")
        )
        frame = table.with_columns(*added, found=True)
        if gone := [
            msgspec.structs.asdict(mark) | {"found": False} for mark in queue.marks if self._rows[mark] is None
        ]:
            frame = pl.concat([frame, pl.DataFrame(gone, infer_schema_length=None)], how="diagonal_relaxed")
        with TemporaryDirectory() as folder:
            write_frame(frame, path := Path(folder, "queue.csv"))
            return path.read_bytes()

    def hit(self, n: int) -> Json:
        if not 0 <= n < len(self._hits):
            raise UsageError(f"there is no hit number {n + 1}; the query has {count(len(self._hits), 'hit')}")
        return self._hits[n : n + 1].table.row(0, named=True)

    def _queue(self) -> Queue:
        return self._reviews.read().get(self._hits.query) or Queue()

    def _marks(self, queue: Queue) -> dict[int, Mark]:
        """By the number of their hit."""
        if new := [mark for mark in queue.marks if mark not in self._rows]:
            table = self._hits.table.with_row_index("n").filter(pl.col("recording").is_in([m.recording for m in new]))
            alike = defaultdict(list)
            for hit in table.iter_rows(named=True):
                alike[hit["recording"], hit["label"]].append(hit)
            self._rows |= {mark: _row_of(mark, alike[mark.recording, mark.label]) for mark in new}
        return {n: mark for mark in queue.marks if (n := self._rows[mark]) is not None}


def _row_of(mark: Mark, alike: Sequence[Json]) -> int | None:
    """Among hits of the mark's recording and label, the one in its place; where times do not tell, that of its id."""
    if mark.start is not None and mark.end is not None:
        timed = [hit for hit in alike if hit["start"] is not None and hit["end"] is not None]
        there = [hit for hit in timed if hit["start"] <= (mark.start + mark.end) / 2 <= hit["end"]]
        if len(there) == 1:
            return int(there[0]["n"])
        if mark.start != mark.end:  # A point that was moved a little is still that point.
            alike = [hit for hit in timed if hit["start"] < mark.end and mark.start < hit["end"]]
    return next((int(hit["n"]) for hit in alike if hit["id"] == mark.id), None)
