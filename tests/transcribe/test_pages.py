"""The transcribing pages in Chromium, and the tutorial that uses them."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from kit import put

import tierwork

pytestmark = pytest.mark.full
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def transcribe(chromium, tmp_path):
    """Start `tierwork view` with these arguments, and open its tab Transcribe. No script may fail."""
    errors = []

    def transcribe(*arguments):
        command = [sys.executable, "-m", "tierwork", "view", *arguments, "--port", "0", "--no-browser", "--jobs", "1"]
        server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path))
        stack.callback(server.terminate)
        page = stack.enter_context(chromium.new_page())
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(server.stderr.readline().split()[-1])
        page.get_by_role("link", name="Transcribe").click()
        return page

    with ExitStack() as stack:
        yield transcribe
    assert errors == []


def keys(page, *presses):
    """A list is a text to type."""
    for each in presses:
        page.keyboard.type(each[0]) if isinstance(each, list) else page.keyboard.press(each)


def at(page, id):
    expect(page.locator(".sheet h1")).to_have_text(id)


def test_the_tutorial_ends_in_a_clean_check(transcribe, run, miniatures, tmp_path):
    pytest.importorskip("espeakng_loader")
    (tmp_path / "tierwork-demo").mkdir()
    (tmp_path / "tierwork-demo/corpora").symlink_to(miniatures["taxi"].parent)
    text = (Path(__file__).parents[2] / "docs/tutorials/dialogue-corpus.md").read_text(encoding="utf-8")
    turns = [[cell.strip("` ") for cell in row.split("|")] for row in re.findall(r"(?m)^\| (0001.*)\|$", text)]

    def in_the_browser(page):
        for id, transcript, translation in turns:
            at(page, id)
            keys(page, *([[transcript], "Enter", [translation], "Enter"] if transcript else ["Control+g", "Control+2"]))
        expect(page.get_by_text("Nothing is left")).to_be_visible()
        page.get_by_label("Working as").fill("second pass")
        page.get_by_text("Validate", exact=True).click()
        for id, *_ in turns:
            at(page, id)
            keys(page, "Enter")
        expect(page.get_by_text("5 validated")).to_be_visible()

    names = {}
    for language, code in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", text):
        if language == "python":
            exec(code, names)
        for _, command, *arguments in map(shlex.split, code.splitlines() if language == "sh" else ()):
            in_the_browser(transcribe(*arguments)) if command == "view" else run(command, *arguments)

    assert [each for each in run("check", "release", "--json").json["findings"] if each["severity"] != "note"] == []
    rows = [f"{id};{'usable' if said else 'garbage'};{said};{meant}" for id, said, meant in turns]
    assert sorted((tmp_path / "release/doc/TRANS.TXT").read_text(encoding="utf-8").splitlines()) == sorted(rows)
    release = tierwork.open(tmp_path / "release")
    assert release["0001CL02"].annotation.tier("NOI").labels == ("[spk]",)
    assert release.lexica["pronunciations-de"].lookup("Giraffe")
    assert names["turns"]["reason"].drop_nulls().to_list() == ["meta-talk"]


def test_the_queue_checks_markers_and_loses_no_text(transcribe, calls, fixes):
    page, table = transcribe("calls", "--edit", "--overlay", "fixes"), fixes / "doc/TRANS.TXT"
    at(page, "0001DP01")
    keys(page, "Control+2", ["<b>ja</b> 5 Minuten"], "Control+6")
    expect(page.get_by_label("Transcript", exact=True)).to_have_value("[spk] <b>ja</b> 5 *Minuten")
    expect(page.locator(".faulty")).to_have_text(["<b>", "</b>", "5"])
    keys(page, "Enter", ["yes"], "Enter")
    expect(page.locator(".notices")).to_contain_text("Not saved")
    assert not table.exists()

    page.get_by_label("Transcript", exact=True).fill("ja")
    put(table, "0001DP01;usable;nein;no\n")
    keys(page, "Enter")
    expect(page.locator(".notices")).to_contain_text("changed this turn to “nein / no”")
    keys(page, "Enter", ["hello there"])  # These letters are ahead of the next turn.
    at(page, "0001CL02")
    expect(page.get_by_label("Transcript", exact=True)).to_have_value("hello there")
    keys(page, "PageDown")
    at(page, "0001DP03")
    assert table.read_text() == "0001DP01;usable;ja;yes\n"
