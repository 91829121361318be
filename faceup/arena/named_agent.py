"""Agents as they travel to a worker, and as they sit at a game there."""

import copy
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from faceup.agents import Agent, Policy, PolicyAgent, load_agent
from faceup.agents.asking import SeatedAgent, agent_name
from faceup.agents.loader import AgentLike, as_agent
from faceup.arena.deals import Variant
from faceup.arena.stopwatch import Stopwatch
from faceup.errors import OpponentError
from faceup.games import Game


class TimedAgent(SeatedAgent):
    """An agent in a seat, for the games of one shard."""

    def __init__(self, agent: Agent, like: Game, name: str) -> None:
        super().__init__(agent, like, name)
        self.stopwatch, self.timing = Stopwatch(), True
        self._warm = self.policy is not None

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.timing and self._warm:
            return self.stopwatch.time(function, *arguments)
        self._warm = True  # the first call is not timed, since it may load a model
        return function(*arguments)


@dataclass(frozen=True)
class NamedAgent:
    """An agent that needs no file of the user's. A string is a `module:name`."""

    name: str
    agent: Agent | str

    def seated(self, variant: Variant) -> TimedAgent:
        agent = self.agent
        if isinstance(agent, str):
            agent = load_agent(agent)
            with suppress(Exception):  # where it can be copied, no shard inherits another's state
                agent = copy.deepcopy(agent)
        return TimedAgent(agent, variant.deal(), self.name)


def load_for(source: AgentLike, variant: Variant) -> NamedAgent:
    """Load an agent, and refuse it now if it can't play this variant."""
    agent, game = as_agent(source), variant.deal()
    seated = SeatedAgent(agent, game)
    if seated.policy is not None:
        with suppress(OpponentError):  # compile here, not in every worker; faults show in play
            seated.act(game.sample(0).states, np.zeros(1, np.int64))
    if isinstance(source, str | os.PathLike) and type(agent) is not PolicyAgent:
        return NamedAgent(str(source), str(source))  # a worker imports it
    return NamedAgent(agent_name(agent), agent)


def policy_of(named: NamedAgent, variant: Variant) -> Policy:
    """The policy of an agent that must have one."""
    if (policy := named.seated(variant).policy) is None:
        raise OpponentError(f"{named.name} is not a built-in agent or an opponent file")
    return policy
