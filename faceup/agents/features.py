"""What a game's value networks read: the `features` module of its spec.

It has `VERSION`, `LEVELS` (each feature's highest level), `tables()` (lookups worked out once) and
the kernel `describe(state, tables, levels)`, which never reads a hidden card. It may add the
kernels `candidates` and `solve_if_near`.
"""

from faceup.agents.hash_table import Solved
from faceup.games.kernels import dispatch, legal_moves
from faceup.games.spec import Parts
from faceup.games.state import Array, State
from faceup.jit import kernel

FEATURES = Parts("features")


@kernel
def _every_legal_move(state: State, moves: Array) -> int:
    count: int = legal_moves(state, moves)
    return count


@kernel
def _never_solved(state: State, solved: Solved, values: Array) -> bool:
    return False


solve_if_near = dispatch("features", "solve_if_near", _never_solved)
"""`solve_if_near(state, solved, values)` writes each seat's exact value and returns True, if the
end is near enough for what is left of the budget in `solved`."""

describe = dispatch("features", "describe")

candidates = dispatch("features", "candidates", _every_legal_move)
"""`candidates(state, moves)` lists and counts the legal moves that a network chooses among."""
