"""One game as a Gymnasium env."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count
from typing import Any
from weakref import WeakKeyDictionary

import gymnasium
import numpy as np

from faceup.agents.base import takes_luck
from faceup.agents.runner import LONGEST_ANSWER
from faceup.envs.core.base import EnvBase, Info
from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.episodes import StepResult
from faceup.envs.core.loops import FOLLOW_ON, NONE, step_one
from faceup.envs.core.options import Options, ResetNeededError, usual_options
from faceup.envs.core.pool import Pool
from faceup.envs.core.screen import METADATA
from faceup.games import Game
from faceup.games.rng import checked_seed
from faceup.games.state import NOBODY
from faceup.jit import specialised

Step = Callable[[int, np.ndarray, np.ndarray, np.ndarray], tuple[StepResult, int]]

_ROWS = 32
_FOLLOWING = np.array([FOLLOW_ON])
_INTEGERS = (int, np.int64)


class GameEnv(EnvBase, gymnasium.Env[Any, Any]):
    """Any registered game as a Gymnasium env. An action is an index of the game's `MOVES`.

    With `version=1`, `info` always has `action_mask`, `seat`, `score`, `illegal`, `won`,
    `is_success`, `ending`, `opponent` and `points`. With `version=0`, the default here, it has
    the first four, and the last step adds `won` and `ending`, as a name.

    Args:
        game: The game's name.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        rivals: The same as `opponent` in `DuelEnv`.
        **options: The game's rules, and the options that `ThirteenDuelEnv` documents.

    Attributes:
        action_names: Each action's move.
        observation_slices: Where each named part of the observation lies.
        ending_names: The name of each code in `info["ending"]`.
        point_names: What each number in `info["points"]` is for.
        potential: The name of the one that shapes its rewards.
        shaping_weight: What that is multiplied by.
        game_name: Which game it plays.
        rules: The options with which `new_game` deals that game.
    """

    metadata = METADATA
    _SELF_PLAY = False
    _step_one: Step | None

    def __init__(
        self, game: str, render_mode: str | None = None, opponent: Pool = (), **options: Any
    ) -> None:
        self._options = checked = Options(game, **options)
        core = EnvCore(checked, 1, opponent, transcribe=True, self_play=self._SELF_PLAY)
        self._take(core, render_mode)
        self.observation_space = checked.observation_space()
        self.action_space = checked.action_space()
        self._moves, self._items = len(checked.moves), len(checked.points)
        self._playing, self._opponent = False, NOBODY
        self._played: list[int] = []
        self._replies = bytearray(LONGEST_ANSWER)
        self._make_ready()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """Start an episode, which always has a move for the learner to make.

        Args:
            seed: Deals the game that `new_game` does with it, and decides every later deal.
            options: `{"record": R}` starts where a record stops, and `{"deal": R}` at its first
                move. R is the text, a `Path` or a game; a `deal` may also be a seed.
        """
        core = self.core
        if seed is None and not core.started and self._np_random_seed is None:
            seed = self.np_random_seed  # a fresh one, with which the run can be repeated
        seeds = _FOLLOWING if seed is None else np.array([checked_seed(seed)])
        if options or (seed is None and not core.started):
            core.reset(core.rows, seeds.copy(), options)
            report = self._open()
        else:  # the same, but quicker, since the opponent's first moves are part of the step
            core.deal(core.rows, seeds)
            report = self._open()
            while core.states["ending"][0]:  # before the learner's first move
                core.deal(core.rows, _FOLLOWING)
                report = self._open()
        if seed is not None:
            super().reset(seed=int(seed))
        if self.render_mode == "human":
            self.render()
        return report

    def _open(self) -> tuple[Any, Info]:
        self._playing, self._played = True, self.core.transcripts[0].actions
        self._opponent, self._step_one = self.core.episodes["pool_place"].item(), None
        observation, _, _, _, info = self._step(NONE)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Play an `action` and any replies to it. One outside the action space always raises."""
        if not (self._playing and self.core.started):
            raise ResetNeededError
        if type(action) in _INTEGERS and 0 <= action < self._moves and not self._options.strict:
            return self._step(int(action))
        return self._step(self._options.checked_action(self.core.states[0], action))

    def _step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        seen, mask, points = next(self._arrays)
        step = self._step_one = self._step_one or self._code_for_episode()
        result, replies = step(action, seen, mask, points)
        reward, last, score, seat, illegal, won, ending = result
        if not illegal and action != NONE:
            self._played.append(action)
        if replies:
            self._played += self._replies[:replies]
        if reward != reward:  # NaN: an opponent is to move that is no kernel
            self.core.answer(self.core.rows)
            result, _ = step(NONE, seen, mask, points)
            reward, last, score, seat, illegal, won, ending = result
        info: Info
        if self._items:
            info = {
                "action_mask": mask,
                "score": score,
                "seat": seat,
                "illegal": illegal,
                "won": won,
                "is_success": won,
                "ending": ending,
                "opponent": self._opponent,
                "points": points,
            }
        else:
            info = {"action_mask": mask, "score": score, "seat": seat, "illegal": illegal}
            if last:
                info["ending"], info["won"] = self.ending_names[ending], won
        if last:
            self._playing = False
        if self.render_mode == "human" and action != NONE:
            self.render()
        if self._options.keys:
            return self._options.keyed(seen, mask.copy()), reward, last, False, info
        return seen, reward, last, False, info

    def _code_for_episode(self) -> Step:
        """`step_one`, with all but its last four arguments given."""
        core = self.core
        agent = core.opponents[core.episodes["opponent"].item()] if core.opponents else core
        if not (code := self._codes.get(agent)):
            compiled = getattr(agent, "compiled", None)
            games = core.states, core.episodes, core.seats, self._options.lookup
            opponent = compiled.as_kernel() if compiled else (None, None)
            given: Any = (
                *games,
                *opponent,
                takes_luck(compiled, opponent[0]),
                np.frombuffer(self._replies, np.uint8) if compiled else None,
            )
            code = partial(specialised(step_one, *given, NONE, *next(self._arrays)), *given)
            self._codes[agent] = code
        return code

    def __getstate__(self) -> dict[str, Any]:
        left_out = "_step_one", "_codes", "_arrays"
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_ready()

    def _make_ready(self) -> None:
        self._codes: WeakKeyDictionary[object, Step] = WeakKeyDictionary()
        self._arrays = _new_arrays(self._options.size, self._moves, self._items)
        self._step_one = None

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, as booleans."""
        mask: np.ndarray = self.core.masks()[0]
        return mask

    @property
    def game(self) -> Game:
        """A copy of the game so far. It holds the unseen cards: give an agent its `sample()`."""
        return self.core.game(0).copy()

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        return self.core.game(0).record()

    def render(self) -> Any:
        """Text or a picture, by `render_mode`. With `"human"` it goes to a window instead."""
        return self._screen.draw(self.core.game(0)) if self.render_mode else None

    def close(self) -> None:
        """Close the window, if there is one."""
        self._screen.close()


class DuelEnv(GameEnv):
    """One seat of any registered game, against agents.

    Args:
        game: The game's name.
        opponent: An agent as `evaluate` takes one, or a pool: a list of them, or of pairs of one
            and its weight, or a mapping to weights. One is drawn for each episode, and takes all
            the other seats.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameEnv`.
    """

    def __init__(
        self, game: str, opponent: Pool = "heuristic", players: int | None = None, **options: Any
    ) -> None:
        super().__init__(game, opponent=opponent, **usual_options(game, players, options))


class SelfPlayEnv(GameEnv):
    """Any registered game in which the caller plays every seat, as `ThirteenSelfPlayEnv` specifies.

    Args:
        game: The game's name.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameEnv`.
    """

    _SELF_PLAY = True

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        super().__init__(game, **usual_options(game, players, {"version": 1, **options}))

    def _step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        step, core = super()._step(action), self.core
        step[4]["rewards"], step[4]["done"] = (
            core.seats[0]["reward"].copy(),
            core.seats[0]["done"].copy(),
        )
        step[4]["acted"] = NOBODY if action == NONE else core.episodes["seat"].item()
        return step


def _new_arrays(size: int, moves: int, items: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Each step's observation, mask and points. Rows of a block cost less than new arrays."""
    kinds = (size, np.float32), (moves, np.int8), (items, np.int64)
    blocks = (
        zip(*(np.empty((_ROWS, n), kind) for n, kind in kinds), strict=False) for _ in count()
    )
    return chain.from_iterable(blocks)
