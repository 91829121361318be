"""Facts about a position that several agents need."""

from faceup.games.state import State
from faceup.jit import kernel


@kernel
def fits(card: int, below: int) -> bool:
    """Whether a card is one lower than another, and of its colour."""
    return card // 20 == below // 20 and card % 10 + 1 == below % 10


@kernel
def misplaced(state: State) -> int:
    """The column cards that lie on a card which they do not fit."""
    cards = 0
    for column in range(state.open_columns):
        for place in range(1, state.heights[column]):
            card = state.columns[column, place]
            if not fits(card, state.columns[column, place - 1]):
                cards |= 1 << card
    return cards
