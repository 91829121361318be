from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pytest

from faceup.registration import IDS

SOLO, DUEL, PATIENCE, QUICKY, SELF_PLAY = IDS

VARIANTS = {
    "solo": (SOLO, {}),
    "solo-4-decks": (SOLO, {"decks": 4, "face_points": "card", "pair_limit": 0}),
    "duel": (DUEL, {}),
    "four-seats": (DUEL, {"players": 4, "decks": 2, "opponent": ["random", "greedy"]}),
    "patience": (PATIENCE, {"limit": 60}),
    "hard-elevens": (PATIENCE, {"hard": True, "shuffle": "elevens", "limit": 40}),
    "quicky": (QUICKY, {"memory": False}),
    "choices": (PATIENCE, {"skip_forced": True, "limit": 60}),
    "drawn-rules": (
        DUEL,
        {"players": [2, 3], "winner": ["last", "points"], "skip_forced": True, "memory": "recent"},
    ),
}

each_id = pytest.mark.parametrize("env_id", [SOLO, DUEL, PATIENCE, QUICKY])
every_id = pytest.mark.parametrize("env_id", IDS)
each_variant = pytest.mark.parametrize(("env_id", "options"), VARIANTS.values(), ids=VARIANTS)


class Step(NamedTuple):
    observation: np.ndarray
    reward: float
    terminated: bool
    truncated: bool
    info: dict


def legal_action(mask, chance):
    """One for a mask, or for each row of masks."""
    return (mask * (1 + chance.random(mask.shape))).argmax(axis=-1)


def illegal_action(mask):
    return int(np.argmin(mask))


def episode(env, seed, choose=None, options=None):
    """Yield the steps of one episode, of random moves unless `choose` names them."""
    chance = np.random.default_rng(seed)
    _, info = env.reset(seed=seed, options=options)
    while not info["ending"]:
        if choose:
            action = env.action_names.index(choose(env.game))
        else:
            action = legal_action(info["action_mask"], chance)
        yield (step := Step(*env.step(action)))
        info = step.info


def played(env_id, seed, choose=None, **options):
    env = gym.make(env_id, **options)
    return env, list(episode(env, seed, choose))


def assert_same(ours, theirs):
    """Equal in structure, type and value."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.object_:
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        assert type(ours) is type(theirs)
        assert getattr(ours, "dtype", None) == getattr(theirs, "dtype", None)
        assert np.array_equal(ours, theirs)


def arrays_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list) or getattr(value, "dtype", None) == np.object_:
        return [array for item in value for array in arrays_in(item)]
    return [value] if isinstance(value, np.ndarray) else []


def assert_share_nothing(results):
    arrays = arrays_in(results)
    assert len(arrays) > len(results)
    for place, array in enumerate(arrays):
        assert not any(np.shares_memory(array, other) for other in arrays[:place])
