import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIERWORK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def samples():
    """The folder of real files from other projects. `reference` and `cases` lie beside it."""
    folder = os.environ.get("TIERWORK_SAMPLES")
    if not folder:
        pytest.skip("TIERWORK_SAMPLES is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cases(samples):
    return samples.parent / "cases"


@pytest.fixture(scope="session")
def reference(samples):
    return samples.parent / "reference"


@pytest.fixture(scope="session")
def miniatures(tmp_path_factory):
    """The demo's four corpora, by layout. Copy one before changing it."""
    from tierwork.miniatures import lay_out

    return lay_out(tmp_path_factory.mktemp("miniatures"))


class Output(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in `tmp_path`, and require an exit status unless that is None."""
    from tierwork.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIERWORK_DEBUG", "1")

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["tierwork", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        output = Output(*capsys.readouterr())
        assert status in (stop.value.code or 0, None), output.err
        return output

    return run


@pytest.fixture
def manual(run, tmp_path, miniatures):
    """Run a page of the docs in `tmp_path`, beside the demo's corpora: its `sh` and `python` blocks, in order.

    A command that should not exit 0 ends in `# exit N`. An `output` block must be how the last command's output
    starts; `TIERWORK_ACCEPT=1` writes that into the page. Returns each command's output.
    """
    (tmp_path / "tierwork-demo").mkdir(exist_ok=True)
    (tmp_path / "tierwork-demo/corpora").symlink_to(miniatures["bits-us"].parent)

    def follow(page):
        outputs, names = [], {}

        def run_block(block):
            language, code = block.groups()
            if language == "output":
                return f"```output\n{checked_output(code, outputs[-1])}```"
            if language == "python":
                exec(code, names)
                return block[0]
            for line in code.replace("\\\n", "").splitlines():
                if words := shlex.split(line, comments=True):
                    assert words[0] == "tierwork", f"{page} has a command that is not run: {line}"
                    status = re.search(r"# exit (\d)$", line)
                    outputs.append(run(*words[1:], status=int(status[1]) if status else 0))
            return block[0]

        path = Path(__file__).parents[1] / "docs" / page
        text = path.read_text("utf-8")
        updated = re.sub(r"^```(sh|python|output)\n(.*?)^```", run_block, text, flags=re.DOTALL | re.MULTILINE)
        if updated != text:
            path.write_text(updated, "utf-8")
        return outputs

    return follow


def checked_output(shown, output):
    """The text of an `output` block. Decimals are not compared, since aligning rounds otherwise on other processors."""
    printed = [line.rstrip() for line in (output.out + output.err).strip("\n").splitlines()]
    length = len(shown.removesuffix("…\n").splitlines())
    actual = "".join(f"{line}\n" for line in printed[:length]) + ("…\n" if len(printed) > length else "")
    if os.environ.get("TIERWORK_ACCEPT"):
        return actual
    assert re.sub(r"\d+\.\d+", "N", actual).split() == re.sub(r"\d+\.\d+", "N", shown).split()
    return shown
