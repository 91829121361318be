"""An env's options, checked once, and the spaces that follow from them."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import error, spaces

from faceup.agents import Policy
from faceup.agents.asking import SeatedAgent
from faceup.agents.loader import AgentLike, as_agent
from faceup.envs.core.episodes import ANY_SEAT, EPISODE, REWARDS
from faceup.errors import (
    FaceupError,
    IllegalMoveError,
    OpponentError,
    OptionError,
    brief,
    one_of,
    true_or_false,
    whole_number,
)
from faceup.games import GAMES, Game, blank_state, game_at, game_spec, new_game
from faceup.games.encoding import observation_size, observation_slices
from faceup.games.state import State

Pool = AgentLike | Policy | Sequence[AgentLike | Policy]
"""One opponent, or several to draw from."""

NAMES = ("reward", "gamma", "memory", "illegal", "seat", "opponent", "render_mode")
_FOREVER = (1 << 63) - 1


class ResetNeededError(FaceupError, error.ResetNeeded):
    """An env was used with no episode in progress."""

    def __init__(self, message: str = "no episode is in progress; call reset()") -> None:
        super().__init__(message)


class Options:
    """The options that `GameEnv` documents, and the game's own rules."""

    def __init__(
        self,
        game: str,
        reward: str = "shaped",
        gamma: float = 1.0,
        memory: bool = True,
        illegal: str = "penalize",
        seat: int | None = None,
        **rules: Any,
    ) -> None:
        self.spec = game_spec(game)
        self.game, self.rules = self.spec.name, dict(vars(self.spec.configure(rules, NAMES)))
        self.blank = blank_state(self.game, **rules)
        self.players = int(self.blank["players"])
        self.moves = GAMES[self.game].MOVES
        self.endings = np.array(["forfeit", *GAMES[self.game].ENDINGS[1:]], object)
        """By a state's `ending`. An episode can end with its game unfinished only by forfeit."""
        self.strict = one_of("illegal", illegal, ["penalize", "raise"]) == "raise"
        memory = true_or_false("memory", memory)
        self.slices = observation_slices(self.blank, memory)
        self.size = observation_size(self.blank, memory)
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        if not isinstance(gamma, int | float | np.floating) or not 0 < gamma <= 1:
            raise OptionError(f"gamma must be above 0 and at most 1, not {brief(gamma)}")
        self._gamma = float(gamma)
        self.seat = None if seat is None else whole_number("seat", seat, 0, self.players - 1)

    def new_game(self, seed: int) -> Game:
        return new_game(self.game, seed=seed, **self.rules)

    def seated(self, pool: Pool) -> list[SeatedAgent]:
        """A pool's agents. One that can't play these rules is refused."""
        members = pool if isinstance(pool, Sequence) and not isinstance(pool, str) else [pool]
        if not members:
            raise OpponentError(
                "the pool of opponents is empty; expected, say, ['random', 'greedy']"
            )
        agents = [each if isinstance(each, Policy) else as_agent(each) for each in members]
        return [SeatedAgent(agent, self.new_game(0)) for agent in agents]

    def observation_space(self) -> spaces.Box:
        return spaces.Box(0, 1, (self.size,), np.float32)

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(len(self.moves))

    def episodes(self, count: int, pool_size: int = 0, max_steps: int | None = None) -> np.ndarray:
        """Episodes with these settings, yet to be started."""
        episodes = np.zeros(count, EPISODE)
        episodes["reward"], episodes["gamma"] = self._reward, self._gamma
        episodes["wanted_seat"] = ANY_SEAT if self.seat is None else self.seat
        episodes["pool_size"] = pool_size
        episodes["max_steps"] = _FOREVER
        if max_steps not in (None, -1):  # Gymnasium's two words for no limit
            episodes["max_steps"] = whole_number("max_episode_steps", max_steps, 1, _FOREVER)
        return episodes

    def checked_action(self, state: State, action: Any) -> int:
        """An action that a kernel may be given. Raises if it is illegal and `strict` is set."""
        try:
            number = operator.index(action)
        except TypeError:
            number = action
        number = whole_number("an action", number, 0, len(self.moves) - 1)
        if self.strict and (reason := game_at(state).why_not(number)):
            raise IllegalMoveError(
                f"can't play action {number}, {self.moves[number]}: {reason}; use the action mask"
            )
        return number
