"""The duel envs: the one place where envs meet agents, to find opponents by name."""

import os
from typing import Any

from faceup.agents import Agent, Opponent, load_agent
from faceup.envs.batch import GameBatch
from faceup.envs.rivals import Rival, Stranger
from faceup.envs.single import GameEnv
from faceup.errors import OpponentError, brief


class DuelEnv(GameEnv):
    """One seat of a game, against `opponent`: a name, a file, an object, or a list of these."""

    def __init__(
        self, game: str, opponent: object = "heuristic", players: int = 2, **options: Any
    ) -> None:
        super().__init__(game, rivals=_pool(opponent), players=players, **options)


class DuelBatch(GameBatch):
    """Many games of `DuelEnv` at once."""

    def __init__(
        self, game: str, opponent: object = "heuristic", players: int = 2, **options: Any
    ) -> None:
        super().__init__(game, rivals=_pool(opponent), players=players, **options)


def _pool(opponent: object) -> list[Rival | Stranger]:
    pool = opponent if isinstance(opponent, list | tuple) else [opponent]
    if not pool:
        raise OpponentError("the pool of opponents is empty; expected, say, ['random', 'greedy']")
    return [_rival(member) for member in pool]


def _rival(source: object) -> Rival | Stranger:
    agent = load_agent(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(agent, type) or not isinstance(agent, Agent):
        raise OpponentError(
            f"an opponent is a name, a file or an object with `choose(game)`, not {brief(source)}"
        )
    # A subclass may have a `choose` of its own, which its policy knows nothing of.
    if isinstance(agent, Opponent) and type(agent).choose is Opponent.choose:
        return agent
    return Stranger(agent.choose)
