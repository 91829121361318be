import numpy as np
import pytest
import torch

from faceup.agents.shipped import shipped_file
from faceup.agents.thirteen.duel_features import FEATURES
from faceup.errors import FaceupError
from faceup.games import new_game
from faceup.training import TDSettings, afterstate_targets
from tests.agents.helpers import untrained_file

SOLO, DUEL = (new_game("13", players=players, seed=0) for players in (1, 2))


def played(game, weights, steps, **options):
    options = TDSettings(shard_steps=steps, exploration=0, **options)
    return afterstate_targets([game], weights, options, seed=0)


def test_redraws_take_luck_out_of_the_targets_and_leave_their_mean():
    weights = shipped_file("thirteen-solo").tensors
    (levels, lucky), (same_levels, steady) = (
        played(SOLO, weights, 30_000, td_lambda=1, redraws=redraws) for redraws in (0, 8)
    )
    assert np.array_equal(levels, same_levels)
    assert set(lucky[:, 0]) == {0, 1}
    assert abs(steady[:, 0].mean() - lucky[:, 0].mean()) < 0.04
    assert (steady[:, 0] * (1 - steady[:, 0])).mean() > 0.05  # chances, no longer just results
    assert steady[:, 0].var() < 0.8 * lucky[:, 0].var()


def test_solved_endgames_give_exact_targets_whatever_the_network_says():
    weights = untrained_file(DUEL).tensors
    (levels, guessed), (same_levels, solved) = (
        played(DUEL, weights, 3000, td_lambda=0, solver_nodes=nodes) for nodes in (0, 2000)
    )
    assert np.array_equal(levels, same_levels)
    certain = [np.isin(targets[:, 0], (0, 1)).sum() for targets in (guessed, solved)]
    assert certain[1] > 1.3 * certain[0] > 0


def test_exploring_starts_reach_ends_with_both_recalls_left():
    weights = shipped_file("thirteen-duel-2").tensors
    first = dict(zip(FEATURES, np.cumsum([0, *map(len, FEATURES.values())]), strict=False))
    shares = []
    for starts in (0.0, 1.0):
        levels, _ = played(DUEL, weights, 40_000, exploring_starts=starts)
        late = levels[levels[:, first["sizes"] + 1] <= 4]
        shares.append(np.mean(late[:, first["uses"]] == 2))
    assert shares[1] > 2 * shares[0]


def test_a_torch_modules_weights_play_as_arrays_do():
    arrays = untrained_file(DUEL).tensors
    tensors = {name: torch.tensor(array, dtype=torch.float64) for name, array in arrays.items()}
    assert np.array_equal(played(DUEL, arrays, 100)[1], played(DUEL, tensors, 100)[1])


@pytest.mark.parametrize(
    ("games", "weights", "message"),
    [
        ([DUEL, SOLO], shipped_file("thirteen-duel-2").tensors, "1 or 5 for these rules, not 2"),
        ([DUEL], shipped_file("patience-hard").tensors, "don't fit"),
        ([DUEL], {}, "don't fit"),
        ([], {}, "one or more games"),
    ],
)
def test_a_network_that_does_not_fit_the_games_is_refused(games, weights, message):
    with pytest.raises(FaceupError, match=message):
        afterstate_targets(games, weights, TDSettings())
