"""A real server on loopback, and clients that talk to it as a bot would."""

import asyncio
import json
import re
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import httpx
from websockets.sync.client import connect

from faceup.games import replay
from faceup.server.app import Server
from faceup.server.boards import Move, board_for
from faceup.server.limits import Limits
from faceup.server.room import key_of
from faceup.server.store import FILE_NAME, Occupant, Saved, Setup, Store

WAIT = 40  # seconds; an agent may have to be compiled first
DUEL = "game 13\nplayers 2\nboard 10 3 10 3 8 5 7 6 K K K K 9 4 * A\n"
JOKERS = "game 13\nplayers 2\nboard A A A A 2 2 5 * * K K K K 10 3 9\n"
# The first player takes the kings, and is later stuck with a full table.
WON_ON_POINTS = (
    "game 13\nplayers 2\nwinner points\ntable_size 9\nboard 10 3 8 5 K K K K 9\n",
    ["10+3", "four K", "end", "8+5", "fill 9 9 9 10 10 10 J J", "end"],
)
# The four clubs going up leave columns 1 and 2 empty, with the ten of spades uncovered.
GAPS = """game patience
columns Ac | 3c 2c | 9h 10s 4c | 7d 9s 8d 5s | 7s 9c 6d 6h 8h
pool 3h 2h Ah 4h 5h 7h 10h Ad 2d 3d 4d 5d 9d 10d As 2s 3s 4s 6s 8s 5c 6c 7c 8c 10c
"""
CLUBS_UP = ["Ac up", "2c up", "3c up", "4c up"]


class Site:
    """The clients' side of a server."""

    def __init__(self, url, address=None):
        self.url = url
        self._headers = {"x-forwarded-for": address} if address else {}
        self._open = ExitStack()
        client = httpx.Client(base_url=f"{url}/api/v1", timeout=WAIT, trust_env=False, verify=False)
        self.http = self._open.enter_context(client)
        self.http.headers.update(self._headers)

    def seen_from(self, address):
        """The same server, for a client whom a proxy on loopback says is at another address."""
        return self._open.enter_context(closing(Site(self.url, address)))

    def open(self, **options):
        response = self.http.post("/tables", json={"pace": 0} | options)
        assert response.status_code == 201, response.text
        return response.json()

    def join(self, table, name=""):
        return self.http.post(f"/tables/{table}/seats", json={"name": name}).json()

    def socket(self, table, **options):
        url = f"{self.url.replace('http', 'ws')}/api/v1/tables/{table}/socket"
        options |= {"proxy": None, "max_queue": None, "additional_headers": self._headers}
        return self._open.enter_context(connect(url, **options))

    def visit(self, table, token=None):
        visitor = Visitor(self.socket(table))
        visitor.socket.send(json.dumps({"type": "hello", "token": token}))
        visitor.receive()
        return visitor

    def sit(self, **options):
        return self.visit(**self.open(**options))

    def close(self):
        self._open.close()


class Hosted(Site):
    """A server in a thread of this process."""

    def __init__(self, data, opponents=None, port=0, allow_origin=(), allow_host=(), **limits):
        allowed = allow_origin, allow_host
        self._server = Server("127.0.0.1", port, data, opponents, Limits(**limits), *allowed)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        super().__init__(self._server.url)

    def close(self):
        super().close()
        self._server.stop()
        self._thread.join()


@contextmanager
def serving(data, *flags, **options):
    """`faceup serve` in a process of its own, which is killed at the end."""
    command = [sys.executable, "-m", "faceup", "serve", "--port", "0", "--data", data, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        with ExitStack() as held:
            held.callback(server.kill)
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            site = Site(url)
            yield server, site
        site.close()


class Visitor:
    def __init__(self, socket):
        self.socket, self.view, self.log, self.heard = socket, None, [], []

    def receive(self):
        message = json.loads(self.socket.recv(WAIT))
        self.heard.append(message)
        if message["type"] == "state":
            self.view = message
            self.log[message["log_from"] :] = message["log"]
        return message

    def until(self, reached):
        while not reached(self.view):
            self.receive()
        return self.view

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, "state": self.view["state"]} | fields))

    def answer(self):
        """The next message that is not a state."""
        while (message := self.receive())["type"] == "state":
            pass
        return message

    def ask(self, kind, **fields):
        self.send(kind, **fields)
        return self.answer()

    def play(self, *moves, **fields):
        for move in moves:
            ack = self.ask("move", move=move, **fields)
            assert ack["type"] == "ack", ack
            self.until(lambda view, ack=ack: view["state"] >= ack["state"])
        return self.view

    def wait_for_turn(self):
        return self.until(lambda view: view["phase"] == "over" or view["to_move"] == view["you"])

    def finish_turn(self):
        while self.view["to_move"] == self.view["you"]:
            if self.play(self.view["legal"][0]) and self.log[-1]["move"] == "end":
                return

    def finish_game(self):
        while self.wait_for_turn()["phase"] != "over":
            self.finish_turn()
        return self.view


def store_table(data, table, deal, seats=("ann",), seed=1, moves=(), stand_in=False, **options):
    """Lay a known deal in a store. A person's name is also their token; `@name` is an agent."""
    taken = [
        Occupant(name=name[1:], agent=name[1:])
        if name[0] == "@"
        else Occupant(name=name, key=key_of(name))
        for name in seats
    ]
    options = {"clock": None, "pace": 0, "listed": False, "winnable": False} | options
    setup = Setup(seats=taken, deal=deal, seed=seed, **options)
    saved = Saved(table, setup, setup.clock, time.time())

    async def write(store):
        await store.save(saved)
        board = board_for(deal, seed) if moves else None
        for name in moves:
            board.apply(move := Move(name) if name.startswith("fill ") else board.check(name))
            await store.add_move(saved, replace(move, stand_in=stand_in))
            saved.moves.append(move)

    with closing(Store(data)) as store, ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, write(store)).result()  # Playwright has this thread's loop


def run_sql(data, script):
    data.mkdir(exist_ok=True)
    with closing(sqlite3.connect(data / FILE_NAME)) as database:
        database.executescript(script)


def deal_and_moves(record):
    """A record's headers, and the names of its moves."""
    lines = record.splitlines()
    headers = 1 + max(n for n, line in enumerate(lines) if line.startswith(("pool", "board")))
    return "\n".join(lines[:headers]), lines[headers:]


def whole_game(deal, seed=1):
    """The first legal move each time, to the end, and the seat that then wins."""
    game = replay(deal, seed)
    while not game.over:
        game.play(game.legal_moves()[0])
    return [played.name for played in game.history], game.winner


def eventually(happened):
    deadline = time.monotonic() + WAIT
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.02)
