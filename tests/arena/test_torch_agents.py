"""Agents that sample from the global generators, and SB3 models that know their own rules."""

import random

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from faceup.agents import BatchAgent, Policy, PolicyAgent
from faceup.arena import dataset, evaluate, regret, self_play_stats, tournament
from faceup.envs import observe
from faceup.envs.sb3 import make_vec_env
from faceup.errors import OptionError
from faceup.games import game_at


def sample(_, masks):
    noise = torch.rand(masks.shape).numpy() + np.random.random(masks.shape) + random.random()
    return np.where(masks, noise % 1, -1).argmax(axis=1)


class Samples:
    def choose(self, game):
        return sample(*observe([game])).item()


class SamplingPolicy(Policy):
    def act(self, states, seeds):
        return sample(*observe([game_at(state) for state in states]))


AGENTS = {
    "choose": Samples(),
    "batch": BatchAgent(sample),
    "policy": PolicyAgent("policy", lambda _: SamplingPolicy()),
}


def in_an_env(agent):
    env = gym.make("faceup/ThirteenDuel-v1", opponent=agent)
    info, over = env.reset(seed=1)[1], False
    while not over:
        _, _, over, _, info = env.step(info["action_mask"].argmax())
    return env.unwrapped.game.record()


USES = {
    "evaluate": lambda agent: evaluate("13", agent, games=4).mean_score,
    "regret": lambda agent: regret("13", agent, positions=30).regret,
    "dataset": lambda agent: dataset("13", agent, games=2)["actions"].tolist(),
    "stats": lambda agent: self_play_stats(agent, decks=1, players=2, games=4)[0].moves,
    "env": in_an_env,
}


def next_draws(seed, meanwhile):
    random.seed(seed), np.random.seed(seed), torch.manual_seed(seed)
    return meanwhile(), (random.random(), np.random.random(), torch.rand(1).item())


@pytest.mark.parametrize(
    ("kind", "use"),
    [(kind, use) for kind in AGENTS for use in USES if (kind, use) != ("choose", "stats")],
)
def test_an_agent_that_samples_repeats_and_leaves_the_callers_generators_alone(kind, use):
    (first, draws), (second, _) = (next_draws(n, lambda: USES[use](AGENTS[kind])) for n in (1, 2))
    assert first == second
    assert draws == next_draws(1, lambda: None)[1]


def model_for(env_id, **rules):
    env = make_vec_env(f"faceup/{env_id}-v1", 1, **rules)
    return MaskablePPO("MlpPolicy", env, policy_kwargs={"net_arch": [4]}, device="cpu")


def test_a_model_plays_the_rules_of_its_env_unless_it_is_told_others():
    hard = model_for("Patience", hard=True, limit=30)
    assert evaluate("patience", hard, games=1).variant.rules["hard"]
    assert evaluate("patience", "greedy", hard, games=1).variant.rules["hard"]
    easy = evaluate("patience", hard, games=1, hard=False).variant.rules
    assert (easy["hard"], easy["limit"]) == (False, 30)

    two, three = (model_for("ThirteenDuel", decks=decks) for decks in (2, 3))
    assert tournament("13", ["random", two], games=2).variant.rules["decks"] == 2
    assert evaluate("13", two, games=2, decks=1).variant.rules["pair_limit"] == 2
    with pytest.raises(OptionError, match="give the rules"):
        evaluate("13", two, three)
    assert evaluate("13", two, three, games=2, decks=2).games == 2


def test_a_model_that_has_changed_does_not_join_its_old_games(tmp_path, monkeypatch):
    monkeypatch.setattr("faceup.arena.standings.Standings.html", lambda _: "")
    first, second = model_for("ThirteenDuel"), model_for("ThirteenDuel")
    for resume in False, True:
        tournament("13", ["random", first], games=2, out=tmp_path, resume=resume)
    with pytest.raises(OptionError, match="has changed"):
        tournament("13", ["random", second], games=2, out=tmp_path, resume=True)
