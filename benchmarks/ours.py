"""Our envs as contenders. A game is played once on random legal moves, and then replayed."""

from typing import Any

import gymnasium
import numpy as np

from benchmarks.measure import Contender
from faceup.envs import observe
from faceup.games import GameArray


def random_legal(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An action for a mask, or for each row of masks: the legal one with the highest random key."""
    actions: np.ndarray = (masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=-1)
    return actions


def single(name: str, env_id: str, steps: int) -> Contender:
    """One env. Each result is unpacked, as a user's loop would, since that takes time too."""
    env, rng, actions = gymnasium.make(env_id), np.random.default_rng(0), []
    observation, info = env.reset(seed=0)
    for _ in range(steps):
        actions.append(int(random_legal(info["action_mask"], rng)))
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
    env, rng, actions = gymnasium.make_vec(env_id, size, **options), np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(calls):
        actions.append(random_legal(info["action_mask"], rng))
        *_, info = env.step(actions[-1])
    return actions


def batch(name: str, env_id: str, actions: list[np.ndarray], **options: Any) -> Contender:
    """A call that only deals a game again takes its time, but does not count as a step."""
    env = gymnasium.make_vec(env_id, len(actions[0]), **options)
    observations, _ = env.reset(seed=0)
    endings = [int(env.step(each)[2].sum()) for each in actions]

    def run() -> np.ndarray:
        latest, _ = env.reset(seed=0)
        for each in actions:
            latest, rewards, terminated, truncated, info = env.step(each)  # noqa: RUF059
        return np.asarray(latest)

    steps = len(actions) * env.num_envs - sum(endings[:-1])
    flat = observations["observation"] if isinstance(observations, dict) else observations
    return Contender(name, flat.shape[1], steps, run)


def random_batch(name: str, env_id: str, size: int, calls: int, **options: Any) -> Contender:
    return batch(name, env_id, batch_actions(env_id, size, calls, **options), **options)


def memory_limit(name: str, env_id: str, size: int, calls: int) -> Contender:
    """Only writing a batch's observations and masks, into new arrays as it must."""
    observations, info = gymnasium.make_vec(env_id, size).reset(seed=0)
    shapes = (size, observations[0].nbytes), info["action_mask"].shape

    def run() -> object:
        for _ in range(calls):
            latest = [np.full(shape, 1, np.uint8) for shape in shapes]
        return latest

    return Contender(name, observations.shape[1], size * calls, run)


def expanding(name: str, game: str, size: int, calls: int) -> Contender:
    """A search's step on a `GameArray`: gather some nodes, play a move in each, and observe."""
    nodes, rng = _some_nodes(game, size), np.random.default_rng(0)
    rows = [rng.integers(len(nodes), size=size) for _ in range(calls)]
    actions = [random_legal(observe(nodes[each])[1], rng) for each in rows]

    def run() -> object:
        for parents, moves in zip(rows, actions, strict=True):
            latest = observe(nodes[parents].play(moves))
        return latest

    return Contender(name, observe(nodes)[0].shape[1], size * calls, run)


def expanding_one_by_one(name: str, game: str, size: int) -> Contender:
    """The same with a `Game` for each node."""
    nodes = _some_nodes(game, size // 8)
    games, actions = list(nodes), random_legal(observe(nodes)[1], np.random.default_rng(0))

    def run() -> object:
        children = [game.copy() for game in games]
        for child, action in zip(children, actions, strict=True):
            child.play(action)
        return observe(children)

    return Contender(name, observe(nodes)[0].shape[1], len(games), run)


def _some_nodes(game: str, size: int) -> GameArray:
    """The unfinished positions of the first 16 moves of so many random games."""
    levels, rng = [GameArray.new(game, size, seed=0)], np.random.default_rng(0)
    for _ in range(15):
        after = levels[-1].play(random_legal(observe(levels[-1])[1], rng))
        levels.append(after[~after.over])
    return GameArray(levels)
