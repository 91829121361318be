"""A site's stand-in for the server, under Node: it says what the server says, and keeps games."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from faceup.agents import load_opponent
from faceup.agents.exporting import find_exported
from faceup.games import from_position, new_game, replay
from faceup.games.base import stated_rules
from faceup.server.publishing import export_site
from tests.javascript.node import node
from tests.server.helpers import JOKERS, store_table

HERE = Path(__file__).parent
RUN = HERE.parent / "released" / "6642f1d" / "ppo"
FORMAT_1 = json.loads((HERE / "site-format-1.json").read_text())
MY_GAMES = {"request": "/my-games", "body": {"games": 1000}}
FREE = {"set_points": 0, "pair_points": 0, "pip_points": 0, "recall_points": 0, "space_penalty": 0}
SEED = 2**61  # too large for a JavaScript number
REVIEWED = "t0", "t3", "t4", "t5"  # the others would take seconds
TABLES = [
    (["ann"], {}),
    (["ann"], {"solo_win": "remainder", "decks": 2, "bust": -9000, "table_size": 25}),
    (["ann"], {"recall_limit": 1, "table_size": 25}),
    (["ann"], FREE | {"bust": -60}),
    (["ann", "@expert"], {}),
    (["ann", "@expert"], {"winner": "points", "head_start": 40, "pair_limit": 1}),
    (["ann", "bob", "@expert"], {"decks": 2}),
    (["ann", "bob"], {"fill_spaces": "one", "face_points": "card", "table_size": 21}),
    (["ann", "bob"], {"decks": 3, "rescue_reshuffles": False, "table_size": 25}),
    (["ann", "bob", "cy", "di"], FREE | {"winner": "points", "bust": -100, "table_size": 24}),
]


def stand_in_of(folder, agent):
    export_site(find_exported(str(agent), None, {}), folder / "site", "13")
    (folder / "package.json").write_text('{"type": "module"}')
    (app,) = folder.glob("site/app-*")
    return lambda *visits: json.loads(node(HERE / "stand_in.js", app, given=json.dumps(visits)))


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    return stand_in_of(tmp_path_factory.mktemp("export"), "level:3")


def kept(*games):
    return {f"game.{game['table']}.{game['round']}": json.dumps(game) for game in games}


def as_stored(table, game, seats, seed):
    """What `store_table` gives the server."""
    return FORMAT_1["playing"] | {
        "table": table,
        "round": 1,
        "first_state": 0,
        "rules": stated_rules("13", game.rules, {}),
        "deal": game.deal_lines()[0].split()[1:],
        "seed": str(seed),
        "seats": [
            {"name": name.lstrip("@"), "agent": name[1:] if name[0] == "@" else None, "wins": 0}
            for name in seats
        ],
        "moves": [],
        "practice": False,
        "outcome": {"scores": game.scores, "to_move": 0, "winner": None, "ending": None},
    }


def comparable(value):
    """Without suits and times, which each side makes up, and with values as near as they agree."""
    if isinstance(value, dict):
        times = {name: bool(value[name]) for name in ("ended", "visited") if name in value}
        order = (
            {"house_rules": list(value["house_rules"].items())} if "house_rules" in value else {}
        )
        return {name: comparable(item) for name, item in (value | times | order).items()}
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return re.sub(r"^(10|[2-9AJQK])[csdh]$", r"\1", value) if isinstance(value, str) else value


def approximately(value):
    if isinstance(value, dict):
        return {name: approximately(item) for name, item in value.items()}
    if isinstance(value, list):
        return [approximately(item) for item in value]
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


def a_message(view, luck):
    """Mostly a move, with the last of the cards that would do. Fours and jokers come first."""
    if luck.random() < 0.12:
        stale = {"type": "move", "move": view["legal"][0], "state": view["state"] + 1}
        miss = {"type": "move", "move": view["legal"][0], "picked": [30]}
        return luck.choice([{"type": "hint"}, {"type": "undo"}, {"type": "rematch"}, stale, miss])
    others = [move for move in view["legal"] if "+" not in move and move != "end"]
    move = luck.choice(others if others and luck.random() < 0.7 else view["legal"])
    lying, picked = [(place["card"] or "")[:-1] for place in view["board"]["places"]], []
    for rank in move.split("+") if "+" in move else []:
        picked.append(max(n for n, at in enumerate(lying) if at == rank and n not in picked))
    return {"type": "move", "move": move, "picked": picked}


def play_at_the_server(site, table, seats, opening):
    """The steps of a whole game, and all that they brought but states; and each seat's states."""
    people = {seat: site.visit(table, name) for seat, name in enumerate(seats) if name[0] != "@"}
    steps, replies, reached, luck = [], [], 0, random.Random(table)

    def ready(view):
        present = all(view["seats"][seat]["connected"] for seat in people)
        return present and view["state"] >= reached and view["to_move"] in (*people, None)

    def caught_up():
        for person in people.values():
            person.until(ready)
        return people[0].view

    while (view := caught_up())["legal"]:
        opens = len(steps) < len(opening)
        message = {"type": "move", "move": opening[len(steps)]} if opens else a_message(view, luck)
        steps.append({"state": view["state"]} | message)
        (mover := people[view["to_move"]]).socket.send(json.dumps(steps[-1]))
        if (reply := mover.receive())["type"] != "state":
            replies.append(reply)
        reached = reply.get("state", reached)
    heard = [message for person in people.values() for message in person.heard]
    states = {(view["state"], view["you"]): view for view in heard if view["type"] == "state"}
    return steps, replies, states


def tables():
    """Each one's seats, its deal, and any moves to open with, which random play would miss."""
    for n, (seats, rules) in enumerate(TABLES):
        yield seats, new_game("13", seed=n, players=len(seats), **rules).record(), []
    yield ["ann", "bob"], JOKERS, ["match"]
    yield ["ann", "bob"], JOKERS, ["pair Q"]
    won = replay(deal := new_game("13", seed=3).record(), SEED)
    while not won.over:
        won.play(load_opponent("heuristic").choose(won))
    yield ["ann"], deal, [played.name for played in won.history]


def test_the_same_games_bring_the_same_messages(stand_in, host, data, monkeypatch):
    monkeypatch.setattr("faceup.server.thinking.ADVISER", "expert")  # a site has no `champion`
    laid = {f"t{n}": table for n, table in enumerate(tables())}
    for table, (seats, deal, _) in laid.items():
        store_table(data, table, deal, seats, SEED)
    site = host(messages_a_second=10_000, requests_a_second=10_000)
    visits, expected = [], []
    for table, (seats, deal, opening) in laid.items():
        steps, replies, states = play_at_the_server(site, table, seats, opening)
        paths = [f"/tables/{table}/result?round=1"]
        if table in REVIEWED:
            paths.append(f"/tables/{table}/review?round=1")
        answers = [site.http.get(path).json() for path in paths]
        answers.append(site.http.post("/my-games", json={"tokens": {table: "ann"}}).json())
        del answers[-1]["kept_days"]
        answers.append(site.http.get(f"/tables/{table}/record").text)
        steps += [*({"request": path} for path in paths), MY_GAMES, {"record": 1}]
        stored = kept(as_stored(table, replay(deal), seats, SEED))
        visits.append({"stored": stored, "table": table, "steps": steps})
        expected.append((replies, states, answers))

    seen = set()
    for visit, (replies, states, answers) in zip(stand_in(*visits), expected, strict=True):
        shown = [message for message in visit["heard"] if message["type"] == "state"]
        assert [view["state"] for view in shown] == sorted({state for state, _ in states})
        for view in shown:
            assert comparable(view) == comparable(states[view["state"], view["you"]])
            cards = Counter(place["card"] for place in view["board"]["places"])
            assert all(cards[card] <= view["rules"]["decks"] for card in cards.keys() - {None, "*"})
            seen |= {view["ending"], *(entry["move"].split()[0] for entry in view["log"])}
            seen |= {view["practice"] and "practice", view["board"]["why_lost"] and "lost"}
        others = [message for message in visit["heard"] if message["type"] != "state"]
        assert others == approximately(replies)
        assert comparable(visit["answers"]) == approximately(comparable(answers))
        assert replay(visit["answers"][-1]).scores == [seat["score"] for seat in shown[-1]["seats"]]
        seen |= {message.get("code", message["type"]) for message in others}
    assert seen >= {"four", "pair", "rescue", "recall", "match", "cleared", "stuck", "bust", "lost"}
    assert seen >= {"practice", "hint", "stale", "invalid", "forbidden", "conflict"}


def test_the_ai_is_shown_the_same_whatever_cards_are_to_come(stand_in):
    game, seats = new_game("13", seed=0, players=2), ["ann", "@level:3"]
    steps = [
        {"type": "hint", "state": 0},
        {"type": "move", "state": 0, "move": game.legal_moves()[0]},
    ]
    steps += [{"type": "move", "state": 1, "move": "end"}]
    tables = [kept(as_stored("t", game, seats, seed)) for seed in (1, 2)]
    one, other = stand_in(*({"stored": stored, "table": "t", "steps": steps} for stored in tables))
    assert one["asked"][:2] == other["asked"][:2]
    assert [(each["question"], each["level"]) for each in one["asked"][:2]] == [
        ("advise", "expert"),
        ("choose", 3),
    ]
    assert from_position(one["asked"][0]["position"]).key() == game.key()  # it refuses other fields


def test_games_of_format_1_open_and_go_on(stand_in):
    stored, playing = kept(*FORMAT_1.values()), FORMAT_1["playing"]
    state = playing["first_state"] + len(playing["moves"])
    steps = [MY_GAMES, {"record": 1}, {"type": "move", "state": state, "move": "fill"}]
    (visit,) = stand_in({"stored": stored, "table": playing["table"], "steps": steps})
    mine, record = visit["answers"]
    assert [(game["round"], game["scores"]) for game in mine["games"]] == [
        (1, replay(record).scores)
    ]
    assert [table["moves"] for table in mine["tables"]] == [len(playing["moves"])]
    view, _, after = visit["heard"]
    assert (view["round"], view["practice"], view["house_rules"]) == (2, True, {"table_size": 12})
    assert [seat["score"] for seat in view["seats"]] == playing["outcome"]["scores"]
    assert after["log"][0]["laid"] == ["5d", "4c"]  # what its seed has always brought


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"format": 2}, "a newer version"),
        ({"seats": []}, "damaged"),
        ({"rules": {"decks": 9}}, "damaged"),
        ({"moves": [{"line": "end", "picked": []}]}, "damaged"),
    ],
)
def test_a_game_that_cannot_be_read_stays_shut_and_untouched(stand_in, change, why):
    stored = kept(FORMAT_1["finished"], FORMAT_1["playing"] | change | {"table": "bad"})
    stored["game.torn.1"] = '{"format": 1, "tab'
    steps = [{"type": "leave"}, {"request": "/tables", "body": {}}, MY_GAMES]
    (visit,) = stand_in({"stored": stored, "table": "bad", "steps": steps})
    (closed,) = visit["heard"]
    assert (closed["type"], why in closed["error"]) == ("closed", True)
    assert visit["stored"].items() > stored.items()
    assert visit["answers"][-1]["finished"] == 1


def test_a_rematch_passes_the_lead_on_and_leaving_keeps_only_finished_games(stand_in):
    over = FORMAT_1["finished"] | {"closed": False}
    steps = [{"type": "rematch", "state": len(over["moves"])}, {"type": "leave"}, MY_GAMES]
    (visit,) = stand_in({"stored": kept(over), "table": over["table"], "steps": steps})
    result, dealt, *_, closed = visit["heard"]
    before, after = ([(s["name"], s["wins"]) for s in view["seats"]] for view in (result, dealt))
    assert (after, dealt["round"], dealt["state"]) == (before[::-1], 2, result["state"] + 1)
    (mine,) = visit["answers"]
    assert (closed["type"], mine["tables"], mine["finished"]) == ("closed", [], 1)


def test_only_the_oldest_finished_games_make_way(stand_in):
    finished = [FORMAT_1["finished"] | {"table": f"t{n}", "visited": 5 + n} for n in range(202)]
    stored = kept(*finished, FORMAT_1["playing"] | {"visited": 1})
    (visit,) = stand_in({"stored": stored, "steps": [{"request": "/tables", "body": {}}]})
    assert stored.keys() - visit["stored"].keys() == {"game.t0.1", "game.t1.1"}


def test_a_new_table_has_the_rules_that_are_asked_for_and_a_name_for_each_seat(stand_in):
    seats = {"seats": ["person"] * 3, "name": " Ann\u202e\n", "friends": ["Ann", ""]}
    bodies = [seats | {"winner": "points", "decks": 2}, {"table_size": 26}]
    steps = [*({"request": "/tables", "body": body} for body in bodies), MY_GAMES]
    _, refusal, mine = stand_in({"steps": steps})[0]["answers"]
    (table,) = mine["tables"]
    assert table["rules"] == new_game("13", players=3, decks=2, winner="points").rules
    assert [seat["name"] for seat in table["seats"]] == ["Ann", "Ann (2)", "Player 3"]
    assert "from 9 to 25" in refusal["error"]


def test_a_trained_run_plays_its_own_rules_and_a_later_export_plays_on_for_it(stand_in, tmp_path):
    game = as_stored("t", new_game("13", seed=0, players=2), ["@trained", "ann"], 1)
    steps = [{"request": f'/opponents?rules={{"decks":{decks}}}'} for decks in (1, 2)]
    steps += [{"request": "/tables", "body": {"seats": ["person", "trained"], "decks": 2}}]
    visit = {"stored": kept(game), "table": "t", "steps": steps}
    (own,), (later,) = stand_in_of(tmp_path, RUN)(visit), stand_in(visit)
    usual, larger, refusal = own["answers"]
    assert (usual[-1]["plays"], larger[-1]["plays"], refusal["code"]) == (True, False, "invalid")
    assert {each["network"] for each in own["asked"]} == {"networks/trained.bin"}
    names = [played["heard"][-1]["seats"][0]["name"] for played in (own, later)]
    assert names == ["trained", "expert (was trained)"]
