"""Values as Python users give them, and what may reach compiled code."""

import gymnasium as gym
import numpy as np
import pytest
import torch

from faceup.agents import load_opponent
from faceup.agents.onnx_export import onnx_inputs
from faceup.agents.patience.solver import solve
from faceup.agents.shipped import shipped_file
from faceup.arena import evaluate, self_play_stats, tournament
from faceup.errors import FaceupError
from faceup.games import blank_state, game_at, new_game
from faceup.games.patience.elevens import Elevens
from faceup.games.thirteen.game import Thirteen
from tests.games.test_search import positions


@pytest.mark.parametrize("kind", [float, np.int8, np.float32, np.array, torch.tensor])
def test_any_whole_number_will_do(kind):
    def use(two):
        batch = gym.make_vec("faceup/ThirteenDuel-v1", two, decks=two, players=two, threads=two)
        single = gym.make("faceup/ThirteenDuel-v1", players=3, seat=two)
        return (
            new_game("13", seed=two, decks=two).sample(two).record(),
            batch.reset(seed=two)[0].tolist(),
            single.reset(seed=two, options={"deal": two})[0].tolist(),
            evaluate("13", "random", games=two, seed=two, players=two).mean_score,
            self_play_stats("random", decks=[two], players=[two], games=two)[0].as_dict(),
        )

    assert use(kind(2)) == use(2)


def test_any_collection_of_agents_will_do():
    names = ["random", "greedy"]
    for agents in tuple(names), np.array(names), iter(names), dict.fromkeys(names).keys():
        assert len(tournament("13", agents, games=2).agents) == 2


@pytest.mark.parametrize(
    "agent", ["random", "heuristic", "expert", "mcts:5", "champion", "level:3"]
)
def test_a_policy_checks_its_arguments_before_any_kernel_sees_them(agent):
    *_, over = games = positions("thirteen", {"players": 3})
    policy, seed = load_opponent(agent).policy(games[0]), np.zeros(1, int)
    wrong = [
        (np.concatenate([games[0].states] * 3), seed),
        (games[0].states, seed * 0.5),
        (over.states, seed),
        (np.zeros(1, over.states.dtype), seed),
        (np.zeros(1), seed),
        *[(new_game("patience").states, seed)] * (agent != "random"),
    ]
    for states, seeds in wrong:
        with pytest.raises(FaceupError):
            policy.act(states, seeds)


@pytest.mark.parametrize("agent", ["expert", "champion"])
@pytest.mark.parametrize("name", ["thirteen", "quicky"])
def test_so_does_its_advice(agent, name):
    policy, other = (
        load_opponent(agent).policy(new_game(name)),
        {"thirteen": "quicky"}.get(name, "13"),
    )
    for game in new_game(other), positions(name, {})[-1], game_at(blank_state(name)):
        with pytest.raises(FaceupError):
            policy.advise(game, 0)


def test_so_does_every_other_public_call():
    drawn, undealt = new_game("patience").afterstate("draw"), game_at(blank_state("patience"))
    for call in (
        lambda: solve(drawn),
        lambda: solve(undealt),
        lambda: Elevens(new_game("13")),
        lambda: Elevens(undealt),
        lambda: Thirteen(drawn.state),
        lambda: game_at(drawn.states),
        lambda: game_at(np.zeros(1)[0]),
        lambda: game_at("13"),
        lambda: onnx_inputs(shipped_file("patience-standard"), drawn),
        lambda: undealt.play("draw"),
    ):
        with pytest.raises(FaceupError):
            call()
