"""A room, which the page calls a table, and how it changes.

Every change takes the room's lock, is stored, and only then is made and shown.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from faceup.server import seating
from faceup.server.archive import Archive
from faceup.server.boards import board_for
from faceup.server.limits import Limits, Refusal
from faceup.server.room_state import RoomState, Visitor
from faceup.server.seating import key_of
from faceup.server.store import Move, Saved, Seat, Store
from faceup.server.thinking import STAND_IN, Thinker

RETRY_SECONDS = 2
_AGENT = Seat(name=STAND_IN, agent=STAND_IN)

logger = logging.getLogger(__name__)


class Room(RoomState):
    def __init__(self, saved: Saved, store: Store, thinker: Thinker, limits: Limits) -> None:
        super().__init__(saved, self.carry_on)
        self._store, self._thinker, self._limits = store, thinker, limits
        self._archive = Archive(store, limits)
        self._lock = asyncio.Lock()
        self._agents: asyncio.Task[None] | None = None

    # ---- Coming and going

    def arrive(self, visitor: Visitor) -> None:
        self._check_open()
        if visitor.key and self.seat_of(visitor.key) is None:
            raise Refusal("forbidden", "that token holds no seat at this table")
        if sum(other.key == visitor.key for other in self.visitors) >= self._limits.watchers:
            raise Refusal("busy", f"a table has room for {self._limits.watchers} watchers")
        self.visitors.add(visitor)
        self.expects_host &= visitor.key is None
        self.handed_over.discard(visitor.key)
        self.carry_on()

    async def depart(self, visitor: Visitor) -> None:
        self.visitors.discard(visitor)
        self.carry_on()
        if not self.visitors:
            async with self._changing():
                await self._save()

    async def join(self, name: str, token: str | None) -> str:
        """Take the first free seat, unless this token has one, and return the seat's token."""
        async with self._changing():
            if token and self.seat_of(key_of(token)) is not None:
                return token
            if not (free := self._free_seats()):
                raise Refusal("conflict", "every seat is taken, but you can watch")
            person, token = seating.new_person(name, free[0], token)
            await self._save(seats=seating.with_newcomers(self.seats, [(free[0], person)]))
        return token

    async def start(self, visitor: Visitor, state: int) -> None:
        """Stop waiting, and give the free seats to agents."""
        async with self._changing():
            self.answering(visitor, state)
            agents = [(number, _AGENT) for number in self._free_seats()]
            await self._save(seats=seating.with_newcomers(self.seats, agents))

    async def leave(self, visitor: Visitor) -> None:
        """Give up a seat, whatever has happened meanwhile. An agent finishes a game in play."""
        async with self._changing():
            seat = self.seated(visitor)
            if sum(other.key is not None for other in self.seats) == 1:
                await self._close("the last player has left")
            elif self.phase == "waiting":
                await self._save(seats=seating.changed(self.seats, seat, **dict(Seat())))
            else:
                heir = None if self.phase == "over" else STAND_IN
                await self._save(seats=seating.after_leaving(self.seats, seat, heir))

    async def hand_over(self, visitor: Visitor, number: int) -> None:
        """Let an agent play for an absent person, until they return."""
        async with self._changing():
            self.seated(visitor)
            if self.phase != "playing":
                raise Refusal("conflict", "a seat can be handed over only during a game")
            if number >= len(self.seats) or self.seats[number].key is None:
                raise Refusal("invalid", f"seat {number} is not a person's")
            if self.connected(self.seats[number]):
                raise Refusal("conflict", "that player is here, and plays for themselves")
            self.handed_over.add(self.seats[number].key)

    async def take_up(self) -> None:
        """Go on after a restart, and keep a game that ended just before it."""
        with suppress(Refusal):
            async with self._changing():
                pass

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

    async def undo(self, visitor: Visitor, state: int) -> None:
        """The seed stays, so the same cards are still to come."""
        async with self._changing():
            self.answering(visitor, state)
            if not self.allows_undo:
                raise Refusal("forbidden", "there is no undo in a game against other people")
            if (kept := self.undo_to) is None:
                raise Refusal(
                    "conflict", "there is no move of yours to take back in a game in play"
                )
            setup, moves = self.saved.setup, self.saved.moves
            board = await asyncio.to_thread(board_for, setup.deal, setup.seed, moves[:kept])
            new_turn = any(map(board.restarts_clock, moves[kept:]))
            await self._save(moves[:kept], practice=True, first_state=self.state + 1 - kept)
            self.board = board
            if new_turn:
                self.clock.set(setup.clock)

    async def photograph(self, visitor: Visitor, state: int, aside: bool) -> None:
        async with self._changing():
            self.answering(visitor, state)
            if self.board.game.over or not self.board.OUT_OF_TIME:
                raise Refusal("conflict", "only an unfinished patience can be put aside")
            await self._save(photographed=aside)

    async def rematch(self, visitor: Visitor, state: int, wanted: bool) -> None:
        """Ask for a rematch, or no longer. The cards are dealt once every person has asked."""
        async with self._changing():
            seat = self.answering(visitor, state)
            if self.phase != "over":
                raise Refusal("conflict", "a rematch has to wait until this game is over")
            seats = seating.changed(self.seats, seat, rematch=wanted)
            if all(seat.rematch for seat in seats if seat.key):
                await self._deal_again()
            else:
                await self._save(seats=seats)

    def carry_on(self) -> None:
        """Set the clock going or not, show everyone the room, and let any agent move."""
        self.clock.run(self._waits_for_a_person())
        for visitor in list(self.visitors):
            visitor.show(self)
        if self._agent_to_move() and (self._agents is None or self._agents.done()):
            self._agents = asyncio.create_task(self._play_for_agents())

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
                await self._play(move, stand_in=seat.agent is None or seat.left)
                if seat.key and not self.connected(seat):
                    self.handed_over.add(seat.key)
                self.carry_on()

    # ---- Changing the room

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[None]:
        async with self._lock:
            self._check_open()
            await self._keep_if_finished()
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
        with suppress(Refusal):  # the move is safe, and the next change tries again
            await self._keep_if_finished()

    async def _keep_if_finished(self) -> None:
        if self.phase == "over" and self.saved.setup.ended is None:
            setup = self.saved.setup.model_copy(update={"ended": self.saved.visited})
            saved = replace(self.saved, setup=setup)
            await self._archive.add(saved, self.board.game)
            await self._store.save(saved)
            self.saved = saved

    async def _save(self, moves: list[Move] | None = None, **changes: Any) -> None:
        setup = self.saved.setup.model_copy(update=changes)
        moves = self.saved.moves if moves is None else moves
        saved = Saved(self.saved.id, setup, self.clock.left, time.time(), moves)
        await self._store.save(saved)
        self.saved = saved

    def _free_seats(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.name is None]

    async def _deal_again(self) -> None:
        game, setup, shuffled = self.board.game, self.saved.setup, self.board.next_deal()
        winnable = setup.winnable and not shuffled
        deal, seed = await self._thinker.deal(game.name, game.rules, winnable)
        changes = {
            "seats": seating.for_next_round(self.seats, game.winner),
            "deal": shuffled.record() if shuffled else deal,
            "seed": seed,
            "round": setup.round + 1,
            "first_state": self.state + 1,
            "by_elevens": shuffled is not None,
            "photographed": False,
            "practice": False,
            "ended": None,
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
