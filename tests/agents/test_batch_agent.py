import copy
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from faceup.agents import BatchAgent
from faceup.agents.loader import as_agent
from faceup.arena import evaluate, tournament
from faceup.envs import observe
from faceup.envs.sb3 import make_vec_env
from faceup.errors import OpponentError
from faceup.games import new_game
from tests.agents.helpers import positions_of

DUEL = "faceup/ThirteenDuel-v1"
first = BatchAgent(lambda observations, masks: masks.argmax(1))


class First:
    def choose(self, game):
        return game.legal_moves()[0]


def counting(sizes):
    return BatchAgent(lambda _, masks: sizes.append(len(masks)) or torch.tensor(masks.argmax(1)))


def test_the_arena_calls_it_for_many_games_at_once_and_gets_the_same_games():
    ours = evaluate("13", counting(sizes := []), games=400)
    assert ours.mean_score == evaluate("13", First(), games=400).mean_score
    assert max(sizes) == 200
    assert len(sizes) < 200 < sum(sizes) / 20


def test_a_batch_of_duels_calls_it_once_for_all_that_wait():
    gym.make_vec(DUEL, 64, opponent=counting(sizes := []), seat=1, threads=2).reset(seed=0)
    assert sizes[0] == 64
    assert sizes == sorted(sizes, reverse=True)
    assert len(sizes) < 8


@pytest.mark.parametrize("memory", [True, False])
def test_it_is_shown_what_observe_gives(memory):
    shown, game = [], new_game("patience", seed=0)
    agent = BatchAgent(lambda *arrays: shown.extend(arrays) or [arrays[1].argmax()], memory=memory)
    assert agent.choose(game) == game.legal_moves()[0]
    assert all(np.array_equal(*pair) for pair in zip(shown, observe([game], memory), strict=True))


def test_it_travels_to_workers_as_an_object_and_by_name(cli):
    named = "tests.agents.test_batch_agent:first"
    standings = tournament("13", {"a": first, "b": named, "c": First()}, games=16, workers=2)
    assert {entry.win_rate.value for entry in standings.agents} == {0.5}
    assert (
        json.loads(cli("evaluate", "13", named, "--games", 8, "--workers", 1, "--json")[1])["agent"]
        == named
    )
    game = new_game("13", seed=0)
    for twin in pickle.loads(pickle.dumps(first)), copy.deepcopy(first):
        assert twin.choose(game) == game.legal_moves()[0]


def test_its_use_of_numpys_generator_repeats():
    agent = BatchAgent(lambda _, masks: (masks * (1 + np.random.rand(*masks.shape))).argmax(1))
    assert evaluate("13", agent, games=40).mean_score == evaluate("13", agent, games=40).mean_score


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda _, masks: masks.argmin(1), r"BatchAgent chose \d+, but .* deal with seed"),
        (lambda _, masks: masks * 1.0, "each game needs one whole number"),
        (lambda _, masks: masks.argmax(1)[:1], "fails only in a batch"),
        (lambda _: 0, "raised TypeError"),
    ],
)
def test_its_faults_are_named(function, message):
    with pytest.raises(OpponentError, match=message):
        evaluate("13", BatchAgent(function), games=8)


def test_its_answer_may_be_anything_that_numpy_reads():
    class LikeTensorFlows:
        def __init__(self, values):
            self.cpu, self.numpy = lambda: self, lambda: values

        def __array__(self, dtype=None, copy=None):
            return self.numpy()

    agent = BatchAgent(lambda observations, masks: LikeTensorFlows(masks.argmax(1)))
    game = new_game("13", seed=0)
    assert agent.choose(game) == game.legal_moves()[0]


def test_a_bare_network_is_told_to_be_a_batch_agent():
    with pytest.raises(OpponentError, match="wrap a network in BatchAgent"):
        evaluate("13", torch.nn.Linear(208, 110))


@pytest.mark.parametrize("options", [{}, {"memory": False}, {"mask_in_observation": True}])
def test_a_maskable_model_moves_as_it_predicts(options):
    kind = "MultiInputPolicy" if "mask_in_observation" in options else "MlpPolicy"
    model, env = (
        MaskablePPO(kind, make_vec_env(DUEL, 2, **options), seed=0),
        gym.make(DUEL, **options),
    )
    agent, (seen, _) = as_agent(model), env.reset(seed=0)
    for _ in range(12):
        action, _ = model.predict(seen, deterministic=True, action_masks=env.action_masks())
        assert agent.choose(env.game) == env.action_names[action]
        seen, _, over, _, _ = env.step(action)
        seen = env.reset()[0] if over else seen
    assert (
        evaluate("13", model, games=8).mean_score
        == evaluate("13", model.policy, games=8).mean_score
    )


@pytest.mark.parametrize("learner", [PPO, DQN, QRDQN])
def test_a_model_that_knows_no_masks_is_kept_to_legal_moves(learner):
    small = {} if learner is PPO else {"buffer_size": 10}
    result = evaluate("13", learner("MlpPolicy", gym.make(DUEL), seed=0, **small), games=8)
    assert result.agent == learner.__name__


def test_a_models_normalizer_is_applied_and_its_loss_is_noticed(tmp_path):
    normalizer = VecNormalize(make_vec_env(DUEL, 2, seed=0))
    model = MaskablePPO("MlpPolicy", normalizer, n_steps=32, n_epochs=1, seed=0).learn(64)
    for game in positions_of("thirteen", 1, players=2):
        seen, mask = observe(game)
        action, _ = model.predict(
            normalizer.normalize_obs(seen), deterministic=True, action_masks=mask
        )
        assert as_agent(model).choose(game) == game.MOVES[action]
    model.save(tmp_path / "model.zip")
    with pytest.raises(OpponentError, match="normalized"):
        evaluate("13", MaskablePPO.load(tmp_path / "model.zip"))
    with pytest.raises(OpponentError, match="not those of quicky"):
        evaluate("quicky", model)
