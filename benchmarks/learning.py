"""How fast the learners are."""

import itertools
import math
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.measure import Contender, Effort, pinned, print_table, race
from benchmarks.stepping import DUEL, PATIENCE, SOLO
from faceup.agents import load_opponent
from faceup.arena.executor import executor_for
from faceup.training import Settings, ppo, settings_for
from faceup.training.run import prepared

STRENGTH = 0.7
GIVE_UP = 120  # seconds

PPO_GAMES: dict[str, tuple[str, str, dict[str, int]]] = {
    "duel": (DUEL, "thirteen", {"players": 2}),
    "solo 13": (SOLO, "thirteen", {"players": 1}),
    "patience": (PATIENCE, "patience", {}),
}


def ppo_speed(effort: Effort) -> None:
    """Our PPO beside MaskablePPO on a `DummyVecEnv`, with the same observation and layers."""
    rows = []
    with pinned(1), executor_for(1) as executor, tempfile.TemporaryDirectory() as folder:
        for label, (env_id, game, rules) in PPO_GAMES.items():
            overrides = {"algo": "ppo", "threads": 1, "rules": rules}
            overrides |= {"ppo.move_features": False, "ppo.skip_forced": False}
            settings = settings_for(game, None, overrides)
            learner = ppo.Learner(settings, executor)
            learner.start()
            sb3_model = _matching_sb3_model(learner, env_id, Path(folder))
            steps = learner.options.envs * learner.options.rollout
            runs = (
                partial(learner.learn, 0),
                partial(sb3_model.learn, steps, reset_num_timesteps=False),
            )
            ours, sb3 = race([Contender(label, 0, steps, run) for run in runs], effort.rounds)
            rows.append([label, f"{ours:,.0f}", f"{sb3:,.0f}", f"{ours / sb3:.2f}"])
    print_table(["Game", "Steps a second, ours", "SB3", "Ratio"], rows)


class _Trunk(BaseFeaturesExtractor):
    """How SB3 shares layers between the actor and the critic."""

    def __init__(self, space: gymnasium.spaces.Box, hidden: list[int]) -> None:
        super().__init__(space, hidden[-1])
        pairs = itertools.pairwise([space.shape[0], *hidden])
        layers = [(torch.nn.Linear(*pair), torch.nn.ReLU()) for pair in pairs]
        self.layers = torch.nn.Sequential(*itertools.chain(*layers))

    def forward(self, observations: torch.Tensor) -> Any:
        return self.layers(observations)


def _matching_sb3_model(learner: ppo.Learner, env_id: str, folder: Path) -> MaskablePPO:
    options, pool = learner.options, {}
    if learner.games[0].players > 1:
        learner.opponent().write(earlier := folder / "self.safetensors")
        names: list[Any] = [*options.opponents, *[earlier] * options.selves]
        pool = {"opponent": [load_opponent(name) for name in names]}
    model = MaskablePPO(
        "MlpPolicy",
        DummyVecEnv([partial(gymnasium.make, env_id, **pool)] * options.envs),  # type: ignore[arg-type]
        policy_kwargs={
            "features_extractor_class": _Trunk,
            "features_extractor_kwargs": {"hidden": options.hidden},
            "net_arch": [],
        },
        device=learner.device,
        n_steps=options.rollout,
        batch_size=options.batch,
        n_epochs=options.epochs,
    )
    model.set_logger(Logger(None, []))
    return model


def time_to_strength(effort: Effort) -> None:
    """Seconds until the default learner wins 70% of 4,000 games against the heuristic, by seed.

    It runs on two cores, with a warm cache. The clock stops while it is measured.
    """
    costs: dict[int | str, tuple[float, ...]] = {}
    with pinned(2):
        for seed in range(effort.rounds):
            settings = settings_for("thirteen", None, {"seed": seed, "check_games": 4000})
            costs[seed] = _cost_of_strength(settings)
    costs["median"] = tuple(np.median(list(costs.values()), axis=0))
    rows = [
        [seed, f"{wall:.1f}", f"{cpu:.1f}", f"{steps:,.0f}"]
        for seed, (wall, cpu, steps) in costs.items()
    ]
    print_table(["Seed", "Seconds", "Seconds of CPU", "Steps"], rows)


def _cost_of_strength(settings: Settings) -> tuple[float, float, float]:
    """The seconds, seconds of CPU and steps until a run first wins `STRENGTH` of its games."""
    spent, steps, budget = np.zeros(2), 0, 60 * (settings.minutes or 1)
    with prepared(settings) as (learner, _):
        learner.start()  # compiles, if need be
    began = _clocks()
    with prepared(settings) as (learner, checker):
        learner.start()
        while spent[0] < GIVE_UP:
            for _ in range(10):
                steps += learner.learn(spent[0] / budget)[0]
            spent += _clocks() - began
            if checker.check(learner.opponent().built, 0, 0).win_rate >= STRENGTH:
                break
            began = _clocks()
        else:
            spent[:] = math.inf
    return spent[0], spent[1], steps


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])
