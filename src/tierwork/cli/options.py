"""The arguments and flags that several commands share."""

import gc
import inspect
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import reduce, wraps
from operator import add
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import tierwork
from tierwork.base.parallel import cores
from tierwork.cli.help import OPENING, RARE, RUNNING

Roots = Annotated[
    list[Path],
    Argument(metavar="CORPUS...", help="Folders that are one corpus, the folder that holds them, or a file."),
]
Layout = Annotated[
    str | None,
    Option(
        "--layout",
        metavar="NAME|FILE.toml",
        help="How the corpus is laid out, where that is not recognised.",
        rich_help_panel=OPENING,
    ),
]
Layouts = Annotated[
    list[str] | None,
    Option(
        "--layout",
        metavar="NAME|FILE.toml",
        help="How the corpus is laid out, where that is not recognised. For different corpora, one for each.",
        rich_help_panel=OPENING,
    ),
]
Overlay = Annotated[
    list[Path] | None,
    Option(
        "--overlay",
        metavar="DIR",
        help="Annotations that replace the tiers of their names. Repeatable.",
        rich_help_panel=OPENING,
    ),
]
Pattern = Annotated[
    str | None,
    Option(
        "--pattern",
        metavar="PATTERN",
        help="Take attributes from file names, as in '{speaker}_{word}'.",
        rich_help_panel=OPENING,
    ),
]
Role = Annotated[
    list[str] | None,
    Option(
        "--role",
        metavar="ROLE=TIER",
        help="Name a tier of utterances, words or phones. Repeatable.",
        rich_help_panel=OPENING,
    ),
]
Column = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="MEANING=NAME",
        help="A table's column of text, audio, start, end, duration, speaker, split or tier. Repeatable.",
        rich_help_panel=OPENING,
    ),
]
TimeUnit = Annotated[
    str | None,
    Option(
        "--time-unit",
        metavar="s|ms|samples|N",
        help="The unit of a table's times, or N in a second.",
        rich_help_panel=OPENING,
    ),
]
Speakers = Annotated[
    Path | None,
    Option(
        "--speakers", metavar="FILE", help="A table with a header, and a row for each speaker.", rich_help_panel=OPENING
    ),
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of text that is not Unicode, such as cp1250.",
        rich_help_panel=OPENING,
    ),
]
FollowLinks = Annotated[
    bool | None,
    Option("--follow-links", help="Also read what symbolic links lead to outside the corpus.", rich_help_panel=OPENING),
]
MarkupName = Annotated[
    str | None,
    Option(
        "--markup",
        metavar="NAME|FILE.toml",
        help="The marks in the transcripts, such as jefferson or gat.",
        rich_help_panel=OPENING,
    ),
]
WordLexica = Annotated[
    list[Path] | None,
    Option(
        "--lexicon",
        metavar="FILE",
        help="A lexicon that gives the words and their stress. Repeatable.",
        rich_help_panel=OPENING,
    ),
]
WordTable = Annotated[
    Path | None,
    Option(
        "--word-table",
        metavar="FILE",
        help="A table with a row for each word, to search and add.",
        rich_help_panel=RARE,
    ),
]
LeastPause = Annotated[
    float | None,
    Option("--least-pause", metavar="SECONDS", help="The shortest pause; by default 0.15.", rich_help_panel=RARE),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.", rich_help_panel=RUNNING)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.", rich_help_panel=RUNNING)]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs", "-j", min=1, metavar="N", help="Processes to use; by default, all cores.", rich_help_panel=RUNNING
    ),
]
Cluster = Annotated[
    str | None,
    Option(
        "--cluster", metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.", rich_help_panel=RUNNING
    ),
]
Spread = Annotated[
    bool,
    Option(
        "--spread", help="Space untimed items evenly, instead of joining them in one interval.", rich_help_panel=RARE
    ),
]
Query = Annotated[str, Argument(metavar="QUERY", help="A query in the EMU Query Language, in quotes.")]
With = Annotated[
    list[str] | None,
    Option("--with", metavar="COLUMN", help="Add a column: a tier, previous, next, or a property. Repeatable."),
]
Channel = Annotated[
    list[str] | None,
    Option(
        "--channel",
        metavar="[SPEAKER=]NAME|N|mix",
        help="The channel, from 0, for all or for a speaker; by default each speaker's own. Repeatable.",
    ),
]
FormantCeiling = Annotated[
    list[str] | None,
    Option("--formant-ceiling", metavar="[WHO=]HZ|auto", help="For all, a sex or a speaker; auto chooses by token."),
]
Review = Annotated[
    Path | None,
    Option(
        "--review", metavar="FILE", help="The viewer's review file, whose codes --with can add.", rich_help_panel=RARE
    ),
]
Lexica = Annotated[list[Path] | None, Option("--lexicon", metavar="FILE", help="A lexicon of yours. Repeatable.")]
Language = Annotated[str | None, Option("--language", metavar="CODE", help="The language, such as cs, de or en-us.")]
Spelling = Annotated[
    str | None,
    Option("--spelling", metavar="TABLE|letters", help="Pronounce by a table of letters and sounds, or by letters."),
]
Alphabet = Annotated[
    str | None, Option("--alphabet", metavar="NAME", help="The phones to write: ipa, arpabet, pilsen, sampa-de...")
]
Rules = Annotated[bool, Option("--rules/--no-rules", help="Pronounce by rule what no lexicon has.")]
Port = Annotated[int | None, Option(metavar="N", help="By default 8450, or any that is free.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]

_OPENING = {
    "overlay": Overlay,
    "speakers": Speakers,
    "role": Role,
    "pattern": Pattern,
    "layout": Layouts,
    "markup": MarkupName,
    "lexicon": WordLexica,
    "column": Column,
    "time_unit": TimeUnit,
    "encoding": Encoding,
    "follow_links": FollowLinks,
}
_FOR_QUERIES = {"word_table": WordTable, "least_pause": LeastPause, "review": Review}


def keywords_for(function: Callable[..., object], flags: Mapping[str, Any]) -> dict[str, Any]:
    """Pick from a command's `locals()` the flags that are keyword-only arguments of a public function.

    A flag that is None was not given, so the function's own default applies; but `--jobs` defaults to all cores.
    The flags are not made from the function's signature, since `--help` would then have to import the task.
    tests/cli/test_options.py checks that the two agree.
    """
    parameters = inspect.signature(function).parameters.values()
    names = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    keywords = {name: flags[name] for name in names if flags.get(name) is not None}
    if "jobs" in names:
        keywords.setdefault("jobs", cores())
    return keywords


def by_whom(flags: list[str] | None) -> dict[str, str]:
    """Parse flags of the form `[WHO=]VALUE` into values by speaker or sex, with `*` for everyone."""
    return {whom or "*": value for whom, _, value in (flag.rpartition("=") for flag in flags or ())}


def by_role(flags: list[str] | None) -> dict[str, list[str]]:
    """The tiers that the `--role` flags name, by role. Raises `UsageError` for one that is not ROLE=TIER."""
    tiers: dict[str, list[str]] = {}
    for flag in flags or ():
        role, _, tier = map(str.strip, flag.partition("="))
        if not role or not tier:
            raise tierwork.UsageError(f"--role takes a role and a tier, as in utterances=TIER, not {flag!r}")
        tiers.setdefault(role, []).append(tier)
    return tiers


def by_meaning(flags: list[str] | None) -> dict[str, str]:
    """The columns that the `--column` flags name, by meaning. Raises `UsageError` for one without `=`."""
    columns = {}
    for flag in flags or ():
        meaning, has_sign, name = map(str.strip, flag.partition("="))
        if not has_sign:
            raise tierwork.UsageError(f"--column takes a meaning and a name or number, as in text=2, not {flag!r}")
        columns[meaning] = name
    return columns


def with_opening_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter `opening` into the flags of `tierwork.open`. It gets those given, as keywords.

    A command that has a `--lexicon` of its own keeps it. Only those that search get the flags for queries.
    """
    own = inspect.signature(command).parameters
    searches = "query" in own or command.__name__ in ("view", "add_tiers")
    offered = _OPENING | _FOR_QUERIES if searches else _OPENING
    flags = {name: kind for name, kind in offered.items() if name not in own}

    @wraps(command)
    def with_opening(**given: Any) -> None:
        """Gather the flags for opening, and run the command."""
        opening = {name: value for name in flags if (value := given.pop(name))}
        if len(opening.get("layout", ())) == 1:
            opening["layout"] = opening["layout"][0]
        elif "layout" in opening and not (
            command.__name__ == "export" and len(opening["layout"]) == len(given["corpus"])
        ):
            raise tierwork.UsageError(
                "give --layout once; only export takes different corpora, with a --layout for each folder"
            )
        if "role" in opening:
            opening["role"] = by_role(opening["role"])
        if "column" in opening:
            opening["column"] = by_meaning(opening["column"])
        command(opening=opening, **given)

    return _with_parameters(with_opening, [p for p in own.values() if p.name != "opening"], flags)


def opens_corpus(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter `corpus` into the argument CORPUS... and the flags of `tierwork.open`.

    A command that has `--jobs` gets `--cluster` too.
    """
    own = inspect.signature(command).parameters

    @wraps(command)
    def on_corpus(corpus: list[Path], opening: dict[str, Any], **given: Any) -> None:
        """Open the corpus that the arguments name, and run the command on it, on a cluster if one is given."""
        with tierwork.cluster(address) if (address := given.pop("cluster", None)) else nullcontext():
            gc.disable()  # What a corpus is made of lasts as long as the command, so scanning it would free nothing.
            try:
                opened = _opened(corpus, opening)
                gc.freeze()
            finally:
                gc.enable()
            command(corpus=opened, **given)

    parameters = [p.replace(annotation=Roots) if p.name == "corpus" else p for p in own.values()]
    return with_opening_flags(_with_parameters(on_corpus, parameters, {"cluster": Cluster} if "jobs" in own else {}))


def _opened(roots: list[Path], opening: dict[str, Any]) -> "tierwork.Corpus":
    """Open the roots as one corpus or, with a layout for each, as several."""
    if not isinstance(opening.get("layout"), list):
        return tierwork.open(*roots, **opening)
    pairs = zip(roots, opening["layout"], strict=True)
    return reduce(add, (tierwork.open(root, **opening | {"layout": layout}) for root, layout in pairs))


def _with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter], flags: Mapping[str, Any]
) -> Callable[..., None]:
    """Give a function the signature that Typer reads: these parameters, and then optional flags by name and type."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    whole = [*parameters, *(inspect.Parameter(n, keyword, default=None, annotation=kind) for n, kind in flags.items())]
    command.__signature__ = inspect.Signature(whole)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in whole}
    return command
