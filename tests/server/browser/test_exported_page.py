"""The exported opponent in Chromium, from a static file server."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import onnx
import pytest
from playwright.sync_api import expect

from faceup.agents import load_opponent
from faceup.agents.exporting import export_js, find_exported
from faceup.games import from_position
from tests.games.sample_positions import EXAMPLE
from tests.javascript.node import ONNX_RUNTIME, require_onnx_runtime
from tests.javascript.test_onnx import recurrent

WORKER = """
import { loadOpponent } from "./index.js";
onmessage = async ({ data }) => {
  const file = await fetch("opponent.safetensors");
  postMessage(loadOpponent(await file.arrayBuffer()).choose(data));
};"""


SAME_DEALS_AND_NO_PAUSES = """
window.randomState = 20261;
Math.random = () => (randomState = (randomState * 48271) % 2147483647) / 2147483647;
const later = setTimeout;
setTimeout = (job) => later(job);"""


class ScriptsAsText(SimpleHTTPRequestHandler):
    """As on a Windows whose registry calls them that."""

    def guess_type(self, path):
        return "text/html" if path.endswith(".html") else "text/plain"


@contextmanager
def served(folder, kind=SimpleHTTPRequestHandler):
    handler = partial(kind, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.fixture(scope="module")
def static_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ai")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("faceup.agents.vectors.MOST_GAMES", 1)
        export_js(find_exported("expert", None, {}), folder)
    (folder / "worker.js").write_text(WORKER)
    with served(folder) as site:
        yield site


def play_out(page):
    """Make the first move on offer until the game ends, and return the log, oldest first."""
    first = page.locator("#moves button").first
    while first.text_content() != "Play again":
        first.click()
    expect(page.get_by_role("status")).to_contain_text("Game over")
    return page.locator("#log li").all_text_contents()[::-1]


def test_the_demo_page_plays_to_the_end(browse, static_site):
    page = browse(static_site)
    page.add_init_script(SAME_DEALS_AND_NO_PAUSES)
    page.reload()
    expect(page.locator("#table b")).to_have_count(16)
    page.get_by_role("button", name="Hint").click()
    expect(page.get_by_role("status")).to_contain_text("Try ")
    expect(page.locator("#goal")).to_contain_text("To win, be the last player able to move")
    page.locator("#moves button").first.dblclick(delay=50)
    expect(page.locator("#log li")).to_have_count(1)
    assert play_out(page).count("AI 1: end") >= 3


def test_the_demo_page_follows_the_exports_house_rules(browse, tmp_path, monkeypatch):
    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 1)
    rules = {"winner": "points", "table_size": 25, "bust": -900}
    export_js(find_exported("level:3", None, rules), tmp_path)
    with served(tmp_path) as site:
        page = browse(site, phone=True)
        expect(page.locator("#goal")).to_contain_text("most points when no move is left. At −900")
        rows = page.locator("#table b").evaluate_all("cards => cards.map(card => card.offsetTop)")
        assert (len(rows), len(set(rows))) == (25, 5)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("agent", ["level:1", "mine.onnx"])
def test_the_demo_page_plays_from_a_server_that_calls_scripts_text(
    browse, tmp_path, monkeypatch, agent
):
    require_onnx_runtime()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 1)
    onnx.save(recurrent(), "mine.onnx")
    export_js(find_exported(agent, None, {}), folder := tmp_path / "ai")
    (folder / "node_modules").symlink_to(ONNX_RUNTIME.parent)
    with served(tmp_path, ScriptsAsText) as site:
        page = browse(site, "/ai/")
        page.add_init_script(SAME_DEALS_AND_NO_PAUSES)
        page.reload()
        expect(page.get_by_role("status")).to_have_text("You to move.")
        first = page.locator("#moves button").first
        while "AI 1: end" not in page.locator("#log li").all_text_contents():
            first.click()


def test_a_worker_and_an_allowed_server_give_a_page_the_experts_move(chromium, static_site, host):
    api, best = host(allow_origin=[static_site.url]), load_opponent("expert").choose
    with chromium.new_page() as page:
        page.goto(static_site.url)
        answers = page.evaluate(
            """async ([api, position]) => {
              const worker = new Worker("worker.js", { type: "module" });
              worker.postMessage(position);
              const moved = new Promise((done, fail) => {
                [worker.onmessage, worker.onerror] = [({ data }) => done(data), fail];
              });
              const post = (route, body) => fetch(`${api}/api/v1/${route}`, {
                method: "POST",
                headers: { "content-type": "application/json" },
                body: JSON.stringify(body),
              }).then((response) => response.json(), () => "blocked");
              return [await moved, await post("move", { position }), await post("tables", {})];
            }""",
            [api.url, EXAMPLE],
        )
    move = best(from_position(EXAMPLE))
    assert answers == [move, {"move": move}, "blocked"]
