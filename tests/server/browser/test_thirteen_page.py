"""13 in a real browser."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.server.browser.acts import button, click_afresh, watch
from tests.server.helpers import DUEL, store_table

SLY_NAME = "<img src=x onerror=z()>"


def cards(page):
    expect(page.locator("button.place")).to_have_count(16)
    return page.locator(".place").evaluate_all("places => places.map(place => place.ariaLabel)")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= 360")


def test_two_browsers_sit_down_see_the_result_and_agree_on_a_rematch(site, browse):
    ann = browse(site)
    button(ann, "Open a table").click()
    ann.get_by_label("Your name").fill(SLY_NAME)
    button(ann, "Open the table").click()
    watcher = watch(site, ann)
    expect(ann.get_by_label("Send them this link")).to_have_value(ann.url)

    bob = browse(site, phone=True)
    expect(bob.locator("#lobby")).to_contain_text(SLY_NAME)
    assert fits_the_screen(bob)
    bob.get_by_role("link", name="Join").click()
    bob.get_by_role("textbox", name="Your name").fill("Bob")
    button(bob, "Take a seat").click()
    expect(bob.locator(".status")).to_contain_text(f"{SLY_NAME} is playing")
    assert fits_the_screen(bob)

    tokens = [
        page.evaluate("Object.values(JSON.parse(localStorage['faceup.1.seats']))[0].token")
        for page in (ann, bob)
    ]
    bots = [site.visit(watcher.view["table"], token) for token in tokens]
    while (view := watcher.view)["phase"] != "over":
        bot = bots[view["to_move"] or 0]
        bot.until(lambda now, view=view: now["state"] == view["state"] and now["legal"])
        bot.finish_turn()
        watcher.until(lambda now, bot=bot: now["state"] == bot.view["state"])
    for seat, page in enumerate((ann, bob)):
        winner = view["seats"][view["winner"]]["name"]
        verdict = "You win!" if seat == view["winner"] else f"{winner} wins"
        expect(page.locator(".result h2")).to_have_text(verdict)
        expect(page.locator("main img")).to_have_count(0)
        click_afresh(button(page, "Rematch"))
    expect(bob.locator(".my-turn")).to_be_visible()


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
