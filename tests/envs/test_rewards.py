import itertools

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.envs.core.episodes import potential
from faceup.games import new_game, replay_file
from faceup.games.kernels import result

from .helpers import DUEL, PATIENCE, QUICKY, SOLO, each_variant, episode, played


def rewards(steps):
    return np.array([step.reward for step in steps])


@each_variant
def test_score_rewards_sum_to_the_documented_score(env_id, options):
    env = gym.make(env_id, reward="score", **options)
    for seed in range(10):
        steps = list(episode(env, seed))
        assert rewards(steps).cumsum().tolist() == [step.info["score"] for step in steps]
        assert rewards(steps).sum() == env.game.scores[steps[-1].info["seat"]]


@each_variant
@pytest.mark.parametrize("gamma", [1, 0.9])
def test_shaping_cancels_over_an_episode(env_id, options, gamma):
    exact = {"potential": "points"} if env_id in (PATIENCE, QUICKY) and gamma < 1 else {}
    shaped = gym.make(env_id, gamma=gamma, **options, **exact)
    plain = gym.make(env_id, reward="win", **options)
    largest = 0
    for seed in range(10):
        results = rewards(episode(plain, seed))
        shaping = rewards(episode(shaped, seed)) - results
        assert not results[:-1].any()
        assert shaping @ gamma ** np.arange(len(shaping)) == pytest.approx(0, abs=1e-12)
        largest = max(largest, shaping.max())
    assert largest > 0.001


@pytest.mark.parametrize(("env_id", "loss"), [(SOLO, 0), (DUEL, -1)])
def test_13_pays_for_the_win_alone(env_id, loss):
    env, choose = gym.make(env_id, reward="win"), load_opponent("heuristic").choose
    ends = [list(episode(env, seed, choose))[-1] for seed in range(40)]
    assert {(end.info["won"], end.reward) for end in ends} == {(True, 1), (False, loss)}


@pytest.mark.parametrize("reward", ["shaped", "win", "score"])
def test_only_the_score_reward_prefers_the_stall(reward, records):
    def total(name):
        env, moves = gym.make(PATIENCE, reward=reward), iter(replay_file(records / name).history)
        return rewards(episode(env, 0, lambda _: next(moves).name, {"deal": records / name})).sum()

    won, stalled = total("patience-sample.txt"), total("patience-stalled.txt")
    assert (won, stalled) == (37, 51) if reward == "score" else won > stalled


def test_any_patience_win_beats_any_other_ending_and_fewer_marks_beat_more():
    state = new_game("patience", seed=0).state
    marks = [*range(241), 1_000_000]
    worth = np.empty((2, 41, len(marks)))
    for won, up, place in itertools.product(*map(range, worth.shape)):
        state["winner"], state["up"], state["marks"] = won - 1, (1 << up) - 1, marks[place]
        worth[won, up, place] = result(state, 0)
    assert worth[1].min() > worth[0].max()
    assert (np.diff(worth) < 0).all()
    state["scores"][0] = 62  # a discounted learner must not prefer lingering at the best stall
    assert potential(state, 0) < worth[1].min()


def test_quicky_is_played_for_its_score():
    for seed in range(10):
        _, steps = played(QUICKY, seed)
        assert rewards(steps).sum() == pytest.approx((steps[-1].info["score"] + 1) / 40)


@pytest.mark.parametrize("env_id", [SOLO, DUEL])
def test_the_expert_reaches_the_reward_threshold_and_the_heuristic_does_not(env_id):
    def mean_return(name):
        batch, agent = gym.make_vec(env_id, 600), load_opponent(name)
        batch.reset(seed=0)
        returns, playing = np.zeros(600), np.ones(600, bool)
        while playing.any():
            actions = np.zeros(600, int)
            actions[playing] = agent.act(batch.games[playing])
            _, rewards, terminated, _, _ = batch.step(actions)
            returns += rewards * playing
            playing &= ~terminated
        return returns.mean()

    assert mean_return("heuristic") < gym.spec(env_id).reward_threshold < mean_return("expert")
