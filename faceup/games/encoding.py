"""Laying out observations, and filling them."""

from collections import namedtuple
from itertools import accumulate
from typing import Any

import numpy as np

from faceup.games.kernels import observe, write_mask
from faceup.games.spec import spec_of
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
    observation = spec_of(state).load("observation")
    end = float("inf") if memory else getattr(observation, "REMEMBERED", float("inf"))
    return {name: at for name, at in observation.SLICES.items() if at.start < end}


def observation_size(state: State, memory: bool) -> int:
    return int(max(at.stop for at in observation_slices(state, memory).values()))


def observe_states(states: np.ndarray, memory: bool) -> tuple[np.ndarray, np.ndarray]:
    """What each state's mover sees, and its legal actions as booleans."""
    observations = np.empty((len(states), observation_size(states[0], memory)), np.float32)
    masks = np.empty((len(states), len(spec_of(states[0]).load("game").MOVES)), np.int8)
    _observe_all(states, observations, masks)
    return observations, masks.view(np.bool_)


@kernel
def _observe_all(states: Array, observations: Array, masks: Array) -> None:
    for row, state in enumerate(states):
        observe(state, state.seat, observations[row])
        write_mask(state, masks[row])
        if state.pending != NOTHING:
            masks[row].fill(0)
