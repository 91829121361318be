from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

from faceup.envs.sb3 import BatchVecEnv, make_vec_env
from faceup.errors import OptionError

from .helpers import DUEL, PATIENCE, SELF_PLAY, SOLO, assert_same, assert_share_nothing, each_id


def dummy(env_id, count, **options):
    return DummyVecEnv([partial(gym.make, env_id, **options)] * count)


@each_id
def test_the_adapter_is_a_dummy_vec_env_step_for_step(env_id):
    envs = make_vec_env(env_id, 4, max_episode_steps=30), dummy(env_id, 4, max_episode_steps=30)
    for env in envs:
        env.seed(3)
    assert_same(*(env.reset() for env in envs))
    truncated = False
    for _ in range(130):
        assert_same(*(get_action_masks(env) for env in envs))
        actions = get_action_masks(envs[0]).argmax(1)
        ours, theirs = (env.step(actions) for env in envs)
        for info in ours[3]:
            assert bool(info.pop("episode", None)) == ("terminal_observation" in info)
        assert_same(ours, theirs)
        assert_same(*(env.reset_infos for env in envs))
        truncated |= any(info["TimeLimit.truncated"] for info in ours[3])
    assert truncated


def test_a_limit_of_the_game_is_no_truncation():
    env = make_vec_env(PATIENCE, 2, seed=0, limit=1)
    env.reset()
    _, rewards, dones, infos = env.step(get_action_masks(env).argmax(1))
    assert (rewards.dtype, dones.tolist()) == (np.float32, [True, True])
    assert env.batch.ending_names[infos[0]["ending"]] == "time"
    assert not infos[0]["TimeLimit.truncated"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_masks_pass_through_every_wrapper():
    def monitored():
        return Monitor(gym.make(DUEL, max_episode_steps=99))

    single = monitored()
    expected = [single.reset(seed=seed)[1]["action_mask"] for seed in (0, 1)]
    assert np.array_equal(get_action_masks(single), expected[1])
    for env in (
        DummyVecEnv([monitored] * 2),
        SubprocVecEnv([monitored] * 2, "fork"),
        VecMonitor(dummy(DUEL, 2)),
        VecMonitor(make_vec_env(DUEL, 2)),
    ):
        env.seed(0)
        env.reset()
        assert np.array_equal(get_action_masks(env), expected)
        env.close()


def test_successive_results_share_no_memory():
    env = make_vec_env(PATIENCE, 2, seed=0, limit=2)
    env.reset()
    assert_share_nothing([env.step(get_action_masks(env).argmax(1)) for _ in range(4)])


def test_each_game_can_have_its_own_options():
    envs = make_vec_env(SOLO, 3), dummy(SOLO, 3)
    for env in envs:
        env.seed(0)
        env.set_options([{"deal": 8}, {}, {"deal": 9}])
    assert_same(*(env.reset() for env in envs))
    assert_same(*(env.env_method("action_masks", indices=[2]) for env in envs))


def test_only_a_same_step_batch_is_adapted():
    with pytest.raises(OptionError, match="SameStep"):
        BatchVecEnv(gym.make_vec(SOLO, 2))


def test_self_play_is_refused_since_sb3_would_see_no_loss():
    with pytest.raises(OptionError, match="ThirteenDuel-v1"):
        make_vec_env(SELF_PLAY, 2)
