"""Each game as the people at a table see and play it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from faceup.games import Game, game_spec, new_game, replay
from faceup.games.base import Points, stated_rules
from faceup.games.spec import Parts

Json = dict[str, Any]

_BOARDS = Parts("board")


@dataclass(frozen=True)
class Move:
    line: str  # as a record has it
    picked: tuple[int, ...] = ()
    stand_in: bool = False  # an agent or the clock made it for a person


class Board(ABC):
    """A move is checked, then stored by the room, and only then applied."""

    OUT_OF_TIME: ClassVar[str | None] = None
    """The move that a clock makes when it runs out. With none, an agent stands in."""

    REVIEWED: ClassVar[bool] = False
    """Whether a finished game has a review, which shows the payload's `places`."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.log: list[Json] = []
        self._cached_payload: Json | None = None

    @cached_property
    def house_rules(self) -> Json:
        return house_rules_among(self.game.name, self.game.rules)

    @property
    def ending(self) -> str | None:
        return self.game.ending

    @property
    def won_by_stand_in(self) -> bool:
        """Whether an agent played most of the winner's turns for them."""
        return False

    def record(self) -> str:
        return self.game.record()

    @abstractmethod
    def check(self, move: str, picked: Sequence[int] = ()) -> Move:
        """A legal move as it will be stored, with what chance brings. Changes nothing."""

    @abstractmethod
    def _apply(self, move: Move) -> None: ...

    @abstractmethod
    def _payload(self) -> Json: ...

    def apply(self, move: Move) -> None:
        """Make a checked move, and log it."""
        self._apply(move)
        self._cached_payload = None

    def payload(self) -> Json:
        """What anyone may see."""
        self._cached_payload = self._cached_payload or self._payload()
        return self._cached_payload

    def places_for(self, move: str) -> list[int]:
        """The places whose cards a legal move takes, in a game whose cards have places."""
        return []

    def restarts_clock(self, move: Move) -> bool:
        return False

    @property
    def shuffling(self) -> bool:
        """Whether the game is over and its player is shuffling by hand for the next."""
        return False

    def next_deal(self) -> Game | None:
        """The next game, if its player has shuffled it by hand."""
        return None

    def rehearse(self) -> None:
        """Try a new board out, so that no kernel is left for the event loop to compile."""
        choose = random.Random(0).choice
        for move in self.game.sample().MOVES:
            self.game.why_not(move)
        for _ in range(30):
            if legal := self.game.legal_moves():
                self.payload()
                self.apply(self.check(choose(legal)))


def house_rules_among(game: str, rules: Mapping[str, Any]) -> Json:
    """The rules that are not the usual, sizes aside. Those that change the most come first."""
    spec = game_spec(game)
    stated = [name for name in stated_rules(game, rules, spec.untimed) if not spec.rules[name].size]
    return {name: rules[name] for name in sorted(stated, key=lambda n: not spec.rules[n].major)}


def itemise(points: Points) -> list[Json]:
    return [{"for": label, "points": int(amount)} for label, amount in points]


def board_for(deal: str, seed: int, moves: Iterable[Move] = ()) -> Board:
    """The board some moves after a deal, which is a record. The seed drives chance."""
    game = replay(deal, seed)
    board: Board = _BOARDS[game.name](game)
    for move in moves:
        board.apply(move)
    return board


def rehearse() -> None:
    for name in _BOARDS:
        board_for(new_game(name, seed=0).record(), 0).rehearse()
