"""Opponents that people can beat: the expert's network, with lapses on a share of its moves.

In a lapse `easy` and `medium` play as `heuristic`, going by the table and counting no cards.
Careless play still wins half its games against a beginner, so a numbered level goes easy on
purpose: of the moves that look sensible, it makes the one that suits it least on average
over the next player's sets.
"""

import numpy as np

from faceup.agents.base import Advice, KernelPolicy
from faceup.agents.thirteen.baselines import heuristic
from faceup.agents.valuation import (
    ALL_VALUES,
    Network,
    appraise_move,
    appraise_moves,
    choose_by_value,
)
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game
from faceup.games.rng import uniform
from faceup.games.state import ALLOWED, MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import END, FILL, FOUR, PAIR, SETS
from faceup.jit import clone, kernel, scratch

_BY_LEVEL = (1.0, 0.86, 0.73, 0.61, 0.49, 0.37, 0.25, 0.15, 0.065, 0.0)  # even steps, in the duel

LAPSES = {"easy": 0.9, "medium": 0.42} | {
    f"level:{level}": share for level, share in enumerate(_BY_LEVEL, start=1)
}
"""The share of its moves on which each has a lapse."""

_NONE = -1


class LevelPolicy(KernelPolicy):
    """A numbered level below the top. Asked for advice, it gives its network's, with no lapse."""

    def __init__(self, expert: ValuePolicy, lapses: float) -> None:
        super().__init__(act_at_level, expert.network, lapses, state_type=rules.STATE)
        self._expert = expert

    def advise(self, game: Game, seed: int) -> list[Advice]:
        return self._expert.advise(game, seed)


@kernel
def act_with_lapses(
    states: Array, seeds: Array, actions: Array, network: Network, lapses: float
) -> None:
    for index in range(len(states)):
        if uniform(seeds[index], 0) < lapses:
            actions[index] = heuristic(states[index])
        else:
            actions[index] = choose_by_value(states[index], network)


@kernel
def act_at_level(
    states: Array, seeds: Array, actions: Array, network: Network, lapses: float
) -> None:
    for index in range(len(states)):
        actions[index] = _choose(states[index], network, uniform(seeds[index], 0) < lapses)


@kernel
def _choose(state: State, network: Network, lapse: bool) -> int:
    """A win on the spot, or else the best move that looks sensible: in a lapse, the worst."""
    moves, values = scratch(MAX_MOVES, np.int64), scratch(MAX_SEATS, np.float32)
    chosen, highest = _NONE, -np.inf
    for move in moves[: rules.legal_moves(state, moves)]:
        if _wins_on_the_spot(state, move):
            return int(move)
        if _looks_sensible(state, move, lapse):
            value = _after_any_reply(state, move, network) if lapse and move < SETS else _NONE
            if value == _NONE:
                appraise_move(state, move, network, values)
                value = values[state.seat]
            value = -value if lapse else value
            if value > highest:
                chosen, highest = move, value
    return choose_by_value(state, network) if chosen == _NONE else chosen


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
    """Not going out, nor ending a turn with a four to take. Not filling needs a good reason."""
    if move == END:
        for chore in range(FILL if lapse else FOUR, PAIR):
            if rules.refusal(state, chore) == ALLOWED:
                return False
    after = clone(state)
    rules.begin(after, move)
    return not after.out[state.seat]
