import itertools

import numpy as np

from faceup.agents import load_opponent
from faceup.agents.features import feature_versions
from faceup.agents.hash_table import new_table
from faceup.agents.opponent_file import OpponentFile, rules_of
from faceup.agents.runner import play_out
from faceup.agents.thirteen import endgame
from faceup.games import new_game


def random_layers(widths, seed=0):
    rng = np.random.default_rng(seed)
    tensors = {}
    for n, (inputs, outputs) in enumerate(itertools.pairwise(widths)):
        tensors[f"layers.{n}.weight"] = rng.normal(0, inputs**-0.5, (outputs, inputs))
        tensors[f"layers.{n}.bias"] = rng.normal(0, 0.1, outputs)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def untrained_file(game, hidden=(70, 9), version=1):
    features = feature_versions(game.name)[version]
    tensors = random_layers([features.LEVELS.sum(), *hidden, 5])
    architecture = {"kind": "afterstate-value", "hidden": list(hidden)}
    return OpponentFile(game.name, rules_of(game), features.VERSION, architecture, tensors)


def positions_of(name, seed, agent="random", **rules):
    """Each position of one game, but the last."""
    game, player = new_game(name, seed=seed, **rules), load_opponent(agent, seed)
    while not game.over:
        yield game.copy()
        game.play(player.choose(game))


def exact_values(state, moves, nodes=60_000):
    return endgame.exact_values(state, moves, new_table(nodes))


def win_rate(agent, other, deals, **rules):
    """Of 13, from every seat."""
    game = new_game("thirteen", **{"players": 2} | rules)
    ours, theirs = (load_opponent(name).policy(game) for name in (agent, other))
    wins = []
    for seat in range(game.players):
        seats = [ours if n == seat else theirs for n in range(game.players)]
        wins.append(play_out(game.state, seats, np.arange(deals), 0)["winner"] == seat)
    return np.mean(wins)
