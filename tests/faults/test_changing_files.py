"""Another program changes a file while we are reading the corpus."""

import os

import pytest
from kit import codes, grid, wav

import tierwork
from tierwork.audio import file as audio_file
from tierwork.formats import registry


def test_labels_that_change_while_they_are_indexed_are_read_again(tmp_path, monkeypatch):
    def save(label, when):
        os.utime(grid(tmp_path / "a.TextGrid", {"x": [(0, 1, label)]}), (when, when))

    def read_and_be_overtaken(*arguments):
        save("new", 1e9 + 5)
        return read(*arguments)

    save("old", 1e9)
    corpus, read = tierwork.open(tmp_path), registry.read_source
    with monkeypatch.context() as patch:
        patch.setattr(registry, "read_source", read_and_be_overtaken)
        assert corpus.find("x =~ .").table["label"].to_list() == ["old"]
    assert tierwork.open(tmp_path).find("x =~ .").table["label"].to_list() == ["new"]


@pytest.mark.parametrize(("change", "code"), [(lambda path: os.truncate(path, 4044), "AUD001"), (os.remove, "FILE001")])
def test_audio_that_shrinks_or_goes_after_its_header_was_read_is_reported(tmp_path, monkeypatch, change, code):
    for name in "ab":
        wav(tmp_path / f"in/{name}.wav")
        grid(tmp_path / f"in/{name}.TextGrid", {"words": [(0, 1, "ja")]})
    blocks, pending = audio_file.AudioFile.blocks, [tmp_path / "in/a.wav"]

    def be_overtaken(*arguments):
        while pending:
            change(pending.pop())
        return blocks(*arguments)

    monkeypatch.setattr(audio_file.AudioFile, "blocks", be_overtaken)
    report = tierwork.open(tmp_path / "in").export(tmp_path / "out", to="huggingface", rate=16000)
    assert code in codes(report)
    assert (tmp_path / "out/metadata.jsonl").read_text().count("\n") == 1
