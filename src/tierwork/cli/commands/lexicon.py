"""The command `tierwork lexicon`, which makes word lists and pronunciation lexica."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Argument, Option, Typer

import tierwork
from tierwork.base.contents.files import is_archive
from tierwork.base.messages import count
from tierwork.base.parallel import cores
from tierwork.cli import options
from tierwork.cli.help import SectionedCommand
from tierwork.cli.terminal import finish, heading, say, table, visible
from tierwork.model.loss import Loss

lexicon = Typer(no_args_is_help=True)
_SHOWN = 20

Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write a file instead of printing.")]
Form = Annotated[
    str | None, Option("--to", metavar="FORM", help="bits, taxi, voa, cmu, kaldi, kaldi-p, mfa, csv or tsv.")
]
Assimilate = Annotated[bool, Option("--assimilate", help="Add the Czech forms that the next word's voicing causes.")]
Lower = Annotated[bool, Option("--lower", help="Put the words in lower case.")]


@lexicon.callback()
def _group() -> None:
    """Make word lists and pronunciation lexica.

    \b
    Example:
      tierwork lexicon build speech --language en-us -o speech.dict
    """


@lexicon.command(cls=SectionedCommand, no_args_is_help=True)
@options.opens_corpus
def words(
    corpus: "tierwork.Corpus",
    output: Output = None,
    language: options.Language = None,
    lower: Lower = False,
    by_count: Annotated[bool, Option("--by-count", help="Put the commonest first.")] = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """List a corpus's words with their counts. A file gets the bare list, unless it ends in .csv or .tsv.

    \b
    Examples:
      tierwork lexicon words /media/taxi --by-count
      tierwork lexicon words /media/taxi --language de -o WORDS_DE.TXT
    """
    result = corpus.lexicon_words(output, **options.keywords_for(corpus.lexicon_words, locals()))
    found = result["words"]
    columns = ["word", "count", "language"][: 2 + (len({row["language"] for row in found}) > 1)]
    summary = f"{count(len(found), 'word')} in {count(sum(row['count'] for row in found), 'token')}"
    _finish(result, ([row[name] for name in columns] for row in found), summary, json)


@lexicon.command(cls=SectionedCommand, no_args_is_help=True)
@options.opens_corpus
def build(
    corpus: "tierwork.Corpus",
    output: Output = None,
    lexicon: options.Lexica = None,
    language: options.Language = None,
    spelling: options.Spelling = None,
    alphabet: options.Alphabet = None,
    to: Form = None,
    text: Annotated[
        str | None, Option(metavar="STYLE", help="With --to kaldi or mfa: the --text of the export that it is for.")
    ] = None,
    replacements: Annotated[Path | None, Option(metavar="TABLE", help="With --text spoken, as for the export.")] = None,
    sources: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a table of each entry's source and of what remains.")
    ] = None,
    own: Annotated[bool, Option("--own/--no-own", help="Use the corpus's lexica and KAN after yours.")] = True,
    rules: options.Rules = True,
    assimilate: Assimilate = False,
    lower: Lower = False,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Make a lexicon for a corpus: from your lexica, then its own, then by rule.

    \b
    Examples:
      tierwork lexicon build speech --lexicon cmudict.dict -o speech.dict --sources sources.tsv
      tierwork lexicon build /media/taxi --language de --alphabet ipa --to mfa -o german.dict
    """
    result = corpus.lexicon_build(output, **options.keywords_for(corpus.lexicon_build, locals()))
    _finish_lexicon(result, json)


@lexicon.command(cls=SectionedCommand, no_args_is_help=True)
def pronounce(
    wordlist: Annotated[
        Path | None, Argument(metavar="WORDLIST", help="A word on each line, or - for standard input.")
    ] = None,
    output: Output = None,
    lexicon: options.Lexica = None,
    language: options.Language = None,
    spelling: options.Spelling = None,
    alphabet: options.Alphabet = None,
    to: Form = None,
    rules: options.Rules = True,
    assimilate: Assimilate = False,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Pronounce words, the likeliest variant first. Without a word list, merge and convert whole lexica.

    \b
    Examples:
      tierwork lexicon pronounce words.txt --language cs --alphabet ipa
      tierwork lexicon pronounce --lexicon vocabulary.tbl --language cs --assimilate --to voa -o vocab_assim.tbl
    """
    result = tierwork.lexicon_pronounce(wordlist, output, **options.keywords_for(tierwork.lexicon_pronounce, locals()))
    _finish_lexicon(result, json)


@lexicon.command(cls=SectionedCommand, no_args_is_help=True)
@options.with_opening_flags
def stats(
    paths: Annotated[list[Path], Argument(metavar="CORPUS...|LEXICON", help="A corpus, or one lexicon file.")],
    opening: dict[str, Any],
    lexicon: options.Lexica = None,
    language: options.Language = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Count a lexicon's pronunciations and phones, and the words of a corpus that it covers.

    \b
    Examples:
      tierwork lexicon stats cmudict.dict
      tierwork lexicon stats speech --lexicon cmudict.dict
    """
    if len(paths) == 1 and paths[0].is_file() and not is_archive(paths[0]) and not lexicon:
        result = tierwork.lexicon_stats(paths[0], language=language, encoding=opening.get("encoding"))
    else:
        corpus = tierwork.open(*paths, **opening)
        result = corpus.lexicon_stats(lexicon=lexicon or (), language=language, jobs=jobs or cores())
    if not json:
        for described in result["lexica"]:
            _print_lexicon(described)
        for covered in result["coverage"]:
            _print_coverage(covered)
    finish(result, as_json=json)


def _finish_lexicon(result: Mapping[str, Any], as_json: bool) -> NoReturn:
    """End a command that made a lexicon: print its entries or where they went, and how many each source gave."""
    entries, sources = result["entries"], result["sources"]
    summary = f"{count(len(entries), 'entry', 'entries')} for {count(sum(sources.values()), 'word')}"
    parts = [f"{number:,} from {source}" for source, number in sources.items()]
    parts += [f"{len(result['missing']):,} left without"] if result["missing"] else []
    summary += f" in {result['alphabet'] or 'unknown symbols'} ({', '.join(parts)})" if parts else ""
    _finish(result, ([entry["word"], entry["pronunciation"]] for entry in entries), summary, as_json)


def _finish(result: Mapping[str, Any], rows: Iterable[list[object]], summary: str, as_json: bool) -> NoReturn:
    """Print a result's rows, or the file that they went to, with a summary and the findings, and exit."""
    if not as_json and result["path"]:
        say(f"Wrote {result['path']}: {summary}", "green")
        for loss in result["losses"]:
            say(f"  {Loss(**loss)}")
    elif not as_json:
        sys.stdout.writelines("\t".join(map(visible, row)) + "\n" for row in rows)
        sys.stdout.flush()
        say(summary, "dim", stderr=True)
    finish(result, as_json=as_json)


def _print_lexicon(described: Mapping[str, Any]) -> None:
    """Print a lexicon's size, its numbers of variants and its phones."""
    size = f"{count(described['headwords'], 'headword')}, {count(described['entries'], 'entry', 'entries')}"
    repeated = f", and {count(described['repeated'], 'repeated line')}" if described["repeated"] else ""
    heading(f"{described['name']}: {size}{repeated}")
    columns = ["headwords", "pronunciations"]
    table(columns, ([f"{row[name]:,}" for name in columns] for row in described["histogram"]), right=columns)
    say(f"{count(len(described['phones']), 'phone')} in {described['alphabet'] or 'no known alphabet'}")
    unknown = "not in the alphabet" if described["alphabet"] else ""
    rows = ([phone["symbol"], f"{phone['count']:,}", phone["ipa"] or unknown] for phone in described["phones"])
    table(["symbol", "count", "IPA"], rows, right=["count"])


def _print_coverage(covered: Mapping[str, Any]) -> None:
    """Print how many of the corpus's words the lexica have, and the commonest that they lack."""
    language = f" of {covered['language']}" if covered["language"] else ""
    heading(f"Coverage{language} by {', '.join(covered['lexica']) or 'no lexicon'}")
    for unit in ("words", "tokens"):
        part, whole = covered[f"{unit}_covered"], covered[unit]
        # Rounded down, so that 100% means all.
        say(f"  {part:,} of {whole:,} {unit} ({1000 * part // whole / 10 if whole else 100:.1f}%)")
    say(f"  {count(covered['spare'], 'headword')} not in the corpus")
    if missing := covered["missing"]:
        table(["missing", "count"], ([row["word"], f"{row['count']:,}"] for row in missing[:_SHOWN]), right=["count"])
    if len(missing) > _SHOWN:
        say(f"  … and {len(missing) - _SHOWN:,} more; --json lists all", "dim")
