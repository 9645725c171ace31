"""Installing as users do, outside the checkout: the demo runs with each extra, and the extra does its job."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
from kit import put

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHONS = os.environ.get("TIERWORK_PYTHONS", sys.executable).split(os.pathsep)
"""The interpreters to install into, the oldest first."""
BITS = "tierwork-demo/corpora/bits-us"
COMMAND = ".venv/bin/tierwork"


def call(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def tierwork(line, status=0):
    return call(COMMAND, *shlex.split(line), status=status)


def uv(*arguments):
    call(pytest.importorskip("uv").find_uv_bin(), "--quiet", *arguments)


@contextmanager
def serving(line):
    """Start a command that serves pages, and yield a function that fetches one."""

    def fetch(path):
        connection.request("GET", f"{path}?token={token}")
        response = connection.getresponse()
        assert response.status == 200, path
        return response.read()

    command = [COMMAND, *shlex.split(line), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"127\.0\.0\.1:(\d+)/\?token=(\w+)", said) for said in server.stderr)
            port, token = next(filter(None, addresses)).groups()
            connection = HTTPConnection("127.0.0.1", int(port), timeout=300)
            assert fetch("/").lower().startswith(b"<!doctype html>")
            yield fetch
        finally:
            server.terminate()


AMR = b"#!AMR\n" + 50 * (b"\x3c" + bytes(31))
"""One second: fifty frames at 12.2 kbit/s."""


def use_core():
    needs = {
        "measure": f"measure 'phones == vowel' {BITS} --what f0",
        "view": f"view {BITS}",
        "espeak": f"lexicon pronounce {put('words.txt', 'kite')} --language en-us",
        "learn": f"align {BITS} --learn-from {BITS} -o taught",
        "cluster": f"check {BITS} --cluster tcp://127.0.0.1:0",
        "record": "record words.txt -o takes",
        "recognise": f"recognise {BITS} -o heard",
    }
    for extra, line in needs.items():
        assert f"tierwork[{extra}]" in tierwork(line, status=2)
    assert "tierwork[media]" in tierwork(f"show {put('a.amr', AMR)}", status=2)


def use_media():
    assert json.loads(tierwork(f"show {put('a.amr', AMR)} --json"))["frames"] == 8000


def use_excel():
    tierwork(f"find 'words == Honig' {BITS} -o hits.xlsx")
    assert call(".venv/bin/python", "-c", "import fastexcel; print(fastexcel.read_excel('hits.xlsx').sheet_names)")


def use_measure():
    assert Path("tierwork-demo/vowels.png").read_bytes().startswith(b"\x89PNG")
    tierwork(f"measure 'words == Honig & speaker.id == 1002' {BITS} --what f0 -o pitch.json")
    (row,) = json.loads(Path("pitch.json").read_text("utf-8"))
    assert 120 < row["f0"] < 300


def use_view():
    with serving(f"view {BITS}") as fetch:
        assert b"US10010001" in fetch("/api/recordings")


def use_espeak():
    assert "k ˈaɪ t" in tierwork(f"lexicon pronounce {put('words.txt', 'kite')} --language en-us --alphabet ipa")


def use_learn():
    shutil.copytree(BITS, "few", ignore=shutil.ignore_patterns("US1001*"))  # Eighteen sentences are enough.
    report = tierwork("align few --learn-from few -o taught --json")
    assert int(re.search(r'"learnt_from": ?(\d+)', report)[1]) > 300


def use_cluster():
    script = """
import distributed, tierwork
from tierwork.base import parallel

parallel._BATCH_SECONDS = 0  # So small a corpus would never be sent.
with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as dask:
    with tierwork.cluster(dask.scheduler_address):
        tierwork.open("tierwork-demo/corpora/taxi").export("taxi", to="textgrid")
    assert dask.scheduler.n_tasks > 10
"""
    call(".venv/bin/python", "-c", script)
    assert len(list(Path("taxi").glob("*.TextGrid"))) == 22


def use_record():
    call(".venv/bin/python", "-c", "import _sounddevice")  # Its Python half also wants PortAudio.
    with serving(f"record {put('script.txt', 'A red kite.')} -o takes") as fetch:
        assert json.loads(fetch("/api/session"))


def use_recognise():
    script = """
import numpy, soundfile
from tierwork.recognise.whisper import Recogniser

speech = numpy.resize(soundfile.read("speech.wav", dtype="float32")[0], 512 * 100)
assert Recogniser("", "", "", "cpu", 1).speech_probabilities(speech).max() > 0.5
"""
    shutil.copy(min(Path("tierwork-demo/corpora/voa-czech").rglob("*.sph")), "speech.sph")
    tierwork("convert speech.sph -o speech.wav")
    call(".venv/bin/python", "-c", script)
    assert "there is no model" in tierwork(f"recognise {BITS} --model tinny -o heard", status=2)


USES = {
    "core": use_core,
    "measure": use_measure,
    "media": use_media,
    "excel": use_excel,
    "view": use_view,
    "espeak": use_espeak,
    "learn": use_learn,
    "cluster": use_cluster,
    "record": use_record,
    "recognise": use_recognise,
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    uv("build", "--wheel", "--out-dir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PYTHONPATH", "VIRTUAL_ENV"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.full
@pytest.mark.parametrize(
    ("python", "extra", "source"),
    [
        # With two Pythons, each extra comes once from each source.
        pytest.param(python, extra, ("wheel", "git")[(p + e) % 2], id=f"{extra}-{p}")
        for p, python in enumerate(PYTHONS)
        for e, extra in enumerate(["core", *PROJECT["optional-dependencies"]])
    ],
)
def test_the_demo_runs_and_the_extra_works(wheel, outside, python, extra, source):
    url = f"git+{ROOT.as_uri()}" if source == "git" and (ROOT / ".git").exists() else wheel.as_uri()
    uv("venv", "--python", python)
    if (python, extra) == (PYTHONS[0], "all"):  # The oldest versions that we claim, too.
        oldest = ("--resolution", "lowest-direct", "--only-binary", ":all:")
        uv("pip", "install", *oldest, "--all-extras", "--requirements", ROOT / "pyproject.toml")
    uv("pip", "install", f"tierwork @ {url}" if extra == "core" else f"tierwork[{extra}] @ {url}")
    assert "Try next" in tierwork("demo")
    if extra == "all":
        tierwork(f"find 'words == Honig' {BITS} -o hits.parquet")
    for name in sorted(USES.keys() - {"core"}) if extra == "all" else [extra]:
        USES[name]()


def test_the_classifiers_and_the_manual_claim_the_same_pythons():
    claimed = re.findall(r"Python :: (3\.\d+)", "\n".join(PROJECT["classifiers"]))
    assert PROJECT["requires-python"] == f">={claimed[0]}"
    assert f"Python {claimed[0]} to {claimed[-1]}" in (ROOT / "docs/guides/install.md").read_text("utf-8")
