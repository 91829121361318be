"""All of a server's rooms: opening them, finding them, and clearing the abandoned away."""

import asyncio
import json
import logging
import secrets
import time
from contextlib import suppress
from typing import Any

from starlette.types import Receive

from faceup.errors import OptionError
from faceup.games import GameSpec, game_spec, new_game
from faceup.games.spec import Parts
from faceup.server.archive import Archive
from faceup.server.lanes import while_connected
from faceup.server.limits import Limits, Refusal
from faceup.server.messages import PERSON, NewTable, Ticket
from faceup.server.room import Room
from faceup.server.seating import new_person, with_newcomers
from faceup.server.store import Saved, Seat, Setup, Store
from faceup.server.thinking import Thinker

ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that could be misread
ID_LENGTH = 12
MOST_LISTED = 50
LISTED_SECONDS = 600  # a table of agents alone, after the last visitor has gone
ARRIVAL_SECONDS = 30  # for a host to get from opening a table to sitting at it

logger = logging.getLogger(__name__)


class Lobby:
    def __init__(self, store: Store, thinker: Thinker, limits: Limits) -> None:
        self.thinker, self.limits, self._store = thinker, limits, store
        self.sockets = 0
        self.archive = Archive(store, limits)
        self._rooms: dict[str, Room] = {}
        self._openers: dict[str, str | None] = {}  # every room's address, from before it is dealt
        for room_id in store.ids():
            try:
                self._rooms[room_id] = Room(store.load(room_id), store, thinker, limits)
            except Exception as error:  # a damaged row can hold anything
                logger.warning("table %s is damaged, and stays shut: %s", room_id, one_line(error))
            else:
                self._openers[room_id] = None

    def __len__(self) -> int:
        return sum(not room.closed for room in self._rooms.values())

    def get(self, room_id: str) -> Room | None:
        room = self._rooms.get(room_id)
        return None if room is None or room.closed else room

    def find(self, room_id: str) -> Room:
        if (room := self.get(room_id)) is None:
            raise Refusal("not_found", "there is no such table; it may have expired")
        return room

    def listed(self) -> list[Room]:
        """Those with a free seat first, then the liveliest."""
        rooms = [
            room
            for room in self._rooms.values()
            if room.saved.setup.listed and not room.closed and room.phase != "over"
            if _attended(room)
        ]
        rooms.sort(key=lambda room: (room.phase != "waiting", -room.saved.visited))
        return rooms[:MOST_LISTED]

    async def open(self, wanted: NewTable, address: str, receive: Receive) -> Ticket:
        self._check_room(address)
        room_id = "".join(secrets.choice(ID_LETTERS) for _ in range(ID_LENGTH))
        self._openers[room_id] = address
        try:
            setup, token = await while_connected(receive, self._set_up(wanted))
            saved = Saved(room_id, setup, setup.clock, time.time())
            await self._store.save(saved)
        except BaseException:
            del self._openers[room_id]
            raise
        self._rooms[room_id] = Room(saved, self._store, self.thinker, self.limits)
        self._rooms[room_id].carry_on()
        return Ticket(table=room_id, token=token)

    async def run(self) -> None:
        """Take up the stored games, and from then on clear away those that nobody visits."""
        await asyncio.gather(*(room.take_up() for room in self._rooms.values()))
        while True:
            for room in list(self._rooms.values()):
                if not room.visitors and room.saved.visited <= (since := self._kept_since(room)):
                    with suppress(Refusal):
                        await room.expire(since)
            self._forget_closed()
            with suppress(Refusal):
                await self.archive.prune()
            await asyncio.sleep(self.limits.sweep_seconds)

    def _kept_since(self, room: Room) -> float:
        kept = {"over": self.limits.keep_finished, "photographed": self.limits.keep_photographed}
        phase = "playing" if room.board.shuffling else room.phase
        return time.time() - kept.get(phase, self.limits.keep_unfinished)

    def _forget_closed(self) -> None:
        for closed in [name for name, room in self._rooms.items() if room.closed]:
            del self._rooms[closed], self._openers[closed]

    def _check_room(self, address: str) -> None:
        self._forget_closed()
        if len(self._openers) >= self.limits.tables:
            raise Refusal("busy", f"all {self.limits.tables} tables are in use; try again later")
        if list(self._openers.values()).count(address) >= (most := self.limits.tables_an_address):
            raise Refusal("busy", f"you have {most} tables open; leave one first")

    async def _set_up(self, wanted: NewTable) -> tuple[Setup, str | None]:
        spec = game_spec(wanted.game)
        name, rules = spec.name, _rules(spec, wanted)
        agents = [agent for agent in wanted.seats if agent != PERSON]
        await self.thinker.admit(set(agents), new_game(name, **rules))
        deal, seed = await self.thinker.deal(name, rules, wanted.winnable)
        seated = [(n, Seat(name=a, agent=a)) for n, a in enumerate(wanted.seats) if a != PERSON]
        token = None
        if PERSON in wanted.seats:
            host, token = new_person(wanted.name, first := wanted.seats.index(PERSON))
            seated.append((first, host))
        seats = with_newcomers((Seat(),) * len(wanted.seats), seated)
        options = wanted.model_dump(
            include={"clock", "pace", "listed", "winnable", "open_discards"}
        )
        return Setup(seats=seats, deal=deal, seed=seed, **options), token


def _attended(room: Room) -> bool:
    """Whether whoever came to this table would find somebody there."""
    idle = time.time() - room.saved.visited
    if all(seat.agent for seat in room.seats):
        return bool(room.visitors) or idle < LISTED_SECONDS
    return any(map(room.connected, room.seats)) or (room.expects_host and idle < ARRIVAL_SECONDS)


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


def _rules(spec: GameSpec, wanted: NewTable) -> dict[str, Any]:
    if spec.board is None:
        raise OptionError(f"{spec.name} can't be played here; try {', '.join(Parts('board'))}")
    if wanted.winnable and spec.solver is None:
        raise OptionError(f"only {' and '.join(Parts('solver'))} have winnable deals")
    if "players" in spec.rules:
        return wanted.rules() | spec.untimed | {"players": len(wanted.seats)}
    if len(wanted.seats) != spec.fixed["players"] or PERSON not in wanted.seats:
        seats = json.dumps([PERSON] * spec.fixed["players"])
        raise OptionError(f"{spec.name} is for one person in each seat; expected seats {seats}")
    return wanted.rules() | spec.untimed
