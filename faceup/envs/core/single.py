"""One game as a Gymnasium env."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from faceup.agents.runner import LONGEST_ANSWER
from faceup.agents.view import row_of
from faceup.envs.core.base import METADATA, Env, EnvBase, Info, info_of
from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.episodes import NO_MOVE, StepResult
from faceup.envs.core.loops import FOLLOW_ON, step_one
from faceup.envs.core.options import EnvOptions, ResetNeededError, usual_options
from faceup.envs.core.pool import Pool
from faceup.games import Game
from faceup.games.rng import checked_seed
from faceup.games.state import NOBODY
from faceup.jit import specialised

Step = Callable[[int, np.ndarray, np.ndarray, np.ndarray], tuple[StepResult, int, bool]]

_ROWS = 32
_FOLLOWING = np.array([FOLLOW_ON])
_INTEGERS = (int, np.int64)


class GameEnv(EnvBase, Env):
    """Any registered game as a Gymnasium env. An action is an index of the game's `MOVES`.

    Its `info` is that of `ThirteenEnv`.

    Args:
        game: The game's name.
        render_mode: As in `EnvOptions`.
        **options: The game's rules, and those of `EnvOptions`.

    Attributes:
        action_names: Each action's move.
        observation_slices: Where each named part of the observation lies.
        ending_names: The name of each code in `info["ending"]`.
        point_names: What each number in `info["points"]` is for.
        potential: The name of the one that shapes its rewards, or a list if the rules decide.
        shaping_weight: What that is multiplied by, likewise.
        skip_forced: Whether it makes the forced moves itself.
        game_name: Which game it plays.
        rules: The options with which `new_game` deals that game. Those that are drawn are lists.
    """

    metadata = METADATA
    _SELF_PLAY = False
    _NOT_COPIED = ("_step_one", "_steps_by_opponent", "_arrays")
    _step_one: Step | None

    def __init__(self, game: str, render_mode: str | None = None, **options: Any) -> None:
        checked = EnvOptions(game, render_mode=render_mode, **options)
        self._adopt_core(EnvCore(checked, 1, transcribe=True, self_play=self._SELF_PLAY))
        self.observation_space = checked.observation_space()
        self.action_space = checked.action_space()
        self._moves, self._playing, self._pool_place = len(checked.moves), False, NOBODY
        self._prepares_steps = self.skip_forced or self.core.noted is not None
        self._played: list[int] = []
        self._replies = bytearray(LONGEST_ANSWER)
        self._clear_caches()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """Start an episode, which always has a move for the learner to make.

        Args:
            seed: Deals the game that `new_game` does with it, and decides every later deal.
            options: `{"record": R}` starts where a record stops, with the unseen cards drawn anew.
                `{"deal": R}` replays its deal. R is the text, a `Path` or a game; a `deal` may
                also be a seed. `{"position": P}` starts from what `from_position` reads.
        """
        seed = self._seed_or_fresh(seed)
        first = self._start(_FOLLOWING if seed is None else np.array([checked_seed(seed)]), options)
        while self.core.states["ending"][0]:  # before the learner's first move
            first = self._start(_FOLLOWING, None)
        if seed is not None:
            super().reset(seed=int(seed))
        if self.render_mode == "human":
            self.render()
        return first

    def _start(self, seeds: np.ndarray, options: dict[str, Any] | None) -> tuple[Any, Info]:
        core = self.core
        core.start(core.rows, seeds, options)
        if self.skip_forced:
            core.reach_the_learner(core.rows, np.zeros((1, len(self.point_names)), np.int64))
        self._playing, self._played = True, core.transcripts[0].actions
        self._pool_place, self._step_one = core.episodes["pool_place"].item(), None
        observation, _, _, _, info = self._step(NO_MOVE)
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
        step = self._step_one = self._step_one or self._compiled_step()
        unplayed = action
        if self._prepares_steps and action != NO_MOVE:
            unplayed = self._prepare_step(action, points)
        result, replies, opponent_to_move = step(unplayed, seen, mask, points)
        reward, last, score, seat, illegal, won, success, ending = result
        if illegal:
            self._count_illegal(1)
        elif unplayed != NO_MOVE:
            self._played.append(action)
        if replies:
            self._played += self._replies[:replies]
        if opponent_to_move:  # one that compiled code can't ask
            self.core.answer(self.core.rows)
            reward, last, score, seat, illegal, won, success, ending = step(
                NO_MOVE, seen, mask, points
            )[0]
        info = info_of(mask, score, seat, illegal, won, success, ending, self._pool_place, points)
        if last:
            self._playing = False
        if self.render_mode == "human" and action != NO_MOVE:
            self.render()
        if self._view.adds:
            seen = row_of(self.core.observations_for(seen[None], mask[None], seat), 0)
        elif self._view.keys:
            seen = self._options.keyed(seen, mask)
        return seen, reward, last, False, info

    def _prepare_step(self, action: int, points: np.ndarray) -> int:
        """Do the part of a step that `step_one` can't. Returns the action, unless it is played."""
        if not self.skip_forced:
            self.core.note_watched(self.core.rows)
            return action
        points.fill(0)
        self.core.move(self.core.rows, np.array([action]), points[None])
        return NO_MOVE

    def _compiled_step(self) -> Step:
        """`step_one`, with all but its last four arguments given."""
        core = self.core
        agent = core.opponents[core.episodes["opponent"].item()] if core.opponents else None
        if not (step := self._steps_by_opponent.get(agent or core)):
            opponent: tuple[Any, ...] = None, None, False, None
            if agent and agent.kernel:
                log = np.frombuffer(self._replies, np.uint8)
                opponent = *agent.kernel.as_kernel(), agent.kernel.deterministic, log
            given: Any = core.states, core.episodes, core.seats, self._options.lookup, *opponent
            step = partial(specialised(step_one, *given, NO_MOVE, *next(self._arrays)), *given)
            self._steps_by_opponent[agent or core] = step
        return step

    def _clear_caches(self) -> None:
        self._steps_by_opponent: WeakKeyDictionary[object, Step] = WeakKeyDictionary()
        self._arrays = _new_arrays(self._options.size, self._moves, len(self.point_names))
        self._step_one = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._clear_caches()

    def action_masks(self) -> np.ndarray:
        """The action mask now, as booleans."""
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
        if self.render_mode:
            self._screen.close()


class DuelEnv(GameEnv, Env):
    """One seat of any registered game, against agents.

    Args:
        game: The game's name.
        opponent: An agent, or a pool of them, as in `EnvOptions`.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameEnv`.
    """

    def __init__(
        self, game: str, opponent: Pool = "heuristic", players: int | None = None, **options: Any
    ) -> None:
        super().__init__(game, opponent=opponent, **usual_options(game, players, options))


class SelfPlayEnv(GameEnv, Env):
    """Any registered game in which the caller plays every seat, as `ThirteenSelfPlayEnv` specifies.

    Args:
        game: The game's name.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameEnv`.
    """

    _SELF_PLAY = True

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        super().__init__(game, **usual_options(game, players, options))

    def _step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        step = super()._step(action)
        info, seats = step[-1], self.core.seats[0]
        info["rewards"], info["done"] = seats["reward"].copy(), seats["done"].copy()
        info["acted"] = NOBODY if action == NO_MOVE else self.core.episodes["seat"].item()
        return step


def _new_arrays(size: int, moves: int, items: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Each step's observation, mask and points. Rows of a block cost less than new arrays."""
    kinds = (size, np.float32), (moves, np.int8), (items, np.int64)

    def new_rows() -> Iterator[tuple[np.ndarray, ...]]:
        return zip(*(np.empty((_ROWS, width), kind) for width, kind in kinds), strict=False)

    return chain.from_iterable(iter(new_rows, None))
