"""An agent made of any function from observations to actions."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import cloudpickle
import numpy as np

from faceup.agents.base import Policy, PolicyAgent, check_states
from faceup.errors import OpponentError
from faceup.games import Game
from faceup.games.encoding import observe_states
from faceup.values import brief, true_or_false

Function = Callable[[np.ndarray, np.ndarray], Any]


class BatchAgent(PolicyAgent):
    """An agent that is a function, called once for all the games that wait for it.

    Args:
        fn: From `observations` (float32) and `masks` (bool), each with a row for each game, to a
            legal action for each: an array, a tensor or a list. The arrays are its to keep.
        name: What results and errors call it. By default, the function's name.
        memory: False gives it the observations of an env with `memory=False`.
    """

    def __init__(self, fn: Function, name: str | None = None, *, memory: bool = True) -> None:
        if not callable(fn):
            raise OpponentError(f"expected a function of observations and masks, not {brief(fn)}")
        name = name or getattr(fn, "__name__", type(fn).__name__).replace("<lambda>", "BatchAgent")
        super().__init__(name, partial(_same, FunctionPolicy(fn, true_or_false("memory", memory))))


class FunctionPolicy(Policy):
    """Shows a function what an env would. It can be pickled even if the function is a lambda."""

    def __init__(self, function: Function, memory: bool) -> None:
        self._function, self._memory = function, memory

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        actions = self._function(*observe_states(check_states(states), self._memory))
        return np.asarray(actions.cpu() if hasattr(actions, "cpu") else actions)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (cloudpickle.dumps(self._function), self._memory)

    def __deepcopy__(self, memo: dict[int, Any]) -> "FunctionPolicy":
        return FunctionPolicy(copy.deepcopy(self._function, memo), self._memory)


def best_legal(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The legal action that each row rates highest."""
    if np.isnan(logits[masks]).any():
        raise OpponentError("the network gave NaN for a legal move")
    lowest = np.finfo(np.float64).min  # so that a legal move rated -inf beats every illegal one
    return np.array(
        np.where(masks, np.maximum(logits, lowest, dtype=float), -np.inf).argmax(axis=1)
    )


def _unpickled(function: bytes, memory: bool) -> FunctionPolicy:
    return FunctionPolicy(cloudpickle.loads(function), memory)


def _same(policy: Policy, _: Game) -> Policy:
    return policy
