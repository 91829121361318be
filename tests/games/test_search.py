"""Keys, afterstates, chance outcomes and values."""

from collections import Counter
from itertools import pairwise

import pytest

from faceup.agents import load_opponent
from faceup.errors import FaceupError, IllegalMoveError
from faceup.games import new_game
from tests.games.positions import random_game, thirteen

GAMES = [("thirteen", {"players": 3}), ("patience", {"hard": True}), ("quicky", {})]
each_game = pytest.mark.parametrize(("name", "rules"), GAMES)
BOARD = "K K K J J 5 5 5 5 3 10 2 A 7 6 8"


def positions(name, rules):
    return [game.copy() for game in random_game(name, 1, **rules)]


def leaves(game, odds=1.0):
    if not game.pending:
        yield game.key(), odds
    for outcome in game.outcomes():
        yield from leaves(outcome.game, odds * outcome.odds)


@each_game
def test_a_key_tells_positions_apart_and_ignores_unseen_cards(name, rules):
    games = positions(name, rules)
    assert len({game.key() for game in games}) == len(games)
    assert all(game.sample().key() == game.key() for game in games)


def test_the_order_of_moves_is_no_part_of_a_key():
    board = "K K K K J J J J 5 3 10 2 A 7 6 8"
    assert (
        thirteen(board, "four K, 10+3, four J").key()
        == thirteen(board, "four J, four K, 10+3").key()
    )


@each_game
def test_every_move_leads_through_its_afterstate_to_one_of_the_outcomes(name, rules):
    games, chance_steps = positions(name, rules), 0
    for game, following in pairwise(games):
        before, played = game.key(), following.history[-1]
        after = game.afterstate(played.name)
        assert after.key() == game.sample().afterstate(played.name).key()
        if len(played.ranks) < 3:
            odds = list(leaves(after))
            assert following.key() in dict(odds)
            assert sum(each for _, each in odds) == pytest.approx(1)
            assert odds == list(leaves(game.sample().afterstate(played.name)))
        assert game.key() == before
        chance_steps += after.pending
    assert chance_steps


def test_the_odds_are_those_of_play():
    game, odds = thirteen(BOARD, "10+3"), Counter()
    for key, each in leaves(game.afterstate("fill")):
        odds[key] += each
    dealt = Counter()
    for seed in range(3000):
        (sample := game.sample(seed)).play("fill")
        dealt[sample.key()] += 1
    assert all(
        abs(dealt[key] - 3000 * each) < 5 * (3000 * each) ** 0.5 for key, each in odds.items()
    )
    assert {each.card: each.odds for each in game.afterstate("fill").outcomes()}["K"] == 1 / 38


def test_a_pending_game_has_no_move_for_anyone():
    game = thirteen(BOARD, "10+3")
    after, drawn = game.afterstate("fill"), new_game("patience").afterstate("draw")
    assert (after.legal_moves(), game.outcomes(), after.results) == ([], [], None)
    with pytest.raises(FaceupError, match="no position"):
        after.position()
    for refused in (
        lambda: after.play("end"),
        lambda: after.afterstate("end"),
        lambda: drawn.play("time"),
        lambda: game.afterstate("10+3"),
        lambda: game.afterstate("fill 8 8"),
        lambda: load_opponent("expert").choose(after),
        lambda: load_opponent("champion").advise(after),
    ):
        with pytest.raises(IllegalMoveError):
            refused()


def test_the_values_of_afterstates_are_the_experts_advice():
    expert, games = load_opponent("expert"), positions("thirteen", {"players": 3})
    for game in games[:-1:5]:
        values = expert.values(game.afterstate(move) for move in game.legal_moves())
        advice = {each.move: each.value for each in expert.advise(game)}
        advised = [advice[move] for move in game.legal_moves()]
        assert values[:, game.seat] == pytest.approx(advised, abs=1e-5)  # summed in another order
    assert expert.values(games)[-1].tolist() == games[-1].results
    for agent, wrong in ("expert", []), ("expert", [games[0], new_game("13")]), ("greedy", games):
        with pytest.raises(FaceupError):
            load_opponent(agent).values(wrong)


def test_the_cards_alone_have_one_key_however_many_passes_led_to_them():
    game, passes = new_game("patience", seed=0), []
    for _ in range(2):
        while "draw" in game.legal_moves():
            game.play("draw")
        passes.append(game.copy())
        game.play("flip")
    assert passes[0].key() != passes[1].key()
    assert passes[0].key(cards_only=True) == passes[1].key(cards_only=True)
    assert game.key(cards_only=True) != passes[1].key(cards_only=True)
