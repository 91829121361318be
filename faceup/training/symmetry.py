"""Sharing a policy network's weights among positions that differ only by a symmetry of the game.

The hidden units come in one block for each symmetry, and a symmetry permutes the blocks as it does
the observation and the actions. Weights that it maps to each other start alike, and each gets
their mean gradient. So the network stays a plain MLP, and a lesson about one suit reaches all.
"""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from faceup.games import Game

Layers = Sequence[Sequence[Tensor]]
"""Each layer's weight and bias. The last gives the logits, and then the value."""

_DRIFT = 0.05  # how far rounding may have moved shared weights apart, as a share of their size


class Symmetry:
    def __init__(self, game: Game, inputs: int, hidden: Sequence[int]) -> None:
        observations, actions = game.spec.load("observation").symmetries()
        numbers = {tuple(each): number for number, each in enumerate(actions)}
        blocks = np.array([[numbers[tuple(one[other])] for other in actions] for one in actions])
        units = [observations[:, :inputs]]
        for size in (width // len(blocks) for width in hidden):
            units.append((size * blocks[:, :, None] + np.arange(size)).reshape(len(blocks), -1))
        units.append(np.c_[actions, np.full(len(actions), actions.shape[1])])
        self._orbits = [
            (_Orbits(rows[:, :, None] * columns.shape[1] + columns[:, None]), _Orbits(rows))
            for columns, rows in itertools.pairwise(units)
        ]

    @torch.no_grad()
    def impose(self, layers: Layers) -> None:
        """Copy each weight to those that share it."""
        for layer, both in zip(layers, self._orbits, strict=True):
            for tensor, orbits in zip(layer, both, strict=True):
                tensor.copy_(tensor.flatten()[orbits.first])

    def holds_in(self, first_weight: np.ndarray) -> bool:
        """Whether a network with this first layer was trained with shared weights."""
        first = self._orbits[0][0].first.numpy()
        if first.shape != first_weight.shape:
            return False
        gap = np.linalg.norm(first_weight - first_weight.take(first))
        return bool(gap <= _DRIFT * np.linalg.norm(first_weight))

    def shared(self, layers: Layers) -> Layers:
        """The same layers, whose gradients are averaged over the weights that are shared."""
        views = [[tensor.view_as(tensor) for tensor in layer] for layer in layers]
        for layer, both in zip(views, self._orbits, strict=True):
            for view, orbits in zip(layer, both, strict=True):
                view.register_hook(orbits.mean)
        return views


class _Orbits:
    """A tensor's sets of shared weights, from the flat index of each one's image by each symmetry.

    It only indexes, since `take` has no kernel on MPS, and `index_add_` doesn't repeat on CUDA.
    """

    def __init__(self, images: np.ndarray) -> None:
        self.first = torch.from_numpy(images.min(axis=0))  # of each weight's orbit
        firsts, self._orbit = self.first.unique(return_inverse=True)
        self._members = torch.from_numpy(images).flatten(1)[:, firsts]

    def mean(self, gradient: Tensor) -> Tensor:
        return gradient.flatten()[self._members].mean(dim=0)[self._orbit]
