"""One game as a Gymnasium env."""

from typing import Any

import gymnasium
import numpy as np

from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.loops import FOLLOW_ON, report_one, step_one
from faceup.envs.core.options import Options, Pool, ResetNeededError
from faceup.envs.core.screen import METADATA, Screen
from faceup.games import Game, game_spec
from faceup.games.rng import checked_seed

Info = dict[str, Any]

_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)
_INTEGERS = (int, np.int64)


class GameEnv(gymnasium.Env[np.ndarray, Any]):
    """Any registered game as a Gymnasium env.

    An action is an index of the game's `MOVES`. `info` has `action_mask`, `score`, `seat` and
    `illegal`, and the last step adds `ending` and `won`.

    Args:
        game: The game's name.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        rivals: The same as `opponent` in `DuelEnv`.
        **options: The game's rules, and `reward`, `gamma`, `memory`, `illegal` and `seat`, as in
            `ThirteenDuelEnv`.

    Attributes:
        action_names: Each action's move.
        observation_slices: Where each named part of the observation lies.
        game_name: Which game it plays.
        rules: The options with which `new_game` deals that game.
    """

    metadata = METADATA

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        rivals: Pool = (),
        **options: Any,
    ) -> None:
        self._options = Options(game, **options)
        self._core = EnvCore(self._options, 1, rivals, transcribe=True)
        self._screen = Screen(render_mode)
        self.render_mode = render_mode
        self.observation_space = self._options.observation_space()
        self.action_space = self._options.action_space()
        self.observation_slices = self._options.slices
        self.action_names = self._options.moves
        self.game_name, self.rules = self._options.game, dict(self._options.rules)
        self._size, self._moves = self._options.size, len(self.action_names)
        self._playing, self._seat = False, 0
        self._played: list[int] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start an episode, which always has a move for the learner to make.

        Args:
            seed: Deals the game that `new_game` does with it, and decides every later deal.
            options: `{"record": R}` starts where a record stops, and `{"deal": R}` at its first
                move. R is the text, a `Path` or a game; a `deal` may also be a seed.
        """
        core = self._core
        if seed is None and not core.started and self._np_random_seed is None:
            seed = self.np_random_seed  # a fresh one, with which the run can be repeated
        core.reset(
            core.rows, np.array([FOLLOW_ON if seed is None else checked_seed(seed)]), options
        )
        super().reset(seed=None if seed is None else int(seed))
        self._playing, self._seat = True, core.episodes["seat"].item()
        self._played = core.transcripts[0].actions
        observation, mask = np.empty(self._size, _FLOAT32), np.empty(self._moves, _INT8)
        _, _, score, _ = report_one(core.states, core.episodes, observation, mask)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": mask, "score": score, "seat": self._seat, "illegal": False}
        return observation, info

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        """Play an `action` and any replies to it. One outside the action space always raises."""
        core = self._core
        if not (self._playing and core.started):
            raise ResetNeededError
        if type(action) in _INTEGERS and 0 <= action < self._moves and not self._options.strict:
            action = int(action)
        else:
            action = self._options.checked_action(core.states[0], action)
        observation, mask = np.empty(self._size, _FLOAT32), np.empty(self._moves, _INT8)
        states, episodes = core.states, core.episodes
        reward, last, score, illegal = step_one(states, episodes, action, observation, mask)
        if not illegal:
            self._played.append(action)
        if reward != reward:  # NaN: an opponent is to move
            core.answer(core.rows)
            reward, last, score, illegal = report_one(states, episodes, observation, mask)
        info = {"action_mask": mask, "score": score, "seat": self._seat, "illegal": illegal}
        if last:
            self._playing = False
            ending, won = core.endings(0)
            info |= {"ending": ending, "won": bool(won)}
        if self.render_mode == "human":
            self.render()
        return observation, reward, last, False, info

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, as booleans."""
        mask: np.ndarray = self._core.masks()[0]
        return mask

    @property
    def game(self) -> Game:
        """A copy of the game so far. It holds the unseen cards: give an agent its `sample()`."""
        return self._core.game(0).copy()

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        return self._core.game(0).record()

    def render(self) -> Any:
        """Text or a picture, by `render_mode`. With `"human"` it goes to a window instead."""
        return self._screen.draw(self._core.game(0)) if self.render_mode else None

    def close(self) -> None:
        """Close the window, if there is one."""
        self._screen.close()


class DuelEnv(GameEnv):
    """One seat of any registered game, against agents.

    Args:
        game: The game's name.
        opponent: An agent's name, an opponent file, an object with `choose`, or a list of these.
            One is drawn for each episode, and takes all the other seats.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameEnv`.
    """

    def __init__(
        self, game: str, opponent: Pool = "heuristic", players: int | None = None, **options: Any
    ) -> None:
        seats = {} if players is None else {"players": players}
        super().__init__(game, rivals=opponent, **{**game_spec(game).usual, **seats, **options})
