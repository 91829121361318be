"""The `afterstate-value` architecture: from an opponent file's tensors to a policy.

Each feature is thermometer-coded: level 3 of 5 is the inputs 1 1 1 0 0. Layers have ReLU between
them, and a softmax over the outputs gives the values.
"""

import math
from collections.abc import Mapping

import numpy as np

from faceup.agents import mlp
from faceup.agents.base import Advice, KernelPolicy
from faceup.agents.features import FEATURES, candidates, feature_versions, features_read
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.valuation import (
    OUTPUTS,
    Network,
    act_by_value,
    appraise_all,
    appraise_moves,
)
from faceup.errors import OpponentError
from faceup.games import Game, blank_state
from faceup.games.kernels import listed
from faceup.games.state import MAX_SEATS

KIND = "afterstate-value"
MAX_UNITS = 1984


class ValuePolicy(KernelPolicy):
    """Makes the move that its network values most."""

    def __init__(self, game: str, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors, self.network = tensors, value_network(game, tensors)
        super().__init__(act_by_value, self.network, state_type=blank_state(game).dtype)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        self.check(game.states)
        actions = np.array(game.legal_actions())
        values = np.zeros((len(actions), MAX_SEATS), np.float32)
        appraise_moves(game.state, actions, self.network, values.ravel())
        return as_advice(game, values[:, game.seat].tolist())

    def values(self, states: np.ndarray) -> np.ndarray:
        if states.ndim != 1 or states.dtype != self.state_type:
            raise OpponentError("expected an array of states of the game that this policy plays")
        values = np.zeros((len(states), states["players"].max(initial=1)), np.float32)
        appraise_all(states, self.network, values)
        return values


def as_advice(game: Game, values: list[float]) -> list[Advice]:
    """The legal moves with these values. Only a candidate comes top, so hints never loop."""
    preferred = listed(candidates, game.state)
    by_action = dict(zip(game.legal_actions(), values, strict=True))
    just_below_best = math.nextafter(max(by_action[action] for action in preferred), -1)
    return [
        Advice(game.MOVES[action], value if action in preferred else min(value, just_below_best))
        for action, value in by_action.items()
    ]


def build(file: OpponentFile) -> ValuePolicy:
    if file.game not in FEATURES:
        raise OpponentError(f"it is a value network, and {file.game} has no features for one")
    versions = feature_versions(file.game)
    if file.observation_version not in versions:
        file.require_observation(max(versions))
    features = versions[file.observation_version]
    if any(file.rules.get(rule) != [only] for rule, only in getattr(features, "RULES", {}).items()):
        raise OpponentError("its `rules` are not those that its features are for, so it is damaged")
    inputs = int(features.LEVELS.sum())
    mlp.check_range(mlp.dense_layers(file.tensors, inputs, OUTPUTS), mlp.RELU)
    return ValuePolicy(file.game, file.tensors)


def thermometer(highest_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each input, its feature, and the level that the feature must exceed to turn it on."""
    features = np.repeat(np.arange(len(highest_levels)), highest_levels)
    return features, np.concatenate([np.arange(top, dtype=np.uint8) for top in highest_levels])


def value_network(game: str, tensors: Mapping[str, np.ndarray]) -> Network:
    """Check a network's weights, and arrange them for `valuation`."""
    features = features_read(game, tensors)
    highest = features.LEVELS.astype(np.int64)
    layers = mlp.dense_layers(tensors, int(highest.sum()), OUTPUTS)
    if max(len(highest), *(len(bias) for _, bias in layers)) > MAX_UNITS:
        raise OpponentError(f"a layer has more than {MAX_UNITS} units")
    first_input, by_input = np.cumsum(highest) - highest, layers[0][0].T.copy()
    for level in range(1, highest.max()):  # with running sums, one row stands for all below it too
        inputs = first_input[level < highest] + level
        by_input[inputs] += by_input[inputs - 1]
    packed = mlp.pack([(by_input.T, layers[0][1]), *layers[1:]])
    return Network(*packed, first_input, features.tables())


lay_out = value_network
