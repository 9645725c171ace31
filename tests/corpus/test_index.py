import os
import random
import subprocess
import sys

import pytest
from kit import bits, codes, grid, put

import tierwork
from tierwork.index import build, refresh, spool


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def indexed(monkeypatch):
    """The ids of the recordings that are read for the index."""
    ids, index_batch = [], build.index_batch

    def spy(layout, batch):
        ids.extend(group.id for group in batch)
        return index_batch(layout, batch)

    monkeypatch.setattr(build, "index_batch", spy)
    return ids


def save(folder, name, label):
    os.utime(grid(folder / f"{name}.TextGrid", {"x": [(0, 1, label)]}), (1e9, 1e9))


def found(folder):
    return dict(tierwork.open(folder).find("x =~ .*").table.select("recording", "label").rows())


def test_only_what_changed_is_read_again(tmp_path, cache, indexed):
    folder = tmp_path / "in"
    for name in "bdf":
        save(folder, name, name)
    assert found(folder) == found(folder) == {"b": "b", "d": "d", "f": "f"}
    assert indexed == ["b", "d", "f"]
    save(folder, "d", "e")  # The same size and the same date, as a careful copy leaves them.
    save(folder, "a", "new")
    (folder / "b.TextGrid").unlink()
    assert found(folder) == {"a": "new", "d": "e", "f": "f"}
    assert indexed[3:] == ["a", "d"]
    assert sorted(path.name for path in folder.iterdir()) == ["a.TextGrid", "d.TextGrid", "f.TextGrid"]


def test_any_series_of_edits_is_followed(tmp_path, cache):
    rng, truth = random.Random(1), {"z": "z"}
    save(tmp_path / "in", "z", "z")
    for _ in range(30):
        name = rng.choice("abcde")
        if name in truth and rng.random() < 0.4:
            (tmp_path / f"in/{name}.TextGrid").unlink()
            del truth[name]
        else:
            truth[name] = str(rng.randint(0, 999))
            save(tmp_path / "in", name, truth[name])
        assert found(tmp_path / "in") == truth


def test_a_damaged_index_is_never_believed(tmp_path, cache):
    save(tmp_path / "in", "a", "right")
    found(tmp_path / "in")
    (index,) = cache.glob("index/*")
    whole = index.read_bytes()
    for damaged in (b"", whole[:20], whole[:-1], whole.replace(b"right", b"wrong")):
        assert damaged != whole
        index.write_bytes(damaged)
        assert found(tmp_path / "in") == {"a": "right"}


def test_a_search_works_without_a_cache(tmp_path, cache):
    save(tmp_path / "in", "a", "a")
    put(cache, "a file in the folder's place")
    hits = tierwork.open(tmp_path / "in").find("x == a")
    assert (len(hits), codes(hits)) == (1, ["INDEX001"])


@pytest.mark.full
def test_commands_may_run_at_once(tmp_path, cache):
    for number in range(300):
        save(tmp_path / "in", f"r{number}", "a")
    command = [sys.executable, "-m", "tierwork", "find", "x == a", tmp_path / "in", "--limit", "0"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [process.communicate()[0].split(";")[0] for process in running] == ["300 hits"] * 3
    assert len(list(cache.glob("index/*"))) == 1


@pytest.mark.parametrize("main", ["junk", None])
def test_a_repeat_that_stands_in_for_its_file_is_followed(tmp_path, cache, main):
    par = bits(tmp_path / "disc")
    par.write_text(main) if main else par.unlink()
    for label in ("a", "e"):
        grid(par.with_suffix(".TextGrid"), {"SAP": [(0, 1, label)], "PRM": [(0.5, "H*")]})
        for path in (tmp_path / "disc").rglob("*.*"):
            if label == "a" or path.suffix == ".TextGrid":
                os.utime(path, (1e9, 1e9))
        assert tierwork.open(tmp_path / "disc").find("phones =~ .").table["label"].to_list() == [label]


def test_a_large_index_waits_on_disk_and_comes_out_the_same(miniatures, tmp_path, monkeypatch):
    def table(cache):
        monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / cache))
        return tierwork.open(miniatures["bits-us"]).find("phones =~ .").add("words", "item.stress").table

    in_memory = table("one")
    monkeypatch.setattr(spool, "IN_MEMORY", 5000)
    assert table("other").equals(in_memory)


@pytest.mark.parametrize("size", [0, 1, 200])
def test_the_first_hits_have_the_context_that_they_have_among_all(miniatures, size):
    def hits():
        return tierwork.open(miniatures["bits-us"]).find("phones =~ .")

    columns = ("words", "PRM", "utterances", "KAN")
    assert hits()[:size].add(*columns).table.equals(hits().add(*columns).table[:size])


def test_roles_are_the_same_however_recordings_are_batched(tmp_path, monkeypatch):
    def spoken(labels):
        return [(n / 200, (n + 1) / 200, label) for n, label in enumerate(labels)]

    long = [f"{n}-year" for n in range(150)]  # More than a byte counts.
    grid(tmp_path / "in/a.TextGrid", {"B - words": spoken(["b"]), "A - words": spoken(["", "a"])})
    grid(tmp_path / "in/b.TextGrid", {"ORT": spoken(long)})
    grid(tmp_path / "in/c.TextGrid", {"words": spoken(["<p:>"]), "ORT": []})
    grid(tmp_path / "in/d.TextGrid", {"A - words": spoken(["c"]), "B - words": spoken(["d", "e"])})
    for size in (1, 3, 4):

        def in_batches(work, items, size=size, **_):
            return [work(items[first : first + size]) for first in range(0, len(items), size)]

        monkeypatch.setattr(refresh, "map_batches", in_batches)
        monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / f"cache{size}"))
        table = tierwork.open(tmp_path / "in").find("words =~ .").add("next", "ORT").table
        assert table["label"].to_list() == ["b", "a", *long, "c", "d", "e"]
        assert table["next"].to_list() == [None, None, *long[1:], None, None, "e", None]
        assert table["ORT"].to_list() == [None, None, *long, None, None, None]
