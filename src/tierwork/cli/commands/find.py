"""`tierwork find`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

import tierwork
from tierwork.base.arguments import comma_separated
from tierwork.base.findings import has_errors
from tierwork.base.parallel import cores
from tierwork.base.words import count
from tierwork.cli import options
from tierwork.cli.terminal import duration, print_findings, print_frame, print_frame_json, say, seconds

if TYPE_CHECKING:
    import polars as pl

_SHOWN = 50
_FLUSH_RIGHT = ("start", "end", "before")


@options.opens_corpus
def find(
    query: options.Query,
    corpus: "tierwork.Corpus",
    with_: options.With = None,
    count_by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Counts and durations for each value of this column.")
    ] = None,
    limit: Annotated[
        int | None, Option(min=0, metavar="N", help=f"The first N rows; a table for people shows {_SHOWN} otherwise.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write a .csv, .tsv, .json, .jsonl or .parquet.")
    ] = None,
    clips: Annotated[Path | None, Option(metavar="DIR", help="Cut each hit's audio into this folder.")] = None,
    padding: Annotated[float, Option(metavar="SECONDS", help="Audio to add on both sides of a clip.")] = 0.0,
    channel: options.Channel = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Search a corpus in the EMU Query Language.

    Times in (parentheses) are a window that the item lies somewhere inside.

    \b
    Examples:
      tierwork find '[#phones == vowel -> phones == nasal]' /media/dvd1 --with words
      tierwork find 'phones == vowel' /media/dvd1 --count-by label,speaker.sex
      tierwork find 'words == Haus' /media/dvd1 -o hits.csv --clips haus --padding 0.1
    """
    from tierwork.formats.frames import check_output, write_frame

    if output:
        check_output(output, overwrite=overwrite)
    everything = corpus.find(query, jobs=jobs or cores()).add(*comma_separated(with_))
    hits = everything if count_by else everything[:limit]
    for_people = not (json or output or count_by)
    if for_people:
        frame = _in_context(hits[: _SHOWN if limit is None else limit])
    else:
        frame = hits.count_by(*comma_separated(count_by))[:limit] if count_by else hits.table
    findings = list(hits.findings)
    if output:
        write_frame(frame, output, overwrite=overwrite)
        say(f"Wrote {count(len(frame), 'row')} to {output}", "green", stderr=True)
    if json:
        print_frame_json(frame)
    elif not output:
        print_frame(frame, right=_FLUSH_RIGHT)
        more = for_people and len(frame) < len(everything)
        rest = f"; the first {len(frame):,} are shown, and -o or --json gives all" if more else ""
        say(count(len(everything), "hit") + rest, "bold")
    if clips:
        report = hits.clips(clips, padding=padding, channel=channel, overwrite=overwrite, jobs=jobs or cores())
        made = f"{count(int(report.counts['clips']), 'clip')} ({duration(report.counts['seconds'])})"
        say(f"Wrote {made} to {clips}", "green", stderr=True)
        findings += report.findings
    for hint in hits.hints:
        say(hint, "yellow", stderr=True)
    print_findings(findings)
    raise Exit(int(has_errors(findings)))


def print_hits(hits: "tierwork.Hits") -> None:
    print_frame(_in_context(hits), right=_FLUSH_RIGHT)


def _in_context(hits: "tierwork.Hits") -> "pl.DataFrame":
    """Each hit between its neighbours, with the word that it lies in and any columns that were asked for."""
    import polars as pl

    asked = hits.table.columns[hits.table.columns.index("duration") + 1 :]
    frame = hits.add("before", "after", "words").table
    words = frame.filter(pl.col("words") != pl.col("label"))["words"]
    in_word = 2 * (~words.str.contains(" ")).sum() > len(frame)
    times = (pl.Series(name, [*map(seconds, frame[name], frame["timing"])], pl.String) for name in ("start", "end"))
    shown = ["id", "speaker", "start", "end", "before", "label", "after", *(["words"] if in_word else []), *asked]
    return pl.DataFrame([frame.with_columns(times)[name] for name in dict.fromkeys(shown)])
