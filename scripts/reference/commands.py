"""The page of all commands, from their help."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import typer
from markdown import GENERATED, escaped, table

from tierwork.cli import application
from tierwork.cli.help import JOBS, OPENING, RUNNING, sections

HEAD = f"""\
# Commands

`tierwork COMMAND --help` prints the same. The exit status is 0 if the job is done, 1 if it is done but errors were
found or some items failed, and 2 if it could not be done. {GENERATED}
"""
SHARED = (OPENING, RUNNING)


def page() -> str:
    """The commands by job, and then the options that many of them share."""
    root: Any = typer.main.get_command(application())
    parts = [HEAD]
    for job, names in JOBS.items():
        parts += [f"## {job}\n", *(part for name in names for part in described(root.commands[name], name))]
    shared = options_of(root.commands["find"])
    return "\n".join([*parts, *(f"## {title}\n\n{options_table(shared[title])}" for title in SHARED)])


def options_of(command: Any) -> dict[str, list[tuple[str, str]]]:
    """A command's arguments and options, by heading."""
    return sections(command, typer.Context(command))


def options_table(rows: list[tuple[str, str]]) -> str:
    """Options with their help."""
    return table(("Option", "Meaning"), ((f"`{flags}`", escaped(help)) for flags, help in rows))


def described(command: Any, name: str) -> Iterator[str]:
    """The section of a command, or those of its sub-commands."""
    if below := getattr(command, "commands", None):
        yield from (part for word, each in below.items() for part in described(each, f"{name} {word}"))
        return
    summary, _, examples = inspect.cleandoc(command.help).partition("\b\n")
    yield f"### {name}\n\n{escaped(summary.strip())}\n"
    if examples:
        lines = examples.partition("\n")[2]
        yield f"```text\n{textwrap.dedent(lines)}\n```\n"
    options = options_of(command)
    yield options_table([row for title, rows in options.items() if title not in SHARED for row in rows])
    for title in SHARED:
        if flags := [re.findall(r"--[\w-]+", flags)[0] for flags, _ in options.get(title, ())]:
            yield f"[{title}](#{title.lower().replace(' ', '-')}): {', '.join(f'`{flag}`' for flag in flags)}.\n"
