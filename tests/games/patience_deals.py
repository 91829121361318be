import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.agents.runner import play_out
from faceup.games import new_game
from faceup.games.rng import derive

VARIANTS = [("patience", False), ("patience", True), ("quicky", False), ("quicky", True)]
each_variant = pytest.mark.parametrize(("name", "hard"), VARIANTS)


def deals(count):
    return np.array([derive(7, number) for number in range(count)])


def endings(agent, name, hard, count):
    """The final states of an agent's games."""
    game = new_game(name, hard=hard, seed=0)
    return play_out(game.state, [load_opponent(agent).policy(game)], deals(count), 0)


def clean(states):
    return (states["winner"] == 0) & (states["marks"] == 0)


def along_a_game(name, hard, seed, agent="heuristic", **rules):
    """Each unfinished position of one game."""
    game, player = new_game(name, hard=hard, seed=seed, **rules), load_opponent(agent, seed)
    while not game.over:
        yield game.copy()
        game.play(player.choose(game))
