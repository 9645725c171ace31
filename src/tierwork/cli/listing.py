"""Printing many lines of one kind, so that they do not bury the rest."""

from collections.abc import Sequence

from tierwork.cli.terminal import say

_OF_ONE_KIND = 5


def print_some(title: str, style: str, lines: Sequence[str], *, show_all: bool) -> None:
    say()
    say(f"{title} ({len(lines):,})", style)
    shown = lines if show_all or len(lines) == _OF_ONE_KIND + 1 else lines[:_OF_ONE_KIND]
    for line in shown:
        say(line)
    if len(shown) < len(lines):
        say(f"… and {len(lines) - len(shown):,} more; --all or --json lists them", "dim")
