"""What was measured in the hits of a search."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, Protocol

from tierwork.base.errors import UsageError
from tierwork.base.extras import require
from tierwork.base.findings import Finding, StrPath
from tierwork.base.messages import count
from tierwork.base.output import refuse_existing
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speaker_channels import ChannelOption
from tierwork.formats.tables.dataframes import settings_path, write_frame
from tierwork.measure.channels import channels_of
from tierwork.measure.request import Listed, Request, request_of, seeks_formants
from tierwork.measure.script import Audible, Script, function_of, run_on_hits
from tierwork.measure.speaker_settings import Ceiling, PitchRange, assumed_ceilings, voices_of

if TYPE_CHECKING:
    import polars as pl

SETTINGS_VERSION = 2


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """Hits with their acoustic values. `Hits.measure` and `Corpus.measure` make them."""

    table: "pl.DataFrame"
    """The hits' columns, one for each value, and `missing`, which says why any value is null."""
    settings: dict[str, Any]
    """All that is needed to get the same values from Praat."""
    findings: tuple[Finding, ...]
    """Audio that was absent or damaged, and settings that had to be adapted."""
    _request: Request
    _ipa: Mapping[str, str]
    """By id, how the hits that are phones are written in plots."""

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<Measurements: {count(len(self), 'row')} of {', '.join(self._request.columns() or ['duration'])}>"

    def write(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Save the table as `.parquet`, or as `.csv`, `.tsv`, `.xlsx`, `.json` or `.jsonl` with its settings."""
        write_frame(self.table, path, overwrite=overwrite, metadata=self.settings)

    def plot(self, path: StrPath, *, kind: str | None = None, by: str | None = None, overwrite: bool = False) -> None:
        """Draw `vowels`, `pitch` or `durations` as `.pdf`, `.svg` or `.png`; by default the first that is possible.

        `by` names a column whose values are compared, each in its own colour.
        """
        from tierwork.measure.plots import plot

        plot(self.table, self._request, self._ipa, path, kind, by, overwrite=overwrite)


class PublicHits(Protocol):
    """What measuring needs of `tierwork.Hits`, which lies in a layer above it."""

    query: str

    def __iter__(self) -> Iterator[Audible]:
        """Each hit."""

    @property
    def table(self) -> "pl.DataFrame":
        """A row for each hit."""

    @property
    def _opened(self) -> OpenedCorpus:
        """The corpus that was searched."""

    def _ipa_by_id(self) -> dict[str, str]:
        """The IPA symbol of each hit that is a phone, by the hit's id."""


def measure(
    self: PublicHits,
    what: str | Sequence[str] = "duration",
    *,
    at: Listed | None = None,
    track: bool = False,
    step: float | None = None,
    pitch_range: PitchRange = None,
    formant_ceiling: Ceiling = None,
    channel: ChannelOption = None,
    f0_channel: str | int | None = None,
    normalise: str | Sequence[str] | None = None,
    vowel_prior: bool = True,
    script: Script | None = None,
    padding: float = 0.0,
    jobs: int = 1,
) -> Measurements:
    """Measure each hit with Praat.

    - `formant_ceiling`: in hertz, or `auto` to choose one for each token. With `vowel_prior`, that choice favours
      formants near those of the vowel's other tokens.
    - `normalise`: any of `lobanov`, `nearey` and `semitones`.
    - `script`: a function of samples and their rate, or a `.py` or `.praat` file, to run on each hit with `padding`
      seconds on both sides.

    docs/guides/measure.md describes these and the other options.
    """
    from importlib.metadata import version

    from tierwork.measure.table import measure_table

    corpus, table = self._opened, self.table
    request = request_of(what, at, track, step, normalise)
    if not 0 <= padding < inf:
        raise UsageError(f"the padding is seconds from 0, not {padding}")
    if request.measures or str(script).lower().endswith(".praat"):
        require("parselmouth", "measure", "measuring")
    channels = channels_of(corpus, request.measures, channel, f0_channel)
    heard_in = table.drop_nulls("recording").unique("speaker", keep="first", maintain_order=True)
    voices = voices_of(corpus, dict(heard_in.select("speaker", "recording").rows()), pitch_range, formant_ceiling)
    scripted, failures = run_on_hits(function_of(script), self, padding, channel) if script else ([], [])
    ipa = self._ipa_by_id()
    vowels = [ipa.get(id, label) for id, label in table.select("id", "label").iter_rows()] if vowel_prior else None
    measured, findings, decided = measure_table(corpus, table, request, voices, channels, vowels, scripted, jobs)
    findings += failures
    if seeks_formants(request.measures):
        findings += assumed_ceilings(voices, formant_ceiling)
    settings = {
        "version": SETTINGS_VERSION,
        "tierwork": version("tierwork"),
        "query": self.query,
        "what": list(request.measures),
        "at": None if track else ["mean" if place is None else place for place in request.places],
        "step": request.step,
        "normalise": ",".join(request.normalise) or None,
        "vowel_prior": vowel_prior,
        "script": script
        and (getattr(script, "__name__", "a function") if callable(script) else os.path.basename(script)),
        "padding": padding,
        "least_pause": corpus.study.least_pause,
        "channels": decided.pop("channels"),
        "speakers": [{"id": id, **voice._asdict()} for id, voice in voices.items()],
        **decided,
    }
    return Measurements(measured, settings, tuple(findings), request, ipa)


def check_plan(
    what: Listed,
    at: Listed | None,
    track: bool,
    step: float | None,
    normalise: Listed | None,
    *,
    output: StrPath | None,
    plot: StrPath | None,
    kind: str | None,
    overwrite: bool,
) -> None:
    """Refuse wrong options and outputs that exist, before anything is measured."""
    request = request_of(what, at, track, step, normalise)
    if plot:
        from tierwork.measure.plots import check_plot

        check_plot(plot, kind, request)
    for path in (output, output and settings_path(output), plot):
        if path:
            refuse_existing(path, overwrite=overwrite)
