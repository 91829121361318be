"""A game in progress, as Python programs see it. The rules themselves are compiled."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np

from faceup.errors import IllegalMoveError, NotationError, RecordError, brief, whole_number
from faceup.games.records import FORMAT, Record
from faceup.games.rng import checked_seed, derive
from faceup.games.state import ALLOWED, MAX_MOVES, NOBODY, PLAYING, State

Points = tuple[tuple[str, int], ...]

_SAMPLES = -7919  # a counter of their own, or a sample with the deal's seed would be the truth


@dataclass(frozen=True)
class Played:
    """A move that was made."""

    seat: int
    name: str  # without chance's part: "fill"
    line: str  # as a record has it: "fill 8 8"
    points: Points = ()  # what it paid or cost, item by item
    ranks: tuple[int, ...] = ()  # of the cards that chance brought, in 13


class Game(ABC):
    """Make one with `new_game` or `replay`."""

    MOVES: ClassVar[tuple[str, ...]]  # every move's name, in action order
    ENDINGS: ClassVar[tuple[str, ...]]  # by a state's `ending`
    _rules: ModuleType  # the kernels

    def __init__(self, state: State) -> None:
        """Take up a game at a copy of `state`. Only one at its first move can give a record."""
        self.states = np.empty(1, self._rules.STATE)
        """The state as a batch of one."""
        self.states[0] = state
        self._from_the_deal = state["moves"] == 0
        self.history: list[Played] = []

    @classmethod
    @abstractmethod
    def blank(cls, name: str, **options: Any) -> State:
        """A state that holds these rules and is yet to be dealt."""

    @classmethod
    @abstractmethod
    def from_headers(cls, name: str, record: Record, seed: int) -> Self:
        """The game that a record's headers deal."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def rules(self) -> dict[str, Any]:
        """The options with which `new_game` deals a game like this one."""

    @abstractmethod
    def _deal_lines(self) -> list[str]:
        """The record's headers after `game`."""

    @abstractmethod
    def _read(self, move: str) -> tuple[int, tuple[int, ...]]:
        """A typed move's action, and the cards that it says chance brought."""

    @abstractmethod
    def _explain(self, action: int, refusal: int) -> str:
        """A refusal of the rules, in words."""

    @abstractmethod
    def _apply(self, action: int, given: tuple[int, ...]) -> Played:
        """Make a legal move."""

    @property
    def state(self) -> State:
        """The live state, for kernels."""
        return self.states[0]

    @property
    def players(self) -> int:
        return int(self.state["players"])

    @property
    def seat(self) -> int:
        return int(self.state["seat"])

    @property
    def over(self) -> bool:
        return bool(self.state["ending"] != PLAYING)

    @property
    def ending(self) -> str | None:
        """How the game ended: one of `ENDINGS`."""
        return self.ENDINGS[self.state["ending"]] if self.over else None

    @property
    def winner(self) -> int | None:
        winner = int(self.state["winner"])
        return None if winner == NOBODY else winner

    @property
    def scores(self) -> list[int]:
        return [int(score) for score in self.state["scores"][: self.players]]

    def legal_actions(self) -> list[int]:
        moves = np.empty(MAX_MOVES, np.int64)
        actions: list[int] = moves[: self._rules.legal_moves(self.state, moves)].tolist()
        return actions

    def legal_moves(self) -> list[str]:
        return [self.MOVES[action] for action in self.legal_actions()]

    def name_of(self, move: str | int) -> str:
        """The name of a move as a player gave it, legal or not. It may not dictate chance."""
        action, given = self._action(move)
        name = self.MOVES[action]
        if given:
            raise IllegalMoveError(f"chance picks the cards; expected `{name}` alone")
        return name

    def why_not(self, move: str | int) -> str | None:
        """Why a move, by name or action, is illegal now. None if it is legal."""
        action, _ = self._action(move)
        if self.over:
            return "the game is over"
        refusal = self._rules.refusal(self.state, action)
        return None if refusal == ALLOWED else self._explain(action, refusal)

    def play(self, move: str | int) -> Played:
        """Make a move, by name or action. Chance may be given, as in `fill 8 8`."""
        action, given = self._action(move)
        if reason := self.why_not(action):
            raise IllegalMoveError(f"can't play {self.MOVES[action]}: {reason}{self._choices()}")
        self.history.append(self._apply(action, given))
        return self.history[-1]

    def play_recorded(self, line: str) -> Played:
        """Make a move from a record, which may leave nothing to chance."""
        return self.play(line)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.states = self.states.copy()
        twin.history = self.history.copy()
        return twin

    def sample(self, seed: int | None = None) -> Self:
        """A copy with the unseen cards and all future chance drawn anew."""
        twin = self.copy()
        self._rules.resample(twin.state, derive(checked_seed(seed), _SAMPLES))
        return twin

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        if not self._from_the_deal:
            raise RecordError("this game was taken up after its first move, so it has no record")
        headers = [f"format {FORMAT}", f"game {self.name}", *self._deal_lines()]
        return "\n".join(headers + [played.line for played in self.history]) + "\n"

    def _action(self, move: str | int) -> tuple[int, tuple[int, ...]]:
        if isinstance(move, str):
            return self._read(move)
        if isinstance(move, int | np.integer):
            return whole_number("an action", move, 0, len(self.MOVES) - 1), ()
        raise NotationError(f"expected a move's name, not {brief(move)}")

    def _choices(self) -> str:
        legal = self.legal_moves()
        more = ", ..." if len(legal) > 8 else ""
        return f"; expected one of {', '.join(legal[:8])}{more}" if legal else ""

    def __repr__(self) -> str:
        return f"<{self.name}, {self.state['moves']} moves made, scores {self.scores}>"
