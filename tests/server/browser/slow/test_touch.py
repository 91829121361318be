"""Quick runs of taps, and connections that stall, on a phone in Chromium and in Firefox."""

import json

import pytest

from tests.server.browser.acts import played
from tests.server.helpers import DUEL, GAPS, store_table, whole_game


@pytest.fixture
def seat(host, data, relay, tab):
    """Serve a known deal at table `one`, and open it in the tab as ann, by way of a relay."""

    def open_table(deal, seats=("ann",), **options):
        store_table(data, "one", deal, seats, **options)
        way = relay(site := host())
        tab.goto(f"{way.url}/static/icon.svg")
        tab.evaluate(f"localStorage['faceup.1.seats'] = '{json.dumps({'one': {'token': 'ann'}})}'")
        tab.goto(f"{way.url}/t/one")
        tab.wait_for("#room[data-state]")
        # However busy the machine, the page sees the taps as far apart as a test says.
        tab.evaluate("window.now = 0")
        tab.evaluate("void Object.defineProperty(Event.prototype, 'timeStamp', {get: () => now})")
        return site, way

    return open_table


def tap_steadily(tab, selector, times, apart_ms):
    where = tab.middle(selector)
    for _ in range(times):
        tab.evaluate(f"now += {apart_ms}")
        tab.touch(*where)


def at_state(tab, number):
    tab.wait_for(f'#room[data-state="{number}"]')


@pytest.mark.parametrize("stalled", [False, True])
def test_each_tap_of_a_one_card_fill_deals_a_card(seat, tab, stalled):
    site, way = seat(f"{DUEL}fill_spaces one\n", ["ann", "bob"], moves=["10+3", "four K"])
    if stalled:
        way.flowing.clear()
    tap_steadily(tab, '.move[value="fill"]', 5, apart_ms=300)
    way.flowing.set()
    at_state(tab, 7)
    assert played(site)[2:] == ["fill"] * 5


def test_each_tap_steps_through_a_review(seat, tab):
    seat(DUEL, ["ann", "bob"], moves=whole_game(DUEL)[0])
    tab.tap("button", "Review the game")
    tab.evaluate("now += 1000")
    tap_steadily(tab, '[aria-label="Next move"]', 7, apart_ms=150)
    tab.wait_for(".judgement", "Move 8,")
    tap_steadily(tab, '[aria-label="Previous move"]', 3, apart_ms=150)
    tab.wait_for(".judgement", "Move 5,")


@pytest.mark.parametrize("apart_ms", [150, 500, 2000])
def test_no_run_of_taps_on_the_pool_ends_in_a_flip(seat, tab, apart_ms):
    site, _ = seat(GAPS, moves=["draw"] * 22)
    tap_steadily(tab, ".pool", 3, apart_ms)
    at_state(tab, 25)
    tap_steadily(tab, ".pool", 3, apart_ms)
    tab.wait_for("#toast", "The pool is empty")
    tap_steadily(tab, ".flip", 1, apart_ms=1000)
    at_state(tab, 26)
    assert played(site)[22:] == ["draw", "draw", "draw", "flip"]


@pytest.mark.parametrize("fault", ["stalls", "loses the message"])
def test_leaving_says_so_and_has_one_outcome(seat, tab, fault):
    site, way = seat(DUEL, ["bob", "ann"])
    way.flowing.clear() if fault == "stalls" else way.cut_silently()
    tab.tap("#tools button", "Leave")
    tab.tap("#confirm .primary")
    tab.wait_for("#tools", "Leaving…")
    tap_steadily(tab, "#tools [aria-busy]", 1, apart_ms=1000)
    assert tab.texts("#confirm") == []
    tab.wait_for("#offline")
    assert (tab.texts("#toast"), tab.texts("#tools [aria-busy]")) == ([""], ["Leaving…"])
    way.go_down()  # or the front page would be asked for on a dead connection
    way.is_up = True
    way.flowing.set()
    tab.wait_for("#home")
    assert site.visit("one").view["seats"][1]["left"]


def test_the_clock_stands_still_while_the_server_is_down(seat, tab):
    _, way = seat(GAPS, clock=240)
    way.go_down()
    tab.wait_for("#offline")
    tab.evaluate(
        "void (performance.now = ((now) => () => now() + 1e6)(performance.now.bind(performance)))"
    )
    tab.evaluate("new Promise((resolve) => setTimeout(resolve, 300))")  # runs after the next tick
    assert tab.texts(".clock")[0][0] in "34"


def test_back_keeps_an_ai_in_its_seat(site, tab):
    seat = "document.querySelectorAll('[name=seat]')[1]"
    tab.goto(site.url)
    tab.tap("button", "Open a table")
    tab.evaluate(f"{seat}.value = 'expert'")
    tab.evaluate(f"{seat}.dispatchEvent(new Event('change', {{bubbles: true}}))")
    tab.tap("#new-table .primary")
    tab.wait_for("#room[data-state]")
    tab.evaluate("void setTimeout(() => history.back())")
    tab.wait_for("#mine", "expert")
    assert tab.evaluate(f"{seat}.value") == "expert"


def test_a_tab_can_be_taken_offline(seat, tab):
    seat(GAPS)
    ask = "fetch('/api/v1/health').then(() => 'answered', () => 'failed')"
    for offline, outcome in ((True, "failed"), (False, "answered")):
        tab.set_offline(offline)
        assert tab.evaluate(ask) == outcome
