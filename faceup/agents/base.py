"""What an agent is: anything with `choose`. Ours are an `Opponent` over a `Policy`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from faceup.errors import IllegalMoveError, OpponentError
from faceup.games import Game
from faceup.games.rng import checked_seed, derive


@runtime_checkable
class Agent(Protocol):
    def choose(self, game: Game) -> str:
        """The name of a legal move."""


@dataclass(frozen=True)
class Advice:
    """What a move is worth to its mover: in 13, the chance of winning."""

    move: str
    value: float
    exact: bool = False


class Policy(ABC):
    """A way to play one set of rules. It keeps no state, and is safe to share among threads."""

    @abstractmethod
    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """A legal action for each unfinished state, from what is visible in it and its seed."""

    def advise(self, game: Game, seed: int) -> list[Advice]:
        """Every legal move with its value, in action order."""
        raise OpponentError("this agent does not value moves; use `expert` or `champion`")


class KernelPolicy(Policy):
    """A policy that is one kernel: `act(states, seeds, actions, *arguments)`."""

    def __init__(self, act: Callable[..., None], *arguments: Any) -> None:
        self._act, self._arguments = act, arguments

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        actions = np.empty(len(states), np.int64)
        self._act(states, seeds, actions, *self._arguments)
        return actions


class Opponent:
    """An agent that finds the right policy for the game at hand."""

    def __init__(self, name: str, find: Callable[[Game], Policy], seed: int | None = None) -> None:
        self.name = name
        self._find = find
        self._policies: dict[tuple[Any, ...], Policy] = {}
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._seed, self._choices = checked_seed(seed), 0

    def policy(self, game: Game) -> Policy:
        """The policy for games with these rules. Raises `OpponentError` if there is none."""
        key = (game.name, *game.rules.values())
        if key not in self._policies:
            self._policies[key] = self._find(game)
        return self._policies[key]

    def choose(self, game: Game) -> str:
        """The name of the move that this agent makes."""
        policy, seed = self._ready(game)
        return game.MOVES[int(policy.act(game.states, np.array([seed]))[0])]

    def advise(self, game: Game) -> list[Advice]:
        """Every legal move with its value, best first."""
        policy, seed = self._ready(game)
        return sorted(policy.advise(game, seed), key=lambda advice: -advice.value)

    def _ready(self, game: Game) -> tuple[Policy, int]:
        if game.over:
            raise IllegalMoveError("the game is over, so there is no move to choose")
        policy = self.policy(game)
        self._choices += 1
        return policy, derive(self._seed, self._choices)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_policies": {}}

    def __repr__(self) -> str:
        return f"<opponent {self.name}>"
