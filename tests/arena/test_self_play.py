"""`faceup stats` and `faceup calibrate`, against the same games played one move at a time."""

import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.arena import calibrate, held_out_deals, self_play_stats
from faceup.games import new_game


@pytest.mark.parametrize("players", [1, 3])
def test_stats_count_what_happened(players):
    agent = load_opponent("heuristic")
    games = [new_game("13", players=players, decks=2, seed=deal) for deal in held_out_deals(20)]
    for game in games:
        while not game.over:
            game.play(agent.choose(game))
    verbs = [[played.name.split()[0] for played in game.history] for game in games]

    (stats,) = self_play_stats("heuristic", decks=[2], players=[players], games=20)
    for seat, rate in enumerate(stats.win_rate_by_seat):
        assert rate.value == np.mean([game.winner == seat for game in games])
    for ending, share in stats.endings.items():
        assert share.value == np.mean([game.ending == ending for game in games])
    for verb, uses in stats.joker_moves.items():
        assert uses.value == np.mean([moves.count(verb) for moves in verbs])
    assert stats.moves.value == np.mean([len(moves) for moves in verbs])
    assert stats.turns.value == np.mean([moves[:-1].count("end") + 1 for moves in verbs])


def test_calibration_sets_each_chance_beside_its_movers_result(network_file, pool):
    agent, pairs = load_opponent(network_file()), []
    for deal in held_out_deals(12):
        game, given = new_game("13", players=2, seed=deal), []
        while not game.over:
            best = agent.advise(game)[0]
            given.append((best.value, game.seat))
            game.play(best.move)
        pairs += [(chance, seat == game.winner) for chance, seat in given]
    chances, won = np.array(pairs).T

    calibration = calibrate(agent, games=12, workers=pool)
    assert sum(decile.positions for decile in calibration.deciles) == len(pairs)
    for decile in calibration.deciles:
        inside = (decile.low <= chances) & ((chances < decile.high) | (decile.high == 1))
        assert decile.predicted == pytest.approx(chances[inside].mean())
        assert decile.observed.value == pytest.approx(won[inside].mean())
    assert calibration.as_dict()["largest_gap"] > 0.1  # the network is untrained
