import re

import numpy as np
import pytest

from faceup.agents.features import feature_versions
from faceup.agents.patience.count_features import COUNTS
from faceup.agents.patience.features import describe
from faceup.games import replay
from faceup.games.patience import rules
from faceup.games.patience.moves import DRAW
from tests.games.patience_deals import along_a_game, each_variant

each_version = pytest.mark.parametrize("features", feature_versions("patience").values(), ids="12")


def described(features, state, before=0):
    levels = np.full(len(features.LEVELS), before, np.uint8)
    describe(state, features.tables(), levels)
    return levels.tolist()


@each_version
@each_variant
def test_every_level_is_written_and_in_range(features, name, hard):
    for game in along_a_game(name, hard, 0, "random"):
        assert described(features, game.state) == described(features, game.state, before=255)
        assert (described(features, game.state) <= features.LEVELS).all()


@each_version
def test_a_pending_draw_shows_nothing_of_the_pools_order(features):
    for game in along_a_game("quicky", True, 1):
        if game.pool_size:
            states = [game.sample(seed).state for seed in range(2)]
            for state in states:
                rules.begin(state, DRAW)
            one, other, before = (described(features, each) for each in (*states, game.state))
            assert one == other != before


@pytest.mark.parametrize("suits", ["scdh", "cshd", "dhcs", "hdsc"])
def test_swapping_suits_or_colours_changes_nothing(suits):
    features, swap = feature_versions("patience")[1], dict(zip("csdh", suits, strict=True))
    for game in list(along_a_game("patience", True, 2))[:60:5]:
        swapped = re.sub(r"(?<=[\dA])[csdh]", lambda suit: swap[suit[0]], game.record())
        assert described(features, replay(swapped).state) == described(features, game.state)


def test_the_counts_are_given_before_and_after_the_obvious_moves():
    game = replay(
        "game patience\nhard yes\n"
        "columns Ac | 9h 2c | 5d 8s 3c | 7c 2h 9d 4h | 6s Ad 10h 3d 7h\n"
        "pool 4c 5c 6c 8c 9c 10c As 2s 3s 4s 5s 7s 9s 10s 2d 4d 6d 7d 8d 10d Ah 3h 5h 6h 8h"
    )
    halves = np.reshape(described(feature_versions("patience")[2], game.state), (2, -1))
    ends = np.cumsum([len(levels) for levels in COUNTS.values()])
    now, tidied = (dict(zip(COUNTS, np.split(half, ends), strict=False)) for half in halves)
    assert (now["sizes"].tolist(), now["columns"].tolist()) == ([25, 0, 0, 15, 0], [0, 2])
    assert now["lying"][0] == 10
    assert tidied["sizes"][2] >= 3  # the ace, two and three of clubs have gone up
    assert tidied["lying"][0] < 8
