"""Opponents that people can beat, and like to play: the expert's network, with lapses and manners.

Careless play still wins half its games against a beginner, so a level goes easy on purpose. In a
lapse it makes the sensible move that suits it least on average over the next player's sets.
"""

import numpy as np

from faceup.agents.base import Advice, KernelPolicy
from faceup.agents.valuation import (
    ALL_VALUES,
    Network,
    appraise_move,
    appraise_moves,
    choose_by_value,
    hopeful_moves,
)
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game
from faceup.games.rng import uniform
from faceup.games.state import ALLOWED, MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import END, FILL, FOUR, PAIR, SETS
from faceup.jit import clone, kernel, scratch

LAPSES = dict(enumerate((1.0, 0.86, 0.73, 0.61, 0.49, 0.37, 0.25, 0.15, 0.065, 0.0), start=1))
"""The share of its moves on which each level has a lapse. They make even steps, in the duel."""

NAMED = {"easy": 3, "medium": 6}

MARGIN = 0.01
"""Win chances this close count as equal, and then a level takes the points."""
SOLO_MARGIN = 0.02  # as a share of the best chance, which alone is often tiny

_NONE = -1


class LevelPolicy(KernelPolicy):
    """Asked for advice, a level gives its network's, with no lapse."""

    def __init__(self, expert: ValuePolicy, level: int) -> None:
        super().__init__(act_at_level, expert.network, LAPSES[level], state_type=rules.STATE)
        self._expert, self.file = expert, expert.file

    def advise(self, game: Game, seed: int) -> list[Advice]:
        return self._expert.advise(game, seed)


@kernel
def act_at_level(
    states: Array, seeds: Array, actions: Array, network: Network, lapses: float
) -> None:
    for index in range(len(states)):
        actions[index] = _choose(states[index], network, uniform(seeds[index], 0) < lapses)


@kernel
def _choose(state: State, network: Network, lapse: bool) -> int:
    """A win on the spot, or else the best move that looks sensible: in a lapse, the worst."""
    moves, worths, count = scratch(MAX_MOVES, np.int64), scratch(MAX_MOVES, np.float64), 0
    for move in moves[: hopeful_moves(state, moves, network.tables)]:
        if _wins_on_the_spot(state, move):
            return int(move)
        if _looks_sensible(state, move, lapse):
            moves[count], worths[count] = move, _worth(state, move, network, lapse)
            count += 1
    if not count:
        return choose_by_value(state, network)
    return _best_paid(state, moves[:count], worths[:count])


@kernel
def _worth(state: State, move: int, network: Network, lapse: bool) -> float:
    value = _after_any_reply(state, move, network) if lapse and move < SETS else _NONE
    if value == _NONE:
        values = scratch(MAX_SEATS, np.float32)
        appraise_move(state, move, network, values)
        value = values[state.seat]
    return -value if lapse else value


@kernel
def _best_paid(state: State, moves: Array, worths: Array) -> int:
    """Of the moves that are worth nearly the most, the one that pays most or costs least."""
    best = 0
    for place in range(len(moves)):
        best = place if worths[place] > worths[best] else best
    margin = MARGIN if state.players > 1 else SOLO_MARGIN * abs(worths[best])
    enough = worths[best] - margin
    for place, move in enumerate(moves):
        better = (_pay(state, move), worths[place]) > (_pay(state, moves[best]), worths[best])
        if better and worths[place] >= enough:
            best = place
    return int(moves[best])


@kernel
def _pay(state: State, move: int) -> int:
    spaces, faces, jokers = rules.penalties(state)
    return -(spaces + faces + jokers) if move == END else rules.points(state, move)


@kernel
def _after_any_reply(state: State, move: int, network: Network) -> float:
    """A set's mean value over the sets that it leaves the next player, or `_NONE` without any."""
    after, replies = clone(state), scratch(SETS, np.int64)
    rules.begin(after, move)
    rules.begin(after, END)
    count = rules.list_moves(rules.sets_among(after.table), replies)
    if not count or after.ending != PLAYING or after.seat == state.seat:
        return _NONE
    values, total = scratch(ALL_VALUES, np.float32), 0.0
    appraise_moves(after, replies[:count], network, values)
    for place in range(count):
        total += values[place * MAX_SEATS + state.seat]
    return total / count


@kernel
def _wins_on_the_spot(state: State, move: int) -> bool:
    """By itself, or as a set after which ending the turn wins."""
    after = clone(state)
    rules.begin(after, move)
    if move < SETS and after.winner != state.seat:
        rules.begin(after, END)
    return bool(after.winner == state.seat)


@kernel
def _looks_sensible(state: State, move: int, lapse: bool) -> bool:
    """Not losing at once, nor ending a turn with a four to take. Not filling needs a reason."""
    if move == END:
        for chore in range(FILL if lapse else FOUR, PAIR):
            if rules.refusal(state, chore) == ALLOWED:
                return False
    after = clone(state)
    rules.begin(after, move)
    return bool(after.ending == PLAYING and not after.out[state.seat])
