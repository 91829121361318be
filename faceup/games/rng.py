"""Random numbers as pure functions of a stream and a counter (SplitMix64).

Nothing here has state, so a game replays the same in any process, thread or batch.
"""

import hashlib
import secrets
from typing import Any

import numpy as np

from faceup.jit import kernel
from faceup.values import whole_number

HELD_OUT = 1 << 62
"""Deals from this seed up are kept for evaluation. `derive` never returns one."""

MAX_SEED = (1 << 63) - 1


def checked_seed(seed: object) -> int:
    """A caller's seed as kernels take it, or a fresh one for None."""
    if seed is None:
        return secrets.randbelow(HELD_OUT)
    number = whole_number("seed", seed, 0)
    if number <= MAX_SEED:
        return number
    digest = hashlib.sha256(number.to_bytes(number.bit_length() // 8 + 1)).digest()
    return int.from_bytes(digest) % HELD_OUT  # a larger one never lands on a held-out deal


def seeds_from(first: object, count: int) -> np.ndarray:
    """So many `checked_seed`s, counting up from a caller's seed or from a fresh one."""
    start = checked_seed(None) if first is None else whole_number("seed", first, 0)
    if start + count <= MAX_SEED:
        return start + np.arange(count)
    return np.array([checked_seed(seed) for seed in range(start, start + count)])


@kernel
def _mix(value: Any) -> Any:
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@kernel
def derive(stream: int, counter: int) -> int:
    """A stream's number at a counter: 62 random bits, fit to be a seed or a stream in turn."""
    step = np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    number: int = np.int64(_mix(_mix(np.uint64(stream)) + step) >> np.uint64(2))  # type: ignore[assignment]
    return number


@kernel
def below(stream: int, counter: int, bound: int) -> int:
    """A number from 0 to `bound - 1`, for bounds below 2**22."""
    return (derive(stream, counter) >> 22) * bound >> 40


@kernel
def uniform(stream: int, counter: int) -> float:
    """A number from 0 up to 1."""
    return (derive(stream, counter) >> 9) * 2.0**-53


@kernel
def shuffle(items: Any, stream: int) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(stream, last, last + 1)
        items[last], items[other] = items[other], items[last]
