"""The `policy-mlp` architecture: a network from an env's observation to a preference for each move.

This is what PPO learns. It makes the legal move that it prefers most.
"""

from collections.abc import Callable, Sequence

import numpy as np

from faceup.agents.base import Policy
from faceup.agents.opponent_file import OpponentFile, dense_layers
from faceup.envs.loops import show_movers
from faceup.envs.views import VIEWS, observation_size
from faceup.errors import OpponentError
from faceup.games import GAMES, blank_state

KIND = "policy-mlp"

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "leaky_relu": lambda x: np.maximum(x, x / 100),
    "elu": lambda x: np.maximum(x, 0) + np.expm1(np.minimum(x, 0)),
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "silu": lambda x: x * (1 + np.tanh(x / 2)) / 2,
}


class NetworkPolicy(Policy):
    def __init__(self, layers: Sequence[tuple[np.ndarray, ...]], activation: str) -> None:
        self._layers = [(np.ascontiguousarray(weight.T), bias) for weight, bias in layers]
        self._activation = activation

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        values = np.empty((len(states), len(self._layers[0][0])), np.float32)
        masks = np.empty((len(states), len(self._layers[-1][1])), np.int8)
        show_movers(states, values, masks)
        for number, (weight, bias) in enumerate(self._layers):
            values = (ACTIVATIONS[self._activation](values) if number else values) @ weight + bias
        actions: np.ndarray = np.where(masks, values, -np.inf).argmax(axis=1)
        return actions


def build(file: OpponentFile) -> NetworkPolicy:
    state = blank_state(file.game)
    file.require_observation(VIEWS[state.dtype].VERSION)
    activation, memory = file.architecture.get("activation"), file.architecture.get("memory")
    if str(activation) not in ACTIVATIONS or not isinstance(memory, bool):
        raise OpponentError("its `architecture` is damaged, or newer than this faceup reads")
    layers = dense_layers(
        file.tensors, observation_size(state, memory), len(GAMES[file.game].MOVES)
    )
    return NetworkPolicy(layers, str(activation))
