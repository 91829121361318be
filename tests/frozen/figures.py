"""The figures of a few small arena runs, without their times."""

import json
import random
from pathlib import Path

from faceup.arena import calibrate, evaluate, self_play_stats, tournament

FOLDER = Path(__file__).with_name("figures")


class Reseeded:
    """Moves at random, by the seed that it is given for each game."""

    def reseed(self, seed):
        self.chance = random.Random(seed)

    def choose(self, game):
        moves = game.legal_moves()
        return moves[int(self.chance.random() * len(moves))]


class TriesItsCopy:
    """Its move depends on how chance falls in its copy, and on Python's global generator."""

    def choose(self, game):
        moves = game.legal_moves()
        game.play("fill" if "fill" in moves else moves[0])
        return moves[(len(game.legal_moves()) + int(2 * random.random())) % len(moves)]


# One near tie can change a network's whole game on another processor, so networks play few games.
RUNS = {
    "duel": lambda: evaluate("thirteen", "heuristic", "random", games=60),
    "duel-search": lambda: evaluate("thirteen", "mcts:20", "greedy", games=20, seed=1),
    "duel-reseeded": lambda: evaluate("thirteen", Reseeded(), "random", games=20),
    "duel-copy": lambda: evaluate("thirteen", TriesItsCopy(), Reseeded(), games=20),
    "three-seats": lambda: evaluate("thirteen", "random", "greedy", games=30, players=3, decks=2),
    "solo": lambda: evaluate("thirteen", "heuristic", "random", games=40, players=1),
    "patience": lambda: evaluate("patience", "heuristic", "random", games=20, hard=True),
    "quicky": lambda: evaluate("quicky", Reseeded(), "greedy", games=6),
    "tournament": lambda: tournament(
        "thirteen", {"random": "random", "heuristic": "heuristic", "mine": Reseeded()}, games=20
    ),
    "calibration": lambda: calibrate("expert", games=4),
    "self-play": lambda: self_play_stats("random", decks=[2], players=[3], games=40)[0],
    "self-play-solo": lambda: self_play_stats("heuristic", decks=[1], players=[1], games=40)[0],
}


def flattened(value, name=""):
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if not isinstance(value, dict) or not value:
        return {name.removeprefix("."): "(empty)" if value == {} else value}
    entries = [flattened(value[key], f"{name}.{key}") for key in value if key != "ms_per_move"]
    return {key: leaf for entry in entries for key, leaf in entry.items()}


def measured(run):
    return flattened(RUNS[run]().as_dict())


def recorded(run):
    return json.loads((FOLDER / f"{run}.json").read_text())


def write():
    FOLDER.mkdir(exist_ok=True)
    for run in RUNS:
        figures = {
            name: round(value, 6) + 0.0 if isinstance(value, float) else value
            for name, value in measured(run).items()
        }
        (FOLDER / f"{run}.json").write_text(json.dumps(figures, indent=1) + "\n")
