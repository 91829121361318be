import gymnasium as gym
import numpy as np
import pytest

from faceup.envs import thirteen_v1
from faceup.errors import OptionError
from tests.envs.helpers import legal_action

SELF_PLAY = "faceup/ThirteenSelfPlay-v1"


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("options", [{"gamma": 0.9}, {"reward": "win"}, {"reward": "score"}])
def test_it_is_the_pettingzoo_env_step_for_step(players, options):
    env, table = (
        gym.make(SELF_PLAY, players=players, **options),
        thirteen_v1.env(players, **options),
    )
    for seed in range(6):
        (seen, info), chance, over = env.reset(seed=seed), np.random.default_rng(seed), False
        table.reset(seed=seed)
        while not over:
            mover, theirs = info["seat"], table.observe(table.agent_selection)
            assert table.agent_selection == f"player_{mover}"
            assert (seen == theirs["observation"]).all()
            assert (info["action_mask"] == theirs["action_mask"]).all()
            action = 109 if chance.random() < 0.1 else legal_action(info["action_mask"], chance)
            seen, reward, over, _, info = env.step(action)
            table.step(action)
            rewards = [table.rewards.get(agent, 0) for agent in table.possible_agents]
            assert (info["acted"], reward, info["rewards"].tolist()) == (
                mover,
                rewards[mover],
                rewards,
            )
            while table.agents and table.terminations[table.agent_selection]:
                table.step(None)
        assert not table.agents


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("reward", ["shaped", "win", "score"])
def test_every_seats_rewards_add_up_to_its_own_result(players, reward):
    env, lost_on_anothers_move = gym.make(SELF_PLAY, players=players, reward=reward), 0
    for seed in range(20):
        info, chance, over, sums = env.reset(seed=seed)[1], np.random.default_rng(seed), False, 0
        while not over:
            _, _, over, _, info = env.step(legal_action(info["action_mask"], chance))
            sums += info["rewards"]
        game = env.game
        results = [2 * result - 1 for result in game.results]
        assert sums == pytest.approx(game.scores if reward == "score" else results)
        assert info["done"].all()
        assert info["won"] == (game.winner == info["acted"])
        lost_on_anothers_move += info["won"]
    assert lost_on_anothers_move


def test_a_seat_that_goes_bust_gets_its_loss_at_once_and_nothing_after():
    env = gym.make(SELF_PLAY, players=3, reward="win")
    info, chance = env.reset(seed=0)[1], np.random.default_rng(0)
    env.core.states["scores"][0, 0] = -10_000
    while not info["done"].any():
        _, reward, over, _, info = env.step(legal_action(info["action_mask"], chance))
    assert (reward, over, info["rewards"].tolist()) == (-1, False, [-1, 0, 0])
    while not over:
        assert info["seat"] != 0
        _, _, over, _, info = env.step(legal_action(info["action_mask"], chance))
        assert info["rewards"][0] == 0
    assert sorted(info["rewards"][1:]) == [-1, 1]


def test_a_forfeit_is_a_loss_and_no_win_for_the_others():
    env = gym.make(SELF_PLAY, reward="win")
    env.reset(seed=0)
    *_, (_, reward, over, _, info) = (env.step(109) for _ in range(100))
    assert (over, env.ending_names[info["ending"]]) == (True, "forfeit")
    assert info["rewards"].tolist() == [reward, 0] == [-1.01, 0]


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_what_belongs_to_a_duel_is_refused(make):
    for options in {"players": 1}, {"players": 5}, {"seat": 0}, {"opponent": "random"}:
        with pytest.raises(OptionError):
            make(SELF_PLAY, **options)
    with pytest.raises(OptionError, match="every seat"):
        make(SELF_PLAY).set_opponents("random")
