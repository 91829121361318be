"""For Stable-Baselines3: the native batch as a `VecEnv`, and a policy that reads move features."""

import time
from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn
from torch import Tensor
from torch.distributions import Categorical

from faceup.agents.view import row_of
from faceup.envs.core.base import Info
from faceup.envs.core.batch import GameBatch
from faceup.envs.move_network import NEVER, Critic, MoveNetwork, Seen, even_scales
from faceup.errors import OptionError
from faceup.values import brief, plain, whole_number

_TRUNCATED = "TimeLimit.truncated"


class MovePolicy(MaskableMultiInputActorCriticPolicy):
    """For `MaskablePPO(MovePolicy, env)`: one small network scores every move from its features.

    So what it learns of one move holds for all. It reads only the features, and never leaves the
    observation's mask. `save_opponent` saves it as an opponent file.

    Args:
        observation_space: That of an env with `move_features=True`.
        action_space: That env's.
        lr_schedule: The learning rate's, which `MaskablePPO` gives.
        net_arch: The widths of the hidden layers, with ReLU. The critic has the same to itself.
        **options: Those of SB3's policies that choose the optimizer.
    """

    def __init__(
        self,
        observation_space: gymnasium.spaces.Dict,
        action_space: "gymnasium.spaces.Discrete[np.int64]",  # generic from Gymnasium 1.2.2
        lr_schedule: Any,
        net_arch: Sequence[int] = (64, 64),
        **options: Any,
    ) -> None:
        if not {"action_mask", "move_features"} <= set(getattr(observation_space, "spaces", ())):
            raise OptionError("MovePolicy needs an env with move_features=True, and the usual keys")
        if not isinstance(widths := plain(net_arch), list):
            raise OptionError(f"net_arch must be a list of widths, not {brief(net_arch)}")
        if options.setdefault("activation_fn", torch.nn.ReLU) is not torch.nn.ReLU:
            raise OptionError("MovePolicy has ReLU between its layers; leave activation_fn out")
        super().__init__(observation_space, action_space, lr_schedule, widths, **options)

    def _build(self, lr_schedule: Any) -> None:
        spaces: Any = self.observation_space
        levels, hidden = spaces["features"].high, cast(list[int], self.net_arch)
        # SB3 passes ten times over a few games. With smaller inputs it learns less of their luck.
        scales = 0.4 * even_scales(levels)
        self.network = MoveNetwork(levels, scales, hidden, Critic(levels, hidden))
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _odds_and_values(self, obs: Any, action_masks: Any) -> tuple[Categorical, Tensor]:
        logits, values = self.network(Seen.of(obs))
        if action_masks is not None:  # a wrapper may have narrowed the observation's
            allowed = torch.as_tensor(action_masks, device=logits.device).reshape(logits.shape)
            logits = logits.masked_fill(allowed == 0, NEVER)
        return Categorical(logits=logits, validate_args=False), values[:, None]

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each of `obs`: an action in `action_masks`, the value, and the log of its chance.

        The action is drawn, unless `deterministic`.
        """
        odds, values = self._odds_and_values(obs, action_masks)
        actions = odds.mode if deterministic else odds.sample()
        return actions, values, odds.log_prob(actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """The values of `obs`, the log chances of `actions` in `action_masks`, and the entropy."""
        odds, values = self._odds_and_values(obs, action_masks)
        return values, odds.log_prob(actions), odds.entropy()

    def get_distribution(
        self, obs: Any, action_masks: np.ndarray | None = None
    ) -> MaskableDistribution:
        """The chance of each action in `obs`, within `action_masks`."""
        odds, _ = self._odds_and_values(obs, action_masks)
        return self.action_dist.proba_distribution(action_logits=odds.logits)

    def predict_values(self, obs: Any) -> Tensor:
        """The critic's value of each of `obs`."""
        values: Tensor = self.network.critic(obs["features"])
        return values[:, None]


def make_vec_env(env_id: str, n_envs: int, seed: int | None = None, **options: Any) -> VecEnv:
    """The native batch of an id, for Stable-Baselines3.

    Args:
        env_id: Any of faceup's but that of self-play.
        n_envs: How many games.
        seed: That of the first game. The others count up from it.
        **options: Those of `gymnasium.make_vec`.
    """
    batch = gymnasium.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
    env = BatchVecEnv(batch)
    if seed is not None:
        env.seed(whole_number("seed", seed, 0))
    return env


class BatchVecEnv(VecEnv):
    """A native batch as a `VecEnv`. Its games share one set of attributes and one pool.

    An episode's last info has `episode`, so SB3 logs returns beside the win rate.

    Args:
        batch: One with `autoreset_mode="SameStep"`.
    """

    def __init__(self, batch: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(batch, GameBatch) or batch.autoreset_mode is not AutoresetMode.SAME_STEP:
            raise OptionError("expected a native faceup batch with autoreset_mode='SameStep'")
        if not batch.copy:
            raise OptionError("SB3 keeps each observation past the next step; leave out copy=False")
        if batch.core.seats.size:
            raise OptionError(
                "SB3 would never see a loss in self-play, since it comes on another seat's move; "
                "use faceup/ThirteenDuel-v1, and add the model to its pool with `set_opponents`"
            )
        self.batch = batch
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)
        self.metadata["render_fps"] = batch.metadata["render_fps"]
        self._returns, self._lengths = np.zeros(batch.num_envs), np.zeros(batch.num_envs, int)
        self._made = time.time()

    def reset(self) -> Any:
        alike = all(options == self._options[0] for options in self._options)
        every = list(range(self.num_envs))
        observations = self._reset(every, self._seeds, self._options[0] if alike else None)
        for row, options in enumerate([] if alike else self._options):
            if options:
                observations = self._reset([row], self._seeds, options)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.batch.step(self._actions)
        infos, done = _split(info, None, **{_TRUNCATED: False}), terminated | truncated
        self._returns += rewards
        self._lengths += 1
        if rows := np.flatnonzero(done).tolist():
            final, seconds = info["final_info"], round(time.time() - self._made, 6)
            for row, last in zip(rows, _split(final, rows), strict=True):
                self.reset_infos[row], infos[row] = infos[row], last
                del self.reset_infos[row][_TRUNCATED]
                last["terminal_observation"] = info["final_obs"][row]
                last[_TRUNCATED] = not terminated[row]
                total, length = float(self._returns[row]), int(self._lengths[row])
                last["episode"] = {"r": total, "l": length, "t": seconds}
            self._returns[rows] = self._lengths[rows] = 0
        return observations, rewards.astype(np.float32), done, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name == "action_masks" and indices is None:
            return self.batch.action_masks()  # one array, which SB3 stacks quickly
        rows = self._rows(indices)
        if method_name == "reset":
            seen = self._reset(rows, [kwargs.pop("seed", None)] * self.num_envs, *args, **kwargs)
            return [(row_of(seen, row), self.reset_infos[row]) for row in rows]
        if method_name not in ("action_masks", "record", "render"):
            self._require_every(rows, method_name)
        answers = self.batch.call(method_name, *args, **kwargs)
        return [answers[row] for row in rows]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows, method = self._rows(indices), getattr(self.batch, attr_name, None)
        values = [method] * self.num_envs if callable(method) else self.batch.get_attr(attr_name)
        return [values[row] for row in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_every(self._rows(indices), attr_name)
        self.batch.set_wrapper_attr(attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._rows(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.batch.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self.batch.close()

    def _reset(self, rows: list[int], seeds: Any, options: Info | None = None) -> Any:
        options = (options or {}) | {"reset_mask": np.isin(np.arange(self.num_envs), rows)}
        observations, info = self.batch.reset(seed=seeds, options=options)
        for row, each in zip(rows, _split(info, rows), strict=True):
            self.reset_infos[row] = each
        self._returns[rows] = self._lengths[rows] = 0
        return observations

    def _rows(self, indices: VecEnvIndices) -> list[int]:
        count = self.num_envs
        given = range(count) if indices is None else np.atleast_1d(plain(indices)).tolist()
        return [whole_number("an index", row, -count, count - 1) % count for row in given]

    def _require_every(self, rows: list[int], name: str) -> None:
        if len(set(rows)) < self.num_envs:
            raise OptionError(f"the games of a batch share {name}; leave out `indices`")


def _split(info: Info, rows: list[int] | None = None, **more: Any) -> list[Info]:
    """A batch's info as SB3 wants it: a dictionary for each game."""
    keys = [key for key in info if not key.startswith(("_", "final_"))]
    arrays = (info[key] if rows is None else info[key][rows] for key in keys)
    columns = [array.tolist() if array.ndim == 1 else array for array in arrays]
    return [dict(zip(keys, values, strict=True), **more) for values in zip(*columns, strict=True)]
