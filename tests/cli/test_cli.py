import json
import os
import shlex
import subprocess
import sys

import pytest
from kit import bits, grid, put, ramp, sphere, wav

from tierwork.cli import application

COMMANDS = [command.callback.__name__.replace("_", "-") for command in application().registered_commands]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_gives_an_example(run, command):
    assert f"  tierwork {command}" in run(command, "--help").out.partition("Example")[2]


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tierwork", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, imported & {"typer", "numba", "polars", "numpy", "chardet"}) == (0, {"typer"})


def test_info_shows_a_hidden_blank_and_points_from_unpaired_files_to_check(run, tmp_path):
    wav(tmp_path / "own/a.wav")
    grid(tmp_path / "own/a.TextGrid", {"phones ": [(0, 1, "a")]})
    text = run("info", "own").out
    assert ("'phones '" in text, "tierwork check" in text) == (True, False)
    wav(tmp_path / "own/b.wav")
    assert "tierwork check" in run("info", "own").out
    assert "b has no annotation" in run("check", "own").out


def test_info_for_people_and_for_programs(run, tmp_path):
    bits(tmp_path / "disc")
    put(tmp_path / "disc/DOC/KNOWN-ERRORS", "Sentence 7 clips.")
    put(tmp_path / "disc/stray.mid", "")
    text = run("info", "disc").out
    assert all(part in text for part in ("1 recording · 1.0 s of audio", "Sentence 7 clips.", "  disc/stray.mid"))
    info = run("info", "disc", "--json").json
    assert [(tier["name"], tier["kind"], tier["items"]) for tier in info["tiers"]] == [
        ("ORT", "symbol", 2),
        ("KAN", "symbol", 2),
        ("SAP", "interval", 7),
        ("PRM", "point", 1),
    ]


def test_show_takes_a_recording_an_annotation_audio_or_a_table(run, tmp_path):
    par = bits(tmp_path / "disc")
    recording = run("show", "disc", "--recording", "US10010001", "--json").json
    word = {"label": "ja", "start": 0.1, "end": 0.4, "timing": "derived", "speaker": "1001", "attrs": {"type": "word"}}
    assert (recording["tiers"][0]["items"][0], len(recording["signals"])) == (word, 3)
    assert "0.4000   0.8000   nein" in run("show", par).out
    assert run("show", sphere(tmp_path / "a.wav"), "--json").json["header"]["sample_rate"] == 8000
    assert run("show", put(tmp_path / "MAPPING.TBL", "3\tdrei\n"), "--json").json["rows"] == [
        {"prompt": "3", "orthography": "drei"}
    ]


def test_convert_audio_and_annotations(run, tmp_path):
    import soundfile

    run("convert", sphere(tmp_path / "a.sph"), "-o", "a.flac", "--start", "0.5")
    assert soundfile.read(tmp_path / "a.flac", dtype="int16")[0].tolist() == ramp(8000)[4000:].tolist()
    assert "--overwrite" in run("convert", "a.sph", "-o", "a.flac", status=2).err
    par = bits(tmp_path)
    assert "would lose" in run("convert", par, "-o", "a.TextGrid", "--strict", status=2).err
    assert "links" in run("convert", par, "-o", "a.TextGrid").out


def test_errors_found_exit_with_1_and_name_file_and_line(run, tmp_path):
    bits(tmp_path / "disc", body="ORT: 0 ja\nSAP: 0 99 7 j\n")
    assert "disc/ANNOT/SES1001/US10010001.par:5: error BPF" in run("info", "disc", status=1).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "nowhere"], "no such folder"),
        (["show", "nowhere.par"], "no such folder or file"),
        (["show", "."], "choose one, as in --recording a"),
        (["show", ".", "--recording", "c"], "choose from a, b"),
        (["info", ".", "--encoding", "czech"], "no encoding"),
        (["info", ".", "--pattern", "{speaker"], "neither a"),
        (["convert", "a.wav", "-o", "a.docx"], "a.docx"),
    ],
)
def test_a_job_that_cannot_be_done_exits_with_2_and_says_why(run, tmp_path, arguments, message):
    wav(tmp_path / "a.wav")
    wav(tmp_path / "b.wav")
    assert message in run(*arguments, status=2).err


def test_labels_stay_text_in_the_terminal(run, tmp_path):
    path = grid(tmp_path / "a.TextGrid", {"[bold]:smile:": [(0, 1, "[/red]\x1b[2J\nb")]})
    for command in ("show", "info"):
        text = run(command, path).out
        assert "[bold]:smile:" in text
        assert "[/red]\\x1b[2J\\nb" in text


def test_a_closed_pipe_is_no_error_message(tmp_path):
    path = grid(tmp_path / "a.TextGrid", {"words": [(n, n + 1, "word") for n in range(9000)]})
    command = f'"{sys.executable}" -m tierwork show "{path}" | head -1'
    assert subprocess.run(command, shell=True, capture_output=True).stderr == b""


@pytest.mark.full
def test_the_demo_runs_the_main_job_and_its_suggestions_work(run, tmp_path):
    text = run("demo").out
    assert "synthetic" in text
    assert "(0 hits)" not in text
    assert (tmp_path / "tierwork-demo/vowels.png").stat().st_size > 10_000
    assert json.loads((tmp_path / "tierwork-demo/huggingface/taxi/metadata.jsonl").read_text().splitlines()[0])["text"]
    suggested = [shlex.split(line) for line in text.partition("Try next")[2].strip().splitlines()]
    ours = [words[1:] for words in suggested if os.path.basename(words[0]) == "tierwork" and words[1] != "view"]
    assert len(ours) >= 3
    for arguments in ours:
        run(*arguments)


def test_show_and_lexicon_stats_take_every_flag_for_opening(run):
    wav("c/a.wav")
    put("c/rows.csv", "file,one,two\na.wav,the red kite flies,der rote Milan fliegt\n")
    assert "Milan" in run("show", "c", "--column", "text=two").out
    lexicon = put("words.dict", "kite\tk aI t\n")
    (covered,) = run("lexicon", "stats", "c", "--column", "text=one", "--lexicon", lexicon, "--json").json["coverage"]
    assert (covered["words"], covered["words_covered"]) == (4, 1)
