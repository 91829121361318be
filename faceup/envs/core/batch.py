"""Many games as one Gymnasium vector env, step for step the same as a `SyncVectorEnv`."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from faceup.envs.core import loops
from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.options import Options, Pool, ResetNeededError
from faceup.envs.core.screen import METADATA, Screen
from faceup.errors import OptionError, brief, one_of, whole_number
from faceup.games import game_spec
from faceup.games.rng import MAX_SEED, checked_seed

Info = dict[str, Any]

MAX_ENVS = 1 << 24
MAX_THREADS = 256
_AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}


class _Report(NamedTuple):
    """What one call returns. The arrays are new each time, since callers keep them."""

    observations: np.ndarray
    action_mask: np.ndarray
    score: np.ndarray
    seat: np.ndarray
    illegal: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray


_INFO_KEYS = ("action_mask", "score", "seat", "illegal")


class GameBatch(VectorEnv[Any, Any, Any]):
    """Many games of `GameEnv` in one array, stepped in compiled code.

    Args:
        game: The game's name.
        num_envs: How many games.
        autoreset_mode: `"NextStep"`, `"SameStep"` or `"Disabled"`, as in Gymnasium.
        max_episode_steps: Truncates episodes, as `TimeLimit` does.
        threads: How many to share the games among. It changes no result.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        rivals: The same as `opponent` in `DuelBatch`.
        **options: Those of `GameEnv`.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        rivals: Pool = (),
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _AUTORESET_MODES[one_of("autoreset_mode", mode, _AUTORESET_MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode, self._screen = render_mode, Screen(render_mode)
        self._options = Options(game, **options)
        self.core = self.tables = EnvCore(
            self._options,
            self.num_envs,
            rivals,
            transcribe=bool(render_mode),
            max_steps=max_episode_steps,
        )
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        shares = 1 if self.core.transcribing else min(threads, self.num_envs)
        self._shares = _shared_out(self.core.rows, shares)
        self._workers: ThreadPoolExecutor | None = None
        self._process = os.getpid()

        self.single_observation_space = self._options.observation_space()
        self.single_action_space = self._options.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_slices = self._options.slices
        self.action_names = self._options.moves
        self.game_name, self.rules = self._options.game, dict(self._options.rules)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start every episode.

        Args:
            seed: One for each game, or one from which theirs count up.
            options: Those of `GameEnv.reset`, and `reset_mask` to choose which games start.
        """
        chosen = self._chosen(options.get("reset_mask") if isinstance(options, Mapping) else None)
        if seed is None and not self.core.started and self._np_random_seed is None:
            seed = self.np_random_seed  # a fresh one, with which the run can be repeated
        self.core.reset(np.flatnonzero(chosen), self._seeds(seed), options)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        report = self._new_report()
        self._on_every_share(self._look, report)
        self._show()
        return report.observations, self._info(report, chosen)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Play one of `actions` in each game, and any replies. A refusal changes no game."""
        actions, report = self._checked(actions), self._new_report()
        self._on_every_share(self._advance, actions, report)
        rewards, terminated, truncated = report.rewards, report.terminated, report.truncated
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            info = self._restart(actions, report)
        else:
            info = self._info(report) | self._endings(terminated)
        self._show()
        return report.observations, rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """Which actions are legal now, as booleans: a row for each game."""
        return self.core.masks()

    def render(self) -> tuple[Any, ...]:
        """A frame for each game. A window shows only the first."""
        shown = 1 if self.render_mode == "human" else self.num_envs if self.render_mode else 0
        frames = tuple(self._screen.draw(self.core.game(row)) for row in range(shown))
        return frames + (None,) * (self.num_envs - shown)

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window and stop the threads. `kwargs` are ignored."""
        self._screen.close()
        if self._workers and self._process == os.getpid():
            self._workers.shutdown()
            self._workers = None

    # ---- Checking what the caller gave

    def _seeds(self, seed: Any) -> np.ndarray:
        if seed is None:
            return np.full(self.num_envs, loops.FOLLOW_ON)
        if np.ndim(seed) == 0:
            seed = whole_number("seed", seed, 0)
            if seed + self.num_envs <= MAX_SEED:
                return seed + self.core.rows  # type: ignore[no-any-return]
            seed = range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise OptionError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        return np.array([loops.FOLLOW_ON if each is None else checked_seed(each) for each in seed])

    def _chosen(self, reset_mask: Any) -> np.ndarray:
        chosen = np.ones(self.num_envs, np.bool_) if reset_mask is None else np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise OptionError(f"reset_mask must be {self.num_envs} booleans")
        return chosen

    def _checked(self, given: Any) -> np.ndarray:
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
        actions = actions.astype(np.int64)  # a copy, so that nobody changes it once checked
        moves = len(options.moves)
        row = loops.first_refused(core.states, core.episodes, actions, moves, options.strict)
        if row != loops.NONE:
            options.checked_action(core.states[row], actions[row])
        return actions

    # ---- Stepping

    def _on_every_share(self, job: Callable[..., None], *arguments: Any) -> None:
        ours, *theirs = self._shares
        if not theirs:
            job(ours, *arguments)
            return
        if self._process != os.getpid():  # threads don't survive a fork
            self._workers, self._process = None, os.getpid()
        self._workers = workers = self._workers or ThreadPoolExecutor(len(theirs), "faceup-env")
        running = [workers.submit(job, rows, *arguments) for rows in theirs]
        try:
            job(ours, *arguments)
        finally:
            for share in running:
                share.exception()  # waits, so that no thread is still at work if ours failed
        for share in running:
            share.result()

    def _advance(self, rows: np.ndarray, actions: np.ndarray, report: _Report) -> None:
        self.core.move(rows, actions)
        self._look(rows, report)

    def _look(self, rows: np.ndarray, report: _Report) -> None:
        loops.report_rows(self.core.states, self.core.episodes, rows, *report)

    def _restart(self, actions: np.ndarray, report: _Report) -> Info:
        """Deal again where an episode is over, and keep its last step in the info."""
        over = report.terminated | report.truncated
        if not len(rows := np.flatnonzero(over)):
            return self._info(report)
        last_observations = np.full(self.num_envs, None, object)
        for row, observation in zip(rows.tolist(), report.observations[rows], strict=True):
            last_observations[row] = observation
        last_info = self._info(report, over) | self._endings(report.terminated)
        unwanted = {name: np.empty_like(getattr(report, name)) for name in _Report._fields[-3:]}
        self._advance(rows, actions, report._replace(**unwanted))
        return self._info(report) | _paired(
            {"final_obs": last_observations, "final_info": last_info}, over
        )

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    # ---- What a call returns

    def _new_report(self) -> _Report:
        count, options = self.num_envs, self._options
        kinds = (np.int64, np.int64, np.bool_, np.float64, np.bool_, np.bool_)
        return _Report(
            np.empty((count, options.size), np.float32),
            np.empty((count, len(options.moves)), np.int8),
            *[np.empty(count, kind) for kind in kinds],
        )

    def _info(self, report: _Report, chosen: np.ndarray | None = None) -> Info:
        """The info of every game, or a copy of the chosen games' with zeros between."""
        info = {key: getattr(report, key) for key in _INFO_KEYS}
        if chosen is None:
            return _paired(info, np.ones(self.num_envs, np.bool_))
        rows = np.flatnonzero(chosen)
        return _paired(
            {key: _only(rows, array[rows], chosen) for key, array in info.items()}, chosen
        )

    def _endings(self, terminated: np.ndarray) -> Info:
        if not len(rows := terminated.nonzero()[0]):
            return {}
        how, won = self.core.endings(rows)
        endings = np.empty(self.num_envs, object)
        endings[rows] = how
        return _paired({"ending": endings, "won": _only(rows, won, terminated)}, terminated)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_workers": None}


class DuelBatch(GameBatch):
    """Many games of `DuelEnv` at once. A policy moves in all that wait for it in one call.

    Args:
        game: The game's name.
        opponent: An agent's name, an opponent file, an object with `choose`, or a list of these.
            One is drawn for each episode, and takes all the other seats.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameBatch`.
    """

    def __init__(
        self, game: str, opponent: Pool = "heuristic", players: int | None = None, **options: Any
    ) -> None:
        seats = {} if players is None else {"players": players}
        super().__init__(game, rivals=opponent, **{**game_spec(game).usual, **seats, **options})


def _shared_out(rows: np.ndarray, threads: int) -> list[np.ndarray]:
    """The calling thread takes the first share, and a little more, since it is slow to wake."""
    if threads == 1:
        return [rows]
    ours = len(rows) // threads * 17 // 16
    return [rows[:ours], *np.array_split(rows[ours:], threads - 1)]


def _only(rows: np.ndarray, values: np.ndarray, like: np.ndarray) -> np.ndarray:
    array = np.zeros((len(like), *values.shape[1:]), values.dtype)
    array[rows] = values
    return array


def _paired(info: Info, present: np.ndarray) -> Info:
    """Gymnasium's form of a vector info: beside each `key`, `_key` says which games have it."""
    return info | {f"_{key}": present.copy() for key in info}
