"""SB3's `MovePolicy`, and saving what reads features."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

from faceup.agents import load_opponent
from faceup.agents.opponent_file import read_opponent_file
from faceup.arena import evaluate
from faceup.envs import features
from faceup.envs.sb3 import MovePolicy, make_vec_env
from faceup.errors import FaceupError
from faceup.games import GameArray, new_game
from faceup.training import save_opponent
from tests.envs.helpers import DUEL, PATIENCE, SOLO
from tests.training.test_save_opponent import assert_plays_alike, stock

VS_EXPERT = "faceup/ThirteenVsExpert-v1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.safetensors"


def opinionated(env, **policy):
    model = MaskablePPO(MovePolicy, env, n_steps=64, n_epochs=1, seed=0, policy_kwargs=policy)
    nn.init.normal_(model.policy.network.layers[-1].weight, std=0.3)
    return model


def test_it_learns_in_a_few_thousand_steps():
    env = make_vec_env(VS_EXPERT, 32, move_features=True)
    model = MaskablePPO(MovePolicy, env, 2e-3, n_steps=32, batch_size=256, n_epochs=3, seed=0)
    before = evaluate(VS_EXPERT, model).normalized_score
    assert before.high < 0.4 < evaluate(VS_EXPERT, model.learn(30_000)).normalized_score.low


@pytest.mark.parametrize(
    ("env_id", "game", "options"),
    [
        (DUEL, "13", {}),
        (DUEL, "13", {"players": [2, 3], "table_size": [12, 20], "winner": "points"}),
        (PATIENCE, "patience", {"hard": True}),
    ],
    ids=str,
)
def test_its_file_makes_its_moves(env_id, game, options, path):
    env = gym.make(env_id, move_features=True, illegal="raise", **options)
    model = opinionated(env, net_arch=[20, 10]).learn(64)
    save_opponent(model, path, game)
    assert_plays_alike(model, env, path)
    assert read_opponent_file(path).architecture == {
        "kind": "afterstate-policy",
        "hidden": [20, 10],
    }


def test_its_file_gives_no_chances_of_winning_since_it_has_learnt_none(path):
    save_opponent(opinionated(gym.make(SOLO, move_features=True)), path, "13")
    with pytest.raises(FaceupError, match="does not value moves"):
        load_opponent(path).advise(new_game("13"))


def test_it_is_saved_and_loaded_by_sb3_and_joins_a_league(tmp_path):
    model = opinionated(make_vec_env(DUEL, 2, move_features=True))
    model.save(tmp_path / "model.zip")
    loaded = MaskablePPO.load(tmp_path / "model.zip")
    assert evaluate("13", loaded, model, games=40).win_rate.value == 0.5
    assert evaluate("13", loaded, model, games=40, deterministic=False).win_rate.value != 0.5
    model.env.env_method("set_opponents", [loaded, "greedy"])
    assert model.learn(64).num_timesteps == 128


def test_javascript_and_onnx_play_its_file_as_python_does(cli, path, tmp_path, monkeypatch):
    from tests.agents.helpers import positions_of
    from tests.javascript.node import call

    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 2)
    save_opponent(opinionated(gym.make(DUEL, move_features=True)), path, "13")
    assert cli("export", path, "--js", tmp_path / "ai")[0] == 0
    assert cli("export", path, "--onnx", tmp_path / "mine.onnx")[0] == 0
    games = [game for seed in range(3) for game in positions_of("13", seed, players=2)]
    calls = [["load", tmp_path / "ai" / "opponent.safetensors"]]
    calls += [["choose", game.position()] for game in games]
    moves = list(map(load_opponent(path).choose, games))
    assert call(calls, tmp_path / "ai" / "index.js")[1:] == moves
    assert list(map(load_opponent(tmp_path / "mine.onnx").choose, games)) == moves


def test_what_it_cannot_read_is_refused(path):
    with_features = gym.make(DUEL, move_features=True)
    for attempt, message in [
        (lambda: MaskablePPO(MovePolicy, gym.make(DUEL)), "move_features=True"),
        (lambda: opinionated(with_features, activation_fn=nn.Tanh), "has ReLU"),
        (lambda: opinionated(with_features, net_arch={"pi": [8]}), "list of widths"),
        (lambda: evaluate("13", opinionated(with_features), decks=2), "move_features=1"),
        (
            lambda: save_opponent(MaskablePPO("MultiInputPolicy", with_features), path, "13"),
            "use Mo",
        ),
    ]:
        with pytest.raises(FaceupError, match=message):
            attempt()


def test_a_model_that_reads_the_rules_is_saved_for_one_set_of_them(path):
    model = stock(gym.make(DUEL, table_size=[12, 20]))
    for parameter in model.policy.parameters():
        nn.init.normal_(parameter, std=0.3)
    with pytest.raises(FaceupError, match="give one value of table_size"):
        save_opponent(model, path, "13")
    save_opponent(model, path, "13", table_size=20)
    assert_plays_alike(model, gym.make(DUEL, table_size=[20]), path)


def value_network(games, outputs, *more, between=nn.ReLU):
    inputs = features(games, thermometer=True).shape[1]
    return nn.Sequential(nn.Linear(inputs, 16), between(), nn.Linear(16, outputs), *more)


@pytest.mark.parametrize(
    ("name", "rules", "outputs"),
    [("13", {"players": 2}, 1), ("13", {"players": 3}, 3), ("patience", {}, 1)],
)
def test_a_users_value_network_keeps_its_values(name, rules, outputs, path):
    games = GameArray.new(name, 8, seed=0, **rules)
    save_opponent(network := value_network(games, outputs), path, name, **rules)
    logits = network(torch.from_numpy(features(games, thermometer=True))).detach()
    chances = (logits.sigmoid() if outputs == 1 else logits.softmax(1)).numpy()
    if games.scores.shape[1] > outputs:
        chances = np.hstack([chances, 1 - chances])
    assert load_opponent(path).values(games) == pytest.approx(chances, abs=1e-5)


def test_a_value_network_that_a_file_would_change_is_refused(path):
    games = GameArray.new("13", 1, players=3)
    for network, message in [
        (value_network(games, 1), "each of the 3 seats"),
        (value_network(games, 3, between=nn.Tanh), "ReLU"),
        (value_network(games, 3, nn.Sigmoid()), "logits as they are"),
    ]:
        with pytest.raises(FaceupError, match=message):
            save_opponent(network, path, "13", players=3)
