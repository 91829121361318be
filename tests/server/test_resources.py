"""Connections, files and waiting work are bounded, within the system's own limits."""

import asyncio
import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import pytest
from websockets.asyncio.client import connect

from faceup.agents import PolicyAgent
from faceup.server import thinking
from faceup.server.limits import Limits, Quota
from tests.server.helpers import DUEL, WAIT, Site, eventually, store_table, whole_game


def dial(site, sent=""):
    client = socket.create_connection(("127.0.0.1", urlsplit(site.url).port), WAIT)
    client.sendall(sent.encode())
    return client


def request(method, path, body=""):
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{method} /api/v1{path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"


def read_to_the_end(client):
    with client, client.makefile("rb") as stream:
        return stream.read()


@pytest.fixture
def open_files():
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    yield lambda files: resource.setrlimit(resource.RLIMIT_NOFILE, (files, before[1]))
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.parametrize(("files", "expected"), [(256, (192, 160)), (1024, (960, 900))])
def test_the_limits_follow_the_open_files(open_files, files, expected):
    open_files(files)
    limits = Limits().within_open_files()
    assert (limits.connections, limits.sockets) == expected


def test_more_silent_connections_than_there_are_files_keep_nobody_out(open_files, data):
    script = f"""if True:
        import resource
        from faceup.server.app import Server
        from faceup.server.limits import Limits

        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        limits = Limits(wait_seconds=3600, requests_a_second=1000)
        server = Server("127.0.0.1", 0, {str(data)!r}, limits=limits)
        print(server.url, flush=True)
        server.run()
    """
    open_files(1024)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as server, ExitStack() as held:
        held.callback(server.kill)
        site = held.enter_context(closing(Site(server.stdout.readline().strip())))
        site.http.headers["Connection"] = "close"  # an idle one may be dropped as it is used again
        ann = site.sit(game="patience")
        for number in range(400):
            held.enter_context(dial(site, request("POST", "/move", "{}")[: (0, 9, -1)[number % 3]]))
        assert site.http.get("/health").status_code == 200
        assert site.http.get(f"{site.url}/static/js/main.js").status_code == 200
        assert ann.play("draw")["state"] == site.sit(game="patience").play("draw")["state"] == 1
        server.terminate()
        assert "Traceback" not in server.communicate(timeout=WAIT)[1]


def test_idle_connections_time_out_but_not_a_quiet_player(host, monkeypatch):
    monkeypatch.setattr("faceup.server.connections.SWEEP_SECONDS", 0.2)
    site = host(wait_seconds=0.5)
    ann = site.sit(game="patience")
    silent, halting = dial(site), dial(site, "GET / HTTP/1.1\r\n")
    slow_body = dial(site, request("POST", "/move", "{}")[:-1])
    assert read_to_the_end(silent) == read_to_the_end(halting) == b""
    assert b"did not arrive in time" in read_to_the_end(slow_body)
    assert ann.play("draw")["state"] == 1


def test_a_client_that_reads_nothing_makes_way(host):
    site = host(connections=1, wait_seconds=3600)
    with dial(site, "GET /static/js/cards.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1400) as deaf:
        deaf.recv(1)
        assert site.http.get("/health").status_code == 200


def test_many_sockets_that_drop_at_once_leave_nothing_in_the_log(site, caplog):
    ann = site.sit()
    url = f"{site.url.replace('http', 'ws')}/api/v1/tables/{ann.view['table']}/socket"

    async def come_and_drop():
        watchers = [await connect(url, proxy=None) for _ in range(30)]
        for watcher in watchers:
            await watcher.send('{"type": "hello"}')
            watcher.transport.abort()

    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, come_and_drop()).result()
    ann.until(lambda view: view["watchers"] > 0)
    ann.until(lambda view: view["watchers"] == 0)
    assert caplog.messages == []


def test_a_redirect_names_no_scheme_and_no_other_host(site):
    for path, target in {"/docs/": "/docs", "/t/a/?b=c": "/t/a?b=c", "//a/%5C/": "/a/%5C"}.items():
        assert site.http.get(site.url + path).headers["location"] == target


def test_an_unchanged_file_is_not_sent_again(site):
    url = f"{site.url}/static/js/main.js"
    first = site.http.get(url)
    assert first.headers["content-type"].startswith("text/javascript")
    assert site.http.get(url, headers={"if-none-match": first.headers["etag"]}).status_code == 304
    assert site.http.get(f"{site.url}/static/%00").json()["code"] == "not_found"


class Adviser:
    """Holds up the AI's advice, and counts it and those who wait for it."""

    def __init__(self, monkeypatch):
        self.go, self.asked, self.waiting = threading.Event(), [], 0
        advise, held_by = PolicyAgent.advise, Quota.held_by

        def advise_slowly(agent, game):
            self.asked.append(game)
            self.go.wait(WAIT)
            return advise(agent, game)

        @contextmanager
        def counting(quota, address):
            thinks = "AI" in quota._what
            with held_by(quota, address):
                self.waiting += thinks
                try:
                    yield
                finally:
                    self.waiting -= thinks

        monkeypatch.setattr(PolicyAgent, "advise", advise_slowly)
        monkeypatch.setattr(Quota, "held_by", counting)
        monkeypatch.setattr(thinking, "ADVISER", "expert")
        monkeypatch.setattr("os.cpu_count", lambda: 2)


@pytest.fixture
def adviser(monkeypatch):
    adviser = Adviser(monkeypatch)
    yield adviser
    adviser.go.set()


@pytest.fixture
def finished(host, data, adviser):
    """A server whose table `duel` is over, and the number of its moves."""
    store_table(data, "duel", DUEL, ["ann", "bob"], moves=(moves := whole_game(DUEL)[0]))
    return host(), len(moves)


def test_a_review_asked_for_forty_times_is_computed_once(finished, adviser):
    site, moves = finished
    with ThreadPoolExecutor(40) as clients:
        asked = [clients.submit(site.http.get, "/tables/duel/review") for _ in range(40)]
        eventually(lambda: adviser.waiting == 40)
        adviser.go.set()
    answers = {answer.result().text for answer in asked}
    assert answers == {site.http.get("/tables/duel/review").text}
    assert len(json.loads(answers.pop())["steps"]) == len(adviser.asked) == moves


def test_a_review_that_nobody_waits_for_is_dropped(finished, adviser):
    site, _ = finished
    with ExitStack() as clients:
        for _ in range(40):
            clients.enter_context(dial(site, request("GET", "/tables/duel/review")))
        eventually(lambda: adviser.waiting == 40 and adviser.asked)
    eventually(lambda: adviser.waiting == 1)  # a thread that has begun keeps its place
    adviser.go.set()
    assert site.sit().ask("hint")["type"] == "hint"
    assert len(adviser.asked) == 2  # the review's first move, and the hint


def test_waiting_work_is_dropped_when_its_client_leaves_or_moves_on(host, adviser):
    site = host()
    ann, bob, cyd = (site.sit(game="patience") for _ in range(3))
    for visitor in (ann, bob):  # they take both of this address's threads
        visitor.send("hint")
    eventually(lambda: len(adviser.asked) == 2)

    for path, body in {
        "/move": {"record": DUEL},
        "/tables": {"game": "patience", "winnable": True},
    }.items():
        with dial(site, request("POST", path, json.dumps(body))):
            eventually(lambda: adviser.waiting == 3)
        eventually(lambda: adviser.waiting == 2)
    cyd.send("hint")
    eventually(lambda: adviser.waiting == 3)
    cyd.play("draw")
    assert cyd.answer()["code"] == "stale"
    cyd.send("hint")
    eventually(lambda: adviser.waiting == 3)
    cyd.socket.close()
    eventually(lambda: adviser.waiting == 2)
    adviser.go.set()
    assert ann.answer()["type"] == bob.answer()["type"] == "hint"
    assert (len(adviser.asked), site.http.get("/health").json()["tables"]) == (2, 3)
