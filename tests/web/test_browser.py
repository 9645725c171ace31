"""The viewer as people use it: the command, and Chromium."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import soundfile
from kit import JA_NEIN, bits, grid, wav
from voice_kit import speaker

pytestmark = pytest.mark.full
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

# Notes the samples in each piece of sound that the page starts.
EAR = """
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (at) {
  document.body.dataset.heard = this.buffer.length;
  start.call(this, at);
};
"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def view(browser, tmp_path):
    """Run Python with some arguments, and open the address that it prints. The console must stay free of errors."""
    errors = []

    def view(*arguments):
        command = [sys.executable, *map(str, arguments)]
        server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path))
        stack.callback(server.terminate)
        page = stack.enter_context(browser.new_page(viewport={"width": 1400, "height": 900}))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.add_init_script(EAR)
        page.goto(re.fullmatch(r"The viewer is at (\S+)\n", server.stderr.readline())[1])
        page.server = server
        expect(page.locator(".figures")).to_be_visible()
        return page

    with ExitStack() as stack:
        yield view
    assert errors == []


def command(*arguments):
    return "-m", "tierwork", "view", *arguments, "--port", 0, "--no-browser"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def lane(page, name):
    return page.locator(".tier", has=page.get_by_text(name, exact=True)).locator("canvas")


def phones_on_disk(folder):
    (file,) = folder.rglob("*.par")
    return [line.split()[1:] for line in file.read_text().splitlines() if line.startswith("SAP:")]


def test_a_boundary_is_fixed_by_ear(view, disc, tmp_path):
    page = view(*command(disc, "--edit", "--overlay", "new/fixes"))
    status = page.locator(".status")
    press(page, "/")
    page.get_by_label("Query").fill("phones == vowel & ORTH == nein")
    press(page, "Enter")
    expect(page.locator(".slip mark")).to_have_text("O")
    page.get_by_label("Query").fill("phones == vowel")
    press(page, "Enter")
    expect(status).to_contain_text("from0.2000")
    press(page, "a")
    expect(status).to_contain_text("from0.5000to0.7000")
    press(page, "Space")
    expect(page.locator("body")).to_have_attribute("data-heard", "1600")

    # The whole second is in sight, so 0.7 s lies at 70% of the lane.
    box = lane(page, "SAP").bounding_box()
    page.mouse.move(box["x"] + 0.7 * box["width"], y := box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.65 * box["width"], y, steps=3)
    page.mouse.up()
    expect(status).to_contain_text(re.compile(r"boundary at0\.6(49|50)"))
    sample = int(re.search(r"sample(\S+)", status.text_content())[1].replace(",", ""))
    press(page, "Control+z")
    expect(status).to_contain_text("sample5,600")
    press(page, "Control+Shift+z")
    expect(status).to_contain_text(f"sample{sample:,}")
    press(page, "Control+s")
    expect(page.get_by_role("alert")).to_have_text("Saved US10010001")

    page.reload()
    expect(page.locator(".tally")).to_have_text("2 of 4 hits1 accepted")
    expect(status).to_contain_text(f"from0.5000to{sample / 8000:.3f}"[:-1])
    page.server.kill()
    moved = [["4000", str(sample - 4001), "1", "aI"], [str(sample), str(6399 - sample), "1", "n"]]
    assert phones_on_disk(tmp_path / "new/fixes")[4:6] == moved
    assert phones_on_disk(disc / "ANNOT/SES1001")[4] == ["4000", "1599", "1", "aI"]


def test_the_keyboard_is_enough_and_a_conflict_keeps_the_edits(view, disc):
    page = view(*command(disc, "--edit", "--in-place"))
    page.on("filechooser", lambda chooser: chooser.set_files(download.value.path()))
    status = page.locator(".status")
    page.goto(f"{page.url}#/signal?hit=US10010001:phones:2")
    expect(status).to_contain_text("from0.2000to0.4000")
    press(page, "]", ".", ".", "ArrowRight", ".", "b")
    page.get_by_label("Label", exact=True).fill("a")
    expect(page.locator(".labelling .chip")).to_have_text(["a:", "aI"])
    press(page, "Tab", "Enter", "Control+s")
    expect(page.get_by_role("alert")).to_have_text("Saved US10010001")
    assert phones_on_disk(disc / "ANNOT/SES1001")[3:5] == [["3232", "399", "1", "n"], ["3632", "367", "1", "a:"]]

    press(page, "[", "Delete")
    expect(page.locator(".saving")).to_contain_text("1 recording edited")
    theirs = bits(disc, body=JA_NEIN).read_bytes()
    press(page, "Control+s")
    expect(page.get_by_role("dialog")).to_contain_text("changed by another program")
    with page.expect_download() as download:
        page.get_by_text("Download my edits").click()
    assert '"na:"' in download.value.path().read_text()
    page.get_by_text("Discard them").click()
    expect(page.locator(".saving")).to_contain_text("Saved")
    assert (disc / "ANNOT/SES1001/US10010001.par").read_bytes() == theirs

    press(page, "M")
    expect(page.locator(".saving")).to_contain_text("1 recording edited")
    page.server.terminate()
    assert page.server.wait(30) == 1
    assert "US10010001 were not saved" in page.server.stderr.read()


def test_keys_pressed_ahead_of_the_server_keep_their_meaning(view, disc):
    page = view(*command(disc, "--edit", "--in-place"))
    page.goto(f"{page.url}#/search?query=phones == j")
    expect(page.locator(".status")).to_contain_text("from0.1000")
    held = []
    page.route("**/api/queue/visit", lambda route: held.append(route), times=1)
    press(page, "n", "Enter", "a", "f", "Enter")
    page.wait_for_timeout(200)
    held[0].continue_()
    expect(page.locator(".status b")).to_have_text("af")
    expect(page.locator(".tally")).to_have_text("2 of 2 hits")
    press(page, "Control+s")
    expect(page.get_by_role("alert")).to_have_text("Saved US10020001")


def test_labels_and_names_stay_text(view, tmp_path):
    text = "<img src=x>&amp;"
    wav(tmp_path / f"own/{text} #1?.wav")
    grid(tmp_path / f"own/{text} #1?.TextGrid", {"words": [(0, 1, "<b>x</b>")], text: [(0, 1, text)]})
    page = view(*command("own"))
    expect(page.locator(".inventory").first).to_contain_text("<")
    press(page, "2")
    page.get_by_role("option").click()
    expect(page.locator(".lead")).to_have_text(f"{text} #1?")
    expect(page.locator(".stage[data-ready]")).to_be_visible()
    lane(page, text).click()
    expect(page.locator(".status b")).to_have_text(text)
    assert page.locator("main img").count() == 0


def test_the_manual_s_examples_run(view, miniatures, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/viewer.md").read_text(encoding="utf-8")
    (tmp_path / "tierwork-demo").mkdir()
    (tmp_path / "tierwork-demo/corpora").symlink_to(miniatures["taxi"].parent)
    shown, edited = (shlex.split(line)[2:] for line in re.findall(r"^tierwork view .*", manual, re.MULTILINE))
    page = view(*command(*shown))
    page.goto(f"{page.url}#/reading?recording=0011CL02")
    page.get_by_text("viele").click()
    expect(page.locator(".line[aria-current]")).to_have_text("gern wie viele Personen fahren mit")
    said, meant = (page.get_by_text(text).bounding_box() for text in ("viele", "how many people"))
    assert meant["y"] >= said["y"] + said["height"]

    page = view(*command(*edited))
    home = page.url
    for address in re.findall(r"`(#/.*?)`", manual):
        page.goto(home + address)
        expect(page.locator(".stage[data-ready], .reading")).to_be_visible()
        page.goto(f"{home}#/findings")
        expect(page.locator(".findings")).to_be_visible()

    (script,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    expect(view("-c", script).locator("h1")).to_have_text("voa-czech")


def test_a_voice_speaks_and_a_unit_opens_at_its_source(view, tmp_path):
    speaker(tmp_path / "corpus", 4)
    page = view(*command("corpus", "--voice", Path(__file__).parents[1] / "stored/voice-1"))
    page.get_by_role("link", name="Voice").click()
    page.get_by_label("Text").fill("Sami musa misu 😀")
    press(page, "Enter")
    expect(page.locator(".sentence .word button")).to_have_text(["Sami", "musa", "misu"])
    expect(page.locator(".notice.warning")).to_contain_text("😀")
    expect(page.locator("body")).to_have_attribute("data-heard", re.compile(r"^13\d{3}$"))
    page.locator(".sentence .unit").nth(2).click()
    expect(page.locator(".lead b")).to_have_text("take1")
    expect(page).to_have_url(re.compile(r"from=0\.30*&to=0\.35"))
    page.go_back()
    expect(page.locator(".sentence .word")).to_have_count(3)


def test_the_channel_follows_the_chosen_items_speaker_until_one_is_picked(view, tmp_path):
    samples = np.zeros((4 * 8000, 2))
    samples[4000:12000, 1] = samples[20000:28000, 0] = np.random.default_rng(0).normal(0, 0.1, 8000)
    tiers = {"Ann - utterances": [(0.5, 1.5, "who is there")], "Bo - utterances": [(2.5, 3.5, "only me")]}
    grid(tmp_path / "calls/call.TextGrid", tiers, 4)
    soundfile.write(tmp_path / "calls/call.wav", samples, 8000)
    page = view(*command("calls"))
    address, heard = page.url.partition("#")[0], page.locator(".wave.heard b")
    page.goto(f"{address}#/signal?recording=call")
    expect(heard).to_have_text("mix")
    page.goto(f"{address}#/signal?recording=call&tier=0&item=0")
    expect(heard).to_have_text("channel 1")
    page.keyboard.press("ArrowDown")
    expect(heard).to_have_text("channel 0")
    page.get_by_role("button", name="mix").click()
    page.keyboard.press("ArrowUp")
    expect(page).to_have_url(re.compile("tier=0.*channel=mix"))
    expect(heard).to_have_text("mix")
