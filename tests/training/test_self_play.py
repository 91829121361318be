import numpy as np

from faceup.agents.shipped import shipped_file
from faceup.agents.thirteen.duel_features import FEATURES
from faceup.games import new_game
from faceup.training.td_targets import Hyperparameters, Shard, play_shard
from tests.agents.helpers import untrained_file


def test_redraws_take_luck_out_of_the_targets_and_leave_their_mean():
    blanks, tensors = new_game("13", seed=0).states, dict(shipped_file("thirteen-solo").tensors)
    (levels, lucky), (same_levels, steady) = (
        play_shard(Shard("thirteen", blanks, tensors, None, params, 30_000, 0))
        for params in (Hyperparameters(1.0, 1.0, 0.0, redraws) for redraws in (0, 8))
    )
    assert np.array_equal(levels, same_levels)
    assert set(lucky[:, 0]) == {0, 1}
    assert abs(steady[:, 0].mean() - lucky[:, 0].mean()) < 0.04
    assert (steady[:, 0] * (1 - steady[:, 0])).mean() > 0.05  # chances, no longer just results
    assert steady[:, 0].var() < 0.8 * lucky[:, 0].var()


def test_solved_endgames_give_exact_targets_whatever_the_network_says():
    game = new_game("13", players=2, seed=0)
    tensors = dict(untrained_file(game).tensors)
    (levels, guessed), (same_levels, solved) = (
        play_shard(Shard("thirteen", game.states, tensors, None, params, 3000, 0))
        for params in (Hyperparameters(0.0, 1.0, 0.0, 0, nodes) for nodes in (0, 2000))
    )
    assert np.array_equal(levels, same_levels)
    certain = [np.isin(targets[:, 0], (0, 1)).sum() for targets in (guessed, solved)]
    assert certain[1] > 1.3 * certain[0] > 0


def test_exploring_starts_reach_ends_with_both_recalls_left():
    game, tensors = new_game("13", players=2, seed=0), dict(shipped_file("thirteen-duel-2").tensors)
    first = dict(zip(FEATURES, np.cumsum([0, *map(len, FEATURES.values())]), strict=False))
    shares = []
    for starts in (0.0, 1.0):
        params = Hyperparameters(0.7, 1.0, 0.0, 0, exploring_starts=starts)
        levels, _ = play_shard(Shard("thirteen", game.states, tensors, None, params, 40_000, 0))
        late = levels[levels[:, first["sizes"] + 1] <= 4]
        shares.append(np.mean(late[:, first["uses"]] == 2))
    assert shares[1] > 2 * shares[0]
