"""Patience in a real browser."""

from playwright.sync_api import expect

from tests.server.browser.acts import card, drag
from tests.server.helpers import store_table


def make(page, watcher, move, *, dragging=False):
    view, name = watcher.view, move.split()[0]
    places = {m["move"]: m["to"] for m in view["board"]["moves"] if m["card"] == name}
    page.keyboard.press("Shift")  # which ends the last gesture, as a pause would
    if move in ("draw", "flip"):
        page.keyboard.press(move[0])
    elif dragging:
        drag(page, name, f'[data-to="{places[move]}"] >> nth=0')
    else:
        card(page, name).click(position={"x": 10, "y": 10})
        if len(places) > 1:
            page.locator(f'.target[data-to="{places[move]}"] > :last-child').click()
    page.locator(f'#room[data-state="{view["state"] + 1}"]').wait_for()
    watcher.until(lambda now: now["state"] > view["state"])
    assert watcher.log[-1]["move"] == move


def test_a_win_by_clicks_and_drags_goes_on_the_score_sheet(host, data, browse, sample_patience):
    deal, moves = sample_patience
    store_table(data, "one", deal)
    site = host()
    page, watcher = browse(site, "/t/one", token="ann"), site.visit("one")
    page.locator(".pool").wait_for()
    make(page, watcher, moves[0])
    drag(page, "5c", '[data-to="4"]')
    expect(page.locator("#toast")).to_contain_text("its own colour")

    for number, move in enumerate(moves[1:]):
        make(page, watcher, move, dragging=number % 3 == 0)
    expect(page.locator(".result")).to_contain_text("You win!The score is 37.")
    expect(page.locator(".facts").get_by_role("img", name="3 marks")).to_be_visible()

    page.reload()
    expect(page.locator(".result")).to_be_visible()
    page.goto("/")
    expect(page.locator("#sheet tfoot")).to_have_text("1 game, 1 won37")
