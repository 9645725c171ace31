"""`tierwork convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tierwork
from tierwork.cli import options
from tierwork.cli.terminal import finish_report


def convert(
    file: Annotated[Path, Argument(metavar="FILE", help="An audio or annotation file.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    to: Annotated[str | None, Option(metavar="FORMAT", help="The format, where the suffix does not say.")] = None,
    strict: Annotated[bool, Option("--strict", help="Write nothing if anything would be lost.")] = False,
    coding: Annotated[str | None, Option(metavar="pcm|alaw|ulaw", help="Audio: the coding to write.")] = None,
    channel: Annotated[int | None, Option(metavar="N", help="Audio: one channel, counted from 0.")] = None,
    start: Annotated[float | None, Option(metavar="SECONDS", help="Audio: where to begin.")] = None,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Audio: where to stop.")] = None,
    rate: Annotated[int | None, Option(metavar="HZ", help="Audio: resample to this rate.")] = None,
    recording: Annotated[str | None, Option(metavar="ID", help="One of the recordings that a file describes.")] = None,
    spread: options.Spread = False,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Convert an audio or annotation file, and say what is lost.

    \b
    Examples:
      tierwork convert call.sph -o call.wav
      tierwork convert take.par -o take.TextGrid
    """
    report = tierwork.convert(
        file,
        output,
        to=to,
        strict=strict,
        overwrite=overwrite,
        recording=recording,
        encoding=encoding,
        spread=spread,
        coding=coding,
        channel=channel,
        start=start,
        end=end,
        rate=rate,
    )
    finish_report(report, f"Wrote {report.path}", as_json=json)
