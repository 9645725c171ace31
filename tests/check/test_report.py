import re
import shutil

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import grid, put, wav

import tierwork
from tierwork.check.report.plots import histogram

LABEL = "</title><script>alert(1)</script>\x07"
NAME = "<img src=x onerror=alert(1)>\"'&"


def reported(corpus, tmp_path, **options):
    result = tierwork.open(corpus).check(report=tmp_path / "report.html", overwrite=True, **options)
    return result, lxml.html.fromstring((tmp_path / "report.html").read_bytes())


def rows(page, id):
    return {
        row[0].text_content(): [cell.text_content() for cell in row[1:]] for row in page.xpath(f"//*[@id='{id}']//tr")
    }


def test_it_has_the_findings_and_figures_and_needs_nothing_else(miniatures, tmp_path):
    corpus = shutil.copytree(miniatures["taxi"], tmp_path / "taxi")
    audio = corpus / "data/SES0011/0011DP03.pcm"
    put(audio, audio.read_bytes()[:-3000])
    result, page = reported(corpus, tmp_path, sample=3)
    text = page.text_content()
    assert "Not passed1 error" in text
    assert all(finding.message in text for finding in result.findings)
    assert "data/SES0011/0011DP03.pcm" in text
    assert str(tmp_path) not in lxml.html.tostring(page, encoding=str)
    assert rows(page, "figures")["usable turns"] == ["645", "15", "below"]
    assert rows(page, "criteria")["Signals"][0] == "errors"
    assert rows(page, "recordings")[".al"] == ["8,000 Hz", "22"]
    assert len(page.xpath("//*[@id='sample']//tbody/tr")) == 3
    assert page.xpath("//*[@class='strip']/i[@class='error']/@title") == ["0011DP03: error"]
    assert {link for _, _, link, _ in page.iterlinks()} <= {f"#{id}" for id in page.xpath("//@id")}


def test_what_was_not_checked_is_not_called_ok(miniatures, tmp_path):
    waivers = put(tmp_path / "w.toml", 'version = 1\n[[waivers]]\ncode = "FIG001"\nreason = "A miniature."\n')
    _, page = reported(miniatures["cslu-stories"], tmp_path, select="TIM,VOC,FIG", waivers=waivers)
    results = {area: cells[0] for area, cells in rows(page, "criteria").items()}
    assert [results[area] for area in ("Signals", "Times and links", "Lexica", "The manual's figures")] == [
        "not checked",
        "OK",
        "nothing to check",
        "OK, with waivers",
    ]
    assert "A miniature." in page.get_element_by_id("known").text_content()
    assert "rules were off" in page.find_class("verdict")[0].text_content()


def test_speakers_names_are_withheld(tmp_path):
    wav(tmp_path / "corpus/s1/a.wav")
    speakers = put(tmp_path / "speakers.csv", "id,sex,name\ns1,f,Erika Mustermann\n")
    tierwork.open(tmp_path / "corpus", speakers=speakers).check(report=tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8")
    assert "1 female" in text
    assert "Mustermann" not in text


def test_labels_and_names_stay_text(tmp_path):
    corpus, items = tmp_path / NAME, [(0, 0.6, LABEL), (0.5, 1, NAME)]
    wav(corpus / NAME / f"{NAME}.wav")
    grid(corpus / NAME / f"{NAME}.TextGrid", {"words": items, "phones": items, NAME: items})
    _, page = reported(corpus, tmp_path, sample=1)
    assert page.xpath("//script | //img | //@onerror") == []
    assert page.find(".//h1").text == NAME
    assert "\x07" not in page.text_content()


def test_a_corpus_without_audio_or_labels(tmp_path, run):
    put(tmp_path / "corpus/a.wav", b"")
    run("check", "corpus", "--report", "r.html", status=1)
    assert "FILE001" in (tmp_path / "r.html").read_text("utf-8")
    assert "--overwrite" in run("check", "corpus", "--report", "r.html", status=2).err
    assert "inside the corpus" in run("check", "corpus", "--report", "corpus/r.html", status=2).err


@given(st.lists(st.floats(-1e5, 1e5), min_size=1, max_size=80), st.sampled_from([0.1, 0.5, 1]))
def test_a_histogram_holds_every_value_within_its_frame(values, least):
    bars = lxml.html.fromstring(histogram("Title", values, "s", "all", least=least)).xpath("//rect")
    assert sum(int(re.search(r": (\d+)$", bar.text_content())[1]) for bar in bars) == len(values)
    for bar in bars:
        x, y, width = (float(bar.get(name)) for name in ("x", "y", "width"))
        assert 39 <= x < x + width <= 407
        assert y >= 17.9


@pytest.mark.full
@pytest.mark.parametrize("layout", ["bits-us", "voa-czech"])
def test_it_fits_a_telephone_and_a_sheet_of_paper(miniatures, tmp_path, layout):
    sync_api = pytest.importorskip("playwright.sync_api")
    reported(miniatures[layout], tmp_path, sample=5)
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        for media, width in (("screen", 380), ("print", 670)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
