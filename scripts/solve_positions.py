"""Makes the solved positions that `faceup regret` uses: `python -m scripts.solve_positions`.

It takes about 20 minutes of one core. The agents are frozen ones, so it gives the same set again.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np

from faceup.agents import load_opponent
from faceup.agents.hash_table import new_table
from faceup.agents.runner import play_out
from faceup.agents.thirteen import endgame
from faceup.arena import Executor, held_out_deals
from faceup.arena.deals import Variant
from faceup.arena.executor import tracked
from faceup.arena.regrets import FOLDER, SolvedPositions
from faceup.files import write_atomically
from faceup.games.kernels import listed
from faceup.games.thirteen.rules import legal_moves

VERSION = 1
AGENTS = ("random", "greedy", "heuristic", "mcts:100", "mcts:1000", "thirteen-any")
SEATINGS = list(itertools.product(AGENTS, repeat=2))
BLOCK = 1_000_013  # of held-out deals; no figure in the manual is from it
GAMES = 74 * len(SEATINGS)
DEEPEST = 12  # cards in the deck; with more, hardly any position fits the budget
NODES = 1_000_000  # for all of a game's positions, from its last back
DUEL = Variant.of("thirteen")


def solve_game(deal: int) -> tuple[np.ndarray, np.ndarray]:
    """A game's late positions that offer a choice, and their values: all NaN if not solved."""
    game, visited = DUEL.deal(deal), []
    seats = [load_opponent(name).policy(game) for name in SEATINGS[deal % len(SEATINGS)]]
    play_out(game.state, seats, [deal], watch=lambda _, states, __: visited.append(states.copy()))
    states = np.concatenate(visited).astype(game.state.dtype)
    choices = np.array([len(listed(legal_moves, state)) for state in states])
    states = states[(states["deck_size"] <= DEEPEST) & (choices > 1)]
    values = np.full((len(states), len(game.MOVES)), np.nan, np.float32)
    solver_table = new_table(NODES)
    for state, row in zip(states[::-1], values[::-1], strict=True):
        moves = listed(legal_moves, state)
        row[moves] = endgame.exact_values(state, moves, solver_table) or np.nan
    return states, values


def solved_set(games: int, workers: int | None) -> SolvedPositions:
    with Executor(workers) as executor:
        work = executor.map(solve_game, held_out_deals(games, BLOCK))
        solved_games = list(tracked(work, games, "solving"))
    states, values = (np.concatenate(arrays) for arrays in zip(*solved_games, strict=True))
    numbers = np.repeat(np.arange(games, dtype=np.int32), [len(each) for each, _ in solved_games])
    solved = ~np.isnan(values).all(axis=1)
    about = {
        "command": "python -m scripts.solve_positions",
        "agents": AGENTS,
        "block": BLOCK,
        "games": games,
        "nodes": NODES,
        "unsolved": np.bincount(states["deck_size"][~solved], minlength=DEEPEST + 1).tolist(),
    }
    return SolvedPositions(VERSION, DUEL, states[solved], numbers[solved], values[solved], about)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=FOLDER / f"thirteen-{VERSION}.npz")
    args = parser.parse_args()
    positions = solved_set(args.games, args.workers)
    write_atomically(args.out, positions.as_bytes())
    unsolved = sum(positions.about["unsolved"])
    print(
        f"Solved {len(positions.states):,} positions, and left out {unsolved:,} too hard to solve."
    )
