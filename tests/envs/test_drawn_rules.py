"""Rules that are lists, from which each episode draws."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import BatchAgent, load_opponent
from faceup.envs import observe
from faceup.errors import OpponentError, OptionError
from faceup.games import game_spec, new_game, positions

from .helpers import DUEL, PATIENCE, SELF_PLAY, SOLO, assert_same, episode

LISTS = {"table_size": [12, 16, 20], "winner": ["last", "points"], "players": [2, 3]}


def test_each_combination_is_drawn_as_often_as_it_is_listed():
    batch = gym.make_vec(DUEL, 3000, table_size=(12, 12, 20), decks=range(1, 3))
    batch.reset(seed=0)
    drawn = Counter((g.rules["table_size"], g.rules["pair_limit"]) for g in batch.call("game"))
    assert drawn == pytest.approx(
        {(12, 2): 1000, (12, 4): 1000, (20, 2): 500, (20, 4): 500}, abs=90
    )
    assert (batch.rules["decks"], "pair_limit" in batch.rules) == ([1, 2], False)


def test_an_episode_is_that_of_an_env_with_the_rules_that_it_drew():
    env, met = gym.make(DUEL, opponent=["greedy", "random"], **LISTS), set()
    for seed in range(30):
        steps = list(episode(env, seed))
        fixed = gym.make(DUEL, opponent=["greedy", "random"], **env.game.rules)
        for ours, theirs in zip(steps, episode(fixed, seed), strict=True):
            assert_same(ours._replace(observation=ours.observation[:208]), theirs)
        met.add(tuple(env.game.rules.values()))
    assert len(met) > 9


def test_the_observation_tells_every_rule_and_nothing_else():
    for name, rule in game_spec("thirteen").rules.items():
        values = rule.choices or ([True, False] if rule.kind is bool else [rule.low, rule.high])
        games = [new_game("13", seed=seed, **{name: each}) for each in values for seed in (0, 1)]
        seen = observe(games, show_rules=True)[0]
        assert 0 <= seen.min() <= seen.max() <= 1
        assert len(np.unique(seen[:, 208:], axis=0)) == 2, name
    env = gym.make(DUEL, winner=["points"], memory="recent")
    seen, _ = env.reset(seed=0)
    assert_same(seen[env.observation_slices["rules"]], observe(env.game, show_rules=True)[0][208:])
    assert "rules" not in gym.make(DUEL, winner="points").observation_slices


def test_the_opponent_plays_each_game_by_that_games_rules():
    env, expert = gym.make(DUEL, opponent="expert", seat=0, winner=["last", "points"]), set()
    for seed in range(6):
        list(episode(env, seed))
        for before, played in zip(positions(env.game), env.game.history, strict=False):
            assert before.seat == 0 or played.name == load_opponent("expert").choose(before)
        expert.add(env.game.rules["winner"])
    assert len(expert) == 2
    with pytest.raises(OpponentError, match="table_size 16, not 12"):
        gym.make(DUEL, opponent="thirteen-duel-2", table_size=[16, 12])


def test_a_function_is_called_once_for_the_games_of_all_the_rules():
    sizes = []

    def first(observations, masks):
        sizes.append(observations.shape)
        return masks.argmax(axis=1)

    batch = gym.make_vec(DUEL, 64, opponent=BatchAgent(first, show_rules=True), seat=1, **LISTS)
    batch.reset(seed=0)
    assert sizes[0] == (64, 233)


def test_a_record_may_have_any_of_the_rules_and_no_others():
    env = gym.make(DUEL, **LISTS)
    game = new_game("13", seed=1, players=3, table_size=20, winner="points")
    env.reset(options={"record": game})
    assert env.game.rules == game.rules
    with pytest.raises(OptionError, match="table_size=13, and this env table_size=12 or 16 or 20"):
        env.reset(options={"record": new_game("13", players=2, table_size=13)})
    env.reset(seed=7)
    dealt = env.record()
    env.reset(seed=7, options={"deal": 7})
    assert env.record() == dealt


def test_elevens_still_gathers_the_last_game():
    def second_deal(moves):
        env = gym.make(PATIENCE, hard=[False, True], shuffle="elevens")
        _, info = env.reset(seed=0)
        for _ in range(moves):
            *_, info = env.step(info["action_mask"].argmax())
        env.reset()
        return env.record()

    assert second_deal(0) != second_deal(20)


@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        (DUEL, {"table_size": []}, "table_size is an empty list"),
        (DUEL, {"table_size": [12, 99]}, "from 9 to 25, not 99"),
        (DUEL, {"players": [1, 2]}, "a duel has 2 to 4"),
        (DUEL, {"players": [2, 3], "seat": 2}, "seat must be"),
        (SOLO, {"players": [1, 2]}, "this env is solo"),
        (SELF_PLAY, {"players": [2, 3]}, "players must be"),
        (DUEL, {"set_points": range(200), "bust": range(-99, 0)}, "19,800 combinations"),
    ],
)
def test_bad_lists_are_refused(env_id, options, message):
    with pytest.raises(OptionError, match=message):
        gym.make(env_id, **options)
