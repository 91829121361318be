from collections import Counter

import numpy as np
import pytest

from faceup.envs import thirteen_v1
from faceup.envs.core.episodes import FORFEIT_STREAK
from faceup.errors import IllegalMoveError, OptionError
from faceup.games import replay

from .helpers import illegal_action, legal_action


def play(env, seed, choose=None):
    """Each agent's total reward and last info."""
    env.reset(seed=seed)
    chance, totals, infos = np.random.default_rng(seed), Counter(), {}
    for agent in env.agent_iter():
        observation, reward, terminated, _, infos[agent] = env.last()
        totals[agent] += reward
        mask = observation["action_mask"]
        env.step(None if terminated else choose(mask) if choose else legal_action(mask, chance))
    return [totals[agent] for agent in env.possible_agents], [infos[a] for a in env.possible_agents]


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("reward", ["shaped", "win", "score"])
def test_every_agent_gets_its_result(players, reward):
    env = thirteen_v1.env(players=players, reward=reward)
    for seed in range(5):
        totals, infos = play(env, seed)
        game = replay(env.record())
        results = [1 if seat == game.winner else -1 for seat in range(players)]
        assert totals == pytest.approx(game.scores if reward == "score" else results)
        assert [info["score"] for info in infos] == game.scores
        assert [info["won"] for info in infos] == [result == 1 for result in results]


def test_an_agent_that_goes_bust_leaves_while_the_others_play_on():
    env = thirteen_v1.env(players=3, reward="win")
    env.reset(seed=0)
    env._env.core.states["scores"][0, 0] = -2000
    while not env.terminations["player_0"]:
        env.step(env.observe("player_0")["action_mask"].argmax())
    assert (
        env.agent_selection,
        env.last()[1],
    ) == ("player_0", -1)
    assert env.ending_names[env.last()[4]["ending"]] == "bust"
    env.step(None)
    assert (env.agents, env.agent_selection) == (["player_1", "player_2"], "player_1")
    assert not any(env.terminations.values())


def test_only_the_mover_has_a_mask_and_each_sees_its_own_score_first():
    env = thirteen_v1.env()
    env.reset(seed=0)
    env.step(env.observe("player_0")["action_mask"].argmax())
    mover, other = map(env.observe, env.agents)
    assert mover["action_mask"].any()
    assert not other["action_mask"].any()
    ours, theirs = (
        seen["observation"][env.observation_slices["scores"]] for seen in (mover, other)
    )
    assert ours[0] == theirs[1] > ours[1] == theirs[0]


def test_a_forfeit_costs_only_its_agent():
    totals, infos = play(env := thirteen_v1.env(players=3), 0, illegal_action)
    assert totals == pytest.approx([-1 - FORFEIT_STREAK / 100, 0, 0])
    assert {env.ending_names[info["ending"]] for info in infos} == {"forfeit"}
    with pytest.raises(IllegalMoveError):
        play(thirteen_v1.env(illegal="raise"), 0, illegal_action)


def test_it_starts_from_a_record_and_refuses_a_seat():
    env = thirteen_v1.env(render_mode="ansi")
    env.reset(seed=0)
    env.step(env.observe("player_0")["action_mask"].argmax())
    record, picture = env.record(), env.render()
    env.reset(options={"record": record})
    assert (env.record(), env.render()) == (record, picture)
    with pytest.raises(OptionError, match="every seat"):
        thirteen_v1.env(seat=0)
