"""How `mcts:N` plays a game of 13 out. Its play is frozen."""

from faceup.agents.thirteen.baselines import greedy_among
from faceup.games.rng import below, uniform
from faceup.games.state import Array, State
from faceup.jit import kernel

RANDOM_SHARE = 0.3


@kernel
def playout_move(state: State, moves: Array, stream: int) -> int:
    """As `greedy` does, but now and then at random."""
    if len(moves) > 1 and uniform(stream, 2 * state.moves) < RANDOM_SHARE:
        return int(moves[below(stream, 2 * state.moves + 1, len(moves))])
    return greedy_among(state, moves, len(moves))
