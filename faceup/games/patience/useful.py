"""The useful moves: the legal ones, less those that could lead round in a circle or give up early.

A run can move to and fro for ever. So the places where it may lie are ranked, and it moves to a
better one. From the best: on its own suit; on its twin suit; at the head of a column; on a card
that the waste's top card fits; on a card that is due up; on a card that it does not fit.

No ranking is enough, since a worse place for one run may be the only way to move another. Those
`_detours` are useful too. To rule out circles, no card shifts twice until some other kind of move
is made. That loses nothing: a card's place matters only to a move that needs it out of the way,
and two shifts by different cards, one to empty a column and one to fill it, can prepare any move.
"""

from faceup.games.patience import rules
from faceup.games.patience.moves import ACES, DRAW, FLIP, MOVES, STOP, TENS
from faceup.games.patience.observation import write_card_moves
from faceup.games.patience.rules import CardMoves, any_of, fits_on, twins
from faceup.games.state import PLAYING, Array, State
from faceup.jit import kernel, lowest_bit

IDLE_PASSES = 3  # after so many, the pool is turned only when no card moves
_NINES = TENS >> 1
_NO_MOVE = -1


@kernel
def useful_moves(state: State, moves: Array) -> int:
    if state.ending != PLAYING:
        return 0
    cards, pool_move = _useful(state)
    count = rules.list_card_moves(cards, moves)
    moves[count] = pool_move
    return count + (pool_move != _NO_MOVE)


@kernel
def write_mask(state: State, mask: Array) -> None:
    cards, pool_move = _useful(state) if state.ending == PLAYING else ((0, 0, 0, 0, 0), _NO_MOVE)
    write_card_moves(cards, mask)
    for move in range(DRAW, MOVES):
        mask[move] = move == pool_move


@kernel
def _useful(state: State) -> tuple[CardMoves, int]:
    """The cards' moves, and `DRAW`, `FLIP`, `STOP` or none. A safe `up` is the only move."""
    up, to_suit, to_twin, alone, out = advancing(state)
    back_to_suit, back_to_twin = _detours(state, to_suit, to_twin)
    safe = up & safe_up(state)
    free = ~state.shifted * (safe == 0)
    cards = (
        up * (safe == 0) | safe & -safe,  # the lowest safe card, if there is one
        (to_suit | back_to_suit) & free,
        (to_twin | back_to_twin) & free,
        alone & free,
        out * (safe == 0),
    )
    pool_move = _pool_move(state)
    comes_last = (pool_move == STOP) | (state.idle_passes >= IDLE_PASSES)
    waits = (safe != 0) | comes_last & (any_of(cards) != 0)
    return cards, _NO_MOVE if waits else pool_move


@kernel
def _pool_move(state: State) -> int:
    if state.waste < state.stock_size:
        return DRAW
    if rules.has_one_pass(state) or not state.waste:
        return STOP
    if state.idle_passes < IDLE_PASSES:
        return FLIP
    return FLIP if any_of(rules.movable(state, state.in_stock)) & state.in_stock else STOP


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
    twin_due = fits_on(twins(due))  # cards that fit on one that is due up; its own suit's is up
    in_the_way = twins(waste)  # wherever this card fits, the waste's would
    # For each kind of move, the cards whose place is already as good.
    not_to_suit = (state.heads | on_twin & ~twin_due) & in_the_way
    not_to_twin = state.heads & (twin_due | in_the_way) | on_suit
    not_alone = (on_suit | on_twin & ~twin_due) & ~in_the_way
    return up, to_suit & ~not_to_suit, to_twin & ~not_to_twin, alone & ~not_alone, out


@kernel
def _detours(state: State, to_suit: int, to_twin: int) -> tuple[int, int]:
    """The moves to a worse place, on a card's suit and on its twin, that make way for another.

    A nine leaves a ten that may then go out, or a head leaves the only column that could be empty.
    """
    _, may_to_suit, may_to_twin, _, _ = rules.movable(state, 0)
    barred = may_to_suit & ~to_suit | may_to_twin & ~to_twin
    making_way = _NINES & ~state.heads
    if barred & state.heads and _needs_a_column(state):
        making_way |= state.heads
    return may_to_suit & making_way, may_to_twin & making_way


@kernel
def _needs_a_column(state: State) -> bool:
    """Whether no column is empty, though some card would be better off in one."""
    waste, lying = rules.waste_top(state), state.runs & ~state.heads
    on_suit, on_twin = _lying_on(state, lying)
    in_the_way = twins(waste) | on_twin & fits_on(twins(rules.next_up(state)))
    better_alone = lying & (~(on_suit | on_twin) | in_the_way) | waste * (not state.hard)
    return bool(better_alone) and not rules.empty_columns(state)


@kernel
def _lying_on(state: State, cards: int) -> tuple[int, int]:
    """Those of the cards that lie within a run: on their own suit, and on its twin."""
    covered, lying = state.runs & ~state.uncovered, state.runs & ~state.heads
    on_suit, on_twin = lying & fits_on(covered), lying & fits_on(twins(covered))
    # Either of two twins may be the one on a covered card. Only then are the columns read.
    doubtful = cards & (on_suit | on_twin) & twins(lying)
    while doubtful:
        card = lowest_bit(doubtful)
        below = 1 << state.columns[state.column_of[card], state.place_of[card] - 1]
        on_suit &= ~(1 << card) | fits_on(below)
        on_twin &= ~(1 << card) | fits_on(twins(below))
        doubtful &= doubtful - 1
    return on_suit, on_twin
