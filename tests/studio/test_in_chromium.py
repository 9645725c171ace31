"""The studio as people use it: the command, and Chromium with a WAV file as its microphone."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
import soundfile
import soxr
from kit import put
from studio_kit import DOCS, save_examples, stored

import tierwork

pytestmark = pytest.mark.full
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

RATE = 44100
"""Chromium's stand-in for a microphone has no other."""


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    """Chromium plays this file from its start whenever a page opens the microphone."""
    return tmp_path_factory.mktemp("microphone") / "microphone.wav"


@pytest.fixture(scope="module")
def browser(microphone):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=[*fakes, f"--use-file-for-fake-audio-capture={microphone}"]
        )


@pytest.fixture
def studio(browser, tmp_path):
    """Run `tierwork` with some arguments, and open the address that it prints. No script of the page may fail."""
    errors = []

    def studio(*arguments, prelude=""):
        command = [sys.executable, "-m", "tierwork", *arguments, "--port", "0", "--no-browser"]
        server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path))
        stack.callback(server.terminate)
        page = stack.enter_context(browser.new_context()).new_page()
        page.on("pageerror", errors.append)
        page.add_init_script(prelude)
        page.goto(re.fullmatch(r"The studio is at (\S+)\n", server.stderr.readline())[1])
        page.server = server
        return page

    with ExitStack() as stack:
        yield studio
    assert errors == []


def begin(page, **details):
    for name, value in details.items():
        page.get_by_label(name, exact=True).fill(value)
    page.get_by_role("button", name="Begin the session").click()
    expect(page.locator(".light")).to_contain_text("Ready")


def speak_for(page, seconds):
    page.keyboard.press("Space")
    spoken = f"async () => (await (await fetch('api/live')).json()).take?.seconds >= {seconds}"
    while not page.evaluate(spoken):
        page.wait_for_timeout(50)


def stop(page):
    page.keyboard.press("Space")
    expect(page.locator(".light")).to_contain_text("Ready")


def journal(folder):
    return [json.loads(line) for line in (folder / "takes.jsonl").read_text().splitlines()]


def counting(microphone):
    """Two channels in which each sample tells its own place, so that any processing would show."""
    left = np.arange(20_000) * 37 % 20_000 - 10_000
    soundfile.write(microphone, np.tile(np.stack([left, -left // 2], axis=1), (22, 1)).astype("int16"), RATE)


def test_samples_arrive_untouched_and_survive_a_killed_server(studio, microphone, tmp_path):
    counting(microphone)
    put(tmp_path / "script.txt", "<img src=x onerror=alert(1)> & so on\nSecond.\n")
    arguments = "record", "script.txt", "-o", "out", "--channels", "near,far", "--lead", "0.1", "--tail", "0.1"
    page = studio(*arguments)
    begin(page, name="<b>=1+1</b>")
    expect(page.locator(".prompt")).to_have_text("<img src=x onerror=alert(1)> & so on")
    expect(page.get_by_role("meter", name="far")).to_have_attribute("aria-valuenow", "-16")
    with page.expect_popup() as popup:
        page.get_by_text("Second screen").click()
    speak_for(page, 0.4)
    expect(popup.value.locator(".stage .light")).to_contain_text("Speak")
    stop(page)
    expect(popup.value.get_by_role("alert")).to_contain_text("Start cut off")
    with page.expect_response(re.compile("api/sound")) as sound:
        page.keyboard.press("p")
    assert sound.value.ok
    popup.value.keyboard.press("Enter")
    expect(page.locator(".prompt")).to_have_text("Second.")
    speak_for(page, 0.3)
    page.server.kill()
    expect(page.locator(".notices")).to_contain_text("The server does not answer")

    near, far = (np.rint(stored(tmp_path / f"out/audio/1001/1001_0001_{n}.wav")[1] * 32768) for n in range(2))
    assert np.mean(np.diff(near) % 20_000 == 37) > 0.999
    assert np.array_equal(far, -near // 2)

    page = studio(*arguments)
    expect(page.locator(".person")).to_contain_text("<b>=1+1</b>1 of 2")
    page.get_by_label("Resume 1001").click()
    expect(page.locator(".prompt")).to_have_text("Second.")
    expect(page.locator(".take-list")).to_contain_text("Interrupted")
    assert journal(tmp_path / "out")[-1]["seconds"] >= 0.3


def test_a_lost_microphone_and_a_closed_tab_end_the_take(studio, microphone, tmp_path):
    counting(microphone)
    put(tmp_path / "script.txt", "One.\n")
    # As in browsers that give a track's samples only to an audio worklet.
    prelude = """
    delete window.MediaStreamTrackProcessor;
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => (window.stream = await ask(wanted));
    """
    page = studio("record", "script.txt", "-o", "out", prelude=prelude)
    begin(page)
    other = page.context.new_page()
    other.goto(page.url)
    speak_for(page, 0.3)
    page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(other.locator(".notices")).to_contain_text("The microphone was lost")
    page.get_by_label("Open the microphone").click()
    expect(page.locator(".light")).to_contain_text("Ready")
    speak_for(page, 0.3)
    page.close()
    expect(other.locator(".take-list .row")).to_have_count(2)
    for take in journal(tmp_path / "out"):
        rate, samples = stored(tmp_path / f"out/takes/1001/1001_0001_take{take['take']}_0.wav")
        assert {"name": "interrupted"} in take["flags"]
        assert len(samples) / rate == take["seconds"] >= 0.3
        assert np.median(np.diff(samples)) * 32768 == 37


def read_aloud(page, microphone):
    """eSpeak NG reads the prompt, and repeats it, with more time to get ready, until no flag objects."""
    text = page.locator(".prompt").inner_text()
    spoken, rate = soundfile.read(io.BytesIO(subprocess.check_output(["espeak-ng", "-v", "de", "--stdout", text])))
    for wait in (1, 2, 4):
        samples = np.pad(0.6 * soxr.resample(spoken, rate, RATE), (wait * RATE, 10 * RATE))
        samples += np.random.default_rng(0).normal(0, 0.0003, len(samples))
        soundfile.write(microphone, np.stack([samples, samples], axis=1), RATE)
        with page.expect_response(re.compile("api/microphone")):
            page.get_by_label("Microphone", exact=True).dispatch_event("change")
        expect(page.locator(".light")).to_contain_text("Ready")
        speak_for(page, wait + len(spoken) / rate - 0.5)
        stop(page)
        if not page.locator(".notices").inner_text():
            return
    pytest.fail(page.locator(".notices").inner_text())


def test_the_tutorial(studio, microphone, run, tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    save_examples("tutorials/studio-corpus.md", tmp_path)
    counting(microphone)
    for line in re.findall(r"^tierwork (.*)", (DOCS / "tutorials/studio-corpus.md").read_text("utf-8"), re.MULTILINE):
        if not line.startswith("record"):
            output = run(*shlex.split(line))
            continue
        page = studio(*shlex.split(line))
        begin(page, sex="female", age="41", name="Withheld")
        for done in range(1, 5):
            read_aloud(page, microphone)
            page.keyboard.press("Enter")
            expect(page.locator(".progress")).to_have_text(f"{done} of 4 done")
        expect(page.locator(".prompt")).to_contain_text("Every prompt is recorded")
        page.close()
        page.server.terminate()
        assert page.server.wait() == 0

    assert "0 errors, 0 warnings" in output.out + output.err
    release = tierwork.open(tmp_path / "release")
    assert release.layout == "bits-us"
    words = re.findall(r"[^\W\d]+", (tmp_path / "prompts/script.txt").read_text("utf-8"))
    assert release.find("words =~ .+").table["label"].to_list() == words
    assert not any(b"Withheld" in file.read_bytes() for file in (tmp_path / "release").rglob("*.*"))


def test_the_pages_fit_a_phone(studio, tmp_path):
    (tmp_path / "script.txt").write_text("The ferry leaves at dawn.\nWho brought the tickets?\n")
    page = studio("record", "script.txt", "-o", "out")
    page.set_viewport_size({"width": 390, "height": 800})
    begin(page)
    for place in ("supervisor", "speaker", "speakers"):
        page.evaluate("place => { location.hash = place }", f"#/{place}")
        expect(page.locator(f"main > .{place}")).to_be_visible()
        edges = page.locator("button:visible, nav a").evaluate_all(
            "all => all.map(e => e.getBoundingClientRect().right)"
        )
        assert max(*edges, page.evaluate("document.documentElement.scrollWidth")) <= 390, place
