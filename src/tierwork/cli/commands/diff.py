"""The command `tierwork diff`, which compares two releases or labellings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import tierwork
from tierwork.base.findings import has_errors
from tierwork.base.messages import count, cut
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import heading, print_findings, print_json, print_some, say, short, table

if TYPE_CHECKING:
    from tierwork.api.diff import Diff

_CONFUSIONS = 10
_UTTERANCES = 5
_RECORDINGS = 10
_SPEAKERS = 20
_LABEL_WIDTH = 40
_TEXT_WIDTH = 300
_COLOURS = {"added": "bold green", "removed": "bold red", "changed": "bold yellow"}


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="A corpus, a folder of annotations or a file.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The same, or an overlay for OLD.")],
    tier: Annotated[
        list[str] | None, Option(metavar="NAME|OLD=NEW", help="Compare only this tier or role. Repeatable.")
    ] = None,
    role: options.Role = None,
    ignore_case: Annotated[bool, Option("--ignore-case", help="Take labels in another letter case as equal.")] = False,
    ignore_stress: Annotated[
        bool, Option("--ignore-stress", help="Leave out the stress marks of ARPAbet, IPA and SAMPA.")
    ] = False,
    show_all: Annotated[bool, Option("--all", help="Print every change, not the first five of each kind.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if the content differs.")] = False,
    layout: options.Layout = None,
    new_layout: Annotated[
        str | None, Option(metavar="NAME|FILE.toml", help="NEW's layout, if it is another.", rich_help_panel=RARE)
    ] = None,
    encoding: options.Encoding = None,
    new_encoding: Annotated[
        str | None, Option(metavar="NAME", help="NEW's encoding, if it is another.", rich_help_panel=RARE)
    ] = None,
    markup: options.MarkupName = None,
    lexicon: options.WordLexica = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Say what changed between two releases, or how well two labellings agree.

    \b
    Examples:
      tierwork diff taxi-2.4 taxi-2.5
      tierwork diff corpus aligned
      tierwork diff anna ben --tier phones --ignore-stress
      tierwork diff reference.stm recognised.ctm
    """
    keywords = options.keywords_for(tierwork.diff, locals())
    keywords["role"] = options.by_role(role)
    result = tierwork.diff(old, new, **keywords)
    if json:
        print_json(result.as_json())
    else:
        say(result.summary, "bold")
        _print_changes(result, show_all)
        if result.word_errors and (result.word_errors["errors"] or not result.same_content):
            _print_word_errors(result.word_errors, show_all)
        _print_agreement(result, show_all)
        if result.same_content:
            say()
            say("The content is the same.", "bold green")
        print_findings(result.findings)
    raise typer.Exit(int(has_errors(result.findings) or (strict and not result.same_content)))


def _print_changes(result: "Diff", show_all: bool) -> None:
    """Print the changes under a title for each kind, those of content first."""
    kinds: dict[tuple[str, str], list[str]] = {}
    for change in sorted(result.changes, key=lambda change: not change.is_content):
        line = ": ".join(filter(None, (change.recording, change.message)))
        kinds.setdefault((change.what, change.how), []).append(short(line))
    for (what, how), lines in kinds.items():
        print_some(f"{what} {how}", _COLOURS.get(how, "bold blue"), lines, show_all=show_all)


def _print_agreement(result: "Diff", show_all: bool) -> None:
    """Print the table of how well each pair of tiers agrees, unless the same tiers have not changed."""
    are_namesakes = all(tier["old_tier"] == tier["new_tier"] for tier in result.agreement)
    if are_namesakes and not any(change.what in ("label", "boundary") for change in result.changes):
        return
    heading("Agreement")
    columns = ("tier", "items", "labels", "kappa", "boundaries", "≤10 ms", "≤20 ms", "≤50 ms", "median", "bias")
    lines = []
    for tier in result.agreement:
        lines.append(_row(_tier_name(tier), tier))
        if show_all or len(tier["speakers"]) <= _SPEAKERS:
            lines += (_row(f"  {_speaker(each)}", each) for each in tier["speakers"])
    table(columns, lines, right=columns[1:])
    for tier in result.agreement:
        deleted, inserted = tier["labels"]["deleted"], tier["labels"]["inserted"]
        if deleted or inserted:
            lone = count(deleted + inserted, "item")
            say(f"{_tier_name(tier)}: {lone} had no partner, {deleted:,} in OLD and {inserted:,} in NEW.")
    for tier in result.agreement:
        if confused := [each for each in tier["confusions"] if each["old"] != each["new"]]:
            shown = confused if show_all else confused[:_CONFUSIONS]
            heading(f"Confusions in {_tier_name(tier)}" + f" ({len(shown)} of {len(confused):,})" * (shown != confused))
            rows = ((_label(each["old"]), _label(each["new"]), f"{each['count']:,}") for each in shown)
            table(("old", "new", "count"), rows, right=["count"])


def _print_word_errors(errors: dict[str, Any], show_all: bool) -> None:
    """Print the word error rate, in all and by speaker, and the recordings and utterances with the most errors."""
    heading(f"Word error rate in {count(errors['recordings'], 'recording')}")
    speakers = errors["speakers"] if len(errors["speakers"]) > 1 else []
    shown = speakers if show_all else sorted(speakers, key=lambda each: -(each["wer"] or 0))[:_SPEAKERS]
    counts = ("words", "substituted", "deleted", "inserted")
    rows = (
        [name, *(f"{each[key]:,}" for key in counts), "" if each["wer"] is None else f"{each['wer']:.1%}"]
        for name, each in (("(all)", errors), *((_label(each["speaker"]), each) for each in shown))
    )
    table(("speaker", *counts, "WER"), rows, right=(*counts, "WER"))
    if len(shown) < len(speakers):
        say(f"… and {len(speakers) - len(shown):,} more; --all or --json lists them", "dim")
    _print_ranking(errors["ranking"], show_all)
    if errors["worst"]:
        heading("Utterances with the most errors")
    for each in errors["worst"] if show_all else errors["worst"][:_UTTERANCES]:
        time = None if each["start"] is None else f"at {each['start']:.2f} s"
        place = ", ".join(filter(None, (each["recording"], each["speaker"], time)))
        say(f"{place}: {count(each['errors'], 'error')} in {count(each['words'], 'word')}")
        for side in ("old", "new"):
            say(f"  {side}: {each[side] if show_all else cut(each[side], _TEXT_WIDTH)}")


def _print_ranking(ranking: list[dict[str, Any]], show_all: bool) -> None:
    """Print the recordings whose words differ, the furthest apart first."""
    differing = [each for each in ranking if each["errors"]]
    if len(ranking) < 2 or not differing:
        return
    shown = differing if show_all else differing[:_RECORDINGS]
    heading("Recordings whose words differ most" + f" ({len(shown)} of {len(differing):,})" * (shown != differing))
    columns = ("recording", "words", "errors", "distance")
    rows = (
        (each["recording"], f"{each['words']:,}", f"{each['errors']:,}", f"{each['distance']:.2f}") for each in shown
    )
    table(columns, rows, right=columns[1:])


def _label(label: str | None) -> str:
    """A label cut to fit a table, or `(none)`."""
    return cut(label or "(none)", _LABEL_WIDTH)


def _speaker(names: dict[str, Any]) -> str:
    """A speaker's name, as `old → new` if the two sides differ."""
    return " → ".join(dict.fromkeys((_label(names["old"]), _label(names["new"]))))


def _tier_name(tier: dict[str, Any]) -> str:
    """A tier's name, as `old → new` if the two sides differ."""
    return " → ".join(dict.fromkeys((tier["old_tier"], tier["new_tier"])))


def _row(name: str, tier: dict[str, Any]) -> list[str]:
    """The cells of one row of the table of agreement."""
    labels, edges = tier["labels"], tier["boundaries"]
    items = labels["same"] + labels["substituted"] + labels["deleted"] + labels["inserted"]
    row = [
        name,
        f"{items:,}",
        f"{labels['agreement']:.1%}",
        "" if labels["kappa"] is None else f"{labels['kappa']:.3f}",
    ]
    if not edges:
        return row + [""] * 6
    shares = (f"{share:.1%}" for share in edges["within_ms"].values())
    return [*row, f"{edges['compared']:,}", *shares, f"{edges['median_ms']:.1f} ms", f"{edges['bias_ms']:+.1f} ms"]
