"""A release of a subset holds nothing about the rest of the corpus."""

import pytest

import tierwork

pytestmark = pytest.mark.full


def speaker_rows(corpus):
    (table,) = (table for table in corpus.tables.values() if "sex" in table.columns)
    return list(table)


def test_the_speaker_table_has_only_the_subsets_speaker(miniatures, tmp_path):
    corpus = tierwork.open(miniatures["bits-us"])
    first = next(iter(corpus.speakers))
    corpus.subset(speaker=first).export(tmp_path / "out", to="bits-us")
    released = tierwork.open(tmp_path / "out")
    assert list(released.speakers) == [first]
    assert len(speaker_rows(corpus)) > 1
    assert len(speaker_rows(released)) == 1
    assert released.speakers[first].attrs["age"] == corpus.speakers[first].attrs["age"]
