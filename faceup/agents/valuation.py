"""Running a value network in compiled code.

A position's value is each seat's expected result: in 13, its chance of winning. A move's value is
that of its afterstate, the position as far as the mover can foresee it.
"""

from typing import NamedTuple

import numpy as np

from faceup.agents import mlp
from faceup.agents.base import luckless
from faceup.agents.features import candidates, describe, look_ahead
from faceup.games.kernels import begin, result
from faceup.games.state import MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.jit import LANES, add_rows, clone, kernel, list_positive, scratch

MAX_WIDTH = 2048  # of a layer, and of the list of features
OUTPUTS = MAX_SEATS + 1  # the seats from the one to move, and nobody
ALL_VALUES = MAX_MOVES * MAX_SEATS
STAY = -1  # in place of a move: the position itself
_ALL_LEVELS, _TWO_LAYERS = 4 * MAX_WIDTH, 2 * MAX_WIDTH


class Network(NamedTuple):
    """A value network as kernels read it."""

    weights: np.ndarray  # these two are from `mlp.pack`
    sizes: np.ndarray
    first_input: np.ndarray  # of each feature
    tables: np.ndarray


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
            row = levels[count * width : (count + 1) * width]
            row[width - LANES :].fill(0)
            describe(after, network.tables, row[:features])
            places[count], seats[count] = place, after.seat
            count += 1
        else:
            for seat in range(state.players):
                values[place * MAX_SEATS + seat] = result(after, seat)
        if count and ((count + 1) * width > _ALL_LEVELS or place + 1 == len(moves)):
            _run(network, levels, width, places[:count], seats, state.players, values)
            count = 0


@kernel
def _run(
    network: Network,
    levels: Array,
    width: int,
    places: Array,
    seats: Array,
    players: int,
    values: Array,
) -> None:
    weights, first_input, size = network.weights, network.first_input, network.sizes[1]
    varies, shared = scratch(MAX_WIDTH, np.uint8)[:width], scratch(MAX_WIDTH, np.uint8)[:width]
    varying, rows = scratch(MAX_WIDTH, np.uint32), scratch(MAX_WIDTH, np.uint32)
    base, units = scratch(MAX_WIDTH, np.float32)[:size], scratch(_TWO_LAYERS, np.float32)
    varies.fill(0)
    for number in range(1, len(places)):
        row = levels[number * width :]
        for feature in range(width):
            varies[feature] |= row[feature] ^ levels[feature]
    for feature in range(width):
        shared[feature] = 0 if varies[feature] else levels[feature]
    count = list_positive(shared, rows)
    for place in range(count):
        rows[place] = first_input[rows[place]] + levels[rows[place]] - 1
    add_rows(base, weights, weights[size:], rows[:count], None)

    varying = varying[: list_positive(varies, varying)]
    for number, place in enumerate(places):
        row, count = levels[number * width :], 0
        for feature in varying:
            rows[np.uint32(count)] = first_input[feature] + row[feature] - 1
            count += row[feature] != 0
        add_rows(units[:size], base, weights[size:], rows[:count], None)
        logits = units[mlp.forward(weights, network.sizes, mlp.RELU, units, rows) :]
        _share_out(logits, seats[number], players, values[place * MAX_SEATS :])


@kernel
def _share_out(logits: Array, seat: int, players: int, values: Array) -> None:
    """A softmax, whose outputs count the seats from `seat` on."""
    highest, whole = logits[0], 0.0
    for output in range(OUTPUTS):
        highest = max(highest, logits[output])
    for output in range(OUTPUTS):
        logits[output] = np.exp(logits[output] - highest)
        whole += logits[output]
    for ahead in range(players):
        values[seat] = logits[ahead] / whole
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


@kernel
def appraise_candidates(states: Array, network: Network, by_action: Array) -> None:
    """Write what each state's candidate moves are worth to its mover."""
    moves, values = scratch(MAX_MOVES, np.int64), scratch(ALL_VALUES, np.float32)
    for row, state in enumerate(states):
        count = candidates(state, moves)
        appraise_moves(state, moves[:count], network, values)
        for place in range(count):
            by_action[row, moves[place]] = values[place * MAX_SEATS + state.seat]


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
def choose_by_value(state: State, network: Network) -> int:
    moves = scratch(MAX_MOVES, np.int64)
    count = candidates(state, moves)
    if count == 1:
        return int(moves[0])
    return best_move(state, moves[:count], network, scratch(MAX_SEATS, np.float32))


@luckless
@kernel
def act_by_value(states: Array, seeds: Array, actions: Array, network: Network) -> None:
    for index in range(len(states)):
        actions[index] = choose_by_value(states[index], network)
