"""People come and go, and what they played is kept as it was."""

import math
import re
from pathlib import Path
from typing import get_args

import pytest

from faceup.games import replay
from faceup.server import messages
from faceup.server.limits import DAY
from faceup.server.pages import page
from tests.server.helpers import DUEL, eventually, run_sql, store_table, whole_game


@pytest.fixture
def ended(data):
    """Store a finished duel, and return its winner's seat."""
    moves, winner = whole_game(DUEL)
    store_table(data, "duel", DUEL, ["ann", "bob"], moves=moves)
    return winner


def my_games(site, **tokens):
    return site.http.post("/my-games", json={"tokens": tokens}).json()


def test_leaving_rewrites_nothing_and_starts_no_rematch(host, ended):
    site = host()
    both = [site.visit("duel", "ann"), site.visit("duel", "bob")]
    winner, loser = both[ended], both[1 - ended]
    loser.send("rematch")
    loser.until(lambda view: view["seats"][1 - ended]["rematch"])
    winner.send("leave", state=0)
    view = loser.until(lambda view: view["seats"][ended]["left"])
    seats = [(seat["name"], seat["agent"], seat["rematch"]) for seat in view["seats"]]
    assert seats == [("ann", None, False), ("bob", None, False)]
    assert (view["round"], view["winner"], view["seats"][ended]["wins"]) == (1, ended, 1)
    loser.send("rematch")
    assert loser.until(lambda view: view["round"] == 2)["phase"] == "waiting"


def test_a_finished_game_outlives_its_table_for_a_stated_time(host, ended):
    site = host()
    ann, bob = site.visit("duel", "ann"), site.visit("duel", "bob")
    record, log = site.http.get("/tables/duel/record").text, ann.log.copy()
    for visitor in (ann, bob):
        visitor.send("rematch")
    ann.until(lambda view: view["round"] == 2)
    assert site.http.get("/tables/duel/record?round=2").status_code == 409
    site.close()

    site = host(keep_unfinished=0)
    eventually(lambda: site.http.get("/tables/duel").status_code == 404)
    assert site.http.get("/tables/duel/record?round=1").text == record
    assert site.http.get("/tables/duel/result").json()["log"] == log
    mine = my_games(site, duel="bob")
    [game] = mine["games"]
    assert (game["you"], game["winner"], game["scores"]) == (1, ended, replay(record).scores)
    assert (mine["kept_days"], mine["gone"]) == (30, [])
    assert my_games(site, duel="guess")["gone"] == ["duel"]
    site.close()

    site = host(keep_games=0)
    eventually(lambda: my_games(site, duel="bob")["gone"])
    assert "no such game" in site.http.get("/tables/duel/review?round=1").text


def test_only_so_many_games_are_kept_and_a_damaged_one_costs_no_other(host, data):
    site = host(games=2, sweep_seconds=0.01)
    ticket = site.open(game="patience")
    ann, tokens = site.visit(**ticket), {ticket["table"]: ticket["token"]}
    for number in (2, 3, 4):
        ann.play("time")
        ann.send("rematch")
        ann.until(lambda view, number=number: view["round"] == number)
    eventually(lambda: [game["round"] for game in my_games(site, **tokens)["games"]] == [3, 2])
    site.close()
    run_sql(data, "UPDATE games SET outcome = '{', moves = '[{' WHERE round = 3")
    site = host()
    assert [game["round"] for game in my_games(site, **tokens)["games"]] == [2]
    assert "damaged" in site.http.get(f"/tables/{ticket['table']}/result?round=3").text


def test_one_addresss_games_push_out_only_its_own(host):
    site = host(games=4, sweep_seconds=0.01)
    ticket = site.open(game="patience")
    site.visit(**ticket).play("time")
    flooder, tokens = site.seen_from("127.0.0.2"), {}
    for rounds in (1, 1, 1, 1, 5):
        own = flooder.open(game="patience")
        tokens[own["table"]], bot = own["token"], flooder.visit(**own)
        for number in range(1, rounds + 1):
            bot.until(lambda view, number=number: view["round"] == number)
            bot.play("time")
            bot.send("rematch")
    eventually(lambda: my_games(site, **tokens)["finished"] == 3)
    assert len({game["table"] for game in my_games(site, **tokens)["games"]}) == 3
    assert my_games(site, **{ticket["table"]: ticket["token"]})["finished"] == 1


def test_format_1_is_migrated_and_its_finished_games_are_kept(host, data):
    run_sql(data, Path(__file__).with_name("format-1.sql").read_text())
    limits = {"keep_unfinished": -math.inf, "keep_games": 1e10}
    site = host(keep_photographed=math.inf, **limits)
    eventually(lambda: site.http.get("/tables/shuffling").status_code == 404)
    site.close()
    site = host(keep_photographed=math.inf, **limits)
    mine = my_games(site, shuffling="ann", aside="ann")
    assert [(game["table"], game["ending"]) for game in mine["games"]] == [("shuffling", "stopped")]
    assert [table["phase"] for table in mine["tables"]] == ["photographed"]


def test_only_a_player_hands_over_and_only_an_absent_persons_seat(host, data):
    store_table(data, "duel", DUEL, ["bob", "ann"])
    site = host()
    ann = site.visit("duel", "ann")
    assert site.visit("duel").ask("hand_over", seat=0)["code"] == "forbidden"
    assert [ann.ask("hand_over", seat=n)["code"] for n in (1, 2)] == ["conflict", "invalid"]
    ann.send("hand_over", seat=0)
    assert ann.until(lambda view: view["stand_in"])["stand_in"] == "expert"
    assert ann.wait_for_turn()["seats"][0]["handed_over"]
    assert all(entry["stand_in"] for entry in ann.log)
    bob = site.visit("duel", "bob")
    ann.finish_turn()
    assert (ann.view["stand_in"], bob.view["seats"][0]["handed_over"]) == (None, False)


def test_a_rematch_goes_on_without_one_who_is_away_until_they_return(host, data):
    deal = "game 13\nplayers 3\ndecks 4\nboard" + " 8" * 16
    store_table(data, "three", deal, ["ann", "cyd", "bob"])
    site = host()
    ann, bob = site.visit("three", "ann"), site.visit("three", "bob")
    for visitor in (ann, bob):
        visitor.send("rematch")
    ann.until(lambda view: view["seats"][0]["rematch"] and view["seats"][2]["rematch"])
    ann.send("hand_over", seat=1)
    bob.until(lambda view: view["round"] == 2 and view["log"])
    assert (bob.log[0]["seat"], bob.log[0]["stand_in"]) == (0, True)
    assert not site.visit("three", "cyd").view["seats"][0]["handed_over"]


def test_the_ai_finishes_a_game_that_both_have_left(duel):
    site, ann, bob = duel
    ann.send("leave")
    assert bob.wait_for_turn()["seats"][0]["agent"] == "expert"
    assert site.visit("duel", "ann").heard[0]["code"] == "forbidden"
    bob.send("leave")
    assert bob.until(lambda view: view["phase"] == "over")["you"] is None
    [game] = my_games(site, duel="ann")["games"]
    assert (game["winner"], game["won_by_stand_in"]) == (bob.view["winner"], True)


def test_the_ai_finishes_a_game_after_a_hand_over_and_a_leave(host, data):
    store_table(data, "duel", DUEL, ["ann", "bob"])
    ann = host().visit("duel", "ann")
    ann.send("hand_over", seat=1)
    ann.send("leave")
    assert ann.until(lambda view: view["phase"] == "over")["winner"] is not None


def test_a_win_is_the_players_if_a_stand_in_played_only_their_last_turn(host, data):
    moves, winner = whole_game(DUEL)
    last_turn = max(number for number, move in enumerate(moves[:-1]) if move == "end") + 1
    store_table(data, "duel", DUEL, ["ann", "bob"], moves=moves[:last_turn])
    site, (winning, losing) = host(), ["bob", "ann"] if winner else ["ann", "bob"]
    loser = site.visit("duel", losing)
    loser.send("hand_over", seat=winner)
    assert loser.finish_game()["winner"] == winner
    assert [entry for entry in loser.log if entry["seat"] == winner][-1]["stand_in"]
    [game] = my_games(site, duel=winning)["games"]
    assert not game["won_by_stand_in"]


@pytest.mark.parametrize("limit", ["tables", "tables_an_address"])
def test_an_unfinished_game_makes_way_early_only_once_tables_are_scarce(host, data, limit):
    for table, days in (("week", 7), ("year", 365)):
        store_table(data, table, DUEL, ["ann", "bob"], address="127.0.0.1")
        run_sql(data, f"UPDATE tables SET visited = visited - {days * DAY} WHERE id = '{table}'")
    site = host(sweep_seconds=0.01, **{limit: 4})
    eventually(lambda: site.http.get("/tables/year").status_code == 404)
    assert site.http.get("/tables/week").status_code == 200
    site.open(), site.open()
    eventually(lambda: site.http.get("/tables/week").status_code == 404)


def test_a_game_of_one_person_is_thrown_away_as_they_leave(site):
    ann = site.sit(seats=["person", "greedy"])
    assert ann.ask("leave")["type"] == "closed"
    assert site.http.get(f"/tables/{ann.view['table']}/result").status_code == 404


def test_a_result_shows_none_of_the_shuffle_that_followed_it(site):
    ann = site.sit(game="patience")
    table = ann.play("time", "elevens")["table"]
    assert site.http.get(f"/tables/{table}/result?round=1").json()["board"]["elevens"] is None


def test_the_lobby_offers_no_table_whose_host_has_gone(site):
    ticket = site.open(seats=["person", "person"], listed=True, clock=30, face_points="card")
    [listed] = site.http.get("/tables").json()
    assert (listed["clock"], listed["house_rules"]) == (30, {"face_points": "card"})
    site.visit(**ticket).socket.close()
    eventually(lambda: site.http.get("/tables").json() == [])
    site.visit(**ticket)
    assert site.http.get("/tables").json()


def test_one_token_takes_one_seat_and_no_two_seats_share_a_name(site):
    table = site.open(name="easy", seats=["person", "easy", "person", "person"])["table"]
    for token, status in (("short", 400), ("t" * 32, 201), ("t" * 32, 201)):
        joined = site.http.post(f"/tables/{table}/seats", json={"name": "expert", "token": token})
        assert joined.status_code == status
    visitor = site.visit(table, "t" * 32)
    visitor.send("start")
    seats = visitor.until(lambda view: view["phase"] == "playing")["seats"]
    assert [seat["name"] for seat in seats] == ["easy (2)", "easy", "expert", "expert (2)"]


def test_the_docs_name_every_message_and_every_field_of_a_state(duel):
    _, ann, _ = duel
    sections = page("api.html").split("<h3>")[1:]
    sent, _, fields, board, _ = (re.findall("<dt><code>(.*?)<", section) for section in sections)
    kinds = [model.model_fields["type"].annotation for model in get_args(messages.Message)]
    assert set(sent) == {name for kind in kinds for name in get_args(kind)}
    assert set(", ".join(fields).split(", ")) == ann.view.keys() - {"type"}
    assert set(", ".join(board).split(", ")) == ann.view["board"].keys()
    ann.socket.send('{"type": "ping"}')
    assert ann.answer() == {"type": "pong"}
