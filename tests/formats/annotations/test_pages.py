"""The examples in the pages on linked formats and tables run as written."""

import re
import shlex
from pathlib import Path

import pytest
from kit import JA_NEIN, grid, partitur, put

import tierwork

PAGES = Path(__file__).parents[3] / "docs/reference/formats"
FORMATS = ["partitur", "annotation-graph", "emudb", "elan", "transcriber", "utf", "lola", "transcript", "json"]
FORMATS += ["exmaralda", "whisper"]


def commands(name):
    found = re.findall(r"^\$ tierwork (.+)", (PAGES / f"{name}.md").read_text("utf-8"), re.MULTILINE)
    assert found
    return [shlex.split(command) for command in found]


@pytest.mark.parametrize("name", FORMATS)
def test_the_command_writes_the_pages_format(name, run):
    grid("take.TextGrid", {"words": [(0, 0.5, "red"), (0.5, 1, "kite")]})
    for command in commands(name):
        run(*command)
        written = tierwork.read(command[command.index("-o") + 1])
        assert written.format == name
        assert "red kite" in [" ".join(tier.labels) for tier in written.tiers]


def test_the_partitur_example(tmp_path):
    (text,) = re.findall(r"```text\n(.*?)```", (PAGES / "partitur.md").read_text("utf-8"), re.DOTALL)
    [word] = tierwork.read(put(tmp_path / "take.par", text)).resolved().tier("ORT")
    assert (word.label, word.start, word.end) == ("für", 0.1, 0.25)


def test_the_command_writes_a_textgrid(run):
    partitur("take.par", JA_NEIN)
    for command in commands("textgrid"):
        run(*command)
    assert {"ja", "nein"} <= set(tierwork.read("take.TextGrid").tier("ORT").labels)


@pytest.mark.full
def test_tables_and_lexica_are_converted(run, miniatures):
    Path("tierwork-demo/corpora").mkdir(parents=True)
    taxi = Path("tierwork-demo/corpora/taxi")
    taxi.symlink_to(miniatures["taxi"])
    for command in commands("tables"):
        run(*command)

    def cells(path):
        return [line.rstrip(";") for line in path.read_text("utf-8").splitlines()]

    assert cells(Path("corrected/TRANS.TXT")) == cells(taxi / "doc/TRANS.TXT")
    assert len(cells(Path("lexicon.txt"))) == len(cells(taxi / "doc/PRON_DE.LEX"))


def test_the_json_example_gives_the_word_its_times(tmp_path):
    (text,) = re.findall(r"```json\n(.*?)```", (PAGES / "json.md").read_text("utf-8"), re.DOTALL)
    (word,) = tierwork.read(put(tmp_path / "take.json", text)).resolved().tier("words")
    assert (word.label, word.start, word.end) == ("ja", 0.1, 0.5)
