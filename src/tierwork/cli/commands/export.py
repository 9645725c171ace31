"""The command `tierwork export`, which writes a corpus for another tool or in a layout."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import tierwork
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import amounts, finish_report, say, table, visible

if TYPE_CHECKING:
    from tierwork.model.report import Ledger

_SHOWN = 120
_TARGETS = "textgrid, elan, huggingface, parquet, webdataset, lhotse, kaldi, nemo, mfa, emudb or stm; or a layout."


@options.opens_corpus
def export(
    corpus: "tierwork.Corpus",
    to: Annotated[str, Option(metavar="TARGET", help=_TARGETS)],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    query: Annotated[
        str | None, Option("--query", metavar="QUERY", help="Only the utterances that have a hit, or lie in one.")
    ] = None,
    speaker: Annotated[list[str] | None, Option(metavar="ID", help="Only this speaker. Repeatable.")] = None,
    attribute: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Only such recordings or speakers. Repeatable.")
    ] = None,
    min_duration: Annotated[float | None, Option(metavar="SECONDS", help="Drop what is shorter.")] = None,
    max_duration: Annotated[float | None, Option(metavar="SECONDS", help="Drop what is longer.")] = None,
    unclear: Annotated[str, Option(metavar="keep|drop", help="Utterances with missing or guessed words.")] = "keep",
    disagreements: Annotated[
        str,
        Option(
            metavar="drop|keep",
            help="Stretches that an alignment marks as disagreeing with their text.",
            rich_help_panel=RARE,
        ),
    ] = "drop",
    window: Annotated[
        float | None, Option(metavar="SECONDS", help="Join and cut utterances to at most this; 30 for Whisper.")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="TRAIN,DEV,TEST", help="Percentages of new sets that share no speaker.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Another number gives other splits.", rich_help_panel=RARE)] = 0,
    ignore_splits: Annotated[
        bool,
        Option(
            "--ignore-splits",
            help="Disregard the corpus's own splits, so that --split divides all of it.",
            rich_help_panel=RARE,
        ),
    ] = False,
    text: Annotated[
        str | None,
        Option(metavar="plain|normalised|spoken|verbatim", help="By default plain; for kaldi and stm, normalised."),
    ] = None,
    replacements: Annotated[
        Path | None,
        Option(metavar="TABLE", help="For --text spoken: what is written, and what is spoken.", rich_help_panel=RARE),
    ] = None,
    channel: options.Channel = None,
    rate: Annotated[int | None, Option(metavar="HZ", help="Resample the audio.")] = None,
    audio_format: Annotated[str | None, Option(metavar="wav|flac|mp3", help="By default wav.")] = None,
    relative: Annotated[
        bool,
        Option(
            "--relative",
            help="For lhotse, kaldi and nemo: all audio in DIR, named by relative paths.",
            rich_help_panel=RARE,
        ),
    ] = False,
    spread: options.Spread = False,
    omit: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Withhold this column. Repeatable.", rich_help_panel=RARE)
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN", help="Write this column of names or contact details. Repeatable.", rich_help_panel=RARE
        ),
    ] = None,
    allow_missing: Annotated[
        bool,
        Option(
            "--allow-missing",
            help="For a layout: go on without what it needs and the corpus lacks.",
            rich_help_panel=RARE,
        ),
    ] = False,
    language: Annotated[
        str | None,
        Option(
            metavar="CODE",
            help="For --text spoken or a layout: that of recordings which state none.",
            rich_help_panel=RARE,
        ),
    ] = None,
    lexicon: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="Your words, and for a layout their pronunciations. Repeatable.", rich_help_panel=RARE
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Write a corpus for Praat, emuR, an aligner or a training toolkit, or release it in a layout.

    A corpus's own splits are kept, and different corpora are exported as one.
    If it is interrupted, the same command goes on where it stopped.

    \b
    Examples:
      tierwork export /media/dvd1 --to textgrid -o grids
      tierwork export LDC2000S89 LDC2000T53 --to huggingface -o voa --window 30 --split 90,5,5
      tierwork export librispeech commonvoice tedlium --to parquet -o english
      tierwork export taxi --to kaldi -o data/de --attribute language=de
      tierwork export recordings --overlay aligned --to bits-us -o release --allow-missing
    """
    report = corpus.export(output, **options.keywords_for(corpus.export, locals()))
    if report.ledger and not json:
        _print_ledger(report.ledger)
        _print_characters(report.characters)
    corpora = f" of {report.counts['corpora']} corpora" if "corpora" in report.counts else ""
    headline = f"Wrote {amounts(report, 'window' if window else 'utterance')}{corpora} to {report.path}"
    if resumed := int(report.counts.get("resumed", 0)):
        headline += f", going on after {count(resumed, 'recording')} from an interrupted run"
    if "faults" in report.counts:
        faults = int(report.counts["faults"])
        headline += f"; its check finds {count(faults, 'fault') if faults else 'no fault'}"
    finish_report(report, headline, as_json=json)


def _print_characters(characters: Mapping[str, int]) -> None:
    """Print the characters of the exported text, the commonest first."""
    if characters:
        shown = visible("".join(list(characters)[:_SHOWN]).replace(" ", "␣")) + "…" * (len(characters) > _SHOWN)
        say(f"The text has {count(len(characters), 'character')}: {shown}")


def _print_ledger(ledger: "Ledger") -> None:
    def row(name: str, milliseconds: int, of: int) -> tuple[str, str, str]:
        minutes, rest = divmod(milliseconds, 60_000)
        return name, f"{minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}", f"{milliseconds / (of or 1):.1%}"

    rows = [
        row("in", ledger.total, ledger.total),
        row("out", ledger.exported, ledger.total),
        *(row(f"  {name}", amount, sum(ledger.splits.values())) for name, amount in ledger.splits.items()),
        row("dropped", sum(ledger.dropped.values()), ledger.total),
        *(row(f"  {reason}", amount, ledger.total) for reason, amount in ledger.dropped.items()),
    ]
    say("Ledger", "bold")
    table(("audio", "h:min:s", "share"), rows, right=("h:min:s", "share"))
    if ledger.unmeasured:
        say(f"  Not counted: {count(ledger.unmeasured, 'recording')} without readable audio")
    say()
