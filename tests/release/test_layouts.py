"""The demo's four corpora, each released in its own layout and in the others."""

import shutil
from itertools import permutations

import pytest

import tierwork

LAYOUTS = ("bits-us", "cslu-stories", "taxi", "voa-czech")
DERIVED = ("*.TextGrid", "*.ags", "*.pcm", "*_annot.json", "WORDS_*.TXT")
pytestmark = pytest.mark.full


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_round_trip_is_faithful(miniatures, tmp_path, layout):
    shutil.copytree(miniatures[layout], tmp_path / "bare")
    for path in [path for pattern in DERIVED for path in (tmp_path / "bare").rglob(pattern)]:
        path.unlink()
    report = tierwork.open(tmp_path / "bare").export(tmp_path / "out", to=layout, keep="name" * (layout == "bits-us"))
    assert (report.findings, report.losses) == ((), ())
    old, new = tierwork.open(miniatures[layout]), tierwork.open(tmp_path / "out")
    assert [each.id for each in old] == [each.id for each in new]
    for one, other in zip(old, new, strict=True):
        assert (one.annotation.tiers, one.attrs) == (other.annotation.tiers, other.attrs)
        assert (one.audio()[0] == other.audio()[0]).all()
    assert (old.lexica, old.speakers) == (new.lexica, new.speakers)
    for name, table in old.tables.items():
        assert sorted(map(str, table)) == sorted(map(str, new.tables[name]))


@pytest.mark.parametrize(("source", "layout"), list(permutations(LAYOUTS, 2)))
def test_each_corpus_passes_the_check_in_each_other_layout(miniatures, tmp_path, source, layout):
    corpus = tierwork.open(miniatures[source])
    report = corpus.export(tmp_path / "out", to=layout, allow_missing=True)
    assert [finding for finding in report.findings if finding.severity != "note"] == []
    assert tierwork.open(tmp_path / "out").layout == layout
    assert len(tierwork.open(tmp_path / "out")) == report.counts["recordings"]


def test_any_number_of_jobs_gives_the_same_bytes(miniatures, tmp_path, monkeypatch):
    monkeypatch.setattr("tierwork.base.parallel._WORTH_A_POOL_SECONDS", 0)
    monkeypatch.setattr("tierwork.base.parallel._BATCH_SECONDS", 0.001)
    for jobs in (1, 2):
        tierwork.open(miniatures["voa-czech"]).export(tmp_path / str(jobs), to="taxi", allow_missing=True, jobs=jobs)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_the_manual(manual):
    outputs = manual("guides/release.md")
    assert "its check finds no fault" in outputs[0].out
    assert "the tier translation: all" in outputs[3].err
