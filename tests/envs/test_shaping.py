import copy

import gymnasium as gym
import numpy as np
import pytest

from faceup import FaceupError
from faceup.envs.thirteen import LAST_SET, OTHERS, lookup_index, other
from faceup.games import from_position

from .helpers import DUEL, PATIENCE, QUICKY, SELF_PLAY, SOLO, legal_action

CASES = [(env_id, {}) for env_id in (SOLO, DUEL, PATIENCE, QUICKY)] + [
    (SOLO, {"potential": "points"}),
    (DUEL, {"potential": "points"}),
    (PATIENCE, {"potential": "points"}),
    (DUEL, {"players": 3, "decks": 2}),
]


def rewards(env_id, seed, **options):
    env, chance, found = gym.make(env_id, **options), np.random.default_rng(seed), []
    info, over = env.reset(seed=seed)[1], False
    while not over:
        _, reward, over, _, info = env.step(legal_action(info["action_mask"], chance))
        found.append(info.get("rewards", reward))
    return np.array(found)


@pytest.mark.parametrize(("env_id", "options"), [*CASES, (SELF_PLAY, {"players": 3})], ids=str)
def test_the_weight_scales_shaping_that_cancels_over_an_episode(env_id, options):
    rules, largest = {key: options[key] for key in options if key != "potential"}, 0
    for seed in range(8):
        won = rewards(env_id, seed, reward="win", **rules)
        none, one, half = (
            rewards(env_id, seed, shaping_weight=weight, **options) - won for weight in (0, 1, 0.5)
        )
        assert not none.any()
        assert half == pytest.approx(one / 2, abs=1e-12)
        assert one.sum(axis=0) == pytest.approx(0, abs=1e-12)
        largest = max(largest, one.max())
    assert largest > 0.001


def test_the_last_set_cancels_under_a_discount_too():
    shaping = rewards(DUEL, 0, gamma=0.9) - rewards(DUEL, 0, reward="win")
    assert shaping @ 0.9 ** np.arange(len(shaping)) == pytest.approx(0, abs=1e-12)
    assert shaping.any()


@pytest.mark.parametrize(
    ("table", "set_made", "movers"),
    [
        ("10 3", False, True),
        ("10 3", True, False),
        ("10 3 9 4", False, False),
        ("10 3 9 4 8 5", False, True),
        ("10 3 8 5 5", False, True),  # 10+3 would leave 8+5, but 5+5+3 leaves nothing
    ],
)
def test_the_last_set_goes_to_whoever_can_force_it(table, set_made, movers):
    ranks = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
    discards = [*ranks * 4, "*", "*"]
    for card in table.split():
        discards.remove(card)
    position = {"players": 2, "turn": 12, "set_made": set_made, "table": table.split()}
    state = from_position(position | {"discards": discards}).state
    entry = int(OTHERS["last_set"]()[lookup_index(state)])
    mine, theirs = (other(state, (state["seat"] + n) % 2, 1, entry) for n in (0, 1))
    assert mine == -theirs == (LAST_SET if movers else -LAST_SET)


def test_a_copy_shapes_alike_and_does_not_carry_the_lookup():
    env = gym.make(DUEL)
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    twin = copy.deepcopy(env)
    assert twin.step(action)[1] == env.step(action)[1] != 0
    assert twin.core.options.lookup is env.core.options.lookup


@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        *((SOLO, {"shaping_weight": w}, "shaping_weight") for w in (-1, np.nan, np.inf, "1", True)),
        (DUEL, {"potential": "last set"}, "did you mean 'last_set'"),
        (PATIENCE, {"potential": "last_set"}, "expected one of points"),
    ],
)
def test_bad_shaping_is_refused(env_id, options, message):
    with pytest.raises(FaceupError, match=message):
        gym.make(env_id, **options)


def test_a_weight_for_another_reward_gets_a_warning(caplog):
    gym.make(SOLO, reward="win", shaping_weight=np.float32(2))
    assert "shaping_weight does nothing with the reward 'win'" in caplog.text


@pytest.mark.parametrize(
    ("env_id", "rules", "potential", "weight"),
    [
        (SOLO, {}, "last_set", 1),
        (SOLO, {"decks": 2}, "points", 1),
        (DUEL, {}, "last_set", 1),
        (PATIENCE, {}, "progress", 1),
        ("faceup/Quicky-v1", {}, "progress", 1),
    ],
)
def test_the_defaults_are_those_of_the_manual(env_id, rules, potential, weight):
    env = gym.make(env_id, **rules).unwrapped
    assert (env.potential, env.shaping_weight) == (potential, weight)
