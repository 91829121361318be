import itertools
import math
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

from faceup.agents import load_opponent
from faceup.agents.thirteen.endgame import position_key
from faceup.agents.thirteen.lookahead import move_values
from faceup.arena.regrets import solved_positions
from faceup.games import game_at, new_game
from faceup.games.cards import RANK_NAMES
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import SET_CARDS
from tests.agents.helpers import exact_values, positions_of, untrained_file
from tests.games.positions import random_rules


def small_position(rng, players, **house_rules):
    """Two sets, jokers and perhaps a king, with one card discarded and up to three in the deck."""
    state = new_game("thirteen", players=players, seed=0, **{"pair_limit": 1} | house_rules).state
    cards = [card for n in rng.integers(0, 12, 2) for card in SET_CARDS[n]]
    jokers = rng.integers(1, 3)
    gone, *cards = [*rng.permutation(cards), *[13] * rng.integers(0, 2), *[0] * jokers]
    cards, hidden = rng.permutation(cards), rng.integers(0, 4)
    state["deck"], state["deck_size"] = np.bincount(cards[:hidden], minlength=14), hidden
    state["table"] = np.bincount(cards[hidden:], minlength=14)
    state["discards"] = np.bincount([gone, 1, *[0] * (2 - jokers)], minlength=14)
    spaces = state["table_size"] - state["table"].sum()
    state["spaces"] = [min(2, spaces), 0, 0, max(0, spaces - 2)]
    state["moves"], state["turn"], state["recalls"] = 30, 12, 1
    state["scores"][:players] = state["bust"] + rng.choice([1500, 10, 140], players)
    rules.settle(state)
    return game_at(state)


def outcomes(game, move):
    """Every way that chance can complete a move, with its probability."""
    state = game.state
    pile = state["discards"] * (np.arange(14) > 0) if move == "recall" else state["deck"]
    cards = np.repeat(RANK_NAMES, pile)
    spaces = 1 if game.rules["fill_spaces"] == "one" else state["spaces"].sum()
    brought = {"recall": 1, "fill": min(len(cards), spaces)}.get(move, 0)
    for drawn, ways in Counter(itertools.combinations(cards, brought)).items():
        after = game.copy()
        after.play(" ".join([move, *drawn]))
        yield ways / math.comb(len(cards), brought), after


def brute_force(game, move, seat):
    """A seat's chance after a move, with no table and no pruning. Solo or two players."""
    chance = 0.0
    for probability, after in outcomes(game, move):
        if after.over:
            chance += probability * (after.winner == seat)
        else:
            pick = max if after.seat == seat else min
            chance += probability * pick(brute_force(after, m, seat) for m in after.legal_moves())
    return chance


@pytest.mark.parametrize("players", [1, 2])
def test_exact_values_agree_with_brute_force(players):
    champion, rng, values = load_opponent("champion"), np.random.default_rng(0), []
    for game in (small_position(rng, players) for _ in range(40)):
        for advice in [] if game.over else champion.advise(game):
            assert advice.exact
            assert advice.value == pytest.approx(brute_force(game, advice.move, 0), abs=1e-5)
            values.append(advice.value)
    assert sum(0 < value < 1 for value in values) > 10


def test_they_agree_under_random_rules_too():
    rng, values = np.random.default_rng(2), []
    for seed in range(70):
        house_rules = random_rules(seed, decks=1, pair_limit=seed % 2)
        house_rules["table_size"] = max(10, house_rules["table_size"])
        del house_rules["players"]
        game = small_position(rng, 2 - (seed % 6 == 0), **house_rules)
        if not game.over:
            expected = [brute_force(game, move, 0) for move in game.legal_moves()]
            assert exact_values(game.state, game.legal_actions()) == pytest.approx(
                expected, abs=1e-5
            )
            values += expected
    assert sum(0.01 < value < 0.99 for value in values) > 15


@pytest.mark.parametrize("players", [1, 2])
def test_the_search_reaches_the_exact_value_whatever_its_network_says(players):
    rng = np.random.default_rng(1)
    games = [game for _ in range(40) if not (game := small_position(rng, players)).over]
    network = untrained_file(games[0]).built.network
    for game in games:
        exact = exact_values(game.state, game.legal_actions())
        assert max(move_values(game.state, network, 20_000)) == pytest.approx(max(exact), abs=1e-5)


def test_the_search_gives_back_most_of_what_the_expert_loses_near_the_end():
    expert, lost = load_opponent("expert"), np.zeros(2)
    for game in (game for seed in range(60) for game in positions_of("13", seed, players=2)):
        moves = game.legal_actions()
        if game.state["deck_size"] <= 8 and (exact := exact_values(game.state, moves, 10_000)):
            searched = np.argmax(move_values(game.state, expert.policy(game).network, 2000))
            unsearched = game.legal_moves().index(expert.choose(game))
            lost += max(exact) - np.take(exact, [searched, unsearched])
    assert lost[0] < lost[1] / 4


def test_an_opening_is_not_called_exact():
    advice = load_opponent("champion").advise(new_game("thirteen", players=2, seed=1))
    assert not any(move.exact for move in advice)


def test_scores_tell_positions_apart_only_if_they_decide_or_someone_can_bust():
    for winner, score, distinct in (("last", 5000, 1), ("last", -480, 2), ("points", 5000, 2)):
        game = list(positions_of("thirteen", 1, "heuristic", players=2, winner=winner))[15]
        keys = set()
        for more in (0, 10):
            game.state["scores"][:2] = score + more
            keys.add(position_key(game.state))
        assert len(keys) == distinct


class TooLong(Exception):
    pass


def by_public_moves(game, move, seat, known, most):
    """`brute_force`, remembering each whole position as text, so that it reaches further."""
    chance = 0.0
    for probability, after in outcomes(game, move):
        if after.over:
            chance += probability * (after.winner == seat)
            continue
        if (key := str(after.position())) not in known:
            if len(known) > most:
                raise TooLong
            values = [by_public_moves(after, m, seat, known, most) for m in after.legal_moves()]
            known[key] = max(values) if after.seat == seat else min(values)
        chance += probability * known[key]
    return chance


def check_solved_positions(rows, most):
    """The deck sizes and the values of those that brute force gets through."""
    solved, checked = solved_positions("thirteen"), []
    for row in rows:
        game, known = game_at(solved.states[row]), {}
        with suppress(TooLong):
            values = [by_public_moves(game, m, game.seat, known, most) for m in game.legal_moves()]
            assert solved.values[row, game.legal_actions()] == pytest.approx(values, abs=1e-5)
            checked.append((int(game.state["deck_size"]), values))
    return checked


def test_the_shipped_values_agree_with_brute_force():
    (near,) = np.nonzero(solved_positions("thirteen").states["deck_size"] <= 4)
    checked = check_solved_positions(np.random.default_rng(0).choice(near, 200), most=150)
    assert len(checked) > 60
    assert {size for size, _ in checked} == {0, 1, 2, 3, 4}
    assert sum(0.01 < value < 0.99 for _, values in checked for value in values) >= 10
