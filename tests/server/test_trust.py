"""The server alone decides, and tells nobody what is undrawn."""

import json
from pathlib import Path
from socket import create_connection, gethostname
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from faceup.games import replay
from faceup.server.opponents import Opponents
from tests.server.helpers import DUEL, Visitor, run_sql, store_table


def test_a_repeated_or_stale_move_changes_nothing(duel):
    _, ann, _ = duel
    ann.play("four K")
    for state in (0, 2, -1):
        assert ann.ask("move", move="10+3", state=state)["code"] == "stale"
    assert ann.play("10+3")["state"] == 2


def test_one_move_sent_from_two_tabs_at_once_is_made_once(duel):
    site, ann, _ = duel
    tabs = [ann, site.visit("duel", "ann")]
    for tab in tabs:
        tab.send("move", move="10+3")
    assert sorted(tab.answer().get("code", "made") for tab in tabs) == ["made", "stale"]


def test_only_the_seat_to_move_may_move(duel):
    site, ann, bob = duel
    assert bob.ask("move", move="10+3")["code"] == "conflict"
    for kind in ("start", "hint", "rematch", "photograph", "leave"):
        assert site.visit("duel").ask(kind)["code"] == "forbidden"
    assert site.visit("duel").ask("move", move="10+3")["code"] == "forbidden"
    assert site.visit("duel", "guess").heard[0]["code"] == "forbidden"
    assert ann.ask("rematch")["code"] == ann.ask("photograph")["code"] == "conflict"
    assert ann.play("10+3")["state"] == 1


@pytest.mark.parametrize(
    "move",
    [
        {"move": "recall 10"},
        {"move": "fill 2 2"},
        {"move": "time"},
        {"move": "8+5"},
        {"move": "four K", "picked": [8, 9, 10, 12]},
        {"move": "four K", "picked": [8, 8, 8, 8]},
        {"move": "four K", "picked": [-8, -7, -6, -5]},
    ],
)
def test_a_player_chooses_neither_chance_nor_other_cards(duel, move):
    _, ann, _ = duel
    ann.play("10+3")
    assert ann.ask("move", **move)["code"] == "invalid"
    assert ann.play("end")["state"] == 2


def test_nothing_said_before_the_end_depends_on_the_undrawn_cards(host, data, sample_patience):
    deal = sample_patience[0]
    head, pool = deal.split("pool ")
    first, *rest = pool.split()
    store_table(data, "a13", DUEL, ["ann", "bob"], seed=1)
    store_table(data, "b13", DUEL, ["ann", "bob"], seed=2)
    store_table(data, "ap", deal, seed=1)
    store_table(data, "bp", f"{head}pool {first} {' '.join(reversed(rest))}", seed=2)
    site = host()

    def everything_said(table, *moves):
        ann = site.visit(table, "ann")
        ann.play(*moves)
        ann.ask("move", move="Ah up")
        pages = [site.http.get(f"/tables/{table}{part}") for part in ("", "/record", "/review")]
        assert [page.status_code for page in pages] == [200, 409, 409]
        return json.dumps([ann.heard, [page.json() for page in pages]]).replace(f'"{table}"', "")

    assert everything_said("a13", "10+3", "end") == everything_said("b13", "10+3", "end")
    assert everything_said("ap", "draw") == everything_said("bp", "draw")


def test_agents_get_only_a_sample(host, data, sample_patience, monkeypatch):
    seen, find = [], Opponents.find
    monkeypatch.setattr(Opponents, "find", lambda *given: seen.append(given[2]) or find(*given))
    deal = sample_patience[0]
    store_table(data, "duel", DUEL, ["@greedy", "ann"], seed=5)
    site = host()
    ann = site.visit("duel", "ann")
    ann.wait_for_turn()
    ann.ask("hint")
    site.http.post("/move", json={"record": deal, "agent": "greedy"})
    assert replay(DUEL, 5).state["stream"] not in [game.state["stream"] for game in seen]
    [patience] = [game for game in seen if game.name == "patience"]
    assert patience.record() != replay(deal).record()


def test_a_token_is_long_and_is_never_shown_or_stored(site, data):
    ticket = site.open()
    assert len(ticket["token"]) >= 32
    said = json.dumps(site.visit(**ticket).heard) + site.http.get(f"/tables/{ticket['table']}").text
    site.close()
    stored = b"".join(file.read_bytes() for file in data.iterdir()).decode("latin-1")
    assert ticket["table"] in stored
    assert ticket["token"] not in said + stored


def test_another_sites_page_is_turned_away(site):
    table = site.open()["table"]
    for origin in ("http://127.0.0.1:1", f"{site.url}0", "null", site.url.replace("http", "file")):
        with pytest.raises(InvalidStatus, match="403"):
            site.socket(table, origin=origin)
        assert site.http.post("/tables", json={}, headers={"origin": origin}).status_code == 403
    ours = Visitor(site.socket(table, origin=site.url))
    ours.socket.send('{"type": "hello"}')
    assert ours.receive()["type"] == "state"


def test_another_sites_name_is_turned_away_unless_it_is_allowed(host):
    site = host(allow_host=["Cards.Example:8443", "*.club.example"])
    table, port = site.open()["table"], urlsplit(site.url).port

    def ask(name, path="/opponents"):  # the name is only ever a header's value
        return site.http.get(path, headers={"host": name, "origin": f"http://{name}"})

    local = ["localhost", "LOCALHOST.:80", "a.localhost", "192.0.2.7:80", "[::1]:1", gethostname()]
    for name in [*local, "cards.example", "cards.example:1", "a.club.example"]:
        assert ask(name).status_code == 200, name
    for name in ("localhost.example", "127.0.0.1.example", "a.cards.example", "a@localhost", ""):
        assert ask(name).status_code == ask(name, site.url).status_code == 403, name
    assert "--allow-host rebound.example " in ask("rebound.example:80").json()["error"]
    with create_connection(("127.0.0.1", port)) as loopback, pytest.raises(InvalidStatus):
        connect(f"ws://rebound.example/api/v1/tables/{table}/socket", sock=loopback)


def test_no_text_reaches_the_log_raw(host, data, tmp_path, caplog):
    sly = "a\x1b[2J\nb\u2028\udcff"
    (runs := tmp_path / "runs\x1b").mkdir()
    (runs / f"{sly}.safetensors").touch()
    (runs / "empty.safetensors").touch()
    run_sql(data, Path(__file__).with_name("format-1.sql").read_text())
    run_sql(data, "UPDATE tables SET id = 'c\x1b\nd', setup = '\x1b' WHERE id = 'duel'")
    host(opponents=runs).http.get("/opponents")
    assert [line.isprintable() for line in caplog.messages] == [True] * 3
    assert r"a\x1b[2J\nb" in caplog.text


def test_a_name_loses_only_what_is_not_text(site):
    names = {" <i>Zoë</i> \n\x00\u202e&": "<i>Zoë</i> &", "\t": "Player 1"}
    for given, shown in names.items():
        assert site.sit(name=given).view["seats"][0]["name"] == shown
