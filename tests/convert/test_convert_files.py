"""`convert`, of one file and of folders."""

import errno
import json
import os
from pathlib import Path

import pytest
from kit import JA_NEIN, codes, grid, partitur, put, rows, wav

import tierwork

WORDS = {"words": [(0, 0.5, "ja"), (0.5, 1, "nein")]}


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_the_manual_runs_and_shows_what_is_printed(manual):
    manual("guides/convert.md")
    assert tree("words") == [f"US1002000{n}.txt" for n in range(1, 7)]
    assert sorted(tier.name for tier in tierwork.read(f"grids/{tree('grids')[0]}").tiers) == [
        "comments",
        "phones",
        "words",
    ]


def test_losses_come_by_tier_and_kind_with_counts(run):
    partitur("a.par", JA_NEIN)
    losses = run("convert", "a.par", "-o", "a.ctm", "--json").json["losses"]
    assert {("KAN", "tiers", 2), ("SAP", "tiers", 7), ("ORT", "links", 5)} <= {
        (loss["tier"], loss["kind"], loss["count"]) for loss in losses
    }
    assert Path("a.ctm").read_text() == "a 1 0.1 0.3 ja\na 1 0.4 0.4 nein\n"


@pytest.mark.parametrize(
    ("text", "lost"), [("a 1 0 1 ja 0.9\n", "confidence"), ("a 1 0 1 ja\na 1 x 1 nein\n", "a.ctm:2: ROW001")]
)
def test_strict_refuses_before_it_touches_the_target(run, text, lost):
    put("a.ctm", text), put("a.srt", "old")
    assert lost in run("convert", "a.ctm", "-o", "a.srt", "--strict", "--overwrite", status=2).err
    assert (tree("."), Path("a.srt").read_text()) == (["a.ctm", "a.srt"], "old")


def test_a_failed_write_leaves_the_old_file_whole(run, monkeypatch):
    def full_disc(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    grid("a.TextGrid", WORDS), put("a.srt", "old")
    monkeypatch.setattr(os, "fsync", full_disc)
    assert "No space left" in run("convert", "a.TextGrid", "-o", "a.srt", "--overwrite", status=2).err
    assert (tree("."), Path("a.srt").read_text()) == (["a.TextGrid", "a.srt"], "old")


def test_a_shared_suffix_keeps_the_format_or_says_which_it_got(run):
    put("a.lab", "#\n0.5 125 ja\n"), grid("a.TextGrid", WORDS)
    assert codes(run("convert", "a.lab", "-o", "b.lab", "--json").json) == []
    assert codes(run("convert", "a.TextGrid", "-o", "c.lab", "--json").json) == ["CONV001"]
    assert [tierwork.read(name).format for name in ("b.lab", "c.lab")] == ["esps", "htk"]


def test_samples_are_counted_at_the_rate_of_the_audio_beside_the_source(run):
    grid("a.TextGrid", WORDS), wav("a.wav", rate=44100)
    run("convert", "a.TextGrid", "-o", "b.wrd", "--to", "timit", "--strict")
    assert Path("b.wrd").read_text() == "0 22050 ja\n22050 44100 nein\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.TextGrid -o b.xyz", "gives no annotation format"),
        ("in/a.TextGrid -o b.srt --tier word", "words"),
        ("in/a.TextGrid -o b.srt --channel 0", "--channel is for audio"),
        ("in/a.TextGrid -o b.srt --encoding nope", "no encoding 'nope'"),
        ("in/a.TextGrid -o b.phn --rate 0", "above 0"),
        ("in/a.TextGrid -o in/two.ctm", "--overwrite"),
        ("in/two.ctm -o b.srt", "--recording one"),
        ("in/two.ctm -o b.srt --recording three", "no recording 'three'"),
        ("in -o out", "say which format"),
        ("in -o in --to srt --overwrite", "is being converted"),
        ("in -o all.srt", "holds one recording"),
        ("in -o out --to wav", "holds no audio"),
        ("in -o out --to srt --tier none", "no file could be converted"),
    ],
)
def test_what_cannot_be_done_is_explained_and_writes_nothing(run, arguments, message):
    grid("in/a.TextGrid", WORDS), put("in/two.ctm", "one 1 0 1 ja\ntwo 1 0 1 nein\n")
    assert message in run("convert", *arguments.split(), status=2).err
    assert (os.listdir(), tree("in")) == (["in"], ["a.TextGrid", "two.ctm"])


@pytest.fixture
def mixed(run):
    grid("in/x/a.TextGrid", WORDS), partitur("in/y/a.par", JA_NEIN), wav("in/y/a.wav")
    put("in/bad.TextGrid", "nothing"), put("in/settings.json", "{}")


@pytest.mark.usefixtures("mixed")
def test_one_bad_file_does_not_stop_a_folder(run):
    report = run("convert", "in", "-o", "out", "--to", "vtt", "--jobs", 1, "--json", status=1).json
    assert tree("out") == ["x/a.vtt", "y/a.vtt"]
    assert report["counts"] == {"files": 2, "failed": 1, "passed_over": 2}
    assert [Path(f["path"]).name for f in report["findings"] if f["severity"] == "error"] == ["bad.TextGrid"]


@pytest.mark.usefixtures("mixed")
def test_strict_writes_no_part_of_a_folder(run):
    put("out/x/a.json", "old")
    run("convert", "in", "-o", "out", "--to", "json", "--strict", "--overwrite", "--jobs", 1, status=2)
    assert (tree("out"), Path("out/x/a.json").read_text()) == (["x/a.json"], "old")


@pytest.mark.usefixtures("mixed")
def test_recordings_of_one_name_stay_apart_in_one_file():
    tierwork.convert("in", "all.ctm")
    assert [each.recording for each in tierwork.read_all("all.ctm")] == ["x/a", "y/a"]


@pytest.mark.usefixtures("mixed")
def test_audio_in_a_folder_keeps_its_samples():
    tierwork.convert("in", "out", to="sphere")
    assert tree("out") == ["y/a.sph"]
    assert (tierwork.read_audio("out/y/a.sph")[0] == tierwork.read_audio("in/y/a.wav")[0]).all()


@pytest.mark.full
@pytest.mark.usefixtures("mixed")
def test_several_processes_give_the_same_result():
    one, two = (tierwork.convert("in", f"out{jobs}", to="csv", jobs=jobs) for jobs in (1, 2))
    assert (one.counts, one.losses, one.findings) == (two.counts, two.losses, two.findings)
    assert Path("out1/y/a.csv").read_bytes() == Path("out2/y/a.csv").read_bytes()


def test_an_output_inside_the_folder_is_not_converted_again(tmp_path):
    grid(tmp_path / "a.TextGrid", WORDS)
    for _ in range(2):
        tierwork.convert(tmp_path, tmp_path / "out", to="srt", overwrite=True)
    assert tree(tmp_path / "out") == ["a.srt"]


def test_namesakes_join_if_their_tiers_differ(run):
    put("in/A.PHN", "0 8000 j\n8000 16000 a\n"), put("in/A.WRD", "0 16000 ja\n")
    grid("in/b.TextGrid", WORDS), put("in/b.wrd", "0 16000 ja\n")
    report = tierwork.convert("in", "out", to="textgrid", rate=16000)
    assert (tree("out"), codes(report)) == (["A.TextGrid", "b.TextGrid.TextGrid", "b.wrd.TextGrid"], ["CONV004"])
    assert [rows(tier)[-1] for tier in tierwork.read("out/A.TextGrid").tiers] == [(0.5, 1, "a"), (0, 1, "ja")]


def test_a_recordings_name_leads_out_of_no_folder(run):
    put("a.ctm", "../up 1 0 1 ja\n/top 1 0 1 ja\nžena:1 1 0 1 ja\n")
    run("convert", "a.ctm", "-o", "out", "--to", "srt")
    assert (sorted(os.listdir()), len(tree("out"))) == (["a.ctm", "out"], 3)


def test_every_hard_annotation_keeps_its_items_through_json(cases, tmp_path):
    wanted = {name: case for name, case in json.loads((cases / "EXPECTED.json").read_text()).items() if "tiers" in case}
    assert wanted
    for name, case in wanted.items():
        tierwork.convert(cases / name, tmp_path / "a.json", overwrite=True)
        found = [
            [[i.start, None if tier.kind == "point" else i.end, i.label] for i in tier if i.label]
            for tier in tierwork.read(tmp_path / "a.json").resolved().tiers
        ]
        assert found == [tier["items"] for tier in case["tiers"]], name


def test_a_name_that_ends_in_a_slash_is_a_folder(run):
    grid("a.TextGrid", WORDS)
    wav("a.wav")
    run("convert", "a.TextGrid", "-o", "labels/", "--to", "htk")
    assert tree("labels") == ["a.lab"]
    with pytest.raises(tierwork.WriteError, match="name a file"):
        tierwork.convert("a.wav", "sound/", to="flac")
    assert not os.path.exists("sound")


def test_a_converted_corpus_is_compared_with_its_source_whatever_the_ids(tmp_path):
    for speaker in ("dr1/fabc0", "dr2/mdef0"):
        wav(tmp_path / f"timit/train/{speaker}/sa1.wav")
        put(tmp_path / f"timit/train/{speaker}/sa1.phn", f"0 4000 h#\n4000 8000 {speaker[4]}\n")
    tierwork.convert(tmp_path / "timit", tmp_path / "grids", to="textgrid")
    result = tierwork.diff(tmp_path / "timit", tmp_path / "grids")
    assert [each.id for each in tierwork.open(tmp_path / "timit")] == ["FABC0_SA1", "MDEF0_SA1"]
    assert (result.same_content, result.recordings["same"]) == (True, 2)


def test_long_labels_keep_the_table_of_confusions_in_line(run):
    grid("a.TextGrid", {"words": [(0, 0.5, "ja " * 40), (0.5, 1, "nein")]})
    grid("b.TextGrid", {"words": [(0, 0.5, "so " * 40), (0.5, 1, "doch")]})
    table = run("diff", "a.TextGrid", "b.TextGrid").out.splitlines()[-3:]
    assert {len(line) for line in table} == {91}
