"""One game as a Gymnasium env. docs/environments.md is its specification."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from faceup.envs.loops import FOLLOW_ON, report_one, step_one
from faceup.envs.options import Options, ResetNeededError
from faceup.envs.rivals import Rival, Stranger
from faceup.envs.screen import METADATA, Screen
from faceup.envs.tables import Tables
from faceup.games import Game
from faceup.games.rng import checked_seed

Info = dict[str, Any]

_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)
_INTEGERS = (int, np.int64)


class GameEnv(gymnasium.Env[np.ndarray, Any]):
    metadata = METADATA

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        rivals: Sequence[Rival | Stranger] = (),
        **options: Any,
    ) -> None:
        self._options = Options(game, **options)
        self._tables = Tables(self._options, 1, rivals, transcribe=True)
        self._screen = Screen(render_mode)
        self.render_mode = render_mode
        self.observation_space = self._options.observation_space()
        self.action_space = self._options.action_space()
        self.observation_slices = self._options.slices
        """Where each named part of the observation lies."""
        self.action_names = self._options.moves
        self.game_name, self.rules = self._options.game, dict(self._options.rules)
        self._size, self._moves = self._options.size, len(self.action_names)
        self._playing, self._seat = False, 0
        self._played: list[int] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        tables = self._tables
        seed = None if seed is None else checked_seed(seed)
        tables.reset(tables.rows, np.array([FOLLOW_ON if seed is None else seed]), options)
        super().reset(seed=seed)
        self._playing, self._seat = True, tables.episodes["seat"].item()
        self._played = tables.transcripts[0].actions
        observation, mask = np.empty(self._size, _FLOAT32), np.empty(self._moves, _INT8)
        _, _, score, _ = report_one(tables.states, tables.episodes, observation, mask)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": mask, "score": score, "seat": self._seat, "illegal": False}
        return observation, info

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        tables = self._tables
        if not (self._playing and tables.started):
            raise ResetNeededError
        if type(action) in _INTEGERS and 0 <= action < self._moves and not self._options.strict:
            action = int(action)
        else:
            action = self._options.checked_action(tables.states[0], action)
        observation, mask = np.empty(self._size, _FLOAT32), np.empty(self._moves, _INT8)
        if tables.rivals:
            tables.move_one(action)
            glance = report_one(tables.states, tables.episodes, observation, mask)
            reward, last, score, illegal = glance
        else:
            glance = step_one(tables.states, tables.episodes, action, observation, mask)
            reward, last, score, illegal = glance
            if not illegal:
                self._played.append(action)
        info = {"action_mask": mask, "score": score, "seat": self._seat, "illegal": illegal}
        if last:
            self._playing = False
            ending, won = tables.endings(0)
            info |= {"ending": ending, "won": bool(won)}
        if self.render_mode == "human":
            self.render()
        return observation, reward, last, False, info

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, as booleans."""
        mask: np.ndarray = self._tables.masks()[0]
        return mask

    @property
    def game(self) -> Game:
        """A copy of the game so far. It holds the unseen cards: give an agent its `sample()`."""
        return self._tables.game(0).copy()

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        return self._tables.game(0).record()

    def render(self) -> Any:
        return self._screen.draw(self._tables.game(0)) if self.render_mode else None

    def close(self) -> None:
        self._screen.close()
