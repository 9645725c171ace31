"""Each writing command is killed, interrupted and starved of disk. No file is half there, and a rerun finishes."""

import random
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import soundfile
from call_kit import call
from fault_kit import attempt
from kit import bits, put, sphere

pytestmark = [pytest.mark.full, pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")]

COMMANDS = {
    "convert": "convert {disc}/ANNOT/SES1001/US10010001.par -o take.eaf",
    "convert audio": "convert {inputs}/call.sph -o call.flac",
    "convert folder": "convert {disc}/ANNOT --to textgrid -o grids",
    "info": "info {disc} --write-layout layout.toml",
    "export": "export {disc} --to kaldi --relative -o kaldi",
    "export parquet": "export {disc} --to parquet -o parquet",
    "release": "export {taxi} --to taxi -o release",
    "find": "find 'phones == vowel' {disc} -o hits.parquet",
    "clips": "find 'phones == vowel' {disc} --clips clips",
    "measure": "measure 'phones == vowel' {disc} --what intensity -o values.csv",
    "picture": "show {disc} --recording US10010001 --picture take.png",
    "report": "check {taxi} --report report.html",
    "lexicon": "lexicon build {taxi} --language de -o words.lex",
    "dialogue": "dialogue split {inputs}/keys.wav --session 1 -o calls",
    "prompts": "prompts select {inputs}/text.txt --language cs -o prompts",
    "voice": "voice build {bits} --speaker 1002 -o voice",
    "align": "align {taxi} --language de -o aligned",
}


@pytest.fixture(scope="module")
def places(tmp_path_factory, miniatures):
    inputs = tmp_path_factory.mktemp("inputs")
    for sentence in range(1, 4):
        bits(inputs / "disc", f"US1001000{sentence}")
    sphere(inputs / "call.sph")
    soundfile.write(inputs / "keys.wav", call(1.0, "1", 1.0, "2", 1.0, "0", 0.5), 8000)
    put(inputs / "text.txt", "Dnes ráno svítí slunce nad městem. Zítra bude celý den pršet.\n")
    return {"inputs": inputs, "disc": inputs / "disc", "taxi": miniatures["taxi"], "bits": miniatures["bits-us"]}


def files(folder, *, hidden=True):
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {n: path.read_bytes() for n, path in found.items() if hidden or not any(p[0] == "." for p in n.parts)}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_fault_leaves_no_half_and_a_rerun_finishes(name, places, tmp_path):
    arguments = [word.format(**places) for word in shlex.split(COMMANDS[name])]
    undisturbed = attempt(tmp_path / "whole", arguments)
    whole = files(tmp_path / "whole")
    assert (undisturbed.status, bool(whole)) == (0, True), undisturbed.said

    rng, steps = random.Random(name), undisturbed.steps
    largest = max(map(len, whole.values()))
    faults = [("kill", rng.choice([steps, rng.randint(1, steps)])), ("interrupt", rng.randint(1, steps))]
    for number, (fault, at) in enumerate([*faults, ("full", largest // 2)]):
        folder = tmp_path / str(number)
        ended = attempt(folder, arguments, fault, at)
        assert ended.status == {"kill": -9, "interrupt": 130, "full": 2}[fault], (fault, at, ended.said)
        assert {"kill": "", "interrupt": "interrupted", "full": "cannot write"}[fault] in ended.said
        assert "Traceback" not in ended.said
        visible = files(folder, hidden=False)
        assert visible.items() <= whole.items(), (fault, at)

        again = attempt(folder, arguments)
        if "--overwrite" in again.said and visible:
            again = attempt(folder, [*arguments, "--overwrite"])
        assert again.status == 0, (fault, at, again.said)
        assert files(folder) == whole, (fault, at)


@pytest.mark.parametrize("fault", ["kill", "interrupt", "full"])
def test_editing_a_header_never_costs_the_only_copy(tmp_path, fault):
    before = sphere(tmp_path / "call.sph").read_bytes()
    for at in (2, 3):
        assert attempt(tmp_path, ["header", "call.sph", "--set", "site=here"], fault, at).status != 0
        assert (tmp_path / "call.sph").read_bytes() == before
    assert attempt(tmp_path, ["header", "call.sph", "--set", "site=here"]).status == 0
    assert [data[1024:] for data in files(tmp_path).values()] == [before[1024:]]


@pytest.mark.parametrize("name", ["export", "clips", "find"])
def test_two_commands_at_once_leave_one_whole_result(name, places, tmp_path):
    arguments = [word.format(**places) for word in shlex.split(COMMANDS[name])]
    attempt(tmp_path / "whole", arguments)
    (tmp_path / "both").mkdir()
    with ThreadPoolExecutor() as threads:
        ends = list(threads.map(attempt, [tmp_path / "both"] * 2, [arguments] * 2))
    assert min(ended.status for ended in ends) == 0
    assert not any("fault in tierwork" in ended.said for ended in ends)
    assert files(tmp_path / "both") == files(tmp_path / "whole")


def test_a_cache_that_cannot_be_written_only_costs_time(run, places, tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(put(tmp_path / "file", "") / "cache"))
    found = run("find", "phones == vowel", places["disc"], "--json")
    assert (len(found.json), "INDEX001" in found.err) == (6, True)
