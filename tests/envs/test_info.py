import os
import signal

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test import api_test, seed_test

from faceup.envs import observe, thirteen_v1
from faceup.errors import FaceupError, OptionError
from faceup.games import new_game
from faceup.games.rng import HELD_OUT, checked_seed
from tests.envs.helpers import (
    DUEL,
    PATIENCE,
    QUICKY,
    SELF_PLAY,
    SOLO,
    assert_same,
    assert_share_nothing,
    each_variant,
    every_id,
    legal_action,
)

KEYS = [
    "action_mask",
    "score",
    "seat",
    "illegal",
    "won",
    "is_success",
    "ending",
    "opponent",
    "points",
]


def steps_of(env, seed, count=300, slips=0.05):
    """Each reset, as a step with no reward, and each step. A few actions are illegal."""
    chance = np.random.default_rng(seed)
    seen, info = env.reset(seed=seed)
    yield seen, None, False, False, info
    for _ in range(count):
        mask = info["action_mask"]
        step = env.step(mask.argmin() if chance.random() < slips else legal_action(mask, chance))
        yield step
        info = step[4]
        if step[2] or step[3]:
            seen, info = env.reset()
            yield seen, None, False, False, info


@every_id
@pytest.mark.parametrize("limit", [None, 7])
def test_every_info_has_the_same_numbers(env_id, limit):
    steps = list(steps_of(gym.make(env_id, max_episode_steps=limit), 0))
    forms = {
        str({key: (np.array(value).dtype, np.shape(value)) for key, value in info.items()})
        for *_, info in steps
    }
    assert len(forms) == 1
    assert list(steps[0][4])[: len(KEYS)] == KEYS
    assert all(np.array(value).dtype.kind in "bif" for value in steps[0][4].values())
    assert any(step[3 if limit else 2] for step in steps)
    assert_share_nothing(steps[:9])


@each_variant
def test_the_points_are_the_records_own_item_by_item(env_id, options):
    env, score = gym.make(env_id, **options), 0
    for _, reward, _, _, info in steps_of(env, 2, 400):
        score = info["points"].sum() + (0 if reward is None else score)
        assert score == info["score"]
        items = {name: n for name, n in zip(env.point_names, info["points"], strict=True) if n}
        if info["illegal"]:
            assert not items
        elif reward is not None and env.game_name == "thirteen" and not env.skip_forced:
            own = [move for move in env.game.history if move.seat == info["seat"]][-1]
            labels = [label.split()[0].replace("the", "recall") for label, _ in own.points]
            assert {name.split("_")[0] for name in items} == set(labels)
            assert own.name != "end" or list(items.values()) == [cost for _, cost in own.points]


def test_patience_itemises_cards_marks_and_the_win():
    from faceup.agents import load_opponent

    env, agent = gym.make(PATIENCE, hard=True), load_opponent("heuristic")
    marks = 0
    for seed in range(8):
        total, over = env.reset(seed=seed)[1]["points"], False
        while not over:
            _, _, over, _, info = env.step(env.action_names.index(agent.choose(env.game)))
            total += info["points"]
        game, points = env.game, dict(zip(env.point_names, total, strict=True))
        assert points["card_up"] == sum(game.foundations.values())
        assert points["high_card"] == sum(max(0, up - 4) for up in game.foundations.values())
        assert points["mark"] == -game.marks
        assert points["win"] == (40 - points["card_up"] - points["high_card"]) * info["won"]
        marks += game.marks
    assert marks


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (DUEL, {"opponent": {"random": 1, "greedy": 3}, "mask_in_observation": True}),
        (QUICKY, {"max_episode_steps": 20, "mask_in_observation": ("obs", "mask")}),
        (SELF_PLAY, {"players": 3, "gamma": 0.9, "max_episode_steps": 40}),
    ],
)
def test_the_batch_is_a_sync_vector_env_step_for_step(env_id, options, mode):
    ours = gym.make_vec(env_id, 5, autoreset_mode=mode, threads=2, **options)
    theirs = SyncVectorEnv([lambda: gym.make(env_id, **options)] * 5, autoreset_mode=mode)
    assert ours.single_observation_space == theirs.single_observation_space
    results, chance = [ours.reset(seed=3)], np.random.default_rng(0)
    assert_same(results[0], theirs.reset(seed=3))
    for _ in range(150):
        masks = results[-1][-1]["action_mask"]
        actions = np.where(chance.random(5) < 0.05, 0, legal_action(masks, chance))
        results.append(ours.step(actions))
        assert_same(results[-1], theirs.step(actions))
    assert sum((step[2] | step[3]).sum() for step in results[1:]) > 5
    assert_share_nothing(results[:4])


@every_id
def test_copy_false_gives_the_same_values_in_the_same_arrays(env_id):
    fresh, reused = (gym.make_vec(env_id, 4, copy=copy) for copy in (True, False))
    first, info = reused.reset(seed=0)
    assert_same((first, info), fresh.reset(seed=0))
    chance = np.random.default_rng(0)
    for _ in range(80):
        actions = np.where(chance.random(4) < 0.1, 0, legal_action(info["action_mask"], chance))
        reused._reused.points.fill(77)  # what the last step left must not show
        *step, info = reused.step(actions)
        assert_same((*step, info), fresh.step(actions))
        assert step[0] is first


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{"players": 3}, {"mask_in_observation": False}])
def test_pettingzoos_checkers(options):
    api_test(thirteen_v1.env(**options), 200)
    seed_test(lambda: thirteen_v1.env(**options))
    env = thirteen_v1.env(**options)
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen, _, terminated, _, info = env.last()
        assert set(info) | {"action_mask"} == set(KEYS)
        mask = info["action_mask"] if "action_mask" in info else seen["action_mask"]
        env.step(None if terminated else mask.argmax())


def test_call_and_get_attr_answer_as_a_sync_vector_env_does():
    ours = gym.make_vec(DUEL, 3, records=True, render_mode="ansi")
    theirs = gym.make_vec(DUEL, 3, "sync", render_mode="ansi")
    for batch in ours, theirs:
        batch.step(batch.reset(seed=0)[1]["action_mask"].argmax(1))
    for name in "action_masks", "record", "render", "action_names", "rules", "ending_names":
        assert_same(ours.call(name), theirs.call(name))
    assert ours.get_attr("observation_space") == theirs.get_attr("observation_space")
    assert [game.record() for game in ours.get_attr("game")] == list(theirs.call("record"))
    with pytest.raises(AttributeError):
        ours.get_attr("nothing")
    with pytest.raises(OptionError, match="records=True"):
        gym.make_vec(DUEL, 3).call("record")


@pytest.mark.parametrize("seed", [2**63 - 2, 2**63, 2**64 - 1, np.uint64(2**63 + 5), 2**128 + 1])
def test_any_seed_is_taken_and_none_is_folded_onto_a_held_out_deal(seed):
    seen, _ = gym.make_vec(SOLO, 4).reset(seed=seed)
    for number, row in enumerate(seen):
        each = int(seed) + number
        assert (gym.make(SOLO).reset(seed=each)[0] == row).all()
        assert (observe(new_game("13", seed=each))[0] == row).all()
        assert each < 2**63 or checked_seed(each) < HELD_OUT
    assert len(np.unique(seen, axis=0)) == 4
    thirteen_v1.env().reset(seed=seed)


@pytest.mark.parametrize("make", [gym.make, lambda env_id: gym.make_vec(env_id, 2)])
def test_an_unseeded_run_can_be_repeated_from_np_random_seed(make):
    first, _ = (env := make(SOLO)).reset()
    assert (make(SOLO).reset(seed=env.np_random_seed)[0] == first).all()


def test_an_unknown_keyword_is_a_type_error_in_pythons_words():
    for make in gym.make, gym.make_vec:
        with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
            make(DUEL, frameskip=1)
        assert isinstance(caught.value, FaceupError)


@pytest.mark.parametrize("option", ["opponent", "seat", "reward", "decks"])
def test_reset_refuses_an_option_that_it_would_drop(option):
    for env in gym.make(DUEL), gym.make_vec(DUEL, 2), thirteen_v1.env():
        with pytest.raises(OptionError, match=f"reset can't change '{option}'"):
            env.reset(options={option: 1})


def test_a_given_deal_draws_the_seat_and_leaves_later_deals_varied():
    batch = gym.make_vec(DUEL, 64, records=True)
    _, info = batch.reset(seed=0, options={"deal": 5})
    assert 16 < info["seat"].sum() < 48
    assert len({record.split("\n")[4] for record in batch.call("record")}) == 1
    batch.reset()
    assert len({record.split("\n")[4] for record in batch.call("record")}) == 64


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_batch_with_threads_steps_after_a_fork():
    batch = gym.make_vec(SOLO, 8, threads=2)
    actions = batch.reset(seed=0)[1]["action_mask"].argmax(1)
    batch.step(actions)
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(60)  # or a hang would outlast the suite
        batch.step(actions)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("memory", [True, False])
@pytest.mark.parametrize("env_id", [SELF_PLAY, PATIENCE])
def test_observe_gives_what_the_env_does(env_id, memory):
    env = gym.make(env_id, memory=memory)
    shown = [(env.game, step[0], step[4]["action_mask"]) for step in steps_of(env, 0, 60)]
    games, observations, masks = zip(*shown, strict=True)
    assert_same(observe(games, memory), (np.stack(observations), np.stack(masks).astype(bool)))
    assert_same(observe(games[9].sample(), memory), (observations[9], masks[9].astype(bool)))
    for wrong in [], "13", [games[0], new_game("quicky")], None:
        with pytest.raises(OptionError):
            observe(wrong)
