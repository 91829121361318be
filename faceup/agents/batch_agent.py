"""An agent made of any function from observations to actions."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from faceup.agents.base import Policy, PolicyAgent, RecurrentPolicy, check_states
from faceup.errors import OpponentError, OptionError
from faceup.games import Game, GameSpec
from faceup.games.encoding import (
    RECENT,
    Mask,
    Memory,
    checked_mask,
    checked_memory,
    observe_states,
    watched,
    with_recent,
)
from faceup.values import brief

Function = Callable[..., Any]


class BatchAgent(PolicyAgent):
    """An agent that is a function, called once for all the games that wait for it.

    Args:
        fn: From `observations` (float32) and `masks` (bool), each with a row for each game, to a
            legal action for each: an array, a tensor or a list. The arrays are its to keep.
        name: What results and errors call it. By default, the function's name.
        memory: False or `"recent"` gives it the observations of an env with that `memory`.
        mask: `"useful"` or `"legal"`, as in the envs. It may make any legal move either way.
        initial_state: An array of numbers, for a function that remembers. It is then called as
            `fn(observations, masks, states)`, and returns the actions and the new states. A state
            is kept for each game and seat, in this array's shape and type, and starts as this.
    """

    def __init__(
        self,
        fn: Function,
        name: str | None = None,
        *,
        memory: Memory = True,
        mask: Mask = "useful",
        initial_state: ArrayLike | None = None,
    ) -> None:
        if not callable(fn):
            raise OpponentError(f"expected a function of observations and masks, not {brief(fn)}")
        name = name or getattr(fn, "__name__", type(fn).__name__).replace("<lambda>", "BatchAgent")
        state = None if initial_state is None else _numbers(initial_state)
        if state is not None and state.dtype.kind not in "biuf":
            raise OptionError(
                f"initial_state must be an array of numbers, not {brief(initial_state)}"
            )
        memory, mask = checked_memory(memory), checked_mask(mask)
        super().__init__(name, partial(function_policy, _Portable(fn), memory, state, mask=mask))


def function_policy(
    function: Function,
    memory: Memory,
    initial_state: np.ndarray | None,
    game: Game,
    mask: Mask = "useful",
) -> Policy:
    """The policy that shows a function what an env of this game would. See `BatchAgent`."""
    memory = checked_memory(memory, game.spec)
    if memory != RECENT and initial_state is None:
        return _Stateless(function, memory, mask)
    return _Recurrent(function, memory, mask, initial_state, game.spec)


class _Stateless(Policy):
    batched = True

    def __init__(self, function: Function, memory: bool, mask: Mask) -> None:
        self._function, self._memory, self._mask = function, memory, mask

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        shown = observe_states(check_states(states), self._memory, mask=self._mask)
        return _numbers(self._function(*shown))


class _Recurrent(RecurrentPolicy):
    """A memory has the function's `state`, and what its seat `noted` at its last step."""

    batched = True

    def __init__(
        self,
        function: Function,
        memory: Memory,
        mask: Mask,
        initial_state: np.ndarray | None,
        spec: GameSpec,
    ) -> None:
        super().__init__()
        self._function, self._memory, self._mask = function, memory, mask
        self._initial_state, self._spec = initial_state, spec

    def new_memories(self, states: np.ndarray) -> np.ndarray:
        parts = {} if self._initial_state is None else {"state": self._initial_state}
        if self._memory == RECENT:
            parts["noted"] = np.zeros_like(watched(states, self._spec)[0])
        layout = [(name, part.dtype, part.shape) for name, part in parts.items()]
        return np.array([tuple(parts.values())], layout).repeat(len(states))

    def act_and_remember(self, states: np.ndarray, memories: np.ndarray) -> np.ndarray:
        observations, masks = observe_states(states, self._memory is True, mask=self._mask)
        if self._memory == RECENT:
            observations = with_recent(observations, states, memories["noted"], self._spec)
            memories["noted"] = watched(states, self._spec)
        if self._initial_state is None:
            return _numbers(self._function(observations, masks))
        kept = memories["state"]
        answer = self._function(observations, masks, kept.copy())
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise OpponentError("with an initial_state, expected both actions and states")
        actions, changed = map(_numbers, answer)
        if changed.shape != kept.shape or not np.can_cast(changed.dtype, kept.dtype, "same_kind"):
            raise OpponentError(
                f"its states are {changed.dtype} {list(changed.shape)}; expected {kept.dtype} "
                f"{list(kept.shape)}, as initial_state is for one game"
            )
        kept[...] = changed
        return actions


class _Portable:
    """A function that can be pickled even if it is a lambda."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    def __getstate__(self) -> bytes:
        return bytes(cloudpickle.dumps(self._function))

    def __setstate__(self, pickled: bytes) -> None:
        self._function = cloudpickle.loads(pickled)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Portable":
        return _Portable(copy.deepcopy(self._function, memo))


def _numbers(given: Any) -> np.ndarray:
    """An array, a tensor or a list, as an array of our own."""
    if hasattr(given, "detach"):  # torch's may have a gradient, or be on a GPU
        given = given.detach().cpu()
    return np.asarray(given).copy()


def best_legal(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The action in its mask that each row rates highest."""
    if np.isnan(logits[masks]).any():
        raise OpponentError("the network gave NaN for a legal move")
    lowest = np.finfo(np.float64).min  # so that a legal move rated -inf beats every illegal one
    return np.array(
        np.where(masks, np.maximum(logits, lowest, dtype=float), -np.inf).argmax(axis=1)
    )
