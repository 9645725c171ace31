"""Formats, layouts and targets from another package. Each command runs in a new process, which finds the package."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from kit import grid, put, wav

EXAMPLE = Path(__file__).with_name("example")
KITE = "KITE\n0.0|0.5|red\n0.5|1.0|kite\n"


def install(site, version="1.0", **more):
    """Lay out the example as an installer would, with `more` entry points by group."""
    shutil.copytree(EXAMPLE / "tierwork_kite", site / "tierwork_kite", dirs_exist_ok=True)
    groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]
    lines = []
    for group, entries in groups.items():
        added = more.get(group.removeprefix("tierwork."), {})
        lines += [f"[{group}]", *(f"{name} = {value}" for name, value in (entries | added).items())]
    put(site / "tierwork_kite-1.dist-info/entry_points.txt", "\n".join(lines))
    put(site / "tierwork_kite-1.dist-info/METADATA", f"Name: tierwork-kite\nVersion: {version}\n")


@pytest.fixture
def command(tmp_path):
    install(tmp_path / "site")

    def command(*arguments, status=0):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "COLUMNS": "300"}
        call = [sys.executable, "-m", "tierwork", *arguments]
        done = subprocess.run(call, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return command


def test_the_manual_shows_the_example():
    page = (Path(__file__).parents[2] / "docs/guides/extending.md").read_text("utf-8")
    files = "".join(path.read_text("utf-8") for path in EXAMPLE.rglob("*") if path.suffix in (".py", ".toml"))
    blocks = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert blocks
    assert [part for block in blocks for part in block.split("\n\n\n") if part.strip() not in files] == []
    assert "from tierwork." not in files


@pytest.mark.full
def test_a_format_is_read_and_written(command, tmp_path):
    put(tmp_path / "a.kite", KITE)
    command("convert", "a.kite", "-o", "a.TextGrid")
    command("convert", "a.TextGrid", "-o", "b.kite")
    assert (tmp_path / "b.kite").read_text() == KITE
    put(tmp_path / "bad.kite", "KITE\nred\n")
    assert "bad.kite:2" in command("convert", "bad.kite", "-o", "bad.TextGrid", status=2).stderr


@pytest.mark.full
def test_a_layout_is_recognised_and_exported_to_a_target(command, tmp_path):
    for name in ("ann_1", "bo_1"):
        wav(tmp_path / f"study/sound/{name}.wav")
        put(tmp_path / f"study/labels/{name}.kite", KITE)
    assert json.loads(command("info", "study", "--json").stdout)["layout"] == "kite-study"
    command("export", "study", "--layout", "kite-study", "--to", "kite-list", "-o", "out", "--jobs", "2")
    assert (tmp_path / "out/all.txt").read_text() == "clips/ann_1.wav|red kite\nclips/bo_1.wav|red kite\n"
    assert (tmp_path / "out/clips/bo_1.wav").read_bytes() == (tmp_path / "study/sound/bo_1.wav").read_bytes()


@pytest.mark.full
def test_a_plain_folder_is_searched_anew_after_an_upgrade(command, tmp_path):
    for path in (wav(tmp_path / "plain/a.wav"), put(tmp_path / "plain/a.kite", KITE)):
        os.utime(path, (1e9, 1e9))
    assert "a:words:2" in command("find", "words == kite", "plain").stdout
    install(tmp_path / "site", version="2.0")
    code = tmp_path / "site/tierwork_kite/__init__.py"
    put(code, code.read_text().replace("float(end), word)", "float(end), word.upper())"))
    assert "a:words:2" in command("find", "words == KITE", "plain").stdout


@pytest.mark.full
def test_a_broken_plugin_is_named_and_harms_nothing_else(command, tmp_path):
    install(
        tmp_path / "site",
        formats={"gone": "no_such_module:FORMAT"},
        layouts={"odd": "tierwork_kite:FORMAT"},
        targets={"other": "tierwork_kite:TARGET"},
    )
    put(tmp_path / "a.kite", KITE)
    grid(tmp_path / "plain/a.TextGrid", {"words": [(0, 1, "red")]})
    wav(tmp_path / "plain/a.wav")
    assert "plug-in" not in command("export", "plain", "--to", "nemo", "-o", "nemo").stderr
    assert "'gone' in tierwork.formats (from tierwork-kite 1.0)" in command("convert", "a.kite", "-o", "a.eaf").stderr
    assert "no_such_module" in command("convert", "a.eaf", "--to", "gone", "-o", "b", status=2).stderr
    assert "path of a layout's TOML file" in command("info", "plain", "--layout", "odd", status=2).stderr
    assert "whose name is 'other'" in command("export", "plain", "--to", "other", "-o", "out", status=2).stderr


@pytest.mark.full
def test_an_exception_in_a_reader_costs_one_file(command, tmp_path):
    code = tmp_path / "site/tierwork_kite/__init__.py"
    put(code, code.read_text().replace("except ValueError", "except KeyError"))
    put(tmp_path / "plain/a.kite", KITE)
    put(tmp_path / "plain/b.kite", "KITE\nred\n")
    done = command("find", "words == kite", "plain", status=1)
    assert "a:words:2" in done.stdout
    assert "tierwork-kite 1.0) failed with ValueError" in done.stderr


@pytest.mark.full
@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("annotation.tiers", "annotation.tears", "convert plain/a.TextGrid --to kite -o out"),
        ("job.write_clips", "job.write_claps", "export plain --to kite-list -o out --jobs 2"),
        ("in export.splits:", "in (yield from export.splats):", "export plain --to kite-list -o out"),
    ],
)
def test_an_exception_in_a_writer_or_a_target_names_the_plugin(command, tmp_path, right, wrong, words):
    code = tmp_path / "site/tierwork_kite/__init__.py"
    put(code, code.read_text().replace(right, wrong))
    for name in "ab":
        grid(tmp_path / f"plain/{name}.TextGrid", {"words": [(0, 1, "red")]})
        wav(tmp_path / f"plain/{name}.wav")
    assert "(from tierwork-kite 1.0) failed with AttributeError" in command(*words.split(), status=2).stderr
    assert list(tmp_path.glob("out/[!.]*")) == []
    assert not (tmp_path / "out").is_file()


@pytest.mark.full
def test_nothing_is_looked_up_while_the_built_in_ones_serve(tmp_path):
    grid(tmp_path / "plain/a.TextGrid", {"words": [(0, 1, "red")]})
    wav(tmp_path / "plain/a.wav")
    program = """
import importlib.metadata, tierwork
importlib.metadata.entry_points = None
corpus = tierwork.open("plain")
assert len(corpus.find("words == red")) == 1
corpus.export("out", to="nemo")
tierwork.convert("plain/a.TextGrid", "a.eaf")
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
