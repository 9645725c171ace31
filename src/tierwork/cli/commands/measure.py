"""The command `tierwork measure`, which measures the hits of a search."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import tierwork
from tierwork.base.arguments import comma_separated
from tierwork.base.errors import UsageError
from tierwork.base.findings import has_errors
from tierwork.base.messages import count
from tierwork.base.parallel import cores
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import print_findings, print_frame_json, say, table

_ROWS = 40
_UNSHOWN = ("recording", "tier", "end", "timing")
_WHAT = "duration, f0, peak, f1 to f5, b1 to b5, intensity, harmonicity, h1_h2, cpp, cog, spread, skewness, kurtosis."


@options.opens_corpus
def measure(
    query: options.Query,
    corpus: "tierwork.Corpus",
    what: Annotated[list[str] | None, Option(metavar="LIST", help=_WHAT)] = None,
    at: Annotated[
        list[str] | None, Option(metavar="LIST", help="Percentages of each item, or 'mean', which is the default.")
    ] = None,
    track: Annotated[bool, Option("--track", help="Give a row for each step of time in each item.")] = False,
    step: Annotated[
        float | None, Option(metavar="SECONDS", help="The step of a track; by default 0.01.", rich_help_panel=RARE)
    ] = None,
    pitch_range: Annotated[
        list[str] | None,
        Option(metavar="[WHO=]LOW-HIGH", help="In Hz, for all, a sex or a speaker. Repeatable.", rich_help_panel=RARE),
    ] = None,
    formant_ceiling: options.FormantCeiling = None,
    vowel_prior: Annotated[
        bool,
        Option(
            "--vowel-prior/--no-vowel-prior",
            help="Let auto favour formants near the vowel's usual ones.",
            rich_help_panel=RARE,
        ),
    ] = True,
    channel: options.Channel = None,
    f0_channel: Annotated[
        str | None, Option(metavar="NAME|N", help="Another channel for f0, such as laryngograph.", rich_help_panel=RARE)
    ] = None,
    normalise: Annotated[
        list[str] | None,
        Option("--normalise", "--normalize", metavar="LIST", help="lobanov, nearey or semitones, by speaker."),
    ] = None,
    script: Annotated[
        Path | None,
        Option(
            metavar="FILE.praat|FILE.py", help="Your own measure, to run on each hit's sound.", rich_help_panel=RARE
        ),
    ] = None,
    padding: Annotated[
        float, Option(metavar="SECONDS", help="Audio that the script gets on both sides.", rich_help_panel=RARE)
    ] = 0.0,
    with_: options.With = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save as .csv, .tsv, .xlsx, .json, .jsonl or .parquet."),
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the values as .pdf, .svg or .png.")] = None,
    plot_kind: Annotated[
        str | None, Option(metavar="KIND", help="vowels, pitch or durations; by default the first that is possible.")
    ] = None,
    plot_by: Annotated[str | None, Option(metavar="COLUMN", help="Compare this column's values by colour.")] = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Measure what a query finds, with Praat.

    \b
    Examples:
      tierwork measure 'phones == vowel' corpus --what f0,f1,f2 --at 20,50,80 -o vowels.csv
      tierwork measure 'phones == vowel' corpus --what f1,f2 --formant-ceiling auto --plot vowels.pdf
      tierwork measure 'words == ja' corpus --what f0 --track --pitch-range female=120-450
    """
    from tierwork.measure.measurements import check_plan

    if not plot and (plot_kind or plot_by):
        raise UsageError("--plot-kind and --plot-by go with --plot FILE")
    if not (what or script):
        raise UsageError(f"name what to measure with --what: {_WHAT}")
    what = what or ["duration"]
    check_plan(what, at, track, step, normalise, output=output, plot=plot, kind=plot_kind, overwrite=overwrite)
    hits = corpus.find(query, jobs=jobs or cores())
    hits = hits.add(*comma_separated(with_), *filter(None, [plot_by]))
    if plot:
        with suppress(UsageError):  # Only phones have it.
            hits = hits.add("item.ipa")
    for hint in hits.hints:
        say(hint, "yellow", stderr=True)
    keywords = options.keywords_for(corpus.measure, locals())
    keywords.update(pitch_range=options.by_whom(pitch_range), formant_ceiling=options.by_whom(formant_ceiling))
    result = hits.measure(what, **keywords)
    if output:
        result.write(output, overwrite=overwrite)
        say(f"Wrote {count(len(result), 'row')} to {output}, with their settings.", "green", stderr=True)
    if json:
        print_frame_json(result.table)
    elif not output and not plot:
        _print_rows(result)
    if lacking := result.table["missing"].count():
        say(f"Values are missing in {lacking:,} of {count(len(result), 'row')}; `missing` says why.", stderr=True)
    findings = dict.fromkeys((*hits.findings, *result.findings))
    print_findings(findings, in_json=False)
    if plot and len(result):
        result.plot(plot, kind=plot_kind, by=plot_by, overwrite=overwrite)
        say(f"Drew {plot}.", "green", stderr=True)
    elif plot:
        say(f"There are no hits, so {plot} is not drawn.", "yellow", stderr=True)
    raise Exit(int(has_errors(findings)))


def _print_rows(result: "tierwork.Measurements") -> None:
    """Print the first rows of the measurements as a table, and how many there are."""
    shown = [column for column in result.table.head(_ROWS).get_columns() if column.name not in _UNSHOWN]
    cells = [[_cell(column.name, value) for value in column] for column in shown]
    numeric = [column.name for column in shown if column.dtype.is_numeric()]
    if len(result):
        table([column.name for column in shown], zip(*cells, strict=True), right=numeric)
    rest = f"; the first {_ROWS} are shown, and -o FILE or --json gives all" if len(result) > _ROWS else ""
    say(count(len(result), "row") + rest, "dim", stderr=True)


def _cell(name: str, value: object) -> object:
    """Round a measured value for the table, to the decimals that suit its column."""
    if not isinstance(value, float):
        return value
    if name.endswith(("start", "end", "time", "duration", "doubt", "_nearey", "gap", "before", "after")):
        return f"{value:.3f}"
    return (
        f"{value:.2f}" if name.endswith(("_z", "rate")) or name.startswith(("skewness", "kurtosis")) else f"{value:.1f}"
    )
