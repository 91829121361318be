"""Many games as one Gymnasium vector env, step for step the same as a `SyncVectorEnv`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from faceup.agents.base import CompiledPolicy
from faceup.envs.core import loops
from faceup.envs.core.base import EnvBase, Info
from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.options import Options, ResetNeededError, usual_options
from faceup.envs.core.pool import Pool
from faceup.envs.core.reports import Report, paired
from faceup.envs.core.screen import METADATA
from faceup.envs.core.threads import Threads
from faceup.errors import OptionError
from faceup.games.rng import MAX_SEED, checked_seed
from faceup.jit import Specialised
from faceup.values import brief, one_of, plain, true_or_false, whole_number

MAX_ENVS = 1 << 24
MAX_THREADS = 256
_AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}


class GameBatch(EnvBase, VectorEnv[Any, Any, Any]):
    """Many games of `GameEnv` in one array, stepped in compiled code.

    Args:
        game: The game's name.
        num_envs: How many games.
        autoreset_mode: `"NextStep"`, `"SameStep"` or `"Disabled"`, as in Gymnasium.
        max_episode_steps: Truncates episodes, as `TimeLimit` does.
        threads: How many to share the games among. It changes no result.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        rivals: The same as `opponent` in `DuelBatch`.
        copy: False reuses the arrays that it returns, so each step overwrites the last one's.
        records: Whether to keep each game's history, for `call("record")`. It costs speed.
        **options: Those of `GameEnv`.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    _SELF_PLAY = False

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        opponent: Pool = (),
        copy: bool = True,
        records: bool = False,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _AUTORESET_MODES[one_of("autoreset_mode", mode, _AUTORESET_MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._options = checked = Options(game, **options)
        self.tables = EnvCore(
            checked,
            self.num_envs,
            opponent,
            transcribe=true_or_false("records", records) or bool(render_mode),
            self_play=self._SELF_PLAY,
            max_steps=max_episode_steps,
        )
        self._take(self.tables, render_mode)
        threads = min(whole_number("threads", threads, 1, MAX_THREADS), self.num_envs)
        self._threads, self._has_threads = Threads(self.core.rows, threads), threads > 1
        self._share_out()
        self._actions = np.empty(self.num_envs, np.int64)
        self._first_refused = Specialised(loops.first_refused)
        self._report_rows = Specialised(loops.report_rows)
        self.copy = true_or_false("copy", copy)
        self._report = None if self.copy else Report.empty(self.core)
        # Version 0's keys change from step to step.
        self._info_is_views = checked.version and self.autoreset_mode is not AutoresetMode.SAME_STEP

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
        chosen = self._chosen(options.get("reset_mask") if isinstance(options, Mapping) else None)
        if seed is None and not self.core.started and self._np_random_seed is None:
            seed = self.np_random_seed  # a fresh one, with which the run can be repeated
        every = chosen.all()
        share = self._on_every_share if every else None
        self.core.reset(np.flatnonzero(chosen), self._seeds(seed), options, share)
        if seed is not None and not isinstance(plain(seed), list):
            super().reset(seed=whole_number("seed", seed, 0))
        report = self._report or Report.empty(self.core)
        report.points.fill(0)
        self._on_every_share(self._look, report)
        if self.render_mode == "human":
            self.render()
        info = report.info(self.core, None if every and self.copy else chosen, endings=False)
        return report.seen(self.core), info

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Play one of `actions` in each game, and any replies. A refusal changes no game."""
        actions, report = self._checked(actions), self._report or Report.empty(self.core)
        if self._info_is_views:  # they are quicker to make before the step has flushed the cache
            terminated, truncated, info = report.views(self.core) if self.copy else self._reused
            info = info if self.copy else info.copy()
            self._on_every_share(self._advance, actions, report)
        else:
            self._on_every_share(self._advance, actions, report)
            same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
            info = self._restart(actions, report) if same_step else report.info(self.core)
            terminated, truncated = report.ends
        if self.render_mode == "human":
            self.render()
        return report.seen(self.core), report.rewards, terminated, truncated, info

    def set_opponents(self, opponent: Pool) -> None:
        """Change a duel's `opponent` or pool, from each game's next episode on."""
        super().set_opponents(opponent)
        self._share_out()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, the attribute of this `name` that a single env would have.

        A method is called, with `args` and `kwargs`. `record` needs `records=True`.
        """
        if name in ("reset", "step", "close"):
            raise OptionError(f"call the batch's own {name}(), not call({name!r})")
        if name == "record" and not self.core.transcribing:
            raise OptionError("this batch keeps no records; make it with records=True")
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
        self._threads.close()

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
        actions, checked = np.ascontiguousarray(actions, np.int64), self._actions
        row = self._first_refused(
            core.states, core.episodes, actions, checked, len(options.moves), options.strict
        )
        if row != loops.NONE:
            options.checked_action(core.states[row], checked[row])
        return checked

    # ---- Stepping

    def _on_every_share(self, job: Callable[..., None], *arguments: Any) -> None:
        if self._in_parallel:
            self._threads.run(job, *arguments)
        else:
            job(self.core.rows, *arguments)

    def _share_out(self) -> None:
        """Only compiled opponents gain by threads. Any other is asked once for all the games."""
        compiled = all(isinstance(each.policy, CompiledPolicy) for each in self.core.opponents)
        self._in_parallel = self._has_threads and compiled and not self.core.transcribing

    def _advance(self, rows: np.ndarray, actions: np.ndarray, report: Report) -> None:
        self.core.move(rows, actions, report.points)
        self._look(rows, report)

    def _look(self, rows: np.ndarray, report: Report) -> None:
        self._report_rows(
            self.core.states,
            self.core.episodes,
            self.core.seats,
            self._options.lookup,
            rows,
            *report,
        )

    @cached_property
    def _reused(self) -> tuple[np.ndarray, np.ndarray, Info]:
        assert self._report
        return self._report.views(self.core)

    def _restart(self, actions: np.ndarray, report: Report) -> Info:
        """Deal again where an episode is over, and keep its last step in the info."""
        core, over = self.core, report.ends[0] | report.ends[1]
        if not len(rows := np.flatnonzero(over)):
            return report.info(core, endings=False)
        last = {"final_obs": report.last_seen(core, rows), "final_info": report.info(core, over)}
        unwanted = {"rewards": np.empty_like(report.rewards), "ends": np.empty_like(report.ends)}
        self._advance(rows, actions, report._replace(**unwanted))
        return report.info(core, endings=False) | paired(last, over)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reused"}


class DuelBatch(GameBatch):
    """Many games of `DuelEnv` at once. A policy moves in all that wait for it in one call.

    Args:
        game: The game's name.
        opponent: An agent as `evaluate` takes one, or a pool: a list of them, or of pairs of one
            and its weight, or a mapping to weights. One is drawn for each episode, and takes all
            the other seats.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameBatch`.
    """

    def __init__(
        self, game: str, opponent: Pool = "heuristic", players: int | None = None, **options: Any
    ) -> None:
        super().__init__(game, opponent=opponent, **usual_options(game, players, options))


class SelfPlayBatch(GameBatch):
    """Many games of `SelfPlayEnv` at once.

    Args:
        game: The game's name.
        players: How many seats, if the game has that rule. By default, as many as it usually has.
        **options: Those of `GameBatch`.
    """

    _SELF_PLAY = True

    def __init__(self, game: str, players: int | None = None, **options: Any) -> None:
        super().__init__(game, **usual_options(game, players, {"version": 1, **options}))
