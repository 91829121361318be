"""13 under house rules, at the table and through the API."""

import json

import pytest

from faceup.games import from_position, game_spec, new_game, replay
from faceup.server.boards import board_for
from tests.agents.helpers import untrained_file
from tests.games.positions import random_rules
from tests.server.helpers import WON_ON_POINTS, store_table


@pytest.mark.parametrize("size", [9, 25])
def test_a_table_takes_every_rule_and_keeps_it_through_undo_a_restart_and_a_review(host, size):
    chosen = {"winner": "points", "table_size": size, "fill_spaces": "one", "bust": -100_000}
    rules, site = random_rules(size, **chosen, decks=1, pair_limit=3), host()
    del rules["players"]  # the seats say
    ticket = site.open(seats=["person", "easy"], **rules)
    ann = site.visit(**ticket)
    assert ann.view["rules"] == rules | {"players": 2}
    assert ann.view["house_rules"].items() >= chosen.items()
    best = ann.ask("hint")["advice"][0]
    dealt = ann.view["board"]
    ann.play(best["move"], picked=best["picked"])
    ann.send("undo")
    assert ann.until(lambda view: view["practice"])["board"] == dealt
    ann.finish_turn()
    before = ann.wait_for_turn()
    site.close()

    site = host()
    ann = site.visit(**ticket)
    assert [ann.view[key] for key in ("rules", "board")] == [before["rules"], before["board"]]
    view = ann.finish_game()
    assert {len(entry["laid"]) for entry in ann.log if entry["move"] == "fill"} <= {1}
    game = replay(site.http.get(f"/tables/{ticket['table']}/record").text)
    assert (game.rules, game.winner) == (view["rules"], view["winner"])
    steps = site.http.get(f"/tables/{ticket['table']}/review").json()["steps"]
    assert [len(step["places"]) for step in steps] == [size] * len(ann.log)


def test_a_number_out_of_its_range_gets_the_range(site):
    for name, rule in game_spec("thirteen").rules.items():
        if rule.kind is int and name != "players":
            refusal = site.http.post("/tables", json={name: rule.high + 1}).json()
            assert f"{name} must be a whole number from {rule.low} to" in refusal["error"]


def test_a_position_brings_its_own_rules(site):
    position = new_game("13", seed=1, players=2, table_size=25, fill_spaces="one").position()
    answer = site.http.post("/move", json={"position": position, "values": True}).json()
    assert {each["move"] for each in answer["values"]} == {*from_position(position).legal_moves()}


def test_a_file_is_offered_for_just_the_rules_at_which_it_may_sit(host, tmp_path):
    untrained_file(new_game("13", players=2, table_size=20)).write(tmp_path / "big.safetensors")
    site = host(opponents=tmp_path)
    for rules, plays in [
        ({}, False),
        ({"table_size": 20}, True),
        ({"table_size": 20, "king_points": 0}, True),
        ({"table_size": 20, "winner": "points"}, False),
    ]:
        asked = {"rules": json.dumps(rules | {"players": 2})}
        assert site.http.get("/opponents", params=asked).json()[-1]["plays"] == plays
        opened = site.http.post("/tables", json={"seats": ["person", "big"], **rules})
        assert opened.is_success == plays
    for text, cause in ("[", "JSON object"), ('{"seed": 1}', "no option"), ('{"bust": 0}', "to -1"):
        assert cause in site.http.get("/opponents", params={"rules": text}).json()["error"]


def test_a_winner_on_points_is_not_out_though_stuck(host, data):
    deal, moves = WON_ON_POINTS
    store_table(data, "duel", deal, ["ann", "bob"], moves=moves)
    view = host().visit("duel", "ann").view
    assert (view["ending"], view["winner"], view["board"]["out"]) == ("stuck", 0, [False, False])


def test_a_space_that_costs_nothing_is_never_due():
    board = board_for(WON_ON_POINTS[0] + "space_penalty 0", 0)
    board.apply(board.check("10+3"))
    assert board.payload()["places"][0] == {"card": None, "due_in": None}
