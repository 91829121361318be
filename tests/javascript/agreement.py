"""How often JavaScript plays as Python does: `python -m tests.javascript.agreement [POSITIONS]`."""

import itertools
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from faceup.agents import load_opponent
from faceup.agents.exporting import find_exported
from faceup.agents.vectors import case
from faceup.games import game_spec
from tests.agents.helpers import positions_of
from tests.games.positions import random_rules
from tests.javascript.node import call

SIZES = [{"players": p, "decks": d} for p, d in itertools.product([1, 2, 3, 4], repeat=2)]
WINNERS = game_spec("thirteen").rules["winner"].choices
PLAYERS = ["random", "level:5", "expert"]
LEVEL = 5  # which has a lapse on half of its moves
ROUNDING = 1e-5  # of a win chance, between 32-bit and 64-bit sums


def varied_positions(fixed, count, every=1):
    """From whole games of weak and strong players. One in four has only the `fixed` rules."""
    first = random.Random(str(fixed)).randrange(10**6)
    games = (
        positions_of(
            "thirteen",
            seed,
            PLAYERS[seed % 3],
            **random_rules(seed, **fixed) if seed % 4 else fixed,
        )
        for seed in itertools.count(first)
    )
    return list(itertools.islice(itertools.chain.from_iterable(games), 0, count * every, every))


def plays(tries):
    """For each game and move, the position and outcome that follow: JavaScript's, and Python's."""
    positions = call(["play", game.position(), move] for game, move in tries)
    outcomes = call(["outcome", position] for position in positions)
    for (game, move), position, outcome in zip(tries, positions, outcomes, strict=True):
        turned = Counter(position["table"]) - Counter(game.position()["table"])
        after = game.copy()
        after.play(" ".join([move, *turned.elements()]))
        expected = {name: after.rules[name] for name in ("pair_limit", "face_points")}
        expected |= after.position() | {"over": after.over, "winner": after.winner}
        yield [each | {"table": sorted(each["table"])} for each in (position | outcome, expected)]


def compare(folder, fixed, count, every=1):
    """Counts of the positions under these rules, and of those that differ in each way."""
    exported, path = find_exported("expert", None, fixed), folder / "expert.safetensors"
    exported.file.write(path)
    games = varied_positions(fixed, count, every)
    cases = [case(exported.agent, exported.file, game, 0) for game in games]
    calls, version = [["load", path]], exported.file.observation_version
    for each in cases:
        position = each["position"]
        calls += [[name, position] for name in ("legalMoves", "observation", "advise", "choose")]
        calls += [["features", position, move, version] for move in each["legal_moves"]]
    calls += [["load", path, {"level": LEVEL, "seed": 0}]]
    calls += [["choose", each["position"]] for each in cases]

    answers, found = iter(call(calls)[1:]), Counter(positions=len(games))
    for each in cases:
        legal, seen, advice, move = itertools.islice(answers, 4)
        values = dict(zip(each["legal_moves"], each["values"], strict=True))
        found["other legal moves"] += legal != each["legal_moves"]
        found["another observation"] += not np.allclose(seen, each["observation"], atol=1e-6)
        found["other features"] += [next(answers) for _ in values] != each["features"]
        found["other values"] += any(abs(values[a["move"]] - a["value"]) > ROUNDING for a in advice)
        found["another move"] += move != each["move"]
        found["a move of another value"] += values[each["move"]] - values[move] > ROUNDING
    level, (_, *moves) = load_opponent(f"level:{LEVEL}", 0), answers
    for game, move in zip(games, moves, strict=True):
        found["another move at a level"] += move != level.choose(game)
    for ours, theirs in plays(list(zip(games, moves, strict=True))):
        found["another next position or winner"] += ours != theirs
    return found


if __name__ == "__main__":
    wanted, total = int(sys.argv[1]) if sys.argv[1:] else 100_000, Counter()
    kinds = [size | {"winner": winner} for size in SIZES for winner in WINNERS]
    with tempfile.TemporaryDirectory() as scratch:
        for fixed in kinds:
            total.update(compare(Path(scratch), fixed, -(-wanted // len(kinds))))
    for name, number in total.items():
        print(f"{name}: {number:,}")
