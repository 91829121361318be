"""The exported opponent in Chromium, from a static file server."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from faceup.agents import load_opponent
from faceup.agents.exporting import export_js, find_exported
from faceup.games import from_position
from tests.games.sample_positions import EXAMPLE

WORKER = """
import { loadOpponent } from "./index.js";
onmessage = async ({ data }) => {
  const file = await fetch("opponent.safetensors");
  postMessage(loadOpponent(await file.arrayBuffer()).choose(data));
};"""


@pytest.fixture(scope="module")
def static_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ai")
    export_js(find_exported("expert", None, {}), folder)
    (folder / "worker.js").write_text(WORKER)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def test_the_demo_page_plays_to_the_end(browse, static_site):
    page = browse(static_site)
    page.add_init_script("""
        let state = 20261;
        Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
        const later = setTimeout;
        setTimeout = (job) => later(job);""")
    page.reload()
    expect(page.locator("#table b")).to_have_count(16)
    page.get_by_role("button", name="Hint").click()
    expect(page.get_by_role("status")).to_contain_text("Try ")
    expect(page.locator("#goal")).to_contain_text("To win, be the last player able to move")
    first = page.locator("#moves button").first
    first.dblclick(delay=50)
    expect(page.locator("#log li")).to_have_count(1)
    while first.text_content() != "Play again":
        first.click()
    expect(page.get_by_role("status")).to_contain_text("Game over")
    assert page.get_by_text("AI 1: end").count() >= 3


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
