"""From a table of hits to a table of measurements."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, Rule
from tierwork.base.parallel import map_each
from tierwork.base.words import count
from tierwork.corpus.contents import Contents
from tierwork.measure.request import Request
from tierwork.measure.voices import Voice

NARROW_BAND = Rule(
    "MEAS002",
    "ceiling-lowered",
    "note",
    "The audio holds nothing above half its sample rate, and the speaker's formant ceiling is higher. Formants are "
    "sought up to half the rate, and proportionally fewer of them. The saved settings give the numbers.",
)
POOLED = Rule(
    "MEAS003",
    "speakers-pooled",
    "warning",
    "Lobanov normalisation works within a speaker. Hits without one are normalised together, which is right only if "
    "they are one person's. Name the speakers with --pattern, or with a folder for each.",
)

UNTIMED = "no times of its own"
MOST_ROWS = 20_000_000

Reasons = dict[int, dict[str, list[str]]]
"""For each row with nulls, the columns that each reason accounts for."""


def measure_table(
    contents: Contents,
    hits: pl.DataFrame,
    request: Request,
    voices: Mapping[str | None, Voice],
    channels: dict[str, int],
    jobs: int,
) -> tuple[pl.DataFrame, list[Finding], dict[str, Any]]:
    """The hits with a column for each value and `missing`; the findings; and the settings that the audio decided."""
    added = [*request.columns(), *(f"{name}_z" for m in request.normalised for name in request.columns(m)), "missing"]
    if taken := sorted({*added, *(("time", "percent") if request.step else ())} & set(hits.columns)):
        raise UsageError(f"the hits already have a column {taken[0]!r}, which the measurements need")
    table = _tracked(hits, request.step) if request.step else hits
    timed = table["duration"].is_not_null().to_numpy()
    values = {name: np.full(len(table), np.nan) for name in request.columns()}
    reasons: Reasons = {int(row): {UNTIMED: ["duration", *values]} for row in np.flatnonzero(~timed)}
    findings: list[Finding] = []
    settings: dict[str, Any] = {}
    if request.measures:
        settings = _fill(contents, table, request, voices, channels, jobs, values, reasons, findings)
    for measure in request.normalised:
        values |= _lobanov({name: values[name] for name in request.columns(measure)}, table["speaker"], reasons)
    if (
        request.lobanov
        and (nameless := hits.filter(pl.col("speaker").is_null())["recording"].drop_nulls().n_unique()) > 1
    ):
        findings.append(POOLED.finding(f"{nameless:,} recordings name no speaker, and are normalised as one person's"))
    missing = [_explained(reasons[row]) if row in reasons else None for row in range(len(table))]
    columns = [pl.Series(name, column, nan_to_null=True) for name, column in values.items()]
    return table.hstack([*columns, pl.Series("missing", missing, pl.String)]), findings, settings


def _fill(
    contents: Contents,
    table: pl.DataFrame,
    request: Request,
    voices: Mapping[str | None, Voice],
    channels: dict[str, int],
    jobs: int,
    values: Mapping[str, Any],
    reasons: Reasons,
    findings: list[Finding],
) -> dict[str, Any]:
    import parselmouth

    from tierwork.measure.praat import KINDS, METHODS, formant_search
    from tierwork.measure.recording import Task, measure_recording

    start, end = ("time", "time") if request.step else ("start", "end")
    wanted = table.select("recording", "speaker", "duration", start=start, end=end).with_row_index("row")
    tasks = []
    for id, rows, speakers, _, starts, ends in (
        wanted.drop_nulls("duration").group_by("recording", maintain_order=True).all().iter_rows()
    ):
        stretches = list(zip(starts, ends, (voices[speaker] for speaker in speakers), strict=True))
        tasks.append(Task(contents.loader(id).group, rows, stretches))

    work = partial(measure_recording, contents.layout, channels, request.places)
    lowered: dict[tuple[int, float], None] = {}
    for task, result in zip(tasks, map_each(work, tasks, jobs=jobs, doing="Measuring"), strict=True):
        findings += result.findings
        for name in values:
            for row, value in zip(task.rows, result.columns[name], strict=True):
                if isinstance(value, str):
                    reasons.setdefault(row, {}).setdefault(value, []).append(name)
                else:
                    values[name][row] = value
        if rate := result.formant_rate:
            lowered |= {(rate, v.formant_ceiling): None for _, _, v in task.stretches if 2 * v.formant_ceiling > rate}

    searches = []
    for rate, ceiling in lowered:
        number, limit = formant_search(ceiling, rate)
        searches.append({"rate": rate, "formant_ceiling": ceiling, "lowered_to": limit, "formants": number})
        message = f"in {rate} Hz audio, {number:g} formants are sought below {limit:g} Hz, not 5 below {ceiling:g} Hz"
        findings.append(NARROW_BAND.finding(message))
    methods = {KINDS[measure]: METHODS[KINDS[measure]] for measure in request.measures}
    return {"praat": parselmouth.PRAAT_VERSION, "methods": methods, "narrow_band": searches}


def _tracked(hits: pl.DataFrame, step: float) -> pl.DataFrame:
    """A row for each step from an item's start to before its end. A point, or an untimed item, keeps one row."""
    steps = (hits["duration"] / step - 1e-6).ceil().fill_null(1).clip(lower_bound=1).to_numpy()
    if steps.sum() > MOST_ROWS:
        raise UsageError(f"the tracks would pass {count(MOST_ROWS, 'row')}; take a longer step or fewer hits")
    counts = steps.astype(np.int64)
    owners = np.repeat(np.arange(len(hits)), counts)
    since = pl.Series((np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) * step)
    duration = pl.col("duration")
    return hits[owners].with_columns(
        time=pl.when(duration.is_not_null()).then((pl.col("start") + since).round(9)),
        percent=pl.when(duration > 0).then((100 * since / duration).round(6)),
    )


def _lobanov(columns: Mapping[str, Any], speakers: pl.Series, reasons: Reasons) -> dict[str, Any]:
    """One formant as z-scores within each speaker. Its places share one scale, so movements keep their shape."""
    pooled = pl.DataFrame(
        {
            "speaker": pl.concat([speakers] * len(columns)),
            "hertz": pl.Series(np.concatenate([*columns.values()]), nan_to_null=True),
        }
    )
    hertz = pl.col("hertz")
    score = pl.when(hertz.std() > 0).then((hertz - hertz.mean()) / hertz.std()).over("speaker")
    scores = pooled.select(score).to_series().to_numpy().reshape(len(columns), len(speakers))
    for name, z in zip(columns, scores, strict=True):
        for row in np.flatnonzero(np.isnan(z)).tolist():
            own = reasons.setdefault(row, {})
            reason = next((why for why, names in own.items() if name in names), "too few values to normalise")
            own.setdefault(reason, []).append(f"{name}_z")
    return {f"{name}_z": z for name, z in zip(columns, scores, strict=True)}


def _explained(reasons: Mapping[str, Sequence[str]]) -> str:
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in reasons.items())
