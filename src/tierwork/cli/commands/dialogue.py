"""The command `tierwork dialogue`, which cuts a telephone call into turns."""

import signal
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import tierwork
from tierwork.base.errors import UsageError
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import SectionedCommand
from tierwork.cli.terminal import finish, say
from tierwork.model.loss import Loss

dialogue = Typer(no_args_is_help=True)


@dialogue.callback()
def _group() -> None:
    """Record telephone dialogues as TAXI's were.

    \b
    Example:
      tierwork dialogue split call.wav -o calls --session 1
    """


@dialogue.command(cls=SectionedCommand, no_args_is_help=True)
def split(
    call: Annotated[Path, Argument(metavar="CALL", help="An audio file, or - for a stream on standard input.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The corpus, which may have other sessions.")],
    session: Annotated[int, Option(metavar="N", help="The dialogue's number, from 0 to 9999.")],
    channel: Annotated[int | None, Option(metavar="N", help="One channel, from 0; by default all are mixed.")] = None,
    raw: Annotated[
        str | None, Option(metavar="CODING", help="For samples without a header: alaw, ulaw, or 16-bit pcm.")
    ] = None,
    rate: Annotated[int | None, Option(metavar="HZ", help="The rate of such samples; by default 8000.")] = None,
    set: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="A header field. Repeatable.")] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Cut a call into turns: key 0 starts the dialogue, 1 ends a dispatcher's turn and 2 a client's.

    \b
    Examples:
      tierwork dialogue split call.wav -o calls --session 1
      arecord -f A_LAW -r 8000 -t raw | tierwork dialogue split - --raw alaw -o calls --session 2
    """
    if lone := [field for field in set or () if "=" not in field]:
        raise UsageError(f"--set takes KEY=VALUE, not {lone[0]!r}")
    if str(call) == "-" and sys.stdin.isatty():
        raise UsageError("standard input is a terminal; pipe a call into it, or name a file")
    # A server that is told to stop ends its call as Ctrl-C does, and keeps the last turn.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        result = tierwork.dialogue_split(
            call,
            output,
            session=session,
            channel=channel,
            raw=raw,
            rate=rate,
            set=dict(field.split("=", 1) for field in set or ()),
            overwrite=overwrite,
            on_turn=None if json else _print_turn,
        )
    finally:
        signal.signal(signal.SIGTERM, previous)
    if not json:
        say(f"Wrote {count(len(result['turns']), 'turn')} into {result['path']}", "green")
        for loss in result["losses"]:
            say(f"  {Loss(**loss)}")
    finish(result, as_json=json)


def _print_turn(turn: dict[str, Any]) -> None:
    """Print a turn's id and times."""
    say(f"{turn['id']}  {turn['start']:7.2f} to {turn['end']:7.2f} s")
