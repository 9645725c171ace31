"""The page of all rules, from their docstrings."""

from itertools import groupby

from markdown import GENERATED, escaped, table

from tierwork.check.registry import all_rules, family

FAMILIES = {
    "SET": "The set of files",
    "SIG": "Signals",
    "TIM": "Times and links",
    "LAB": "Labels",
    "VOC": "Words against lexica",
    "META": "Speakers and tables",
    "COPY": "Copies",
    "SPLIT": "Leaks between splits",
    "FIG": "The manual's figures",
    "CHK": "The check itself",
}
HEAD = f"""\
# Rules

Every finding has a code, which never changes its meaning. `tierwork check --explain CODE` prints its row.
The first families are those of [the check](../guides/check.md). The others come from reading files,
which the check reports too, and from other commands. {GENERATED}
"""


def page() -> str:
    """A table for each family of rules."""
    order = list(FAMILIES)
    rules = sorted(all_rules().values(), key=lambda rule: [*order, family(rule.code)].index(family(rule.code)))
    parts = [HEAD]
    for title, members in groupby(rules, lambda rule: FAMILIES.get(family(rule.code), "Readers and other commands")):
        rows = [(rule.code, f"`{rule.name}`", rule.severity, escaped(rule.explanation)) for rule in members]
        parts.append(f"## {title}\n\n{table(('Code', 'Name', 'Severity', 'Meaning'), rows)}")
    return "\n".join(parts)
