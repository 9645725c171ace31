"""How `--help` is laid out: the commands by job, and a command's own options before those that many share."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

JOBS = {
    "Start": ("demo", "info", "layouts", "show"),
    "Search and measure": ("find", "measure"),
    "Align and pronounce": ("align", "recognise", "lexicon", "voice"),
    "Listen and correct": ("view", "replace", "add-tiers", "anonymise", "journal"),
    "Check": ("check", "diff"),
    "Convert": ("export", "convert", "header"),
    "Make a corpus": ("prompts", "record", "dialogue"),
}
"""Every command, under the heading that it has in the help and in the manual."""

RARE = "Less common options"
OPENING = "Opening the corpus"
RUNNING = "Running"
"""The headings that an option can name as its `rich_help_panel`. Any other option stands under "Options"."""


def sections(command: Any, context: Any) -> dict[str, list[tuple[str, str]]]:
    """A command's arguments and options, each with its help, by heading."""
    rows: dict[str, list[tuple[str, str]]] = {title: [] for title in ("Arguments", "Options", RARE, OPENING, RUNNING)}
    for parameter in command.params:
        own = "Arguments" if parameter.param_type_name == "argument" else "Options"
        if row := parameter.get_help_record(context):
            rows[getattr(parameter, "rich_help_panel", None) or own].append(row)
    return {title: members for title, members in rows.items() if members}


class SectionedCommand(TyperCommand):
    """A command whose help has its options under several headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write each heading with its options."""
        for title, rows in sections(self, ctx).items():
            with formatter.section(title):
                formatter.write_dl(rows)


class CommandsByJob(TyperGroup):
    """The command `tierwork`, whose help lists its sub-commands by job."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Write each job with its commands, and the first sentence of their help."""
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names])
