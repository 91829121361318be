"""Our envs as contenders. A game is played once on random legal moves, and then replayed."""

from typing import Any

import gymnasium
import numpy as np

import faceup  # noqa: F401
from benchmarks.measure import Contender


def random_legal(masks: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """An action for a mask, or for each row of masks."""
    actions: np.ndarray = (masks * (1 + chance.random(masks.shape, np.float32))).argmax(axis=-1)
    return actions


def single(name: str, env_id: str, steps: int) -> Contender:
    env, chance, actions = gymnasium.make(env_id), np.random.default_rng(0), []
    observation, info = env.reset(seed=0)
    for _ in range(steps):
        actions.append(int(random_legal(info["action_mask"], chance)))
        _, _, terminated, _, info = env.step(actions[-1])
        if terminated:
            _, info = env.reset()

    def run() -> None:
        env.reset(seed=0)
        for action in actions:
            observation, reward, terminated, truncated, info = env.step(action)  # noqa: RUF059
            if terminated:
                env.reset()

    return Contender(name, observation.size, steps, run)


def batch_actions(env_id: str, size: int, calls: int, **options: Any) -> list[np.ndarray]:
    env, chance, actions = gymnasium.make_vec(env_id, size, **options), np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(calls):
        actions.append(random_legal(info["action_mask"], chance))
        *_, info = env.step(actions[-1])
    return actions


def batch(name: str, env_id: str, actions: list[np.ndarray], **options: Any) -> Contender:
    """A call that only deals a game again takes its time, but does not count as a step."""
    env = gymnasium.make_vec(env_id, len(actions[0]), **options)
    observations, _ = env.reset(seed=0)
    endings = [int(env.step(each)[2].sum()) for each in actions]

    def run() -> np.ndarray:
        kept, _ = env.reset(seed=0)
        for each in actions:
            kept, rewards, terminated, truncated, info = env.step(each)  # noqa: RUF059
        return np.asarray(kept)

    steps = len(actions) * env.num_envs - sum(endings[:-1])
    return Contender(name, observations.shape[1], steps, run)


def random_batch(name: str, env_id: str, size: int, calls: int, **options: Any) -> Contender:
    return batch(name, env_id, batch_actions(env_id, size, calls, **options), **options)


def memory_limit(name: str, env_id: str, size: int, calls: int) -> Contender:
    """Only writing a batch's observations and masks, into new arrays as it must."""
    observations, info = gymnasium.make_vec(env_id, size).reset(seed=0)
    shapes = (size, observations[0].nbytes), info["action_mask"].shape

    def run() -> object:
        for _ in range(calls):
            kept = [np.full(shape, 1, np.uint8) for shape in shapes]
        return kept

    return Contender(name, observations.shape[1], size * calls, run)
