from contextlib import ExitStack, closing

import pytest
from kit import bits

import tierwork


@pytest.fixture
def disc(tmp_path, monkeypatch):
    """Two recordings of BITS-US that say "ja nein", a second long at 8 kHz. The cache is beside them."""
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "cache"))
    for name in ("US10010001", "US10020001"):
        bits(tmp_path / "disc", name)
    (tmp_path / "fixes").mkdir()
    return tmp_path / "disc"


class Page:
    """Asks the viewer what its pages do, and requires the status."""

    def __init__(self, client, viewer):
        self.client, self.viewer = client, viewer

    def get(self, path, status=200, **params):
        return self._answer(self.client.get(f"/api/{path}", params=params), status)

    def post(self, path, body=None, status=200, **params):
        return self._answer(self.client.post(f"/api/{path}", params=params, json=body), status)

    def edit(self, step, recording="US10010001", status=200, **body):
        revision = self.get("recording", recording=recording)["revision"]
        if "item" in body:
            body["item"] = self.get("item", recording=recording, tier=body["tier"], n=body["item"])["id"]
        return self.post("edit", {"step": step, **body}, status, recording=recording, revision=revision)

    def items(self, tier, recording="US10010001"):
        names = [each["name"] for each in self.get("recording", recording=recording)["tiers"]]
        found = self.get("tiers", recording=recording, start=0, end=100)["tiers"][names.index(tier)]["items"]
        return [(item["left"], item["right"], item["label"]) for item in found]

    def ready(self, name):
        self.viewer._background.results[name].result(60)
        return self

    def _answer(self, response, status):
        assert response.status_code == status, response.text
        return response.json() if "json" in response.headers["content-type"] else response.content


@pytest.fixture
def visit(monkeypatch):
    """Start a viewer without a socket. Unless it is `checked`, the checker is spared."""
    pytest.importorskip("fastapi")
    from fastapi.testclient import TestClient

    from tierwork.web.routes import viewer_app
    from tierwork.web.viewer import viewer as module

    def visit(root, overlay=(), checked=False, **options):
        if not checked:
            monkeypatch.setattr(module, "check", lambda *_: module.Findings([], {}))
        viewer = stack.enter_context(closing(module.Viewer(tierwork.open(root, overlay=overlay), **options)))
        client = stack.enter_context(TestClient(viewer_app(viewer), "http://127.0.0.1:8450"))
        return Page(client, viewer).ready("findings")

    with ExitStack() as stack:
        yield visit
