"""The manual's nginx set-up, with TLS, on loopback."""

import re
import shutil
import socket
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.server.browser.acts import button, click_through_a_game, watch
from tests.server.browser.conftest import give_up
from tests.server.helpers import Site, eventually

MANUAL = Path(__file__).parents[4] / "docs" / "hosting.md"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def site(host):
    """Served with the name that the manual gives to both nginx and `faceup serve`."""
    [name] = re.findall(r"server_name (.*);", MANUAL.read_text())
    assert f"faceup serve --allow-host {name}\n" in MANUAL.read_text()
    return host(allow_host=[name])


@pytest.fixture
def proxy(site, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not (nginx and shutil.which("openssl")):
        give_up("needs nginx and openssl")
    keys = "-newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=localhost"
    subprocess.run(["openssl", "req", "-x509", *keys.split()], cwd=tmp_path, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    [server] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    ours = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/cards": str(tmp_path),
        "127.0.0.1:8013": urlsplit(site.url).netloc,
    }
    for theirs, here in ours.items():
        assert theirs in server
        server = server.replace(theirs, here)
    folders = "".join(f"{kind}_temp_path {tmp_path / kind};" for kind in TEMPORARY)
    (config := tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path / 'pid'}; error_log stderr; events {{}}"
        f"http {{ access_log off; {folders} {server} }}"
    )

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([nginx, "-e", "stderr", "-p", tmp_path, "-c", config]) as process:
        try:
            eventually(listening)
            with closing(Site(f"https://127.0.0.1:{port}")) as proxied:
                yield proxied
        finally:
            process.terminate()


def test_only_the_allowed_name_gets_through_nginx(proxy):
    for name, status in (("cards.example.com", 201), ("other.example.com", 403)):
        headers = {"host": name, "origin": f"https://{name}"}  # the request goes to loopback
        assert proxy.http.post("/tables", json={}, headers=headers).status_code == status


def test_two_friends_play_a_game_through_nginx(site, proxy, browse):
    docs = browse(proxy, "/docs/")
    assert docs.url == f"{proxy.url}/docs"

    ann = browse(proxy)
    button(ann, "Open a table").click()
    button(ann, "Open the table").click()
    watcher = watch(site, ann)
    bob = browse(proxy, ann.get_by_label("Send them this link").input_value())
    button(bob, "Take a seat").click()
    winner = click_through_a_game(watcher, {0: ann, 1: bob})["winner"]
    expect((ann, bob)[winner].locator(".result h2")).to_have_text("You win!")


def test_a_phone_plays_a_game_by_touch_through_nginx(site, proxy, tab):
    tab.goto(proxy.url)
    tab.tap("#patience [value=quicky]")
    tab.tap("#patience .primary")
    tab.wait_for(".pool")
    watcher = site.visit(tab.evaluate("location.pathname").split("/")[-1])
    while watcher.view["phase"] == "playing":
        state = watcher.view["state"]
        tab.wait_for(f'#room[data-state="{state}"]')
        if watcher.view["board"]["pool"]:
            tab.tap(".pool")
        else:
            tab.tap("button", "Stop and score")
            tab.tap("#confirm .primary")
        watcher.until(lambda view, state=state: view["state"] > state)
    tab.wait_for(".result", "The score is −1.")
