"""The timeline in Chromium, over a slow line and with a restart under the open tab."""

import re

import pytest
import soundfile
from browser_kit import SLOW_LINE, browser, command, expect, go, press, view  # noqa: F401
from kit import put, report, utf

import tierwork

pytestmark = pytest.mark.full


@pytest.fixture
def opened(view, talk, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))

    def opened(delay=0):
        page = view(*command(talk, "--edit", "--in-place"), delay=delay)
        go(page, "#/timeline?recording=news")
        expect(page.get_by_label("Line", exact=True)).to_be_focused()
        return page, page.get_by_label("Line", exact=True)

    return opened


def enter(page, text, key="Enter"):
    page.keyboard.type(text)
    press(page, key)


def said(talk):
    lines = tierwork.open(talk).transcribe(in_place=True).timeline("news").lines
    return [(line.speaker, round(line.start, 1), round(line.end, 1), line.text) for line in lines if line.text]


def test_an_interview_is_typed_over_a_slow_line_and_a_restart(opened, talk):
    samples, rate = soundfile.read(talk / "news.wav")
    soundfile.write(talk / "news.wav", samples[:, None] * [1, 0.5], rate)
    page, box = opened(SLOW_LINE)
    expect(page.get_by_label("Channel to hear").locator("option")).to_have_count(3)
    expect(page.get_by_text(re.compile("Section|Report|PAPER_RUSTLE"))).to_have_count(0)
    enter(page, "I - I mean, at 5 p.m.")
    enter(page, "For the twen", "PageUp")
    expect(page.get_by_text("1 unfinished")).to_be_visible()
    press(page, "Control+o")
    enter(page, "101")
    expect(page.get_by_text("overlaps 101")).to_be_visible()

    page.server.restart()
    enter(page, "mhm", "Control+s")
    expect(page.get_by_text("2 of 4 lines")).to_be_visible()
    page.keyboard.type(" oops")
    page.get_by_label("Undo").click()
    expect(box).to_have_value("mhm")
    wave = page.get_by_label("Waveform").bounding_box()
    lane = wave["y"] + wave["height"] - 33
    page.mouse.move(wave["width"] * 6.4 / 20 - 2, lane)
    page.mouse.down()
    page.mouse.move(wave["width"] * 4 / 20, lane, steps=3)
    with page.expect_response(re.compile("step=stretch")):
        page.mouse.up()
    assert said(talk) == [("101", 2.2, 4, "mhm"), ("sp1_news", 2.2, 6.4, "I - I mean, at 5 p.m.")]
    expect(page.get_by_text("For the twen")).to_be_visible()
    expect(page.locator(".notice")).to_have_count(0)
    page.errors[:] = [error for error in page.errors if "ERR_" not in str(error)]  # Sound that the kill cut off.


def test_typing_outlasts_a_reload_and_a_line_waits_for_the_server(opened, talk):
    page, box = opened()
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/api/timeline?*step=write*", lambda route: route.abort())
    enter(page, "one")
    expect(page.get_by_text("1 not saved")).to_be_visible()
    page.unroute("**/api/timeline?*step=write*")
    expect(page.get_by_text("1 of 3 lines")).to_be_visible()
    for keys, text, kept in [((), "alpha", "alpha"), (("PageUp", "End"), " more", "one more")]:
        press(page, *keys)
        with page.expect_response(lambda got, kept=kept: "step=keep" in got.url and kept in got.request.post_data):
            page.keyboard.type(text)
        page.reload()
        expect(box).to_have_value(kept)
    assert [text for *_, text in said(talk)] == ["one"]
    page.errors[:] = [error for error in page.errors if "ERR_" not in str(error) and "not answer" not in str(error)]


def test_time_marks_are_taken_back_and_the_recording_is_garbage(opened, talk):
    page, _ = opened()
    enter(page, "noise")
    expect(page.get_by_text("1 of 3 lines")).to_be_visible()
    press(page, "Control+z")
    expect(page.get_by_text("0 of 3 lines")).to_be_visible()
    assert not (talk / "news.TextGrid").exists()
    press(page, "Control+g")
    enter(page, "2 radios at once")
    expect(page).to_have_url(re.compile("#/transcribe"))
    assert tierwork.open(talk).transcribe(in_place=True).turn("news").reason == "2 radios at once"


def test_a_utf_file_gets_sections_and_a_changed_line_is_handed_back(opened, talk):
    path = utf(talk / "news.utf", report(0, 20, [" Dnes", " prsi"], "A"))
    page, box = opened()
    wave = page.get_by_label("Waveform")
    wave.click(position={"x": wave.bounding_box()["width"] / 2, "y": 40})
    press(page, "Home", *["ArrowRight"] * 4, "Control+Enter")
    expect(box).to_have_value("prsi")
    press(page, "Control+e", "1")
    expect(page.locator("article > header")).to_have_count(2)
    page.get_by_label("Sex of A").first.select_option("male")
    expect(page.get_by_label("Sex of A").last.locator("[selected]")).to_have_text("male")
    press(page, "End", "Control+2", "Control+s")
    expect(page.locator(".words").last).to_have_text("prsi {breath")
    expect(page.locator(".faulty")).to_have_count(0)
    put(path, path.read_bytes().replace(b"prsi", b"snezi"))
    enter(page, " zase", "Control+s")
    expect(page.locator("q")).to_have_text(re.compile("prsi {breath +zase"))
    expect(box).to_have_value("snezi {breath")
    page.errors[:] = [error for error in page.errors if "changed elsewhere" not in str(error)]


@pytest.mark.parametrize("is_answered", [True, False])
def test_what_is_typed_while_a_step_waits_for_its_answer_is_kept_in_order(opened, talk, is_answered):
    utf(talk / "news.utf", report(0, 10, ["Dnes"], "A") + report(10, 20, ["prsi"], "A"))
    page, box = opened()
    waiting = []
    page.route("**/api/timeline?*step=speaker*", lambda route: waiting.append(route))
    with page.expect_request(re.compile("step=speaker")):
        page.get_by_label("Sex of A").first.select_option("male")
    press(page, "End", "Control+2")
    page.keyboard.type("zasex")
    press(page, "Backspace", "Enter", "Control+1")
    [route] = waiting
    route.continue_() if is_answered else route.abort()
    expect(page.locator(".words").first).to_have_text("Dnes {breath zase")
    expect(box).to_have_value("prsi %er ")
    page.errors[:] = [error for error in page.errors if "ERR_" not in str(error) and "not answer" not in str(error)]
