"""The command `tierwork check`, which reports the faults of a corpus."""

import textwrap
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import tierwork
from tierwork.base.findings import RULES
from tierwork.base.messages import count
from tierwork.cli import options
from tierwork.cli.help import RARE
from tierwork.cli.terminal import console, duration, heading, print_json, print_some, say, short, table

if TYPE_CHECKING:
    from tierwork.check.result import CheckResult

_COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}


def _explain(name: str | None) -> None:
    """Print what the rules of this name or code mean and exit, if `--explain` was given."""
    if name is None:
        return
    from tierwork.check.result import explain

    rules = explain(name)
    if name.lower() == "all":
        table(("code", "name", "severity"), ((rule.code, rule.name, rule.severity) for rule in rules))
        raise typer.Exit
    for number, rule in enumerate(rules):
        if number:
            say()
        say(f"{rule.code} {rule.name} ({rule.severity})", _COLOURS[rule.severity])
        for line in textwrap.wrap(rule.explanation, min(100, console().width - 2)):
            say(f"  {line}")
    raise typer.Exit


@options.opens_corpus
def check(
    corpus: "tierwork.Corpus",
    select: Annotated[
        list[str] | None, Option(metavar="RULES", help="Only these codes, names or families, as in TIM,SIG003.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="RULES", help="All but these.")] = None,
    explain: Annotated[
        str | None,
        Option(metavar="RULE", callback=_explain, is_eager=True, help="Say what a rule finds; 'all' lists them."),
    ] = None,
    show_all: Annotated[bool, Option("--all", help="Print every finding, not the first five of each rule.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 after warnings too.")] = False,
    waivers: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Findings to accept, each with its reason.", rich_help_panel=RARE)
    ] = None,
    known_errors: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the waived findings as a KNOWN-ERRORS file.", rich_help_panel=RARE),
    ] = None,
    sample: Annotated[
        str | None,
        Option(metavar="N|P%|auto", help="Draw utterances at random, to check by ear.", rich_help_panel=RARE),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed draws the same sample.", rich_help_panel=RARE)] = 0,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a validation report.")] = None,
    fix: Annotated[bool, Option("--fix", help="Show the repairs that keep the meaning; -o writes them.")] = False,
    unsafe_fixes: Annotated[
        bool, Option("--unsafe-fixes", help="With --fix, also those that guess.", rich_help_panel=RARE)
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Where repaired copies go; an overlay afterwards.")
    ] = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Check a corpus against itself and its manual, and report every fault in one run.

    \b
    Examples:
      tierwork check /media/taxi
      tierwork check recordings --ignore SIG --waivers waivers.toml
      tierwork check /media/taxi --report taxi.html --fix -o repairs
      tierwork check --explain TIM002
    """
    result = corpus.check(**options.keywords_for(corpus.check, locals()))
    if json:
        print_json(result.as_json())
    else:
        _print_result(result, show_all)
        if fix:
            _print_repairs(result, output, show_all)
        if report:
            say(f"Wrote the report {report}", "green")
    failing = ("error", "warning") if strict else ("error",)
    raise typer.Exit(int(any(finding.severity in failing for finding in result.findings)))


def _print_result(result: "CheckResult", show_all: bool) -> None:
    """Print a check's result: the corpus's size, the manual's figures, any sample, the findings and the summary."""
    say(
        f"{count(result.recordings, 'recording')} · {duration(result.seconds)} of audio · layout {result.layout}",
        "bold",
    )
    if result.figures:
        heading("The manual's figures")
        rows = [(f.what, *f.cells, f.verdict) for f in result.figures]
        table(("figure", "manual", "found", "verdict"), rows, right=("manual", "found"))
    if result.sample:
        heading(f"Sample to check by ear ({len(result.sample):,})")
        cells = [(d.recording, d.speaker, f"{d.start:.3f}", d.end and f"{d.end:.3f}", d.text) for d in result.sample]
        table(("recording", "speaker", "start", "end", "text"), cells, right=("start", "end"))
    _print_findings(result, show_all)
    say()
    say(result.summary, "bold green" if result.ok else "bold red")


def _print_repairs(result: "CheckResult", output: Path | None, show_all: bool) -> None:
    """Print what `--fix` repaired, would repair or could not, and where the files went."""
    kinds: dict[tuple[bool, str], list[str]] = {}
    for each in sorted(result.repairs, key=lambda each: (not each.mended, each.code)):
        kinds.setdefault((each.mended, each.code), []).append(short(f"{each.path}: {each.message}"))
    for (mended, code), lines in kinds.items():
        title = "not repaired" if not mended else "repaired" if output else "would repair"
        print_some(f"{title} {code} {RULES[code].name}", "bold green" if mended else "bold", lines, show_all=show_all)
    files = count(number := len({each.path for each in result.repairs if each.mended}), "file")
    say()
    if not number:
        say("There is nothing that --fix can repair.")
    elif output:
        say(f"Wrote {files} to {output}. Pass --overlay {output} to any command to read the repairs.", "green")
    else:
        say(f"Nothing was written. Add -o DIR to write {files}.")


def _print_findings(result: "CheckResult", show_all: bool) -> None:
    """Print the findings under a title for each rule: a few of each, or with `show_all` every one."""
    from tierwork.check.result import explain

    for (severity, code), found in groupby(result.findings, lambda finding: (finding.severity, finding.code)):
        findings, rule = list(found), RULES.get(code) or explain(code)[0]
        lines = [short(str(finding)) for finding in findings]
        print_some(f"{severity} {code} {rule.name}", _COLOURS[severity], lines, show_all=show_all)
