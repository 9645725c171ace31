"""What the queue asks of the server."""

from kit import wav

SEEN = {"seen": {"id": "US10010001"}, "transcript": "ja"}


def test_a_viewer_that_only_shows_transcribes_nothing(visit, disc):
    assert "--edit" in visit(disc).post("turn", SEEN, 400, task="transcribe")["error"]


def test_edits_from_the_signal_view_come_first(visit, disc, tmp_path):
    page = visit(disc, tmp_path / "fixes", edit=True)
    page.edit("relabel", tier=0, item=0, label="jo")
    assert "save those first" in page.post("turn", SEEN, 400, task="transcribe")["error"]


def test_the_queue_and_the_signal_view_follow_a_save(visit, tmp_path):
    wav(tmp_path / "clips/long.wav", 61)
    wav(tmp_path / "clips/short.wav")
    page = visit(tmp_path / "clips", edit=True, in_place=True, author="first")
    assert page.get("turn", task="transcribe")["long"]
    shown = page.get("turn", task="transcribe", recording="long", onward=True)
    assert page.get("recording", recording="short")["tiers"] == []
    page.post("turn", {"seen": shown["turn"], "transcript": "ja"}, task="transcribe")
    assert [label for *_, label in page.items("transcript", "short")] == ["ja"]
    assert [page.get("turn", task="validate", author=name)["waiting"] for name in ("", "second")] == [0, 1]
