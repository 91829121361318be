import re

import numpy as np
import pytest

from faceup.agents.patience import features
from faceup.games import replay
from faceup.games.patience import rules
from faceup.games.patience.moves import DRAW
from tests.games.patience_deals import along_a_game, each_variant


def described(state, before=0):
    levels = np.full(len(features.LEVELS), before, np.uint8)
    features.describe(state, features.tables(), levels)
    return levels.tolist()


@each_variant
def test_every_level_is_written_and_in_range(name, hard):
    for game in along_a_game(name, hard, 0, "random"):
        assert described(game.state) == described(game.state, before=255)
        assert (described(game.state) <= features.LEVELS).all()


def test_a_pending_draw_shows_nothing_of_the_pools_order():
    for game in along_a_game("quicky", True, 1):
        if game.pool_size:
            states = [game.sample(seed).state for seed in range(2)]
            for state in states:
                rules.begin(state, DRAW)
            assert described(states[0]) == described(states[1]) != described(game.state)


@pytest.mark.parametrize("suits", ["scdh", "cshd", "dhcs", "hdsc"])
def test_swapping_suits_or_colours_changes_nothing(suits):
    swap = dict(zip("csdh", suits, strict=True))
    for game in list(along_a_game("patience", True, 2))[:60:5]:
        swapped = re.sub(r"(?<=[\dA])[csdh]", lambda suit: swap[suit[0]], game.record())
        assert described(replay(swapped).state) == described(game.state)
