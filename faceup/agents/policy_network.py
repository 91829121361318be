"""The `policy-mlp` architecture: a network from an env's observation to a preference for each move.

This is what PPO learns. It makes the useful move that it prefers most.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from faceup.agents import mlp
from faceup.agents.base import KernelPolicy
from faceup.agents.mlp import ACTIVATIONS, Layers
from faceup.agents.opponent_file import OpponentFile, require_room, rules_of
from faceup.errors import OpponentError
from faceup.games import GAMES, Game, blank_state, game_spec
from faceup.games.encoding import observation_size
from faceup.games.kernels import observe, useful_moves
from faceup.games.state import MAX_MOVES, Array
from faceup.jit import LANES, add_scaled, kernel, scratch

KIND = "policy-mlp"


class NetworkPolicy(KernelPolicy):
    """Makes the useful move with the highest logit."""

    def __init__(self, layers: Layers, activation: str) -> None:
        mlp.check_range(layers, ACTIVATIONS.index(activation))
        self._network = *mlp.pack(layers), ACTIVATIONS.index(activation)
        super().__init__(_act)
        self._layers = layers
        self._room = int(self._network[1].max()) + LANES - 1 & -LANES

    def as_kernel(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return _act, (*self._network, self._work())

    def _work(self) -> np.ndarray:
        return mlp.aligned(2 * self._room)

    def relu_tensors(self, inputs: int) -> dict[str, np.ndarray] | None:
        """Its weights as a file names them, if it has ReLU and reads so many inputs."""
        fits = self._network[2] == mlp.RELU and self._layers[0][0].shape[1] == inputs
        return mlp.named(self._layers) if fits else None

    def logits(self, observation: np.ndarray) -> np.ndarray:
        """The network's output for each move. With no memory it reads only the first inputs."""
        weights, sizes, activation = self._network
        units = self._work()
        units[self._room :][: sizes[0]] = observation[: sizes[0]]
        start = _logits(weights, sizes, activation, units)
        logits: np.ndarray = units[start:][: len(self._layers[-1][1])]
        return logits


def opponent_file(game: Game, layers: Layers, activation: str) -> OpponentFile:
    """The file of a network for games like this one, with a copy of each weight and bias."""
    tensors = mlp.named(layers)
    require_room(tensors)
    architecture = {
        "kind": KIND,
        "hidden": [len(bias) for _, bias in layers[:-1]],
        "activation": activation,
        "memory": layers[0][0].shape[1] == observation_size(game.state, memory=True),
    }
    version = game.spec.load("observation").VERSION
    return OpponentFile(game.name, rules_of(game), version, architecture, tensors)


def build(file: OpponentFile) -> NetworkPolicy:
    state, moves = blank_state(file.game), len(GAMES[file.game].MOVES)
    file.require_observation(game_spec(file.game).load("observation").VERSION)
    activation, memory = file.architecture.get("activation"), file.architecture.get("memory")
    if activation not in ACTIVATIONS or not isinstance(memory, bool):
        raise OpponentError("its `architecture` is damaged, or newer than this faceup reads")
    layers = mlp.dense_layers(file.tensors, observation_size(state, memory), moves)
    policy = NetworkPolicy(layers, str(activation))
    policy.state_type = state.dtype
    return policy


@kernel
def _logits(weights: Array, sizes: Array, activation: int, units: Array) -> int:
    """Where they start in `units`, whose second half holds the observation."""
    seen = units[len(units) // 2 :][: sizes[0] + -sizes[0] % LANES]
    seen[sizes[0] :].fill(0)
    floor = mlp.floor_of(1, sizes, activation)
    add_scaled((units[: sizes[1]],), weights, weights[sizes[1] :], (seen,), floor)
    return mlp.forward(weights, sizes, activation, units, 1)


@kernel
def _act(
    states: Array,
    seeds: Array,
    actions: Array,
    weights: Array,
    sizes: Array,
    activation: int,
    units: Array,
) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    for index in range(len(states)):
        state = states[index]
        count = useful_moves(state, moves)
        actions[index] = moves[0]
        if count == 1:
            continue
        observe(state, state.seat, units[len(units) // 2 :][: sizes[0]])
        logits = units[_logits(weights, sizes, activation, units) :]
        for move in moves[1:count]:
            if logits[move] > logits[actions[index]]:
                actions[index] = move
