"""What the timeline asks of the server."""

from kit import wav


def test_a_step_that_cannot_be_saved_is_taken_back(visit, tmp_path):
    wav(tmp_path / "clips/a.wav", 3)
    page = visit(tmp_path / "clips", edit=True, in_place=True)
    address = {"recording": "a", "revision": page.get("timeline", recording="a")["revision"], "step": "write"}
    assert "cannot hold" in page.post("timeline", {"text": "ano 😀"}, 400, **address)["error"]
    assert page.get("timeline", recording="a")["lines"][0]["text"] == ""
    assert page.post("timeline", {"text": "ano"}, **address)["lines"][0]["text"] == "ano"
    assert page.post("timeline", {"text": "ne"}, **address)["outdated"]
