import os
import shutil
import socket
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.browser.tabs import ChromiumTab, FirefoxTab, running_firefox
from tests.server.helpers import WAIT, store_table

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def give_up(why):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)


@pytest.fixture(scope="package")
def chromium():
    """Not for the whole session: while Playwright runs, its thread can start no event loop."""
    with sync_playwright() as playwright:
        found = [*map(shutil.which, NAMES), playwright.chromium.executable_path]
        path = next((path for path in found if path and Path(path).exists()), None)
        if path is None:
            give_up("the browser tests need Chromium: run `playwright install chromium`")
        expect.set_options(timeout=1000 * WAIT)
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def firefox(tmp_path_factory):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        give_up("these tests need Firefox: install firefox-esr")
    with running_firefox(path, tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """A phone's `Tab` in each browser. A script's error fails the test."""
    kind = {"chromium": ChromiumTab, "firefox": FirefoxTab}[request.param]
    with closing(kind(request.getfixturevalue(request.param))) as opened:
        yield opened
        assert not opened.errors


@pytest.fixture
def browse(chromium):
    """Open a page in a browser of its own. A script's error or a foreign request fails the test."""
    contexts, faults = [], []

    def open_page(site, path="/", *, token=None, phone=False, motion=False):
        options = PHONE if phone else {"viewport": {"width": 1120, "height": 700}}
        reduced = "no-preference" if motion else "reduce"
        options = options | {"reduced_motion": reduced, "ignore_https_errors": True}
        contexts.append(chromium.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(1000 * WAIT)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on("request", lambda sent: sent.url.startswith(site.url) or faults.append(sent.url))
        if token:
            seats = f'{{"{path.split("/")[-1]}": {{"token": "{token}"}}}}'
            page.add_init_script(f"localStorage['faceup.1.seats'] ??= '{seats}'")
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


class Relay:
    """A way to a server, on loopback, that can stall, go down, or go dead unnoticed."""

    def __init__(self, site):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._server = ("127.0.0.1", urlsplit(site.url).port)
        self._sockets, self._dead = [], set()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_up = True
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut_silently(self):
        self._dead.update(self._sockets)

    def go_down(self):
        """Close every connection, and each new one until `is_up` is set again."""
        self.is_up = False
        for end in self._sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.flowing.set()
        for end in (self._listener, *self._sockets):
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if not self.is_up:
                    client.close()
                    continue
                ends = client, socket.create_connection(self._server)
                self._sockets += ends
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while self.flowing.wait() and (sent := source.recv(65536)):
                self.flowing.wait()
                if source not in self._dead:
                    target.sendall(sent)
            if source not in self._dead:
                target.shutdown(socket.SHUT_WR)


@pytest.fixture
def relay():
    relays = []
    yield lambda site: relays.append(Relay(site)) or relays[-1]
    for each in relays:
        each.close()


@pytest.fixture
def sit(host, data, browse):
    """Serve a known deal at table `one`, and open it as ann."""

    def open_table(deal, seats=("ann",), phone=False, **options):
        store_table(data, "one", deal, seats, **options)
        site = host()
        page = browse(site, "/t/one", token="ann", phone=phone)
        page.locator("#room[data-state]").wait_for()
        return site, page

    return open_table


@pytest.fixture
def skip_ahead(monkeypatch):
    """Put the server's calendar forward by some seconds."""
    skipped, now = [], time.time
    monkeypatch.setattr(time, "time", lambda: now() + sum(skipped))
    return skipped.append
