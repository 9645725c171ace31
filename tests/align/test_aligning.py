import shutil
import sys
from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
from kit import codes, grid, partitur, put

import tierwork
from tierwork.base import parallel


def test_boundaries_are_found_and_can_be_searched(toy, run):
    toy.corpus()
    assert "Aligned 8 recordings" in run("align", toy.root, "--lexicon", toy.lexicon, "-o", toy.out).out
    assert abs(toy.misses()).max() < 0.02
    words, phones = toy.tier("s0/r0", "words"), toy.tier("s0/r0")
    assert " ".join(filter(None, words.labels)) == (toy.root / "s0/r0.lab").read_text("utf-8")
    assert (phones.starts[0], phones.ends[-1]) == (0, toy.truth["s0/r0"][-1][1])
    assert phones.starts[1:] == phones.ends[:-1]
    assert set(words.starts) <= set(phones.starts)
    corpus = tierwork.open(toy.root, overlay=toy.out)
    assert len(corpus.find("utterances =~ .*")) == 8
    hits = corpus.find("[phones == u ^ words == sum]")
    assert len(hits) == sum(path.read_text("utf-8").split().count("sum") for path in toy.root.rglob("*.lab")) > 0
    assert "--overwrite" in run("align", toy.root, "--lexicon", toy.lexicon, "-o", toy.out, status=2).err


@pytest.mark.full
def test_the_variant_that_was_said_is_chosen(toy):
    put(toy.lexicon, "sum\ts i m\nasu\ta s\n" + toy.lexicon.read_text("utf-8") + "masi\tm a ʃ i\n")
    toy.corpus(12).align()
    assert abs(toy.misses()).max() < 0.02


def test_english_articles_may_be_weak(toy):
    pytest.importorskip("espeakng_loader")
    for path in toy.corpus(3).root.rglob("*.lab"):
        put(path, "a " + path.read_text("utf-8"))
    report = toy.align(language="en-us", to="partitur")
    assert (tierwork.read(toy.out / "s0/r0.par").tier("KAN").labels[0], report.by_rule) == ("ə", {})


def test_swapped_transcripts_rank_lowest(toy):
    one, other = (toy.corpus(14).root / f"s0/{name}.lab" for name in ("r0", "r2"))
    texts = one.read_bytes(), other.read_bytes()
    put(one, texts[1]), put(other, texts[0])
    report = toy.align()
    ranked = list(report.confidence.items())
    assert {id for id, _ in ranked[:2]} == {"s0/r0", "s0/r2"}
    assert {f.recording for f in report.findings if f.code == "ALI009"} == {"s0/r0", "s0/r2"}
    corpus = tierwork.open(toy.root, overlay=toy.out)
    assert set(corpus.find(f"recording_confidence < {ranked[2][1]}").table["recording"]) == {"s0/r0", "s0/r2"}


def test_any_number_of_jobs_and_a_saved_model_give_the_same_bytes(toy, run, tmp_path, monkeypatch):
    toy.corpus().align(save_model=tmp_path / "model")
    first = toy.files()
    toy.align(model=tmp_path / "model")
    assert toy.files() == first
    monkeypatch.setattr(parallel, "_WORTH_A_POOL_SECONDS", 0)
    monkeypatch.setattr(parallel, "_BATCH_SECONDS", 1e-6)
    monkeypatch.setattr(parallel, "_in_pool", pool := Mock(wraps=parallel._in_pool))
    for jobs in (2, 3):
        again, command = tmp_path / f"{jobs}.model", ("align", toy.root, "--lexicon", toy.lexicon, "-o", toy.out)
        shutil.rmtree(toy.out)
        run(*command, "--jobs", jobs, "--save-model", again)
        assert (toy.files(), again.read_bytes()) == (first, (tmp_path / "model").read_bytes())
    assert [call.args[-1] for call in pool.call_args_list] == [2, 2, 2, 3, 3, 3]  # To read, to listen and to align.


def test_a_stored_model_and_its_refiner_need_only_the_core(toy, stored, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert codes(toy.say("new", 99, words=12).align(model=stored)) == []
    assert np.median(toy.misses()) == pytest.approx(0.025, abs=0.005)
    with pytest.raises(tierwork.TierworkError, match=r"tierwork\[learn\]"):
        toy.align(learn_from=toy.root)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["overlay", "corpus without words"])
def test_a_labellers_habit_is_learnt(toy, tmp_path, kind):
    pytest.importorskip("sklearn")
    ids = list(toy.corpus(18).truth)
    corrected = toy.correct(tmp_path / "corrected", ids[:15], late=0.025)
    for id in ids[:15] if kind != "overlay" else ():
        shutil.copy(toy.root / f"{id}.wav", corrected / f"{id}.wav")
    assert toy.align(learn_from=corrected).counts["learnt_from"] > 300
    assert np.quantile(abs(toy.misses(*ids[15:]) - 0.025), 0.9) < 0.006


@pytest.mark.full
def test_its_own_output_teaches_nothing(toy, tmp_path):
    pytest.importorskip("sklearn")
    toy.corpus(4).align()
    with pytest.raises(tierwork.UsageError, match="is read by this command"):
        toy.align(learn_from=toy.out)
    with pytest.raises(tierwork.UsageError, match="only 0 corrected boundaries"):
        toy.align(learn_from=shutil.move(toy.out, tmp_path / "untouched"))
    with pytest.raises(tierwork.UsageError, match="no timed phones"):
        toy.align(learn_from=toy.root)


def test_snapped_boundaries_are_positive_zero_crossings(toy):
    toy.corpus(4).align(snap=True)
    samples, rate = soundfile.read(toy.root / "s0/r0.wav")
    places = np.array(toy.tier("s0/r0").starts[1:]) * rate
    assert places == pytest.approx(places := np.rint(places).astype(int))
    assert (samples[places - 1] < 0).all()
    assert (samples[places] >= 0).all()
    assert abs(toy.misses()).max() < 0.025


def test_timed_utterances_bound_the_search_and_overlap_is_kept(toy):
    rows = toy.corpus(6).say("talk", 50, words=12).truth["talk"]
    cut = next((start + end) / 2 for start, end, label in rows[8:] if not label)
    words = (toy.root / "talk.lab").read_text("utf-8").split()
    said = np.searchsorted(np.cumsum([*map(len, words)]), sum(bool(row[2]) for row in rows if row[1] < cut)) + 1
    (toy.root / "talk.lab").unlink()
    turns = [(0, cut, " ".join(words[:said])), (cut, rows[-1][1], " ".join(words[said:]))]
    grid(toy.root / "talk.TextGrid", {"A - utterances": turns, "B - utterances": [(0.3, 0.9, "sa")]}, rows[-1][1])
    toy.align()
    assert abs(toy.misses("talk", tier="A - phones")).max() < 0.03
    (word,) = (item for item in toy.tier("talk", "B - words") if item.label)
    assert 0.3 <= word.start < word.end <= 0.9


@pytest.mark.full
def test_a_long_recording_with_one_untimed_transcript(toy):
    assert toy.say("long", 1, words=220).align().counts["seconds"] > 80
    assert np.quantile(abs(toy.misses()), 0.99) < 0.02


@pytest.mark.parametrize("kind", ["speech", pytest.param("whistle", marks=pytest.mark.full)])
def test_sound_that_a_long_transcript_lacks_is_reported(toy, stored, kind):
    other = soundfile.read(toy.say("long", 2, words=40).root / "long.wav")[0][: 12 * 16000]
    samples, rate = soundfile.read(toy.say("long", 1, words=45).root / "long.wav")
    at = next((start + end) / 2 for start, end, label in toy.truth["long"][60:] if not label)
    other = other if kind == "speech" else np.sin(np.arange(12 * rate) * 1.5) / 20
    soundfile.write(toy.root / "long.wav", np.insert(samples, round(at * rate), other), rate)
    toy.truth["long"] = [(start + 12 * (start > at), end, label) for start, end, label in toy.truth["long"]]
    findings = toy.align(model=stored).findings
    # To this model a whistle is a long `s`, so it may skip the words before one to reach it.
    assert (
        {"ALI010"} <= {finding.code for finding in findings} <= {"ALI010", "ALI012" if kind == "whistle" else "ALI010"}
    )
    assert sum(max(0, min(f.end, at + 12) - max(f.start, at)) for f in findings) > 10
    assert all(at - 2 < f.start < f.end < at + 14 for f in findings)
    if kind == "whistle":
        toy.align(model=stored, faithful=True, overwrite=True)
    assert np.quantile(abs(toy.misses()), 0.9) < 0.04


def test_mau_is_linked_to_the_recordings_own_word_numbers(toy):
    words = (toy.corpus().root / "s0/r0.lab").read_text("utf-8").split()
    (toy.root / "s0/r0.lab").unlink()
    own = ["<P>", *words]
    partitur(toy.root / "s0/r0.par", "".join(f"ORT: {n} {word}\n" for n, word in enumerate(own)), 16000)
    assert toy.align(to="partitur").losses == ()
    for id, text in (("s0/r0", own), ("s1/r1", (toy.root / "s1/r1.lab").read_text("utf-8").split())):
        lines = [line.split() for line in (toy.out / f"{id}.par").read_text("utf-8").splitlines()]
        assert [line[1:] for line in lines if line[0] == "ORT:"] == [[str(n), word] for n, word in enumerate(text)]
        mau = [(*map(int, line[1:4]), line[4]) for line in lines if line[0] == "MAU:"]
        assert all(begin + length + 1 == after for (begin, length, *_), (after, *_) in pairwise(mau))
        assert mau[-1][0] + mau[-1][1] + 1 == soundfile.info(toy.root / f"{id}.wav").frames
        assert {label for *_, link, label in mau if link < 0} == {"<p:>"}
        spelled = ["".join(label for *_, link, label in mau if link == n) for n in range(len(text))]
        assert spelled == [word.replace("<P>", "") for word in text]
    assert len(tierwork.open(toy.root, overlay=toy.out).find("[MAU == u ^ ORT == sum]"))


@pytest.mark.full
def test_praat_reads_the_output(toy):
    parselmouth = pytest.importorskip("parselmouth")
    toy.corpus(4).align()
    read = parselmouth.read(str(toy.out / "s0/r0.TextGrid"))
    assert parselmouth.praat.call(read, "Get label of interval", 2, 2) == toy.truth["s0/r0"][1][2]


@pytest.mark.full
def test_the_manual_runs_as_written(manual):
    pytest.importorskip("sklearn")
    manual("guides/align.md")
    corpus = tierwork.open("tierwork-demo/corpora/bits-us", overlay="bits-mau")
    misses = []
    for recording in corpus:
        labelled, found = (np.array(recording.annotation.tier(name).starts) for name in ("SAP", "MAU"))
        misses += abs(labelled[:, None] - found).min(axis=1).tolist()
    assert np.mean(np.array(misses) <= 0.02) > 0.9
