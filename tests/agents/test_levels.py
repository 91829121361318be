"""`level:1` to `level:10`."""

import itertools

import pytest

from faceup.agents import LEVELS, load_opponent
from faceup.agents.thirteen.levels import LAPSES
from faceup.errors import FaceupError
from faceup.games import from_position, new_game
from faceup.games.cards import RANK_NAMES
from tests.agents.helpers import positions_of, win_rate
from tests.games.positions import thirteen


@pytest.mark.parametrize(("lower", "higher"), list(itertools.pairwise(LEVELS[::3])))
def test_every_three_levels_make_an_even_step(lower, higher):
    assert 0.58 <= win_rate(higher, lower, 300) <= 0.72


def test_a_level_has_fewer_lapses_than_the_one_below():
    assert all(lower > higher for lower, higher in itertools.pairwise(LAPSES.values()))


@pytest.mark.parametrize("rules", [{"table_size": 20}, {"table_size": 12, "winner": "points"}])
def test_the_ladder_rises_under_house_rules(rules):
    low, middle, high = (win_rate(f"level:{n}", "greedy", 40, **rules) for n in (1, 6, 10))
    assert low + 0.05 < middle < high - 0.05


def test_level_2_loses_to_a_beginner_and_seldom_passes_over_a_set_of_two_for_a_long_one():
    assert win_rate("level:2", "greedy", 300) <= 0.35
    level, sizes = load_opponent("level:2", seed=0), []
    for seed in range(100):
        for game in positions_of("thirteen", seed, "level:2", players=2):
            if game.legal_moves()[0].count("+") == 1 and "+" in (move := level.choose(game)):
                sizes.append(move.count("+") + 1)
    assert len(sizes) > 500
    assert sum(size >= 4 for size in sizes) < 0.05 * len(sizes)


def test_level_10_is_nearly_the_expert_and_every_level_advises_as_that_does():
    assert win_rate("level:10", "expert", 2000) >= 0.485
    for game in positions_of("thirteen", 1, "level:5", players=2):
        assert load_opponent("level:1").advise(game) == load_opponent("expert").advise(game)


@pytest.mark.parametrize(("name", "level"), [("easy", "level:3"), ("medium", "level:6")])
def test_easy_and_medium_are_names_for_levels(name, level):
    games = list(positions_of("thirteen", 1, players=2))
    named, numbered = load_opponent(name, 0), load_opponent(level, 0)
    assert list(map(named.choose, games)) == list(map(numbered.choose, games))


def test_among_nearly_equal_moves_a_level_takes_the_points():
    def pay(game, move):
        return sum(points for _, points in game.points(move))

    expert, level, gains = load_opponent("expert"), load_opponent("level:10"), []
    for seed in range(30):
        for game in positions_of("thirteen", seed, "expert", players=2):
            values = {advice.move: advice.value for advice in expert.advise(game)}
            best, made = expert.choose(game), level.choose(game)
            if made != best and not any("four" in move for move in values):
                assert values[made] >= values[best] - 0.0101
                gains.append(pay(game, made) - pay(game, best))
    assert sum(gain > 0 for gain in gains) > 10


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


def test_even_a_strong_level_takes_a_four_that_the_expert_would_leave():
    expert, level = load_opponent("expert"), load_opponent("level:10", seed=0)
    games = [game for seed in range(8) for game in positions_of("thirteen", seed, "expert")]
    fours = [game for game in games if any("four" in move for move in game.legal_moves())]
    left = [game for game in fours if expert.choose(game) == "end"]
    assert left
    assert "end" not in map(level.choose, left)


def test_a_win_that_takes_looking_ahead_is_missed_only_in_a_lapse():
    table = ["10", "9", "6", "4", "3"]  # only 6+4+3 leaves no set
    discards = [card for card in RANK_NAMES[1:] for _ in range(4 - table.count(card))]
    game = from_position({"table": table, "discards": [*discards, "*", "*"]})
    assert game.legal_moves() == ["10+3", "9+4", "6+4+3"]
    assert load_opponent("level:10").choose(game) == "6+4+3"
    assert load_opponent("level:1").choose(game) == "10+3"


def test_a_lapse_does_not_end_a_turn_that_would_go_bust_if_it_can_help_it():
    table = "* * J J J Q Q Q K K K 10 9 8 7 6"
    position = {"table": table, "turn": 9, "set_made": True, "scores": [-400, 0]}
    game = from_position(position)
    assert load_opponent("level:1").choose(game) != "end"
    game.play("end")
    assert game.ending == "bust"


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
