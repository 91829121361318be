"""A `GameArray` does to each of its games what a `Game` does."""

import pickle
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest

from faceup import FaceupError
from faceup.agents import load_opponent
from faceup.envs import observe
from faceup.errors import IllegalMoveError
from faceup.games import GameArray, new_game
from tests.envs.helpers import assert_same, legal_action

each_game = pytest.mark.parametrize(
    ("name", "rules"),
    [("13", {}), ("13", {"players": 3, "decks": 2}), ("patience", {"limit": 40}), ("quicky", {})],
)


@each_game
def test_it_plays_whole_games_as_single_ones_do(name, rules):
    array, chance = GameArray.new(name, 4, seed=5, **rules), np.random.default_rng(0)
    games = [new_game(name, seed=5 + row, **rules) for row in range(4)]
    while games:
        assert_same(observe(array), observe(games))
        assert array.seat.tolist() == [game.seat for game in games]
        assert array.scores.tolist() == [game.scores for game in games]
        assert np.isnan(array.results).all()
        actions = legal_action(observe(array)[1], chance)
        before, array = array, array.play(actions)
        assert before.keys().tolist() == [game.key() for game in games]
        for game, action in zip(games, actions, strict=True):
            game.play(action)
        assert array.results[array.over].tolist() == [game.results for game in games if game.over]
        array, games = array[~array.over], [game for game in games if not game.over]
    assert observe(array)[0].shape[0] == len(array.play([])) == len(array.keys()) == 0


@each_game
def test_afterstates_and_outcomes_are_those_of_single_games(name, rules):
    array = GameArray.new(name, 30, seed=0, **rules)
    array = array.play(observe(array)[1].argmax(1))
    rows, actions = np.nonzero(observe(array)[1])
    after = array[rows].afterstates(actions)
    singles = [array[row].afterstate(action) for row, action in zip(rows, actions, strict=True)]
    assert after.keys().tolist() == [game.key() for game in singles]
    assert 0 < after.pending.sum() < len(after)
    parents, odds, following = after.outcomes()
    assert np.bincount(parents, odds, len(after)) == pytest.approx(1.0 * after.pending)
    wanted = [(each.odds, each.game.key()) for game in singles for each in game.outcomes()]
    assert list(zip(odds, following.keys(), strict=True)) == wanted


@pytest.mark.parametrize(("name", "moves"), [("13", ["8+5", "fill"]), ("patience", ["draw"])])
def test_a_sample_differs_by_row_and_keeps_nothing_of_the_unseen_cards(name, moves):
    def futures(games):
        for move in moves:
            games = games.play([game.MOVES.index(move)] * 40)
        return games.keys().tolist()

    game = next(g for seed in range(99) if not (g := new_game(name, seed=seed)).why_not(moves[0]))
    same, other = GameArray([game] * 40), GameArray([game.sample(9)] * 40)
    assert len(set(futures(same))) == 1
    assert len(set(futures(same.sample(1)))) > 10
    assert futures(same.sample(1)) == futures(other.sample(1)) != futures(same.sample(2))


def test_it_is_indexed_and_joined_as_an_array_is():
    array = GameArray.new("13", 5, seed=0)
    keys = array.keys()
    for index in slice(None, None, -2), [4, -1, 0], np.arange(5) > 2, []:
        assert array[index].keys().tolist() == keys[index].tolist()
    array[np.int64(-1)].play(array[4].legal_actions()[0])
    joined = GameArray([array[3:], array[0], pickle.loads(pickle.dumps(array))])
    assert joined.keys().tolist() == keys[[3, 4, 0, 0, 1, 2, 3, 4]].tolist()
    assert [game.key() for game in array] == keys.tolist()


@pytest.mark.parametrize(
    "index", [5, -6, [0, 5], 0.5, [0.5], "a", None, [[0]], [True], True, 2**70]
)
def test_a_bad_index_is_refused(index):
    with pytest.raises(FaceupError, match="indices below 5") as caught:
        GameArray.new("13", 5)[index]
    assert isinstance(caught.value, IndexError)


@pytest.mark.parametrize("method", [GameArray.play, GameArray.afterstates])
def test_a_bad_action_is_refused_and_changes_nothing(method):
    array = GameArray.new("13", 2, seed=0)
    keys, (legal, other) = array.keys(), observe(array)[1].argmax(1)
    for actions in [legal, -1], [legal, 110], [legal], [0.0, 1.0], None, [[0], []], [True, True]:
        with pytest.raises(FaceupError, match="whole number"):
            method(array, actions)
    with pytest.raises(IllegalMoveError, match="can't play end in game 1"):
        method(array, [legal, 109])
    pending = array.play([legal, other]).afterstates([97, 97])
    with pytest.raises(IllegalMoveError, match="chance is to move"):
        method(pending, [109, 109])
    assert (array.keys() == keys).all()


def test_what_is_not_one_game_under_one_set_of_rules_is_refused():
    solo, patience = new_game("13"), new_game("patience")
    for games in (
        *([], None, solo, "13", [solo, 3], np.zeros(3), np.zeros(3, solo.states.dtype)),
        *([solo, patience], [patience, new_game("quicky")], [solo, new_game("13", decks=2)]),
    ):
        with pytest.raises(FaceupError):
            GameArray(games)


def test_agents_and_batches_share_it():
    batch, expert = gym.make_vec("faceup/ThirteenDuel-v1", 6), load_opponent("expert")
    seen, _ = batch.reset(seed=0)
    array = batch.games
    assert_same(observe(array)[0], seen)
    assert_same(expert.values(array), expert.values(list(array)))
    wanted = [game.MOVES.index(expert.choose(game)) for game in array]
    assert expert.act(array).tolist() == wanted
    assert expert.policy(array).act(array, np.arange(6)).tolist() == wanted


def test_nothing_that_it_hands_out_can_change_it():
    array = GameArray.new("13", 3, seed=0)
    keys = array.keys()
    for states in np.asarray(array), array.states, array[1:].states:
        with pytest.raises(ValueError, match="read-only"):
            states["table"] = 0
    np.array(array)["table"] = 0
    assert (array.keys() == keys).all()


@pytest.mark.parametrize(("name", "rules"), [("13", {"players": 2}), ("patience", {})])
def test_an_empty_one_gives_empty_results(name, rules):
    some, expert = GameArray.new(name, 2, seed=0, **rules), load_opponent("expert")
    seats = some[0].players
    for none in some[some.over], GameArray(some[:0]), GameArray.new(name, 0, **rules):
        assert none.rules == some.rules
        assert none.results.shape == none.scores.shape == expert.values(none).shape == (0, seats)
        assert [len(array) for array in observe(none)] == [0, 0]
        assert len(none.play(expert.act(none))) == len(none.sample().afterstates([])) == 0
        assert [len(array) for array in (none.keys(), *none.outcomes(), list(none))] == [0] * 5
        assert len(GameArray([none, some])) == 2


def test_taking_one_game_allocates_nothing_for_the_others():
    array = GameArray.new("13", 200_000, seed=0)
    array[3], array[[3, 4]]
    tracemalloc.start()
    array[3], array[[3, 4]], array[3:5]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(array)
