"""How this package uses Numba: `kernel` compiles a function, `by_game` picks a game's own."""

from faceup.jit.dispatch import (
    Specialised,
    by_game,
    compilations,
    inlined,
    kernel,
    specialised,
    unaliased,
)
from faceup.jit.intrinsics import assign, batch_of, clone, count_bits, lowest_bit, prefetch, scratch
from faceup.jit.vectors import LANES, add_rows, list_positive
from faceup.jit.writers import add_at, common_bits, dot, owner_of, put_bits, put_levels, put_shares

__all__ = [
    "LANES",
    "Specialised",
    "add_at",
    "add_rows",
    "assign",
    "batch_of",
    "by_game",
    "clone",
    "common_bits",
    "compilations",
    "count_bits",
    "dot",
    "inlined",
    "kernel",
    "list_positive",
    "lowest_bit",
    "owner_of",
    "prefetch",
    "put_bits",
    "put_levels",
    "put_shares",
    "scratch",
    "specialised",
    "unaliased",
]
