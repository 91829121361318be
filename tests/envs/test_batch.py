import copy
import gc
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from faceup import FaceupError
from faceup.errors import IllegalMoveError
from faceup.games import new_game

from .helpers import (
    DUEL,
    PATIENCE,
    SOLO,
    assert_same,
    assert_share_nothing,
    each_id,
    each_variant,
    legal_action,
)


def native_and_sync(env_id, mode=AutoresetMode.NEXT_STEP, count=5, **options):
    native = gym.make_vec(env_id, count, autoreset_mode=mode, **options)
    return native, gym.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **options)


def assert_in_step(batches, steps, seed=11):
    """Mostly legal actions, and a first game that only ever tries one action."""
    chance, endings = np.random.default_rng(0), 0
    ours, theirs = (batch.reset(seed=seed) for batch in batches)
    for _ in range(steps):
        assert_same(ours, theirs)
        actions = legal_action(batches[0].action_masks(), chance)
        actions[chance.random(len(actions)) < 0.05] = actions[0] = 1
        ours, theirs = (batch.step(actions) for batch in batches)
        over = ours[2] | ours[3]
        endings += over.sum()
        if over.any() and batches[0].metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            assert_same(ours, theirs)
            ours, theirs = (batch.reset(options={"reset_mask": over}) for batch in batches)
    assert endings > 2


@each_variant
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_batch_is_a_sync_vector_env_step_for_step(env_id, options, mode):
    native, sync = native_and_sync(env_id, mode, **options)
    assert (native.observation_space, native.action_space) == (
        sync.observation_space,
        sync.action_space,
    )
    assert_in_step((native, sync), 220)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_so_is_one_with_move_features(mode):
    options = {"move_features": True, "skip_forced": True, "table_size": [12, 16]}
    assert_in_step(native_and_sync(DUEL, mode, **options), 60)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_step_limit_truncates_as_gymnasiums_does(mode):
    assert_in_step(native_and_sync(DUEL, mode, max_episode_steps=9), 60, seed=[3, 1, 4, 1, 5])


@each_id
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_threads_change_nothing(env_id, mode):
    batches = [gym.make_vec(env_id, 31, autoreset_mode=mode, threads=n) for n in (1, 3)]
    assert_in_step(batches, 110 if env_id in (SOLO, DUEL) else 250)
    batches[1].close()


def test_nor_do_they_with_forced_moves_and_drawn_rules():
    options = {"skip_forced": True, "decks": [1, 2], "autoreset_mode": "SameStep"}
    assert_in_step(batches := [gym.make_vec(DUEL, 31, threads=n, **options) for n in (1, 3)], 60)
    batches[1].close()


def test_actions_may_be_read_only_strided_or_of_any_integer_type():
    plain, given = (gym.make_vec(SOLO, 6) for _ in range(2))
    assert_same(plain.reset(seed=0), given.reset(seed=0))
    for form in (
        lambda actions: np.frombuffer(actions.tobytes(), np.int64),
        lambda actions: actions.repeat(2)[::2],
        lambda actions: actions.astype(np.uint8),
        lambda actions: actions.astype(">i8"),
        np.ndarray.tolist,
    ):
        actions = plain.action_masks().argmax(1)
        assert_same(given.step(form(actions)), plain.step(actions))


def test_a_game_is_the_same_in_a_batch_of_any_size():
    small, large = (gym.make_vec(DUEL, n, opponent=["random", "greedy"]) for n in (2, 50))
    small.reset(seed=10)
    large.reset(seed=0)
    for _ in range(100):
        few, many = (batch.step(batch.action_masks().argmax(1))[0] for batch in (small, large))
        assert np.array_equal(few, many[10:12])


def test_the_action_after_an_ending_is_ignored_not_validated():
    batch = gym.make_vec(SOLO, 4, illegal="raise")
    batch.reset(seed=0)
    over, restarts = np.zeros(4, bool), 0
    for _ in range(100):
        restarts += over.sum()
        _, rewards, terminated, _, _ = batch.step(
            np.where(over, -7, batch.action_masks().argmax(1))
        )
        assert not rewards[over].any()
        over = terminated
    assert restarts


@pytest.mark.parametrize("bad", [-1, 110, 2**40, 0.5, "illegal"])
def test_one_bad_action_moves_no_game(bad):
    batch = gym.make_vec(SOLO, 3, illegal="raise")
    batch.reset(seed=0)
    masks = batch.action_masks()
    actions = [*masks[:2].argmax(1), masks[2].argmin() if bad == "illegal" else bad]
    with pytest.raises(IllegalMoveError if bad == "illegal" else FaceupError):
        batch.step(actions)
    assert np.array_equal(batch.action_masks(), masks)


def test_misuse_is_refused():
    batch = gym.make_vec(SOLO, 3, autoreset_mode="Disabled", max_episode_steps=1)
    for call, message in [
        (lambda: batch.step([0, 0, 0]), "call reset"),
        (lambda: batch.reset(options={"reset_mask": np.arange(3) == 0}), "every game once"),
        (lambda: batch.reset(options={"reset_mask": [0, 1, 1]}), "3 booleans"),
        (lambda: batch.reset(seed=[1, 2]), "one seed or 3"),
        (lambda: batch.reset(seed=-1), "seed"),
        (lambda: (batch.reset(), batch.step([0, 0])), "3 whole numbers"),
        (lambda: (batch.step([0, 0, 0]), batch.step([0, 0, 0])), "reset_mask"),
        (lambda: gym.make_vec(SOLO, 0), "num_envs"),
        (lambda: gym.make_vec(SOLO, 2, threads=0), "threads"),
        (lambda: gym.make_vec(SOLO, 2, autoreset_mode="same"), "SameStep"),
    ]:
        with pytest.raises(FaceupError, match=message):
            call()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_successive_results_share_no_memory(mode):
    batch = gym.make_vec(PATIENCE, 2, autoreset_mode=mode, limit=2)
    results = [batch.reset(seed=0)]
    for _ in range(4):
        results += [batch.action_masks(), batch.step(batch.action_masks().argmax(1))]
    assert_share_nothing(results)


def test_always_drawing_finishes():
    batch = gym.make_vec(PATIENCE, 64)
    batch.reset(seed=0)
    draw, flip = map(batch.action_names.index, ("draw", "flip"))
    steps = [batch.step(np.where(batch.action_masks()[:, draw], draw, flip)) for _ in range(240)]
    assert np.any([step[2] for step in steps], axis=0).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_the_same_games(duplicate):
    batch = gym.make_vec(DUEL, 6, threads=2)
    batch.reset(seed=0)
    batch.step(batch.action_masks().argmax(1))
    twin = duplicate(batch)
    for _ in range(40):
        actions = batch.action_masks().argmax(1)
        assert_same(twin.step(actions), batch.step(actions))


def test_every_game_can_start_from_a_record(records):
    batches = native_and_sync(PATIENCE, hard=True)
    options = {"record": records / "patience-hard-unfinished.txt"}
    assert_same(*(batch.reset(seed=0, options=options) for batch in batches))


def test_gymnasiums_statistics_wrapper_adds_up_the_score():
    batch = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(SOLO, 4, reward="score"))
    _, info = batch.reset(seed=0)
    while "episode" not in info:
        *_, info = batch.step(info["action_mask"].argmax(1))
    assert np.array_equal(info["episode"]["r"], info["score"] * info["_episode"])


@pytest.mark.parametrize("closed", [True, False])
def test_threads_end_with_their_batch(closed):
    before, batch = set(threading.enumerate()), gym.make_vec(SOLO, 8, threads=3)
    batch.reset(seed=0)
    started = set(threading.enumerate()) - before
    assert started
    if closed:
        batch.close()
    else:
        del batch
        gc.collect()
    for thread in started:
        thread.join(30)
        assert not thread.is_alive()


def test_each_game_tells_its_own_seed():
    batches = native_and_sync(SOLO, count=3)
    for seed, wanted in (5, (5, 6, 7)), ([9, None, 2**70], (9, 6, 2**70)), (None, (9, 6, 2**70)):
        for batch in batches:
            batch.reset(seed=seed)
            assert batch.call("np_random_seed") == wanted


def test_a_record_keeps_its_seen_cards_and_a_deal_all_of_them():
    game, batch = new_game("patience", seed=1), gym.make_vec(PATIENCE, 64)
    game.play("draw")
    for key, draws, varied in ("record", 1, True), ("deal", 2, False):
        batch.reset(seed=0, options={key: game})
        for _ in range(draws):
            batch.step(np.full(64, batch.action_names.index("draw")))
        first, second = zip(*(each.waste for each in batch.call("game")), strict=True)
        assert set(first) == set(game.waste)
        assert (len(set(second)) > 15) if varied else (len(set(second)) == 1)


@pytest.mark.parametrize("make", [gym.make, lambda env_id: gym.make_vec(env_id, 2)])
def test_an_agent_that_ignores_the_mask_is_told_once(make):
    env = make(SOLO)
    _, info = env.reset(seed=0)
    with pytest.warns(UserWarning, match="100 illegal actions.*action_mask") as told:  # noqa: PT031
        for step in range(300):
            mask = info["action_mask"]
            info = env.step(mask.argmin(-1) if step % 50 else mask.argmax(-1))[4]
    assert len(told) == 1
