import copy
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest

from faceup import FaceupError
from faceup.envs.core.episodes import FORFEIT_STREAK, ILLEGAL_PENALTY
from faceup.errors import IllegalMoveError, OptionError, RecordError
from faceup.games import new_game, replay, replay_file

from .helpers import (
    DUEL,
    PATIENCE,
    QUICKY,
    SOLO,
    assert_same,
    assert_share_nothing,
    each_id,
    each_variant,
    episode,
    illegal_action,
    legal_action,
    played,
)


@each_variant
def test_the_legal_mask_is_what_step_accepts(env_id, options):
    env, chance = gym.make(env_id, mask="legal", **options), np.random.default_rng(0)
    _, info = env.reset(seed=0)
    for _ in range(1500):
        mask = info["action_mask"]
        assert mask.any()
        assert np.array_equal(mask, env.action_masks())
        action = chance.integers(len(mask)) if chance.random() < 0.6 else legal_action(mask, chance)
        observation, _, terminated, _, info = env.step(action)
        assert info["illegal"] == (not mask[action])
        assert observation in env.observation_space
        if terminated:
            _, info = env.reset()


@each_variant
def test_the_record_replays_to_what_the_env_reported(env_id, options):
    env = gym.make(env_id, mask="legal", **options)
    for seed in range(3):
        for number, step in enumerate(episode(env, seed)):
            if number % 20 == 0:
                legal = np.flatnonzero(step.info["action_mask"]).tolist()
                assert replay(env.record()).legal_actions() == legal
        game, info = replay(env.record()), step.info
        assert step.terminated
        assert (game.ending, game.scores[info["seat"]]) == (
            env.ending_names[info["ending"]],
            info["score"],
        )
        assert info["won"] is (game.winner == info["seat"])


@pytest.mark.parametrize("env_id", [SOLO, PATIENCE, QUICKY])
def test_a_seed_deals_the_game_that_new_game_does(env_id):
    env = gym.make(env_id)
    env.reset(seed=np.int64(7))
    assert env.record() == new_game(env.game_name, seed=7).record()


@each_variant
def test_a_seed_decides_every_later_deal(env_id, options):
    env = gym.make(env_id, **options)

    def deals(seed):
        return [env.reset(seed=None if later else seed)[0].tobytes() for later in range(4)]

    assert deals(1) == deals(1) != deals(2)
    assert len(set(deals(1))) == 4


def test_unseeded_envs_differ():
    assert not np.array_equal(gym.make(PATIENCE).reset()[0], gym.make(PATIENCE).reset()[0])


@each_id
def test_an_illegal_action_changes_nothing_and_a_streak_forfeits(env_id):
    env = gym.make(env_id)
    first, info = env.reset(seed=0)
    record, action = env.record(), illegal_action(info["action_mask"])
    for _ in range(FORFEIT_STREAK - 1):
        observation, *outcome, info = env.step(action)
        assert (*outcome, info["illegal"]) == (-ILLEGAL_PENALTY, False, False, True)
    assert np.array_equal(observation, first)
    _, reward, terminated, truncated, info = env.step(action)
    assert (terminated, truncated, info["won"]) == (True, False, False)
    assert env.ending_names[info["ending"]] == "forfeit"
    assert reward <= (-1 if env_id == DUEL else 0)
    assert env.record() == record


@each_id
def test_raising_on_an_illegal_action_is_an_option(env_id):
    env = gym.make(env_id, illegal="raise")
    _, info = env.reset(seed=0)
    with pytest.raises(IllegalMoveError, match="use the action mask"):
        env.step(illegal_action(info["action_mask"]))
    assert not env.step(info["action_mask"].argmax())[4]["illegal"]


@pytest.mark.parametrize(
    "action", [-1, 110, np.int64(-1), 2**70, 1.0, "fill", None, np.ones(2, int)]
)
def test_an_action_outside_the_space_always_raises(action):
    env = gym.make(SOLO)
    env.reset(seed=0)
    with pytest.raises(FaceupError, match="from 0 to 109"):
        env.step(action)
    assert not env.game.history


@pytest.mark.parametrize("kind", [int, np.uint8, np.int32, np.array])
def test_any_kind_of_integer_is_an_action(kind):
    env = gym.make(SOLO)
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    env.step(kind(action))
    assert env.game.history[0].name == env.action_names[action]


def test_there_is_no_step_outside_an_episode():
    fresh, finished = gym.make(SOLO), played(SOLO, 0)[0]
    for call in (lambda: fresh.step(0), fresh.action_masks, fresh.record, lambda: finished.step(0)):
        with pytest.raises(gym.error.ResetNeeded):
            call()


@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        (SOLO, {"decks": 9}, "from 1 to 4"),
        (SOLO, {"players": 2}, "ThirteenDuel-v1"),
        (SOLO, {"rewards": "win"}, "did you mean 'reward'"),
        (SOLO, {"reward": "points"}, "unknown reward"),
        (SOLO, {"gamma": 0}, "above 0"),
        (SOLO, {"memory": "no"}, "True or False"),
        (SOLO, {"illegal": "ignore"}, "unknown illegal"),
        (DUEL, {"players": 1}, "Thirteen-v1"),
        (DUEL, {"seat": 2}, "from 0 to 1"),
        (QUICKY, {"decks": 2}, "no option 'decks'"),
    ],
)
def test_bad_options_are_refused(env_id, options, message):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(OptionError, match=message):
            make(env_id, **options)


@each_id
def test_successive_results_share_no_memory(env_id):
    env = gym.make(env_id)
    results = [env.reset(seed=0)]
    for _ in range(3):
        results += [env.action_masks(), env.step(env.action_masks().argmax())]
    assert_share_nothing(results)


@each_variant
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_the_same_game(env_id, options, duplicate):
    env = gym.make(env_id, **options)
    env.reset(seed=3)
    env.step(env.action_masks().argmax())

    def carry_on(env):
        steps = [env.step(env.action_masks().argmax())]
        while not steps[-1][2]:
            steps.append(env.step(env.action_masks().argmax()))
        return steps, env.record(), env.reset()

    twin = duplicate(env)
    assert_same(carry_on(twin), carry_on(env))


def always_draw(game):
    return next(move for move in ("draw", "flip", "stop") if move in game.legal_moves())


def to_and_fro(game):
    """Shift cards between columns for as long as that is possible."""
    shifts = [move for move in game.legal_moves() if " on " in move or "alone" in move]
    return shifts[0] if shifts else always_draw(game)


@pytest.mark.parametrize("env_id", [PATIENCE, QUICKY])
@pytest.mark.parametrize("choose", [always_draw, to_and_fro])
def test_a_policy_that_goes_round_in_circles_finishes(env_id, choose):
    games = [played(env_id, seed, choose, limit=70) for seed in range(4)]
    for env, steps in games:
        assert len(steps) <= 70
        assert (steps[-1].terminated, steps[-1].truncated) == (True, False)
        moves_left = steps[-1].observation[env.observation_slices["moves_left"]]
        assert moves_left == pytest.approx(1 - len(steps) / 70)
    if (env_id, choose) != (QUICKY, always_draw):  # which must stop when the pool is empty
        assert "time" in [env.game.ending for env, _ in games]


def test_reset_starts_from_a_record_or_its_deal(records):
    path, env = records / "patience-hard-unfinished.txt", gym.make(PATIENCE, hard=True)
    game = replay_file(path)
    useful = [game.MOVES.index(move) for move in game.useful_moves()]
    for given in (path, path.read_text(), game):
        _, info = env.reset(options={"record": given})
        assert np.flatnonzero(info["action_mask"]).tolist() == useful
        assert (env.game.history, env.game.rules["limit"]) == (game.history, 240)
    env.reset(options={"deal": path})
    assert not env.game.history
    for move in game.history:
        env.step(env.action_names.index(move.name))
    assert env.game.columns == game.columns


def test_a_deal_may_be_a_number_and_a_seed_drives_what_follows_a_record():
    env = gym.make(SOLO)
    assert np.array_equal(env.reset(options={"deal": 9})[0], env.reset(seed=9)[0])
    options = {"record": env.record()}

    def game(seed):
        list(episode(env, seed, lambda game: game.legal_moves()[0], options))
        return env.record()

    assert game(1) == game(1) != game(2)
    assert game(1).startswith(options["record"])


@pytest.mark.parametrize(
    ("env_id", "options", "name", "message"),
    [
        (PATIENCE, {}, "patience-sample.txt", "is over"),
        (PATIENCE, {}, "patience-hard-unfinished.txt", "hard=True"),
        (PATIENCE, {"hard": True, "limit": 5}, "patience-hard-unfinished.txt", "5 moves"),
        (QUICKY, {}, "patience-sample.txt", "plays quicky"),
        (DUEL, {}, "thirteen-match.txt", "players=1"),
    ],
)
def test_a_record_that_does_not_fit_changes_nothing(env_id, options, name, message, records):
    env = gym.make(env_id, **options)
    env.reset(seed=0)
    before = env.record()
    with pytest.raises(OptionError, match=message):
        env.reset(options={"record": records / name})
    assert env.record() == before


def test_reset_starts_from_a_position(tmp_path):
    game = new_game("13", seed=4)
    game.play(game.legal_moves()[0])
    (tmp_path / "position.json").write_text(json.dumps(game.position()))
    env, batch = gym.make(SOLO), gym.make_vec(SOLO, 2)
    for given in game, game.position(), json.dumps(game.position()), tmp_path / "position.json":
        env.reset(seed=0, options={"position": given})
        batch.reset(seed=0, options={"position": given})
        assert {env.unwrapped.game.key(), *batch.games.keys()} == {game.key()}
        assert env.step(game.MOVES.index("fill"))[-1]["score"] == 130
    with pytest.raises(OptionError, match="the position has decks=2"):
        env.reset(options={"position": new_game("13", decks=2)})


@pytest.mark.parametrize("key", ["game", "rules", "state", "seed"])
def test_reset_refuses_an_option_that_it_would_ignore(key):
    with pytest.raises(OptionError, match="a `deal`, a `record` or a `position`"):
        gym.make(SOLO).reset(options={key: new_game("13")})


def test_reset_refuses_nonsense_and_leaves_other_options_to_wrappers():
    env = gym.make(SOLO)
    env.reset(options={"curriculum": 3})
    with pytest.raises(OptionError, match="did you mean 'record'"):
        env.reset(options={"recrod": ""})
    with pytest.raises(RecordError):
        env.reset(options={"record": 5})
    with pytest.raises(OptionError, match="seed"):
        env.reset(seed=-1)
