"""A room, which the page calls a table: who sits in it, whose move it is, and how it changes.

Every change takes the room's lock, is stored, and only then is made and shown.
"""

import asyncio
import hashlib
import logging
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Protocol

from faceup.server.boards import board_for
from faceup.server.clock import Clock
from faceup.server.limits import Limits, Refusal
from faceup.server.store import Saved, Seat, Store
from faceup.server.thinking import STAND_IN, Thinker

RETRY_SECONDS = 2
_AGENT = Seat(name=STAND_IN, agent=STAND_IN)

logger = logging.getLogger(__name__)


class Visitor(Protocol):
    key: str | None  # of their seat; a watcher has none

    def show(self, room: "Room") -> None: ...

    def acknowledge(self, state: int) -> None: ...

    def dismiss(self, reason: Refusal) -> None: ...


def key_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_person(name: str, seat: int) -> tuple[Seat, str]:
    """A seat for a person, and the token that proves it theirs."""
    token = secrets.token_urlsafe(24)
    return Seat(name=name or f"Player {seat + 1}", key=key_of(token)), token


class Room:
    def __init__(self, saved: Saved, store: Store, thinker: Thinker, limits: Limits) -> None:
        self.saved = saved
        self._store, self._thinker, self._limits = store, thinker, limits
        self.board = board_for(saved.setup.deal, saved.setup.seed)
        for move in saved.moves:
            self.board.apply(move)
        self.clock = Clock(saved.clock, self.carry_on)
        self.visitors: set[Visitor] = set()
        self.closed = False
        self._absent: set[str | None] = set()  # the keys of those whom the clock found gone
        self._lock = asyncio.Lock()
        self._agents: asyncio.Task[None] | None = None

    # ---- Reading the room

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self.saved.setup.seats

    @property
    def state(self) -> int:
        """A number that grows with every move and every deal."""
        return self.saved.setup.first_state + len(self.saved.moves)

    @property
    def phase(self) -> str:
        if any(seat.name is None for seat in self.seats):
            return "waiting"
        if self.board.game.over:
            return "over"
        return "photographed" if self.saved.setup.photographed else "playing"

    @property
    def gives_hints(self) -> bool:
        return sum(seat.agent is None for seat in self.seats) == 1

    def seat_of(self, key: str | None) -> int | None:
        return next((n for n, seat in enumerate(self.seats) if key and seat.key == key), None)

    def connected(self, seat: Seat) -> bool:
        return seat.key is not None and any(visitor.key == seat.key for visitor in self.visitors)

    def answering(self, visitor: Visitor, state: int) -> int:
        """The seat of a player whose message answers the room as it stands."""
        seat = self.seat_of(visitor.key)
        if seat is None:
            raise Refusal("forbidden", "only a player may do that, and you are watching")
        if state != self.state:
            raise Refusal("stale", f"the table is at state {self.state}, so nothing changed")
        return seat

    def check_turn(self, seat: int) -> None:
        if self.phase == "waiting":
            raise Refusal("conflict", "the game starts once every seat is taken")
        if self.phase == "photographed":
            raise Refusal("conflict", "the game is put aside; resume it first")
        if self.phase == "playing" and seat != self.board.game.seat:
            raise Refusal("conflict", "it is not your turn")

    # ---- Coming and going

    def arrive(self, visitor: Visitor) -> None:
        self._check_open()
        if visitor.key and self.seat_of(visitor.key) is None:
            raise Refusal("forbidden", "that token holds no seat at this table")
        if sum(other.key == visitor.key for other in self.visitors) >= self._limits.watchers:
            raise Refusal("busy", f"a table has room for {self._limits.watchers} watchers")
        self.visitors.add(visitor)
        self._absent.discard(visitor.key)
        self.carry_on()

    async def depart(self, visitor: Visitor) -> None:
        self.visitors.discard(visitor)
        self.carry_on()
        if not self.visitors:
            async with self._changing():
                await self._save()

    async def join(self, name: str) -> str:
        """Take the first free seat, and return its token."""
        async with self._changing():
            free = [number for number, seat in enumerate(self.seats) if seat.name is None]
            if not free:
                raise Refusal("conflict", "every seat is taken, but you can watch")
            person, token = new_person(name, free[0])
            await self._save(seats=self._seats_with(free[0], person))
        return token

    async def start(self, visitor: Visitor, state: int) -> None:
        """Stop waiting, and give the free seats to agents."""
        async with self._changing():
            self.answering(visitor, state)
            await self._save(seats=tuple(seat if seat.name else _AGENT for seat in self.seats))

    async def leave(self, visitor: Visitor, state: int) -> None:
        """Give up a seat: to the next comer, or once play has begun to an agent."""
        async with self._changing():
            seat = self.answering(visitor, state)
            if sum(other.key is not None for other in self.seats) == 1:
                await self._close("the last player has left")
                return
            heir = Seat() if self.phase == "waiting" else _AGENT
            await self._replace_seat(seat, heir)

    async def expire(self, idle_since: float) -> None:
        async with self._changing():
            if not self.visitors and self.saved.visited <= idle_since:
                await self._close("it was abandoned")

    # ---- Playing

    async def move(self, visitor: Visitor, state: int, move: str, picked: Sequence[int]) -> None:
        async with self._changing():
            seat = self.answering(visitor, state)
            if move != self.board.OUT_OF_TIME:  # a photograph may be scored as it lies
                self.check_turn(seat)
                if self.phase == "playing" and len(self.saved.moves) >= self._limits.moves:
                    raise Refusal("too_large", f"a game has at most {self._limits.moves} moves")
            await self._play(move, picked)
            visitor.acknowledge(self.state)

    async def photograph(self, visitor: Visitor, state: int, aside: bool) -> None:
        async with self._changing():
            self.answering(visitor, state)
            if self.board.game.over or not self.board.OUT_OF_TIME:
                raise Refusal("conflict", "only an unfinished patience can be put aside")
            await self._save(photographed=aside)

    async def rematch(self, visitor: Visitor, state: int) -> None:
        async with self._changing():
            seat = self.answering(visitor, state)
            if self.phase != "over":
                raise Refusal("conflict", "a rematch has to wait until this game is over")
            await self._replace_seat(seat, self.seats[seat].model_copy(update={"rematch": True}))

    def carry_on(self) -> None:
        """Set the clock going or not, show everyone the room, and let any agent move."""
        self.clock.run(self._waits_for_a_person())
        for visitor in list(self.visitors):
            visitor.show(self)
        if self._agent_to_move() and (self._agents is None or self._agents.done()):
            self._agents = asyncio.create_task(self._play_for_agents())

    def _waits_for_a_person(self) -> bool:
        """With no player there to be kept waiting, the clock stands still."""
        if self.closed or self.phase != "playing" or self.seats[self.board.game.seat].agent:
            return False
        return any(self.connected(seat) for seat in self.seats)

    def _agent_to_move(self) -> str | None:
        if self.closed or self.phase != "playing":
            return None
        seat = self.seats[self.board.game.seat]
        if self._waits_for_a_person() and (self.clock.run_out or seat.key in self._absent):
            return STAND_IN
        return seat.agent

    async def _play_for_agents(self) -> None:
        while agent := self._agent_to_move():
            try:
                await self._play_for(agent)
            except Refusal as refusal:
                logger.warning("table %s is held up: %s", self.saved.id, refusal)
                await asyncio.sleep(RETRY_SECONDS)

    async def _play_for(self, agent: str) -> None:
        state, seat = self.state, self.seats[self.board.game.seat]
        if (move := self.board.OUT_OF_TIME) is None:
            due = time.monotonic() + self.saved.setup.pace
            move = await self._thinker.take_turn(agent, self.board.game)
            await asyncio.sleep(due - time.monotonic())
        async with self._lock:
            if self.state == state and self._agent_to_move():
                await self._play(move, stand_in=seat.agent is None)
                if seat.key and not self.connected(seat):
                    self._absent.add(seat.key)
                self.carry_on()

    # ---- Changing the room

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[None]:
        async with self._lock:
            self._check_open()
            yield
            self.carry_on()

    def _check_open(self) -> None:
        if self.closed:
            raise Refusal("not_found", "this table has closed")

    async def _play(self, name: str, picked: Sequence[int] = (), stand_in: bool = False) -> None:
        move = replace(self.board.check(name, picked), stand_in=stand_in)
        restart = self.board.restarts_clock(move)
        clock = self.saved.setup.clock if restart else self.clock.left
        saved = replace(self.saved, clock=clock, visited=time.time())
        await self._store.add_move(saved, move)
        self.saved = saved
        saved.moves.append(move)
        self.board.apply(move)
        if restart:
            self.clock.set(clock)

    async def _save(self, **changes: Any) -> None:
        setup = self.saved.setup.model_copy(update=changes)
        saved = replace(self.saved, setup=setup, clock=self.clock.left, visited=time.time())
        await self._store.save(saved)
        self.saved = saved

    def _seats_with(self, number: int, seat: Seat) -> tuple[Seat, ...]:
        return (*self.seats[:number], seat, *self.seats[number + 1 :])

    async def _replace_seat(self, number: int, seat: Seat) -> None:
        """Change a seat, and deal again if that leaves every person wanting to."""
        seats = self._seats_with(number, seat)
        if self.phase == "over" and all(seat.rematch or seat.agent for seat in seats):
            await self._deal_again(seats)
        else:
            await self._save(seats=seats)

    async def _deal_again(self, seats: tuple[Seat, ...]) -> None:
        game, setup, shuffled = self.board.game, self.saved.setup, self.board.next_deal()
        winnable = setup.winnable and not shuffled
        deal, seed = await self._thinker.deal(game.name, game.rules, winnable)
        rested = [
            seat.model_copy(update={"rematch": False, "wins": seat.wins + (number == game.winner)})
            for number, seat in enumerate(seats)
        ]
        changes = {
            "seats": (*rested[1:], rested[0]),  # the lead passes on
            "deal": shuffled.record() if shuffled else deal,
            "seed": seed,
            "round": setup.round + 1,
            "first_state": self.state + 1,
            "by_elevens": shuffled is not None,
            "photographed": False,
        }
        saved = Saved(self.saved.id, setup.model_copy(update=changes), setup.clock, time.time())
        await self._store.save(saved)
        self.saved, self.board = saved, board_for(saved.setup.deal, seed)
        self.clock.set(setup.clock)

    async def _close(self, why: str) -> None:
        await self._store.delete(self.saved.id)
        self.closed = True
        if self._agents:  # it can't be writing, since we hold the lock
            self._agents.cancel()
        while self.visitors:
            self.visitors.pop().dismiss(Refusal("not_found", f"this table has closed: {why}"))
