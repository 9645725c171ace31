"""The audio of a search's hits, one file each."""

import os
from collections.abc import Sequence
from functools import partial
from math import isfinite
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tierwork.audio.channel import ChannelReader, is_silent
from tierwork.audio.write import write_audio
from tierwork.base.errors import ReadError, UsageError
from tierwork.base.findings import Finding, Rule, StrPath
from tierwork.base.messages import some
from tierwork.base.output import new_folder
from tierwork.base.parallel import map_each
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import (
    ChannelId,
    ChannelOption,
    SpeakerChannels,
    check_channel_option,
    report_untold,
)
from tierwork.export.table.plan import ASSUMED, SILENT
from tierwork.formats.tables.dataframes import write_frame
from tierwork.model.clock import OVERRUN, to_seconds, to_ticks
from tierwork.model.report import Report
from tierwork.phonetics.markup import is_phone

NO_CLIP = Rule(
    "EXP003",
    "hit-without-audio",
    "error",
    "A hit has no clip, or only part of one: it lies outside its audio, or it is a point and no padding was asked for.",
)

_ADDED = {"file": pl.String, "clip_start": pl.Float64, "clip_end": pl.Float64}


class _Hit(NamedTuple):
    """A row of a search's table, with its number from 0."""

    number: int
    id: str
    speaker: str | None
    start: float | None
    end: float | None
    label: str | None


class _Clips(NamedTuple):
    """What was cut from one recording."""

    rows: dict[int, tuple[str, float, float]]
    """By the hit's number, its file and the times of its clip."""
    findings: list[Finding]
    untold: tuple[str, ...]


def write_clips(
    corpus: OpenedCorpus,
    table: pl.DataFrame,
    output: StrPath,
    padding: float,
    channel: ChannelOption,
    *,
    overwrite: bool,
    jobs: int,
) -> Report:
    """Write a WAV file for each hit, and `clips.csv`, which says which is which.

    Clips are named by their row's number, so that no label shapes a path. A hit that has no length or audio, or is a
    phone over silence, gets a finding and an empty `file` cell.
    """
    if not (isfinite(padding) and padding >= 0):
        raise UsageError(f"the padding is seconds from 0, not {padding}")
    corpus.refuse_inside(output)
    check_channel_option(corpus, channel)
    by_recording: dict[str, list[_Hit]] = {}
    for number, (recording, *hit) in enumerate(table.select("recording", *_Hit._fields[1:]).iter_rows()):
        if recording is not None:
            by_recording.setdefault(recording, []).append(_Hit(number, *hit))
    tasks = [(corpus.reader(id).recording, hits) for id, hits in by_recording.items()]
    rows: list[tuple[str, float, float] | tuple[None, None, None]] = [(None, None, None)] * len(table)
    findings: list[Finding] = []
    untold: dict[str, tuple[str, ...]] = {}
    with new_folder(output, overwrite=overwrite) as folder:
        work = partial(_cut_recording, corpus.layout, folder, padding, channel, max(4, len(str(len(table)))))
        for id, clips in zip(by_recording, map_each(work, tasks, jobs=jobs, doing="Cutting"), strict=True):
            findings += clips.findings
            untold[id] = clips.untold
            for number, row in clips.rows.items():
                rows[number] = row
        added = pl.DataFrame(rows, schema=_ADDED, orient="row")
        write_frame(table.with_columns(added), folder / "clips.csv")
    counts = {"clips": added["file"].count(), "seconds": float((added["clip_end"] - added["clip_start"]).sum())}
    return Report(os.fspath(output), counts, findings=(*findings, *report_untold(untold, ASSUMED)))


def _cut_recording(
    layout: Layout,
    folder: Path,
    padding: float,
    channel: ChannelOption,
    digits: int,
    task: tuple[RecordingFiles, Sequence[_Hit]],
) -> _Clips:
    """Write the clips of one recording's hits. Their names have `digits` digits.

    A hit that has no length, or is a phone over silence, gets a finding and no clip.
    """
    recording, hits = task
    channels = SpeakerChannels(RecordingReader(recording, layout), channel)
    by_channel: dict[ChannelId, list[_Hit]] = {}
    for hit in hits:
        by_channel.setdefault(channels.of(hit.speaker, hit.start, hit.end), []).append(hit)
    made, findings, silent = {}, [], []
    for id, own in by_channel.items():
        try:
            reader = ChannelReader(channels.open(id))
        except ReadError as error:
            findings.append(error.finding)
            continue
        findings += (finding for finding in reader.file.findings if finding.severity == "error")
        rate, seconds = reader.rate, to_seconds(reader.frames, reader.rate)
        for hit in own:
            start, end = hit.start or 0.0, seconds if hit.end is None else hit.end
            first = to_ticks(min(max(0.0, start - padding), seconds), rate)
            samples = reader.cut(first, max(first, to_ticks(min(end + padding, seconds), rate)))
            is_unheard = not channels.is_heard(id, hit.speaker, hit.start, hit.end)
            if (is_unheard or is_silent(samples)) and is_phone(hit.label or "", layout.markup):
                silent.append(hit.id)
            elif len(samples):
                name = f"{hit.number + 1:0{digits}}.wav"
                write_audio(folder / name, samples, rate, format="wav")
                made[hit.number] = name, to_seconds(first, rate), to_seconds(first + len(samples), rate)
            if end > seconds + OVERRUN:
                findings.append(NO_CLIP.finding(f"{hit.id} ends at {end} s, after its audio", recording=recording.id))
            elif not len(samples):
                findings.append(NO_CLIP.finding(f"{hit.id} has no length; add --padding", recording=recording.id))
        findings += reader.findings
    if silent:
        findings.append(SILENT.finding(f"no clip is cut of silence: {some(silent)}", recording=recording.id))
    return _Clips(made, list(dict.fromkeys(findings)), channels.untold)
