"""The searches' hash table: an array of keys, with linear probing."""

import numpy as np

from faceup.games.state import Array
from faceup.jit import kernel

EMPTY = 0


def new_keys(entries: int, spare: float = 1.0) -> np.ndarray:
    """An empty table for so many entries, with at least that share of them to spare."""
    return np.zeros(1 << int(entries * (1 + spare)).bit_length(), np.int64)


@kernel
def find_slot(keys: Array, key: int) -> int:
    """Where a key is, or else belongs. Its lowest bit picks no slot, so it may be a flag."""
    slot = key >> 1 & len(keys) - 1
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = slot + 1 & len(keys) - 1
    return slot
