"""Each limit has a quick, clear refusal, and malformed input never gives a 500."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from faceup.server.messages import MakeMove, MoveRequest, MySeats, NewPlayer, NewTable
from faceup.server.thinking import Thinker
from tests.server.helpers import DUEL, WAIT, Visitor, eventually

JSON = {"content-type": "application/json"}
BROKEN = [b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 4000, b'{"name": "\\ud800"}', b"1" * 4000]
WORDS = ["person", "thirteen", "patience", "random", "move", "10+3", "end", "\ud800", "\0", DUEL]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=3,
)


def mangled(model, **valid):
    fields = st.sampled_from([*model.model_fields, "extra", "\ud800"])
    return st.dictionaries(fields, VALUES, max_size=2).map(lambda wrong: json.dumps(valid | wrong))


def test_malformed_requests_get_our_own_refusal(host):
    site = host(requests_a_second=10_000)
    table = site.open(seats=["person", "person"])["table"]
    bodies = {
        "/move": mangled(MoveRequest, record=DUEL, agent="random"),
        "/tables": mangled(NewTable),
        "/my-games": st.dictionaries(st.sampled_from(WORDS), VALUES).flatmap(
            lambda tokens: mangled(MySeats, tokens=tokens)
        ),
        f"/tables/{table}/seats": mangled(NewPlayer),
    }

    def check(response):
        assert response.status_code < 500
        assert response.is_success or set(response.json()) == {"code", "error"}

    @settings(max_examples=120)
    @given(st.one_of(st.tuples(st.just(path), body) for path, body in bodies.items()))
    def post(request):
        check(site.http.post(request[0], content=request[1], headers=JSON))

    post()
    for path in bodies:
        for body in [*BROKEN, b"[" * 60_000, b"1" * 60_000]:
            check(site.http.post(path, content=body, headers=JSON))
            check(site.http.post(path, content=body))
    for path in (
        "/nothing",
        "/move",
        "/tables/%00/record",
        "/tables/%ff%fe",
        "/tables/%00/result?round=1",
        f"/tables/a/result?round={2**64}",
    ):
        check(site.http.get(path))
    for path in ("%00", "%2e%2e/store.py", "a" * 5000, "js"):
        assert site.http.get(f"{site.url}/static/{path}").is_client_error
    for path in ("/static/icon.svg", "/", "/api/v1/health"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(site.url.replace("http", "ws") + path, proxy=None)


def test_malformed_messages_get_an_error_and_the_socket_lives_on(host):
    ann = host(messages_a_second=10_000).sit(game="patience")

    @settings(max_examples=100)
    @given(mangled(MakeMove, type="move", state=0, move="flip") | st.sampled_from(BROKEN))
    def send(message):
        ann.socket.send(message)
        assert ann.answer()["type"] == "error"

    send()
    assert ann.play("draw")["state"] == 1


def test_a_socket_must_say_hello_first_and_soon(host):
    site = host(wait_seconds=0.5)
    table = site.open()["table"]
    silent, hasty = Visitor(site.socket(table)), Visitor(site.socket(table))
    hasty.socket.send('{"type": "leave", "state": 0}')
    assert "hello" in hasty.receive()["error"]
    assert "hello" in silent.receive()["error"]
    assert Visitor(site.socket("nowhere")).receive()["code"] == "not_found"


def test_what_is_too_large_is_refused(site):
    record = site.http.post("/move", json={"record": DUEL + "#" * 33_000})
    assert (record.status_code, "32,768 characters" in record.text) == (413, True)
    for body in (b" " * 70_000, iter([b" " * 35_000] * 2)):  # with a length, and in chunks
        response = site.http.post("/move", content=body, headers=JSON)
        assert (response.status_code, "65,536 bytes" in response.text) == (413, True)
    ann = site.sit()
    with pytest.raises(ConnectionClosed, match="1009"):
        ann.ask("move", move="x" * 5000)


def test_a_game_at_its_most_moves_can_still_be_scored(host):
    ann = host(moves=2).sit(game="patience")
    ann.play("draw", "draw")
    assert ann.ask("move", move="draw")["code"] == "too_large"
    assert ann.play("time")["phase"] == "over"


def test_rates_are_limited(host):
    site = host(requests_a_second=0.005, messages_a_second=0.003, burst_seconds=1000)
    ann = site.sit()
    assert [ann.ask("resume")["code"] for _ in range(3)] == ["conflict", "conflict", "too_fast"]
    assert [site.http.get("/health").status_code for _ in range(4)] == [200, 200, 200, 429]


def test_tables_are_limited_in_all_and_for_an_address(host):
    site = host(tables=3, tables_an_address=2)
    first, _ = site.open(), site.open()
    assert "you have 2 tables" in site.http.post("/tables", json={}).text
    others = [site.seen_from(f"127.0.0.{n}") for n in (2, 3)]
    assert [other.http.post("/tables", json={}).status_code for other in others] == [201, 503]
    site.visit(**first).ask("leave")
    site.open()


@pytest.mark.parametrize("limit", ["sockets", "watchers"])
def test_one_address_gets_half_of_the_places_and_others_the_rest(host, limit):
    site = host(**{limit: 4})
    table = site.open()["table"]

    def watch(address):
        visitor = Visitor(site.seen_from(address).socket(table))
        with suppress(ConnectionClosed):  # its refusal may have come already
            visitor.socket.send('{"type": "hello"}')
        return visitor, visitor.receive().get("code", "in")

    one_network = ["2001:db8::1", "2001:db8::2", "2001:db8::3"]  # only ever a header's value
    visitors, answers = zip(
        *map(watch, [*one_network, "127.0.0.2", "127.0.0.3", "127.0.0.4"]), strict=True
    )
    assert answers == ("in", "in", "busy", "in", "in", "busy")
    assert (
        f"your share of the 4 {'places for ' * (limit == 'watchers')}{limit}"
        in visitors[2].heard[0]["error"]
    )
    visitors[0].socket.close()
    eventually(lambda: watch("127.0.0.4")[1] == "in")


def test_one_addresss_searches_hold_up_nobody_else_and_too_many_are_refused(host, monkeypatch):
    release, searching, think = threading.Event(), threading.Semaphore(0), Thinker._ask

    def think_slowly(thinker, name, *more):
        if name == "mcts:7":
            searching.release()
            release.wait(WAIT)
        return think(thinker, name, *more)

    monkeypatch.setattr(Thinker, "_ask", think_slowly)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    site, slow = host(waiting_jobs=10), {"record": DUEL, "agent": "mcts:7"}
    other = site.seen_from("127.0.0.2")
    tickets = [site.open(seats=["mcts:7", "person"]) for _ in range(5)]
    with ThreadPoolExecutor(6) as clients:
        asked = [clients.submit(site.http.post, "/move", json=slow) for _ in range(6)]
        try:
            assert next(as_completed(asked, WAIT)).result().json()["code"] == "busy"
            assert all(searching.acquire(timeout=WAIT) for _ in range(4))
            assert other.http.post("/move", json=slow | {"agent": "mcts:8"}).status_code == 200
            assert other.sit(seats=["mcts:8", "person"]).wait_for_turn()["state"] > 0
            assert site.sit(seats=["expert", "person"]).wait_for_turn()["state"] > 0
            assert not searching.acquire(blocking=False)
        finally:
            release.set()
    assert sorted(answer.result().status_code for answer in asked) == [200] * 5 + [503]
    assert site.visit(**tickets[-1]).wait_for_turn()["state"] > 0


def test_abandoned_tables_expire_but_not_visited_ones_or_photographs(host):
    site = host(keep_unfinished=0.7, sweep_seconds=0.05)
    visited, photographer = site.sit(), site.sit(game="patience")
    photographer.send("photograph")
    photographer.until(lambda view: view["phase"] == "photographed")
    photographer.socket.close()
    abandoned = site.open()["table"]
    eventually(lambda: site.http.get(f"/tables/{abandoned}").status_code == 404)
    for kept in (visited, photographer):
        assert site.http.get(f"/tables/{kept.view['table']}").status_code == 200
    site.close()
    assert host().http.get("/health").json()["tables"] == 2
