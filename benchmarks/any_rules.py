"""`python -m benchmarks.any_rules`: an agent against a plain search, under many rules of 13."""

import argparse
import random
from typing import Any

from benchmarks.measure import print_table
from faceup.arena import Executor, evaluate
from faceup.games import game_spec

Rules = dict[str, Any]

GRID: list[Rules] = [
    {},
    {"table_size": 9},
    {"table_size": 12},
    {"table_size": 20},
    {"table_size": 25},
    {"decks": 2},
    {"decks": 2, "table_size": 20},
    {"decks": 2, "table_size": 25},
    {"decks": 4, "table_size": 25},
    {"recall_limit": 0},
    {"fill_spaces": "one"},
    {"face_penalty": 100},
    {"winner": "points", "head_start": 160},
    {"winner": "points", "table_size": 25},
    {"winner": "points", "decks": 2, "face_points": "card"},
    {"players": 3},
    {"players": 3, "table_size": 22},
    {"players": 4, "winner": "points", "table_size": 20},
    {"players": 1, "table_size": 20},
    {"players": 1, "solo_win": "remainder"},
]
DRAWN = 20
CHANGED = 4  # of the house rules, in a set that is drawn
LARGEST_NUMBER = 300  # with more, one penalty would end most games


def drawn_rules(seed: int) -> Rules:
    """A size, the table, the winner and a few other house rules, all at random."""
    rng, declared = random.Random(seed), game_spec("thirteen").rules
    rules: Rules = {"players": rng.choice([1, 2, 2, 2, 3, 4])}
    rules["decks"] = rng.choice([1, 1, 1, 2, 2, 3, 4])
    others = [name for name in declared if name not in (*rules, "table_size", "winner")]
    for name in ["table_size", "winner", *rng.sample(others, CHANGED)]:
        rule = declared[name]
        if rule.kind is int:
            rules[name] = rng.randint(max(rule.low, -1000), min(rule.high, LARGEST_NUMBER))
        else:
            rules[name] = rng.choice(rule.choices or [True, False])
    return rules


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.any_rules", description=__doc__)
    parser.add_argument("--agent", default="expert")
    parser.add_argument("--vs", default="mcts:2000")
    parser.add_argument("--games", type=int, default=240, help="under each set of rules")
    parser.add_argument("--rows", type=int, nargs="*", help="which sets, from 1; by default all")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args(arguments)
    rule_sets = [*GRID, *map(drawn_rules, range(DRAWN))]
    with Executor(args.workers) as executor:
        rows = (
            [number, *_row(args.agent, args.vs, args.games, rule_sets[number - 1], executor)]
            for number in args.rows or range(1, len(rule_sets) + 1)
        )
        print_table(["", "Rules", "Won, %", "Even, %", "Time a move"], rows)


def _row(agent: str, vs: str, games: int, rules: Rules, executor: Executor) -> list[str]:
    """Even is a fair share, or in solo what `vs` wins. The time is a share of that of `vs`."""
    result = evaluate("thirteen", agent, vs, games=games, workers=executor, **rules)
    won, players = result.win_rate, rules.get("players", 2)
    even = result.vs.win_rate.value if players == 1 else 1 / players
    return [
        ", ".join(f"{name} {value}" for name, value in rules.items()) or "the usual",
        f"{100 * won.value:.0f} ({100 * won.low:.0f} to {100 * won.high:.0f})",
        f"{100 * even:.0f}",
        f"{result.ms_per_move / result.vs.ms_per_move:.2f}",
    ]


if __name__ == "__main__":
    main()
