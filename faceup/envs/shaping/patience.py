"""The potential of patience and quicky: the points so far."""

from faceup.games.patience.moves import CARDS
from faceup.games.patience.scores import QUICKY_DEDUCTION
from faceup.games.state import State
from faceup.jit import kernel

POINTS_PER_RESULT = 250  # so that the best stall, 62, is worth less than the worst win


@kernel
def points(state: State, seat: int) -> float:
    score: int = state.scores[0]
    return (score + QUICKY_DEDUCTION) / CARDS if state.quicky else score / POINTS_PER_RESULT
