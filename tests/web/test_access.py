"""Only whoever has the token gets data from a server."""

import os
import re
import stat
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

pytest.importorskip("fastapi")
from fastapi.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from tierwork.web import server
from tierwork.web.access import TokenRequired, token_for
from tierwork.web.routes import viewer_app

TOKEN = "5" * 48


@pytest.fixture
def app(visit, disc):
    return viewer_app(visit(disc).viewer)


def client_of(app, port=8450, token=TOKEN):
    return TestClient(TokenRequired(app, token), f"http://127.0.0.1:{port}")


def test_every_address_with_data_needs_the_token(app):
    client = client_of(app)
    routes = [(method, path) for path, methods in app.openapi()["paths"].items() for method in methods if path != "/"]
    assert len(routes) > 20
    for params in ({}, {"token": "6" * 48}, {"token": "ü"}):
        assert {client.request(method, path, params=params).status_code for method, path in routes} == {403}
    with pytest.raises(WebSocketDisconnect) as refusal, client.websocket_connect("ws://127.0.0.1:8450/api/corpus"):
        pass
    assert refusal.value.status_code == 403


def test_the_page_asks_for_the_token_which_then_sets_a_cookie(app):
    client = client_of(app)
    asking = client.get("/")
    assert (asking.status_code, "needs its token" in asking.text, TOKEN in asking.text) == (200, True, False)
    assert client.get("/", headers={"Host": "elsewhere.invalid"}).status_code == 403
    opened = client.get("/", params={"token": TOKEN})
    assert ("viewer/main.js" in opened.text, opened.headers["referrer-policy"]) == (True, "strict-origin")
    assert client.get("/api/corpus").json()["recordings"] == 2
    assert "needs its token" in client.get("/", params={"token": "wrong"}).text


def test_a_cookie_holds_for_one_port_and_one_run(app):
    first, second, restarted = client_of(app), client_of(app, 8451, "6" * 48), client_of(app)
    first.get("/", params={"token": TOKEN})
    second.cookies = first.cookies
    second.get("/", params={"token": "6" * 48})
    first.cookies = restarted.cookies = second.cookies
    assert [client.get("/api/corpus").status_code for client in (first, second, restarted)] == [200, 200, 403]


def test_a_token_is_for_one_user_one_subject_and_one_port(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "mine"))
    tokens = [token_for("a", 1), token_for("a", 2), token_for("b", 1)]
    assert token_for("a", 1) == tokens[0]
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "theirs"))
    tokens.append(token_for("a", 1))
    (tmp_path / "file").touch()
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path / "file/cache"))
    assert len({*tokens, token_for("a", 1), token_for("a", 1)}) == 6


def test_the_browser_gets_a_private_file_in_place_of_the_token(monkeypatch):
    printed, opened = [], []

    def run(self, sockets):
        page = Path(url2pathname(urlsplit(opened[0]).path))
        assert printed[0] in page.read_text()
        assert os.name == "nt" or stat.S_IMODE(page.parent.stat().st_mode) == 0o700
        opened.append(page)

    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(server.webbrowser, "open", opened.append)
    monkeypatch.setattr(server.Thread, "start", server.Thread.run)
    monkeypatch.setattr(server.uvicorn.Server, "run", run)
    server.serve(None, port=0, browser=True, ready=printed.append)
    token = re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=([0-9a-f]{48})", printed[0])[1]
    assert token not in opened[0]
    assert not opened[1].exists()
