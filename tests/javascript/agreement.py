"""How often JavaScript plays as Python does: `python -m tests.javascript.agreement [POSITIONS]`."""

import itertools
import sys
import tempfile
from collections import Counter
from pathlib import Path

from faceup.agents import load_opponent
from faceup.agents.exporting import find_exported
from tests.agents.helpers import positions_of
from tests.javascript.node import call

SIZES = [{"players": p, "decks": d} for p, d in itertools.product([1, 2, 3, 4], repeat=2)]
HOUSE_RULES = [{}, {"pair_limit": 0}, {}, {"pair_limit": 99, "face_points": "card"}, {}]
PLAYERS = ["random", "level:5", "expert"]
ROUNDING = 1e-5  # of a win chance, between 32-bit and 64-bit sums


def varied_positions(size, count, every=1):
    """From whole games of weak and strong players, under the usual rules and house rules."""
    first = SIZES.index(size)
    games = (
        positions_of("thirteen", seed, PLAYERS[seed % 3], **size, **HOUSE_RULES[seed % 5])
        for seed in itertools.count(first)
    )
    return list(itertools.islice(itertools.chain.from_iterable(games), 0, count * every, every))


def compare(folder, count, every=1):
    """Counts of the positions, and of those that differ in each way, with `count` at each size."""
    calls, games = [], []
    for number, size in enumerate(SIZES):
        find_exported("expert", None, size).file.write(folder / f"{number}.safetensors")
        calls.append(["load", folder / f"{number}.safetensors"])
        for game in varied_positions(size, count, every):
            games.append(game)
            calls += [[name, game.position()] for name in ("legalMoves", "choose", "advise")]
    answers = (got for asked, got in zip(calls, call(calls), strict=True) if asked[0] != "load")
    expert, found = load_opponent("expert"), Counter(positions=len(games))
    for game, legal, move, advice in zip(games, answers, answers, answers, strict=True):
        values, best = {each.move: each.value for each in expert.advise(game)}, expert.choose(game)
        found["other legal moves"] += legal != game.legal_moves()
        found["another move"] += move != best
        found["a move of another value"] += values[best] - values[move] > ROUNDING
        found["other values"] += any(abs(values[a["move"]] - a["value"]) > ROUNDING for a in advice)
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        wanted = int(sys.argv[1]) if sys.argv[1:] else 100_000
        for name, number in compare(Path(scratch), -(-wanted // len(SIZES))).items():
            print(f"{name}: {number:,}")
