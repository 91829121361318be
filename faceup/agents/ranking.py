"""Putting moves in order, in kernels. Numba's own sorts allocate."""

from faceup.games.state import Array
from faceup.jit import kernel


@kernel
def sort_by_value(moves: Array, values: Array) -> None:
    """Sort `moves` by `values[move]`: the highest first, and equals in the order that they had."""
    for place in range(1, len(moves)):
        while place and values[moves[place]] > values[moves[place - 1]]:
            moves[place], moves[place - 1] = moves[place - 1], moves[place]
            place -= 1
