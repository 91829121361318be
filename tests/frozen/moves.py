"""The moves of the built-in agents, each playing every seat of a few deals.

A line is `game rules seed: move, move, ...`.
"""

import json
from pathlib import Path

from faceup.agents import load_opponent
from faceup.games import new_game

FOLDER = Path(__file__).with_name("moves")

# There is a size for each shipped network.
THIRTEEN = [
    ("thirteen", {"players": 1}),
    ("thirteen", {"players": 2}),
    ("thirteen", {"players": 3, "decks": 2, "pair_limit": 1, "face_points": "card"}),
    ("thirteen", {"players": 4, "decks": 4}),
]
PATIENCE = [(game, {"hard": hard}) for game in ("patience", "quicky") for hard in (False, True)]

# Each agent's games, and how many deals of each.
AGENTS = {
    "random": (THIRTEEN + PATIENCE, 1),
    "greedy": (THIRTEEN + PATIENCE, 2),
    "heuristic": (THIRTEEN + PATIENCE, 2),
    "mcts:50": (THIRTEEN + PATIENCE[1::2], 2),
    "expert": (THIRTEEN + PATIENCE, 2),
}

# Between moves that a network values alike, rounding decides, and that differs by processor. So
# a small share of its moves may differ, if only by so much in value.
BY_NETWORK = {"expert"}
SHARE, ROUNDING = 0.01, 1e-5


def path_of(agent):
    return FOLDER / f"{agent.replace(':', '-')}.txt"


def line_of(agent, name, rules, seed):
    game, player = new_game(name, seed=seed, **rules), load_opponent(agent, seed)
    while not game.over:
        game.play(player.choose(game))
    moves = ", ".join(played.name for played in game.history)
    return f"{name} {json.dumps(rules, separators=(',', ':'))} {seed}: {moves}\n"


def write():
    FOLDER.mkdir(exist_ok=True)
    for agent, (games, deals) in AGENTS.items():
        lines = [line_of(agent, *game, seed) for game in games for seed in range(deals)]
        path_of(agent).write_text("".join(lines))


def valued_alike(agent, game, one, other):
    judge = load_opponent(agent)
    values = {advice.move: advice.value for advice in judge.advise(game)}
    return abs(values[one] - values[other]) < ROUNDING


def drift(agent, path):
    """The moves in the file that the agent no longer makes."""
    differences, ties, total = [], [], 0
    for line in path.read_text().splitlines():
        deal, moves = line.split(": ")
        name, rules, seed = deal.split()
        game = new_game(name, seed=int(seed), **json.loads(rules))
        player = load_opponent(agent, int(seed))
        for number, recorded in enumerate(moves.split(", "), 1):
            total += 1
            if (move := player.choose(game)) != recorded:
                tie = agent in BY_NETWORK and valued_alike(agent, game, move, recorded)
                found = f"{deal}, move {number}: recorded {recorded}, now {move}"
                (ties if tie else differences).append(found)
            game.play(recorded)
        assert game.over, f"{deal} goes on after its last recorded move"
    return differences + (ties if len(ties) > SHARE * total else [])
