"""Several whole games on an export's demo page."""

import onnx
from playwright.sync_api import expect

from faceup.agents.exporting import export_js, find_exported
from tests.javascript.node import ONNX_RUNTIME, require_onnx_runtime
from tests.javascript.test_onnx import recurrent
from tests.server.browser.test_exported_page import SAME_DEALS_AND_NO_PAUSES, play_out, served


def test_the_player_chooses_a_level_which_lasts_from_game_to_game(browse, tmp_path):
    export_js(find_exported("expert", None, {}), tmp_path)
    with served(tmp_path) as site:
        page, logs = browse(site), []
        page.add_init_script(SAME_DEALS_AND_NO_PAUSES)
        level = page.get_by_label("Level")
        for chosen in ("expert", "1"):
            page.reload()
            expect(level).to_have_value("expert")
            level.select_option(chosen)
            page.evaluate("randomState = 1")  # the same cards for both
            logs.append(play_out(page))
        page.get_by_role("button", name="Play again").click()
        expect(page.locator("#log li")).to_have_count(0)
        expect(level).to_have_value("1")
        assert logs[0] != logs[1]


def test_an_onnx_models_page_asks_for_its_runtime_and_then_plays(browse, tmp_path, monkeypatch):
    require_onnx_runtime()
    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 1)
    onnx.save(recurrent(), tmp_path / "mine.onnx")
    export_js(find_exported(str(tmp_path / "mine.onnx"), None, {}), folder := tmp_path / "ai")
    with served(folder) as site:
        page = browse(site)
        expect(page.get_by_role("status")).to_contain_text("npm install onnxruntime-web")
        (folder / "node_modules").symlink_to(ONNX_RUNTIME.parent)
        page.add_init_script(SAME_DEALS_AND_NO_PAUSES)
        page.reload()
        assert play_out(page).count("AI 1: end") >= 2
        page.get_by_role("button", name="Play again").click()
        assert play_out(page).count("AI 1: end") >= 2
        expect(page.get_by_label("Level")).to_be_hidden()
