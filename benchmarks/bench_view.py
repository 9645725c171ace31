"""Opening half an hour of labelled speech in the viewer, beside five seconds, in Chromium.

The time runs from asking for the page until every lane is drawn. Each run has a new server and an empty browser cache;
only the overview on disk is kept.
"""

import os
import shutil
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from kit import grid

RATE, RUNS = 16000, 5
LENGTHS = {"5 s": 5, "30 min": 1800}
RECEIVED = """performance.getEntriesByType("resource")
  .filter(({ name }) => name.includes("recording=")).reduce((sum, each) => sum + each.encodedBodySize, 0)"""


def lay_out(folder: Path) -> None:
    """A buzz that swells like syllables, with 12 phones and 3 words a second."""
    times = np.arange(5 * RATE) / RATE
    buzz = (times * 120 % 1 - 0.5) * np.sin(4 * np.pi * times) ** 2 + np.random.default_rng(1).normal(
        0, 0.01, len(times)
    )
    for name, seconds in {**LENGTHS, "first": 5}.items():
        rates = {"words": 3, "phones": 12}
        tiers = {
            tier: [(n / each, (n + 1) / each, "aeioumnst"[n % 9]) for n in range(each * seconds)]
            for tier, each in rates.items()
        }
        grid(folder / f"{name}.TextGrid", tiers, seconds)
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((buzz * 20000).astype("<i2").tobytes() * (seconds // 5))


def visit(browser: Browser, url: str, view: str) -> tuple[float, int]:
    """The seconds until a view is ready, and the bytes sent about the recording."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        start = time.perf_counter()
        page.goto(f"{url}#/signal?recording={view}")
        page.evaluate("""new Promise(function look(done) {
          document.querySelector(".stage[data-ready]") ? done() : setTimeout(look, 2, done) })""")
        return time.perf_counter() - start, page.evaluate(RECEIVED)


def run(browser: Browser, scratch: Path, views: list[str]) -> list[tuple[float, int]]:
    command = [sys.executable, "-m", "tierwork", "view", str(scratch / "corpus"), "--port", "0", "--no-browser"]
    environment = os.environ | {"TIERWORK_CACHE": str(scratch / "cache")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = server.stderr.readline().split()[-1]
            with browser.new_page() as page:  # The survey and the checker would take a core from whichever came first.
                page.goto(f"{url}#/findings")
                page.locator(".findings nav, .findings h1").wait_for(timeout=300_000)
            visit(browser, url, "first")
            return [visit(browser, url, view) for view in views]
        finally:
            server.terminate()


def main(scratch: Path) -> None:
    lay_out(scratch / "corpus")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        first, *same, whole = run(
            browser, scratch, ["30 min", *(f"{n}&start=0&end=5" for n in LENGTHS), "30 min&start=0&end=1800"]
        )
        short, long = (
            min(each)[0] for each in zip(*(run(browser, scratch, [*LENGTHS]) for _ in range(RUNS)), strict=True)
        )
    print("A recording is ready in the viewer")
    print(f"  {'5 s':<28}{short:9.4f} s")
    print(f"  {'30 min, overview cached':<28}{long:9.4f} s  {long / short:8.2f} x 5 s")
    print(f"  {'30 min, the first time':<28}{first[0]:9.4f} s  {first[0] / short:8.2f} x 5 s")
    print("Bytes sent for a view")
    for name, (_, size) in zip(("5 s of 5 s", "5 s of 30 min", "all of 30 min"), (*same, whole), strict=True):
        print(f"  {name:<28}{size:9,}")
