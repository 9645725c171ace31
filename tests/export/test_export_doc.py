"""docs/export.md runs as written, and lists what there is."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tierwork.export.run import targets
from tierwork.export.table.plan import Reason

PAGE = (Path(__file__).parents[2] / "docs" / "export.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_every_target_and_reason_is_listed():
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (wav.*) \|$", PAGE, re.MULTILINE))
    assert listed == {name: ", ".join(target.audio_formats) for name, target in targets().items()}
    assert [reason for reason in Reason if f"`{reason}`" not in PAGE] == []


@pytest.mark.full
def test_the_examples_run_as_shown(run, miniatures, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    for layout, folder in miniatures.items():
        shutil.copytree(folder, tmp_path / "tierwork-demo/corpora" / layout)
    for example in "".join(blocks("console")).split("$ tierwork ")[1:]:
        command, _, shown = example.replace("\\\n", "").partition("\n")
        output = run(*shlex.split(command))
        assert not shown or output.out + output.err == shown
    names = {}
    exec("".join(blocks("python")), names)
    assert names["text"].startswith("Dobrý večer, vítáme vás")
    assert len(names["samples"]) == round(16000 * (names["row"]["end"] - names["row"]["start"])) <= 16000 * 30
