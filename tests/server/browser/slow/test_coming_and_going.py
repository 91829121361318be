"""People come and go, and connections fail."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from faceup.server.limits import DAY, HOUR
from tests.server.browser.acts import at_state, button, click_afresh
from tests.server.helpers import DUEL, GAPS, eventually, store_table, whole_game


@pytest.fixture
def ended(sit, browse):
    """A duel that bob has won, and the pages of ann and bob."""
    moves, winner = whole_game(DUEL)
    site, ann = sit(DUEL, ["ann", "bob"] if winner else ["bob", "ann"], moves=moves)
    return ann, browse(site, "/t/one", token="bob")


def test_the_winner_leaves_and_is_still_the_winner(ended):
    ann, bob = ended
    expect(ann.locator(".result")).to_contain_text("You were stuck: no cards added to 13")
    expect(ann.locator(".result")).to_contain_text("Points don't decide")
    button(ann, "Rematch").click()
    expect(bob.locator(".rematch")).to_contain_text("ann asks for a rematch")
    button(bob, "Leave").click()
    expect(ann.locator(".rematch")).to_contain_text("bob has left")
    expect(ann.locator(".result h2")).to_have_text("bob wins")
    expect(ann.locator("#room")).not_to_contain_text("expert")

    expect(bob.locator("#finished")).to_contain_text("you won")
    click_afresh(button(ann, "New game"))
    expect(ann.get_by_text("Waiting for 1 player")).to_be_visible()
    button(ann, "Leave").click()
    expect(ann.locator("#finished")).to_contain_text("bob won")
    expect(ann.locator("#finished")).to_contain_text("kept for 30 days")
    ann.get_by_role("link", name="View").click()
    expect(ann.locator(".result h2")).to_have_text("bob wins")
    with ann.expect_download() as download:
        ann.get_by_role("link", name="Download the record").click()
    assert "board 10 3 10 3" in download.value.path().read_text()
    button(ann, "Review the game").click()
    expect(ann.locator(".judgement")).to_contain_text("Move 1")


def test_a_finished_game_is_listed_by_name_and_each_reader_has_their_own_view(ended):
    ann, bob = ended
    expect(bob.locator(".result")).to_be_visible()
    scores = dict(
        zip(
            bob.locator(".seat bdi").all_inner_texts(),
            bob.locator(".score").all_inner_texts(),
            strict=True,
        )
    )
    bob.goto("/")
    for name, shown in (("bob", "you"), ("ann", "ann")):
        expect(bob.locator("#finished")).to_contain_text(f"{shown} {scores[name]}")
    bob.get_by_role("link", name="View").click()
    expect(bob.locator(".result h2")).to_have_text("You win!")
    ann.goto(bob.url)
    expect(ann.locator(".result h2")).to_have_text("bob wins")
    ann.get_by_role("link", name="Go to the table").click()
    expect(button(ann, "Rematch")).to_be_visible()


def test_a_watchers_review_and_the_link_outlive_the_table(ended, browse):
    watcher = browse(SimpleNamespace(url=ended[0].url.removesuffix("/t/one")), "/t/one")
    button(watcher, "Review the game").click()
    expect(watcher.locator(".judgement")).to_contain_text("Move 1")
    for page in ended:
        button(page, "Leave").click()
        expect(page.locator("#finished")).to_be_visible()
    expect(watcher.locator(".seats")).not_to_contain_text("left")
    expect(watcher.locator(".judgement")).to_contain_text("Move 1")
    watcher.reload()
    expect(watcher.locator(".result h2")).to_have_text("bob wins")


def test_a_rematch_goes_on_without_one_who_closed_the_tab(ended):
    ann, bob = ended
    bob.close()
    button(ann, "Rematch").click()
    click_afresh(button(ann, "Go on without bob"))
    expect(ann.locator(".seats")).to_contain_text("away · AI")
    expect(ann.locator(".result")).to_be_hidden()


def test_a_stand_ins_win_is_not_the_players(sit):
    moves, winner = whole_game(DUEL)
    _, page = sit(DUEL, ["bob", "ann"] if winner else ["ann", "bob"], moves=moves, stand_in=True)
    expect(page.locator(".result h2")).to_have_text("Your stand-in wins")
    page.goto("/")
    expect(page.locator("#finished")).to_contain_text("your stand-in won")


def test_the_list_tells_two_solo_games_apart(site, browse):
    page = browse(site)
    for moves in (1, 0):
        click_afresh(button(page, "Play solo"))
        at_state(page, 0)
        if moves:
            button(page, "Hint").click()
            page.locator(".move.advised").click()
            at_state(page, 1)
        page.goto("/")
    expect(page.locator("#mine small")).to_contain_text(["0 moves · score 0", "1 move · score"])


def test_a_rematch_is_seen_from_the_review_and_the_front_page_and_can_be_cancelled(ended):
    ann, bob = ended
    button(ann, "Review the game").click()
    button(bob, "Rematch").click()
    expect(ann.locator(".review")).to_contain_text("bob asks for a rematch")
    ann.goto("/")
    expect(ann.locator("#mine")).to_contain_text("bob asks for a rematch")
    click_afresh(button(bob, "Cancel the request"))
    expect(ann.locator("#mine")).to_be_hidden()


def test_an_absent_seat_goes_to_the_ai_until_its_owner_returns(sit, browse):
    site, ann = sit(DUEL, ["bob", "ann"])
    expect(ann.locator(".status")).to_contain_text("Waiting for bob, who is away")
    button(ann, "Let the AI play").click()
    expect(ann.locator(".status")).to_contain_text("Your turn")
    expect(ann.locator(".log")).to_contain_text("bob (stand-in)")
    expect(ann.locator(".seat").first).to_contain_text("away · AI")
    bob = browse(site, "/t/one", token="bob")
    expect(ann.locator("#toast")).to_have_text("Bob is back")
    button(bob, "Leave").click()
    bob.locator("#confirm").get_by_role("button", name="Leave").click()
    expect(ann.locator(".seat").first).to_contain_text("bobleft · AI")


def test_a_player_whose_time_has_run_out_is_told(sit):
    _, page = sit(DUEL, ["ann", "bob"], clock=1, pace=5)
    expect(page.locator(".status")).to_contain_text("Time's up. Your stand-in")
    expect(page).to_have_title("faceup")


def test_two_tabs_that_join_at_once_share_one_seat_and_are_told_the_rules(site, browse, relay):
    table = site.open(seats=["person"] * 3, clock=30, pair_limit=5)["table"]
    way = relay(site)
    first = browse(way, f"/t/{table}")
    expect(first.locator(".card-over")).to_contain_text("5 pairs a game · 0:30 a turn")
    second, third = first.context.new_page(), first.context.new_page()
    for tab in (second, third):
        tab.goto(first.url)
        expect(button(tab, "Take a seat")).to_be_visible()
    way.flowing.clear()
    for tab in (first, second):
        button(tab, "Take a seat").click()
    way.flowing.set()
    for tab in (first, second, third):
        expect(tab.locator(".seat").nth(1)).to_contain_text("you")
    assert site.http.get(f"/tables/{table}").json()["seats"][2]["name"] is None


def test_the_front_page_keeps_a_photographs_date_a_shuffle_and_the_whole_sheet(sit):
    _, page = sit(GAPS, photographed=True)
    line = {"when": 0, "game": "Patience", "won": True, "marks": 0, "score": 40}
    page.evaluate(
        """sheet => {
            const seats = JSON.parse(localStorage["faceup.1.seats"]);
            seats.one.photograph.taken = new Date(2020, 2, 14).getTime();
            localStorage["faceup.1.seats"] = JSON.stringify(seats);
            localStorage["faceup.1.sheet"] = sheet;
        }""",
        json.dumps([line | {"id": number} for number in range(500)]),
    )
    page.reload()
    expect(page.locator(".result")).to_contain_text("Put aside")
    page.goto("/")
    expect(page.locator("#mine")).to_contain_text("Mar 14")
    button(page, "Show all 500").click()
    expect(page.locator("#sheet tbody tr")).to_have_count(500)

    page.goto("/t/one")
    button(page, "Score it").click()
    click_afresh(button(page, "Shuffle by Elevens"))
    for place in (0, 1):
        page.locator(".place").nth(place).click()
    expect(page.locator("#toast")).to_have_text("1 and 3 make 4, not 11")
    page.goto("/")
    expect(page.locator("#mine")).to_contain_text("Elevens, half played")


def test_a_server_that_hangs_is_shown_until_it_answers(host, data, browse, relay):
    store_table(data, "one", GAPS)
    way = relay(host())
    page, front = browse(way, "/t/one", token="ann"), browse(way)
    at_state(page, 0)
    expect(front.locator("#lobby")).to_contain_text("No table")
    way.flowing.clear()
    for tab in (page, front):
        expect(tab.locator("#offline")).to_be_visible()
    way.flowing.set()
    for tab in (page, front):
        expect(tab.locator("#offline")).to_be_hidden()
    page.keyboard.press("d")
    at_state(page, 1)


def test_a_connection_that_drops_silently_is_made_again(host, data, browse, relay):
    store_table(data, "one", DUEL, ["bob", "ann"])
    way = relay(site := host())
    page = browse(way, "/t/one", token="ann")
    at_state(page, 0)
    way.cut_silently()
    site.visit("one", "bob").play("10+3", "end")
    expect(page.locator(".status")).to_contain_text("Your turn")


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
