"""Sharing a policy network's weights among positions that differ only by a symmetry of the game.

The hidden units come in one block for each symmetry, and a symmetry permutes the blocks as it does
the observation and the actions. Weights that it maps to each other start alike, and each gets
their mean gradient. So the network stays a plain MLP, and a lesson about one suit reaches all.
"""

import itertools
from collections.abc import Sequence
from functools import partial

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
        # For each weight and bias, the flat index of the first of those that share it.
        self._firsts = [
            (_first(rows[:, :, None] * columns.shape[1] + columns[:, None]), _first(rows))
            for columns, rows in itertools.pairwise(units)
        ]

    @torch.no_grad()
    def impose(self, layers: Layers) -> None:
        """Copy each weight to those that share it."""
        for layer, firsts in zip(layers, self._firsts, strict=True):
            for tensor, first in zip(layer, firsts, strict=True):
                tensor.copy_(tensor.take(first.to(tensor.device)))

    def holds_in(self, first_weight: np.ndarray) -> bool:
        """Whether a network with this first layer was trained with shared weights."""
        first = self._firsts[0][0].numpy()
        if first.shape != first_weight.shape:
            return False
        gap = np.linalg.norm(first_weight - first_weight.take(first))
        return bool(gap <= _DRIFT * np.linalg.norm(first_weight))

    def shared(self, layers: Layers) -> Layers:
        """The same layers, whose gradients are averaged over the weights that are shared."""
        views = [[tensor.view_as(tensor) for tensor in layer] for layer in layers]
        for layer, firsts in zip(views, self._firsts, strict=True):
            for view, first in zip(layer, firsts, strict=True):
                view.register_hook(partial(_mean_gradient, first))
        return views


def _first(images: np.ndarray) -> Tensor:
    return torch.from_numpy(images.min(axis=0))


def _mean_gradient(first: Tensor, gradient: Tensor) -> Tensor:
    first = first.to(gradient.device)
    sums = gradient.new_zeros(gradient.numel()).index_add_(0, first.flatten(), gradient.flatten())
    return (sums / first.flatten().bincount(minlength=len(sums))).take(first)
