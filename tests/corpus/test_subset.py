"""Part of a corpus, as a corpus for every task."""

import json
import os
from pathlib import Path

import pytest
from kit import codes, grid, put, wav

import tierwork
from tierwork import UsageError


@pytest.fixture
def interviews(tmp_path):
    """Ann interviews Jörg and then Jürg. In the third recording a diariser has named the speakers, as in the fourth."""
    pairs = {"one": ("Ann", "Jörg"), "two": ("Ann", "Jürg")}
    pairs |= dict.fromkeys(("x", "y"), ("SPEAKER_00", "SPEAKER_01"))
    for number, (name, (first, second)) in enumerate(pairs.items()):
        tiers = {
            f"{first} - words": [(0, 1, "why"), (1, 3, "")],
            f"{second} - words": [(0, 2, ""), (2, 3, f"because{name}")],
        }
        grid(tmp_path / f"corpus/{name}.TextGrid", tiers, end=3)
        wav(tmp_path / f"corpus/{name}.wav", 3, offset=number)
    table = put(tmp_path / "speakers.csv", "id,sex\nAnn,female\nJörg,male\nJürg,male\n")
    for path in (tmp_path / "corpus").iterdir():
        os.utime(path, (1e9, 1e9))
    return tierwork.open(tmp_path / "corpus", speakers=table)


def ids(corpus):
    return [recording.id for recording in corpus]


def said(corpus):
    return [(hit.speaker, hit.label) for hit in corpus.find("words =~ .")]


def test_the_filters(interviews):
    assert ids(interviews.subset(["Y", "one"])) == ["one", "y"]
    assert ids(interviews.subset(speaker="ann")) == ["one", "two"]
    assert ids(interviews.subset(speaker="SPEAKER_00")) == ["x", "y"]
    assert ids(interviews.subset(attribute={"sex": "male"}, query="words == becausetwo")) == ["two"]
    assert ids(interviews.subset(speaker="Ann", query="words == becausetwo")) == []
    assert ids(interviews.subset([])) == ids(interviews.subset(speaker=[])) == []
    assert said(interviews.subset(speaker="Ann").subset("two")) == [("Ann", "why")]
    assert ids(interviews.subset(speaker="Ann").subset(speaker="Jörg")) == []


@pytest.mark.parametrize("wrong", [{"recordings": "three"}, {"speaker": "Anne"}, {"attribute": {"sex": "mail"}}])
def test_a_misspelt_filter_is_refused(interviews, wrong):
    with pytest.raises(UsageError, match="there is no"):
        interviews.subset(**wrong)


def test_the_other_speaker_is_context_only(interviews, tmp_path):
    men = interviews.subset(attribute={"sex": "male"})
    assert said(men) == [("Jörg", "becauseone"), ("Jürg", "becausetwo")]
    assert len(men.find("[utterances == why -> #utterances =~ .]")) == 2
    assert list(men.speakers) == ["Jörg", "Jürg"]
    assert men.measure("words =~ .", "duration").table["speaker"].to_list() == ["Jörg", "Jürg"]
    assert len(men["one"].tiers) == 2
    report = men.export(tmp_path / "out", to="nemo")
    rows = map(json.loads, (tmp_path / "out/manifest.json").read_text("utf-8").splitlines())
    assert [(row["speaker"], row["text"]) for row in rows] == said(men)
    assert report.ledger.dropped["other speakers"] == 2000


def test_the_other_speakers_words_are_not_counted(interviews):
    words = json.dumps(interviews.subset(speaker="Jörg").lexicon_words())
    assert "becauseone" in words
    assert "why" not in words


def test_speakers_keep_their_ids(interviews, tmp_path):
    part = interviews.subset("x")
    assert list(part.speakers) == [speaker for speaker, _ in said(part)] == ["x/SPEAKER_00", "x/SPEAKER_01"]

    def exported(corpus, name):
        corpus.export(tmp_path / name, to="kaldi")
        return {line for file in (tmp_path / name).rglob("utt2spk") for line in file.read_text("utf-8").splitlines()}

    apart = [exported(interviews.subset(id), id) for id in ids(interviews)]
    assert set().union(*apart) == exported(interviews, "all")


def test_the_cached_index_stays_whole(interviews, tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    part = interviews.subset("x")
    [index] = Path(tmp_path / "cache").rglob("*.index")
    before = index.stat().st_mtime_ns, index.read_bytes()
    assert part.export(tmp_path / "out", to="nemo", query="words == why").counts["utterances"] == 1
    assert len(said(tierwork.open(tmp_path / "corpus"))) == 8
    assert (index.stat().st_mtime_ns, index.read_bytes()) == before


def test_a_corpus_and_its_subsets_see_each_others_edits(interviews):
    part = interviews.subset("one")
    for edited, other, label in ((part, interviews, "how"), (interviews, part, "when")):
        assert not other.find(f"words == {label}")
        draft = edited.edit("one", in_place=True)
        draft.relabel("Ann - words", 0, label)
        draft.save()
        assert len(other.find(f"words == {label}")) == 1


def test_faults_of_other_recordings_are_not_reported(interviews, tmp_path):
    put(tmp_path / "corpus/y.TextGrid", "broken")
    corpus = tierwork.open(tmp_path / "corpus")
    assert "FILE003" in codes(corpus.check())
    assert "FILE003" not in codes(corpus.subset("x").check())
    assert corpus.find("words == why").findings
    assert not corpus.subset("x").find("words == why").findings


@pytest.mark.full
@pytest.mark.parametrize("layout", ["bits-us", "cslu-stories", "taxi", "voa-czech"])
def test_a_subset_is_not_blamed_for_what_it_leaves_out(miniatures, layout):
    corpus = tierwork.open(miniatures[layout])
    for chosen in (ids(corpus)[1::2], ids(corpus)[1:]):
        assert set(codes(corpus.subset(chosen).check())) <= set(codes(corpus.check()))


@pytest.mark.full
def test_aligning_a_subset(miniatures, tmp_path):
    part = tierwork.open(miniatures["bits-us"]).subset(speaker="1002")
    part.align(tmp_path / "aligned")
    assert sorted(path.stem for path in (tmp_path / "aligned").rglob("*.TextGrid")) == ids(part)
    assert all(id.startswith("US1002") for id in ids(part))


@pytest.mark.full
def test_a_release_cut_into_turns_has_only_the_chosen_speaker(miniatures, tmp_path):
    corpus = tierwork.open(miniatures["voa-czech"])
    speaker = next(iter(corpus.speakers))
    options = {"to": "taxi", "allow_missing": True}
    filtered = corpus.export(tmp_path / "filtered", speaker=speaker, **options)
    assert corpus.subset(speaker=speaker).export(tmp_path / "subset", **options).counts == filtered.counts
