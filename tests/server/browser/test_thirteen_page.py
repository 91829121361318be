"""13 in a real browser."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.server.browser.acts import button
from tests.server.helpers import DUEL, store_table


def cards(page):
    expect(page.locator("button.place")).to_have_count(16)
    return page.locator(".place").evaluate_all("places => places.map(place => place.ariaLabel)")


def test_one_click_starts_a_game_and_a_reload_returns_to_it(site, browse):
    page = browse(site, motion=True)
    expect(page.get_by_label("Opponent").locator("option").first).to_have_text("level:1")
    button(page, "Play the AI").click()
    expect(page.locator(".seat").nth(1)).to_contain_text("level:3")
    button(page, "Hint").click()
    expect(page.locator(".advice li").first).to_contain_text("%")
    page.locator(".move.advised").click()
    expect(page.locator(".log li")).to_have_count(1)
    lying, log = cards(page), page.locator(".log").inner_text()
    page.reload()
    assert cards(page) == lying
    expect(page.locator(".log")).to_have_text(log, use_inner_text=True)
    expect(page.locator(".seat").first).to_contain_text("you")


def test_a_turn_by_keyboard_alone_across_a_dropped_connection(host, data, browse):
    store_table(data, "duel", DUEL, ["ann", "bob"])
    site = host()
    page = browse(site, "/t/duel", token="ann")
    assert cards(page)[0].startswith("10 of ")
    expect(button(page, "match, 250 points, not now: it needs both jokers")).to_be_visible()

    for key in ("ArrowDown", "ArrowRight", "Space", "ArrowDown", "Space"):
        page.keyboard.press(key)
    expect(page.locator(".status")).to_contain_text("3 + 5 = 8")
    for key in ("Space", "ArrowUp", "ArrowRight", "Enter", "t"):
        page.keyboard.press(key)
    expect(button(page, "empty space, overdue in 3 turns, row 1, column 3")).to_be_focused()
    expect(page.locator(".penalties")).to_contain_text("jokers −50")

    site.close()
    expect(page.locator("#offline")).to_be_visible()
    host(port=urlsplit(site.url).port)
    expect(page.locator("#offline")).to_be_hidden()
    page.keyboard.press("e")
    expect(page.locator("#spoken")).to_contain_text("You: end turn, jokers −50.")


def test_the_openapi_page_documents_and_tries_the_move_route(site, browse):
    page = browse(site, "/docs")
    move = page.locator("details", has_text="POST /api/v1/move")
    expect(move).to_contain_text("Never a path")
    button(move, "Send").click()
    expect(move.locator("pre")).to_contain_text('200 {"move":')
    expect(page.locator("details", has_text="WebSocket").last).to_contain_text("hand_over")
