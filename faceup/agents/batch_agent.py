"""An agent made of any function from observations to actions."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from faceup.agents.base import Policy, PolicyAgent, RecurrentPolicy, check_states
from faceup.agents.view import View
from faceup.errors import OpponentError, OptionError
from faceup.games import Game
from faceup.games.encoding import (
    RECENT,
    Mask,
    Memory,
    checked_mask,
    checked_memory,
    observe_states,
    watched,
)
from faceup.values import brief, true_or_false

Function = Callable[..., Any]


class BatchAgent(PolicyAgent):
    """An agent that is a function, called once for all the games that wait for it.

    Args:
        fn: From `observations` (float32) and `masks` (bool), each with a row for each game, to a
            legal action for each: an array, a tensor or a list. The arrays are its to keep.
        name: What results and errors call it. By default, the function's name.
        memory: False or `"recent"` gives it the observations of an env with that `memory`.
        mask: `"useful"` or `"legal"`, as in the envs. It may make any legal move either way.
        show_rules: Whether its observations have the slice `rules`, as those of an env have whose
            rules are drawn.
        move_features: As in the envs. Its observations are then a dictionary of arrays.
        skip_forced: Whether a function that remembers is asked only where it has a choice, as in
            an env with this option.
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
        show_rules: bool = False,
        move_features: bool | int = False,
        skip_forced: bool = False,
        initial_state: ArrayLike | None = None,
    ) -> None:
        if not callable(fn):
            raise OpponentError(f"expected a function of observations and masks, not {brief(fn)}")
        name = name or getattr(fn, "__name__", type(fn).__name__).replace("<lambda>", "BatchAgent")
        state = None if initial_state is None else _as_array(initial_state)
        if state is not None and state.dtype.kind not in "biuf":
            raise OptionError(
                f"initial_state must be an array of numbers, not {brief(initial_state)}"
            )
        options = {
            "memory": checked_memory(memory),
            "mask": checked_mask(mask),
            "show_rules": true_or_false("show_rules", show_rules),
            "move_features": move_features,
            "skip_forced": true_or_false("skip_forced", skip_forced),
        }
        self.move_features = move_features
        super().__init__(name, partial(_policy_for, _Portable(fn), state, options))


def _policy_for(function: Function, state: Any, options: dict[str, Any], game: Game) -> Policy:
    return function_policy(function, View.checked([game], **options), state)


def function_policy(function: Function, view: View, initial_state: np.ndarray | None) -> Policy:
    """The policy that shows a function what an env with this `view` would. See `BatchAgent`."""
    if view.memory != RECENT and initial_state is None:
        return _Stateless(function, view)
    return _Recurrent(function, view, initial_state)


def with_view(policy: Policy, change: Callable[[View], View]) -> Policy:
    """A policy whose function is shown another view. One that has no function stays as it is."""
    if not isinstance(policy, _Stateless | _Recurrent):
        return policy
    return function_policy(policy.function, change(policy.view), policy.initial_state)


@dataclass(unsafe_hash=True)  # equal ones are called once, in an env whose rules are drawn
class _Stateless(Policy):
    function: Function
    view: View

    batched = True
    initial_state = None

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return _as_array(self.function(*self.view.of(check_states(states))))


class _Recurrent(RecurrentPolicy):
    """A memory has the function's `state`, and what its seat `noted` at its last step."""

    batched = True

    def __init__(self, function: Function, view: View, initial_state: np.ndarray | None) -> None:
        super().__init__()
        self.function, self.view, self.initial_state = function, view, initial_state

    def new_memories(self, states: np.ndarray) -> np.ndarray:
        parts = {} if self.initial_state is None else {"state": self.initial_state}
        if self.view.memory == RECENT:
            parts["noted"] = np.zeros_like(watched(states, self.view.spec)[0])
        layout = [(name, part.dtype, part.shape) for name, part in parts.items()]
        return np.array([tuple(parts.values())], layout).repeat(len(states))

    def act_and_remember(self, states: np.ndarray, memories: np.ndarray) -> np.ndarray:
        if not self.view.skip_forced:
            return self._call_function(states, memories)
        _, masks = observe_states(states, False, mask=self.view.mask)
        actions, choosing = masks.argmax(axis=1), masks.sum(axis=1) > 1
        if choosing.any():
            their_memories = memories[choosing]
            chosen = self._call_function(states[choosing], their_memories)
            if chosen.shape != their_memories.shape or chosen.dtype.kind not in "iu":
                raise OpponentError(f"expected a whole number for each game, not {brief(chosen)}")
            actions[choosing], memories[choosing] = chosen, their_memories
        return np.asarray(actions)

    def _call_function(self, states: np.ndarray, memories: np.ndarray) -> np.ndarray:
        recent = self.view.memory == RECENT
        observations, masks = self.view.of(states, memories["noted"] if recent else None)
        if recent:
            memories["noted"] = watched(states, self.view.spec)
        if self.initial_state is None:
            return _as_array(self.function(observations, masks))
        kept = memories["state"]
        answer = self.function(observations, masks, kept.copy())
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise OpponentError("with an initial_state, expected both actions and states")
        actions, changed = map(_as_array, answer)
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


def _as_array(given: Any) -> np.ndarray:
    """An array, a tensor or a list, as an array of our own."""
    if hasattr(given, "detach"):  # torch's may have a gradient, or be on a GPU
        given = given.detach().cpu()
    return np.asarray(given).copy()


def best_legal(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The action in its mask that each row rates highest."""
    if np.isnan(logits[masks]).any():
        raise OpponentError("the network gave NaN for a legal move")
    lowest = np.finfo(np.float64).min  # so that a legal move rated -inf beats every illegal one
    ratings = np.where(masks, np.maximum(logits, lowest, dtype=float), -np.inf)
    return np.array(ratings.argmax(axis=1))
