"""The viewer as people use it: the command, and Chromium."""
# ruff: noqa: F811

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import soundfile
from browser_kit import SLOW_LINE, browser, command, expect, go, press, view  # noqa: F401
from kit import grid, wav
from voice_kit import speaker

import tierwork

pytestmark = pytest.mark.full
on_both_lines = pytest.mark.parametrize("delay", [0, SLOW_LINE])


def lane(page, name):
    return page.locator(".tier", has=page.get_by_title(re.compile(f"^{re.escape(name)}: "))).locator("canvas")


def at(page, tier, seconds):
    """Where a time lies on a tier, while one second is in sight."""
    box = lane(page, tier).bounding_box()
    return box["x"] + seconds * box["width"], box["y"] + 10


def phones_on_disk(folder):
    (file,) = folder.rglob("*.par")
    return [line.split()[1:] for line in file.read_text().splitlines() if line.startswith("SAP:")]


@on_both_lines
def test_a_boundary_is_fixed_by_ear(view, disc, tmp_path, delay):
    page = view(*command(disc, "--edit", "--overlay", "new/fixes"), delay=delay)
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
    page.close()
    page.server.process.kill()
    moved = [["4000", str(sample - 4001), "1", "aI"], [str(sample), str(6399 - sample), "1", "n"]]
    assert phones_on_disk(tmp_path / "new/fixes")[4:6] == moved
    assert phones_on_disk(disc / "ANNOT/SES1001")[4] == ["4000", "1599", "1", "aI"]


@on_both_lines
def test_the_keyboard_is_enough(view, disc, delay):
    page = view(*command(disc, "--edit", "--in-place"), delay=delay)
    status = page.locator(".status")
    go(page, "#/signal?hit=US10010001:phones:2")
    expect(status).to_contain_text("from0.2000to0.4000")
    press(page, "]", ".", ".", "ArrowRight", ".", "b")
    page.get_by_label("Label", exact=True).fill("a")
    expect(page.locator(".labelling .chip")).to_have_text(["a:", "aI"])
    press(page, "Tab", "Enter", "Control+s")
    expect(page.get_by_role("alert")).to_have_text("Saved US10010001")
    assert phones_on_disk(disc / "ANNOT/SES1001")[3:5] == [["3232", "399", "1", "n"], ["3632", "367", "1", "a:"]]

    press(page, "[", "Delete")
    expect(page.locator(".saving")).to_contain_text("1 recording edited")
    page.close()
    page.server.process.terminate()
    assert page.server.process.wait(30) == 1
    assert "US10010001 were not saved" in page.server.process.stderr.read()


def test_on_a_slow_line_an_edit_goes_to_the_item_that_was_clicked(view, disc):
    page = view(*command(disc, "--edit", "--in-place"), delay=SLOW_LINE)
    go(page, "#/signal?hit=US10010001:words:1")
    expect(page.locator(".stage[data-ready]")).to_be_visible()
    expect(page.locator(".status b")).to_have_text("ja")
    page.mouse.dblclick(*at(page, "ORT", 0.6))
    page.get_by_label("Label", exact=True).fill("nie")
    page.get_by_role("button", name="Save the edits").click()
    expect(page.get_by_role("alert")).to_have_text("Saved US10010001")
    for seconds, label in [(0.15, "x"), (0.6, "y")]:
        page.mouse.click(*at(page, "SAP", seconds))
        press(page, "Enter", label, "Enter")
    press(page, "Control+s")
    expect(page.locator(".status b")).to_have_text("y")
    expect(page.get_by_role("button", name="Save the edits")).to_have_text("Saved")
    saved = tierwork.open(disc).find("ORT =~ '.*'").table["label"]
    assert list(saved[:2]) == ["ja", "nie"]
    assert [phone[-1] for phone in phones_on_disk(disc / "ANNOT/SES1001")[1:5]] == ["x", "a:", "n", "y"]


def test_verdicts_and_unsaved_edits_outlast_a_restart_under_the_tab(view, disc, tmp_path):
    page = view(*command(disc, "--edit", "--in-place", "--review", "review.json"), delay=SLOW_LINE, width=800)
    page.get_by_role("link", name="n 4", exact=True).click()
    expect(page.locator(".status b")).to_have_text("n")
    press(page, "Enter", "m", "Enter", "Control+s")
    expect(page.get_by_role("alert")).to_have_text("Saved US10010001")
    press(page, "n", "n", "Enter", "N", "Enter")
    expect(page.locator(".status b")).to_have_text("N")
    page.server.restart()
    press(page, "f")
    expect(page.locator(".tally")).to_have_text("4 of 4 hits1 flagged")
    assert re.findall(r'"id": "(.*)"', (tmp_path / "review.json").read_text()) == ["US10020001:SAP:4"]
    page.get_by_role("button", name="Save the edits").click()
    expect(page.get_by_role("alert")).to_have_text("Saved US10020001")
    assert phones_on_disk(disc / "ANNOT/SES1002")[3][-1] == "N"

    for id in page.locator(".queue .row .ends > :last-child").all():
        assert id.evaluate(
            "end => end.getBoundingClientRect().right <= end.closest('.row > *').getBoundingClientRect().right"
        )
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="n 2", exact=True).click()
    expect(page.locator(".tally")).to_contain_text("of 2 hits")
    # Requests that were under way fail, and the first after the restart renews the cookie.
    page.errors[:] = [error for error in page.errors if "net::ERR_" not in error and "403" not in error]


def test_the_dialog_asks_about_a_conflict_and_about_unicode(view, tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    file = tmp_path / "own/talk.TextGrid"

    def write(*words):
        grid(file, {"words": [(n / 4, (n + 1) / 4, word) for n, word in enumerate(words)]})
        file.write_bytes(file.read_text("utf-8").encode("latin-1"))

    write("un", "café", "au", "lait")
    page = view(*command("own", "--edit", "--in-place", "--encoding", "latin-1"))
    go(page, "#/signal?hit=talk:words:1")
    expect(page.locator(".status b")).to_have_text("un")
    press(page, "Enter")
    page.get_by_label("Label", exact=True).fill("œ̃ ɛ")
    write("un", "thé", "au", "lait")
    press(page, "Enter")
    expect(page.locator(".status b")).to_have_text("œ̃ ɛ")
    write("deux", "thé", "à la", "crème")
    press(page, "Control+s")
    expect(page.locator(".side code")).to_have_text(["œ̃ ɛ", "deux"])
    page.get_by_label("Yours").check()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_label("Make this file Unicode").check()
    assert "deux" in file.read_text("latin-1")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Saved")
    assert tierwork.read(file).tiers[0].labels == ("œ̃ ɛ", "thé", "à la", "crème")


def test_a_finding_opens_on_its_channel_and_going_back_keeps_the_row(view, disc):
    samples = np.random.default_rng(0).normal(0, 0.05, 8000)
    samples[4000:4800] = 1
    soundfile.write(disc / "DATA/US10020001_2.wav", samples, 8000)
    page = view(*command(disc), delay=SLOW_LINE)
    page.get_by_role("link", name="Findings").click()
    row = page.get_by_role("option").filter(has_text="SIG003")
    row.click()
    heard = page.locator(".wave.heard b")
    expect(heard).to_have_text("room")
    press(page, "c")
    expect(heard).to_have_text("headset")
    page.get_by_text("Go there").first.click()
    expect(heard).to_have_text("room")
    page.go_back()
    expect(row).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("option").first).to_have_attribute("aria-selected", "false")


def test_keys_pressed_ahead_of_the_server_keep_their_meaning(view, disc):
    page = view(*command(disc, "--edit", "--in-place"))
    go(page, "#/search?query=phones == j")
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


def test_long_tier_names_can_be_told_apart(view, tmp_path):
    tiers = {f"sickmichael - {role}": [(0, 1, "a")] for role in ("words", "phones")}
    grid(tmp_path / "own/talk.TextGrid", tiers)
    page = view(*command("own"))
    go(page, "#/signal?recording=talk")
    expect(page.locator(".tier .name")).to_have_text(list(tiers))
    parts = page.locator(".tier .name :is(b, span)")
    assert parts.evaluate_all("parts => parts.every((part) => part.scrollWidth <= part.clientWidth)")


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
    manual = (Path(__file__).parents[2] / "docs/guides/viewer.md").read_text(encoding="utf-8")
    (tmp_path / "tierwork-demo").mkdir()
    (tmp_path / "tierwork-demo/corpora").symlink_to(miniatures["taxi"].parent)
    shown, edited = (shlex.split(line)[2:] for line in re.findall(r"^tierwork view .*", manual, re.MULTILINE))
    page = view(*command(*shown))
    go(page, "#/reading?recording=0011CL02")
    page.get_by_text("viele").click()
    expect(page.locator(".line[aria-current]")).to_have_text("gern wie viele Personen fahren mit")
    press(page, "r")
    expect(page.locator(".stage[data-ready]")).to_be_visible()
    page.go_back()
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
