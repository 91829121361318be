"""Other libraries play whole episodes. An illegal action raises, so each must heed the mask."""

import gymnasium as gym
import numpy as np
import pytest
import torch

from faceup.envs import thirteen_v1
from faceup.registration import IDS

DUEL = "faceup/ThirteenDuel-v1"
each_id = pytest.mark.parametrize("env_id", IDS)


@each_id
def test_torchrl_takes_an_id(env_id):
    from torchrl.envs import ActionMask, GymEnv, TransformedEnv

    env = GymEnv(
        env_id, mask_in_observation=True, illegal="raise", categorical_action_encoding=True
    )
    env = TransformedEnv(env, ActionMask())
    env.set_seed(0)
    steps = env.rollout(600, break_when_any_done=False)
    assert steps["next", "terminated"].sum() >= 2
    assert steps["action_mask"].gather(1, steps["action"][:, None]).all()


@each_id
def test_torchrl_reads_the_mask_from_the_info(env_id):
    from torchrl.envs import ActionMask, GymEnv, TransformedEnv, default_info_dict_reader

    env = GymEnv(env_id, categorical_action_encoding=True)
    env.set_info_dict_reader(default_info_dict_reader(["action_mask", "points"]))
    steps = TransformedEnv(env, ActionMask()).rollout(5000)
    assert steps["next", "terminated"][-1]
    assert steps["action_mask"].gather(1, steps["action"][:, None]).all()
    assert GymEnv(env_id).rollout(5000)["next", "terminated"][-1]  # unmasked, it forfeits


def test_torchrl_takes_a_batch():
    from torchrl.envs import ActionMask, GymWrapper, TransformedEnv

    batch = gym.make_vec(DUEL, 4, autoreset_mode="SameStep")  # the mask is read from the info
    env = TransformedEnv(GymWrapper(batch, categorical_action_encoding=True), ActionMask())
    steps = env.rollout(100, break_when_any_done=False)
    assert steps["next", "terminated"].sum() >= 8
    assert not steps["next", "illegal"].any()  # only its probe, before any mask, may be illegal


@pytest.mark.parametrize("players", [2, 3])
def test_torchrl_takes_the_pettingzoo_env(players):
    from torchrl.envs import PettingZooWrapper

    table = thirteen_v1.env(players=players, illegal="raise", reward="win")
    env = PettingZooWrapper(table, use_mask=True, seed=0)
    for _ in range(3):
        steps = env.rollout(1000)
        assert steps["next", "done"][-1]
        assert max(steps["next", group, "reward"].sum() for group in env.group_map) == 1


def test_tianshou_collects_with_its_own_keys():
    from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.env import DummyVectorEnv
    from tianshou.utils.net.common import Net

    def make():
        return gym.make(DUEL, mask_in_observation=("obs", "mask"), illegal="raise")

    network = Net(state_shape=208, action_shape=110, hidden_sizes=[16])
    policy = DiscreteQLearningPolicy(
        model=network, action_space=make().action_space, eps_inference=0.5
    )
    buffer = VectorReplayBuffer(2000, 2)
    collector = Collector(policy, DummyVectorEnv([make] * 2), buffer, exploration_noise=True)
    stats = collector.collect(n_episode=6, reset_before_collect=True)
    assert set(np.round(stats.returns, 5)) <= {-1, 1}
    assert buffer.info.is_success.sum() == (stats.returns > 0).sum()


def test_tianshou_takes_the_pettingzoo_env():
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as Random
    from tianshou.data import Collector
    from tianshou.env import DummyVectorEnv, PettingZooEnv

    def make():
        return PettingZooEnv(thirteen_v1.env(illegal="raise", reward="win"))

    env = make()
    agents = MultiAgentOffPolicyAlgorithm(algorithms=[Random(env.action_space)] * 2, env=env)
    stats = Collector(agents, DummyVectorEnv([make] * 2)).collect(
        n_episode=4, reset_before_collect=True
    )
    assert np.sort(stats.returns).tolist() == [[-1, 1]] * 4


@each_id
@pytest.mark.parametrize("limit", [None, 5])
def test_minari_records_episodes_with_their_infos(env_id, limit, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    made = gym.make(env_id, illegal="raise", max_episode_steps=limit)
    env = minari.DataCollector(made, record_infos=True)
    for _ in range(3):
        info, over = env.reset()[1], False  # with Minari's own 64-bit seeds
        while not over:
            *_, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
            over = terminated or truncated
    with pytest.warns(UserWarning, match="recommend|is set to None"):
        env.create_dataset("faceup/random-v0")
    dataset = minari.load_dataset("faceup/random-v0")
    assert dataset.total_episodes == 3
    for episode in dataset:
        masks = episode.infos["action_mask"]
        assert masks[np.arange(len(episode)), episode.actions].all()
        assert (episode.infos["ending"][-1] > 0) == episode.terminations[-1]
    assert dataset.recover_environment().unwrapped.rules == made.unwrapped.rules


@each_id
@pytest.mark.parametrize("batched", [False, True])
def test_gymnasiums_numpy_to_torch(env_id, batched):
    options = {"illegal": "raise", "mask_in_observation": True}
    if batched:
        env = gym.wrappers.vector.NumpyToTorch(gym.make_vec(env_id, 3, **options))
    else:
        env = gym.wrappers.NumpyToTorch(gym.make(env_id, **options))
    (seen, _), ended = env.reset(seed=0), False
    while not ended:
        action = (seen["action_mask"] * (1 + torch.rand(seen["action_mask"].shape))).argmax(-1)
        seen, _, terminated, _, info = env.step(action)
        ended = torch.as_tensor(terminated).any()
    assert isinstance(info["points"], torch.Tensor)
    assert torch.as_tensor(info["ending"]).max() > 0


def test_rl_zoo_trains_maskable_ppo(tmp_path, monkeypatch):
    import rl_zoo3
    from rl_zoo3.train import train
    from sb3_contrib import MaskablePPO

    monkeypatch.setitem(rl_zoo3.ALGOS, "maskable_ppo", MaskablePPO)  # the Zoo lists no such learner
    (tmp_path / "zoo.yml").write_text(
        f"{DUEL}:\n  n_timesteps: 512\n  policy: MlpPolicy\n  n_envs: 2\n  n_steps: 128\n"
        "  env_kwargs: {illegal: raise}\n"
    )
    flags = f"--algo maskable_ppo --env {DUEL} --gym-packages faceup --eval-freq -1 --seed 0"
    files = ["--conf-file", str(tmp_path / "zoo.yml"), "--log-folder", str(tmp_path)]
    monkeypatch.setattr("sys.argv", ["train", *flags.split(), *files])
    train()
    model = MaskablePPO.load(next(tmp_path.rglob("*.zip")))
    assert len(model.ep_success_buffer) > 5


@each_id
@pytest.mark.parametrize("count", [1, 4])
def test_skrl_takes_an_env_or_a_batch(env_id, count):
    from skrl.envs.wrappers.torch import wrap_env

    ours = gym.make_vec(env_id, count) if count > 1 else gym.make(env_id).unwrapped
    env = wrap_env(ours)
    observations, info = env.reset()
    for _ in range(5):
        masks = torch.tensor(info["action_mask"]).reshape(count, -1)
        observations, _, _, _, info = env.step(masks.argmax(1, keepdim=True))
        assert not np.any(info["illegal"])
    assert observations.shape == (count, *env.observation_space.shape)
