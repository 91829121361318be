"""A duel's opponents, and how likely each is to be drawn."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from faceup.agents import Policy
from faceup.agents.asking import SeatedAgent
from faceup.agents.loader import AgentLike, as_agent
from faceup.errors import OpponentError
from faceup.games import Game
from faceup.values import brief

Pool = AgentLike | Policy | Sequence[Any] | Mapping[Any, float]
"""One opponent; a list of them, or of pairs of one and its weight; or a mapping to weights."""

NO_POOL = ()


def read_pool(pool: Pool, like: Game) -> tuple[list[SeatedAgent], np.ndarray]:
    """The agents, ready for games like this one, and the running sum of their weights."""
    members: list[Any] = [pool]
    if isinstance(pool, Mapping):
        members = list(pool.items())
    elif isinstance(pool, Sequence | np.ndarray) and not isinstance(pool, str):
        members = list(pool)
    pairs = [
        each if isinstance(each, tuple | list) and len(each) == 2 else (each, 1) for each in members
    ]
    for _, weight in pairs:
        if (
            isinstance(weight, bool)
            or not isinstance(weight, Real)
            or not 0 <= float(weight) < math.inf
        ):
            raise OpponentError(f"an opponent's weight must be 0 or more, not {brief(weight)}")
    if not (heaviest := max((weight for _, weight in pairs), default=0)):
        raise OpponentError("the pool of opponents is empty; expected, say, ['random', 'greedy']")
    agents = [each if isinstance(each, Policy) else as_agent(each) for each, _ in pairs]
    weights = np.cumsum([float(weight / heaviest) for _, weight in pairs])
    return [SeatedAgent(agent, like) for agent in agents], weights
