"""Running a value network in compiled code.

A position's value is each seat's expected result: in 13, its chance of winning. A move's value is
that of its afterstate, the position as far as the mover can foresee it.
"""

from typing import NamedTuple

import numpy as np

from faceup.agents import mlp
from faceup.agents.features import candidates, describe
from faceup.games.kernels import begin, result
from faceup.games.state import MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.jit import clone, kernel, scratch

MAX_WIDTH = 2048  # of a layer, and of the list of features
OUTPUTS = MAX_SEATS + 1  # the seats from the one to move, and nobody


class Network(NamedTuple):
    """A value network as kernels read it."""

    weights: np.ndarray  # these two are from `mlp.pack`
    sizes: np.ndarray
    first_input: np.ndarray  # of each feature
    tables: np.ndarray


@kernel
def forward(network: Network, levels: Array, logits: Array) -> None:
    """The network's outputs for one position's features."""
    rows, scales = scratch(MAX_WIDTH, np.int64), scratch(MAX_WIDTH, np.float32)
    units, on = scratch(MAX_WIDTH, np.float32), 1
    for feature in range(len(levels)):
        rows[on], scales[on] = mlp.row_of(network.first_input[feature] + levels[feature] - 1), 1
        on += levels[feature] != 0
    mlp.forward(network.weights, network.sizes, mlp.RELU, rows, scales, on, units)
    for output in range(OUTPUTS):
        logits[output] = units[output]


@kernel
def appraise(state: State, network: Network, values: Array) -> None:
    """Write each seat's expected result."""
    if state.ending != PLAYING:
        for seat in range(state.players):
            values[seat] = result(state, seat)
        return
    levels = scratch(MAX_WIDTH, np.uint8)[: len(network.first_input)]
    odds = scratch(OUTPUTS, np.float32)
    describe(state, network.tables, levels)
    forward(network, levels, odds)
    highest, whole = odds[0], 0.0
    for output in range(OUTPUTS):
        highest = max(highest, odds[output])
    for output in range(OUTPUTS):
        odds[output] = np.exp(odds[output] - highest)
        whole += odds[output]
    for ahead in range(state.players):
        values[(state.seat + ahead) % state.players] = odds[ahead] / whole


@kernel
def appraise_all(states: Array, network: Network, values: Array) -> None:
    for row in range(len(states)):
        appraise(states[row], network, values[row])


@kernel
def appraise_move(state: State, move: int, network: Network, values: Array) -> None:
    after = clone(state)
    begin(after, move)
    appraise(after, network, values)


@kernel
def best_move(state: State, moves: Array, network: Network, best_values: Array) -> int:
    """The first of `moves` that is worth most to the mover. Its values go in `best_values`."""
    values = scratch(MAX_SEATS, np.float32)
    best = -1
    for move in moves:
        appraise_move(state, move, network, values)
        if best < 0 or values[state.seat] > best_values[state.seat]:
            best = move
            for seat in range(state.players):
                best_values[seat] = values[seat]
    return best


@kernel
def choose_by_value(state: State, network: Network) -> int:
    moves = scratch(MAX_MOVES, np.int64)
    count = candidates(state, moves)
    if count == 1:
        return int(moves[0])
    return best_move(state, moves[:count], network, scratch(MAX_SEATS, np.float32))


@kernel
def act_by_value(states: Array, seeds: Array, actions: Array, network: Network) -> None:
    for index in range(len(states)):
        actions[index] = choose_by_value(states[index], network)
