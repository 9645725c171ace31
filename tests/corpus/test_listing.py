"""The list of shipped layouts: the command, the function and the manual's page."""

import json
from pathlib import Path

import tierwork

ROOT = Path(__file__).parents[2]


def test_every_layout_file_is_listed_and_says_what_it_reads_and_was_checked_against():
    files = sorted(path.stem for path in (ROOT / "src/tierwork/corpus/layout/shipped").glob("*.toml"))
    assert [layout["name"] for layout in tierwork.layouts() if layout["about"] and layout["checked"]] == files


def test_the_command_gives_what_the_function_does(run):
    assert json.loads(run("layouts", "--json").out) == {"layouts": tierwork.layouts()}
    assert ["ljspeech", "LJ Speech"] in [line.split(None, 1) for line in map(str.strip, run("layouts").out.split("\n"))]


def test_the_command_describes_one_layout(run):
    assert "CC-BY-NC-4.0" in run("layouts", "L2-ARCTIC").out
    assert "librispeech" in run("layouts", "librispech", status=2).err
