"""The help lists every command by its job, a flag means one thing everywhere, and the shell completes both."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import typer

from tierwork.cli import application
from tierwork.cli.help import JOBS

ROOT = typer.main.get_command(application())


def leaves(command):
    below = getattr(command, "commands", None)
    return [leaf for each in below.values() for leaf in leaves(each)] if below else [command]


def test_every_command_has_one_job(run):
    assert sorted(name for names in JOBS.values() for name in names) == sorted(ROOT.commands)
    assert "Search and measure:\n  find " in run("--help").out


def test_common_options_come_before_rare_and_shared_ones(run):
    text = run("export", "--help").out
    places = [text.index(f"\n  {flag} ") for flag in ("--to", "--window", "--seed", "--overlay", "--cluster")]
    assert places == sorted(places)


def test_a_flag_is_a_switch_everywhere_or_nowhere_and_has_one_short_form():
    forms = defaultdict(set)
    for option in (option for command in leaves(ROOT) for option in command.params if option.opts[0][0] == "-"):
        forms[max(option.opts, key=len)].add((option.is_flag, tuple(sorted(option.opts))))
    assert len(forms) > 100
    assert {flag for flag, kinds in forms.items() if len(kinds) > 1} == set()


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(("typed", "offered"), [("le", "lexicon"), ("lexicon b", "build"), ("export --wi", "--window")])
def test_bash_completes_commands_and_flags(typed, offered):
    script = f"""
        eval "$(tierwork --show-completion)"
        COMP_WORDS=(tierwork {typed}); COMP_CWORD={len(typed.split())}
        _tierwork_completion tierwork; echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.stdout.split() == [offered], done.stderr
