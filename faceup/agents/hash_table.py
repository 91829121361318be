"""The searches' hash table: an array of keys, with linear probing."""

from typing import NamedTuple

import numpy as np

from faceup.games.state import MAX_SEATS, Array
from faceup.jit import kernel

EMPTY = 0


def new_keys(entries: int, spare: float = 1.0) -> np.ndarray:
    """An empty table for so many entries, with at least that share of them to spare."""
    return np.zeros(1 << int(entries * (1 + spare)).bit_length(), np.int64)


class Solved(NamedTuple):
    """The positions solved so far, and how many more the budget allows."""

    keys: np.ndarray
    values: np.ndarray
    nodes_left: np.ndarray  # one number


def new_table(nodes: int) -> Solved:
    keys = new_keys(nodes)
    return Solved(keys, np.empty((len(keys), MAX_SEATS), np.float32), np.array([nodes]))


@kernel
def find_slot(keys: Array, key: int) -> int:
    """Where a key is, or else belongs. Its lowest bit picks no slot, so it may be a flag."""
    last = len(keys) - 1  # the length is a power of 2, so `& last` wraps round
    slot = (key >> 1) & last
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & last
    return slot
