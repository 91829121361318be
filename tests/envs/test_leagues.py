import copy
import pickle
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import SubprocVecEnv

from faceup.agents import BatchAgent
from faceup.envs.sb3 import make_vec_env
from faceup.errors import FaceupError, OpponentError, OptionError

DUEL = "faceup/ThirteenDuel-v1"


class Counting:
    """Takes its first legal move, and counts them."""

    def __init__(self):
        self.moves = 0
        self.in_batches = BatchAgent(self._act)

    def _act(self, observations, masks):
        self.moves += len(masks)
        return masks.argmax(1)

    def choose(self, game):
        assert game.record()
        self.moves += 1
        return game.legal_moves()[0]


@pytest.mark.parametrize(
    "pool",
    [
        {"random": 1, "greedy": 0, "heuristic": 3},
        [("random", 0.5), ["greedy", 0], ("heuristic", np.float32(1.5))],
        ["random", ("greedy", 0), ("heuristic", 3)],
    ],
)
def test_a_pool_is_drawn_by_its_weights(pool):
    _, info = gym.make_vec(DUEL, 4000, opponent=pool).reset(seed=0)
    assert np.bincount(info["opponent"])[1] == 0
    assert np.bincount(info["opponent"]) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.025)


@pytest.mark.parametrize(
    "pool",
    [[], {}, {"random": 0}, {"random": -1}, {"random": np.nan}, [("random", "greedy")], "nobody"],
)
def test_a_bad_pool_is_refused_and_changes_nothing(pool):
    env = gym.make(DUEL, opponent=(kept := Counting()), seat=1)
    with pytest.raises(OpponentError):
        env.set_opponents(pool)
    env.reset(seed=0)
    assert kept.moves


@pytest.mark.parametrize("in_batches", [True, False])
def test_a_new_pool_begins_with_each_games_next_episode(in_batches):
    old, new = Counting(), Counting()
    batch = gym.make_vec(DUEL, 16, opponent=old.in_batches, threads=2)
    _, info = batch.reset(seed=0)
    for _ in range(3):  # however often it changes
        batch.set_opponents([("random", 0), (new.in_batches if in_batches else new, 1)])
    dealt_again, ended = np.zeros(16, bool), np.zeros(16, bool)
    while not dealt_again.all():
        dealt_again |= ended
        _, _, ended, _, info = batch.step(info["action_mask"].argmax(1))
        assert (info["opponent"] == dealt_again).all()
        assert dealt_again.any() or not new.moves
    before = old.moves, new.moves
    for _ in range(20):
        info = batch.step(info["action_mask"].argmax(1))[4]
    assert 16 < old.moves == before[0]
    assert new.moves > before[1]
    assert len(batch.core.opponents) == 3


def test_a_single_env_finishes_its_game_with_the_old_opponent():
    old, new = Counting(), Counting()
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(DUEL, opponent=old, seat=1))
    info, over = env.reset(seed=0)[1], False
    env.unwrapped.set_opponents(new)
    moves = old.moves
    while not over:
        _, _, over, _, info = env.step(info["action_mask"].argmax())
    assert (old.moves > moves, new.moves) == (True, 0)
    env.reset()
    assert new.moves


POOL = [("random", 0), (BatchAgent(lambda observations, masks: masks.argmax(1)), 1)]


def test_a_pool_with_a_lambda_reaches_subprocesses():
    make = partial(gym.make, f"faceup:{DUEL}")
    ours, theirs = (
        gym.vector.AsyncVectorEnv([make], context="spawn"),
        SubprocVecEnv([make], "spawn"),
    )
    try:
        ours.call("set_opponents", POOL)
        theirs.env_method("set_opponents", POOL)
        assert ours.reset(seed=0)[1]["opponent"].tolist() == [1]
        theirs.reset()
        assert theirs.reset_infos[0]["opponent"] == 1
    finally:
        ours.close()
        theirs.close()


def test_the_sb3_adapter_applies_a_pool_or_refuses_it():
    env = make_vec_env(DUEL, 4, seed=0)
    for change in partial(env.env_method, "set_opponents"), partial(env.set_attr, "opponent"):
        env.env_method("set_opponents", "random")
        with pytest.raises(OptionError, match="leave out `indices`"):
            change(POOL, indices=[0])
        change(POOL)
        env.reset()
        assert [info["opponent"] for info in env.reset_infos] == [1] * 4


@pytest.mark.parametrize("name", ["reward", "gamma", "decks", "seat", "rules", "render_mode"])
def test_an_attribute_that_would_be_ignored_is_refused(name):
    for env in make_vec_env(DUEL, 2), gym.make_vec(DUEL, 2), gym.make_vec(DUEL, 2, "sync"):
        with pytest.raises(OptionError, match=f"{name} can't change"):
            env.set_attr(name, 1)


def test_the_sb3_adapter_resets_only_the_games_asked_for():
    env = make_vec_env(DUEL, 3, seed=0, records=True)
    env.reset()
    before = env.env_method("record")
    [(seen, info)] = env.env_method("reset", indices=[-2], seed=9)
    assert [one == other for one, other in zip(before, env.env_method("record"), strict=True)] == [
        1,
        0,
        1,
    ]
    assert (seen == gym.make(DUEL).reset(seed=9)[0]).all()
    assert (info["action_mask"] == env.env_method("action_masks", indices=1)[0]).all()
    for wrong in 3, [0, 7], 0.5:
        with pytest.raises(FaceupError, match="an index"):
            env.get_attr("rules", wrong)
    with pytest.raises(OptionError, match="copy=False"):
        make_vec_env(DUEL, 2, copy=False)


@pytest.mark.parametrize("options", [{}, {"mask_in_observation": True}])
def test_sb3_logs_the_return_and_the_win_rate(tmp_path, options):
    env = make_vec_env(DUEL, 8, seed=0, reward="win", **options)
    model = MaskablePPO("MultiInputPolicy" if options else "MlpPolicy", env, n_steps=64, n_epochs=1)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(512)
    logged = np.genfromtxt(tmp_path / "progress.csv", delimiter=",", names=True)
    assert 0 < logged["rolloutsuccess_rate"] < 1
    assert logged["rolloutep_rew_mean"] == pytest.approx(2 * logged["rolloutsuccess_rate"] - 1)


def seen_against(env):
    return env.reset(seed=0)[0].tolist()


@pytest.mark.parametrize("form", [dict.items, lambda pool: zip(pool, pool.values(), strict=True)])
def test_a_pool_may_be_any_list_of_pairs_and_its_env_still_copies(form):
    pool = {"random": 1, "greedy": 3}
    batch = gym.make_vec(DUEL, 32, opponent=form(pool))
    wanted = seen_against(gym.make_vec(DUEL, 32, opponent=pool))
    assert seen_against(batch) == seen_against(copy.deepcopy(batch)) == wanted
    assert seen_against(gym.make_vec(batch.spec)) == wanted


def test_a_pool_holds_a_model_as_it_was_and_copies_after_it_has_trained():
    model = MaskablePPO("MlpPolicy", make_vec_env(DUEL, 8), 0.1, n_steps=8, n_epochs=2, seed=0)
    model.learn(64)
    batch = gym.make_vec(DUEL, 32, opponent=[model], seat=1)
    single = gym.make(DUEL, opponent=model, seat=1)
    before = seen_against(batch), seen_against(single)
    model.learn(64)
    for duplicate in lambda env: env, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env)):
        assert (seen_against(duplicate(batch)), seen_against(duplicate(single))) == before
    batch.set_opponents(model)
    assert seen_against(batch) != before[0]
