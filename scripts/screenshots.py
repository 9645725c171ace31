"""Take the manual's pictures from the demo's corpora. Needs Chromium, and the dependency group `full`."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

import tierwork
from tierwork.miniatures import lay_out

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
SETTLING = 2500
"""Milliseconds for a page to fetch and draw its signals."""


@contextmanager
def pictured(browser: Browser, name: str, arguments: str, place: str) -> Iterator[Page]:
    """Start the viewer, open a place in it, and save a picture of the page as the block leaves it."""
    command = [sys.executable, "-m", "tierwork", "view", *arguments.split(), "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            page = browser.new_page(viewport={"width": 1360, "height": 800})
            page.goto(server.stderr.readline().split()[-1])
            page.evaluate("place => { location.hash = place }", place)
            page.wait_for_timeout(SETTLING)
            yield page
            page.wait_for_timeout(SETTLING)
            page.screenshot(path=IMAGES / name)
        finally:
            server.terminate()


def draw_vowels() -> None:
    """Align the interview, and draw the chart of its tutorial."""
    tierwork.open("interview").align("aligned", language="en-us")
    hits = tierwork.open("interview", overlay="aligned", speakers="interview/speakers.csv").find(
        "phones == monophthong"
    )
    hits.measure("f1,f2", at=[50], normalise="lobanov").plot(IMAGES / "vowels.png", by="speaker", overwrite=True)


with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as driver:
    lay_out(Path())
    draw_vowels()
    chromium = driver.chromium.launch(executable_path=shutil.which("chromium"))
    with pictured(chromium, "viewer.png", "bits-us", "#/search") as page:
        page.get_by_label("Query").fill("[#phones == vowel & item.stress == primary -> phones == nasal]")
        page.keyboard.press("Enter")
    editing = "--edit --in-place --author first-pass"
    with pictured(chromium, "transcribe.png", f"taxi {editing}", "#/transcribe?recording=0012CL02") as page:
        page.get_by_label("Transcript", exact=True).fill("[sta] hello how much is 1 *ride [spkk] to the oper~")
    with pictured(chromium, "timeline.png", f"interview {editing}", "#/timeline?recording=talk") as page:
        page.get_by_text("Did you help").click()
