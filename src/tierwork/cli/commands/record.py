"""The command `tierwork record`, which records speakers in the browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import tierwork
from tierwork.base.arguments import comma_separated
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import print_json, say, table


def _list_devices(asked: bool) -> None:
    """Print the audio devices that can record and exit, if `--list-devices` was given."""
    if asked:
        from tierwork.web.studio_state import input_devices

        if devices := input_devices():
            table(list(devices[0]), (list(each.values()) for each in devices), right=["number", "channels", "rate"])
        else:
            say("There is no audio input.")
        raise Exit


def record(
    script: Annotated[Path, Argument(metavar="SCRIPT", help="Lines of text, a table, or SpeechRecorder XML.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The corpus to begin or go on with.")],
    language: options.Language = None,
    channels: Annotated[
        str | None, Option(metavar="N|NAME,...", help="How many channels to keep, or their names; by default one.")
    ] = None,
    rate: Annotated[int | None, Option(metavar="HZ", help="The rate to insist on; by default the input's.")] = None,
    bits: Annotated[int | None, Option(metavar="16|24", help="The size of a sample; by default 16.")] = None,
    device: Annotated[
        str | None, Option(metavar="N|NAME", help="An audio interface, in place of the browser's microphone.")
    ] = None,
    list_devices: Annotated[
        bool, Option("--list-devices", callback=_list_devices, is_eager=True, help="Print what --device can name.")
    ] = False,
    form: Annotated[
        list[str] | None, Option(metavar="FIELD,...", help="The fields of the speaker form.", rich_help_panel=RARE)
    ] = None,
    lead: Annotated[
        float, Option(metavar="SECONDS", help="Recorded before the speaker is told to speak.", rich_help_panel=RARE)
    ] = 0.5,
    tail: Annotated[
        float, Option(metavar="SECONDS", help="Recorded after a take is stopped.", rich_help_panel=RARE)
    ] = 0.5,
    encoding: options.Encoding = None,
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
    json: options.Json = False,
) -> None:
    """Record speakers reading a script, in the browser.

    \b
    Examples:
      tierwork record prompts/script.txt --language en-us -o recordings
      tierwork record script.xml --device 02R --channels headset,laryngograph,room --rate 48000 -o recordings
    """
    keywords = options.keywords_for(tierwork.record, locals())
    keywords["form"] = comma_separated(form)
    if channels:
        keywords["channels"] = int(channels) if channels.isdecimal() else comma_separated(channels)
    result = tierwork.record(script, output, browser=not no_browser, **keywords)
    if json:
        print_json(result)
    else:
        held = f"{count(result['accepted'], 'recording')} by {count(result['speakers'], 'speaker')}"
        say(f"{result['path']} holds {held}, from {count(result['takes'], 'take')}", "green")
