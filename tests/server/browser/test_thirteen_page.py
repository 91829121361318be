"""13 in a real browser."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from faceup.games import replay_file
from tests.server.browser.acts import button, click_afresh, click_through_a_game, watch
from tests.server.helpers import DUEL, store_table

SLY_NAME = "<img src=x onerror=z()>"


def cards(page):
    expect(page.locator("button.place")).to_have_count(16)
    return page.locator(".place").evaluate_all("places => places.map(place => place.ariaLabel)")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= 360")


def test_two_browsers_finish_a_game_and_agree_on_a_rematch(site, browse):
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

    view = click_through_a_game(watcher, {0: ann, 1: bob})
    for seat, page in enumerate((ann, bob)):
        winner = view["seats"][view["winner"]]["name"]
        verdict = "You win!" if seat == view["winner"] else f"{winner} wins"
        expect(page.locator(".result h2")).to_have_text(verdict)
        expect(page.locator("main img")).to_have_count(0)
        click_afresh(button(page, "Rematch"))
    expect(bob.locator(".my-turn")).to_be_visible()


def test_a_game_against_an_opponent_just_trained_then_its_record_and_review(
    host, browse, cli, tmp_path
):
    site = host(opponents=tmp_path / "runs")
    page = browse(site)
    assert cli("train", "thirteen", "--steps", 20_000, "--out", tmp_path / "runs" / "fresh")[0] == 0
    button(page, "Open a table").click()
    page.get_by_label("Seat 2").select_option("fresh")
    page.get_by_label("AI's pace").select_option("Instant")
    button(page, "Open the table").click()
    view = click_through_a_game(watch(site, page), {0: page})
    assert view["seats"][1]["agent"] == "fresh"

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the record").click()
    game = replay_file(download.value.path())
    assert (game.over, game.winner) == (True, view["winner"])

    click_afresh(button(page, "Review the game"))
    expect(page.get_by_role("img", name="Graph of the chance to win")).to_be_visible()
    page.keyboard.press("ArrowRight")
    button(page, "Next move").click()
    expect(page.locator(".judgement")).to_contain_text("Move 3")


def test_one_click_starts_a_game_and_a_reload_returns_to_it(site, browse):
    page = browse(site, motion=True)
    button(page, "Play the AI").click()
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
    expect(page.locator("details").last).to_contain_text("hand_over")
