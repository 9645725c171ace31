"""The command `tierwork demo`, which writes miniature corpora and runs the main tasks on them."""

import shlex
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

import tierwork
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.commands.find import print_hits
from tierwork.cli.commands.info import print_summary
from tierwork.cli.terminal import amounts, finish, heading, say, short, table

_STRESSED = "[#phones == vowel & item.stress == primary & speaker.sex == female -> phones == nasal]"
_FLEECE = "phones == vowel & item.ipa == i & item.stress == primary"
_SYLLABIC = "[[phones == consonant -> #phones == r] -> phones == consonant]"


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write.")] = Path("tierwork-demo"),
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Write five small corpora, and run the main tasks on them.

    The speech is synthetic, rendered with eSpeak NG.

    \b
    Example:
      tierwork demo
    """
    reports = tierwork.demo(folder, overwrite=overwrite)
    if not json:
        say(f"Wrote five corpora to {folder / 'corpora'}. Their speech is synthetic (eSpeak NG).")
        for name, by_target in reports.items():
            say()
            print_summary(tierwork.open(folder / "corpora" / name).info())
            table(("", ""), ((report.path, _amounts(report)) for report in by_target.values()))
        _search(folder / "corpora/bits-us", _STRESSED, "BITS-US: women's stressed vowels before a nasal")
        aligned = reports["voa-czech"]["aligned"].path
        _search(folder / "corpora/voa-czech", _SYLLABIC, "VOA, which ships no phones: r between consonants", aligned)
        aligned = reports["interview"]["aligned"].path
        _search(folder / "corpora/interview", _FLEECE, "The interview, aligned from its transcript: one vowel", aligned)
        _suggest(folder)
    result = {name: {target: asdict(r) for target, r in by_target.items()} for name, by_target in reports.items()}
    findings = [f for by_target in result.values() for r in by_target.values() for f in r["findings"]]
    finish({"exports": result, "findings": [f for f in findings if json or f["severity"] != "note"]}, as_json=json)


def _amounts(report: "tierwork.Report") -> str:
    """Say in a few words what one of the demo's jobs made."""
    from tierwork.api.demo import SENTENCE

    if "units" in report.counts:
        return f"a voice of {count(int(report.counts['units']), 'unit')}"
    if "joins" in report.counts:
        return f'the voice says "{SENTENCE}"'
    return amounts(report) if "recordings" in report.counts else f"formants of {report.counts['vowels']} vowels"


def _search(corpus: Path, query: str, title: str, *overlay: str) -> None:
    """Run a query on a miniature, and print its first hits under a title."""
    hits = tierwork.open(corpus, overlay=overlay).find(query)
    heading(f"{title} ({count(len(hits), 'hit')})")
    say(f"  {query}", "cyan")
    print_hits(hits[:4])


def _suggest(folder: Path) -> None:
    """Print commands to try next on the demo's folder."""

    def at(path: str) -> str:
        """A path in the demo's folder, quoted for the shell."""
        return shlex.quote(str(folder / path))

    command = (
        "tierwork" if shutil.which("tierwork") else shlex.quote(short(str(Path(sys.executable).with_name("tierwork"))))
    )
    heading("Try next")
    for line in (
        f"{command} view {at('corpora/bits-us')} --voice {at('voice')}",
        f"{command} voice say {at('voice')} 'Der Kater singt ein Lied.' -o {at('kater.wav')}",
        f"{command} check {at('corpora/taxi')}",
        f"{command} find 'phones == vowel' {at('corpora/cslu-stories')} --count-by item.ipa",
        f"{command} show {at('corpora/bits-us')} --recording US10010001",
        f"{command} export {at('corpora/voa-czech')} --to huggingface --text verbatim -o {at('verbatim')}",
        f"praat --open {at('textgrid/bits-us')}/US10010001.*",
    ):
        say(f"  {line}")
