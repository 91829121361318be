"""A small expectimax search on the public game interface, with `expert` to value its leaves.

python examples/search_agent.py --depth 2
"""

import argparse

from faceup.agents import load_opponent
from faceup.arena import evaluate
from faceup.games import Game

Branches = list[tuple[float, bytes]]


class Expectimax:
    """Looks so many steps ahead. A step is a move, or one card that chance turns."""

    def __init__(self, depth: int) -> None:
        self.name, self.depth = f"expectimax:{depth}", depth
        self.network = load_opponent("expert")

    def choose(self, game: Game) -> str:
        # Grow the tree a level at a time. Positions with the same key are searched once.
        levels: list[dict[bytes, Game]] = [{game.key(): game}]
        branches: list[dict[bytes, Branches]] = []
        for _ in range(self.depth):
            level: dict[bytes, Game] = {}
            ways = {}
            for key, position in levels[-1].items():
                children = [(odds, child.key(), child) for odds, child in following(position)]
                ways[key] = [(odds, child_key) for odds, child_key, _ in children]
                level |= {child_key: child for _, child_key, child in children}
            levels.append(level)
            branches.append(ways)

        # Value all the leaves in one call. Then a mover takes its best, and chance the mean.
        leaves = levels[-1]
        values = dict(zip(leaves, self.network.values(leaves.values()), strict=True))
        for level, ways in zip(levels[-2:0:-1], branches[:0:-1], strict=True):
            above = {}
            for key, position in level.items():
                below = [odds * values[child] for odds, child in ways[key]]
                best = max(below, key=lambda value: value[position.seat])
                above[key] = sum(below) if position.pending else best
            values = above
        worth = [values[child][game.seat] for _, child in branches[0][game.key()]]
        return game.legal_moves()[worth.index(max(worth))]


def following(game: Game) -> list[tuple[float, Game]]:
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
