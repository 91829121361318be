"""An opponent that answers inside the compiled step plays as it does when Python asks it."""

import gymnasium as gym
import numpy as np
import pytest

from faceup import FaceupError
from faceup.agents import Policy, load_opponent
from faceup.agents.base import KernelPolicy
from faceup.agents.policy_network import opponent_file
from faceup.agents.runner import Runner
from faceup.games import new_game, replay
from faceup.games.array import states_of
from faceup.jit import kernel
from tests.agents.helpers import positions_of

from .helpers import DUEL, assert_same, legal_action


class AskedFromPython(Policy):
    def __init__(self, policy):
        self.policy = policy

    def act(self, states, seeds):
        return self.policy.act(states, seeds)


def pool(players):
    game, weights = new_game("13", players=players), np.random.default_rng(0).normal
    network = opponent_file(game, [(weights(size=(110, 208)), weights(size=110))], "relu")
    named = (load_opponent(name) for name in ("random", "heuristic", "expert"))
    return [*(agent.policy(game) for agent in named), network.built]


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("batched", [False, True])
def test_both_ways_give_the_same_steps_and_records(players, batched, monkeypatch):
    def play(opponents):
        options, chance = {"players": players, "opponent": opponents}, np.random.default_rng(0)
        env = gym.make_vec(DUEL, 8, **options) if batched else gym.make(DUEL, **options)
        steps = [env.reset(seed=0)]
        for _ in range(60 if batched else 400):
            steps.append(env.step(legal_action(steps[-1][-1]["action_mask"], chance)))
            if not batched and steps[-1][2]:
                assert replay(env.record()).over
                steps += [env.record(), env.reset()]
        return steps

    asked = play([AskedFromPython(policy) for policy in pool(players)])
    monkeypatch.delattr(Runner, "run")
    assert_same(play(pool(players)), asked)


@kernel
def _always(states, seeds, actions, action):
    for row in range(len(states)):
        actions[row] = action


@kernel
def _notes_the_stream(states, seeds, actions, seen):
    seen[0], actions[0] = states[0].stream, -1


@pytest.mark.parametrize("action", [109, -1, 10**9])
def test_an_illegal_answer_is_reported_and_not_played(action):
    opponent = KernelPolicy(_always, action)
    for env in (
        gym.make(DUEL, opponent=opponent, seat=1),
        gym.make_vec(DUEL, 2, opponent=opponent, seat=1),
    ):
        with pytest.raises(FaceupError, match=f"chose {action}"):
            env.reset(seed=0)
        assert not env.core.states["moves"].any()


def test_it_is_shown_a_sample_and_not_the_deals_stream(monkeypatch):
    monkeypatch.setattr(Runner, "run", lambda *_: None)
    seen = np.zeros(1, np.int64)
    env = gym.make_vec(DUEL, 1, opponent=KernelPolicy(_notes_the_stream, seen), seat=1)
    env.reset(seed=0)
    assert seen[0] not in (0, env.core.states["stream"][0])


@pytest.mark.parametrize("players", [1, 2])
@pytest.mark.parametrize("name", ["greedy", "heuristic", "expert"])
def test_a_kernel_that_is_spared_the_sample_reads_no_luck(name, players):
    policy = load_opponent(name).policy(new_game("13", players=players))
    assert policy.deterministic
    games = [game for seed in range(20) for game in positions_of("13", seed, players=players)]
    samples, seeds = [game.sample(7) for game in games], np.arange(len(games))
    assert np.array_equal(
        policy.act(states_of(games), 0 * seeds), policy.act(states_of(samples), seeds)
    )


def test_a_value_network_of_any_other_game_is_still_shown_samples():
    policy = load_opponent("expert").policy(new_game("patience"))
    assert not policy.deterministic


def test_a_subclass_that_acts_for_itself_is_still_asked():
    class Counting(KernelPolicy):
        calls = 0

        def act_unchecked(self, states, seeds):
            self.calls += 1
            return super().act_unchecked(states, seeds)

    opponent = Counting(pool(2)[0].as_kernel()[0])
    gym.make(DUEL, opponent=opponent, seat=1).reset(seed=0)
    assert opponent.calls > 0
