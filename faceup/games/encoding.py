"""Laying out observations, and filling them."""

import functools
import math
from collections import namedtuple
from itertools import accumulate
from typing import Any, Final, Literal

import numpy as np

from faceup.games.config import Rule
from faceup.games.kernels import observe, observe_pending, write_mask
from faceup.games.spec import GameSpec, spec_of
from faceup.games.state import NOTHING, Array, State
from faceup.jit import kernel
from faceup.values import one_of, true_or_false

Memory = bool | Literal["recent"]
"""What an observation has of the past: all, nothing, or what changed since the seat's last step."""

RECENT: Final = "recent"
MEMORIES: tuple[Memory, ...] = True, False, RECENT

Mask = Literal["useful", "legal"]
"""Which moves a mask holds: those of `Game.useful_moves`, or all that the rules allow."""


def checked_mask(mask: object) -> Mask:
    return "useful" if one_of("mask", mask, ["useful", "legal"]) == "useful" else "legal"


def checked_memory(memory: object, spec: GameSpec | None = None) -> Memory:
    """A caller's `memory`. Where a player of this game misses nothing, "recent" is False."""
    if not (isinstance(memory, str) and memory == RECENT):
        return true_or_false('memory, if not "recent",', memory)
    return RECENT if spec is None or hasattr(spec.load("observation"), "WATCHED") else False


def watched(states: np.ndarray, spec: GameSpec) -> np.ndarray:
    """What a seat notes as it takes a step, for the game's `recent` to tell it what has changed."""
    return np.asarray(states[spec.load("observation").WATCHED])


def rule_values(states: np.ndarray, spec: GameSpec) -> np.ndarray:
    """The slice `rules`: a value from 0 to 1 for each rule that makes another game to learn."""
    rules = _shown_rules(spec)
    values = np.empty((len(states), len(rules)), np.float32)
    for column, (name, rule) in enumerate(rules.items()):
        size = np.abs(states[rule.field or name].astype(np.float32))
        if rule.kind is int:  # most ranges are far wider than what people play, so 0.5 is the usual
            usual = abs(int(rule.default or 0)) or rule.high**0.5 or 1
            values[:, column] = size / (size + usual)
        else:
            values[:, column] = size / max(len(rule.choices) - 1, 1)
    return values


@functools.cache
def _shown_rules(spec: GameSpec) -> dict[str, Rule]:
    return {name: rule for name, rule in spec.rules.items() if rule.variant}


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


def observation_size(state: State, memory: Memory) -> int:
    return _size(spec_of(state), memory)


def observation_slices(spec: GameSpec, memory: Memory, rules: bool = False) -> dict[str, slice]:
    observation = spec.load("observation")
    end = math.inf if memory is True else getattr(observation, "REMEMBERED", math.inf)
    slices = {name: at for name, at in observation.SLICES.items() if at.start < end}
    start = max(at.stop for at in slices.values())
    if memory == RECENT:
        for name, at in getattr(observation, "RECENT_SLICES", {}).items():
            slices[name] = slice(start + at.start, start + at.stop)
    if rules:
        start = max(at.stop for at in slices.values())
        slices["rules"] = slice(start, start + len(_shown_rules(spec)))
    return slices


@functools.cache
def _size(spec: GameSpec, memory: Memory) -> int:
    return int(max(at.stop for at in observation_slices(spec, memory).values()))


def observe_states(
    states: np.ndarray, memory: bool, spec: GameSpec | None = None, mask: Mask = "useful"
) -> tuple[np.ndarray, np.ndarray]:
    """What each state's mover sees, and its mask as booleans. If there are none, give `spec`."""
    spec = spec or spec_of(states[0])
    observations = np.empty((len(states), _size(spec, memory)), np.float32)
    masks = np.empty((len(states), len(spec.load("game").MOVES)), np.int8)
    _observe_all(states, observations, masks, mask == "useful")
    return observations, masks.view(np.bool_)


@kernel
def _observe_all(states: Array, observations: Array, masks: Array, useful: bool) -> None:
    for row, state in enumerate(states):
        observe(state, state.seat, observations[row])
        write_mask(state, masks[row], useful)
        if state.pending != NOTHING:
            observe_pending(state, observations[row])
            masks[row].fill(0)
