"""The `afterstate-value` architecture: from an opponent file's tensors to a policy.

Each feature is thermometer-coded: level 3 of 5 is the inputs 1 1 1 0 0. Layers have ReLU between
them, and a softmax over the outputs gives the values.
"""

import math
from collections.abc import Mapping

import numpy as np

from faceup.agents.base import Advice, KernelPolicy
from faceup.agents.features import FEATURES, candidates
from faceup.agents.opponent_file import OpponentFile, dense_layers
from faceup.agents.valuation import MAX_WIDTH, OUTPUTS, Network, act_by_value, appraise_move
from faceup.errors import OpponentError
from faceup.games import Game
from faceup.games.state import MAX_MOVES, MAX_SEATS
from faceup.jit import LANES

KIND = "afterstate-value"
MAX_UNITS = MAX_WIDTH - LANES


class ValuePolicy(KernelPolicy):
    """Makes the move that its network values most."""

    def __init__(self, game: str, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors, self.network = tensors, lay_out(game, tensors)
        super().__init__(act_by_value, self.network)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        by_seat, values = np.zeros(MAX_SEATS, np.float32), []
        for action in game.legal_actions():
            appraise_move(game.state, action, self.network, by_seat)
            values.append(float(by_seat[game.seat]))
        return as_advice(game, values)


def as_advice(game: Game, values: list[float]) -> list[Advice]:
    """The legal moves with these values. Only a candidate comes top, so hints never loop."""
    room = np.empty(MAX_MOVES, np.int64)
    preferred = room[: candidates(game.state, room)].tolist()
    by_action = dict(zip(game.legal_actions(), values, strict=True))
    just_below_best = math.nextafter(max(by_action[action] for action in preferred), -1)
    return [
        Advice(game.MOVES[action], value if action in preferred else min(value, just_below_best))
        for action, value in by_action.items()
    ]


def build(file: OpponentFile) -> ValuePolicy:
    file.require_observation(FEATURES[file.game].VERSION)
    return ValuePolicy(file.game, file.tensors)


def thermometer(highest_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each input, its feature, and the level that the feature must exceed to turn it on."""
    features = np.repeat(np.arange(len(highest_levels)), highest_levels)
    return features, np.concatenate([np.arange(top, dtype=np.uint8) for top in highest_levels])


def _checked_layers(game: str, tensors: Mapping[str, np.ndarray]) -> list[tuple[np.ndarray, ...]]:
    layers = dense_layers(tensors, int(FEATURES[game].LEVELS.sum()), OUTPUTS)
    if max(len(bias) for _, bias in layers) > MAX_UNITS:
        raise OpponentError(f"a layer has more than {MAX_UNITS} units")
    return layers


def lay_out(game: str, tensors: Mapping[str, np.ndarray]) -> Network:
    """Arrange a network's weights for `valuation.forward`."""
    features = FEATURES[game]
    first_row = np.cumsum([1, *features.LEVELS])
    widths: list[int] = []
    blocks, rows = [], int(first_row[-1])
    for weight, bias in _checked_layers(game, tensors):
        matrix = np.zeros((rows, -(-len(bias) // LANES) * LANES), np.float32)
        matrix[0, : len(bias)] = bias
        matrix[1 : 1 + weight.shape[1], : len(bias)] = weight.T
        if not widths:  # with running sums, one row stands for a level and all below it
            for level in range(1, int(features.LEVELS.max())):
                level_rows = first_row[:-1][level < features.LEVELS] + level
                matrix[level_rows] += matrix[level_rows - 1]
        blocks += [block.ravel() for block in np.hsplit(matrix, matrix.shape[1] // LANES)]
        widths.append(matrix.shape[1])
        rows = widths[-1] + 1
    return Network(_aligned(np.concatenate(blocks)), np.array(widths), first_row, features.tables())


def _aligned(weights: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, so that no row straddles one more."""
    room = np.empty(len(weights) + 16, np.float32)
    aligned = room[-room.ctypes.data % 64 // 4 :][: len(weights)]
    aligned[:] = weights
    return aligned
