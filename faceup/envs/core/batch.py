"""Many games as one Gymnasium vector env, step for step the same as a `SyncVectorEnv`."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from faceup.envs.core import loops
from faceup.envs.core.base import METADATA, EnvBase, Info, VectorEnv
from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.options import EnvOptions, ResetNeededError, usual_options
from faceup.envs.core.pool import Pool
from faceup.envs.core.reports import Report, marked
from faceup.errors import OptionError
from faceup.games import GameArray
from faceup.games.rng import checked_seed, seeds_from
from faceup.jit import Specialised
from faceup.values import brief, one_of, plain, true_or_false, whole_number

MAX_ENVS = 1 << 24
MAX_THREADS = 256
_UNKNOWN_SEED = -1  # as in Gymnasium
_AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}


class GameBatch(EnvBase, VectorEnv):
    """Many games of `GameEnv` in one array, stepped in compiled code.

    Args:
        game: The game's name.
        num_envs: How many games.
        autoreset_mode: `"NextStep"`, `"SameStep"` or `"Disabled"`, as in Gymnasium.
        max_episode_steps: Truncates episodes, as `TimeLimit` does.
        threads: How many to share the games among. It changes no result.
        render_mode: As in `EnvOptions`.
        copy: False reuses the arrays that it returns, so each step overwrites the last one's.
        records: Whether to keep each game's history, for `call("record")`. It costs speed.
        **options: The game's rules, and those of `EnvOptions`.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    _SELF_PLAY = False
    _NOT_COPIED = ("_reused", "_threads")

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        copy: bool = True,
        records: bool = False,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _AUTORESET_MODES[one_of("autoreset_mode", mode, _AUTORESET_MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.copy = true_or_false("copy", copy)
        checked = EnvOptions(game, render_mode=render_mode, **options)
        core = EnvCore(
            checked,
            self.num_envs,
            transcribe=true_or_false("records", records) or bool(render_mode),
            self_play=self._SELF_PLAY,
            max_steps=max_episode_steps,
        )
        self._adopt_core(core)
        self._thread_count = min(whole_number("threads", threads, 1, MAX_THREADS), self.num_envs)
        self._divide_rows()
        self._game_seeds = np.full(self.num_envs, _UNKNOWN_SEED, object)
        self._actions = np.empty(self.num_envs, np.int64)
        self._first_refused = Specialised(loops.first_refused)
        self._report_rows = Specialised(loops.report_rows)

        self.single_observation_space = checked.observation_space()
        self.single_action_space = checked.action_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def observation_space(self) -> Space[Any]:  # type: ignore[override]
        """The whole batch's. Its bounds take as much memory as the games, so it is made late."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        """Start every episode.

        Args:
            seed: One for each game, or one from which theirs count up.
            options: Those of `GameEnv.reset`, and `reset_mask` to choose which games start.
        """
        chosen = self._rows_to_reset(options)
        seed, rows = self._seed_or_fresh(seed), np.flatnonzero(chosen)
        given, seeds = self._seeds(seed)
        self.core.start(rows, seeds, options)
        np.copyto(self._game_seeds, given, where=chosen & (seeds != loops.FOLLOW_ON))
        if seed is not None and np.ndim(seed) == 0:
            super().reset(seed=given[0])
        report = Report(self.core) if self.copy else self._reused
        report.points.fill(0)
        self._on_every_share(self.core.reach_the_learner, report.points)
        self._on_every_share(self._fill_report, report)
        if self.render_mode == "human":
            self.render()
        return report.seen(), report.info_for(chosen)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Play one of `actions` in each game, and any replies. A refusal changes no game."""
        actions = self._checked_actions(actions)
        report = Report(self.core) if self.copy else self._reused
        info = report.info.copy()
        self._on_every_share(self._advance, actions, report)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            info |= self._deal_finished_games(actions, report)
        if self.render_mode == "human":
            self.render()
        return report.seen(), report.rewards, report.terminated, report.truncated, info

    def set_opponents(self, opponent: Pool) -> None:
        """Change a duel's `opponent` or pool, from each game's next episode on."""
        super().set_opponents(opponent)
        self._divide_rows()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, the attribute of this `name` that a single env would have.

        A method is called, with `args` and `kwargs`. `record` needs `records=True`.
        """
        if name in ("reset", "step", "close"):
            raise OptionError(f"call the batch's own {name}(), not call({name!r})")
        if name == "record" and not self.core.transcribing:
            raise OptionError("this batch keeps no records; make it with records=True")
        if name == "np_random_seed":
            return tuple(self._game_seeds)
        if name in ("game", "record"):
            games = [self.core.game(row) for row in range(self.num_envs)]
            return tuple(game.copy() if name == "game" else game.record() for game in games)
        found = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        answer = found(*args, **kwargs) if callable(found) else found
        return tuple(answer) if name in ("action_masks", "render") else (answer,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call(name)`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set the attribute of this `name`, which all the games share, as `set_wrapper_attr` does.

        As in Gymnasium, `values` that are a list or tuple have one for each game.
        """
        if isinstance(values, list | tuple):
            if len(values) != self.num_envs or any(each != values[0] for each in values):
                raise OptionError(
                    f"the games of a batch share {name}; give one value, or use set_opponents"
                )
            values = values[0]
        self.set_wrapper_attr(name, values)

    @property
    def games(self) -> GameArray:
        """A copy of the games now. It holds the unseen cards, so search on its `sample()`."""
        self.core.require_started()
        return GameArray(self.core.states)

    def action_masks(self) -> np.ndarray:
        """The action masks now, as booleans: a row for each game."""
        return self.core.masks()

    def render(self) -> tuple[Any, ...]:
        """A frame for each game. A window shows only the first."""
        shown = 1 if self.render_mode == "human" else self.num_envs if self.render_mode else 0
        frames = tuple(self._screen.draw(self.core.game(row)) for row in range(shown))
        return frames + (None,) * (self.num_envs - shown)

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window and stop the threads. `kwargs` are ignored."""
        if self.render_mode:
            self._screen.close()
        if threads := self._threads.pop(os.getpid(), None):
            threads.shutdown()

    # ---- Checking what the caller gave

    def _seeds(self, seed: Any) -> tuple[Any, np.ndarray]:
        """Each game's seed as the caller knows it, and as kernels take it."""
        if seed is None:
            return None, np.full(self.num_envs, loops.FOLLOW_ON)
        if np.ndim(seed) == 0:
            first = whole_number("seed", seed, 0)
            return first + self.core.rows.astype(object), seeds_from(first, self.num_envs)
        if len(seed) != self.num_envs:
            raise OptionError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        seeds = [loops.FOLLOW_ON if each is None else checked_seed(each) for each in seed]
        return np.array(plain(seed), object), np.array(seeds)

    def _rows_to_reset(self, options: Any) -> np.ndarray:
        reset_mask = options.get("reset_mask") if isinstance(options, Mapping) else None
        chosen = np.ones(self.num_envs, np.bool_) if reset_mask is None else np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise OptionError(f"reset_mask must be {self.num_envs} booleans")
        return chosen

    def _checked_actions(self, given: Any) -> np.ndarray:
        core, options = self.core, self._options
        if not core.started:
            raise ResetNeededError
        if self.autoreset_mode is AutoresetMode.DISABLED and core.episodes["over"].any():
            raise ResetNeededError("a game is over; call reset(options={'reset_mask': ...})")
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise OptionError(
                f"expected {self.num_envs} whole numbers as actions, not {brief(given)}"
            )
        actions, checked = np.ascontiguousarray(actions, np.int64), self._actions
        row = self._first_refused(
            core.states, core.episodes, actions, checked, len(options.moves), options.strict
        )
        if row != loops.NO_ROW:
            options.checked_action(core.states[row], checked[row])
        return checked

    # ---- Stepping

    def _divide_rows(self) -> None:
        """Only compiled opponents gain by threads. Any other is asked once for all the games."""
        core = self.core
        compiled = all(each.policy and each.policy.compiled for each in core.opponents)
        parallel = compiled and not core.transcribing
        self._shares = np.array_split(core.rows, self._thread_count if parallel else 1)

    def _on_every_share(self, job: Callable[..., None], *arguments: Any) -> None:
        """Call `job(rows, *arguments)` for all the games. No result depends on the sharing."""
        own, *others = self._shares
        if not others:
            job(own, *arguments)
            return
        if (process := os.getpid()) not in self._threads:
            self._threads[process] = ThreadPoolExecutor(self._thread_count - 1, "faceup-env")
        futures = [self._threads[process].submit(job, rows, *arguments) for rows in others]
        try:
            job(own, *arguments)
        finally:
            errors = [future.exception() for future in futures]  # waits for every one
        for error in filter(None, errors):
            raise error

    @cached_property
    def _threads(self) -> dict[int, ThreadPoolExecutor]:
        return {}  # by process, since threads don't survive a fork

    @cached_property
    def _reused(self) -> Report:
        return Report(self.core)

    def _advance(self, rows: np.ndarray, actions: np.ndarray, report: Report) -> None:
        report.points[rows[0] : rows[-1] + 1].view(np.uint8).fill(0)  # quickest as bytes
        self.core.move(rows, actions, report.points)
        self._fill_report(rows, report)

    def _fill_report(self, rows: np.ndarray, report: Report) -> None:
        core, lookup = self.core, self._options.lookup
        games = core.states, core.episodes, core.seats
        if illegal := self._report_rows(*games, lookup, rows, *report.arrays):
            self._count_illegal(illegal)

    def _deal_finished_games(self, actions: np.ndarray, report: Report) -> Info:
        """Deal again where an episode is over. Returns the info's keys for its last step."""
        outcome = report.rewards, report.terminated, report.truncated
        over = report.terminated | report.truncated
        if not len(rows := np.flatnonzero(over)):
            return {}
        last = {"final_obs": report.last_seen(rows), "final_info": report.info_for(over)}
        kept = [array[rows] for array in outcome]
        self.core.move(rows, actions, report.points)
        self._fill_report(rows, report)
        for array, values in zip(outcome, kept, strict=True):
            array[rows] = values
        return marked(last, over, len(over))


class DuelBatch(GameBatch, VectorEnv):
    """Many games of `DuelEnv` at once. A policy moves in all that wait for it in one call.

    Args:
        game: The game's name.
        opponent: An agent, or a pool of them, as in `EnvOptions`.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameBatch`.
    """

    def __init__(
        self, game: str, opponent: Pool = "heuristic", players: int | None = None, **options: Any
    ) -> None:
        super().__init__(game, opponent=opponent, **usual_options(game, players, options))


class SelfPlayBatch(GameBatch, VectorEnv):
    """Many games of `SelfPlayEnv` at once.

    Args:
        game: The game's name.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameBatch`.
    """

    _SELF_PLAY = True

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        super().__init__(game, **usual_options(game, players, options))
