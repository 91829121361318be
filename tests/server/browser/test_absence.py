"""What happens while a player is offline, or stays away."""

import time

import pytest
from playwright.sync_api import expect

from faceup.server.limits import DAY, HOUR
from tests.server.browser.acts import at_state, button
from tests.server.helpers import DUEL, GAPS, eventually, store_table, whole_game


@pytest.fixture
def skip_ahead(monkeypatch):
    """Put the server's calendar forward by some seconds."""
    skipped, now = [], time.time
    monkeypatch.setattr(time, "time", lambda: now() + sum(skipped))
    return skipped.append


def go_offline(page, way):
    page.locator("#room[data-state]").wait_for()
    way.go_down()
    expect(page.locator("#offline")).to_be_visible()


def test_a_patience_that_ends_offline_reaches_the_score_sheet(host, data, browse, relay):
    store_table(data, "one", GAPS)
    way = relay(site := host())
    page = browse(way, "/t/one", token="ann")
    go_offline(page, way)
    elsewhere = site.visit("one", "ann")
    for number in range(1, 8):  # more than the front page lists
        elsewhere.until(lambda view, number=number: view["round"] == number)
        elsewhere.play("time")
        elsewhere.send("rematch")
    page.close()
    way.is_up = True
    page = page.context.new_page()
    page.goto("/")
    expect(page.locator("#sheet tfoot")).to_contain_text("7 games")
    expect(page.locator("#sheet tbody tr").first).to_contain_text("stopped")


def test_a_duel_that_ends_and_closes_offline_shows_its_result(
    host, data, browse, relay, skip_ahead
):
    moves, winner = whole_game(DUEL)
    names = ["ann", "bob"]
    store_table(data, "one", DUEL, names, moves=moves[:-1])
    way = relay(site := host(sweep_seconds=0.02))
    page = browse(way, "/t/one", token=names[1 - winner])
    go_offline(page, way)
    button(page, "Leave").click()
    page.locator("#confirm").get_by_role("button", name="Leave").press("Enter")
    expect(page.locator("#toast")).to_contain_text("no connection")

    other = site.visit("one", names[winner])
    other.play(moves[-1])
    way.is_up = True
    expect(page.locator(".result h2")).to_have_text(f"{names[winner]} wins")
    expect(button(page, "Rematch")).to_be_visible()  # the Leave that was refused never happened

    go_offline(page, way)
    other.socket.close()
    eventually(lambda: skip_ahead(HOUR) or site.http.get("/tables/one").status_code == 404)
    way.is_up = True
    expect(button(page, "Rematch")).to_be_hidden()
    expect(page.locator(".result")).to_contain_text("You were stuck")


def test_tables_and_finished_games_expire_when_the_manual_says(host, data, browse, skip_ahead):
    store_table(data, "over", GAPS, moves=["time"])
    store_table(data, "playing", GAPS)
    store_table(data, "aside", GAPS, photographed=True)
    site = host(sweep_seconds=0.02)
    page = browse(site)
    seats = dict.fromkeys(["over", "playing", "aside"], {"token": "ann"})  # noqa: RUF024
    page.evaluate("seats => localStorage['faceup.1.seats'] = JSON.stringify(seats)", seats)

    def after(seconds, gone, tables, games):
        skip_ahead(seconds)
        eventually(lambda: site.http.get(gone).status_code == 404)
        page.goto("/")
        expect(page.locator("#lobby")).to_contain_text("No table")
        expect(page.locator("#mine li")).to_have_count(tables)
        expect(page.locator("#finished li")).to_have_count(games)

    after(HOUR, "/tables/over", tables=2, games=1)
    page.goto("/t/over")
    at_state(page, 1)
    expect(page.locator(".result")).to_contain_text("The score is")
    after(30 * DAY, "/tables/over/result", tables=2, games=0)
    after(60 * DAY, "/tables/aside", tables=0, games=0)
    expect(page.locator("#sheet tfoot")).to_contain_text("1 game")
    page.goto("/t/aside")
    expect(page.locator(".notice")).to_contain_text("it may have expired")
