"""The command `tierwork show`, which prints one file or recording."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import tierwork
from tierwork.base.arguments import comma_separated
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.terminal import duration, finish, heading, say, seconds, short, table


@options.with_opening_flags
def show(
    paths: Annotated[list[Path], Argument(metavar="FILE|CORPUS...", help="A file, or a corpus with --recording.")],
    opening: dict[str, Any],
    recording: Annotated[str | None, Option(metavar="ID", help="The recording to show.")] = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the recording as a .pdf, .svg or .png instead.")
    ] = None,
    start: Annotated[float | None, Option(metavar="SECONDS", help="Where the picture starts.")] = None,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Where the picture ends.")] = None,
    tier: Annotated[list[str] | None, Option(metavar="NAME", help="A tier or role to draw. Repeatable.")] = None,
    ipa: Annotated[bool, Option("--ipa", help="Draw phones in IPA.")] = False,
    channel: options.Channel = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Show one annotation, audio header, table or recording.

    Times in (parentheses) are a window that the item lies somewhere inside.

    \b
    Examples:
      tierwork show take.par
      tierwork show /media/dvd1 --recording US10010001
      tierwork show /media/dvd1 --recording US10010001 --picture figure.pdf --end 1.5 --ipa
    """
    if picture:
        from tierwork.api.show import chosen

        tiers = comma_separated(tier) or None
        drawn = chosen(tierwork.open(*paths, **opening), recording)
        drawn.picture(start, end, channel=channel, tiers=tiers, ipa=ipa).save(picture, overwrite=overwrite)
        say(f"Wrote {picture}", "green", stderr=True)
        finish({"path": str(picture), "findings": list(map(asdict, drawn.findings))}, as_json=json)
    if tier or ipa or channel or start is not None or end is not None:
        raise tierwork.UsageError("--start, --end, --tier, --ipa and --channel go with --picture")
    result = tierwork.show(*paths, recording=recording, **opening)
    if not json:
        say(result.get("id") or f"{paths[0]} ({result.get('format', 'table')})", "bold")
        if "header" in result:
            _print_audio(result)
        elif "rows" in result:
            table(result["columns"], ([row.get(name) for name in result["columns"]] for row in result["rows"]))
        else:
            _print_annotation(result)
    finish(result, as_json=json)


def _print_audio(audio: dict[str, Any]) -> None:
    """Print an audio file's coding, rate, length and header."""
    length = f"{count(audio['frames'], 'frame')} ({duration(audio['seconds'])})"
    say(f"{audio['coding']} · {audio['rate']:,} Hz · {count(audio['channels'], 'channel')} · {length}")
    if audio["header"]:
        heading("Header")
        table(("", ""), audio["header"].items())


def _print_annotation(result: dict[str, Any]) -> None:
    """Print an annotation's attributes, its audio files, and the items of each tier."""
    table(("", ""), result["attrs"].items())
    if result.get("signals"):
        heading("Signals")
        rows = (
            (s["name"] or s["channel"], f"{s['rate']:,}", s["channels"], f"{s['frames']:,}", short(s["path"]))
            for s in result["signals"]
        )
        table(("channel", "rate", "channels", "frames", "file"), rows, right=("rate", "channels", "frames"))
    for tier in result["tiers"]:
        items = tier["items"]
        of = f" of {tier['recording']}" if tier.get("recording") else ""
        heading(f"{tier['name']}{of}: {count(len(items), tier['kind'])}")
        several = len({item["speaker"] for item in items}) > 1
        rows_of_items = (
            (
                seconds(item["start"], item["timing"]),
                "" if tier["kind"] == "point" and item["timing"] == "own" else seconds(item["end"], item["timing"]),
                item["label"],
                item["speaker"] if several and item["speaker"] != item["label"] else "",
                " ".join(f"{key}={value}" for key, value in item["attrs"].items() if key != "speaker"),
            )
            for item in items
        )
        if items:
            table(("start", "end", "label", "speaker", "attributes"), rows_of_items, right=("start", "end"))
