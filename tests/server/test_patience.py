"""Patience, quicky and Elevens at the table, over the WebSocket."""

import time

import pytest

from faceup.agents.patience.solver import solve
from faceup.games import replay
from tests.server.helpers import deal_and_moves, store_table

EARLY_QUICKY = """game quicky
columns Ac | 3c 2c | As 5c 4c | 5s 4s 3s 2s | 5d 4d 3d 2d Ad
pool 6c 7c 8c 9c 10c 6s 7s 8s 9s 10s 6d 7d 8d 9d 10d 2h 3h 4h 5h 6h 7h 8h 9h 10h Ah
"""
EARLY_COLUMNS = [rank + suit for suit in "csd" for rank in "A2345"]


@pytest.fixture
def seated(host, data, sample_patience):
    def sit(**options):
        store_table(data, "one", sample_patience[0], **options)
        site = host()
        return site, site.visit("one", "ann")

    return sit


def test_the_sample_game_wins_37_and_every_move_goes_where_it_was_said_to(seated, sample_patience):
    _, ann = seated()
    for move in sample_patience[1]:
        said = [entry for entry in ann.view["board"]["moves"] if entry["move"] == move]
        board = ann.play(move)["board"]
        if said and said[0]["to"] not in ("up", "out"):
            assert said[0]["card"] in board["columns"][said[0]["to"]]
    assert (ann.view["winner"], ann.view["seats"][0]["score"], board["marks"]) == (0, 37, 3)


def test_the_clock_ends_a_game(seated):
    site, ann = seated(clock=0.1)
    assert ann.until(lambda view: view["phase"] == "over")["ending"] == "time"
    assert site.http.get("/tables/one/record").text.endswith("time\n")


def test_a_game_that_its_player_stops_early_is_not_said_to_have_run_out_of_time(seated):
    site, ann = seated()
    assert ann.play("draw", "draw", "Ah up", "time")["ending"] == "stopped"
    record = site.http.get("/tables/one/record").text
    assert record.endswith("Ah up\n# stopped, and scored as it lies\n")
    assert replay(record).scores == [ann.view["seats"][0]["score"]] == [1]


def test_a_won_quicky_that_is_stopped_early_is_recorded_in_legal_moves(host, data):
    store_table(data, "one", EARLY_QUICKY, moves=[f"{card} up" for card in EARLY_COLUMNS])
    site = host()
    view = site.visit("one", "ann").play("time")
    record = site.http.get("/tables/one/record").text
    assert record.endswith("5d up\n" + "draw\n" * 25 + "stop\n")
    game = replay(record)
    assert (game.ending, game.winner, game.scores) == (view["ending"], 0, [14])
    assert view["seats"][0]["score"] == 14


def test_a_photograph_stops_the_clock_until_it_is_resumed_or_scored(seated):
    _, ann = seated(clock=240)
    ann.send("photograph")
    left = ann.until(lambda view: view["phase"] == "photographed")["clock"]["left"]
    assert ann.ask("move", move="draw")["code"] == "conflict"
    time.sleep(0.2)
    ann.send("resume")
    assert ann.until(lambda view: view["phase"] == "playing")["clock"]["left"] > left - 0.1
    ann.play("draw", "draw", "Ah up")
    ann.send("photograph")
    ann.until(lambda view: view["phase"] == "photographed")
    assert (ann.play("time")["phase"], ann.view["seats"][0]["score"]) == ("over", 1)


def test_elevens_gathers_the_next_deal(seated):
    _, ann = seated()
    assert ann.ask("move", move="elevens")["code"] == "invalid"
    elevens, gathered = ann.play("time", "elevens")["board"]["elevens"], []
    assert ann.ask("move", move="gather", picked=[0, 0])["code"] == "invalid"
    while not elevens["done"]:
        pair = elevens["pairs"][-1]
        gathered += [elevens["places"][place] for place in pair]
        elevens = ann.play("gather", picked=pair)["board"]["elevens"]
    ann.send("rematch")
    columns = ann.until(lambda view: view["round"] == 2)["board"]["columns"]
    assert [card for column in columns for card in column] == gathered[:15]


@pytest.mark.parametrize("game", ["patience", "quicky"])
def test_a_winnable_deal_can_be_won_with_no_mark(site, game):
    ann = site.sit(game=game, hard=True, winnable=True)
    for played in range(1, 7):  # a good share of hard deals can't be
        table = ann.until(lambda view, played=played: view["round"] == played)["table"]
        ann.play("time")
        deal, _ = deal_and_moves(site.http.get(f"/tables/{table}/record").text)
        assert solve(replay(deal), 100_000, max_marks=0)
        ann.send("rematch")


def test_a_hint_names_a_legal_move(seated):
    _, ann = seated()
    assert ann.ask("hint")["advice"][0]["move"] in ann.view["legal"]
