import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.helpers import WAIT

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def chromium():
    """Not for the whole session: while Playwright runs, its thread can start no event loop."""
    with sync_playwright() as playwright:
        found = [*map(shutil.which, NAMES), playwright.chromium.executable_path]
        path = next((path for path in found if path and Path(path).exists()), None)
        if path is None:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up("the browser tests need Chromium: run `playwright install chromium`")
        expect.set_options(timeout=1000 * WAIT)
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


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
