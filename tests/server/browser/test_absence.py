"""What happens while a player is offline, or stays away."""

from playwright.sync_api import expect

from faceup.server.limits import HOUR
from tests.server.browser.acts import button
from tests.server.helpers import DUEL, GAPS, eventually, store_table, whole_game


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
