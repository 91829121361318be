"""How this package uses Numba: `kernel` compiles a function, `by_game` picks a game's own.

It leans on Numba's private hooks, so pyproject.toml allows only the versions that are tested.
"""

from faceup.jit.dispatch import Specialised, by_game, compilations, kernel, specialised
from faceup.jit.intrinsics import (
    assign,
    batch_of,
    clone,
    count_bits,
    lowest_bit,
    part,
    prefetch,
    scratch,
)
from faceup.jit.layers import LANES, add_levels, add_scaled
from faceup.jit.simd import (
    add_at,
    common_bits,
    dot,
    owner_of,
    put_bits,
    put_levels,
    put_shares,
    take_from_last,
)

__all__ = [
    "LANES",
    "Specialised",
    "add_at",
    "add_levels",
    "add_scaled",
    "assign",
    "batch_of",
    "by_game",
    "clone",
    "common_bits",
    "compilations",
    "count_bits",
    "dot",
    "kernel",
    "lowest_bit",
    "owner_of",
    "part",
    "prefetch",
    "put_bits",
    "put_levels",
    "put_shares",
    "scratch",
    "specialised",
    "take_from_last",
]
