"""`level:1` to `level:10`."""

import itertools

import pytest

from faceup.agents import LEVELS, load_opponent
from faceup.errors import FaceupError
from faceup.games import new_game
from tests.agents.helpers import positions_of, win_rate
from tests.games.positions import thirteen


@pytest.mark.parametrize(("lower", "higher"), list(itertools.pairwise(LEVELS)))
def test_each_level_is_one_even_step_above_the_last(lower, higher):
    assert 0.54 <= win_rate(higher, lower, 1000) <= 0.64


def test_level_1_loses_to_a_beginner():
    assert win_rate("level:1", "greedy", 1000) <= 0.4


def test_level_10_is_the_expert_and_every_level_advises_as_it_does():
    expert, top, bottom = map(load_opponent, ("expert", "level:10", "level:1"))
    for game in positions_of("thirteen", 1, "level:5", players=2):
        assert top.choose(game) == expert.choose(game)
        assert bottom.advise(game) == expert.advise(game)


@pytest.mark.parametrize("players", [1, 2, 4])
def test_a_lapse_leaves_no_fill_or_four_undone(players):
    level = load_opponent("level:1")
    games = [game for seed in range(5) for game in positions_of("thirteen", seed, players=players)]
    chores = {"fill", "four J", "four Q", "four K"}
    tempted = [
        game for game in games if "end" in (legal := game.legal_moves()) and chores & {*legal}
    ]
    assert len(tempted) > 20
    for game in tempted:
        if level.choose(game) == "end":
            seat = game.seat
            game.play("end")
            assert game.winner == seat


def test_a_lapse_neither_misses_a_win_on_the_spot_nor_walks_into_a_loss():
    def outcome(game, move):
        after = game.copy()
        after.play(move)
        if "+" in move and not after.over:
            after.play("end")
            return "won" if after.winner == game.seat else None
        if after.over and move not in ("fill", "recall"):  # chance decides those
            return "won" if after.winner == game.seat else "lost"
        return None

    level, met = load_opponent("level:1"), []
    for seed, players in itertools.product(range(20), (1, 2)):
        for game in positions_of("thirteen", seed, players=players):
            outcomes = {move: outcome(game, move) for move in game.legal_moves()}
            if len(kinds := set(outcomes.values())) > 1:
                met += kinds
                chosen = outcomes[level.choose(game)]
                assert chosen == ("won" if "won" in kinds else None)
    assert {"won", "lost"} <= set(met)


def test_a_level_is_not_swayed_by_hidden_cards():
    game = thirteen("K 8 5 A Q 7 6 2 9 4 J 5 * 8 10 3", "10+3", players=2)
    choices = {load_opponent("level:4", seed=1).choose(game.sample(seed)) for seed in range(20)}
    assert len(choices) == 1


@pytest.mark.parametrize("name", ["level:0", "level:11", "level:", "level:2.5"])
def test_an_unknown_level_is_refused(name):
    with pytest.raises(FaceupError, match="N in level:N must be a whole number from 1 to 10"):
        load_opponent(name)


def test_patience_has_no_levels():
    with pytest.raises(FaceupError, match="level:3 does not play patience"):
        load_opponent("level:3").choose(new_game("patience"))
