"""Agents as they travel to a worker, and as they sit at a game there."""

import copy
import os
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from faceup.agents import Agent, Opponent, Policy, load_agent
from faceup.arena.deals import Variant
from faceup.arena.stopwatch import Stopwatch
from faceup.errors import OpponentError, brief
from faceup.files import StrPath
from faceup.games import Game

AgentLike = StrPath | Agent
"""A built-in name, an opponent file, `module:name`, or any object with `choose`."""


class Player(ABC):
    """An agent in a seat, for the games of one shard."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.stopwatch = Stopwatch()

    @abstractmethod
    def begin(self, seed: int) -> None:
        """Get ready for a new game."""

    @abstractmethod
    def choose(self, view: Game, seed: int) -> object:
        """What the agent answers, which is yet to be checked."""


class Resident(Player):
    """One of ours. Its policy keeps no state, so it can play many games at once."""

    def __init__(self, name: str, policy: Policy) -> None:
        super().__init__(name)
        self.policy = policy

    def begin(self, seed: int) -> None:
        pass

    def choose(self, view: Game, seed: int) -> object:
        action = int(self.stopwatch.time(self.policy.act, view.states, np.array([seed]))[0])
        return view.MOVES[action] if 0 <= action < len(view.MOVES) else action


class Guest(Player):
    """Any other object with `choose`."""

    def __init__(self, name: str, agent: Agent) -> None:
        super().__init__(name)
        self._agent, self._warm = agent, False

    def begin(self, seed: int) -> None:
        if reseed := getattr(self._agent, "reseed", None):
            reseed(seed)

    def choose(self, view: Game, seed: int) -> object:
        if self._warm:
            return self.stopwatch.time(self._agent.choose, view)
        self._warm = True
        return self._agent.choose(view)  # untimed, since it may load a model


@dataclass(frozen=True)
class Entrant:
    """An agent that needs no file of the user's. A string is a `module:name`."""

    name: str
    agent: Agent | str

    def seated(self, variant: Variant) -> Player:
        agent = self.agent
        if isinstance(agent, str):
            agent = load_agent(agent)
            with suppress(Exception):  # where it can be copied, no shard inherits another's state
                agent = copy.deepcopy(agent)
        if type(agent) is Opponent:
            return Resident(self.name, agent.policy(variant.deal()))
        return Guest(self.name, agent)


def enter(source: AgentLike, variant: Variant) -> Entrant:
    """Load an agent, and refuse it now if it can't play this variant."""
    if isinstance(source, str | os.PathLike):
        agent = load_agent(source)
        name = agent.name if type(agent) is Opponent else str(source)
        entrant = Entrant(name, agent if type(agent) is Opponent else name)
    elif isinstance(source, Agent) and not isinstance(source, type):
        agent = source
        entrant = Entrant(str(getattr(agent, "name", type(agent).__name__)), agent)
    else:
        raise OpponentError(
            f"expected a name, a file or an object with `choose`, not {brief(source)}"
        )
    if type(agent) is Opponent:
        game = variant.deal()
        policy = agent.policy(game)
        with suppress(Exception):  # compile here, once, not in every worker; faults show in play
            policy.act(game.sample(0).states, np.zeros(1, np.int64))
    return entrant


def policy_of(entrant: Entrant, variant: Variant) -> Policy:
    """The policy of an agent that must be one of ours."""
    player = entrant.seated(variant)
    if not isinstance(player, Resident):
        raise OpponentError(f"{entrant.name} is not a built-in agent or an opponent file")
    return player.policy
