"""Corpora of clips: pairing in columns, reading without tiers and the cached catalogue, beside the general ways."""

import gzip
import io
import json
import os
import pickle
import random
import time

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from kit import grid

import tierwork
from tierwork.base.bulk.blocks import PackedBlocks, each_of, in_blocks
from tierwork.corpus import opened
from tierwork.corpus.catalogue import cache, clips
from tierwork.corpus.catalogue.packed import PackedRecordings
from tierwork.corpus.discovery import group_files
from tierwork.corpus.records import parts
from tierwork.index import refresh
from tierwork.lexicon.spoken import training_text
from tierwork.phonetics.markup import convention_names, is_simple, is_unclear, tokenise
from tierwork.phonetics.markup.tokens import left_out

HEADER = "client_id\tpath\tsentence\tup_votes\tdown_votes\tage\tgender\tlocale\n"
SENTENCES = ["Yes, I do.", "Où ça ?", '"So" he said', "[noise]", "", "sil no sil", "call 911 [unclear] now", "a\x07b"]


def sound(suffix, frames=1600, channels=1):
    file = io.BytesIO()
    soundfile.write(file, np.random.default_rng(0).normal(0, 0.1, (frames, channels)), 16000, format=suffix)
    return file.getvalue()


def common_voice(folder, seed, size=40, *, is_clean=False):
    """A corpus in Common Voice's form. Unless it `is_clean`, a third of its clips have something odd."""
    rng, tables = random.Random(seed), dict.fromkeys(("train", "test", "validated", "invalidated"), HEADER)
    (folder / "clips").mkdir(parents=True)
    sounds = {suffix: sound(suffix) for suffix in ("mp3", "flac", "wav")}
    for number in range(size):
        odd = -1 if is_clean else rng.randrange(33)
        stem, suffix = f"common_voice_fr_{rng.randrange(10**6)}{'é' * (odd == 0)}", rng.choice(list(sounds))
        data = {1: b"", 2: sounds[suffix][:-200], 3: sound(suffix, channels=2)}.get(odd, sounds[suffix])
        if odd != 4:
            (folder / f"clips/{stem}.{suffix}").write_bytes(data)
        if odd == 5:
            (folder / f"clips/{stem}.wav").write_bytes(sounds["wav"])
        if odd == 6:
            grid(folder / f"clips/{stem}.TextGrid", {"words": [(0, 0.1, "oui")]}, 0.1)
        name = {7: f"{stem.upper()}.MP3", 8: stem, 9: f"clips/{stem}.{suffix}"}.get(odd, f"{stem}.{suffix}")
        speaker = rng.choice(["ann", "ann", "bo", "cy", "di", *([] if is_clean else ["Ann", ""])])
        text = f"word{'s' * (number % 2)}" if is_clean else rng.choice(SENTENCES)
        row = f"{speaker}\t{name}\t{text}\t2\t0\t{rng.choice(['', 'teens'])}\tfemale\tfr\n"
        for table in rng.choice([["train", "validated"], ["test"], *([] if is_clean else [["invalidated"], []])]):
            tables[table] += row.replace("\t2\t", "!\t2\t") if odd == 10 and table == "validated" else row
        tables["train"] += "a row\twith\t\t\t\t\t\t\t\ttoo many cells\n" * (odd == 11)
    for name, text in tables.items():
        (folder / f"{name}.tsv").write_text(text, "utf-8")
    time.sleep(0.03)  # A file that has only just changed is never cached.
    return folder


def everything(folder, out):
    """What opening, describing, searching and exporting a corpus give."""
    corpus = tierwork.open(folder, layout="commonvoice")
    found = {"info": corpus.info(), "hits": corpus.find("words =~ .").table.rows()}
    found["recordings"] = [(each.id, sorted(each.attrs.items()), each.annotation, each.signals) for each in corpus]
    for to, options in (("lhotse", {}), ("kaldi", {"split": "50,0,50"}), ("nemo", {"text": "normalised"})):
        report = corpus.export(out / to, to=to, overwrite=True, **options)
        found[to] = report.counts, report.losses, set(report.findings), report.ledger
    found["info"]["findings"].sort(key=str)
    for path in out.rglob("*.*"):
        found[path] = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return found


@pytest.mark.parametrize("seed", range(3))
def test_columns_parts_and_the_cache_give_what_objects_do(tmp_path, monkeypatch, seed):
    folder = common_voice(tmp_path / "cv", seed, 60)
    with monkeypatch.context() as patch:
        patch.setenv("TIERWORK_CACHE", str(tmp_path / "one"))
        patch.setattr(group_files, "_clip_table", lambda layout: None)
        patch.setattr(clips.ClipReader, "read", lambda self, recording: None)
        expected = everything(folder, tmp_path / "out")
    assert expected["lhotse"][0]["utterances"] > 8
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "other"))
    monkeypatch.setattr(parts, "PART_BYTES", 700)
    monkeypatch.setattr(cache, "LEAST_FILES", 0)
    for _ in ("paired", "from the cache"):
        assert everything(folder, tmp_path / "out") == expected


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """A corpus of several blocks that has been opened and searched, and the list of each further pairing."""
    monkeypatch.setattr(cache, "LEAST_FILES", 0)
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    folder = common_voice(tmp_path / "cv", 0, 140, is_clean=True)
    for _ in range(2):
        assert len(tierwork.open(folder).find("words == word")) == 70
    pairings, pair = [], opened.pair
    monkeypatch.setattr(opened, "pair", lambda *given, **named: pairings.append(1) or pair(*given, **named))
    return folder, pairings


def keeping_size_and_time(path, data):
    before = path.stat()
    assert len(data) == before.st_size
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_an_unchanged_corpus_is_neither_paired_nor_looked_at_by_recording(cached, monkeypatch):
    folder, pairings = cached
    monkeypatch.setattr(refresh, "signature_of", None)
    corpus = tierwork.open(folder)
    assert (len(corpus.find("words == words")), pairings) == (70, [])
    ids = [recording.id for recording in corpus]
    assert ids == sorted(path.stem for path in (folder / "clips").iterdir())
    assert all(corpus[id.upper()].id == id for id in ids)
    assert not any(id in corpus for id in ("", "zz", ids[128] + "x"))


def test_an_edit_to_a_table_that_keeps_its_size_and_time_is_noticed(cached):
    folder, _ = cached
    for table in folder.glob("*.tsv"):
        keeping_size_and_time(table, table.read_bytes().replace(b"\twords\t", b"\tworld\t"))
    assert len(tierwork.open(folder).find("words == world")) == 70


def test_such_an_edit_to_audio_is_noticed_also_after_opening(cached):
    folder, pairings = cached
    seconds, corpus, path = tierwork.open(folder).info()["seconds"], tierwork.open(folder), min(folder.rglob("*.wav"))
    data = path.read_bytes()
    keeping_size_and_time(path, data[:24] + (8000).to_bytes(4, "little") + data[28:])
    assert corpus.info()["seconds"] == pytest.approx(seconds + 0.1)
    assert corpus.find("utterances =~ .").table["end"].max() == 0.2
    assert pairings == []


@pytest.mark.parametrize("change", ["add", "remove", "rename", "link out"])
def test_files_that_come_and_go_are_noticed(cached, tmp_path, change):
    folder, _ = cached
    path = min(folder.rglob("*.wav"))
    if change == "add":
        (folder / "clips/more").mkdir()
        (folder / "clips/more/new.wav").write_bytes(path.read_bytes())
    else:
        path.rename(path.with_stem("new") if change == "rename" else tmp_path / "elsewhere.wav")
    if change == "link out":
        path.symlink_to(tmp_path / "elsewhere.wav")
    corpus = tierwork.open(folder)
    assert ("new" in corpus, path.stem in corpus) == (change in ("add", "rename"), change == "add")


def test_a_damaged_catalogue_is_never_believed(cached, tmp_path):
    folder, pairings = cached
    (path,) = tmp_path.glob("cache/index/*.catalogue")
    whole = path.read_bytes()
    for damaged in (b"", whole[:-1], whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]):
        path.write_bytes(damaged)
        assert len(tierwork.open(folder)) == 140
    assert len(pairings) == 3


def test_an_edit_to_a_cached_corpus_lasts(cached, tmp_path):
    folder, _ = cached
    id = min(folder.rglob("*.wav")).stem
    grid(folder / f"clips/{id}.TextGrid", {"words": [(0, 0.1, "oui")]}, 0.1)
    (tmp_path / "edits").mkdir()
    time.sleep(0.03)
    for _ in range(2):
        tierwork.open(folder, overlay=tmp_path / "edits").find("words == oui")
    corpus = tierwork.open(folder, overlay=tmp_path / "edits")
    draft = corpus.edit(id)
    draft.relabel("words", 0, "non")
    draft.save()
    for each in (corpus, tierwork.open(folder, overlay=tmp_path / "edits")):
        assert (len(each.find("words == oui")), len(each.find("words == non"))) == (0, 1)
        assert [recording.annotation.tiers[0].labels for recording in each if recording.id == id] == [("non",)]


def test_lhotse_is_pointed_at_a_whole_mp3_clip_but_not_at_one_that_is_cut_short(cached, tmp_path):
    folder, _ = cached
    whole, short = sorted(folder.rglob("*.mp3"))[:2]
    short.write_bytes(short.read_bytes()[:-50])
    tierwork.open(folder).export(tmp_path / "out", to="lhotse")
    lines = b"".join(gzip.decompress(path.read_bytes()) for path in tmp_path.glob("out/*/recordings.jsonl.gz"))
    sources = {row["sources"][0]["source"] for row in map(json.loads, lines.splitlines())}
    assert str(whole) in sources
    assert str(short) not in sources


WORDS = st.sampled_from(["sil", "SP", "uh", "huh", "Ann", "é", "ŉ", "ΐ", "да", "l", "xxx", "SIL", "pau", "um", "ǅ"])
JOINTS = st.sampled_from([" ", " ", " ", "'", "’", "-", ", ", ". ", ": ", "? ", "; ", "! "])


@given(st.lists(st.tuples(WORDS, JOINTS), max_size=4), WORDS, st.sampled_from(["", ".", "?"]))
def test_simple_text_is_its_own_plain_rendering_in_every_convention(pairs, last, stop):
    text = "".join(word + joint for word, joint in pairs) + last + stop
    for markup in (name for name in convention_names() if is_simple(text, name)):
        tokens = tokenise(text, markup)
        assert training_text(tokens, "plain", markup, None, ()).text == text, markup
        assert (list(left_out(tokens)), is_unclear(tokens)) == ([], False), markup


@given(st.integers(0, 400), st.slices(400), st.slices(400))
def test_blocks_are_a_list_also_when_sliced_and_pickled(size, first, second):
    items = list(range(size))
    for blocks in (each_of(items, int), PackedBlocks.of(in_blocks(items), list, size)):
        part = blocks[first][second]
        assert list(part) == list(pickle.loads(pickle.dumps(part))) == items[first][second]
        assert [part[at] for at in range(-len(part), 0)] == items[first][second]


@pytest.mark.parametrize("odd", [b"\nann\tonly two\n", b"\0\0\0\n", b"\r", b"ann\tx.mp3\tcaf\xe9\t2\t0\t\t\tfr\n"])
def test_an_odd_line_at_a_cut_costs_no_more_than_elsewhere(tmp_path, monkeypatch, odd):
    folder = common_voice(tmp_path / "cv", 0, 12, is_clean=True)
    (folder / "validated.tsv").unlink()
    rows = (folder / "train.tsv").read_bytes().replace(b"word", '"wörd"'.encode()).splitlines(keepends=True)
    (folder / "train.tsv").write_bytes(b"".join([*rows[:3], odd, *rows[3:]]))

    def opened():
        corpus = tierwork.open(folder, layout="commonvoice")
        return [(each.id, each.annotation) for each in corpus], sorted(map(str, corpus.info()["findings"]))

    expected = opened()
    for size in (1, 60, 130):
        monkeypatch.setattr(parts, "PART_BYTES", size)
        assert opened() == expected


def test_a_transcript_that_is_saved_in_a_packed_corpus_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "LEAST_FILES", 0)
    for name in "ab":
        (tmp_path / f"{name}.wav").write_bytes(sound("wav"))
    (tmp_path / "a.txt").write_text("hello")
    time.sleep(0.03)
    corpus = [tierwork.open(tmp_path) for _ in range(3)][-1]
    assert isinstance(corpus._opened.recordings, PackedRecordings)
    corpus.transcribe(in_place=True).usable("b", "zebra crossing")
    assert len(corpus.find("words == zebra")) == 1


def test_names_that_are_not_utf_8_stop_nothing(tmp_path):
    folder = common_voice(tmp_path / "cv", 0, 4, is_clean=True)
    (folder / os.fsdecode(b"clips/caf\xe9.wav")).write_bytes(sound("wav"))
    assert tierwork.open(folder).export(tmp_path / "out", to="lhotse").counts["utterances"] == 4
    findings = tierwork.open(folder.rename(tmp_path / os.fsdecode(b"d\xe9p"))).info()["findings"]
    assert "rename that folder" in findings[0]["message"]
