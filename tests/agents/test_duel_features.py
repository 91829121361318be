"""Version 2 of 13's features, and the odds of the last set that they read."""

import functools
import math
from dataclasses import replace

import numpy as np
import pytest

from faceup.agents.features import feature_versions, versions_for
from faceup.agents.onnx_export import onnx_inputs
from faceup.agents.opponent_file import read_opponent_file
from faceup.agents.thirteen import duel_features, last_set_odds, leftovers
from faceup.errors import OpponentError
from faceup.games import from_position, new_game
from faceup.games.thirteen.moves import SET_NEEDS
from tests.agents.helpers import positions_of, untrained_file

DUEL = new_game("thirteen", players=2)
PACK = [*"A23456789JQK", "10"] * 4 + ["*"] * 2


@functools.cache
def enough_at_hand(cards, copies, needed):
    shown = min(1, last_set_odds.SHOWN / cards)
    counts = range(needed, copies + 1)
    return sum(math.comb(copies, n) * shown**n * (1 - shown) ** (copies - n) for n in counts)


@functools.cache
def by_plain_recursion(heap):
    """The chance that whoever leaves the heap makes the last set."""
    cards, hope, rests = sum(heap), 0, heap - SET_NEEDS[:, :11]
    for rest in rests[rests.min(axis=1) >= 0].tolist():
        ranks = zip(heap, rest, strict=True)
        at_hand = math.prod(enough_at_hand(cards, n, n - left) for n, left in ranks if left < n)
        hope += at_hand * max(0, by_plain_recursion(tuple(rest)) - hope)
    return 1 - hope


def test_the_table_of_odds_agrees_with_plain_recursion():
    rng, unsure = np.random.default_rng(0), 0
    for _ in range(40):
        heap = np.array([0, *rng.binomial(4, 0.45, 10)], np.int8)
        index = leftovers.index_of(heap)
        entry = last_set_odds.table()[index]
        expected = by_plain_recursion(tuple(heap.tolist()))
        assert entry / 255 == pytest.approx(expected, abs=0.025)
        assert entry & 1 != leftovers.first_makes_last(leftovers.table()[index])
        unsure += 0.2 < expected < 0.8
    assert unsure >= 5


def features_after(move, table, deck="", **more):
    discards = list(PACK)
    for card in f"{table} {deck}".split():
        discards.remove(card)
    game = from_position({"players": 2, "table": table, "discards": discards} | more)
    inputs = onnx_inputs(untrained_file(game, version=2), game)
    levels = iter(inputs["features"][game.legal_moves().index(move)].tolist())
    return {name: [next(levels) for _ in tops] for name, tops in duel_features.FEATURES.items()}


def test_a_set_that_leaves_the_other_player_the_last_one_has_no_odds():
    table = "10 9 4 3 A K"
    assert features_after("9+3+A", table, "Q")["last_set"] == [31, 1]
    losing = features_after("10+3", table, "Q")
    assert (losing["last_set"], losing["next_set"]) == ([0, 0], [16, 16, 0, 1])


def test_a_set_that_lacks_a_card_counts_by_the_chance_that_a_fill_brings_it():
    table = "10 10 10 10 9 9 9 K K K Q Q Q J J"  # with one space, and the 3 one card of four
    found = features_after("end", table, "3 K Q J", set_made=True)
    assert found["next_set"] == [0, 4, 6, 0]


def test_a_recall_is_worth_the_share_of_the_discards_that_make_no_set():
    found = features_after("recall", "10 *", set_made=True, used={"recall": 1})
    assert found["recall"][1] == 1 + 31 * 47 // 51  # only the four 3s would make one


def test_the_features_know_nothing_of_the_undrawn_cards():
    file = untrained_file(DUEL, version=2)
    for game in positions_of("thirteen", 3, players=2):
        one, other = (onnx_inputs(file, game.sample(seed))["features"] for seed in (1, 2))
        assert np.array_equal(one, other)


def test_version_2_is_only_for_two_players_and_one_deck():
    others = [new_game("thirteen", players=3), new_game("thirteen", players=2, decks=2)]
    assert versions_for([DUEL, new_game("thirteen", players=2, pair_limit=0)]) == [1, 2, 5]
    assert [versions_for([DUEL, other]) for other in others] == [[1, 5], [1, 5]]


def test_no_two_versions_have_as_many_inputs():
    sizes = [each.LEVELS.sum() for each in feature_versions("thirteen").values()]
    assert len(set(sizes)) == len(sizes) > 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rules": {}}, "`rules` are not those"),
        ({"rules": {"players": [2], "decks": [1, 2]}}, "`rules` are not those"),
        ({"observation_version": 1}, "don't fit"),
        ({"observation_version": 9}, "gives version 5; upgrade"),
    ],
)
def test_a_file_that_does_not_fit_its_features_is_refused(tmp_path, change, cause):
    replace(untrained_file(DUEL, version=2), **change).write(tmp_path / "file")
    with pytest.raises(OpponentError, match=cause):
        read_opponent_file(tmp_path / "file")
