"""How this package uses Numba: `kernel` compiles a function, `by_game` picks a game's own."""

from faceup.jit.dispatch import by_game, kernel
from faceup.jit.intrinsics import assign, clone, count_bits, lowest_bit, scratch

__all__ = ["assign", "by_game", "clone", "count_bits", "kernel", "lowest_bit", "scratch"]
