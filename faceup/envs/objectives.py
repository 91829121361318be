"""What a player should want: each game's endings, ranked from 0 to 1.

The `win` and `shaped` rewards, the learners and the searches all pursue this one measure.
"""

from faceup.games.patience import rules as patience
from faceup.games.patience.moves import CARDS
from faceup.games.state import NOBODY, State
from faceup.games.thirteen import rules as thirteen
from faceup.jit import by_game, count_bits, kernel


@kernel
def thirteen_result(state: State, seat: int) -> float:
    return 1.0 if state.winner == seat else 0.0


@kernel
def patience_result(state: State, seat: int) -> float:
    """Quicky is played for its score. In patience any win beats any loss, and marks cost."""
    cards_up: float = count_bits(state.up) / CARDS
    if state.quicky:
        return cards_up
    few_marks: float = 1 / (1 + 2 * state.marks)
    if state.winner == NOBODY:
        return 0.1 * cards_up + 0.01 * few_marks
    return 0.25 + 0.75 * few_marks


result = by_game({thirteen.STATE: thirteen_result, patience.STATE: patience_result}.get)
"""`result(state, seat)` is how well a finished game went for a seat."""
