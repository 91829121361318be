"""What a single env and a batch both offer."""

from typing import Any

from faceup.envs.core.env_core import EnvCore
from faceup.envs.core.options import NAMES
from faceup.envs.core.pool import Pool
from faceup.envs.core.screen import Screen
from faceup.errors import OptionError

Info = dict[str, Any]


class EnvBase:
    def _take(self, core: EnvCore, render_mode: str | None) -> None:
        self.core, options = core, core.options
        self.render_mode, self._screen = render_mode, Screen(render_mode)
        self.game_name, self.rules = options.game, dict(options.rules)
        self.observation_slices, self.action_names = options.slices, options.moves
        self.potential, self.shaping_weight = options.potential, options.shaping_weight
        self.ending_names, self.point_names = options.endings, options.points

    def set_opponents(self, opponent: Pool) -> None:
        """Change a duel's `opponent` or pool, from each game's next episode on."""
        self.core.set_opponents(opponent)
        if hasattr(self, "opponent"):  # from `set_attr`
            self.opponent = opponent

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Set an attribute for a vector env's `set_attr`, and say whether that was done.

        Args:
            name: `opponent` calls `set_opponents`. Any other option is refused.
            value: The new value.
            force: Whether to make an attribute that does not exist yet.
        """
        if name == "opponent":
            self.set_opponents(value)
        elif name in (*NAMES, *self.rules, *_FIXED):
            raise OptionError(f"{name} can't change; give it when you make the env")
        elif not (force or hasattr(self, name)):
            return False
        setattr(self, name, value)
        return True


_FIXED = (
    *("rules", "game_name", "observation_space", "action_space", "observation_slices"),
    *("action_names", "num_envs", "autoreset_mode", "max_episode_steps", "threads", "copy"),
)
