"""What the server will take from its clients, and how it says no."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from faceup.errors import FaceupError

HOUR, DAY = 3600, 24 * 3600
FILES_SET_ASIDE = 64  # for the store, opponent files, cached kernels and Python's own
CONNECTIONS_SET_ASIDE = 32  # for requests, however many sockets there are

STATUSES = {
    "invalid": 400,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "stale": 409,
    "too_large": 413,
    "too_fast": 429,
    "busy": 503,
}


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 4096
    body_bytes: int = 64 * 1024
    record_characters: int = 32 * 1024
    moves: int = 2000  # in one game
    playouts: int = 20_000  # N in mcts:N
    requests_a_second: float = 30  # from one address
    messages_a_second: float = 30  # on one socket
    burst_seconds: float = 10  # so much of either rate may come at once
    tables: int = 2000
    tables_an_address: int = 250
    sockets: int = 900
    watchers: int = 64  # at one table
    unsent_messages: int = 256  # to one socket
    waiting_jobs: int = 128  # hints, reviews, replays, winnable deals and the API's moves
    wait_seconds: float = 10  # for a request, its body, a socket's hello, or a client to read
    keep_finished: float = HOUR  # seconds since a table's last visit
    keep_unfinished: float = 90 * DAY
    keep_crowded: float = 3 * DAY  # in place of that, past half of either limit of tables
    keep_photographed: float = 90 * DAY
    sweep_seconds: float = 60
    clock_saved_seconds: float = 2  # a crash gives back at most so much of a running clock
    connections: int = 2000
    keep_games: float = 30 * DAY  # seconds since a game ended
    games: int = 20_000  # finished ones that are kept

    def within_open_files(self) -> "Limits":
        """These limits, lowered to what the system lets this process open."""
        connections = self.connections
        if sys.platform != "win32":
            import resource

            files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
            if files != resource.RLIM_INFINITY:
                connections = min(connections, files - min(FILES_SET_ASIDE, files // 2))
        sockets = connections - min(CONNECTIONS_SET_ASIDE, connections // 2)
        return replace(self, connections=connections, sockets=min(self.sockets, sockets))


class Refusal(FaceupError):
    """A request that the server turns down, with one of `STATUSES` as its code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def describe(error: FaceupError) -> dict[str, str]:
    """An error as clients get it."""
    return {"code": error.code if isinstance(error, Refusal) else "invalid", "error": str(error)}


class Quota:
    """Places that all clients share.

    An address gets another only while it holds fewer than are free. So one address never holds
    more than half, and several leave room for the next.
    """

    def __init__(self, places: int, what: str) -> None:
        self._places, self._what = places, what
        self._held: Counter[str] = Counter()

    @contextmanager
    def held_by(self, address: str) -> Iterator[None]:
        if self._held[address] >= self._places - self._held.total():
            whose = "your share of the" if self._held[address] else "each of the"
            raise Refusal("busy", f"{whose} {self._places} {self._what} is in use; try again later")
        self._held[address] += 1
        try:
            yield
        finally:
            self._held[address] -= 1
            if not self._held[address]:
                del self._held[address]


class RateLimit:
    """A token bucket."""

    def __init__(self, a_second: float, burst_seconds: float) -> None:
        self._rate, self._most = a_second, a_second * burst_seconds
        self._left, self._counted = self._most, time.monotonic()

    def spend(self, what: str) -> None:
        now = time.monotonic()
        self._left = min(self._most, self._left + (now - self._counted) * self._rate)
        self._counted = now
        if self._left < 1:
            raise Refusal("too_fast", f"too many {what}; send at most {self._rate:g} a second")
        self._left -= 1
