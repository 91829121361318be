"""The useful moves: the legal ones, less those that could lead round in a circle or give up early.

A run can move to and fro for ever. So the places where it may lie are ranked, and it moves only
to a better one. From the best: on its own suit; on its twin suit; at the head of a column; on a
card that the waste's top card fits; on a card that is due up; on a card that it does not fit.
"""

from faceup.games.patience import rules
from faceup.games.patience.moves import ACES, DRAW, FLIP, MOVES, STOP
from faceup.games.patience.observation import write_card_moves
from faceup.games.patience.rules import CardMoves, fits_on, guests, twins
from faceup.games.state import PLAYING, Array, State
from faceup.jit import kernel, lowest_bit

FREE_PASSES = 3  # after so many marks, the pool is turned only when no card moves
_NO_MOVE = -1


@kernel
def useful_moves(state: State, moves: Array) -> int:
    if state.ending != PLAYING:
        return 0
    cards, turn = _useful(state)
    count = rules.list_card_moves(cards, moves)
    moves[count] = turn
    return count + (turn != _NO_MOVE)


@kernel
def write_mask(state: State, mask: Array) -> None:
    cards, turn = _useful(state) if state.ending == PLAYING else ((0, 0, 0, 0, 0), _NO_MOVE)
    write_card_moves(cards, mask)
    for move in range(DRAW, MOVES):
        mask[move] = move == turn


@kernel
def _useful(state: State) -> tuple[CardMoves, int]:
    """The cards' moves, and `DRAW`, `FLIP`, `STOP` or none. A safe `up` is the only move."""
    cards = advancing(state)
    safe = cards[0] & safe_up(state)
    if safe:
        return (safe & -safe, 0, 0, 0, 0), _NO_MOVE
    turn = _pool_move(state)
    waits = turn == STOP or state.marks >= FREE_PASSES
    return cards, _NO_MOVE if waits and cards != (0, 0, 0, 0, 0) else turn


@kernel
def _pool_move(state: State) -> int:
    if state.waste < state.stock_size:
        return DRAW
    if state.quicky or not state.waste:
        return STOP
    up, on_suit, on_twin, alone, _ = rules.movable(state, state.in_stock)
    usable = (up | on_suit | on_twin | alone) & state.in_stock
    return FLIP if usable or state.marks < FREE_PASSES else STOP


@kernel
def safe_up(state: State) -> int:
    """The cards whose foundations are ready, and which no card could need to lie on.

    Only the twin one lower could, and it can go up too once the twin two lower has.
    """
    low = ACES | ACES << 1
    cards: int = rules.next_up(state) & (low | twins(state.up) << 2)
    return cards


@kernel
def advancing(state: State) -> CardMoves:
    """The legal moves that take a card out of play, out of the waste, or to a better place."""
    waste, due = rules.waste_top(state), rules.next_up(state)
    up, to_suit, to_twin, alone, out = rules.movable(state, waste)
    on_suit, on_twin = _lying_on(state, to_suit | to_twin | alone)
    suit_due, twin_due = fits_on(due), fits_on(twins(due))  # cards whose host is due up
    in_the_way = twins(waste)  # wherever this card fits, the waste's would
    # For each kind of move, the cards whose place is already as good.
    not_to_suit = (state.heads | on_twin) & suit_due
    not_to_suit |= (state.heads | on_twin & ~twin_due) & in_the_way
    not_to_twin = state.heads & (twin_due | in_the_way) | on_suit & (twin_due | ~suit_due)
    not_alone = (on_suit & ~suit_due | on_twin & ~twin_due) & ~in_the_way
    return up, to_suit & ~not_to_suit, to_twin & ~not_to_twin, alone & ~not_alone, out


@kernel
def _lying_on(state: State, cards: int) -> tuple[int, int]:
    """Those of the cards that lie within a run: on their own suit, and on its twin."""
    on_suit = on_twin = 0
    cards &= state.runs & ~state.heads & guests(state.runs & ~state.uncovered)
    while cards:
        card = lowest_bit(cards)
        below = 1 << state.columns[state.column_of[card], state.place_of[card] - 1]
        on_suit |= 1 << card & fits_on(below)
        on_twin |= 1 << card & fits_on(twins(below))
        cards &= cards - 1
    return on_suit, on_twin
