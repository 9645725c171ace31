"""The command `tierwork convert`, which converts files to another format."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tierwork
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import finish_report


def convert(
    path: Annotated[Path, Argument(metavar="FILE|FOLDER", help="An audio or annotation file, or a folder of them.")],
    output: Annotated[str, Option("--output", "-o", metavar="FILE|FOLDER", help="Where to write.")],
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="A format or a suffix, where the output's name does not say."),
    ] = None,
    from_: Annotated[
        str | None, Option("--from", metavar="FORMAT", help="The format to read; in a folder, the only one to take.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Write nothing if anything would be lost.")] = False,
    tier: Annotated[list[str] | None, Option(metavar="NAME", help="Write only this tier. Repeatable.")] = None,
    recording: Annotated[str | None, Option(metavar="ID", help="One of the recordings that a file describes.")] = None,
    rate: Annotated[
        int | None, Option(metavar="HZ", help="The rate that labels count samples in, or to resample audio to.")
    ] = None,
    coding: Annotated[
        str | None, Option(metavar="pcm|alaw|ulaw", help="Audio: the coding to write.", rich_help_panel=RARE)
    ] = None,
    channel: Annotated[int | None, Option(metavar="N", help="Audio: one channel, counted from 0.")] = None,
    start: Annotated[float | None, Option(metavar="SECONDS", help="Audio: where to begin.")] = None,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Audio: where to stop.")] = None,
    spread: options.Spread = False,
    encoding: options.Encoding = None,
    column: options.Column = None,
    time_unit: options.TimeUnit = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Convert audio or annotation files, and say what is lost.

    \b
    Examples:
      tierwork convert call.sph -o call.wav
      tierwork convert take.par -o take.TextGrid
      tierwork convert takes -o labels --to htk --tier phones
      tierwork convert takes -o all.ctm
    """
    keywords = options.keywords_for(tierwork.convert, locals() | {"column": options.by_meaning(column)})
    report = tierwork.convert(path, output, **keywords)
    number = {key: int(report.counts.get(key, 0)) for key in ("files", "recordings", "failed", "passed_over")}
    details = [
        count(number["files"], "file") * Path(output).is_dir(),
        count(number["recordings"], "recording") * (number["recordings"] > 1),
        f"{number['failed']:,} failed" * bool(number["failed"]),
        f"{count(number['passed_over'], 'other file')} passed over" * bool(number["passed_over"]),
    ]
    finish_report(report, f"Wrote {report.path}: {', '.join(filter(None, details))}".removesuffix(": "), as_json=json)
