import itertools
from collections import Counter

import pytest

from faceup.agents import BUILT_IN, load_opponent
from faceup.agents.shipped import FOLDER, shipped_file, shipped_names
from faceup.games import new_game, replay
from faceup.training import settings_for
from faceup.training.recipes import with_present_names
from tests.agents.helpers import positions_of, win_rate


def choice(agent, board, *moves, players=2):
    game = replay("\n".join(["game 13", f"players {players}", f"board {board}", *moves]))
    return load_opponent(agent).choose(game)


def test_greedy_prefers_four_then_fill_then_pair_then_the_smallest_set_then_end():
    board = "J J J J * * K K Q 10 3 9 2 2 A 5"
    moves = ["four J", "fill 6 6 6 6", "pair K", "fill 7 7 7 8", "10+3", "fill 8 8", "end"]
    for made, move in enumerate(moves):
        assert move.startswith(choice("greedy", board, *moves[:made]))


def test_greedy_matches_only_when_nothing_else_is_legal():
    board = "game 13\npair_limit 0\nboard * * J J J Q Q Q K K K 10 10 10 9 "
    assert load_opponent("greedy").choose(replay(board + "9")) == "match"
    assert load_opponent("greedy").choose(replay(board + "4")) == "9+4"


def test_the_heuristic_takes_a_set_that_leaves_none():
    board = "J J J Q Q Q K K K 10 10 10 9 6 4 3"
    assert (choice("greedy", board), choice("heuristic", board)) == ("10+3", "6+4+3")


def test_the_heuristic_avoids_a_set_that_lets_the_next_player_leave_none():
    board = "J J J Q Q Q K K K 10 8 7 6 5 3 2"  # after 10+3, 6+5+2 would leave 8 and 7
    assert (choice("greedy", board), choice("heuristic", board)) == ("10+3", "8+5")


def test_the_solo_heuristic_recalls_the_ace_that_the_total_lacks():
    board, first = "* J J Q Q K K 10 2 A 9 4 8 5 7 6", ["10+2+A", "fill 3 3 3"]
    assert choice("greedy", board, *first, players=1) == "end"
    assert choice("heuristic", board, *first, players=1) == "recall"


def test_random_picks_each_legal_move_alike():
    game, agent = new_game("thirteen", seed=3), load_opponent("random", seed=0)
    legal = game.legal_moves()
    counts = Counter(agent.choose(game) for _ in range(200 * len(legal)))
    assert set(counts) == set(legal)
    assert all(150 < count < 250 for count in counts.values())


@pytest.mark.parametrize("name", [*BUILT_IN, "mcts:30"])
def test_no_agent_is_swayed_by_hidden_cards(name):
    for game in list(positions_of("thirteen", 4, players=2))[::3]:
        choices = {load_opponent(name, seed=1).choose(game.sample(seed)) for seed in range(3)}
        assert choices == {load_opponent(name, seed=1).choose(game)}


@pytest.mark.parametrize("name", ["easy", "expert", "champion", "mcts:30"])
@pytest.mark.parametrize(
    "rules",
    [
        {"players": 1},
        {"players": 3, "pair_limit": 99},
        {"players": 4, "decks": 2, "face_points": "card"},
    ],
)
def test_the_shipped_opponents_finish_games_under_any_rules(name, rules):
    assert len(list(positions_of("thirteen", 2, name, **rules))) > 5


def test_each_level_beats_the_one_below():
    assert win_rate("expert", "heuristic", 1000) > 0.83
    assert win_rate("expert", "medium", 300) > 0.6
    assert win_rate("medium", "easy", 300) > 0.6
    assert win_rate("expert", "expert", 1000, players=1) > 0.3


@pytest.mark.parametrize(("players", "decks"), list(itertools.product([1, 2, 3, 4], repeat=2)))
def test_the_expert_beats_the_heuristic_in_every_size(players, decks):
    games = 8000 if decks > 2 and players > 1 else 400  # luck leaves a narrow lead in those
    size = {"deals": games // players, "players": players, "decks": decks}
    assert win_rate("expert", "heuristic", **size) > win_rate("heuristic", "heuristic", **size)


def test_every_shipped_network_comes_from_its_recipe_and_they_are_small():
    for name in shipped_names():
        file = shipped_file(name)
        used, recipe = with_present_names(file.training["settings"]), settings_for(file.game, name)
        assert (used["rules"], used["steps"]) == (recipe.rules, recipe.steps)
        assert used["td"] == {key: getattr(recipe.td, key) for key in used["td"]}
        assert used["keep"] == "last" or file.game != "thirteen"
    assert sum(path.stat().st_size for path in FOLDER.glob("*.safetensors")) < 6_000_000
