"""Connections, files and waiting work are bounded, within the system's own limits."""

import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

from faceup.agents import PolicyAgent
from faceup.server import thinking
from faceup.server.lanes import Lane, Shared
from faceup.server.limits import Limits
from tests.server.helpers import DUEL, WAIT, Site, eventually, store_table


def dial(site, sent=""):
    client = socket.create_connection(("127.0.0.1", urlsplit(site.url).port), WAIT)
    client.sendall(sent.encode())
    return client


def request(method, path, body=""):
    headers = f"Host: x\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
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


def test_a_thousand_silent_connections_keep_nobody_out(open_files, data):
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
    open_files(2048)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as server, ExitStack() as held:
        held.callback(server.kill)
        site = held.enter_context(closing(Site(server.stdout.readline().strip())))
        site.http.headers["Connection"] = "close"  # an idle one may be dropped as it is used again
        ann = site.sit(game="patience")
        for number in range(1030):
            held.enter_context(dial(site, request("POST", "/move", "{}")[: (0, 9, -1)[number % 3]]))
        assert site.http.get("/health").status_code == 200
        assert site.http.get(f"{site.url}/static/js/main.js").status_code == 200
        assert ann.play("draw")["state"] == site.sit(game="patience").play("draw")["state"] == 1
        server.terminate()
        assert "Traceback" not in server.communicate(timeout=WAIT)[1]


def test_idle_connections_time_out_but_not_a_quiet_player(host):
    site = host(wait_seconds=0.5)
    ann = site.sit(game="patience")
    silent, halting = dial(site), dial(site, "GET / HTTP/1.1\r\n")
    slow_body = dial(site, request("POST", "/move", "{}")[:-1])
    assert read_to_the_end(silent) == read_to_the_end(halting) == b""
    assert b"did not arrive in time" in read_to_the_end(slow_body)
    assert ann.play("draw")["state"] == 1


def test_a_client_that_reads_nothing_makes_way(host):
    site = host(connections=1, wait_seconds=3600)
    with dial(site, "GET /static/js/cards.js HTTP/1.1\r\nHost: x\r\n\r\n" * 1400) as deaf:
        deaf.recv(1)
        assert site.http.get("/health").status_code == 200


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
        self.go, self.asked, self.waiting, self.jobs = threading.Event(), [], 0, 0
        advise = PolicyAgent.advise

        def advise_slowly(agent, game):
            self.asked.append(game)
            self.go.wait(WAIT)
            return advise(agent, game)

        def count(owner, method, counter):
            original = getattr(owner, method)

            async def counting(*arguments):
                vars(self)[counter] += 1
                try:
                    return await original(*arguments)
                finally:
                    vars(self)[counter] -= 1

            monkeypatch.setattr(owner, method, counting)

        async def stay_cold(_):
            pass

        monkeypatch.setattr(PolicyAgent, "advise", advise_slowly)
        count(Shared, "get", "waiting")
        count(Lane, "run_if_room", "jobs")
        count(Lane, "collect_if_room", "jobs")
        monkeypatch.setattr(thinking, "ADVISER", "expert")
        monkeypatch.setattr(thinking.Thinker, "warm_up", stay_cold)
        monkeypatch.setattr("os.cpu_count", lambda: 2)


@pytest.fixture
def adviser(monkeypatch):
    adviser = Adviser(monkeypatch)
    yield adviser
    adviser.go.set()


@pytest.fixture
def finished(host, data, adviser):
    """A server whose table `duel` is over, and the number of its moves."""
    store_table(data, "duel", DUEL, ["ann", "@greedy"])
    site = host(waiting_jobs=4)
    return site, site.visit("duel", "ann").finish_game()["state"]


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
    eventually(lambda: adviser.waiting == 0)
    adviser.go.set()
    assert site.sit().ask("hint")["type"] == "hint"
    assert len(adviser.asked) == 2  # the review's first move, and the hint


def test_waiting_work_is_dropped_when_its_client_leaves_or_moves_on(host, adviser):
    site = host(waiting_jobs=3)
    ann, bob, cyd = (site.sit(game="patience") for _ in range(3))
    for visitor in (ann, bob):  # they take both threads
        visitor.send("hint")
    eventually(lambda: len(adviser.asked) == 2)

    for path, body in {
        "/move": {"record": DUEL},
        "/tables": {"game": "patience", "winnable": True},
    }.items():
        with dial(site, request("POST", path, json.dumps(body))):
            eventually(lambda: adviser.jobs == 3)
        eventually(lambda: adviser.jobs == 2)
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
