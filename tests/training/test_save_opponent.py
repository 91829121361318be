import subprocess
import sys
from dataclasses import replace

import gymnasium as gym
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from faceup import FaceupError
from faceup.agents import load_opponent
from faceup.agents.opponent_file import read_opponent_file
from faceup.envs.sb3 import make_vec_env
from faceup.errors import OpponentError
from faceup.training import save_opponent

DUEL = "faceup/ThirteenDuel-v1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.safetensors"


def stock(env, **policy):
    return MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0, policy_kwargs=policy)


def assert_plays_alike(model, env, path):
    opponent, (observation, _) = load_opponent(path), env.reset(seed=0)
    for _ in range(40):
        action, _ = model.predict(observation, deterministic=True, action_masks=env.action_masks())
        assert opponent.choose(env.game.sample(0)) == env.action_names[action]
        observation, _, terminated, _, _ = env.step(action)
        if terminated:
            observation, _ = env.reset()


@pytest.mark.parametrize(
    ("env_id", "game", "options"),
    [
        (DUEL, "13", {"players": 3, "decks": 2}),
        ("faceup/Thirteen-v1", "thirteen", {"memory": False}),
        ("faceup/Quicky-v1", "quicky", {"hard": True}),
    ],
)
def test_stock_maskable_ppo_trains_and_becomes_an_opponent(env_id, game, options, path):
    model = stock(gym.make(env_id, illegal="raise", **options)).learn(64)
    save_opponent(model, path, game)
    assert_plays_alike(model, gym.make(env_id, **options), path)


@pytest.mark.parametrize(
    ("activation", "net_arch"),
    [
        (nn.ReLU, [70, 3, 129]),
        (nn.Tanh, []),
        (nn.LeakyReLU, {"pi": [20], "vf": [5, 5]}),
        *((activation, [32, 32]) for activation in (nn.ELU, nn.Sigmoid, nn.SiLU, nn.GELU)),
    ],
)
def test_any_shape_and_the_usual_activations(activation, net_arch, path):
    model = stock(gym.make(DUEL), activation_fn=activation, net_arch=net_arch)
    for parameter in model.policy.parameters():
        nn.init.normal_(parameter, std=0.3)
    save_opponent(model, path, "13")
    assert_plays_alike(model, gym.make(DUEL), path)


def test_a_loaded_model_is_told_its_rules_and_its_file_needs_no_torch(path, tmp_path):
    stock(make_vec_env(DUEL, 2, decks=2)).save(tmp_path / "model.zip")
    with pytest.raises(OpponentError, match="save_opponent"):
        load_opponent(tmp_path / "model.zip")
    save_opponent(MaskablePPO.load(tmp_path / "model.zip"), path, "13", decks=2)
    with pytest.raises(OpponentError, match="decks 2, not 1"):
        gym.make(DUEL, opponent=path)
    code = f"""if True:
        import sys, faceup, gymnasium
        gymnasium.make({DUEL!r}, opponent=sys.argv[1], decks=2, seat=1).reset()
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code, path], check=True)


def test_what_a_file_could_not_play_faithfully_is_refused(path):
    broken = stock(gym.make(DUEL))
    broken.policy.action_net.bias.data.fill_(torch.nan)
    for model, game, rules, message in [
        ("model.zip", "13", {}, "expected a torch module"),
        (stock(gym.make(DUEL)), "quicky", {}, "plays thirteen"),
        (stock(gym.make(DUEL)), "13", {"memory": False}, "memory=True"),
        (stock(gym.make("CartPole-v1")), "13", {}, "spaces"),
        (stock(gym.make(DUEL), activation_fn=lambda: nn.LeakyReLU(0.3)), "13", {}, "activation"),
        (stock(gym.make(DUEL), net_arch=[2] * 20), "13", {}, "16 layers"),
        (stock(VecNormalize(make_vec_env(DUEL, 2))), "13", {}, "norm_obs"),
        (broken, "13", {}, "not finite"),
    ]:
        with pytest.raises(FaceupError, match=message):
            save_opponent(model, path, game, **rules)
    assert not path.exists()


@pytest.mark.parametrize(
    "change", [{"activation": "mish"}, {"activation": []}, {"memory": False}, {"memory": 1}]
)
def test_a_file_whose_architecture_does_not_fit_is_refused(change, path):
    save_opponent(stock(gym.make(DUEL)), path, "13")
    file = read_opponent_file(path)
    replace(file, architecture=file.architecture | change).write(path)
    with pytest.raises(OpponentError, match="damaged"):
        load_opponent(path)


@pytest.mark.parametrize("loaded_with_env", [False, True])
def test_a_model_loaded_without_its_normalizer_is_refused(path, tmp_path, loaded_with_env):
    stock(VecNormalize(make_vec_env(DUEL, 2))).learn(64).save(tmp_path / "model.zip")
    env = make_vec_env(DUEL, 2) if loaded_with_env else None
    with pytest.raises(OpponentError, match="normalized"):
        save_opponent(MaskablePPO.load(tmp_path / "model.zip", env), path, "13")
    assert not path.exists()


def test_normalized_rewards_and_wrappers_that_change_nothing_are_no_obstacle(path, tmp_path):
    model = stock(VecNormalize(make_vec_env(DUEL, 2), norm_obs=False)).learn(64)
    model.save(tmp_path / "model.zip")
    flattened = stock(gym.wrappers.FlattenObservation(gym.make(DUEL)))
    for each in (model, MaskablePPO.load(tmp_path / "model.zip"), flattened):
        save_opponent(each, path, "13")
        assert_plays_alike(each, gym.make(DUEL), path)


def test_wrappers_that_change_observations_are_refused(path, tmp_path):
    stock(gym.wrappers.NormalizeObservation(gym.make(DUEL))).save(tmp_path / "model.zip")
    halved = gym.wrappers.TransformObservation(gym.make(DUEL), lambda seen: seen / 2, None)
    for model in (MaskablePPO.load(tmp_path / "model.zip"), stock(halved)):
        with pytest.raises(OpponentError, match="observations"):
            save_opponent(model, path, "13")


def test_a_file_that_plays_unlike_its_model_does_not_replace_a_good_one(home):
    model = stock(gym.make(DUEL))
    save_opponent(model, "~/mine.safetensors", "13")
    good = (home / "mine.safetensors").read_bytes()
    model.policy.action_net.register_forward_hook(lambda _, __, logits: -logits)
    with pytest.raises(OpponentError, match="differ from the model"):
        save_opponent(model, "~/mine.safetensors", "13")
    assert [file.read_bytes() for file in home.iterdir()] == [good]


def test_a_model_of_plain_ppo_is_checked_too(path):
    save_opponent(PPO("MlpPolicy", gym.make(DUEL), seed=0), path, "13")
    assert read_opponent_file(path).training["by"] == "PPO"
