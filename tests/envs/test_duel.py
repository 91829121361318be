from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import Policy, PolicyAgent, load_opponent
from faceup.errors import OpponentError
from faceup.games import new_game, positions, replay

from .helpers import DUEL, assert_same, episode, played


class Imitator:
    """An opponent with only `choose`, which plays as the heuristic does."""

    policy = "an attribute of its own"

    def __init__(self):
        self.heuristic, self.shown = load_opponent("heuristic"), []

    def choose(self, game):
        self.shown.append(game)
        return self.heuristic.choose(replay(game.record()))


class Counting(Policy):
    def __init__(self):
        self.sizes = []

    def act(self, states, seeds):
        self.sizes.append(len(states))
        return load_opponent("greedy").policy(new_game("13", players=2)).act(states, seeds)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_from_every_seat_a_game_lost_on_anothers_move_is_a_loss(players):
    env, lost_to_others = gym.make(DUEL, players=players, reward="win"), set()
    for seed in range(30 * players):
        *_, last = episode(env, seed)
        game, seat = env.game, last.info["seat"]
        assert last.reward == (1 if game.winner == seat else -1)
        if game.winner != seat and game.history[-1].seat != seat:
            lost_to_others.add(seat)
    assert lost_to_others == set(range(players))


def test_reset_never_returns_a_finished_game():
    batch = gym.make_vec(DUEL, 5000, players=4, seat=3)
    _, info = batch.reset(seed=0)
    assert info["action_mask"].any(axis=1).all()
    assert (info["seat"] == batch.core.states["seat"]).all()
    first_deals = [new_game("13", players=4, seed=seed).state["stream"] for seed in range(300)]
    assert (batch.core.states["stream"][:300] != first_deals).any()  # some were dealt again


def test_the_seat_varies_evenly_unless_it_is_fixed():
    seats = gym.make_vec(DUEL, 3000, players=3).reset(seed=0)[1]["seat"]
    assert np.bincount(seats) == pytest.approx([1000] * 3, rel=0.1)
    assert set(gym.make_vec(DUEL, 50, seat=1).reset(seed=0)[1]["seat"]) == {1}


def test_the_opponent_is_the_one_named():
    env, steps = played(DUEL, 1, opponent="greedy")
    greedy, checked = load_opponent("greedy"), 0
    for position, move in zip(positions(env.game), env.game.history, strict=False):
        if move.seat != steps[0].info["seat"]:
            assert move.name == greedy.choose(position)
            checked += 1
    assert checked


def test_a_pool_is_sampled_evenly_and_moves_in_batches():
    policies = Counting(), Counting()
    pool = [PolicyAgent("counting", lambda _, policy=policy: policy) for policy in policies]
    gym.make_vec(DUEL, 1000, opponent=[pool[0], pool[1], pool[1], pool[1]], seat=1).reset(seed=0)
    moves = [sum(policy.sizes) for policy in policies]
    assert moves[1] / moves[0] == pytest.approx(3, rel=0.2)
    assert len(policies[0].sizes) < 30


def test_the_opponents_chance_is_not_the_deals():
    def first_cards(opponent):
        env, _ = played(DUEL, 5, opponent=opponent, seat=0)
        return env.game.board, env.game.state["stream"]

    assert first_cards("random") == first_cards(["greedy", "heuristic"])


def test_a_stranger_gets_samples_with_a_record():
    stranger = Imitator()
    env, steps = played(DUEL, 2, opponent=stranger)
    assert_same(steps, played(DUEL, 2)[1])
    streams = Counter(int(game.state["stream"]) for game in stranger.shown)
    assert max(streams.values()) == 1
    assert env.game.state["stream"] not in streams
    assert env.record().startswith(stranger.shown[-1].record())


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_stranger_plays_in_a_batch(mode):
    batches = [
        gym.make_vec(DUEL, 3, opponent=opponent, autoreset_mode=mode, threads=2)
        for opponent in (Imitator(), "heuristic")
    ]
    assert_same(*(batch.reset(seed=0) for batch in batches))
    for _ in range(40):
        actions = batches[0].action_masks().argmax(1)
        assert_same(*(batch.step(actions) for batch in batches))


def test_an_illegal_choice_names_the_opponent_and_ends_the_episode():
    class Cheat:
        def choose(self, game):
            return "end"

    class Wild(Policy):
        def act(self, states, seeds):
            return np.full(len(states), -1)

    for opponent in (Cheat(), PolicyAgent("wild", lambda _: Wild())):
        env = gym.make(DUEL, opponent=opponent, seat=0)
        with pytest.raises(OpponentError, match=r"(Cheat|wild) chose"):
            list(episode(env, 1))
        with pytest.raises(gym.error.ResetNeeded):
            env.step(0)


@pytest.mark.parametrize("opponent", ["heuristc", [], 7, None, Imitator])
def test_what_is_no_opponent_is_refused_at_once(opponent):
    with pytest.raises(OpponentError):
        gym.make(DUEL, opponent=opponent)


def test_a_record_seats_the_learner_to_move_unless_the_seat_is_fixed():
    game = new_game("13", players=2, seed=1)
    while game.seat == 0:
        game.play(load_opponent("greedy").choose(game))
    env = gym.make(DUEL)
    assert {env.reset(options={"record": game})[1]["seat"] for _ in range(10)} == {1}
    env = gym.make(DUEL, seat=0)
    env.reset(seed=0, options={"record": game})
    assert env.game.seat == 0
    assert env.record().startswith(game.record())
