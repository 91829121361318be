"""The native batch as a Stable-Baselines3 `VecEnv`, since SB3 takes no Gymnasium vector env."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from faceup.envs.core.batch import GameBatch, Info
from faceup.errors import OptionError

_TRUNCATED = "TimeLimit.truncated"


def make_vec_env(env_id: str, n_envs: int, seed: int | None = None, **options: Any) -> VecEnv:
    """A `VecEnv` of any of our ids. `options` are those of `gymnasium.make_vec`."""
    batch = gymnasium.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
    env = BatchVecEnv(batch)
    if seed is not None:
        env.seed(seed)
    return env


class BatchVecEnv(VecEnv):
    """Its games share one set of attributes, those of `batch`."""

    def __init__(self, batch: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(batch, GameBatch) or batch.autoreset_mode is not AutoresetMode.SAME_STEP:
            raise OptionError("expected a native faceup batch with autoreset_mode='SameStep'")
        self.batch = batch
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)
        self.metadata["render_fps"] = batch.metadata["render_fps"]

    def reset(self) -> np.ndarray:
        alike = all(options == self._options[0] for options in self._options)
        observations, info = self.batch.reset(
            seed=self._seeds, options=self._options[0] if alike else None
        )
        self.reset_infos = _split(info)
        for row, options in enumerate([] if alike else self._options):
            if options:
                options = options | {"reset_mask": np.arange(self.num_envs) == row}
                observations, info = self.batch.reset(seed=self._seeds, options=options)
                self.reset_infos[row] = _split(info, [row])[0]
        for each in self.reset_infos:
            del each[_TRUNCATED]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.batch.step(self._actions)
        infos, done = _split(info), terminated | truncated
        if rows := np.flatnonzero(done).tolist():
            final = info["final_info"]
            for row, last in zip(rows, _split(final, rows), strict=True):
                self.reset_infos[row], infos[row] = infos[row], last
                del self.reset_infos[row][_TRUNCATED]
                last["terminal_observation"] = info["final_obs"][row]
                if terminated[row]:
                    last["ending"], last["won"] = final["ending"][row], bool(final["won"][row])
                else:
                    last[_TRUNCATED] = True
        return observations, rewards.astype(np.float32), done, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call a method of the batch that answers for each game, such as `action_masks`."""
        answers = getattr(self.batch, method_name)(*args, **kwargs)
        if answers is None:
            answers = [None] * self.num_envs
        return answers if indices is None else [answers[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        value = getattr(self.batch, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise OptionError("the games of a batch share their attributes; leave out `indices`")
        setattr(self.batch, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.batch.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self.batch.close()


def _split(info: Info, rows: list[int] | None = None) -> list[Info]:
    """A batch's info as SB3 wants it: a dictionary for each game."""
    chosen = slice(None) if rows is None else rows
    numbers = (info[key][chosen].tolist() for key in ("score", "seat", "illegal"))
    return [
        {
            "action_mask": mask,
            "score": score,
            "seat": seat,
            "illegal": illegal,
            _TRUNCATED: False,
        }
        for mask, score, seat, illegal in zip(info["action_mask"][chosen], *numbers, strict=True)
    ]
