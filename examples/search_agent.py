"""A small expectimax search on the public game interface.

    python examples/search_agent.py --depth 2

It grows the tree a level at a time, so that `expert` can value all the leaves in one call.
"""

import argparse

import numpy as np

from faceup.agents import load_opponent
from faceup.arena import evaluate
from faceup.games import Game

Level = dict[bytes, Game]
"""The positions at one depth, by their keys, so that each is searched once."""

Branches = dict[bytes, list[tuple[float, bytes]]]
"""For each position of a level, the odds and the key of each of its children."""


class Expectimax:
    """Looks `depth` steps ahead. A step is a move, or one card that chance turns."""

    def __init__(self, depth: int) -> None:
        self.name, self.depth = f"expectimax:{depth}", depth
        self.network = load_opponent("expert")

    def choose(self, game: Game) -> str:
        afterstates = [game.afterstate(move) for move in game.legal_moves()]
        values = self.values({child.key(): child for child in afterstates}, self.depth - 1)
        worth = [values[child.key()][game.seat] for child in afterstates]
        return game.legal_moves()[worth.index(max(worth))]

    def values(self, level: Level, depth: int) -> dict[bytes, np.ndarray]:
        """What each position is worth to each seat. A mover takes its best, and chance the mean."""
        if depth == 0:
            return dict(zip(level, self.network.values(level.values()), strict=True))
        next_level, branches = expand(level)
        next_values, values = self.values(next_level, depth - 1), {}
        for key, game in level.items():
            weighted = np.array([odds * next_values[child] for odds, child in branches[key]])
            if game.pending:
                values[key] = weighted.sum(axis=0)
            else:
                values[key] = weighted[weighted[:, game.seat].argmax()]
        return values


def expand(level: Level) -> tuple[Level, Branches]:
    """The level below, and the branches that lead to it."""
    next_level: Level = {}
    branches: Branches = {key: [] for key in level}
    for key, game in level.items():
        for odds, child in children(game):
            child_key = child.key()
            next_level[child_key] = child
            branches[key].append((odds, child_key))
    return next_level, branches


def children(game: Game) -> list[tuple[float, Game]]:
    """The games one step on, with their odds. A finished game stays as it is."""
    if game.pending:
        return [(outcome.odds, outcome.game) for outcome in game.outcomes()]
    return [(1.0, game.afterstate(move)) for move in game.legal_actions()] or [(1.0, game)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("--games", type=int, default=200)
    args = parser.parse_args()
    result = evaluate("thirteen", Expectimax(args.depth), vs="heuristic", games=args.games)
    print(f"Against heuristic it wins {result.win_rate:.1%} of {result.games:,} games.")
