"""Opponents that people can beat, and like to play: the expert, with lapses and manners.

In a lapse a level plays as a beginner does. It fills, takes any four, sees only the smallest
sets, and doesn't look ahead. That alone still wins half its games against another beginner, so of
the moves that it sees it makes the one that does worst when beginners play the game out.
"""

import numpy as np

from faceup.agents.base import Advice, Policy, checked_batch
from faceup.agents.thirteen.lost import hopeful_moves
from faceup.agents.thirteen.quick_play import (
    NONE,
    chore,
    first_legal,
    goes_on,
    judge,
    outlook_from,
    pick_for_turn,
    play,
)
from faceup.agents.thirteen.search import Expert
from faceup.games import Game
from faceup.games.rng import uniform
from faceup.games.state import PLAYING, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import END, FOUR, PAIR, SET_SIZE, SETS
from faceup.jit import clone, kernel, scratch

LAPSES = dict(enumerate((1.0, 0.89, 0.8, 0.69, 0.57, 0.45, 0.32, 0.2, 0.09, 0.0), start=1))
"""The share of its moves on which each level has a lapse. They make even steps, in the duel."""

NAMED = {"easy": 3, "medium": 6}

LAPSE_PLAYOUTS = 40

MARGIN = 0.01
"""Win chances this close count as equal, and then a level takes the points."""
SOLO_MARGIN = 0.02  # as a share of the best chance, which alone is often tiny


class LevelPolicy(Policy):
    """Asked for advice, a level gives the expert's, with no lapse."""

    compiled = True

    def __init__(self, expert: Expert, level: int) -> None:
        self._expert, self._lapses = expert, LAPSES[level]
        self.file, self.searches = expert.file, expert.searches

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        turns = zip(*checked_batch(states, seeds, rules.STATE), strict=True)
        return np.array([self._choose(state, seed) for state, seed in turns], np.int64)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        return self._expert.advise(game, seed)

    def _choose(self, state: State, seed: int) -> int:
        lapse, hopeful = uniform(seed, 0) < self._lapses, hopeful_moves(state)
        for move in hopeful:
            if _wins_on_the_spot(state, move) and not (lapse and move < SETS):
                return move
        moves = [move for move in hopeful if _looks_sensible(state, move)] or hopeful
        if lapse:
            moves = _seen_by_a_beginner(state, moves) or moves
        if len(moves) == 1:
            return moves[0]
        if lapse:
            return min(moves, key=lambda move: _among_beginners(state, move))
        return self._best_paid(state, moves)

    def _best_paid(self, state: State, moves: list[int]) -> int:
        """Of the moves that are worth nearly the most, the one that pays most or costs least."""
        values = dict(zip(moves, self._expert.move_values(state, moves), strict=True))
        best = max(values.values())
        enough = best - (MARGIN if state["players"] > 1 else SOLO_MARGIN * best)
        good = [move for move in moves if values[move] >= enough]
        return max(good, key=lambda move: (_pay(state, move), values[move]))


def _seen_by_a_beginner(state: State, moves: list[int]) -> list[int]:
    if (first := chore(state)) in moves:
        return [first]
    return [move for move in moves if move >= SETS or _is_easy(state, move)]


@kernel
def _is_easy(state: State, move: int) -> bool:
    """Whether a beginner would see a set: it has at most one card more than the smallest."""
    smallest = first_legal(state, 0, SETS)
    return bool(SET_SIZE[move] <= SET_SIZE[smallest] + 1)


@kernel
def _among_beginners(start: State, move: int) -> float:
    """What a move is worth if every player goes on as a beginner."""
    outlook, total = outlook_from(start), 0.0
    for playout in range(LAPSE_PLAYOUTS):
        state = clone(start)
        play(state, move, playout)
        while goes_on(state, outlook):
            play(state, _beginners_move(state, playout), playout)
        total += judge(state, start.seat, outlook)
    return total


@kernel
def _beginners_move(state: State, playout: int) -> int:
    """A chore, or any of the smallest sets. The jokers come last."""
    move = chore(state)
    if move != NONE:
        return move
    if state.set_made:
        return END
    sets = scratch(SETS, np.int64)
    count = rules.list_moves(rules.sets_among(state.table), sets)
    if not count:
        return first_legal(state, PAIR, END)
    while SET_SIZE[sets[count - 1]] > SET_SIZE[sets[0]]:
        count -= 1
    return int(sets[pick_for_turn(state, playout, count)])


@kernel
def _pay(state: State, move: int) -> int:
    spaces, faces, jokers = rules.penalties(state)
    return -(spaces + faces + jokers) if move == END else rules.points(state, move)


@kernel
def _wins_on_the_spot(state: State, move: int) -> bool:
    """By itself, or as a set after which ending the turn wins."""
    after = clone(state)
    rules.begin(after, move)
    if move < SETS and after.winner != state.seat:
        rules.begin(after, END)
    return bool(after.winner == state.seat)


@kernel
def _looks_sensible(state: State, move: int) -> bool:
    """Not losing at once, nor ending a turn with a four to take."""
    if move == END and first_legal(state, FOUR, PAIR) != NONE:
        return False
    after = clone(state)
    rules.begin(after, move)
    return bool(after.ending == PLAYING and not after.out[state.seat])
