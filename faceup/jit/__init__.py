"""How this package uses Numba: `kernel` compiles a function, `by_game` picks a game's own."""

from faceup.jit.counts import add_at, common_bits, dot, owner_of, take_from_last
from faceup.jit.dispatch import (
    Specialised,
    by_game,
    compilations,
    inlined,
    kernel,
    specialised,
    unaliased,
)
from faceup.jit.exponential import softmax
from faceup.jit.intrinsics import (
    assign,
    batch_of,
    clear,
    clone,
    count_bits,
    lowest_bit,
    part,
    prefetch,
    scratch,
)
from faceup.jit.vectors import LANES, add_levels, add_scaled, mark_varying
from faceup.jit.writers import put_bits, put_levels, put_shares

__all__ = [
    "LANES",
    "Specialised",
    "add_at",
    "add_levels",
    "add_scaled",
    "assign",
    "batch_of",
    "by_game",
    "clear",
    "clone",
    "common_bits",
    "compilations",
    "count_bits",
    "dot",
    "inlined",
    "kernel",
    "lowest_bit",
    "mark_varying",
    "owner_of",
    "part",
    "prefetch",
    "put_bits",
    "put_levels",
    "put_shares",
    "scratch",
    "softmax",
    "specialised",
    "take_from_last",
    "unaliased",
]
