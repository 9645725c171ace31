"""What the timeline asks of the server."""

from pathlib import Path

import pytest
from kit import grid, put, report, utf, wav

import tierwork
from tierwork.transcribe.unfinished import UnfinishedTexts


@pytest.fixture
def clips(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    wav(tmp_path / "clips/a.wav", 3)
    return tmp_path / "clips"


def step(page, shown, name, line=None, status=200, **arguments):
    """Take a step as a page does that shows `shown`."""
    untyped = [
        [each[key] for key in ("start", "end", "speaker", "section")] for each in shown["lines"] if not each["text"]
    ]
    seen = {"revision": shown["revision"], "untyped": untyped}
    if line is not None:
        seen |= {"line": shown["lines"][line]["id"], "version": shown["lines"][line]["version"]}
    path = "timeline/unfinished" if name == "keep" else "timeline"
    return page.post(path, {"seen": seen, **arguments}, status, recording="a", step=name)


def texts(shown):
    return [(line["speaker"], line["text"]) for line in shown["lines"]]


def test_a_step_that_cannot_be_saved_is_taken_back(visit, clips):
    utf(clips / "a.utf", report(0, 3, [" ne"], "A"))
    page = visit(clips, edit=True, in_place=True)
    shown = page.get("timeline", recording="a")
    assert shown["utf"]
    assert "cannot hold" in step(page, shown, "write", 0, 400, text="ano 😀")["error"]
    assert page.get("timeline", recording="a") == shown


def test_only_a_change_to_the_same_line_refuses_a_text(visit, clips):
    page = visit(clips, edit=True, in_place=True)
    shown = step(page, page.get("timeline", recording="a"), "mark", 0, time=1)
    step(page, shown, "write", 0, text="one")
    assert "outdated" not in step(page, shown, "write", 0, text="one")
    assert step(page, shown, "write", 0, text="other")["outdated"]
    assert step(page, shown, "undo")["outdated"]
    assert texts(step(page, shown, "write", 1, text="two")) == [("sp1_a", "one"), ("sp1_a", "two")]


@pytest.mark.parametrize("captions", [False, True])
def test_another_run_of_the_server_takes_the_open_pages_lines(visit, clips, captions):
    if captions:
        (clips / "a.srt").write_text("1\n00:00:00,000 --> 00:00:03,000\nyes\n")
    page = visit(clips, edit=True, in_place=True)
    shown = step(page, page.get("timeline", recording="a"), "write", 0, text="yes")
    shown = step(page, shown, "add", start=1, end=2, speaker="Ben")
    shown = step(visit(clips, edit=True, in_place=True), shown, "write", 1, text="mhm")
    assert texts(shown) == [("sp1_a", "yes"), ("Ben", "mhm")]
    assert texts(visit(clips, edit=True, in_place=True).get("timeline", recording="a")) == texts(shown)


def test_a_half_typed_line_is_kept_outside_the_transcript(visit, clips):
    page = visit(clips, edit=True, in_place=True)
    step(page, page.get("timeline", recording="a"), "keep", 0, text="For the twen")
    assert [path.name for path in clips.iterdir()] == ["a.wav"]
    page = visit(clips, edit=True, in_place=True)
    shown = page.get("timeline", recording="a")
    assert (shown["lines"][0]["text"], shown["lines"][0]["unfinished"]) == ("", "For the twen")
    assert "unfinished" not in step(page, shown, "write", 0, text="For the twentieth")["lines"][0]


def test_unfinished_lines_of_version_1_open(clips):
    corpus = tierwork.open(clips)
    kept = UnfinishedTexts(corpus._opened, in_place=True)
    put(kept.path("a"), (Path(__file__).parents[1] / "stored/unfinished-lines-1.json").read_text())
    lines = corpus.transcribe(in_place=True).timeline("a").lines
    assert [each.text for each in kept.of_lines("a", lines)[0]] == ["For the twen"]


def test_the_user_is_asked_before_a_file_becomes_unicode(visit, clips):
    grid(clips / "a.TextGrid", {"text": [(0, 3, "déjà vu")]}, 3)
    tierwork.convert(clips / "a.TextGrid", path := clips / "a.eaf")
    (clips / "a.TextGrid").unlink()
    before = path.read_text("utf-8").replace("UTF-8", "ISO-8859-1").encode("latin-1")
    path.write_bytes(before)
    page = visit(clips, edit=True, in_place=True)
    shown = page.get("timeline", recording="a")
    assert "ř" in step(page, shown, "write", 0, text="řekl to")["question"]
    assert path.read_bytes() == before
    step(page, shown, "write", 0, text="řekl to", unicode=True)
    assert "řekl to" in path.read_text("utf-8-sig")
