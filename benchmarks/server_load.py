"""The table under load: latency, memory, and whether a killed server has lost any move.

    python -m benchmarks.server_load [--tables 200] [--seconds 60]

It starts a server of its own on loopback. At every table a scripted person moves once a second.
At half of them the other seat is `expert`, whose moves come on top, with no pause.
"""

import asyncio
import json
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any

import typer
from websockets.asyncio.client import ClientConnection, connect

MOST_P99_MS, MOST_MB = 100, 500
BETWEEN_REQUESTS = 0.04  # seconds, which keeps the set-up within the server's rate for one address
WAIT = 300  # for any one answer; the first may need the network compiled


@dataclass
class Timings:
    moves: list[float] = field(default_factory=list)  # from when one is due until all have seen it
    replies: list[float] = field(default_factory=list)  # from each state to the network's next


@contextmanager
def server(data: str) -> Iterator[str]:
    """Yield a new server's address, and afterwards kill it without warning."""
    command = [sys.executable, "-m", "faceup", "serve", "--port", "0", "--data", data]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            started = re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())  # type: ignore[union-attr]
            if not started:
                sys.exit("the server did not start")
            yield started[0]
        finally:
            process.kill()


def post(address: str, path: str, **body: Any) -> Any:
    time.sleep(BETWEEN_REQUESTS)
    request = urllib.request.Request(
        f"http://{address}/api/v1{path}",
        json.dumps(body).encode(),
        {"content-type": "application/json"},
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=WAIT) as response:
        return json.load(response)


class ScriptedTable:
    def __init__(self, address: str, number: int) -> None:
        rival = "expert" if number % 2 else "person"
        ticket = post(address, "/tables", seats=["person", rival], pace=0)
        self._id, self._tokens = ticket["table"], [ticket["token"]]
        if rival == "person":
            self._tokens.append(post(address, f"/tables/{self._id}/seats")["token"])
        self._random = random.Random(number)
        self._views: dict[ClientConnection, Any] = {}
        self._acknowledged: dict[int, str] = {}  # this round's moves, by their place in its log
        self._log: list[str] = []
        self.lost = 0

    @property
    def _view(self) -> Any:
        return next(iter(self._views.values()))

    @asynccontextmanager
    async def connected(self, address: str) -> AsyncIterator[None]:
        self._views.clear()
        async with AsyncExitStack() as sockets:
            for token in self._tokens:
                await asyncio.sleep(BETWEEN_REQUESTS)
                url = f"ws://{address}/api/v1/tables/{self._id}/socket"
                socket = await sockets.enter_async_context(connect(url))
                await socket.send(json.dumps({"type": "hello", "token": token}))
                await self._receive(socket)
            yield

    async def play(self, seconds: int, timings: Timings) -> None:
        first = time.perf_counter() + self._random.random()
        for second in range(seconds):
            await asyncio.sleep(first + second - time.perf_counter())
            await self._move()
            timings.moves.append(time.perf_counter() - first - second)
            if self._view["phase"] == "over":
                await self._rematch()
            while self._view["legal"] and self._view["seats"][self._view["to_move"]]["agent"]:
                since = time.perf_counter()
                await self._wait_for_state_after(self._view["state"])
                timings.replies.append(time.perf_counter() - since)
                if self._view["phase"] == "over":
                    await self._rematch()

    def count_lost(self) -> None:
        """Hold the server's log against the moves that it acknowledged."""
        self.lost += sum(self._log[n : n + 1] != [move] for n, move in self._acknowledged.items())

    async def _move(self) -> None:
        [mover] = [socket for socket, v in self._views.items() if v["you"] == v["to_move"]]
        state, move = self._view["state"], self._random.choice(self._view["legal"])
        await mover.send(json.dumps({"type": "move", "state": state, "move": move}))
        while await self._receive(mover) != "ack":
            pass
        self._acknowledged[len(self._log)] = move
        await self._wait_for_state_after(state)

    async def _rematch(self) -> None:
        self.count_lost()
        self._acknowledged.clear()
        state = self._view["state"]
        for socket in self._views:
            await socket.send(json.dumps({"type": "rematch", "state": state}))
        await self._wait_for_state_after(state)

    async def _wait_for_state_after(self, state: int) -> None:
        for socket in self._views:
            while self._views[socket]["state"] <= state:
                await self._receive(socket)

    async def _receive(self, socket: ClientConnection) -> str:
        async with asyncio.timeout(WAIT):
            message = json.loads(await socket.recv())
        if "error" in message:
            raise RuntimeError(f"table {self._id}: {message['error']}")
        if message["type"] == "state":
            self._views[socket] = message
            self._log[message["log_from"] :] = [entry["move"] for entry in message["log"]]
        return str(message["type"])


async def measure(count: int, seconds: int) -> tuple[Timings, int]:
    timings = Timings()
    with tempfile.TemporaryDirectory() as data:
        async with AsyncExitStack() as sockets:
            with server(data) as address:
                board = "10 3 8 5 7 6 9 4 K Q J A 2 2 3 4"
                for agent in ("expert", "champion"):  # wait for the server to have compiled them
                    post(address, "/move", record=f"game 13\nplayers 2\nboard {board}", agent=agent)
                tables = [ScriptedTable(address, number) for number in range(count)]
                for table in tables:
                    await sockets.enter_async_context(table.connected(address))
                await asyncio.gather(*(table.play(seconds, timings) for table in tables))
        with server(data) as address:
            for table in tables:
                async with table.connected(address):
                    table.count_lost()
    return timings, sum(table.lost for table in tables)


def main(
    tables: Annotated[int, typer.Option(min=2, max=250)] = 200,
    seconds: Annotated[int, typer.Option(min=2, max=600)] = 60,
) -> None:
    timings, lost = asyncio.run(measure(tables, seconds))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{tables} tables for {seconds} s")
    worst_p99 = 0.0
    for label, taken in (("people's moves", timings.moves), ("expert's moves", timings.replies)):
        if len(taken) > 1:
            ms = [1000 * t for t in statistics.quantiles(taken, n=100, method="inclusive")]
            worst_p99 = max(worst_p99, ms[98])
            spread = f"median {ms[49]:.1f} ms, p99 {ms[98]:.1f} ms, most {1000 * max(taken):.0f} ms"
            print(f"{len(taken):,} {label}: {spread}")
    print(f"server's peak memory: {megabytes:.0f} MB")
    print(f"acknowledged moves lost, after kill -9 and a restart: {lost}")
    if worst_p99 >= MOST_P99_MS or megabytes >= MOST_MB or lost:
        sys.exit(f"missed: p99 under {MOST_P99_MS} ms, under {MOST_MB} MB, no move lost")


if __name__ == "__main__":
    typer.run(main)
