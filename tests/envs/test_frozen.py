"""Recorded games pin what each released env does. If one fails, the change needs a new version."""

import hashlib
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from faceup.envs import thirteen_v0
from faceup.registration import IDS

from .helpers import each_id

RECORDED = json.loads((Path(__file__).parent / "data" / "v0.json").read_text())


def digest(arrays):
    """Rounded, so that the last bit of a float may differ from one processor to the next."""
    numbers = np.concatenate([np.ravel(array) for array in arrays]).astype(np.float64)
    return hashlib.sha256(np.rint(numbers * 9973).astype("<i8").tobytes()).hexdigest()[:16]


def through_gymnasium(case):
    env = gym.make(case["env"], **case["options"])
    observation, info = env.reset(seed=case["seed"])
    shown, rewards = [observation, info["action_mask"]], []
    for action in case["actions"]:
        observation, reward, terminated, truncated, info = env.step(action)
        shown += [observation, info["action_mask"], [terminated, truncated, info["score"]]]
        rewards.append(reward)
    ending, record = info["ending"], env.record()
    shown.append(env.reset()[0])
    return {"record": record, "ending": ending, "shown": digest(shown), "paid": digest([rewards])}


def through_pettingzoo(case):
    env = thirteen_v0.env(**case["options"])
    env.reset(seed=case["seed"])
    shown, rewards, actions = [], [], iter(case["actions"])
    for _ in env.agent_iter():
        seen, reward, terminated, _, info = env.last()
        shown += [*seen.values(), [terminated, info["score"]]]
        rewards.append(reward)
        env.step(None if terminated else next(actions))
    ending, record = info["ending"], env.record()
    return {"record": record, "ending": ending, "shown": digest(shown), "paid": digest([rewards])}


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: f"{case['env']}-{case['seed']}")
def test_a_recorded_game_goes_as_it_did(case):
    play = through_gymnasium if case["env"] in IDS else through_pettingzoo
    assert play(case) == case["result"]


@each_id
def test_every_id_has_recorded_games_for_every_reward(env_id):
    options = [case["options"] for case in RECORDED if case["env"] == env_id]
    assert {each.get("reward", "shaped") for each in options} == {"shaped", "win", "score"}


@each_id
def test_the_manual_lists_the_slices(env_id):
    manual = (Path(__file__).parents[2] / "docs" / "environments.md").read_text()
    visible = gym.make(env_id, memory=False).observation_slices
    for name, at in gym.make(env_id).observation_slices.items():
        assert f"| `{name}`{'' if name in visible else ' ✱'} | {at.stop - at.start} |" in manual
