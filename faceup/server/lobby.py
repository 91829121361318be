"""All of a server's rooms: opening them, finding them, and clearing the abandoned away."""

import asyncio
import json
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import anyio

from faceup.errors import OptionError
from faceup.games import GameSpec, game_spec, new_game
from faceup.games.rng import checked_seed
from faceup.games.spec import Parts
from faceup.server import logger
from faceup.server.limits import DAY, Limits, Quota, Refusal
from faceup.server.messages import PERSON, NewTable, Ticket
from faceup.server.room import Room, key_of, new_token, seat_newcomer
from faceup.server.store import Occupant, Saved, Setup, Store
from faceup.server.thinking import Thinker

ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that could be misread
ID_LENGTH = 12
MOST_LISTED = 50
LISTED_SECONDS = 600  # a table of agents alone, after the last visitor has gone
ARRIVAL_SECONDS = 30  # for a host to get from opening a table to sitting at it


class Lobby:
    def __init__(self, store: Store, thinker: Thinker, limits: Limits) -> None:
        self.store, self.thinker, self.limits = store, thinker, limits
        self.sockets = Quota(limits.sockets, "sockets")
        self._rooms: dict[str, Room] = {}
        self._openers: dict[str, str | None] = {}  # every room's address, from before it is dealt
        for room_id in store.ids():
            with suppress(Refusal), _refusing_damage(room_id):
                self._rooms[room_id] = room = self._new_room(store.load(room_id))
                self._openers[room_id] = room.saved.setup.address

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

    async def finished(self, address: str, room_id: str, number: int | None) -> Room:
        """A room as it was when its game of this number ended, or with None its latest game."""
        room = self.get(room_id)
        if room and number in (None, room.saved.setup.round):
            if room.phase != "over":
                raise Refusal("conflict", "that has to wait until the game is over")
            if not room.board.shuffling:
                return room
        with _refusing_damage(room_id):
            saved = await self.store.load_game(room_id, number)
        if saved is None:
            days = self.limits.keep_games / DAY
            raise Refusal("not_found", f"there is no such game; they are kept for {days:g} days")

        def replay() -> Room:
            with _refusing_damage(room_id):
                return self._new_room(saved)

        return await self.thinker.run(address, replay)

    async def open(self, address: str, options: NewTable) -> Ticket:
        self._require_space(address)
        room_id = "".join(secrets.choice(ID_LETTERS) for _ in range(ID_LENGTH))
        self._openers[room_id], token = address, new_token()
        try:
            setup = await self._first_setup(address, options, token)
            saved = Saved(room_id, setup, setup.clock, time.time())
            with anyio.CancelScope(shield=True):  # a table that is on disk must be known here too
                await self.store.save(saved)
        except BaseException:
            del self._openers[room_id]
            raise
        self._rooms[room_id] = self._new_room(saved)
        self._rooms[room_id].carry_on()
        return Ticket(table=room_id, token=token if PERSON in options.seats else None)

    async def sweep(self) -> None:
        """Resume the stored games, and from then on clear away those that nobody visits."""
        await asyncio.gather(*(room.resume_after_restart() for room in self._rooms.values()))
        while True:
            opened = Counter(self._openers.values())
            for room in list(self._rooms.values()):
                since = time.time() - self._seconds_kept(room, opened)
                if not room.visitors and room.saved.visited <= since:
                    with suppress(Refusal):
                        await room.expire(since)
            self._forget_closed()
            with suppress(Refusal):
                await self.store.prune_games(self.limits.keep_games, self.limits.games)
            await asyncio.sleep(self.limits.sweep_seconds)

    async def save_clocks(self) -> None:
        """Keep storing the clocks that run, so that a crash gives nobody their time back."""
        while True:
            await asyncio.sleep(self.limits.clock_saved_seconds)
            running = [room for room in self._rooms.values() if room.clock.running]
            await asyncio.gather(*(room.save_times() for room in running))

    def _new_room(self, saved: Saved) -> Room:
        return Room(saved, self.store, self.thinker, self.limits)

    def _seconds_kept(self, room: Room, opened: Counter[str | None]) -> float:
        """`opened` counts the tables by the address that opened them."""
        limits, own = self.limits, opened[self._openers.get(room.saved.id)]
        crowded = 2 * len(self._openers) > limits.tables or 2 * own > limits.tables_an_address
        kept = {"over": limits.keep_finished, "photographed": limits.keep_photographed}
        phase = "playing" if room.board.shuffling else room.phase
        return kept.get(phase, limits.keep_crowded if crowded else limits.keep_unfinished)

    def _forget_closed(self) -> None:
        for closed in [name for name, room in self._rooms.items() if room.closed]:
            del self._rooms[closed], self._openers[closed]

    def _require_space(self, address: str) -> None:
        self._forget_closed()
        if len(self._openers) >= self.limits.tables:
            raise Refusal("busy", f"all {self.limits.tables} tables are in use; try again later")
        if list(self._openers.values()).count(address) >= (most := self.limits.tables_an_address):
            raise Refusal("busy", f"you have {most} tables open; leave one first")

    async def _first_setup(self, address: str, options: NewTable, token: str) -> Setup:
        spec = game_spec(options.game)
        game = new_game(spec.name, **_table_rules(spec, options))
        await self.thinker.check_agents(address, set(options.seats) - {PERSON}, game)
        deal = (await self.thinker.deal(address, game, options.winnable)).record()
        seats = [Occupant()] * len(options.seats)
        for number, name in enumerate(options.seats):
            if name != PERSON:
                seat_newcomer(seats, number, name, agent=name)
        if PERSON in options.seats:
            seat_newcomer(seats, options.seats.index(PERSON), options.name, key=key_of(token))
        kept = options.model_dump(include={"clock", "pace", "listed", "winnable", "open_discards"})
        return Setup(seats=seats, deal=deal, seed=checked_seed(None), address=address, **kept)


@contextmanager
def _refusing_damage(room_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged row can hold anything
        logger.warning("a game of table %s is damaged, and stays shut: %.200s", room_id, error)
        raise Refusal("not_found", "that game is damaged, and can't be shown") from None


def _attended(room: Room) -> bool:
    """Whether whoever came to this table would find somebody there."""
    idle = time.time() - room.saved.visited
    if all(seat.agent for seat in room.seats):
        return bool(room.visitors) or idle < LISTED_SECONDS
    return any(map(room.connected, room.seats)) or (room.expects_host and idle < ARRIVAL_SECONDS)


def _table_rules(spec: GameSpec, options: NewTable) -> dict[str, Any]:
    if spec.board is None:
        raise OptionError(f"{spec.name} can't be played here; try {', '.join(Parts('board'))}")
    if options.winnable and spec.solver is None:
        raise OptionError(f"only {' and '.join(Parts('solver'))} have winnable deals")
    if "players" in spec.rules:
        return options.rules() | spec.untimed | {"players": len(options.seats)}
    if len(options.seats) != spec.fixed["players"] or PERSON not in options.seats:
        seats = json.dumps([PERSON] * spec.fixed["players"])
        raise OptionError(f"{spec.name} is for one person in each seat; expected seats {seats}")
    return options.rules() | spec.untimed
