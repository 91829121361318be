"""No move that the player didn't mean, and none that they did is dropped."""

import shutil

from playwright.sync_api import expect

from tests.server.browser.acts import (
    at_state,
    button,
    card,
    double_click,
    drag,
    middle,
    move,
    played,
)
from tests.server.helpers import CLUBS_UP, DUEL, GAPS, JOKERS, store_table
from tests.server.test_api import DUEL_FILE


def test_a_double_click_or_a_held_key_spends_one_recall(sit):
    site, page = sit(JOKERS, ["ann", "@greedy"], moves=["10+3"], pace=5)
    double_click(move(page, "recall"), lambda: at_state(page, 2))
    page.keyboard.press("f")
    at_state(page, 3)
    assert played(site) == ["10+3", "recall", "fill"]

    for state in (4, 5):
        page.keyboard.press("u")
        at_state(page, state)
    page.keyboard.down("r")
    at_state(page, 6)
    page.keyboard.down("r")
    page.keyboard.press("f")
    at_state(page, 7)
    assert played(site) == ["10+3", "recall", "fill"]


def test_no_joker_move_slides_under_a_phones_second_tap(sit):
    site, page = sit(JOKERS, ["ann", "bob"], moves=["10+3"], phone=True)
    boxes = "moves => moves.map(move => JSON.stringify(move.getBoundingClientRect()))"
    before, where = page.locator(".move").evaluate_all(boxes), middle(move(page, "four K"))
    page.touchscreen.tap(*where)
    at_state(page, 2)
    assert page.locator(".move").evaluate_all(boxes) == before
    page.touchscreen.tap(*where)
    move(page, "fill").tap()
    at_state(page, 3)
    assert played(site) == ["10+3", "four K", "fill"]


def test_moves_made_while_the_last_is_on_its_way_are_kept(host, data, browse, relay):
    store_table(data, "one", GAPS, moves=["draw"] * 3)
    way = relay(site := host())
    page = browse(way, "/t/one", token="ann", motion=True)
    card(page, "Ah").hover()
    way.flowing.clear()
    for name in ("Ah", "4c"):
        card(page, name).click()
    page.keyboard.press("d")
    way.flowing.set()
    at_state(page, 6)
    assert played(site)[3:] == ["Ah up", "4c on 5s", "draw"]


def test_a_question_goes_when_the_game_ends(sit):
    _, page = sit(GAPS, clock=3)
    button(page, "Stop and score").click()
    expect(page.locator(".result h2")).to_have_text("Out of time")
    expect(page.locator("#confirm")).to_be_hidden()
    expect(page.locator(".sheet")).to_contain_text("out of time")


def test_a_card_lands_where_it_is_dropped(sit):
    _, page = sit(GAPS, moves=CLUBS_UP)

    def expect_in(column, name):
        expect(page.locator(f'[data-to="{column}"] [data-card="{name}"]')).to_be_visible()

    drag(page, "8h", '[data-to="5"]')
    expect(page.locator("#toast")).to_have_text("Only a ten opens a new column")
    drag(page, "8h", '[data-to="1"]')
    expect_in(1, "8h")
    drag(page, "10s", '[data-to="0"]')
    expect_in(0, "10s")
    expect(page.locator("#toast")).to_contain_text("A ten always opens a new column")
    page.reload()
    expect_in(1, "8h")
    expect(button(page, "column 6, empty")).to_be_visible()
    drag(page, "5s", '[data-to="up"] >> nth=0')
    expect(page.locator("#toast")).to_have_text("Its foundation is not ready for the 5 of spades")
    drag(page, "5s", '[data-to="4"]')
    expect(page.locator("#toast")).to_have_text(
        "A card goes only on one of its own colour and one higher"
    )


def test_a_confirmed_leave_works_though_another_seat_has_just_moved(host, data, browse, relay):
    store_table(data, "one", DUEL, ["bob", "ann"])
    way = relay(site := host())
    page, bob = browse(way, "/t/one", token="ann"), site.visit("one", "bob")
    button(page, "Leave").click()
    way.flowing.clear()
    bob.play("10+3")
    page.locator("#confirm").get_by_role("button", name="Leave").click()
    way.flowing.set()
    expect(page.locator("#home")).to_be_visible()
    assert bob.until(lambda view: view["seats"][1]["left"])


def test_the_chosen_opponent_stays_chosen(host, browse, tmp_path):
    (runs := tmp_path / "runs").mkdir()
    shutil.copy(DUEL_FILE, runs / "mine.safetensors")
    page = browse(host(opponents=runs))
    page.get_by_label("Opponent").select_option("mine")
    button(page, "Open a table").click()
    seat = page.get_by_label("Seat 2")
    seat.select_option("mine")
    shutil.copy(DUEL_FILE, runs / "earlier.safetensors")
    expect(seat).to_contain_text("earlier")
    expect(page.get_by_label("Opponent")).to_have_value("mine")
    page.get_by_label("Seats").select_option("3")
    page.get_by_label("Seat 3").select_option("level:4")
    page.get_by_label("Decks").select_option("2")
    expect(seat.locator(":checked")).to_have_text("mine (not for these rules)")
    expect(page.get_by_label("Seat 3")).to_have_value("level:4")
    button(page, "Open the table").click()
    expect(page.locator(".problem")).to_contain_text("trained for other rules")


def test_undo_marks_a_patience_as_practice_on_the_score_sheet(sit):
    _, page = sit(GAPS, moves=["draw", "draw"])
    button(page, "Undo").click()
    expect(page.locator("#caption")).to_contain_text("practice")
    expect(card(page, "2h")).to_have_count(0)
    page.keyboard.press("d")
    expect(card(page, "2h")).to_be_visible()
    button(page, "Stop and score").click()
    page.locator("#confirm").get_by_role("button", name="Stop").click()
    expect(page.locator(".sheet")).to_contain_text("0 games, 0 won, not counting practice")
