"""A room, which the page calls a table: who sits in it, what each may do, and how it changes.

Every change takes the room's lock, is stored, and only then is made and shown.
"""

import asyncio
import hashlib
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, Protocol

from faceup.games.rng import checked_seed
from faceup.server import logger
from faceup.server.boards import Move, board_for
from faceup.server.limits import Limits, Quota, Refusal
from faceup.server.store import Occupant, Saved, Store
from faceup.server.thinking import STAND_IN, Job, Thinker

RETRY_SECONDS = 2
MOST_TABS = 32


class Visitor(Protocol):
    key: str | None  # of their seat; a watcher has none
    address: str

    def show(self, room: "Room") -> None: ...

    def acknowledge(self, state: int) -> None: ...

    def dismiss(self, reason: Refusal) -> None: ...


def key_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_token() -> str:
    return secrets.token_urlsafe(24)


def seat_newcomer(seats: list[Occupant], number: int, name: str, **who: str) -> None:
    """Seat an `agent`, or the holder of a `key`, under a name that nobody else has."""
    name, taken = name or f"Player {number + 1}", {seat.name for seat in seats}
    names = (f"{name} ({n})" if n > 1 else name for n in count(1))
    seats[number] = Occupant().but(name=next(name for name in names if name not in taken), **who)


class Countdown:
    """A clock that can be stopped and started. With `left` None it never runs."""

    def __init__(self, left: float | None, ring: Callable[[], None]) -> None:
        self._left, self._ring = left, ring
        self._alarm: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        return self._alarm is not None

    @property
    def left(self) -> float | None:
        if self._alarm is None:
            return self._left
        return max(0.0, self._alarm.when() - asyncio.get_running_loop().time())

    def run(self, running: bool) -> None:
        if not running:
            self.set(self.left)
        elif self._alarm is None and self._left:
            self._alarm = asyncio.get_running_loop().call_later(self._left, self._expire)

    def set(self, left: float | None) -> None:
        """Stop, with so many seconds left."""
        if self._alarm:
            self._alarm.cancel()
        self._left, self._alarm = left, None

    def _expire(self) -> None:
        self.set(0.0)
        self._ring()


class Room:
    def __init__(self, saved: Saved, store: Store, thinker: Thinker, limits: Limits) -> None:
        self.saved = saved
        self.board = board_for(saved.setup.deal, saved.setup.seed, saved.moves)
        self.clock = Countdown(saved.clock, self.carry_on)
        self.visitors: set[Visitor] = set()
        self.closed = False
        self.expects_host = True  # no player has come yet
        self._store, self._thinker, self._limits = store, thinker, limits
        self._watchers = Quota(limits.watchers, "places for watchers")
        self._lock = asyncio.Lock()
        self._agents: Job[None] | None = None

    # ---- As it stands

    @property
    def seats(self) -> list[Occupant]:
        """A copy, which may be changed and saved."""
        return list(self.saved.setup.seats)

    @property
    def state(self) -> int:
        """A number that grows with every move, undo and deal."""
        return self.saved.setup.first_state + len(self.saved.moves)

    @property
    def phase(self) -> str:
        if self._free_seats():
            return "waiting"
        if self.board.game.over:
            return "over"
        return "photographed" if self.saved.setup.photographed else "playing"

    @property
    def gives_hints(self) -> bool:
        return sum(seat.agent is None for seat in self.seats) == 1

    @property
    def has_one_person(self) -> bool:
        """Counting those who have left."""
        return sum(seat.agent is None or seat.left for seat in self.seats) == 1

    @property
    def undo_to(self) -> int | None:
        """How many moves an undo would leave: those before the person's last own one."""
        if self.has_one_person and self.phase == "playing":
            for number in reversed(range(len(self.saved.moves))):
                seat = self.seats[self.board.game.history[number].seat]
                if seat.key and not self.saved.moves[number].stand_in:
                    return number
        return None

    @property
    def stand_in(self) -> str | None:
        """The agent that is now moving for a person."""
        seat = self.seats[self.board.game.seat]
        for_a_person = (seat.agent is None or seat.left) and not self.board.OUT_OF_TIME
        return self._agent_to_move() if for_a_person else None

    def seat_of(self, key: str | None) -> int | None:
        return next((n for n, seat in enumerate(self.seats) if key and seat.key == key), None)

    def connected(self, seat: Occupant) -> bool:
        return seat.key is not None and any(visitor.key == seat.key for visitor in self.visitors)

    def seated(self, visitor: Visitor, state: int | None = None) -> int:
        """A player's seat. With the `state` that their message answers, it must be the present."""
        if (seat := self.seat_of(visitor.key)) is None:
            raise Refusal("forbidden", "only a player may do that, and you are watching")
        if state not in (None, self.state):
            raise Refusal("stale", f"the table is at state {self.state}, so nothing changed")
        return seat

    def check_turn(self, seat: int) -> None:
        if self.phase == "waiting":
            raise Refusal("conflict", "the game starts once every seat is taken")
        if self.phase == "photographed":
            raise Refusal("conflict", "the game is put aside; resume it first")
        if self.phase == "playing" and seat != self.board.game.seat:
            raise Refusal("conflict", "it is not your turn")

    def _free_seats(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.name is None]

    def _waits_for_a_person(self) -> bool:
        """With no player there to be kept waiting, the clock stands still."""
        if self.closed or self.phase != "playing" or self.seats[self.board.game.seat].agent:
            return False
        return any(self.connected(seat) for seat in self.seats)

    def _agent_to_move(self) -> str | None:
        if self.closed or self.phase != "playing":
            return None
        seat = self.seats[self.board.game.seat]
        if seat.handed_over or (self.clock.left == 0 and self._waits_for_a_person()):
            return STAND_IN
        return seat.agent

    # ---- Coming and going

    @asynccontextmanager
    async def visited_by(self, visitor: Visitor) -> AsyncIterator[None]:
        with nullcontext() if visitor.key else self._watchers.held_by(visitor.address):
            async with self._changing():
                if visitor.key:
                    if (seat := self.seat_of(visitor.key)) is None:
                        raise Refusal("forbidden", "that token holds no seat at this table")
                    if sum(other.key == visitor.key for other in self.visitors) >= MOST_TABS:
                        raise Refusal("busy", f"a seat has room for {MOST_TABS} sockets")
                    if self.seats[seat].handed_over:
                        await self._save_seat(seat, handed_over=False)
                    self.expects_host = False
                self.visitors.add(visitor)
            try:
                yield
            finally:
                self.visitors.discard(visitor)
                self.carry_on()
                if not self.visitors:
                    await self.save_times()

    async def join(self, name: str, token: str) -> None:
        """Take the first free seat, unless this token has one."""
        async with self._changing():
            if self.seat_of(key_of(token)) is None:
                if not (free := self._free_seats()):
                    raise Refusal("conflict", "every seat is taken, but you can watch")
                seat_newcomer(seats := self.seats, free[0], name, key=key_of(token))
                await self._save(seats=seats)

    async def start(self, visitor: Visitor, state: int) -> None:
        """Stop waiting, and give the free seats to agents."""
        async with self._changing():
            self.seated(visitor, state)
            seats = self.seats
            for number in self._free_seats():
                seat_newcomer(seats, number, STAND_IN, agent=STAND_IN)
            await self._save(seats=seats)

    async def leave(self, visitor: Visitor) -> None:
        """Give up a seat. An agent finishes a game that another person has had a part in."""
        async with self._changing():
            number, seats = self.seated(visitor), self.seats
            is_last = sum(seat.key is not None for seat in seats) == 1
            if is_last and (self.phase != "playing" or self.has_one_person):
                await self._close("the last player has left")
                return
            if self.phase == "waiting":
                seats[number] = Occupant()
            else:
                heir = None if self.phase == "over" else STAND_IN
                seats[number] = seats[number].but(key=None, former_key=visitor.key, agent=heir)
            # Nobody has asked for a rematch without this player.
            await self._save(seats=[seat.but(rematch=False) for seat in seats])

    async def hand_over(self, visitor: Visitor, number: int) -> None:
        """Let an agent play for an absent person until they return, in a rematch too."""
        async with self._changing():
            self.seated(visitor)
            if self.phase == "waiting":
                raise Refusal("conflict", "a seat can't be handed over before the game starts")
            if number >= len(self.seats) or self.seats[number].key is None:
                raise Refusal("invalid", f"seat {number} is not a person's")
            if self.connected(self.seats[number]):
                raise Refusal("conflict", "that player is here, and plays for themselves")
            await self._save_seat(number, handed_over=True)
            await self._deal_if_agreed(visitor, self.seats)

    async def resume_after_restart(self) -> None:
        """Go on after a restart, and keep a game that ended just before it."""
        async with self._changing():
            pass

    async def save_times(self) -> None:
        """Store what is left on the clock, and that the room was in use just now."""
        async with self._lock:
            if not self.closed:
                with suppress(Refusal):
                    await self._save()

    async def expire(self, idle_since: float) -> None:
        async with self._changing():
            if not self.visitors and self.saved.visited <= idle_since:
                await self._close("it was abandoned")

    # ---- Playing

    async def move(self, visitor: Visitor, state: int, move: str, picked: Sequence[int]) -> None:
        async with self._changing():
            seat = self.seated(visitor, state)
            if move != self.board.OUT_OF_TIME:  # a photograph may be scored as it lies
                self.check_turn(seat)
                if self.phase == "playing" and len(self.saved.moves) >= self._limits.moves:
                    raise Refusal("too_large", f"a game has at most {self._limits.moves} moves")
            await self._play(move, picked)
            visitor.acknowledge(self.state)

    async def undo(self, visitor: Visitor, state: int) -> None:
        """The seed stays, so the same cards are still to come."""
        async with self._changing():
            self.seated(visitor, state)
            if not self.has_one_person:
                raise Refusal("forbidden", "there is no undo in a game against other people")
            if (kept := self.undo_to) is None:
                raise Refusal("conflict", "you have no move to take back in a game in play")
            setup, moves = self.saved.setup, self.saved.moves
            replay = partial(board_for, setup.deal, setup.seed, moves[:kept])
            board = await self._thinker.run(visitor.address, replay)
            new_turn = any(map(board.restarts_clock, moves[kept:]))
            await self._save(moves[:kept], practice=True, first_state=self.state + 1 - kept)
            self.board = board
            if new_turn:
                self.clock.set(setup.clock)

    async def photograph(self, visitor: Visitor, state: int, aside: bool) -> None:
        async with self._changing():
            self.seated(visitor, state)
            if self.board.game.over or not self.board.OUT_OF_TIME:
                raise Refusal("conflict", "only an unfinished patience can be put aside")
            await self._save(photographed=aside)

    async def rematch(self, visitor: Visitor, state: int, wants_one: bool) -> None:
        """Ask for a rematch, or no longer."""
        async with self._changing():
            number, seats = self.seated(visitor, state), self.seats
            if self.phase != "over":
                raise Refusal("conflict", "a rematch has to wait until this game is over")
            seats[number] = seats[number].but(rematch=wants_one)
            if not await self._deal_if_agreed(visitor, seats):
                await self._save(seats=seats)

    def carry_on(self) -> None:
        """Set the clock going or not, show everyone the room, and let any agent move."""
        self.clock.run(self._waits_for_a_person())
        for visitor in list(self.visitors):
            visitor.show(self)
        if self._agent_to_move() and (self._agents is None or self._agents.task.done()):
            self._agents = Job(self._play_for_agents())

    async def _play_for_agents(self) -> None:
        while agent := self._agent_to_move():
            try:
                await self._play_for(agent)
            except Refusal as refusal:
                logger.warning("table %s is held up: %s", self.saved.id, refusal)
                await asyncio.sleep(RETRY_SECONDS)

    async def _play_for(self, agent: str) -> None:
        state, number, setup = self.state, self.board.game.seat, self.saved.setup
        mover, move = agent, self.board.OUT_OF_TIME
        if move is None:
            due = time.monotonic() + setup.pace
            mover, move = await self._thinker.take_turn(setup.address or "", agent, self.board.game)
            await asyncio.sleep(due - time.monotonic())
        async with self._lock:
            if self.state == state and self._agent_to_move():
                seat = self.seats[number]
                if seat.key and not (self.connected(seat) or seat.handed_over):
                    await self._save_seat(number, handed_over=True)  # so nobody waits twice
                if mover != agent and seat.agent and not seat.left:
                    await self._save_seat(number, agent=mover, name=f"{mover} (was {seat.name})")
                await self._play(move, stand_in=seat.agent is None or seat.left)
                self.carry_on()

    # ---- Changing the room

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[None]:
        async with self._lock:
            if self.closed:
                raise Refusal("not_found", "this table has closed")
            with suppress(Refusal):  # the next change tries again
                await self._keep_if_finished()
            yield
            self.carry_on()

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
            await self._store.add_game(saved, self.board)
            await self._store.save(saved)
            self.saved = saved

    async def _save(self, moves: list[Move] | None = None, **changes: Any) -> None:
        setup = self.saved.setup.model_copy(update=changes)
        moves = self.saved.moves if moves is None else moves
        saved = Saved(self.saved.id, setup, self.clock.left, time.time(), moves)
        await self._store.save(saved)
        self.saved = saved

    async def _save_seat(self, number: int, **changes: object) -> None:
        seats = self.seats
        seats[number] = seats[number].but(**changes)
        await self._save(seats=seats)

    async def _deal_if_agreed(self, visitor: Visitor, seats: list[Occupant]) -> bool:
        """Deal again if every person has asked to, but for those whom an agent plays for."""
        if not all(seat.rematch or seat.handed_over for seat in seats if seat.key):
            return False
        await self._keep_if_finished()
        game, setup, shuffled = self.board.game, self.saved.setup, self.board.next_deal()
        dealt = shuffled or await self._thinker.deal(visitor.address, game, setup.winnable)
        if game.winner is not None:
            seats[game.winner] = seats[game.winner].but(wins=seats[game.winner].wins + 1)
        rested = [Occupant() if seat.left else seat.but(rematch=False) for seat in seats]
        changes = {
            "seats": [*rested[1:], rested[0]],  # the lead passes on
            "deal": dealt.record(),
            "seed": checked_seed(None),
            "address": visitor.address,
            "round": setup.round + 1,
            "first_state": self.state + 1,
            "by_elevens": shuffled is not None,
            "practice": False,
            "photographed": False,
            "ended": None,
        }
        saved = Saved(self.saved.id, setup.model_copy(update=changes), setup.clock, time.time())
        await self._store.save(saved)
        self.saved, self.board = saved, board_for(saved.setup.deal, saved.setup.seed)
        self.clock.set(setup.clock)
        return True

    async def _close(self, why: str) -> None:
        await self._keep_if_finished()
        await self._store.delete(self.saved.id)
        self.closed = True
        if self._agents:  # it can't be writing, since we hold the lock
            self._agents.cancel()
        while self.visitors:
            self.visitors.pop().dismiss(Refusal("not_found", f"this table has closed: {why}"))
