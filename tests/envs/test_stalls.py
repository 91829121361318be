"""No default reward pays for wasting time or for giving up, whatever the learner's discount."""

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.games import new_game

from .helpers import PATIENCE, QUICKY, episode

each_discount = pytest.mark.parametrize("gamma", [0.95, 0.97, 0.99, 1])
told_or_not = pytest.mark.parametrize("told", [True, False])
each_patience = pytest.mark.parametrize("env_id", [PATIENCE, QUICKY])


def give_up(game):
    return "draw" if game.pool_size else "stop"


def waste_time(game):
    """Any move that puts no card up, until the clock runs out."""
    moves = game.legal_moves()
    return next((move for move in moves if not move.endswith((" up", "stop"))), moves[-1])


def discounted(env, seed, gamma, first, then):
    """The return of the moves `first`, and after them of what `then` chooses."""
    moves = iter(first)
    steps = list(episode(env, seed, lambda game: next(moves, None) or then(game)))
    return sum(step.reward * gamma**number for number, step in enumerate(steps)), steps[-1].info


@each_patience
@each_discount
@told_or_not
def test_playing_on_pays_more_than_giving_up_or_wasting_time(env_id, gamma, told):
    env = gym.make(env_id, hard=True, limit=160, **({"gamma": gamma} if told else {}))
    play = load_opponent("heuristic").choose
    for seed in range(3):
        best, _ = discounted(env, seed, gamma, [], play)
        moves = [played.name for played in env.game.history]
        for made in 0, 30, len(moves) - 15:
            for stall in give_up, waste_time:
                worth, last = discounted(env, seed, gamma, moves[:made], stall)
                assert worth < best or last["won"]


@each_patience
@pytest.mark.parametrize("gamma", [0.95, 1])
def test_only_a_card_up_or_a_win_is_ever_paid_and_nothing_is_taken_back(env_id, gamma):
    """So no delay can gain by the discount, and to stop is to give up all that is still to come."""
    env = gym.make(env_id, hard=True, mask="legal", gamma=gamma)
    for seed in range(20):
        for step in list(episode(env, seed))[1:]:
            won = step.info["won"] and env_id == PATIENCE
            if step.terminated and not won and env.game.marks:
                assert -0.01 < step.reward <= 0.0025  # a loss's marks are counted at its end
            elif step.info["points"][0] or won:
                assert step.reward > 0
            else:
                assert step.reward == 0


@each_patience
def test_only_a_win_with_no_mark_is_a_success(env_id):
    env, play = gym.make(env_id, hard=True), load_opponent("heuristic").choose
    kinds = set()
    for seed in range(8):
        *earlier, last = episode(env, seed, play)
        assert not any(step.info["is_success"] for step in earlier)
        assert last.info["is_success"] == (last.info["won"] and not env.game.marks)
        kinds.add(last.info["is_success"])
    assert kinds == {True, False}


def test_a_game_of_13_has_no_move_to_waste():
    """Every move but `end` takes a card or deals one, and each `end` needs a set first."""
    for seed in range(20):
        game, chance = (
            new_game("thirteen", players=1 + seed % 2, seed=seed),
            np.random.default_rng(seed),
        )
        seen = set()
        while not game.over:
            assert game.key(cards_only=True) not in seen
            seen.add(game.key(cards_only=True))
            game.play(str(chance.choice(game.legal_moves())))
