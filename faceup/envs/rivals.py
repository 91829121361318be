"""What an env asks of its opponents. `faceup.duel` finds them, since envs know of no agent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from faceup.errors import FaceupError, OpponentError, brief
from faceup.games import Game


class Policy(Protocol):
    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray: ...


class Rival(Protocol):
    """An opponent that moves in many games at once."""

    def policy(self, game: Game) -> Policy: ...


@dataclass(frozen=True)
class Stranger:
    """An opponent that moves in one game at a time, and is never shown the true one."""

    choose: Callable[[Game], str]

    def action(self, game: Game, seed: int) -> int:
        move = self.choose(game.sample(seed))
        try:
            return game.MOVES.index(game.copy().play(move).name)
        except FaceupError as error:
            raise OpponentError(f"the opponent chose {brief(move)}: {error}") from None
