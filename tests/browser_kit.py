"""The viewer's command under Chromium, also over a slow line and with a restart under the open tab.

A test module takes the fixtures with `from browser_kit import browser, view  # noqa: F401`, and is marked `full`.
"""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

SLOW_LINE = 200
"""Milliseconds that a request and its answer take together, as through an SSH tunnel."""

# Notes the number of samples in each piece of sound that the page starts.
_NOTE_SOUNDS = """
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (at) {
  document.body.dataset.heard = this.buffer.length;
  start.call(this, at);
};
"""

# Holds back each request, and then its answer, for half of the delay.
_DELAY_REQUESTS = """
const [fetchAtOnce, pause] = [window.fetch, () => new Promise((resume) => setTimeout(resume, %d / 2))];
window.fetch = async (...request) => {
  await pause();
  const response = await fetchAtOnce(...request);
  await pause();
  return response;
};
"""


class Server:
    """Python, run with some arguments, which prints the viewer's address."""

    def __init__(self, arguments, folder):
        self._arguments, self._folder = [str(argument) for argument in arguments], folder
        self._start()

    def restart(self):
        """Kill the server, which can therefore tidy nothing away, and start it again on the same port."""
        self.process.kill()
        self.close()
        self._arguments[self._arguments.index("--port") + 1] = str(urlsplit(self.address).port)
        self._start()

    def close(self):
        with self.process:
            self.process.terminate()

    def _start(self):
        command = [sys.executable, *self._arguments]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=self._folder)
        first_line = self.process.stderr.readline()
        announced = re.fullmatch(r"The viewer is at (\S+)\n", first_line)
        assert announced, first_line + self.process.stderr.read()
        self.address = announced[1]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def view(browser, tmp_path):
    """Start a `Server`, and open its address with `delay` milliseconds on each request. The page has it as `server`.

    The console must stay free of errors, but for those that a test takes out of `page.errors`.
    """
    errors = []

    def view(*arguments, delay=0, width=1400):
        server = Server(arguments, tmp_path)
        stack.callback(server.close)
        page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 900}))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.add_init_script(_NOTE_SOUNDS)
        if delay:
            page.add_init_script(_DELAY_REQUESTS % delay)
        page.goto(server.address)
        page.server, page.errors = server, errors
        expect(page.locator(".figures")).to_be_visible()
        return page

    with ExitStack() as stack:
        yield view
    assert errors == []


def command(*arguments):
    """The arguments with which Python runs `tierwork view` on any free port."""
    return "-m", "tierwork", "view", *arguments, "--port", 0, "--no-browser"


def go(page, place):
    """Go to a place such as `#/signal?recording=a`, without loading the page anew."""
    page.evaluate("place => { location.hash = place }", place)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
