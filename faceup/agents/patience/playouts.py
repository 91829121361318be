"""How `mcts:N` tells positions of patience apart, and plays a game out. Its play is frozen."""

from faceup.agents.patience.analysis import layout_key, mask_key
from faceup.games.patience.moves import KIND, OUT
from faceup.games.rng import below, derive
from faceup.games.state import Array, State
from faceup.jit import kernel


@kernel
def position_key(state: State) -> int:
    """A hash of all that the player knows but the moves left. It is odd, so never an empty slot."""
    seen = state.marks
    for card in state.stock[: state.stock_size - state.unseen]:
        seen = seen * 1_000_003 + card + 1
    return derive(layout_key(state, state.waste) ^ mask_key(state), seen) | 1


@kernel
def playout_move(state: State, moves: Array, stream: int) -> int:
    """A card's move at random, but no ten goes out. If there is none, the last: the pool's."""
    choices = 0
    for move in moves:
        choices += KIND[move] < OUT
    return int(moves[below(stream, state.moves, choices) if choices else len(moves) - 1])
