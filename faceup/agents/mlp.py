"""The one engine that runs a multilayer perceptron, for value and policy networks alike.

Each position is worked out alone, since a matrix library rounds differently for each size of
batch. Only the inputs and units that are not zero cost time.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import DTypeLike

from faceup.errors import OpponentError
from faceup.games.state import Array
from faceup.jit import LANES, add_scaled, kernel, part

Layers = Sequence[Sequence[np.ndarray]]
"""Each layer's weight, outputs by inputs, and its bias."""

MAX_LAYERS = 16
NO_FLOOR = -math.inf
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


def named(layers: Layers) -> dict[str, np.ndarray]:
    """Copies of the layers, as the tensors that `dense_layers` reads."""
    return {
        f"layers.{number}.{part}": array.astype(np.float32)
        for number, layer in enumerate(layers)
        for part, array in zip(("weight", "bias"), layer, strict=True)
    }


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

    A layer has a row of biases, and then one for each input. Zeros pad the rows to whole `LANES`.
    """
    sizes = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
    sizes[1:] += -sizes[1:] % LANES
    matrices = []
    for (weight, bias), inputs, outputs in zip(layers, sizes, sizes[1:], strict=False):
        matrix = np.zeros((1 + inputs, outputs), np.float32)
        matrix[: 1 + weight.shape[1], : len(bias)] = np.vstack([bias, weight.T])
        matrices.append(matrix.ravel())
    return np.concatenate(matrices, out=aligned(sum(map(len, matrices)))), sizes


def aligned(length: int, dtype: DTypeLike = np.float32) -> np.ndarray:
    """Room for so many numbers, placed so that no block of `LANES` straddles a cache line."""
    room = np.empty(length + 64, dtype)
    return room[-room.ctypes.data % 64 // room.itemsize :][:length]


@kernel
def floor_of(layer: int, sizes: Array, activation: int) -> float:
    """The least that a layer's sums may be. ReLU is only that, so it takes no step of its own."""
    return 0.0 if activation == RELU and layer + 1 < len(sizes) else NO_FLOOR


@kernel
def forward(weights: Array, sizes: Array, activation: int, units: Array, count: int) -> int:
    """Go on from the first layer's sums for `count` positions, which lie at the start of `units`.

    Each half of `units` has room for any layer of them all. Returns where their outputs start.
    """
    start, here, there = (1 + sizes[0]) * sizes[1], 0, len(units) // 2
    for layer in range(2, len(sizes)):
        inputs, outputs = sizes[layer - 1], sizes[layer]
        biases, floor = part(weights, start, outputs), floor_of(layer, sizes, activation)
        rows = part(weights, start + outputs, inputs * outputs)
        if activation != RELU:
            for unit in range(here, here + count * inputs):
                units[unit] = _activate(units[unit], activation)
        for number in range(0, count, 2):
            sums, given = there + number * outputs, here + number * inputs
            one = part(units, sums, outputs), part(units, given, inputs)
            if number + 1 == count:
                add_scaled((one[0],), biases, rows, (one[1],), floor)
            else:
                two = part(units, sums + outputs, outputs), part(units, given + inputs, inputs)
                add_scaled((one[0], two[0]), biases, rows, (one[1], two[1]), floor)
        start += (1 + inputs) * outputs
        here, there = there, here
    return here


@kernel
def softmax(values: Array, count: int) -> None:
    """Of the first `count` values, in place."""
    highest, total = values[0], 0.0  # in float32 the total would make ties of more chances near 1
    for place in range(count):
        highest = max(highest, values[place])
    for place in range(count):
        values[place] = math.exp(values[place] - highest)
        total += values[place]
    for place in range(count):
        values[place] /= total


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
