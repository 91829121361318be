"""Every built-in agent plays each game. `make test-kernels` runs this with bounds checked."""

import pytest

from faceup.agents import load_opponent
from faceup.games import new_game

EVERYWHERE = ["random", "greedy", "heuristic", "expert", "champion"]
GAMES = [
    ("thirteen", {"players": 1}),
    ("thirteen", {"players": 2}),
    ("thirteen", {"players": 4, "decks": 4}),
    *((name, {"hard": hard}) for name in ("patience", "quicky") for hard in (False, True)),
]


@pytest.mark.parametrize(("name", "rules"), GAMES, ids=str)
def test_each_agent_finishes_a_game(name, rules):
    for agent in [*EVERYWHERE, "mcts:20"] + ["easy", "medium"] * (name == "thirteen"):
        game, player = new_game(name, seed=0, **rules), load_opponent(agent, seed=0)
        while not game.over:
            game.play(player.choose(game))  # an illegal move raises
        assert game.history
