"""The architectures that read a game's features: from an opponent file's tensors to a policy.

Each feature is thermometer-coded: level 3 of 5 is the inputs 1 1 1 0 0. Layers have ReLU between
them, and a softmax over the outputs gives the values. Those of an `afterstate-policy` rank its
moves in the same way, but are no chances of winning.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from faceup.agents import mlp
from faceup.agents.base import Advice, KernelPolicy, as_batch
from faceup.agents.features import FEATURES, feature_versions, features_read
from faceup.agents.opponent_file import AFTERSTATE_VALUE, OpponentFile, require_room, rules_of
from faceup.agents.valuation import (
    MAX_WIDTH,
    OUTPUTS,
    Network,
    act_by_value,
    appraise_all,
    appraise_moves,
    loses,
)
from faceup.errors import OpponentError
from faceup.games import Game, blank_state
from faceup.games.state import MAX_SEATS, State

MAX_UNITS = 1984
STEP = 2.0**-10
"""The unit of a first layer that is quantized to 16-bit fixed point, which reads half as much."""


class AfterstatePolicy(KernelPolicy):
    """Makes the move whose afterstate its network rates highest."""

    def __init__(self, game: str, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors, self.features = tensors, features_read(game, tensors)
        self.network = value_network(game, tensors)
        super().__init__(
            act_by_value,
            self.network,
            state_type=blank_state(game).dtype,
            deterministic=getattr(FEATURES[game], "DETERMINISTIC", False),
        )

    def ratings(self, game: Game) -> list[Advice]:
        """Every legal move of `game` with its rating, in action order."""
        self.check(game.states)
        actions = game.legal_actions()
        values = np.array(self.move_values(game.state, actions))
        values[[loses(game.state, action, self.network.tables) for action in actions]] = 0
        return as_advice(game, values.tolist())

    def move_values(self, state: State, moves: list[int]) -> list[float]:
        """What each of these legal moves is worth to its mover."""
        values = np.zeros((len(moves), MAX_SEATS), np.float32)
        appraise_moves(state, np.array(moves), self.network, values.ravel())
        return list(values[:, state["seat"]].tolist())


class ValuePolicy(AfterstatePolicy):
    """One whose ratings are expected results."""

    def advise(self, game: Game, seed: int) -> list[Advice]:
        return self.ratings(game)

    def values(self, states: np.ndarray) -> np.ndarray:
        states = as_batch(states)
        if states.ndim != 1 or states.dtype != self.state_type:
            raise OpponentError("expected an array of states of the game that this policy plays")
        values = np.zeros((len(states), states["players"].max(initial=1)), np.float32)
        appraise_all(states, self.network, values)
        return values


def as_advice(game: Game, values: list[float]) -> list[Advice]:
    """The legal moves with these values. Only a useful one comes top, so hints never loop."""
    preferred = game.useful_actions()
    by_action = dict(zip(game.legal_actions(), values, strict=True))
    just_below_best = math.nextafter(max(by_action[action] for action in preferred), -1)
    return [
        Advice(game.MOVES[action], value if action in preferred else min(value, just_below_best))
        for action, value in by_action.items()
    ]


def afterstate_file(
    kind: str, games: Sequence[Game], tensors: dict[str, np.ndarray]
) -> OpponentFile:
    """The file of a network that reads features, for the rules of these games."""
    require_room(tensors)
    name, hidden = games[0].name, hidden_widths(tensors)
    version = features_read(name, tensors).VERSION
    return OpponentFile(name, rules_of(*games), version, {"kind": kind, "hidden": hidden}, tensors)


def hidden_widths(tensors: Mapping[str, np.ndarray]) -> list[int]:
    """Those of the network whose layers are among these tensors."""
    widths: list[int] = []
    while f"layers.{len(widths) + 1}.bias" in tensors:
        widths.append(len(tensors[f"layers.{len(widths)}.bias"]))
    return widths


def build(file: OpponentFile) -> AfterstatePolicy:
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
    kind = ValuePolicy if file.architecture["kind"] == AFTERSTATE_VALUE else AfterstatePolicy
    return kind(file.game, file.tensors)


def thermometer(highest_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each input, its feature, and the level that the feature must exceed to turn it on."""
    features = np.repeat(np.arange(len(highest_levels)), highest_levels)
    first_inputs = np.searchsorted(features, features)
    return features, (np.arange(len(features)) - first_inputs).astype(np.uint8)


def thermometer_inputs(levels: np.ndarray, highest_levels: np.ndarray) -> np.ndarray:
    """Rows of features as a network's inputs, which are booleans."""
    features, exceeded = thermometer(highest_levels)
    return np.asarray(levels.take(features, axis=1) > exceeded)


def value_network(game: str, tensors: Mapping[str, np.ndarray]) -> Network:
    """Check a network's weights, and arrange them for `valuation`."""
    features = features_read(game, tensors)
    highest = features.LEVELS.astype(np.int64)
    layers = mlp.dense_layers(tensors, int(highest.sum()), OUTPUTS)
    if max(len(highest), *(len(bias) for _, bias in layers)) > MAX_UNITS:
        raise OpponentError(f"a layer has more than {MAX_UNITS} units")
    first_input, rows = np.cumsum(highest) - highest, layers[0][0].T.copy()
    for level in range(1, highest.max()):  # with running sums, one row stands for all below it too
        inputs = first_input[level < highest] + level
        rows[inputs] += rows[inputs - 1]
    bias, later = layers[0][1], layers[1:]
    if later and _fit_in_16_bits(rows, first_input) and np.abs(bias).max() < 2**15:
        # The first layer counts in steps, and the second scales them back.
        rows, bias = (rows / STEP).astype(np.int16), bias / STEP
        later[0] = later[0][0] * STEP, later[0][1]
    weights, sizes = mlp.pack([(np.empty((len(bias), 0)), bias), *later])
    first_layer = mlp.aligned(len(rows) * sizes[1], rows.dtype)
    first_layer[:] = np.pad(rows, ((0, 0), (0, sizes[1] - len(bias)))).ravel()
    at_once = MAX_WIDTH // int(sizes.max())
    return Network(first_layer, first_input, weights, sizes, features.tables(), at_once)


def rounded(tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A network with its first layer's weights quantized, which makes it quicker."""
    return {**tensors, "layers.0.weight": np.round(tensors["layers.0.weight"] / STEP) * STEP}


def _fit_in_16_bits(rows: np.ndarray, first_input: np.ndarray) -> bool:
    """Whether they are quantized, and no sum of a row from each feature overflows."""
    either_sign = np.hstack([rows, -rows]).clip(0)
    largest = np.maximum.reduceat(either_sign, first_input).sum(0).max()
    return bool(largest < 2**15 * STEP and (np.round(rows / STEP) * STEP == rows).all())
