"""13's house rules in a real browser."""

from itertools import count

import pytest
from playwright.sync_api import expect

from faceup.agents import load_opponent
from faceup.games import game_spec, new_game, replay
from faceup.games.thirteen.layout import Layout
from tests.agents.helpers import untrained_file
from tests.server.browser.acts import button, move, watch
from tests.server.helpers import WON_ON_POINTS

DECLARED = game_spec("thirteen").rules
NUMBERS = {name: 701 + n for n, (name, rule) in enumerate(DECLARED.items()) if rule.group}
HOUSE = NUMBERS | {"bust": -7777, "pair_limit": 7, "table_size": 25}
HOUSE |= {"recall_limit": 1, "head_start": 9}
WORDS = {"winner": "points", "fill_spaces": "one", "face_points": "card", "solo_win": "remainder"}


def test_a_trained_file_is_offered_once_the_form_has_its_rules(host, browse, tmp_path):
    untrained_file(new_game("13", players=2, table_size=25)).write(tmp_path / "big.safetensors")
    page = browse(host(opponents=tmp_path))
    button(page, "Open a table").click()
    expect(page.locator("#seat-choices [value='level:1']")).to_have_count(2)
    expect(page.locator("[value=big]")).to_have_count(0)
    page.get_by_text("More rules").click()
    page.get_by_label("Places on the table").fill("25")
    page.keyboard.press("Tab")
    expect(page.locator("#seat-choices [value=big]")).to_have_count(2)
    expect(page.locator("#quick [value=big]")).to_have_count(0)


def test_the_form_sets_every_rule_and_the_table_explains_them(site, browse):
    page = browse(site)
    rules, field = page.locator("#help-thirteen"), lambda name: page.locator(f"[name={name}]")
    for words in ("Points don't decide", "for 130 points", "at −500 you", "Rescue1222"):
        expect(rules).to_contain_text(words)

    button(page, "Open a table").click()
    page.get_by_text("More rules").click()
    page.get_by_label("Places on the table").fill("26")
    button(page, "Open the table").click()
    expect(page.locator(".problem")).to_contain_text("expected a whole number from 9 to 25")
    for name, value in HOUSE.items():
        field(name).fill(str(value))
    for name, value in WORDS.items():
        field(name).select_option(value)
    field("rescue_reshuffles").uncheck()
    field("decks").select_option("2")
    page.get_by_label("Seat 2").select_option("easy")
    button(page, "Open the table").click()

    assert watch(site, page).view["house_rules"] == HOUSE | WORDS | {"rescue_reshuffles": False}
    expect(page.locator(".house")).to_contain_text("most points win · 7 pairs a game")
    explained = rules.locator(".columns")
    truths = ["most points", "Deal one card", "for each card", "Pair 7, rescue 1", "At −7777 you"]
    for words in [*truths, *(str(NUMBERS[name]) for name in NUMBERS if name != "bust")]:
        expect(explained).to_contain_text(words)
    for words in ("decide", "every space", "130", "The first puts"):
        expect(explained).not_to_contain_text(words)


@pytest.mark.parametrize("size", [10, 17, 25])
def test_a_table_of_any_size_fits_a_phone_and_the_arrows_follow_it(sit, size):
    game = new_game("13", seed=1, players=2, table_size=size)
    _, page = sit(game.record(), ["ann", "bob"], phone=True)
    places, columns = page.locator("button.place"), Layout(game).columns
    expect(places).to_have_count(size)
    assert places.first.bounding_box()["width"] >= 44
    for part in (places.nth(columns - 1), places.last, move(page, "match")):
        expect(part).to_be_in_viewport(ratio=1)
    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(places.nth(columns + 1)).to_be_focused()
    assert page.evaluate("document.activeElement.ariaLabel").endswith("row 2, column 2")


@pytest.mark.parametrize(
    ("rule", "winner", "why"),
    [
        ("", "You win!", "You had the most points, 330"),
        ("king_points 0", "bob wins", "You and bob tied on 130 points"),
    ],
)
def test_the_result_says_who_won_on_points(sit, rule, winner, why):
    deal, moves = WON_ON_POINTS
    _, page = sit(deal + rule, ["ann", "bob"], moves=moves)
    expect(page.locator(".result h2")).to_have_text(winner)
    expect(page.locator(".reasons")).to_contain_text("Nobody could move")
    expect(page.locator(".reasons")).to_contain_text(why)


def test_a_head_start_and_a_recall_limit_are_shown_and_explained(sit):
    game = new_game("13", seed=1, players=3, head_start=70, recall_limit=0)
    _, page = sit(game.record(), ["ann", "bob", "cy"])
    expect(page.locator(".seat .score")).to_have_text(["0", "70", "140"])
    expect(page.locator(".house")).to_contain_text("no recall · a head start of 70 a seat")
    expect(page.locator(".recall .why")).to_have_text("This game has no uses of it left")
    for words in ("starts with 70 points", "recall 0.", "a solo game can't be won"):
        expect(page.locator("#help-thirteen .columns")).to_contain_text(words)


def test_a_win_with_a_remainder_is_not_said_to_take_the_last_card(sit):
    expert = load_opponent("expert", 0)
    for seed in count():
        game = new_game("13", seed=seed, solo_win="remainder", recall_limit=0)
        game = replay(deal := game.record(), 1)
        while not game.over:
            game.play(expert.choose(game))
        if game.winner == 0:
            break
    _, page = sit(deal, moves=[played.name for played in game.history])
    expect(page.locator(".result h2")).to_have_text("You win!")
    expect(page.locator(".reasons")).to_contain_text("the cards left added to only 12.")
    expect(page.locator("#caption")).to_contain_text("a remainder under 13 wins")
    expect(page.locator("#help-thirteen .columns")).to_contain_text("add to less than 13")
    expect(page.locator("#help-thirteen .columns")).not_to_contain_text("clear every card")


def test_the_recommended_rules_are_a_preset_that_follows_the_size(site, browse):
    page = browse(site)
    patience, form = page.locator("#patience"), page.locator("#new-table")
    patience.get_by_label("Recommended").check()
    expect(patience.locator("[name=hard]")).to_be_checked()
    patience.locator("[name=hard]").uncheck()
    expect(patience.get_by_label("Original")).to_be_checked()

    button(page, "Open a table").click()
    expect(form.get_by_label("Original")).to_be_checked()
    page.get_by_text("More rules").click()
    page.get_by_label("Places on the table").fill("20")
    page.keyboard.press("Tab")
    expect(form.locator("[name=preset]:checked")).to_have_count(0)
    form.get_by_label("Recommended").check()
    form.locator("[name=decks]").select_option("2")
    expect(form).to_contain_text("Recommended: most points win, a head start of 80 a seat")
    page.get_by_label("Seat 2").select_option("easy")
    button(page, "Open the table").click()
    assert watch(site, page).view["house_rules"] == {"winner": "points", "head_start": 80}
