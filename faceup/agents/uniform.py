"""`random`, for every game: any legal move, each as likely as the next."""

import numpy as np

from faceup.games.kernels import legal_moves
from faceup.games.rng import below
from faceup.games.state import MAX_MOVES, Array
from faceup.jit import kernel, scratch


@kernel
def act_randomly(states: Array, seeds: Array, actions: Array) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    for index in range(len(states)):
        count = legal_moves(states[index], moves)
        actions[index] = moves[below(seeds[index], 0, count)]
