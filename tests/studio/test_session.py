"""The studio as its pages drive it, without a browser."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import put
from studio_kit import RATE, fake_sounddevice, save_examples, stored, utterance

import tierwork
from tierwork.studio.booth import session, take_writer
from tierwork.studio.booth.editable_table import EditableTable
from tierwork.studio.booth.prompt import one_line
from tierwork.web.studio_state import Studio

TestClient = pytest.importorskip("fastapi.testclient").TestClient

SCRIPT = "One, two.\nThree.\n[1 s] A topic\n"
FULL_JOURNAL = 100_000
"""Bytes: more than a take has, so that a disk may hold the take and not its line."""


class Page:
    def __init__(self, client, studio):
        self.client, self.studio = client, studio

    def get(self, path, **params):
        return self.client.get(f"/api/{path}", params=params).json()

    def post(self, path, status=200, body=None, **params):
        response = self.client.post(f"/api/{path}", params=params, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def begin(self, id="1001", new=True, **details):
        self.post("speaker", id=id, new=new, body={"details": details} if new else {})
        self.token = self.post("microphone", name="Mic", rate=RATE, channels=2)
        return self

    def hear(self, samples, **params):
        headers = {"content-type": "application/octet-stream"}
        for block in np.array_split(samples, 3):
            response = self.client.post(
                "/api/hear", params={"token": self.token, **params}, content=block.tobytes(), headers=headers
            )
            assert response.status_code == 200, response.text

    def take(self, samples):
        """Record exactly these samples, the last 0.1 s as the tail. Gives the take's flags."""
        self.post("start")
        self.hear(samples[: -RATE // 10])
        self.post("stop")
        self.hear(np.concatenate([samples[-RATE // 10 :], np.ones_like(samples[:999])]))
        return self.flags()

    def flags(self):
        return [" ".join(map(str, flag.values())) for flag in self.get("session")["takes"][-1]["flags"]]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def visit(tmp_path, out):
    """Start the studio, after stopping any that ran before."""
    from tierwork.web.studio import studio_app

    def visit(script=SCRIPT, **options):
        stack.close()
        studio = stack.enter_context(
            closing(Studio(put(tmp_path / "s.txt", script), out, lead=0.1, tail=0.1, **options))
        )
        return Page(stack.enter_context(TestClient(studio_app(studio), "http://127.0.0.1:8450")), studio)

    with ExitStack() as stack:
        yield visit


@pytest.fixture
def sounddevice(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", module := fake_sounddevice())
    return module


def wait_until(is_done):
    for _ in range(3000):
        if is_done():
            return
        time.sleep(0.01)
    pytest.fail("it did not happen")


@pytest.mark.parametrize("bits", [16, 24])
def test_every_take_is_kept_and_the_accepted_one_is_the_corpus(visit, out, bits):
    page = visit(channels=2, bits=bits, language="English").begin(sex="W", name='=A1\t"x"')
    takes = [np.hstack([utterance(seed=n), utterance(seed=n + 5, gain=0.1)])[1:] for n in range(2)]
    assert [page.take(samples) for samples in takes] == [[], []]
    assert page.get("wave", take=2, channel=1, end=1, columns=10)["peak"] == pytest.approx(0.1, abs=0.01)
    page.post("accept", prompt="0001", take=2)
    page.post("go", at=0)
    page.post("accept", prompt="0001", take=1)
    assert page.get("session")["prompt"]["id"] == "0002"
    for number, samples in enumerate(takes, 1):
        assert np.array_equal(stored(out / f"takes/1001/1001_0001_take{number}_1.wav")[1], samples[:, 1])

    corpus = tierwork.open(out)
    (recording,) = corpus
    assert (corpus.layout, recording.id) == ("studio", "1001_0001")
    assert {"prompt": "One, two.", "language": "en", "sentence": "0001"}.items() <= recording.attrs.items()
    assert np.array_equal(recording.audio(channel=1)[0], takes[0][:, 1])
    assert corpus.find("words =~ .+ & speaker.sex == female").table["label"].to_list() == ["One", "two"]
    assert "\t\"'=A1 " in (out / "speakers.tsv").read_text()


@pytest.mark.parametrize(
    ("sound", "flags"),
    [
        ({"gain": 0.01}, []),
        ({"gain": 1.2}, ["clipping 0"]),
        ({"gain": 0}, ["silence 0"]),
        ({"spoken": 0.02}, ["silence 0"]),
        ({"before": 0}, ["cut-start"]),
        ({"after": 0.02}, ["cut-end"]),
        ({"before": 0, "after": 0}, ["cut-start", "cut-end"]),
    ],
)
def test_flags(visit, sound, flags):
    assert visit().begin().take(utterance(**sound)) == flags


def test_a_click_at_the_start_and_a_dc_offset_are_no_speech(visit):
    samples = utterance() + 0.1
    samples[300:400] = 0.8
    assert visit().begin().take(samples) == []


def test_a_topic_ends_at_its_limit_and_has_no_transcript(visit, out):
    page = visit().begin()
    page.post("go", at=2)
    page.post("start")
    assert page.get("live")["take"]["phase"] == "wait"
    page.hear(utterance(spoken=3))
    page.post("accept", prompt="0003", take=1)
    assert [file.name for file in (out / "audio/1001").iterdir()] == ["1001_0003_0.wav"]
    assert len(stored(out / "audio/1001/1001_0003_0.wav")[1]) == 1.2 * RATE
    assert page.get("session")["at"] == 0


def test_annotations_stay_with_their_take(visit, out):
    page = visit().begin()
    page.take(utterance()), page.take(utterance())

    def accept(take):
        page.post("go", at=0), page.post("accept", prompt="0001", take=take)
        return {file.suffix: file.read_text() for file in out.glob("audio/1001/1001_0001.*")}

    accept(1)
    put(out / "audio/1001/1001_0001.txt", "One, um, two."), put(out / "audio/1001/1001_0001.TextGrid", "labels")
    assert accept(2) == {".txt": "One, two.\n"}
    assert accept(1) == accept(1) == {".txt": "One, um, two.", ".TextGrid": "labels"}


def test_notices_and_pictures_are_shown_in_their_turn(visit, tmp_path):
    put(tmp_path / "cat.png", b"a cat")
    picture = '<recording itemcode="a"><recprompt><mediaitem src="cat.png"/></recprompt></recording>'
    notice = "<nonrecording><mediaitem>{}</mediaitem></nonrecording>".format
    page = visit(
        f"<script><recordingscript>{notice('Hello')}{picture}{notice('Bye')}</recordingscript></script>"
    ).begin()
    assert page.get("session")["prompt"]["text"] == "Hello"
    page.post("start", 400)
    page.post("go", at=1)
    response = page.client.get("/api/media")
    assert (response.headers["content-type"], response.content) == ("image/png", b"a cat")
    page.take(utterance())
    page.post("accept", prompt="a", take=1)
    assert page.get("session")["prompt"]["text"] == "Bye"


@pytest.mark.parametrize("name", ["tierwork-studio.json", "takes.jsonl"])
@pytest.mark.parametrize("text", [b"\xff{", b'{"a":' + b"[" * 100_000], ids=["bytes", "nesting"])
def test_a_damaged_record_is_named(visit, out, name, text):
    visit()
    put(out / name, text + b"\n")
    with pytest.raises(tierwork.ReadError, match=name):
        visit()


def test_a_final_silence_ends_a_take(visit):
    page = visit(
        '<script><recordingscript><recording itemcode="a" finalsilence="500"/></recordingscript></script>'
    ).begin()
    page.post("start")
    page.hear(utterance(before=2))
    assert page.get("live")["take"]["phase"] == "speak"
    page.hear(utterance(gain=0))
    assert page.flags() == []


def test_a_session_resumes_where_it_stopped(visit, out):
    page = visit(rate=RATE).begin("007", age="41")
    page.take(utterance())
    page.post("accept", prompt="0001", take=1)
    page.take(utterance())
    put(out / "speakers.tsv", "ID;Age;Dialect\r\n7;41;Bavarian\r\n")  # As a spreadsheet saves it.
    page = visit()
    assert page.get("speakers")["speakers"] == [{"id": "7", "details": {"age": "41", "dialect": "Bavarian"}, "done": 1}]
    assert "already" in page.post("speaker", 400, id="007", new=True)["error"]
    assert "44100 Hz" in page.post("microphone", 400, name="Mic", rate=44100, channels=1)["error"]
    state = page.begin("7", new=False).get("session")
    assert (state["speaker"], state["at"], state["done"], len(state["takes"])) == ("007", 1, 1, 1)
    with pytest.raises(tierwork.ReadError, match=r"s\.txt:1: .*0001 was recorded"):
        visit("A new first line.\n" + SCRIPT)
    with pytest.raises(tierwork.UsageError, match="--channels 1, not 2"):
        visit(channels=2)


def test_a_take_is_on_the_disk_while_it_is_spoken(visit, out, tmp_path):
    page, samples = visit(channels=2).begin(), np.hstack([utterance(), utterance()])
    page.post("start")
    page.hear(samples)
    shutil.copytree(out, tmp_path / "killed")
    assert np.array_equal(stored(out / "takes/1001/1001_0001_take1_1.wav")[1], samples[:, 1])
    for name, torn in (("takes/1001/1001_0001_take1_0.wav", b"abc"), ("takes.jsonl", b'{"event":"ta')):
        with open(tmp_path / "killed" / name, "ab") as file:
            file.write(torn)
    with closing(Studio(tmp_path / "s.txt", tmp_path / "killed")):
        entry = json.loads((tmp_path / "killed/takes.jsonl").read_text())
    assert (entry["seconds"], entry["flags"]) == (1.2, [{"name": "interrupted"}])
    assert np.array_equal(stored(tmp_path / "killed/takes/1001/1001_0001_take1_0.wav")[1], samples[:, 0])


def test_a_full_disk_is_reported_at_once_and_keeps_what_fitted(visit, out, monkeypatch):
    def cramped(file, at, data):
        real(file, at, data[: max(0, 20_001 - at)])
        if at + len(data) > 20_001:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page, real, samples = visit(channels=2).begin(), take_writer._write_at, np.hstack([utterance(), utterance()])
    monkeypatch.setattr(take_writer, "_write_at", cramped)
    page.post("start")
    page.hear(samples)
    assert "No space left" in page.get("live")["problem"]
    assert "interrupted" in page.flags()
    for channel in range(2):
        assert np.array_equal(stored(out / f"takes/1001/1001_0001_take1_{channel}.wav")[1], samples[:6400, channel])


def test_an_overflow_and_an_input_that_stops_are_reported(visit, monkeypatch):
    page = visit().begin()
    page.post("start")
    page.hear(utterance(), overflowed=True)
    assert "overflowed" in page.get("live")["problem"]
    monkeypatch.setattr(session, "monotonic", lambda: time.monotonic() + 6)
    assert "No audio is arriving" in page.get("live")["problem"]
    assert page.flags() == ["overflow", "interrupted"]
    assert "no audio" in page.post("start", 400)["error"]


def test_what_is_out_of_turn_or_foreign_is_refused(visit, out):
    page = visit()
    page.post("start", 400)
    for id in ("../x", "a_b", "", "a" * 33, "a/b"):
        assert "no id for a speaker" in page.post("speaker", 400, id=id, new=True, body={"details": {}})["error"]
    page.post("speaker", 400, id="a", new=True, body={"details": {"other": "x"}})
    page.begin().post("accept", 400, prompt="0001", take=1)
    page.post("start")
    for path, params in {
        "go": {"at": 1},
        "start": {},
        "microphone": {"name": "M", "rate": RATE, "channels": 1},
    }.items():
        assert "being recorded" in page.post(path, 400, **params)["error"]
    assert page.client.post("/api/stop", headers={"origin": "http://other.example"}).status_code == 403
    assert page.client.get("/api/speakers", headers={"host": "other.example"}).status_code == 403
    page.post("lost", token=page.token, why="Gone.")
    assert (page.get("session")["takes"], list(out.glob("takes/*/*"))) == ([], [])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"bits": 8}, "--bits"), ({"rate": 10}, "--rate"), ({"channels": 0}, "--channels"), ({"channels": 3}, "--device")],
)
def test_bad_options_are_refused_and_not_remembered(visit, options, message):
    with pytest.raises(tierwork.UsageError, match=message):
        visit(**options)
    assert visit().get("session")["channels"] == ["0"]


def test_a_folder_of_other_files_is_left_alone(visit, out):
    put(out / "thesis.doc", "")
    with pytest.raises(tierwork.WriteError, match="other files"):
        visit()
    assert os.listdir(out) == ["thesis.doc"]


cell = st.text(st.sampled_from("ab1 \t\n\"';,|=-#/é<`"), max_size=8).map(one_line).filter(lambda text: text[:1] != "'")


@given(st.lists(st.fixed_dictionaries({"name": cell, "age": cell, "notes": cell}), min_size=1, max_size=4))
def test_any_details_come_back_from_the_table(tmp_path, rows):
    (path := tmp_path / "table.tsv").unlink(missing_ok=True)
    EditableTable(path).update((f"s{n}", row) for n, row in enumerate(rows))
    assert list(EditableTable(path).rows.values()) == [
        {name: text for name, text in row.items() if text} for row in rows
    ]


def test_a_folder_of_version_1_resumes(visit, out):
    shutil.copytree(Path(__file__).parents[1] / "stored/studio-1", out)
    state = visit().begin(new=False).get("session")
    assert (state["channels"], state["rate"], state["done"], state["at"]) == (["headset"], RATE, 1, 1)
    assert tierwork.open(out)["1001_0001"].attrs["prompt"] == "One, two."
    put(out / "tierwork-studio.json", '{"version": 2}')
    with pytest.raises(tierwork.ReadError, match="version 1, not 2"):
        visit()


def test_three_channels_come_from_an_interface(visit, out, sounddevice):
    page = visit(device="02R", channels=["headset", "laryngograph", "room"], rate=48000)
    (stream,) = sounddevice.streams
    assert (stream.samplerate, stream.channels) == (48000, 3)
    samples = np.hstack([utterance(rate=48000, gain=gain) for gain in (0.5, 0, 0.1)])
    page.post("speaker", id="1001", new=True, body={"details": {}})
    page.post("start")
    for n, block in enumerate(np.split(samples.copy(), 24)):
        stream.callback(block, len(block), None, SimpleNamespace(input_overflow=n == 5))
        block[:] = 0  # PortAudio uses its buffer again.
    stream.finished_callback()
    wait_until(lambda: not page.get("live")["take"])
    assert page.flags() == ["overflow", "interrupted", "silence 1"]
    for channel in range(3):
        rate, found = stored(out / f"takes/1001/1001_0001_take1_{channel}.wav")
        assert (rate, found.tolist()) == (48000, samples[:, channel].tolist())
    page.post("device")
    assert page.get("live")["listening"]
    with pytest.raises(tierwork.UsageError, match="--list-devices"):
        visit(device="other")


def test_the_manual(manual, tmp_path, sounddevice, monkeypatch):
    monkeypatch.setattr("tierwork.web.server.serve", lambda app, ready, **_: ready("http://127.0.0.1:8450/"))
    save_examples("guides/record.md", tmp_path)
    outputs = manual("guides/record.md")
    assert "Yamaha 02R" in outputs[1].out
    assert EditableTable(tmp_path / "studio/prompts.tsv").rows["a1"] == {
        "prompt": "It is 6 o'clock.",
        "emotion": "calm",
    }


@pytest.fixture
def cramped(tmp_path, out):
    """The command in a process of its own, at its first prompt. `room` sets the size of file that its disk takes."""
    resource, httpx = pytest.importorskip("resource"), pytest.importorskip("httpx")
    if not hasattr(resource, "prlimit"):
        pytest.skip("another process's limits cannot be set here")
    put(tmp_path / "s.txt", SCRIPT)
    put(out / "takes.jsonl", "\n" * FULL_JOURNAL)
    options = "--lead", "0.1", "--tail", "0.1", "--port", "0", "--no-browser"
    command = [sys.executable, "-m", "tierwork", "record", "s.txt", "-o", "out", *options]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server, ExitStack() as stack:
        stack.callback(server.kill)
        client = stack.enter_context(httpx.Client(base_url=server.stderr.readline().split()[-1], timeout=60))
        page = Page(client, server).begin()
        page.room = lambda size: resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        yield page


@pytest.mark.full
def test_a_full_disk_loses_no_take_silently(cramped, visit, out):
    def take(room, seed):
        cramped.room(room)
        cramped.post("start")
        cramped.hear(samples := utterance(seed=seed))
        cramped.post("stop")
        cramped.hear(samples[: RATE // 10])
        return cramped.get("live")["problem"], samples[:, 0]

    assert take(2**30, 0)[0] is None
    cramped.room(10)
    assert "cannot write" in cramped.post("start", 400)["error"]
    assert take(100, 1)[0].endswith("Nothing was recorded.")
    problem, cut = take(20_000, 2)
    assert "kept as far as it went" in problem
    problem, whole = take(FULL_JOURNAL, 3)
    assert "takes.jsonl" in problem
    cramped.studio.kill()
    cramped.studio.wait()

    takes = visit().begin(new=False).get("session")["takes"]
    assert [{"name": "interrupted"} in each["flags"] for each in takes] == [False, True, True]
    assert np.array_equal(stored(out / "takes/1001/1001_0001_take2_0.wav")[1], cut[:6400])
    assert np.array_equal(stored(out / "takes/1001/1001_0001_take3_0.wav")[1][: len(whole)], whole)


@pytest.mark.full
def test_accepting_on_a_full_disk_fails_aloud_and_keeps_the_corrected_transcript(cramped, out):
    takes = [utterance(seed=n) for n in range(2)]
    assert [cramped.take(samples) for samples in takes] == [[], []]
    cramped.post("accept", prompt="0001", take=1)
    cramped.post("go", at=0)
    put(out / "audio/1001/1001_0001.txt", "One, um, two.")
    for room in (1000, FULL_JOURNAL):
        cramped.room(room)
        assert "cannot write" in cramped.post("accept", 400, prompt="0001", take=2)["error"]
        assert cramped.get("session")["accepted"] == 1
    cramped.room(2**30)
    for take, text in ((2, "One, two.\n"), (1, "One, um, two.")):
        cramped.post("go", at=0), cramped.post("accept", prompt="0001", take=take)
        assert np.array_equal(stored(out / "audio/1001/1001_0001_0.wav")[1], takes[take - 1][:, 0])
        assert (out / "audio/1001/1001_0001.txt").read_text() == text


@pytest.mark.full
def test_a_second_studio_is_refused(visit, tmp_path):
    visit()
    command = [sys.executable, "-m", "tierwork", "record", "s.txt", "-o", "out", "--no-browser"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.returncode, "another studio" in result.stderr) == (2, True)
