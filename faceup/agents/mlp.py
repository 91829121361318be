"""The one engine that runs a multilayer perceptron, for value and policy networks alike.

Each position is worked out alone, since a matrix library rounds differently for each size of
batch. Only the inputs and units that are not zero cost time.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from faceup.errors import OpponentError
from faceup.games.state import Array
from faceup.jit import LANES, add_rows, kernel

Layers = Sequence[Sequence[np.ndarray]]
"""Each layer's weight, outputs by inputs, and its bias."""

MAX_LAYERS = 16
ACTIVATIONS = ("relu", "tanh", "leaky_relu", "elu", "sigmoid", "silu", "gelu")
RELU, TANH, LEAKY_RELU, ELU, SIGMOID, SILU, GELU = range(len(ACTIVATIONS))


def dense_layers(
    tensors: Mapping[str, np.ndarray], inputs: int, outputs: int
) -> list[tuple[np.ndarray, ...]]:
    """Copies of the tensors `layers.N.weight` and `layers.N.bias`, if they chain."""
    layers: list[tuple[np.ndarray, ...]] = []
    for number in range(min(len(tensors) // 2, MAX_LAYERS)):
        weight, bias = (tensors.get(f"layers.{number}.{part}") for part in ("weight", "bias"))
        if weight is None or bias is None or not bias.size or bias.ndim != 1:
            break
        if weight.shape != (len(bias), inputs):
            break
        layers.append((weight.astype(np.float32), bias.astype(np.float32)))
        inputs = len(bias)
    if not layers or 2 * len(layers) != len(tensors) or inputs != outputs:
        raise OpponentError("its tensors don't fit its game and architecture, so it is damaged")
    return layers


def check_range(layers: Layers, activation: int) -> None:
    """Refuse weights with which inputs from 0 to 1 could overflow, and so give NaN."""
    largest = np.ones(layers[0][0].shape[1])
    for weight, bias in layers:
        largest = np.einsum("oi,i->o", np.abs(weight), largest) + np.abs(bias)
        if not largest.max() < np.finfo(np.float32).max / 2:
            raise OpponentError("its weights are so large that they overflow, so it is damaged")
        largest = np.ones(len(bias)) if activation in (TANH, SIGMOID) else largest


def pack(layers: Layers) -> tuple[np.ndarray, np.ndarray]:
    """The weights as `forward` reads them, and the sizes of the input and of each layer.

    A layer is blocks of `LANES` outputs. A block has a row of biases, and then one for each input.
    """
    blocks = []
    for weight, bias in layers:
        matrix = np.zeros((1 + weight.shape[1], len(bias) + -len(bias) % LANES), np.float32)
        matrix[0, : len(bias)], matrix[1:, : len(bias)] = bias, weight.T
        blocks += [block.ravel() for block in np.hsplit(matrix, matrix.shape[1] // LANES)]
    length = sum(map(len, blocks))
    room = np.empty(length + 16, np.float32)
    aligned = room[-room.ctypes.data % 64 // 4 :][:length]  # so that no row straddles a cache line
    sizes = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
    return np.concatenate(blocks, out=aligned), sizes


@kernel
def row_of(unit: int) -> int:
    """Where an input's weights start in a block. The bias is input -1."""
    return (unit + 1) * LANES


@kernel
def forward(
    weights: Array, sizes: Array, activation: int, rows: Array, scales: Array, on: int, units: Array
) -> None:
    """Write the outputs to `units`, which like `rows` and `scales` has room for any layer.

    From place 1 up to `on`, `rows` has each nonzero input's `row_of`, and `scales` its value.
    """
    rows[0], scales[0] = row_of(-1), 1
    for layer in range(1, len(sizes)):
        size = sizes[layer]
        units[:size].fill(0)
        for block in range(0, size, LANES):
            add_rows(units[block:], weights, rows[:on], scales)
            weights = weights[row_of(sizes[layer - 1]) :]
        if layer + 1 == len(sizes):
            return
        on = 1
        if activation == RELU:
            for unit in range(size):
                rows[on], scales[on] = row_of(unit), units[unit]
                on += units[unit] > 0
        else:
            for unit in range(size):
                rows[on], scales[on] = row_of(unit), _activate(units[unit], activation)
                on += scales[on] != 0


@kernel
def _activate(x: float, activation: int) -> float:
    if activation == TANH:
        return math.tanh(x)
    if activation == LEAKY_RELU:
        return max(x, x / 100)
    if activation == ELU:
        return x if x > 0 else math.expm1(x)
    if activation == GELU:
        return x * (1 + math.erf(x / math.sqrt(2))) / 2
    return (x if activation == SILU else 1) / (1 + math.exp(-x))
