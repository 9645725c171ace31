"""What the viewer shows and plays, and whom it answers."""

import io
import socket
import wave

import numpy as np
import pytest
import soundfile
from kit import JA_NEIN, bits, grid, put, ramp, wav

import tierwork

ONE = {"recording": "US10010001"}


def test_the_overview_counts_what_is_there(visit, disc):
    page = visit(disc)
    survey = page.get("survey")
    assert (page.get("corpus")["recordings"], survey["seconds"]) == (2, 2.0)
    assert survey["tiers"][0] == {"name": "SAP", "items": 14, "labels": 5}
    assert {"label": "<p:>", "count": 4, "query": "SAP == '<p:>'"} in page.get("labels", tier="SAP")
    assert survey["examples"]
    for example in survey["examples"]:
        assert page.get("search", query=example["query"])["total"] == example["hits"] > 0


def test_recordings_are_sorted_filtered_and_paged(visit, tmp_path):
    for name, seconds in {"anna/a": 0.3, "anna/b": 0.1, "annabel/c": 0.2}.items():
        wav(tmp_path / f"{name}.wav", seconds)
    page = visit(tmp_path)

    def ids(**params):
        return [row["id"] for row in page.get("recordings", **params)["rows"]]

    assert ids(sort="seconds", descending=True) == ["anna/a", "annabel/c", "anna/b"]
    assert ids(filter="speaker=Anna") == ["anna/a", "anna/b"]
    assert ids(filter="BEL") == ids(first=2, size=5) == ["annabel/c"]
    assert [page.get("recording", recording="anna/b")[way] for way in ("previous", "next")] == ["anna/a", "annabel/c"]


def test_a_stretch_of_a_channel_plays_to_the_sample(visit, disc):
    with wave.open(io.BytesIO(visit(disc).get("audio", **ONE, channel=2, start=0.1, end=0.125))) as file:
        assert (file.getframerate(), file.readframes(9999)) == (8000, ramp(200, 2800).tobytes())


def test_zooming_ends_at_single_samples(visit, disc):
    page = visit(disc)
    close = page.get("wave", **ONE, start=0.5, end=0.501, columns=100)
    assert np.rint(np.array(close["samples"]) * 32768).tolist() == list(range(4000, 4008))
    assert len(page.get("wave", **ONE, start=0, end=1, columns=100)["outline"]) == 200


def test_what_is_sent_does_not_grow_with_the_file(visit, tmp_path):
    wav(tmp_path / "long.wav", 300)
    grid(tmp_path / "long.TextGrid", {"phones": [(n / 10, (n + 1) / 10, "a") for n in range(3000)]}, 300)
    page, whole = visit(tmp_path), {"recording": "long", "start": 0, "end": 300}
    assert len(page.get("wave", **whole, columns=500)["outline"]) == 1000
    assert sum(page.get("tiers", **whole)["tiers"][0]["density"]) == 3000
    assert "at most 60 seconds" in page.get("audio", 400, **whole)["error"]


def test_an_item_comes_with_its_links_and_its_ipa(visit, disc):
    page = visit(disc)
    names = [tier["name"] for tier in page.get("recording", **ONE)["tiers"]]
    word = page.get("item", **ONE, tier=names.index("ORT"), time=0.5)
    assert (word["label"], word["start"], word["end"]) == ("nein", 0.4, 0.8)
    assert word["linked"][names.index("SAP")] == [[3, 5]]
    assert page.get("item", **ONE, tier=names.index("SAP"), n=2)["ipa"] == "aː"


def test_only_items_that_overlap_share_their_lane(visit, tmp_path):
    put(tmp_path / "talk.srt", "".join(f"1\n00:00:0{a},000 --> 00:00:0{b},000\nx\n\n" for a, b in ["02", "13", "45"]))
    items = visit(tmp_path).get("tiers", recording="talk", start=0, end=9)["tiers"][0]["items"]
    assert [(item.get("row"), item.get("rows")) for item in items] == [(0, 2), (1, 2), (None, None)]


def test_a_damaged_recording_shows_what_can_be_read(visit, disc):
    headset = disc / "DATA/US10010001_0.wav"
    put(headset, headset.read_bytes()[:8044])
    put(disc / "DATA/US10010001_1.wav", "no sound")
    page = visit(disc)
    sheet = page.get("recording", **ONE)
    assert ["missing" in channel for channel in sheet["channels"]] == [False, True, False]
    assert any(finding["path"] == str(headset) for finding in sheet["findings"])
    assert page.get("wave", **ONE, start=0, end=1, columns=10)["end"] == 0.5
    assert len(page.items("SAP")) == 7


def test_a_finding_opens_at_its_item(visit, disc):
    bits(disc, body=JA_NEIN.replace("SAP: 4000 1599 1 aI", "SAP: 4000 1999 1 aI"))
    page = visit(disc, checked=True)
    row = next(row for row in page.get("findings")["rows"] if row["recording"] and "overlap" in row["message"])
    place = page.get("findings/place", id=row["id"])
    assert page.get("item", **ONE, tier=place["tier"], n=place["item"])["label"] in ("aI", "n")
    assert next(kind for kind in page.get("findings/kinds") if kind["code"] == row["code"])["explanation"]


def test_the_finding_of_a_gap_opens_at_the_gap(visit, disc):
    bits(disc, body=JA_NEIN.replace("SAP: 4000 1599 1 aI", "SAP: 4000 799 1 aI"))
    page = visit(disc, checked=True)
    (row,) = page.get("findings", code="TIM004")["rows"]
    place = page.get("findings/place", id=row["id"])
    assert (place["start"], place["end"], place["tier"], "item" in place) == (0.6, 0.7, 2, False)
    bits(disc, body=JA_NEIN)
    assert "no longer" in visit(disc, checked=True).get("findings/place", 400, id=row["id"])["error"]


def test_a_finding_names_the_channel_that_it_is_about(visit, disc, tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.05, (8000, 2))
    samples[4000:4800, 1] = 1
    soundfile.write(disc / "DATA/US10010001_2.wav", samples[:, 1], 8000)
    (tmp_path / "calls").mkdir()
    soundfile.write(tmp_path / "calls/call.wav", samples, 8000)
    for folder, channel in [(disc, 2), (tmp_path / "calls", 1)]:
        page = visit(folder, checked=True)
        (row,) = [row for row in page.get("findings", code="SIG003")["rows"] if row["start"] == 0.5]
        assert page.get("findings/place", id=row["id"])["finding"]["channel"] == channel


def test_a_reload_lists_the_recordings_that_came_and_went_and_keeps_the_edits(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    for name in "bc":
        grid(tmp_path / f"own/{name}.TextGrid", {"words": [(0, 1, "old")]})
    page = visit(tmp_path / "own", edit=True, in_place=True)
    page.edit("relabel", "b", tier=0, item=0, label="new")
    grid(tmp_path / "own/a.TextGrid", {"words": [(0, 1, "added")]})
    (tmp_path / "own/c.TextGrid").unlink()
    assert page.get("corpus")["unsaved"] == ["b"]
    assert [(row["id"], row["text"]) for row in page.ready("survey").get("recordings")["rows"]] == [
        ("a", "added"),
        ("b", "old"),
    ]
    assert page.post("save")["saved"] == ["b"]
    assert [row["label"] for row in page.get("hits", query="words =~ '.*'")["rows"]] == ["added", "new"]


def test_an_interview_s_speakers_are_listed_instead_of_its_folder(visit, tmp_path):
    for folder in ("monday", "tuesday"):
        tiers = {"Ann - words": [(0, 0.5, "who")], "Bo - words": [(0.5, 1, "me")]}
        grid(tmp_path / f"talks/{folder}/talk.TextGrid", tiers)
    page = visit(tmp_path / "talks")
    everyone = list(tierwork.open(tmp_path / "talks").speakers)
    assert [speaker["id"] for speaker in page.get("survey")["speakers"]] == everyone
    assert [row["speaker"] for row in page.get("recordings")["rows"]] == ["Ann, Bo", "Ann, Bo"]


def test_the_overview_and_the_findings_follow_a_save(visit, disc):
    def known():
        labels = {row["label"] for row in page.get("labels", tier="SAP")}
        return "ZZ" in labels, page.get("findings", code="LAB001")["total"], page.get("recordings")["total"]

    page = visit(disc, checked=True, edit=True, in_place=True)
    assert page.get("renewal") == {}
    draft = page.viewer.corpus.edit("US10010001", in_place=True)
    draft.relabel("SAP", 2, "ZZ")
    draft.save()
    assert page.get("renewal") == {"pending": True}
    page.viewer._latest.results["findings"].result(60)
    assert known() == (False, 0, 2)  # A list that is being looked at stays as it is.
    assert page.get("renewal") == {}
    assert known() == (True, 1, 2)


def test_a_broadcast_reads_as_stories_and_a_session_as_a_dialogue(visit, miniatures):
    parts = visit(miniatures["voa-czech"]).get("reading", recording="voa_cze_19990315")["parts"]
    assert [part["heading"] for part in parts if part["turns"]] == ["Story 1", "Story 2", "Story 3"]
    assert [turn["speaker"] for turn in parts[1]["turns"]] == ["Hlasatelka A", "sp1_0315"]
    turns = visit(miniatures["taxi"]).get("reading", recording="0011CL02")["parts"][0]["turns"]
    assert [turn["speaker"] for turn in turns] == ["PD", "DP", "CL", "DP", "CL", "DP", "HP"]
    assert turns[3]["translation"] == "certainly how many people are coming"


def test_another_program_s_change_is_shown(visit, disc):
    page = visit(disc)
    assert page.items("ORT")[0][2] == "ja"
    bits(disc, body=JA_NEIN.replace("0 ja", "0 jawohl"))
    assert page.items("ORT")[0][2] == "jawohl"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "elsewhere.invalid"}, 403),
        ({"Host": "localhost.elsewhere.invalid"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_only_its_own_pages_are_answered(visit, disc, headers, status):
    client = visit(disc).client
    assert client.get("/api/corpus", headers=headers).status_code == status
    assert client.post("/api/save", headers=headers).status_code == status


def test_bad_requests_get_a_reason(visit, disc):
    page = visit(disc)
    beside = wav(disc.parent / "beside.wav")
    for id in (beside, "../beside"):
        assert "there is no recording" in page.get("audio", 400, recording=id, start=0, end=1)["error"]
    for start, end in [("nan", 1), (-1, 1), (0.5, 0.5), (0, "inf")]:
        assert page.get("pitch", 400, **ONE, start=start, end=end)["error"]
    assert "no tier number 9" in page.get("item", 400, **ONE, tier=9, n=0)["error"]
    assert "not the id of a hit" in page.get("hit", 400, id="US1:phones")["error"]


def test_the_command_refuses_what_it_cannot_do(run, disc):
    pytest.importorskip("fastapi")
    assert "--overlay DIR" in run("view", disc, "--edit", status=2).err
    assert "needs --edit" in run("view", disc, "--in-place", status=2).err
    assert "inside the corpus" in run("view", disc, "--review", disc / "review.json", status=2).err


def test_a_port_in_use_is_named():
    pytest.importorskip("fastapi")
    from tierwork.web.server import serve

    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(tierwork.UsageError, match="--port"):
        serve(None, port=taken.getsockname()[1], browser=False, ready=print)
