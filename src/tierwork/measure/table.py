"""From a table of hits to a table of measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count, some
from tierwork.base.parallel import map_each
from tierwork.corpus.joins import is_listed
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speaker_channels import MIX, ChannelId
from tierwork.corpus.speakers.identity import may_be_several_people
from tierwork.measure.channels import Channels, Stretch, channel_of_each
from tierwork.measure.normalise import normalised
from tierwork.measure.request import Request, seeks_formants
from tierwork.measure.speaker_settings import AUTO, SpeakerSettings

_WIDE_BAND = 16000
"""The least sample rate that has room for every ceiling that `auto` tries."""
_FEWER_FORMANTS = "5 * lowered_to / ceiling, to the nearest half"

NARROW_BAND = Rule(
    "MEAS002",
    "ceiling-lowered",
    "note",
    "The audio holds nothing above half its sample rate, and the speaker's formant ceiling is higher. Formants are "
    "sought up to half the rate, and proportionally fewer of them. The saved settings give the numbers. "
    "Telephone speech does better with `--formant-ceiling auto`.",
)
POOLED = Rule(
    "MEAS003",
    "speakers-pooled",
    "warning",
    "Normalisation works within a speaker. Hits without one are normalised together, which is right only if "
    "they are one person's. Name the speakers with --pattern, or with a folder for each.",
)

UNTIMED = "no times of its own"
MOST_ROWS = 20_000_000
_MIX_NUMBER = -1
"""Stands for the mix while the hits are grouped by channel."""

Reasons = dict[int, dict[str, list[str]]]
"""For each row with nulls, the columns that each reason accounts for."""


@dataclass
class _Gathered:
    """The measured columns as they are filled, with the reasons for their nulls."""

    values: dict[str, NDArray[Any]]
    reasons: Reasons
    findings: list[Finding] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    candidates: dict[str, dict[int, NDArray[Any]]] = field(default_factory=dict)
    """By column and row, a formant's values at each ceiling that is tried."""
    evidence: dict[int, NDArray[Any]] = field(default_factory=dict)
    """By a row of each token, what its ceiling is chosen by."""

    def put(self, name: str, row: int, value: float | str) -> None:
        """Give a cell its value, or the reason why it has none."""
        if isinstance(value, str):
            self.reasons.setdefault(row, {}).setdefault(value, []).append(name)
        else:
            self.values[name][row] = value


def measure_table(
    corpus: OpenedCorpus,
    hits: pl.DataFrame,
    request: Request,
    voices: Mapping[str | None, SpeakerSettings],
    channels: Channels,
    vowels: Sequence[str | None] | None,
    scripted: Sequence[Mapping[str, float] | str],
    jobs: int,
) -> tuple[pl.DataFrame, list[Finding], dict[str, Any]]:
    """Measure a table of hits.

    `vowels` has each hit's vowel, if that is to help choose its ceiling, and `scripted` what a user's script gave for
    each. Returns the table with a column for each value and `missing`, then the findings, and then the settings that
    the audio decided.
    """
    _refuse_taken(hits, *request.columns(), "missing", *(("time", "percent") if request.step else ()))
    table, owners = _tracked(hits, request.step) if request.step else (hits, np.arange(len(hits)))
    values = {name: np.full(len(table), np.nan) for name in request.columns()}
    reasons: Reasons = {row: {UNTIMED: ["duration", *values]} for row in table["duration"].is_null().arg_true()}
    gathered = _Gathered(values, reasons)
    usual: ChannelId = channels.usual
    if request.measures:
        chosen, gathered.findings = channel_of_each(corpus, channels, voices, _stretches(hits), jobs)
        used = set(chosen) - {None}
        usual = MIX if used == {MIX} else channels.usual
        channel = pl.Series("channel", [_MIX_NUMBER if each == MIX else each for each in chosen], pl.Int64)[owners]
        if used - {usual}:
            _refuse_taken(hits, channel.name)
            table = table.hstack([channel.replace(_MIX_NUMBER, None)])
        _measure_into(gathered, corpus, table.with_columns(channel), request, voices, channels, jobs)
    if seeks_formants(request.measures) and any(voice.formant_ceiling == AUTO for voice in voices.values()):
        _choose_ceilings(gathered, hits, owners, vowels)
    for source, name, column in list(normalised(request, values, table["speaker"])):
        values[name] = column
        for row in np.flatnonzero(np.isnan(column)).tolist():
            lacks = (why for why, names in reasons.get(row, {}).items() if source in names)
            gathered.put(name, row, next(lacks, "too few values to normalise"))
    _add_scripted(gathered, scripted, owners)
    _refuse_taken(table, *values)
    findings = [*dict.fromkeys(gathered.findings)]
    nameless = hits.filter(pl.col("speaker").is_null())["recording"].drop_nulls().n_unique()
    if request.normalise and nameless > 1:
        findings.append(POOLED.finding(f"{nameless:,} recordings name no speaker, and are normalised as one person's"))
    if request.normalise:
        findings += _pooled_by_name(corpus, hits)
    missing = [_explained(reasons[row]) if row in reasons else None for row in range(len(table))]
    columns = [pl.Series(name, column, nan_to_null=True) for name, column in values.items()]
    names: dict[ChannelId, str] = dict(enumerate(corpus.layout.channels))
    named = {measure: names.get(channel, channel) for measure, channel in channels.of_measures(usual).items()}
    settings = {"channels": named, **gathered.settings}
    return table.hstack([*columns, pl.Series("missing", missing, pl.String)]), findings, settings


def _choose_ceilings(
    into: _Gathered, hits: pl.DataFrame, owners: NDArray[Any], vowels: Sequence[str | None] | None
) -> None:
    """Fill in the formants whose ceiling was left open, and add the columns `formant_ceiling` and `formant_doubt`."""
    from tierwork.measure.ceiling.choice import choose, weighted_median

    into.values |= {name: np.full(len(owners), np.nan) for name in ("formant_ceiling", "formant_doubt")}
    by_hit = {int(owners[row]): evidence for row, evidence in sorted(into.evidence.items(), key=lambda pair: pair[0])}
    if not by_hit:
        return
    speakers = hits["speaker"].fill_null(hits["recording"]).gather(list(by_hit)).to_list()
    choice = choose(np.array(list(by_hit.values())), speakers, vowels and [vowels[hit] for hit in by_hit])
    tokens = np.full(len(hits), -1)
    tokens[list(by_hit)] = np.arange(len(by_hit))
    tokens = tokens[owners]
    for name, column in (("formant_ceiling", choice.ceilings), ("formant_doubt", choice.doubts)):
        into.values[name] = np.append(column, np.nan)[tokens]
    for name, by_row in into.candidates.items():
        rows = list(by_row)
        medians = weighted_median(np.array(list(by_row.values()))[..., None], choice.weights[tokens[rows]])
        for row, value in zip(rows, medians[:, 0].tolist(), strict=True):
            into.put(name, row, "no such formant" if np.isnan(value) else value)


def _add_scripted(into: _Gathered, scripted: Sequence[Mapping[str, float] | str], owners: NDArray[Any]) -> None:
    """Add a column for each name that a user's script gave a number."""
    names = list(dict.fromkeys(name for each in scripted if not isinstance(each, str) for name in each))
    if taken := [name for name in names if name in into.values or name == "missing"]:
        raise UsageError(f"the script gives {taken[0]!r}, which is the name of another column")
    for name in names or ["value"] * bool(scripted):
        into.values[name] = np.full(len(owners), np.nan)
        for row, given in enumerate(scripted[hit] for hit in owners.tolist()):
            value = given if isinstance(given, str) else given.get(name, np.nan)
            into.put(name, row, value if isinstance(value, str) or np.isfinite(value) else "the script gave none")


def _pooled_by_name(corpus: OpenedCorpus, hits: pl.DataFrame) -> list[Finding]:
    """A warning where a name such as `A` is in several recordings, and no folder or table says who it is."""
    stated = {recording.attrs.get("speaker") for recording in corpus.recordings.values()}
    recordings = hits.drop_nulls("speaker").group_by("speaker").agg(pl.col("recording").n_unique())
    doubtful = sorted(
        id
        for id, number in recordings.iter_rows()
        if number > 1 and may_be_several_people(id) and id not in stated and not is_listed(corpus.speaker_rows, id)
    )
    if not doubtful or corpus.layout.local_speakers is not None:
        return []
    message = (
        f"{some(doubtful)}: each name is in several recordings, and is normalised as one person's. If it is, give it a "
        "row in --speakers; if not, rename the tiers, or set local_speakers in a layout"
    )
    return [POOLED.finding(message)]


def _refuse_taken(hits: pl.DataFrame, *names: str) -> None:
    """Raise `UsageError` if the hits already have a column of one of these names."""
    if taken := sorted({*names} & {*hits.columns}):
        raise UsageError(f"the hits already have a column {taken[0]!r}, which the measurements need")


def _stretches(hits: pl.DataFrame) -> list[tuple[str, Stretch] | None]:
    """Each hit's recording and stretch, or None for a hit that has no duration."""
    rows = hits.select("recording", "duration", "speaker", "start", "end").iter_rows()
    return [None if duration is None else (recording, Stretch(*rest)) for recording, duration, *rest in rows]


def _measure_into(
    into: _Gathered,
    corpus: OpenedCorpus,
    table: pl.DataFrame,
    request: Request,
    voices: Mapping[str | None, SpeakerSettings],
    channels: Channels,
    jobs: int,
) -> None:
    """Measure the table's rows, recording by recording, and put the values and findings `into` their place."""
    import parselmouth

    from tierwork.measure.praat import KINDS, METHODS, formant_search
    from tierwork.measure.recording import Row, Task, measure_recording

    time = pl.col("time") if request.step else pl.lit(None, pl.Float64)
    wanted = table.select("recording", "channel", "start", "end", "speaker", time=time).with_row_index("row")
    tasks = []
    for id, channel, *columns in (
        wanted.drop_nulls("channel").group_by("recording", "channel", maintain_order=True).all().iter_rows()
    ):
        rows = [Row(n, a, b, speaker, voices[speaker], at) for n, a, b, speaker, at in zip(*columns, strict=True)]
        tasks.append(
            Task(corpus.reader(id).recording, channels.of_measures(MIX if channel == _MIX_NUMBER else channel), rows)
        )

    work = partial(measure_recording, corpus.layout, request)
    lowered: dict[tuple[int, float], None] = {}
    narrow_for_auto: set[int] = set()
    for task, result in zip(tasks, map_each(work, tasks, jobs=jobs, doing="Measuring"), strict=True):
        into.findings += result.findings
        into.evidence |= result.evidence
        for name in into.values:
            for row, value in result.columns[name].items():
                if isinstance(value, np.ndarray):
                    into.candidates.setdefault(name, {})[row] = value
                else:
                    into.put(name, row, value)
        ceilings = dict.fromkeys(row.voice.formant_ceiling for row in task.rows)
        if rate := result.formant_rate:
            lowered |= {(rate, float(each)): None for each in ceilings if each != AUTO and 2 * float(each) > rate}
            narrow_for_auto |= {rate} if AUTO in ceilings and rate < _WIDE_BAND else set()

    searches: list[dict[str, object]] = []
    for rate, ceiling in lowered:
        number, limit = formant_search(ceiling, rate)
        searches.append({"rate": rate, "formant_ceiling": ceiling, "lowered_to": limit, "formants": number})
        message = f"in {rate} Hz audio, {number:g} formants are sought below {limit:g} Hz, not 5 below {ceiling:g} Hz"
        into.findings.append(NARROW_BAND.finding(message))
    for rate in sorted(narrow_for_auto):
        searches.append({"rate": rate, "formant_ceiling": AUTO, "lowered_to": rate / 2, "formants": _FEWER_FORMANTS})
        message = f"in {rate} Hz audio, a ceiling above {rate / 2:g} Hz means fewer formants below {rate / 2:g} Hz"
        into.findings.append(NARROW_BAND.finding(message))
    methods = {KINDS[measure]: METHODS[KINDS[measure]] for measure in request.measures}
    into.settings = {"praat": parselmouth.PRAAT_VERSION, "methods": methods, "narrow_band": searches}


def _tracked(hits: pl.DataFrame, step: float) -> tuple[pl.DataFrame, NDArray[Any]]:
    """The hits with a row for each step from start to before end, and for each row the position of its hit.

    A point or an untimed hit keeps one row.
    """
    steps = (hits["duration"] / step - 1e-6).ceil().fill_null(1).clip(lower_bound=1).to_numpy()
    if steps.sum() > MOST_ROWS:
        raise UsageError(f"the tracks would pass {count(MOST_ROWS, 'row')}; take a longer step or fewer hits")
    counts = steps.astype(np.int64)
    owners = np.repeat(np.arange(len(hits)), counts)
    since = pl.Series((np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) * step)
    duration = pl.col("duration")
    table = hits[owners].with_columns(
        time=pl.when(duration.is_not_null()).then((pl.col("start") + since).round(9)),
        percent=pl.when(duration > 0).then((100 * since / duration).round(6)),
    )
    return table, owners


def _explained(reasons: Mapping[str, Sequence[str]]) -> str:
    """The text of a row's `missing` column."""
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in reasons.items())
