"""The `policy-mlp` architecture: a network from an env's observation to a preference for each move.

This is what PPO learns. It makes the legal move that it prefers most. A learner that samples its
moves never finds out that its favourites go round in a circle, so a file may say `candidates_only`.
Each state is worked out alone, since a matrix library rounds differently for each size of batch.
"""

import math
from collections.abc import Sequence

import numpy as np

from faceup.agents.base import Policy
from faceup.agents.features import candidates
from faceup.agents.opponent_file import (
    MAX_HEADER_BYTES,
    MAX_LAYERS,
    MAX_OPPONENT_BYTES,
    OpponentFile,
    dense_layers,
    rules_of,
)
from faceup.envs.views import VIEWS, observation_size, observe
from faceup.errors import OpponentError
from faceup.games import GAMES, Game, blank_state
from faceup.games.kernels import legal_moves
from faceup.games.state import MAX_MOVES, Array
from faceup.jit import LANES, add_rows, kernel, scratch

KIND = "policy-mlp"
_MAX_BYTES = MAX_OPPONENT_BYTES - MAX_HEADER_BYTES

ACTIVATIONS = ("relu", "tanh", "leaky_relu", "elu", "sigmoid", "silu", "gelu")
RELU, TANH, LEAKY_RELU, ELU, SIGMOID, SILU, GELU = range(len(ACTIVATIONS))


class NetworkPolicy(Policy):
    def __init__(
        self, layers: Sequence[tuple[np.ndarray, ...]], activation: str, candidates_only: bool
    ) -> None:
        """`layers` has each layer's weight, outputs by inputs, and its bias."""
        self._style = ACTIVATIONS.index(activation), candidates_only
        self._sizes = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
        blocks = []
        for weight, bias in layers:  # `LANES` outputs at a time: their biases, then a row an input
            matrix = np.pad(np.vstack([bias, weight.T]), [(0, 0), (0, -len(bias) % LANES)])
            blocks += [block.ravel() for block in np.hsplit(matrix, matrix.shape[1] // LANES)]
        self._weights = np.concatenate(blocks, dtype=np.float32)
        self._room = int(self._sizes.max()) + LANES

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        actions = np.empty(len(states), np.int64)
        work = np.empty((2, self._room), np.float32), np.empty(self._room, np.int64)
        _act(states, actions, self._weights, self._sizes, *self._style, *work)
        return actions


def opponent_file(
    game: Game,
    layers: Sequence[Sequence[np.ndarray]],
    activation: str,
    candidates_only: bool = False,
) -> OpponentFile:
    """The file of a network for games like this one, with a copy of each weight and bias."""
    tensors = {
        f"layers.{number}.{part}": array.astype(np.float32)
        for number, layer in enumerate(layers)
        for part, array in zip(("weight", "bias"), layer, strict=True)
    }
    if len(layers) > MAX_LAYERS or sum(each.nbytes for each in tensors.values()) > _MAX_BYTES:
        raise OpponentError(
            f"an opponent file holds at most {MAX_LAYERS} layers and {_MAX_BYTES:,} bytes"
        )
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise OpponentError("the network's weights are not finite; lower the learning rate")
    architecture = {
        "kind": KIND,
        "hidden": [len(bias) for _, bias in layers[:-1]],
        "activation": activation,
        "memory": layers[0][0].shape[1] == observation_size(game.state, memory=True),
        "candidates_only": candidates_only,
    }
    version = VIEWS[game.state.dtype].VERSION
    return OpponentFile(game.name, rules_of(game), version, architecture, tensors)


def build(file: OpponentFile) -> NetworkPolicy:
    state, moves = blank_state(file.game), len(GAMES[file.game].MOVES)
    file.require_observation(VIEWS[state.dtype].VERSION)
    activation, memory = file.architecture.get("activation"), file.architecture.get("memory")
    candidates_only = file.architecture.get("candidates_only", False)
    if activation not in ACTIVATIONS or not (
        isinstance(memory, bool) and isinstance(candidates_only, bool)
    ):
        raise OpponentError("its `architecture` is damaged, or newer than this faceup reads")
    layers = dense_layers(file.tensors, observation_size(state, memory), moves)
    return NetworkPolicy(layers, str(activation), candidates_only)


@kernel
def _act(
    states: Array,
    actions: Array,
    weights: Array,
    sizes: Array,
    activation: int,
    candidates_only: bool,
    work: Array,
    rows: Array,
) -> None:
    moves, values = scratch(MAX_MOVES, np.int64), work[0]
    for index in range(len(states)):
        state, start = states[index], 0
        count = candidates(state, moves) if candidates_only else legal_moves(state, moves)
        actions[index] = moves[0]
        if count == 1:
            continue
        observe(state, state.seat, values[: sizes[0]])
        for layer in range(len(sizes) - 1):
            if layer:
                _activate(values[: sizes[layer]], activation)
            start = _dense(values, sizes[layer], sizes[layer + 1], weights, start, work[1], rows)
        for move in moves[1:count]:
            if values[move] > values[actions[index]]:
                actions[index] = move


@kernel
def _dense(
    values: Array, inputs: int, outputs: int, weights: Array, start: int, scales: Array, rows: Array
) -> int:
    """Replace a layer's inputs with its outputs. Returns where the next layer's weights start."""
    rows[0], scales[0], count = 0, 1, 1
    for place in range(inputs):  # most are zero, and their rows can be skipped
        rows[count], scales[count] = (place + 1) * LANES, values[place]
        count += values[place] != 0
    for first in range(0, outputs, LANES):
        for lane in range(first, first + LANES):
            values[lane] = 0
        add_rows(values[first:], weights[start:], rows[:count], scales)
        start += (inputs + 1) * LANES
    return start


@kernel
def _activate(values: Array, activation: int) -> None:
    for place in range(len(values)):
        x = values[place]
        if activation == RELU:
            values[place] = max(x, 0)
        elif activation == TANH:
            values[place] = math.tanh(x)
        elif activation == LEAKY_RELU:
            values[place] = max(x, x / 100)
        elif activation == ELU:
            values[place] = x if x > 0 else math.expm1(x)
        elif activation == GELU:
            values[place] = x * (1 + math.erf(x / math.sqrt(2))) / 2
        else:
            values[place] = (x if activation == SILU else 1) / (1 + math.exp(-x))
