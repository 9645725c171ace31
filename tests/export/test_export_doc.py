"""docs/guides/export.md runs as written, and lists what there is."""

import re
from pathlib import Path

import pytest

from tierwork.export.run import targets
from tierwork.export.table.plan import Reason

PAGE = (Path(__file__).parents[2] / "docs" / "guides/export.md").read_text("utf-8")


def test_every_target_and_reason_is_listed():
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (wav.*) \|$", PAGE, re.MULTILINE))
    assert listed == {name: ", ".join(target.audio_formats) for name, target in targets().items()}
    assert [reason for reason in Reason if f"`{reason}`" not in PAGE] == []


@pytest.mark.full
def test_the_examples_run_as_shown(manual, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    manual("guides/export.md")
    row = datasets.load_dataset("voa")["train"][0]
    assert len(row["audio"]["array"]) == round(16000 * (row["end"] - row["start"])) <= 16000 * 30


@pytest.mark.full
def test_the_tutorial_on_a_training_set(manual, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    manual("tutorials/training-set.md")
    splits = datasets.load_dataset("speech").values()
    assert len({corpus for split in splits for corpus in split["corpus"]}) == 3
    speakers = [speaker for split in splits for speaker in set(split["speaker"])]
    assert len(speakers) == len(set(speakers))
