"""Laying out an observation."""

from collections import namedtuple
from itertools import accumulate
from typing import Any

from faceup.games.spec import spec_of
from faceup.games.state import State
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
