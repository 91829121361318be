"""What the page says is true, and on a phone it is in view."""

import shutil

import pytest
from playwright.sync_api import expect

from faceup.games import game_spec, replay
from tests.server.browser.acts import at_state, button, click_afresh, drag, played
from tests.server.helpers import DUEL, GAPS, JOKERS, WON_ON_POINTS, store_table, whole_game
from tests.server.test_api import DUEL_FILE

ACE_FIRST = """game patience
columns 3c | Ac 9h | 2c 10s 4d | 7d 9s 8d 4s | 7s 9c 6d 6h 10c
pool Ah 3h 2h 4h 5h 7h 10h Ad 2d 3d 4c 5d 9d 10d As 2s 3s 5s 6s 8s 5c 6c 7c 8c 8h
"""


def spills(page, selector):
    """The texts of those elements whose own text is cut, or passes their parent's edge."""
    return page.locator(selector).evaluate_all(
        """all => all.filter(element => {
            const range = new Range();
            range.selectNodeContents(element);
            const text = range.getBoundingClientRect();
            const room = element.closest(".move, .notes, .bar").getBoundingClientRect();
            return element.textContent && (!text.width || text.left < room.left - 0.5
                || text.right > room.right + 0.5 || text.bottom > room.bottom + 1);
        }).map(element => element.textContent)"""
    )


def test_a_review_names_the_other_player_and_lists_the_chosen_ones_mistakes(sit):
    site, page = sit(DUEL, ["ann", "bob"], moves=whole_game(DUEL)[0])
    steps = site.http.get("/tables/one/review").json()["steps"]
    steps.sort(key=lambda step: -step["loss"])
    button(page, "Review the game").click()
    for seat, name in enumerate(["You", "bob"]):
        page.get_by_label("Whose chance").select_option(name)
        worst = [step for step in steps if step["seat"] == seat and step["loss"] >= 0.04][:5]
        assert worst
        expect(page.locator(".review li")).to_contain_text(
            [f"{s['number']}. {name}" for s in worst]
        )
        expect(page.locator(".review li")).to_have_count(len(worst))
    page.locator(".review li button").first.click()
    for line in (".played", ".better"):
        expect(page.locator(line)).to_contain_text(": bob's chance")


def test_a_solo_review_speaks_to_its_player(sit):
    deal = "game 13\nboard 10 3 K 8 5 A Q 7 6 2 9 4 J 5 * *\n"
    _, page = sit(deal + "bust -1\nset_points 0\n", moves=["10+3", "end"])
    page.route("**/review*", lambda route: route.fulfill(json=flawless(route.fetch().json())))
    button(page, "Review the game").click()
    expect(page.locator(".review")).to_contain_text("You gave little away.")


def flawless(review):
    return review | {"steps": [step | {"loss": 0} for step in review["steps"]]}


def test_a_shared_result_is_still_that_game_after_a_rematch(sit, browse):
    site, page = sit(DUEL, ["ann", "@greedy"], moves=whole_game(DUEL)[0], pace=5)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Share").click()
    expect(page.locator("#toast")).to_contain_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    scores = page.locator(".score").all_inner_texts()
    button(page, "Rematch").click()
    expect(page.locator(".result")).to_be_hidden()
    expect(browse(site, link).locator(".score")).to_have_text(scores)


def test_the_caption_and_each_list_name_the_house_rules(sit):
    deal, moves = WON_ON_POINTS
    _, page = sit(f"{deal}pair_limit 5\n", ["ann", "bob"], moves=moves[:-1], phone=True)
    rules = ["most points win", "5 pairs a game", "9 places"]
    expect(page.locator("#caption .house-rule")).to_have_text(rules)
    assert not spills(page, "#caption .house-rule")
    page.goto("/")
    expect(page.locator("#mine")).to_contain_text(" · ".join(rules))


def test_a_finished_game_is_listed_with_its_house_rules(sit):
    deal, moves = WON_ON_POINTS
    _, page = sit(deal, ["ann", "bob"], moves=moves)
    page.goto("/")
    expect(page.locator("#finished")).to_contain_text("most points win · 9 places")


def test_back_finds_the_form_as_it_was_left(site, browse):
    page, fields = (
        browse(site),
        "() => [...new FormData(document.querySelector('#new-table form'))]",
    )
    button(page, "Open a table").click()
    page.get_by_label("Seats").select_option("3")
    for seat, agent in (("Seat 1", "level:2"), ("Seat 3", "greedy")):
        page.get_by_label(seat).select_option(agent)
    page.get_by_text("More rules").click()
    page.locator("[name=winner]").select_option("points")
    page.locator("[name=rescue_reshuffles]").uncheck()
    page.get_by_label("Places on the table").fill("20")
    chosen = page.evaluate(fields)
    page.get_by_label("Places on the table").press("Enter")
    page.locator("#room[data-state]").wait_for()
    page.go_back()
    expect(page.locator("#mine")).to_be_visible()
    assert page.evaluate(fields) == chosen


def test_the_guide_sends_an_early_ace_up_and_then_teaches_the_other_move(sit):
    site, page = sit(ACE_FIRST)
    page.evaluate("""localStorage["faceup.1.seats"] = '{"one": {"token": "ann", "guide": 0}}'""")
    page.reload()
    for state, words in enumerate(["1 of 4", "2 of 4. A card goes up", "3 of 4. A card goes on"]):
        at_state(page, state)
        expect(page.locator(".guide")).to_contain_text(words)
        click_afresh(page.locator("button.advised"), position={"x": 10, "y": 10})
    expect(page.locator(".guide")).to_contain_text("4 of 4")
    assert played(site)[:2] == ["draw", "Ah up"]


def test_a_game_that_its_player_stops_is_stopped_on_every_screen(sit):
    _, page = sit(GAPS, moves=["Ac up"])
    button(page, "Stop and score").click()
    page.locator("#confirm").get_by_role("button", name="Stop").press("Enter")
    expect(page.locator(".result h2")).to_have_text("Stopped")
    page.goto("/")
    for part in ("#finished", "#sheet"):
        expect(page.locator(part)).to_contain_text("stopped")


def test_the_table_says_who_plays_for_a_file_that_went_bad(host, data, browse, tmp_path):
    shutil.copy(DUEL_FILE, file := tmp_path / "mine.safetensors")
    store_table(data, "one", DUEL, ["ann", "@mine"], moves=["10+3"])
    page = browse(host(opponents=tmp_path), "/t/one", token="ann")
    at_state(page, 1)
    file.write_bytes(b"torn")
    page.keyboard.press("e")
    expect(page.locator("#toast")).to_have_text("Mine can no longer play, so heuristic takes over")
    expect(page.locator(".seat bdi").last).to_have_text("heuristic (was mine)")


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_phone_shows_each_seats_whole_note(sit, players):
    deal = DUEL.replace("players 2", f"players {players}\ndecks 4\nfill_spaces one")
    seats = ["ann", "@easy", "cyd", "dot"][:players]
    _, page = sit(deal, seats, phone=True, clock=120, round=2)
    expect(page.locator(".notes")).to_contain_text(["you"])
    assert not spills(page, ".notes span")
    for move in page.locator(".move").all():
        expect(move).to_be_in_viewport(ratio=0.99)


def test_a_phone_has_room_for_the_largest_prices(sit):
    moves = ["pair", "rescue", "recall", "match", "jack", "queen", "king"]
    prices = "".join(f"{move}_points 10000\n" for move in moves)
    _, page = sit(f"{JOKERS}face_points card\n{prices}", ["ann", "bob"], phone=True)
    expect(page.locator('.move[value="pair K"]')).to_contain_text("+50000")
    assert not spills(page, ".move small")
    price, uses = (
        page.locator(f".recall {part} small").bounding_box() for part in (".move", ".about")
    )
    assert price["x"] + price["width"] <= uses["x"]


@pytest.mark.parametrize("size", [(360, 640), (640, 360), (1120, 700)])
def test_the_waiting_panel_stays_on_the_felt(site, browse, size):
    rules = {name: rule.high for name, rule in game_spec("13").rules.items() if rule.group}
    rules |= {"winner": "points", "table_size": 9, "fill_spaces": "one"}
    ticket = site.open(seats=["person"] * 4, clock=30, open_discards=True, **rules)
    page = browse(site, f"/t/{ticket['table']}", token=ticket["token"], phone=True)
    page.set_viewport_size({"width": size[0], "height": size[1]})
    panel, felt = (page.locator(part).bounding_box() for part in (".card-over", ".felt"))
    assert felt["y"] <= panel["y"] <= felt["y"] + felt["height"] - panel["height"]


def test_a_player_who_has_left_still_reads_the_game_as_theirs(sit):
    site, page = sit(DUEL, ["bob", "ann"])
    button(page, "Leave").click()
    page.locator("#confirm").get_by_role("button", name="Leave").press("Enter")
    expect(page.locator("#home")).to_be_visible()
    page.goto("/t/one")
    expect(page.locator(".notes").last).to_have_text("you · left · AI")
    expect(button(page, "Leave")).to_be_hidden()
    site.visit("one", "bob").finish_game()
    expect(page.locator(".reasons")).to_contain_text("You left, and the AI finished the game.")
    expect(button(page, "New game")).to_be_hidden()


def test_dragging_a_card_that_has_no_move_says_so(sit):
    _, page = sit(GAPS)
    assert not [move for move in replay(GAPS).legal_moves() if move.startswith("5s")]
    drag(page, "5s", '[data-to="4"]')
    expect(page.locator("#toast")).to_have_text("The 5 of spades has no move")


def test_a_seat_outlasts_a_server_that_lacks_its_table(site, browse):
    page = browse(site, "/t/one", token="ann")
    page.goto("/")
    expect(page.locator("#lobby")).to_contain_text("No table")
    assert page.evaluate("JSON.parse(localStorage['faceup.1.seats']).one?.token") == "ann"


def test_the_score_sheet_drops_no_game(sit):
    _, page = sit(GAPS)
    lines = [{"id": n, "when": 0, "game": "Patience", "marks": 0, "score": 1} for n in range(500)]
    page.evaluate("lines => localStorage['faceup.1.sheet'] = JSON.stringify(lines)", lines)
    button(page, "Stop and score").click()
    page.locator("#confirm").get_by_role("button", name="Stop").press("Enter")
    expect(page.locator(".sheet tfoot")).to_contain_text("501 games")
