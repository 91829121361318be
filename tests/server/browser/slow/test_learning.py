"""A newcomer learns the games from the page, on any screen and by keyboard."""

import re

import pytest
from playwright.sync_api import expect

from faceup.games import replay_file
from tests.server.browser.acts import (
    at_state,
    button,
    card,
    click_afresh,
    click_through_a_game,
    double_click,
    move,
    watch,
)
from tests.server.helpers import CLUBS_UP, DUEL, GAPS, JOKERS, deal_and_moves, whole_game

SHAPES = {"upright": {"width": 360, "height": 640}, "sideways": {"width": 640, "height": 360}}
TURNS = ["10+3", "end", "8+5", "end", "7+6", "end"]


def expect_whole_on_screen(page, *selectors):
    for selector in selectors:
        assert page.locator(selector).count()
        for part in page.locator(selector).all():
            expect(part).to_be_in_viewport(ratio=0.99)


def test_the_guide_leads_through_a_turn_of_13(site, browse):
    page = browse(site)
    button(page, "Learn 13").click()
    expect(page.locator(".seat").nth(1)).to_contain_text("level:1")
    guide = page.locator(".guide")
    expect(guide).to_contain_text("1 of 6")
    double_click(button(page, "Next"))
    expect(guide).to_contain_text("2 of 6. Fill")
    click_afresh(button(page, "Next"))
    expect(guide).to_contain_text("Once you have taken yours")
    expect(move(page, "end")).not_to_have_class(re.compile("advised"))
    for _ in range(2):
        click_afresh(button(guide, "Back"))
    for place in page.locator(".place.advised").all():
        place.click()
    for step in (2, 3, 4):
        page.locator(".move.advised").click()
        expect(guide).to_contain_text(f"{step} of 6")
    page.reload()
    click_afresh(button(page, "Next"))
    expect(guide).to_contain_text("5 of 6. Ending a turn costs penalties")
    button(page, "Skip all").click()
    expect(guide).to_be_hidden()


def test_the_guide_to_patience_and_the_promise_of_no_mark(site, browse):
    page = browse(site)
    button(page, "Learn patience").click()
    expect(page.locator(".guide")).to_contain_text("1 of 4")
    expect(page.locator(".tip")).to_have_text("This deal can be won with no mark.")
    page.locator(".pool.advised").click()
    expect(page.locator(".guide")).to_contain_text("2 of 4")
    for state in range(2, 26):
        page.keyboard.press("d")
        at_state(page, state)
    button(page, "Flip").click()
    at_state(page, 26)
    expect(page.locator(".tip")).not_to_contain_text("no mark")


def test_solo_has_a_button_and_a_folded_mistake_is_shown(site, browse):
    page = browse(site)
    button(page, "Open a table").click()
    page.get_by_text("More rules").click()
    page.get_by_label("Uses of pair").fill("200")
    page.get_by_text("More rules").click()
    button(page, "Open the table").click()
    expect(page.get_by_label("Uses of pair")).to_be_visible()
    expect(page.locator(".problem")).to_contain_text("Uses of pair")
    button(page, "Cancel").click()
    button(page, "Play solo").click()
    expect(page.locator(".seat")).to_have_count(1)


@pytest.mark.parametrize("open_discards", [False, True])
def test_the_log_names_only_the_last_rounds_cards(sit, open_discards):
    _, page = sit(DUEL, ["ann", "bob"], moves=TURNS, open_discards=open_discards)
    ranks = [chip[:-2] for chip in page.locator(".log .chip").all_inner_texts()]
    assert ranks == ["7", "6", "8", "5"] + ["10", "3"] * open_discards


def test_a_face_down_entry_does_not_tell_its_face_by_what_it_paid(sit):
    _, page = sit(DUEL, ["ann", "bob"], moves=["four K", *TURNS])
    expect(page.locator(".log li").last).to_contain_text("FourSet+130")


def test_a_hint_says_what_alone_means(sit):
    _, page = sit(GAPS, moves=CLUBS_UP)
    card(page, "10s").click()
    expect(page.locator("#spoken")).to_contain_text("10 of spades to a column of its own")


def test_joker_moves_have_keys_keep_the_focus_and_are_logged_in_full(sit):
    _, page = sit(JOKERS.replace("players 2", "pair_limit 5"))
    for key in "pq":
        page.keyboard.press(key)
    expect(page.locator(".log")).to_contain_text("and 4 queens from the deck")
    expect(move(page, "pair J")).to_be_focused()
    page.keyboard.press("u")
    at_state(page, 2)
    page.keyboard.press("m")
    expect(page.locator(".lost")).to_contain_text("can no longer be won")
    button(page, "Rules").click()
    expect(page.locator("#help-thirteen")).to_contain_text("5 pairs a game")
    expect(page.locator("#help-thirteen")).to_contain_text("Pair 5, rescue 1, recall 2")


def test_an_end_turn_that_would_go_bust_asks_first(sit, records):
    deal, moves = deal_and_moves(replay_file(records / "thirteen-bust.txt").record())
    _, page = sit(deal, moves=moves[:-1])
    expect(move(page, "end")).to_contain_text("you go bust")
    page.keyboard.press("e")
    button(page, "Keep playing").click()
    at_state(page, len(moves) - 1)
    page.keyboard.press("e")
    button(page, "End my turn").press("Enter")
    expect(page.locator(".result")).to_contain_text("You went bust")


def test_the_review_gives_your_own_chance_and_the_scores_after_each_move(sit):
    moves, winner = whole_game(DUEL)
    _, page = sit(DUEL, ["ann", "bob"] if winner else ["bob", "ann"], moves=moves)
    button(page, "Review the game").click()
    expect(page.locator(".score").first).to_have_text("130")
    page.get_by_label("Move", exact=True).fill(str(len(moves) - 1))
    expect(page.locator(".status")).to_contain_text("bob:")
    expect(page.locator(".played")).to_contain_text("your chance exactly 0%")
    page.get_by_label("Whose chance").select_option("bob")
    page.locator(".review li button", has_text="bob").first.click()
    expect(page.locator(".better")).to_contain_text("Better for bob was")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_phone_shows_all_of_a_turn_of_13(sit, shape):
    _, page = sit(JOKERS, ["ann", "@greedy"], phone=True)
    page.set_viewport_size(SHAPES[shape])
    button(page, "Hint").tap()
    expect(page.locator(".advice")).to_be_visible()
    page.keyboard.press("Escape")
    for place in range(7):
        page.locator(".place").nth(place).tap()
    expect(page.locator(".sum")).to_have_text("A + A + A + A + 2 + 2 + 5 = 13")
    expect_whole_on_screen(page, ".place", ".move", ".sum b")
    assert (
        min(each.bounding_box()["height"] for each in page.locator(".aids button, .move").all())
        >= 44
    )


@pytest.mark.parametrize("players", [3, 4])
def test_a_phone_shows_the_clock_beside_the_wins(sit, players):
    deal = DUEL.replace("players 2", f"players {players}\ndecks 4")
    _, page = sit(deal, ["ann", "bob", "cyd", "dot"][:players], phone=True, clock=120, round=2)
    expect_whole_on_screen(page, ".clock", ".wins", ".score")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_phone_shows_the_reviews_buttons_with_its_table(sit, shape):
    _, page = sit(DUEL, ["ann", "bob"], moves=whole_game(DUEL)[0], phone=True)
    page.set_viewport_size(SHAPES[shape])
    page.evaluate("scrollTo(0, 200)")
    button(page, "Review the game").tap()
    expect(page.locator(".judgement")).to_be_visible()
    expect_whole_on_screen(page, ".bar", ".place", ".stepper button", ".judgement")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_phone_shows_all_of_a_patience(sit, shape):
    _, page = sit(GAPS, moves=["draw"] * 25, phone=True)
    page.set_viewport_size(SHAPES[shape])
    expect(page.locator(".under .chip")).to_have_count(24)
    expect_whole_on_screen(page, ".under .chip", "button.lying")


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


def test_a_phone_photographs_a_game_scores_it_later_and_shuffles_by_elevens(site, browse):
    page = browse(site, phone=True)
    page.get_by_label("Hard:").check()
    page.get_by_label("Four-minute clock").check()
    page.get_by_role("button", name="Deal").tap()
    expect(page.get_by_role("timer")).to_contain_text("3:")
    assert page.evaluate("document.documentElement.scrollWidth <= 360")
    watcher = site.visit(page.url.split("/")[-1])
    page.get_by_role("button", name="Hint").tap()
    expect(page.locator(".tip")).to_contain_text("Hint:")
    page.get_by_role("button", name="Photograph").tap()
    expect(page.locator(".result")).to_contain_text("Put aside")

    page.goto("/")
    expect(page.locator("#mine")).to_contain_text("Hard patience")
    page.get_by_role("link", name="Open", exact=True).tap()
    page.get_by_role("button", name="Score it").tap()
    click_afresh(button(page, "Shuffle by Elevens"))
    for gathered in range(0, 40, 2):
        expect(page.locator(".gathered b")).to_have_text(str(gathered))
        view = watcher.until(
            lambda view, n=gathered: (view["board"]["elevens"] or {}).get("gathered") == n
        )
        for place in view["board"]["elevens"]["pairs"][0]:
            page.locator(".place").nth(place).press("Enter")
    expect(page.locator(".column .lying")).to_have_count(15)
