"""Running a value network in compiled code.

A position's value is each seat's expected result: in 13, its chance of winning. A move's value is
that of its afterstate, the position as far as the mover can foresee it.
"""

from typing import Any, NamedTuple

import numpy as np

from faceup.agents import mlp
from faceup.agents.features import describe, look_ahead, proved_lost
from faceup.games.kernels import begin, result, useful_moves
from faceup.games.state import MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.jit import LANES, add_levels, clone, kernel, part, scratch

MAX_WIDTH = 2048  # of a layer, and of the list of features
OUTPUTS = MAX_SEATS + 1  # the seats from the one to move, and nobody
ALL_VALUES = MAX_MOVES * MAX_SEATS
STAY = -1  # in place of a move: the position itself
_ALL_LEVELS, _TWO_LAYERS = 4 * MAX_WIDTH, 2 * MAX_WIDTH


class Network(NamedTuple):
    """A value network as kernels read it."""

    first_layer: np.ndarray  # a row for each level of each feature, in float32 or int16
    first_input: np.ndarray  # of each feature
    weights: np.ndarray  # these two are from `mlp.pack`, and have only that layer's biases
    sizes: np.ndarray
    tables: Any  # the features' lookups
    at_once: int  # how many positions' layers there is room for


@kernel
def appraise_moves(state: State, moves: Array, network: Network, values: Array) -> None:
    """Write each seat's expected result after each move, in rows of `MAX_SEATS`.

    The afterstates differ in few features, so the first layer's sum over the others is shared.
    """
    features = len(network.first_input)
    width = features + -features % LANES
    levels = scratch(_ALL_LEVELS, np.uint8)
    places, seats = scratch(MAX_MOVES, np.int64), scratch(MAX_MOVES, np.int64)
    count = 0
    look_ahead(state, moves, network.tables)
    for place, move in enumerate(moves):
        after = clone(state)
        if move != STAY:
            begin(after, move)
        if after.ending == PLAYING:
            row = part(levels, count * width, width)
            part(row, width - LANES, LANES).fill(0)
            describe(after, network.tables, part(row, 0, features))
            places[count], seats[count] = place, after.seat
            count += 1
        else:
            for seat in range(state.players):
                values[place * MAX_SEATS + seat] = result(after, seat)
        if count and ((count + 1) * width > _ALL_LEVELS or place + 1 == len(moves)):
            _run_network(
                network, levels, width, part(places, 0, count), seats, state.players, values
            )
            count = 0


@kernel
def _run_network(
    network: Network,
    levels: Array,
    width: int,
    places: Array,
    seats: Array,
    players: int,
    values: Array,
) -> None:
    weights, sizes, size = network.weights, network.sizes, network.sizes[1]
    rows, starts = network.first_layer, network.first_input
    base, units = part(scratch(MAX_WIDTH, np.float32), 0, size), scratch(_TWO_LAYERS, np.float32)
    varies = part(scratch(MAX_WIDTH, np.uint8), 0, width)
    _mark_varying(varies, levels, len(places))
    add_levels(base, weights, rows, starts, levels, varies, False, mlp.NO_FLOOR)
    floor = mlp.floor_of(1, sizes, mlp.RELU)
    for first in range(0, len(places), network.at_once):
        count = min(network.at_once, len(places) - first)
        for number in range(count):
            row = part(levels, (first + number) * width, width)
            sums = part(units, number * size, size)
            add_levels(sums, base, rows, starts, row, varies, True, floor)
        start = mlp.forward(weights, sizes, mlp.RELU, units, count)
        for number in range(count):
            place, logits = np.uint8(first + number), part(units, start + number * LANES, LANES)
            own = part(values, places[place] * MAX_SEATS, players)
            _write_chances(logits, seats[place], players, own)


@kernel
def _mark_varying(varies: Array, levels: Array, rows: int) -> None:
    """Write 0 only for the features that have the same level in all the rows."""
    varies.fill(0)
    for row in range(1, rows):
        other = part(levels, row * len(varies), len(varies))
        for feature in range(len(varies)):
            varies[feature] |= levels[feature] ^ other[feature]


@kernel
def _write_chances(logits: Array, seat: int, players: int, values: Array) -> None:
    """A softmax, whose outputs count the seats from `seat` on."""
    mlp.softmax(logits, OUTPUTS)
    for ahead in range(min(players, MAX_SEATS)):
        values[np.uint8(seat)] = logits[ahead]
        seat = seat + 1 if seat + 1 < players else 0


@kernel
def appraise_move(state: State, move: int, network: Network, values: Array) -> None:
    moves = scratch(1, np.int64)
    moves[0] = move
    appraise_moves(state, moves, network, values)


@kernel
def appraise(state: State, network: Network, values: Array) -> None:
    """Write each seat's expected result."""
    appraise_move(state, STAY, network, values)


@kernel
def appraise_all(states: Array, network: Network, values: Array) -> None:
    for row in range(len(states)):
        appraise(states[row], network, values[row])
        if proved_lost(states[row], network.tables):
            values[row, 0] = 0


@kernel
def best_move(state: State, moves: Array, network: Network, best_values: Array) -> int:
    """The first of `moves` that is worth most to the mover. Its values go in `best_values`."""
    values, best = scratch(ALL_VALUES, np.float32), 0
    appraise_moves(state, moves, network, values)
    mine = values[state.seat :]
    for place in range(1, len(moves)):
        best = place if mine[place * MAX_SEATS] > mine[best * MAX_SEATS] else best
    for seat in range(state.players):
        best_values[seat] = values[best * MAX_SEATS + seat]
    return int(moves[best])


@kernel
def loses(state: State, move: int, tables: Array) -> bool:
    """Whether a solo game is proved lost after this move."""
    after = clone(state)
    begin(after, move)
    return bool(proved_lost(after, tables))


@kernel
def hopeful_moves(state: State, moves: Array, tables: Array) -> int:
    """List and count the useful moves that are not proved to lose, or all if every one is."""
    count: int = useful_moves(state, moves)
    if state.players > 1:
        return count
    hopeful = 0
    for move in moves[:count]:
        if not loses(state, move, tables):
            moves[hopeful] = move
            hopeful += 1
    return hopeful or count


@kernel
def choose_by_value(state: State, network: Network) -> int:
    moves = scratch(MAX_MOVES, np.int64)
    count = useful_moves(state, moves)
    if count == 1:
        return int(moves[0])
    values = scratch(MAX_SEATS, np.float32)
    best = best_move(state, part(moves, 0, count), network, values)
    if state.players == 1 and loses(state, best, network.tables):  # proofs are slow, so they wait
        count = hopeful_moves(state, moves, network.tables)
        best = best_move(state, part(moves, 0, count), network, values)
    return best


@kernel
def act_by_value(states: Array, seeds: Array, actions: Array, network: Network) -> None:
    for index in range(len(states)):
        actions[index] = choose_by_value(states[index], network)
