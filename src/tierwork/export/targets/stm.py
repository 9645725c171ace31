"""For scoring with sclite: `reference.stm`, and the audio to recognise under the names that it uses."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import polars as pl

from tierwork.export.job import Job
from tierwork.export.target import Export, Target
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.model.annotation import Annotation
from tierwork.model.loss import Loss
from tierwork.model.tier import Tier

_COLUMNS = ("seconds", "file_start", "file_end", "text", "speaker")
_IGNORED = ("IGNORE_TIME_SEGMENT_IN_SCORING", "excluded_region")
_SYNTAX = re.compile(r"[(){}]")
"""sclite reads these as optional words and alternatives."""


def write(job: Job) -> None:
    """Write the audio of a recording, with a file for each channel in use."""
    job.write_each_channel()


def finish(export: Export) -> Iterator[Loss]:
    """Write each split's `reference.stm`, and yield what it could not hold."""
    for split in export.splits:
        rows = pl.concat(part.select("file", *_COLUMNS) for part in export.in_whole_files(split))
        with export.file(split, "reference.stm").open("wb") as file:
            for name, segments in groupby(rows.sort("file", maintain_order=True).iter_rows(), key=itemgetter(0)):
                data, losses = registry.to_bytes(_reference(name, list(segments)), "stm", WriteOptions())
                file.write(data)
                yield from losses
    changed = export.table.kept(pl.col("text").str.contains(_SYNTAX.pattern).sum()).item()
    yield Loss(None, "labels", changed, "texts lost the brackets and braces that are commands to sclite")


def _reference(name: str, segments: list[tuple[str, float, float, float, str, str]]) -> Annotation:
    """A recording's reference text, with the stretches outside its segments marked to be ignored in scoring.

    The recogniser hears the whole recording, so what it says there must not count against it. Each of
    the `segments` has the file's id and the `_COLUMNS`.
    """
    rows, reach = [], 0.0
    for _, _, start, end, text, speaker in segments:
        if start > reach:
            rows.append((reach, start, *_IGNORED))
        rows.append((start, end, " ".join(_SYNTAX.sub("", text).split()), speaker))
        reach = max(reach, end)
    if (last := segments[0][1]) > reach:
        rows.append((reach, last, *_IGNORED))
    starts, ends, labels, speakers = zip(*rows, strict=True)
    tier = Tier("utterances", "interval", labels, starts, ends, item_attrs={"speaker": speakers})
    return Annotation((tier,), recording=name)


TARGET = Target("stm", write, finish, text="normalised", speaker_ids=True, translations=False)
