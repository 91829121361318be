"""What a single env and a batch have in common."""

import warnings
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import gymnasium

from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.episodes import FORFEIT_STREAK, ILLEGAL_PENALTY
from faceup.envs.core.options import NAMES, RENDER_MODES
from faceup.envs.core.pool import Pool
from faceup.errors import OptionError

if TYPE_CHECKING:
    from faceup.envs.render.screen import Screen

Info = dict[str, Any]
# Every env's class names one of these itself, since skrl looks only at a class's direct bases.
Env = gymnasium.Env[Any, Any]
VectorEnv = gymnasium.vector.VectorEnv[Any, Any, Any]

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}
_FIXED = (
    *("rules", "game_name", "observation_space", "action_space", "observation_slices"),
    *("action_names", "num_envs", "autoreset_mode", "max_episode_steps", "threads", "copy"),
)


def info_of(
    mask: Any,
    score: Any,
    seat: Any,
    illegal: Any,
    won: Any,
    success: Any,
    ending: Any,
    opponent: Any,
    points: Any,
) -> Info:
    """A step's info, from one game's values or from a batch's arrays."""
    return {
        "action_mask": mask,
        "score": score,
        "seat": seat,
        "illegal": illegal,
        "won": won,
        "is_success": success,
        "ending": ending,
        "opponent": opponent,
        "points": points,
    }


class EnvBase:
    _spec: Any = None
    _np_random_seed: int | None
    _NOT_COPIED: tuple[str, ...] = ()  # attributes that a copy works out again

    def _adopt_core(self, core: EnvCore) -> None:
        self.core, self._options, options = core, core.options, core.options
        self.game_name, self.rules = options.game, dict(options.rules)
        self.observation_slices, self.action_names = options.view.slices, options.moves
        self.potential, self.shaping_weight = options.potential, options.shaping_weight
        self.ending_names, self.point_names = options.endings, options.points
        self.render_mode, self._illegal_actions = options.render_mode, 0
        self._view, self.skip_forced = options.view, options.view.skip_forced

    @property
    def opponent(self) -> Pool:
        """A duel's opponent or pool. Setting it calls `set_opponents`."""
        pool: Pool = self._options.opponent
        return pool

    @opponent.setter
    def opponent(self, pool: Pool) -> None:
        self.set_opponents(pool)

    @property
    def spec(self) -> Any:
        """Gymnasium's record of how the env was made."""
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        if spec and "opponent" in spec.kwargs:  # what the caller gave may be used up, or not copy
            spec = replace(spec, kwargs=spec.kwargs | {"opponent": self.opponent})
        self._spec = spec

    def set_opponents(self, opponent: Pool) -> None:
        """Change a duel's `opponent` or pool, from each game's next episode on."""
        self.core.set_opponents(opponent)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Set an attribute for a vector env's `set_attr`, and say whether that was done.

        Args:
            name: `opponent` calls `set_opponents`. Any other option is refused.
            value: The new value.
            force: Whether to make an attribute that does not exist yet.
        """
        if name != "opponent" and name in (*NAMES, *self._options.spec.rules, *_FIXED):
            raise OptionError(f"{name} can't change; give it when you make the env")
        if not (force or hasattr(self, name)):
            return False
        setattr(self, name, value)
        return True

    def _seed_or_fresh(self, seed: Any) -> Any:
        """The first `reset` gets a seed, so that any run can be repeated from `np_random_seed`."""
        unseeded = seed is None and not self.core.started and self._np_random_seed is None
        return self.np_random_seed if unseeded else seed  # type: ignore[attr-defined]

    def _count_illegal(self, actions: int) -> None:
        before, self._illegal_actions = self._illegal_actions, self._illegal_actions + actions
        if before < FORFEIT_STREAK <= self._illegal_actions:
            warnings.warn(
                f"This env has been given {self._illegal_actions} illegal actions. Each changes "
                f"nothing and costs {ILLEGAL_PENALTY}, and {FORFEIT_STREAK} in a row forfeit the "
                "episode. Choose among those in info['action_mask'], or use MaskablePPO.",
                stacklevel=2,
            )

    @cached_property
    def _screen(self) -> "Screen":
        from faceup.envs.render.screen import Screen  # Pillow is slow to import

        return Screen(str(self.render_mode), METADATA["render_fps"])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._NOT_COPIED}
