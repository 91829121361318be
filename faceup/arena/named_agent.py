"""Agents as they travel to a worker, and as they sit at a game there."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, cast

import cloudpickle
import numpy as np

from faceup.agents import Agent, Policy, load_agent
from faceup.agents.asking import SeatedAgent, Seeds, agent_name, moves_by_policy
from faceup.agents.batch_agent import FunctionPolicy
from faceup.agents.loader import AgentLike, as_agent, is_python_object
from faceup.arena.deals import Variant
from faceup.arena.executor import unpack
from faceup.arena.stopwatch import Stopwatch
from faceup.arena.time_limit import Result, within
from faceup.errors import OpponentError, OptionError
from faceup.games import Game
from faceup.values import brief


class TimedAgent(SeatedAgent):
    """An agent in a seat, for the games of one shard."""

    def __init__(self, agent: Agent, like: Game, name: str, limit: float | None = None) -> None:
        super().__init__(agent, like, name)
        self.stopwatch, self.timing = Stopwatch(), True
        self._warm = self.policy is not None and self.policy.compiled
        self._limit = None if self._warm else limit  # compiled code can't hang, or be stopped

    def ask(self, game: Game, seeds: Seeds) -> int:
        return self._in_time(partial(super().ask, game, seeds), game.states)

    def act(self, samples: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return self._in_time(partial(super().act, samples, seeds), samples)

    def _in_time(self, call: Callable[[], Result], states: np.ndarray) -> Result:
        if self._limit is None:
            return call()
        try:
            return within(self._limit, call)
        except TimeoutError:
            raise OpponentError(
                f"{self.name} took more than {self._limit:g} s, at move {states['moves'][0] + 1}"
            ) from None

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.timing and self._warm:
            moves = 1 if self.policy is None else len(arguments[0])
            return self.stopwatch.time(function, *arguments, moves=moves)
        self._warm = True  # the first call is not timed, since it may load a model
        return function(*arguments)


@dataclass(frozen=True)
class NamedAgent:
    """An agent that needs no file of the user's. Text is a `module:name`; bytes, a pickle."""

    name: str
    agent: Agent | str | bytes
    move_seconds: float | None = None
    is_function: bool = False  # so its calls cost more than its games, and large batches pay

    def seated(self, variant: Variant) -> TimedAgent:
        agent = self.agent
        if isinstance(agent, bytes):
            agent = unpack(agent)
        elif isinstance(agent, str):
            agent = load_agent(agent)
            with suppress(Exception):  # where it can be copied, no shard inherits another's state
                agent = agent if self.is_function else copy.deepcopy(agent)
        return TimedAgent(cast(Agent, agent), variant.deal(), self.name, self.move_seconds)

    def __getstate__(self) -> dict[str, Any]:
        """Workers keep what they get, so an agent that may have a state is unpickled anew."""
        if isinstance(self.agent, str | bytes) or moves_by_policy(self.agent):
            return vars(self)
        return vars(self) | {"agent": cloudpickle.dumps(self.agent)}


def load_for(source: AgentLike, variant: Variant, move_seconds: float | None = None) -> NamedAgent:
    """Load an agent, and refuse it now if it can't play this variant."""
    if move_seconds is not None and not (isinstance(move_seconds, Real) and 0 < move_seconds < 1e6):
        raise OptionError(
            f"`move_seconds=` must be above 0 and under 1e6, not {brief(move_seconds)}"
        )
    agent, game = as_agent(source), variant.deal()
    seated = SeatedAgent(agent, game)
    if seated.policy is not None and seated.policy.compiled:
        with suppress(OpponentError):  # compile here, not in every worker; faults show in play
            seated.act(game.sample(0).states, np.zeros(1, np.int64))
    details = move_seconds, isinstance(seated.policy, FunctionPolicy)
    if is_python_object(source):
        return NamedAgent(str(source), str(source), *details)  # a worker imports it
    return NamedAgent(agent_name(agent), agent, *details)


def policy_of(named: NamedAgent, variant: Variant) -> Policy:
    """The policy of an agent that must have one."""
    if (policy := named.seated(variant).policy) is None:
        raise OpponentError(
            f"{named.name} is not a built-in agent, an opponent file or a BatchAgent"
        )
    return policy
