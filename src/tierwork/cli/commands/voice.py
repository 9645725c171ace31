"""The command `tierwork voice`, which builds a voice and speaks with it."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tierwork
from tierwork.base.errors import UsageError
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import SectionedCommand
from tierwork.cli.terminal import duration, finish_report, table

voice = Typer(no_args_is_help=True)


@voice.callback()
def _group() -> None:
    """Build a unit-selection voice from a corpus, and speak with it.

    \b
    Example:
      tierwork voice build recordings --language en-us -o anna
      tierwork voice say anna "Good morning." -o morning.wav
    """


@voice.command(cls=SectionedCommand, no_args_is_help=True)
@options.opens_corpus
def build(
    corpus: "tierwork.Corpus",
    output: Annotated[Path, Option("--output", "-o", metavar="VOICE", help="The folder to write.")],
    speaker: Annotated[str | None, Option(metavar="ID", help="Whose voice, where the corpus has several.")] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For words that no lexicon has, such as en-us, de or cs.")
    ] = None,
    lexicon: Annotated[list[Path] | None, Option(metavar="FILE", help="Pronunciations. Repeatable.")] = None,
    spelling: options.Spelling = None,
    channel: options.Channel = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Build a voice from one speaker's recordings.

    It uses their phone labels, and aligns the transcripts of those that have none.

    \b
    Example:
      tierwork voice build tierwork-demo/corpora/bits-us --speaker 1001 -o sprecher
    """
    report = corpus.voice_build(output, **options.keywords_for(corpus.voice_build, locals()))
    counts = {name: int(number) for name, number in report.counts.items()}
    if not json:
        left_out = ", ".join(f"{number:,} {reason}" for reason, number in report.left_out.items())
        some = ", ".join(report.missing[:8]) + ", …" * (len(report.missing) > 8)
        rows = {
            "labels": f"{counts['recordings'] - counts['aligned']:,} recordings' own, {counts['aligned']:,} aligned",
            "pitch marks": f"{counts['with_laryngograph']:,} by laryngograph" * bool(counts["with_laryngograph"]),
            "units": f"{counts['units']:,} halves of {count(counts['phones'], 'phone')}",
            "left out": left_out,
            "diphones": f"{counts['diphones']:,}, about {report.coverage:.1%} of those in new text",
            "missing": some and f"{len(report.missing):,} in {output / 'missing-diphones.txt'}: {some}",
        }
        table(["", ""], (row for row in rows.items() if row[1]))
    amount = f"{duration(report.counts['seconds'])} of speech in {count(counts['recordings'], 'recording')}"
    finish_report(report, f"Built {report.path} from {amount}", as_json=json)


@voice.command(cls=SectionedCommand, no_args_is_help=True)
def say(
    voice: Annotated[Path, Argument(metavar="VOICE", help="A folder that 'voice build' wrote.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.wav", help="The audio file to write.")],
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="What to say, or - for standard input. Phones go in [[ ]].")
    ] = None,
    file: Annotated[Path | None, Option("--file", metavar="FILE", help="Say this text file, of any length.")] = None,
    encoding: options.Encoding = None,
    textgrid: Annotated[Path | None, Option(metavar="FILE", help="Write where each unit comes from.")] = None,
    diphone: Annotated[bool, Option("--diphone", help="Join diphones, and impose duration and pitch.")] = False,
    speed: Annotated[float, Option(metavar="FACTOR", help="Speak faster or slower. Implies --diphone.")] = 1.0,
    pitch: Annotated[float, Option(metavar="FACTOR", help="Speak higher or lower. Implies --diphone.")] = 1.0,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Say a text.

    \b
    Examples:
      tierwork voice say sprecher "Der Zug kommt um 9 Uhr." -o zug.wav --textgrid zug.TextGrid
      tierwork voice say sprecher --file buch.txt -o buch.flac --speed 1.2
    """
    from tierwork.base.inputs import refuse_inputs
    from tierwork.voice.run import Voice, read_text

    if (text is None) == (file is None):
        raise UsageError("give either the text to say or --file")
    opened = Voice(voice)
    if text is None or text == "-":
        refuse_inputs((output, textgrid), [file or sys.stdin])
        text = read_text(file, encoding)
    report = opened.say(text, output, textgrid=textgrid, diphone=diphone, speed=speed, pitch=pitch, overwrite=overwrite)
    words, joins = (count(int(report.counts[name]), name[:-1]) for name in ("words", "joins"))
    finish_report(
        report, f"Wrote {report.path}: {words} in {duration(report.counts['seconds'])}, {joins}", as_json=json
    )
