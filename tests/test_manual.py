"""The manual as a whole: its links lead somewhere, and the examples that no feature's own tests follow run."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from kit import grid, put, wav
from sound_kit import signal, sphere

import tierwork

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    dead = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.relative_to(ROOT)}: {link}")
    assert dead == []


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", prose(DOCS / "reference/architecture.md"))
    assert len(paths) > 40
    assert [path for path in paths if not (ROOT / "src/tierwork" / path).exists() and not (ROOT / path).exists()] == []


def test_every_extra_is_listed():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert set(re.findall(r"^\| `(\w+)` \|", prose(DOCS / "guides/install.md"), re.MULTILINE)) == set(extras)


@pytest.mark.full
@pytest.mark.parametrize(
    "page",
    [
        "reference/corpora/bits-us.md",
        "reference/corpora/cslu-stories.md",
        "reference/corpora/taxi.md",
        "reference/corpora/voa-czech.md",
    ],
)
def test_the_page_of_a_corpus(manual, page):
    info, _, export = manual(page)
    assert Path(page).stem in info.out
    assert "Wrote" in export.out


def test_the_generated_pages_are_current():
    done = subprocess.run([sys.executable, ROOT / "scripts/reference", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_test_names_every_page_that_has_examples():
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    pages = [
        page for page in DOCS.rglob("*.md") if re.search(r"^```(sh|python)$", page.read_text("utf-8"), re.MULTILINE)
    ]
    names = [page.relative_to(DOCS).as_posix() for page in pages]
    assert len(names) > 40
    assert [name for name in names if name not in tests] == []


@pytest.mark.full
@pytest.mark.parametrize(
    "page",
    [
        "../README.md",
        "background/from-praat.md",
        "guides/channels.md",
        "guides/markup.md",
        "guides/scale.md",
        "guides/speakers.md",
        "guides/words.md",
        "tutorials/delivery.md",
    ],
)
def test_a_page_shows_what_its_commands_print(manual, page):
    assert "```output" in (DOCS / page).read_text("utf-8")
    assert manual(page)


def test_archives(manual):
    shutil.make_archive("interview", "zip", "tierwork-demo/corpora/interview")
    assert "2 speakers" in manual("guides/archives.md")[0].out


def test_the_python_api(manual):
    manual("guides/python.md")
    assert tierwork.read("kite.eaf").tier("words").labels == ("red", "kite")


def test_audio(manual):
    fields = {"channel_count": 2, "sample_count": 40000, "recording_site": "Brno", "speaker_age": 31}
    put("call.sph", sphere(signal(40000, 2).tobytes(), **fields))
    manual("guides/audio.md")
    assert tierwork.read_audio("part.al")[0].shape == (12000,)
    mended = tierwork.header("mended.sph")["header"]
    assert (mended["sample_rate"], mended["speaker_id"], "recording_site" in mended) == (16000, "0037", False)


def test_your_own_recordings(manual):
    for name in ("f1_boat_2", "m1_boat_1"):
        wav(f"recordings/{name}.wav")
        grid(f"recordings/{name}.TextGrid", {"words": [(0, 1, "bot")]})
    grid("corrections/f1_boat_2.TextGrid", {"words": [(0, 1, "boat")]})
    page = (DOCS / "guides/folder.md").read_text("utf-8")
    put("speakers.csv", re.findall(r"```text\n(speaker,.*?)```", page, re.DOTALL)[0])
    tierwork.open("recordings").export("study_emuDB", to="emudb")
    manual("guides/folder.md")
    assert tierwork.read("corrected/f1_boat_2.TextGrid").tier("words").labels == ("boat",)
    assert tierwork.open("recordings", layout="study.toml")["f1_boat_2"].attrs["word"] == "boat"


@pytest.mark.full
def test_correcting(manual):
    _, stale = manual("guides/editing.md")
    assert "US10010001:phones:" in stale.out
