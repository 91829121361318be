"""A duel's opponents, and how likely each is to be drawn."""

import math
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from numbers import Real
from typing import Any

import numpy as np

from faceup.agents import Agent, Policy
from faceup.agents.asking import SeatedAgent
from faceup.agents.loader import AgentLike, as_agent
from faceup.agents.sb3_agent import is_sb3
from faceup.errors import OpponentError
from faceup.games import Game
from faceup.values import brief

Pool = AgentLike | Policy | Iterable[Any] | Mapping[Any, float]
"""One opponent; a list of them, or of pairs of one and its weight; or a mapping to weights."""

NO_POOL = ()


def pinned(pool: Any) -> Any:
    """A pool to keep and copy: an iterator is read, and a model is taken as it is now."""
    if isinstance(pool, Mapping):
        return {_snapshot(agent): weight for agent, weight in pool.items()}
    if pool is NO_POOL or not _is_list(pool):
        return _snapshot(pool)
    return [(_snapshot(each[0]), each[1]) if _is_pair(each) else _snapshot(each) for each in pool]


def read_pool(pool: Any, games: Sequence[Game]) -> tuple[list[SeatedAgent], np.ndarray, np.ndarray]:
    """Seat the agents of a `pinned` pool by the rules of each of these games.

    Returns them; their weights' running sum; and which of them plays for each place in the pool
    and each game. One whose policy is the same for several games is seated once for them all.
    """
    members = pool.items() if isinstance(pool, dict) else pool if _is_list(pool) else [pool]
    pairs = [each if _is_pair(each) else (each, 1) for each in members]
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
    seated: list[SeatedAgent] = []
    numbers = np.empty((len(agents), len(games)), np.int64)
    for place, agent in enumerate(agents):
        by_policy: dict[Policy | None, int] = {}
        for variant, game in enumerate(games):
            candidate = SeatedAgent(agent, game)
            numbers[place, variant] = by_policy.setdefault(candidate.policy, len(seated))
            if numbers[place, variant] == len(seated):
                seated.append(candidate)
    return seated, weights, numbers


def _is_list(pool: object) -> bool:
    listed = isinstance(pool, Sequence | Iterator | MappingView | np.ndarray)
    return listed and not isinstance(pool, str | Agent)


def _is_pair(member: object) -> bool:
    return isinstance(member, tuple | list) and len(member) == 2


def _snapshot(member: object) -> object:
    return as_agent(member) if is_sb3(member) else member
