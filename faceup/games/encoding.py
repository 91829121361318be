"""Laying out observations, and filling them."""

import functools
import math
from collections import namedtuple
from itertools import accumulate
from typing import Any

import numpy as np

from faceup.games.kernels import observe, write_mask
from faceup.games.spec import GameSpec, spec_of
from faceup.games.state import NOTHING, Array, State
from faceup.jit import kernel


def named_slices(**sizes: int) -> dict[str, slice]:
    """Slices of these sizes, one after another."""
    stops = accumulate(sizes.values())
    return {name: slice(stop - sizes[name], stop) for name, stop in zip(sizes, stops, strict=True)}


def starts_of(slices: dict[str, slice]) -> Any:
    """Where each slice starts, as attributes that a kernel reads as constants."""
    return namedtuple("Starts", slices)(*(at.start for at in slices.values()))


@kernel
def thermometer(count: int, levels: int) -> int:
    """A bit for each level that a count reaches: 3 of 5 is 0b00111."""
    return (1 << min(count, levels)) - 1


def observation_slices(state: State, memory: bool) -> dict[str, slice]:
    return _slices(spec_of(state), memory)


def observation_size(state: State, memory: bool) -> int:
    return _size(spec_of(state), memory)


def _slices(spec: GameSpec, memory: bool) -> dict[str, slice]:
    observation = spec.load("observation")
    end = math.inf if memory else getattr(observation, "REMEMBERED", math.inf)
    return {name: at for name, at in observation.SLICES.items() if at.start < end}


@functools.cache
def _size(spec: GameSpec, memory: bool) -> int:
    return int(max(at.stop for at in _slices(spec, memory).values()))


def observe_states(
    states: np.ndarray, memory: bool, spec: GameSpec | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """What each state's mover sees, and its legal actions as booleans. If none, give `spec`."""
    spec = spec or spec_of(states[0])
    observations = np.empty((len(states), _size(spec, memory)), np.float32)
    masks = np.empty((len(states), len(spec.load("game").MOVES)), np.int8)
    _observe_all(states, observations, masks)
    return observations, masks.view(np.bool_)


@kernel
def _observe_all(states: Array, observations: Array, masks: Array) -> None:
    for row, state in enumerate(states):
        observe(state, state.seat, observations[row])
        write_mask(state, masks[row])
        if state.pending != NOTHING:
            masks[row].fill(0)
