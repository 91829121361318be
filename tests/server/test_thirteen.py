"""13 at the table, over the WebSocket."""

import pytest

from faceup.games import replay
from tests.server.helpers import DUEL, store_table


def cards(view):
    return [place["card"] for place in view["board"]["places"]]


@pytest.mark.parametrize(
    "options",
    [
        {"seats": ["person"]},
        {"seats": ["expert", "person"]},
        {"seats": ["person", "easy", "random", "mcts:20"], "decks": 2, "face_points": "card"},
    ],
)
def test_a_whole_game_agrees_with_its_record_and_its_log(site, options):
    player = site.sit(**options)
    view = player.finish_game()
    game = replay(site.http.get(f"/tables/{view['table']}/record").text)
    assert (game.over, game.winner, game.rules) == (True, view["winner"], view["rules"])
    assert game.rules["decks"] == options.get("decks", 1)
    for seat, score in enumerate(game.scores):
        items = [item for entry in player.log if entry["seat"] == seat for item in entry["points"]]
        assert score == view["seats"][seat]["score"] == sum(item["points"] for item in items)


def test_the_picked_cards_leave_and_the_rest_keep_their_places(duel):
    _, ann, _ = duel
    before = cards(ann.view)
    after = cards(ann.play("10+3", picked=[2, 1]))
    assert after == [before[0], None, None, *before[3:]]
    filled = cards(ann.play("fill"))
    assert [filled[0], *filled[3:]] == [before[0], *before[3:]]
    assert ann.log[-1]["laid"] == filled[1:3]


def test_each_move_says_what_it_pays_or_why_it_is_refused(duel):
    board = duel[1].view["board"]
    assert board["moves"]["four K"] == {"points": 200, "why_not": None}
    assert board["moves"]["match"]["why_not"] == "it needs both jokers on the table"
    assert board["penalties"] == [{"for": "jokers", "points": -50}]


def test_a_space_counts_down_to_the_turn_that_pays_for_it(host, data):
    store_table(data, "solo", DUEL.replace("players 2", ""))
    ann = host().visit("solo", "ann")
    countdown = []
    for made in ("10+3", "10+3", "8+5", "7+6"):
        board = ann.play(made)["board"]
        charged = {"for": "overdue spaces", "points": -20} in board["penalties"]
        countdown.append((board["places"][0]["due_in"], charged))
        ann.play("end")
    assert countdown == [(3, False), (2, False), (1, False), (0, True)]


def test_friends_join_from_the_lobby_and_others_watch(site):
    site.open(seats=["person", "person"])
    ann = site.sit(seats=["person", "person"], name="Ann", listed=True)
    table = ann.view["table"]
    assert (ann.view["phase"], ann.view["board"], ann.view["legal"]) == ("waiting", None, [])
    assert [listed["table"] for listed in site.http.get("/tables").json()] == [table]

    bob = site.visit(**site.join(table, "Bob"))
    assert site.join(table, "Cy")["code"] == "conflict"
    watcher = site.visit(table)
    ann.until(lambda view: view["watchers"] == 1)
    ann.play(ann.view["legal"][0])
    for visitor, seat in ((ann, 0), (bob, 1), (watcher, None)):
        view = visitor.until(lambda view: view["state"] == 1)
        assert (view["you"], view["board"]) == (seat, ann.view["board"])


def test_agents_take_the_free_seats_of_a_table_that_stops_waiting(site):
    ann = site.sit(seats=["person", "easy", "person"])
    ann.send("start")
    view = ann.until(lambda view: view["phase"] == "playing")
    assert [seat["agent"] for seat in view["seats"]] == [None, "easy", "expert"]


def test_a_rematch_waits_for_everyone_and_passes_the_lead_on(host, data):
    store_table(data, "short", "game 13\nplayers 2\ndecks 4\nboard" + " 8" * 16, ["ann", "bob"])
    site = host()
    ann, bob = site.visit("short", "ann"), site.visit("short", "bob")
    ann.send("rematch")
    assert bob.until(lambda view: view["seats"][0]["rematch"])["phase"] == "over"
    bob.send("rematch")
    view = ann.until(lambda view: view["round"] == 2)
    assert (view["you"], view["to_move"], view["state"], ann.log) == (1, 0, 1, [])
    assert view["rules"]["decks"] == 4


def test_wins_are_counted_across_rematches(site):
    ann = site.sit(seats=["person", "greedy"])
    winner = ann.view["seats"][ann.finish_game()["winner"]]["name"]
    ann.send("rematch")
    seats = ann.until(lambda view: view["round"] == 2)["seats"]
    assert all(seat["wins"] == (seat["name"] == winner) for seat in seats)


def test_an_agent_stands_in_when_the_clock_runs_out_until_the_player_is_back(host, data):
    store_table(data, "timed", DUEL, ["ann", "bob"], clock=1)
    site = host()
    bob = site.visit("timed", "bob")
    assert bob.view["clock"]["running"]
    bob.wait_for_turn()
    assert {(entry["seat"], entry["stand_in"]) for entry in bob.log} == {(0, True)}

    bob.finish_turn()
    bob.wait_for_turn()
    assert bob.heard[-2]["clock"]["left"] > 0, "an absent player is not waited for twice"
    ann = site.visit("timed", "ann")
    bob.finish_turn()
    ann.until(lambda view: view["state"] == bob.view["state"])
    ann.play(ann.view["legal"][0])
    assert not ann.log[-1]["stand_in"]


def test_the_clock_stands_still_while_no_player_is_there(host, data):
    store_table(data, "timed", DUEL, ["ann", "bob"], clock=30)
    assert host().visit("timed").view["clock"] == {"seconds": 30, "left": 30, "running": False}


def test_a_hint_ranks_every_move_but_not_against_people(site):
    ann = site.sit(seats=["person", "easy"])
    advice = ann.ask("hint")["advice"]
    chances = [item["value"] for item in advice]
    assert sorted(item["move"] for item in advice) == sorted(ann.view["legal"])
    assert 1 >= chances[0] == max(chances) >= min(chances) >= 0
    ann.play(advice[0]["move"], picked=advice[0]["picked"])

    bob = site.sit(seats=["person", "person"])
    site.join(bob.view["table"])
    bob.until(lambda view: view["phase"] == "playing")
    assert bob.ask("hint")["code"] == "forbidden"


def test_a_review_shows_each_move_on_the_table_as_it_lay(site):
    ann = site.sit(seats=["person", "random"])
    dealt = ann.view["board"]["places"]
    view = ann.finish_game()
    review = site.http.get(f"/tables/{view['table']}/review").json()
    steps = review["steps"]
    assert [(s["move"], s["picked"]) for s in steps] == [(e["move"], e["picked"]) for e in ann.log]
    assert (steps[0]["places"], review["places"]) == (dealt, view["board"]["places"])
    assert all(step["loss"] == step["best_value"] - step["value"] >= 0 for step in steps)
