"""The token, as a browser meets it."""

import pytest
from browser_kit import browser, command, expect, go, view  # noqa: F401

pytestmark = pytest.mark.full


def test_a_link_asks_for_the_token_and_a_tab_outlasts_a_restart(view, browser, disc, tmp_path):  # noqa: F811
    page = view(*command(disc))
    address = page.server.address
    home = address.partition("?")[0]
    assert page.url == home

    with browser.new_page() as other:
        other.goto(f"{home}#/recordings")
        for typed, answer in (("1234", "That is not this server's token."), (address, "US10020001")):
            other.get_by_label("Token").fill(typed)
            other.keyboard.press("Enter")
            expect(other.get_by_text(answer)).to_be_visible()

    with browser.new_page() as launched:
        (tmp_path / "open.html").write_text(f'<meta http-equiv="refresh" content="0;url={address}#/recordings">')
        launched.goto((tmp_path / "open.html").as_uri())
        expect(launched.get_by_text("US10020001")).to_be_visible()

        page.server.restart()
        launched.reload()
        expect(launched.get_by_text("US10020001")).to_be_visible()

    sent = []
    page.on("request", lambda request: sent.append(request))
    go(page, "#/recordings")
    expect(page.get_by_text("US10020001")).to_be_visible()
    assert address[-48:] not in repr([(request.url, request.all_headers()) for request in sent])
