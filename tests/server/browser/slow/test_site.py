"""An exported site, under a sub-path of a plain file server, in Chromium and in Firefox."""

import json
import re
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from faceup.agents.exporting import find_exported
from faceup.games import replay
from faceup.server.publishing import export_site
from tests.server.browser.acts import at_state, button, click_afresh, move
from tests.server.browser.tabs import PageError
from tests.server.helpers import eventually

GAME = "/games/my%2013/"
SHORT = {"table_size": 9, "bust": -9000}
HOSTILE = """</title><img src=x onerror="document.title=1"> $HOME & '"""
TABLE = """({
    state: document.querySelector("#room").dataset.state,
    over: !!document.querySelector(".result"),
    mine: !!document.querySelector(".my-turn"),
    cards: [...document.querySelectorAll(".place")].map((place) => place.ariaLabel.split(" ")[0]),
    open: [...document.querySelectorAll(".move[aria-disabled=false]")].map((move) => move.value),
})"""
COUNTS = {"ace": 1} | {str(rank): rank for rank in range(2, 11)}


class Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        del self.headers["If-Modified-Since"]  # two quick exports may be of the same second
        if self.server.is_up:  # or else the connection closes unanswered
            super().do_GET()

    def end_headers(self):
        self.send_header("cache-control", self.server.caching)
        super().end_headers()

    def log_message(self, *_):
        pass


class FileServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(Files, directory=root))
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.is_up, self.caching = True, "no-store"  # so that only the site keeps anything

    def publish(self, path=GAME, agent="level:3", title="Thirteen", **rules):
        folder = self.root / unquote(path).strip("/")
        export_site(find_exported(agent, None, rules), folder, title, overwrite=True)
        return folder


@pytest.fixture
def files(tmp_path):
    with FileServer(tmp_path) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def holds(tab, expression):
    """Wait until it does, on whatever page is loaded by then."""

    def check():
        with suppress(PageError):
            return tab.evaluate(expression)

    eventually(check)


def kept_for_offline(tab):
    ours = "new URL('offline.js', location).href"
    holds(tab, f"navigator.serviceWorker.controller?.scriptURL === {ours}")


def tap(tab, selector, text=""):
    """As if after a pause, however soon after the last."""
    where = tab.middle(selector, text)
    later = "{get: () => window.now, configurable: true}"
    tab.evaluate(f"void Object.defineProperty(Event.prototype, 'timeStamp', {later})")
    tab.evaluate("window.now = (window.now ?? 0) + 1000")
    tab.touch(*where)


def open_table(tab, *seats):
    tap(tab, "button", "Open a table")
    for name, number, value in [("players", 0, len(seats)), ("pace", 0, 0)] + [
        ("seat", *seat) for seat in enumerate(seats)
    ]:
        field = f"document.getElementsByName('{name}')[{number}]"
        tab.evaluate(f"{field}.value = '{value}'")
        tab.evaluate(f"{field}.dispatchEvent(new Event('change', {{bubbles: true}}))")
    tap(tab, "#new-table .primary")
    tab.wait_for("#room[data-state]")


def make_a_move(tab):
    """End the turn, or else take the smallest set, or else do what is open. False at the end."""
    holds(tab, f"{TABLE}.mine || {TABLE}.over")
    if (table := tab.evaluate(TABLE))["over"]:
        return False
    counts = {place: COUNTS[card] for place, card in enumerate(table["cards"]) if card in COUNTS}
    groups = (group for size in range(2, 10) for group in combinations(counts, size))
    if "end" in table["open"]:
        tap(tab, '.move[value="end"]')
    elif picked := next((group for group in groups if sum(map(counts.get, group)) == 13), None):
        for place in picked:
            tap(tab, f".place:nth-child({place + 1})")
        tap(tab, ".move", "Take")
    else:
        tap(tab, f'.move[value="{table["open"][0]}"]')
    holds(tab, f"{TABLE}.state !== '{table['state']}'")
    return True


def finish_the_game(tab):
    """Its record must replay to the scores on show."""
    while make_a_move(tab):
        pass
    game = replay(unquote(tab.evaluate("document.querySelector('a[download]').href").split(",")[1]))
    assert game.over
    assert game.scores == [int(score.replace("−", "-")) for score in tab.texts(".score")]
    return game


def test_whole_games_by_touch_online_and_then_offline(files, tab):
    files.publish(**SHORT)
    tab.goto(files.url + GAME)
    open_table(tab, "person", "level:3")
    assert finish_the_game(tab).rules["table_size"] == 9
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tap(tab, "button", "Review the game")
    tab.wait_for(".judgement", "Move 1,")
    kept_for_offline(tab)

    files.is_up = False
    tab.goto(f"{files.url}{GAME}index.html")
    tab.wait_for("#finished", "Player 1, level:3")
    open_table(tab, "person", "expert", "person")  # whose network has not been needed yet
    tab.wait_for(".status", "Player 1's turn")
    assert tab.texts(".aids button") == []
    assert finish_the_game(tab).players == 3
    assert "You" not in "".join(tab.texts(".result"))
    tap(tab, "button", "Rematch")
    tab.wait_for(".seat:first-child", "expert")
    tab.goto(files.url + GAME)
    tap(tab, "button", "Play solo")
    tap(tab, "button", "Hint")
    tab.wait_for(".advice", "to win")


def test_a_new_export_replaces_the_old_and_keeps_its_games(files, tab):
    files.caching = "max-age=600"  # as GitHub Pages has it
    files.publish(title="First")
    tab.goto(files.url + GAME)
    kept_for_offline(tab)
    tap(tab, "button", "Play solo")
    make_a_move(tab)
    before = tab.evaluate(TABLE)

    (app,) = files.publish(title="Second", table_size=20).glob("app-*")
    tab.goto(files.url + GAME)
    assert tab.texts(".brand") == ["Second"]
    names = json.dumps(f"faceup {files.url}{GAME} {app.name}")
    holds(tab, f"caches.keys().then((names) => names.join() === {names})")
    files.is_up = False
    tab.goto(f"{files.url}{GAME}?never-cached")
    tap(tab, "#mine a", "Resume")
    tab.wait_for("#room[data-state]")
    assert (tab.evaluate(TABLE), tab.evaluate("document.title")) == (before, "Second")


def test_sites_on_one_origin_keep_to_their_own_games_and_caches(files, tab):
    paths = "/", "/13/"  # the one's service worker sees the other's first visit
    for path in paths:
        files.publish(path, title=f"At {path}")
        tab.goto(files.url + path)
        kept_for_offline(tab)
        tap(tab, "button", "Play solo")
        tab.wait_for("#room[data-state]")
    files.is_up = False
    for path in paths:
        tab.goto(files.url + path)
        tab.wait_for("#mine")
        assert (tab.texts(".brand"), len(tab.texts("#mine li"))) == ([f"At {path}"], 1)


def test_from_disk_it_says_how_to_serve_it(files, tab):
    tab.goto((files.publish() / "index.html").as_uri())
    tab.wait_for("#from-disk", "python -m http.server")


def test_with_full_storage_it_says_so_plays_on_and_saves_once_there_is_room(files, tab):
    files.publish()
    tab.goto(files.url + GAME)
    tab.evaluate("""(() => {
        for (let size = 2 ** 23, n = 0; size >= 1; n++) {
            try { localStorage.setItem(n, "x".repeat(size)) } catch { size /= 2 }
        }
    })()""")
    tap(tab, "button", "Learn 13")
    tab.wait_for("#unsaved", "full or refused")
    tab.wait_for(".guide", "1 of")
    assert make_a_move(tab)
    tab.evaluate("localStorage.clear()")
    tap(tab, "button", "Undo")
    tab.wait_for("#caption", "practice")
    assert tab.texts("#unsaved") == []
    tab.goto(tab.evaluate("location.href"))
    tab.wait_for("#caption", "practice")


def test_with_storage_refused_a_game_is_played_by_keyboard(files, browse):
    files.publish(**SHORT)
    page = browse(files, GAME)
    refuse = "{get() { throw new DOMException('no', 'SecurityError') }}"
    page.add_init_script(f"Object.defineProperty(window, 'localStorage', {refuse})")
    page.add_init_script(f"Object.defineProperty(navigator, 'serviceWorker', {refuse})")
    page.reload()
    button(page, "Play solo").press("Enter")
    expect(page.locator("#unsaved")).to_be_visible()
    state = 0
    while not page.locator(".result").count():
        page.keyboard.press("h")
        page.locator(".move.advised").press("Enter")
        at_state(page, state := state + 1)
    with page.expect_download() as download:
        page.get_by_text("Download the record").press("Enter")
    assert len(replay(download.value.path().read_text()).history) == state


def test_two_tabs_share_a_table_and_keep_their_others_apart(files, browse):
    files.publish(agent="level:1")
    one = browse(files, GAME)
    button(one, "Play the AI").click()
    one.locator("#room[data-state]").wait_for()
    same, other = one.context.new_page(), one.context.new_page()
    same.goto(one.url)
    other.goto(GAME)
    button(other, "Play solo").click()
    for page in one, other:
        page.keyboard.press("h")
        click_afresh(page.locator(".move.advised"))
    at_state(same, 1)
    while move(same, "end").get_attribute("aria-disabled") == "true":
        same.keyboard.press("h")
        click_afresh(same.locator(".move.advised"))
    click_afresh(move(same, "end"))
    same.close()  # before the AI has moved, so the tab that is left must see to that
    expect(one.locator(".log")).to_contain_text("Turn 2")
    other.reload()
    at_state(other, 1)

    other.goto(one.url)
    click_afresh(button(one, "Leave"))
    click_afresh(one.locator("#confirm .primary"))
    expect(other.locator("#room")).to_contain_text("No game here")
    expect(one.locator("#mine li")).to_have_count(1)


def test_the_first_screen_is_small_is_the_owners_and_offers_only_what_works(files, browse):
    files.publish(agent="level:5", title=HOSTILE, players=3, winner="points", pair_limit=7)
    page = browse(files, GAME, phone=True)
    expect(page.get_by_label("Opponent")).to_have_value("level:5")
    loaded = page.evaluate("performance.getEntries().map((entry) => entry.transferSize ?? 0)")
    assert 100_000 < sum(loaded) < 300_000
    assert (page.title(), page.locator(".brand").text_content()) == (HOSTILE, HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator(".hero")).to_contain_text("most points")
    button(page, "Open a table").tap()
    for preset, pairs in ("Original", ""), ("House", "7"):
        expect(page.get_by_label(preset, exact=True)).not_to_be_checked()
        page.get_by_label(preset, exact=True).check()
        expect(page.locator("[name=pair_limit]")).to_have_value(pairs)
    page.keyboard.press("Escape")
    expect(page.locator("#help-thirteen tr", has_text="Pair")).to_have_text("Pair7777")
    click_afresh(button(page, "Play the AI"))
    expect(page.locator(".seat")).to_have_count(3)
    expect(page.locator("#caption")).to_contain_text("most points win")
    shown = "".join(page.locator("header, main, dialog").all_text_contents())  # hidden ones too
    assert not re.findall(r"[Pp]atience|lobby|champion|Share|Turn clock|API", shown)
    page.go_back()
    expect(page.locator("#mine")).to_contain_text("Player, level:5, level:5 (2)")


def test_a_page_says_when_its_ai_is_out_of_reach_and_follows_a_new_export(files, browse):
    (app,) = files.publish().glob("app-*")
    page = browse(files, GAME)
    kept_for_offline(page)
    button(page, "Play solo").click()
    page.evaluate(f"caches.delete('faceup {files.url}{GAME} {app.name}')")
    files.is_up = False
    click_afresh(button(page, "Hint"))
    expect(page.locator("#toast")).to_contain_text("The AI couldn't be loaded")
    files.is_up = True
    click_afresh(button(page, "Hint"))
    expect(page.locator(".advice")).to_contain_text("to win")

    files.publish(title="Second", decks=2)
    page.context.new_page().goto(GAME)
    expect(page).to_have_title("Second")
    at_state(page, 0)
