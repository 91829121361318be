"""A room as it stands: who sits in it, whose move it is, and what each may do."""

from collections.abc import Callable
from typing import Protocol

from faceup.server.boards import board_for
from faceup.server.clock import Clock
from faceup.server.limits import Refusal
from faceup.server.seating import Seats
from faceup.server.store import Saved, Seat
from faceup.server.thinking import STAND_IN


class Visitor(Protocol):
    key: str | None  # of their seat; a watcher has none

    def show(self, room: "RoomState") -> None: ...

    def acknowledge(self, state: int) -> None: ...

    def dismiss(self, reason: Refusal) -> None: ...


class RoomState:
    """Changes nothing itself. A finished game from the archive is no more than this."""

    def __init__(self, saved: Saved, out_of_time: Callable[[], None] = lambda: None) -> None:
        self.saved = saved
        self.board = board_for(saved.setup.deal, saved.setup.seed, saved.moves)
        self.clock = Clock(saved.clock, out_of_time)
        self.visitors: set[Visitor] = set()
        self.closed = False
        self.expects_host = True  # no player has come yet
        self.handed_over: set[str | None] = set()  # keys of the absent, for whom an agent plays

    @property
    def seats(self) -> Seats:
        return self.saved.setup.seats

    @property
    def state(self) -> int:
        """A number that grows with every move, undo and deal."""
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

    @property
    def allows_undo(self) -> bool:
        return sum(seat.agent is None or seat.left for seat in self.seats) == 1

    @property
    def undo_to(self) -> int | None:
        """How many moves an undo would leave: those before the person's last own one."""
        if self.allows_undo and self.phase == "playing":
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

    def connected(self, seat: Seat) -> bool:
        return seat.key is not None and any(visitor.key == seat.key for visitor in self.visitors)

    def seated(self, visitor: Visitor) -> int:
        if (seat := self.seat_of(visitor.key)) is None:
            raise Refusal("forbidden", "only a player may do that, and you are watching")
        return seat

    def answering(self, visitor: Visitor, state: int) -> int:
        """The seat of a player whose message answers the room as it stands."""
        seat = self.seated(visitor)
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

    def _waits_for_a_person(self) -> bool:
        """With no player there to be kept waiting, the clock stands still."""
        if self.closed or self.phase != "playing" or self.seats[self.board.game.seat].agent:
            return False
        return any(self.connected(seat) for seat in self.seats)

    def _agent_to_move(self) -> str | None:
        if self.closed or self.phase != "playing":
            return None
        seat = self.seats[self.board.game.seat]
        if self._waits_for_a_person() and (self.clock.run_out or seat.key in self.handed_over):
            return STAND_IN
        return seat.agent
