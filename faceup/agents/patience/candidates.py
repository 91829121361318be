"""The moves that a network chooses among: all but those that could lead round in a circle.

A run can move to and fro for ever, and values are never exact enough to stop that. So each place
where a run may lie has an untidiness, and a run moves only to a tidier one.
"""

from faceup.agents.patience.analysis import card_under, fits, guests, safe_up
from faceup.games.patience import rules
from faceup.games.patience.moves import (
    ACTION,
    CARD,
    DRAW,
    FLIP,
    KIND,
    NO_CARD,
    ONTO,
    OUT,
    STOP,
    UP,
)
from faceup.games.state import ALLOWED, PLAYING, Array, State
from faceup.jit import kernel, lowest_bit

FREE_PASSES = 3  # after so many marks, the pool is turned only when no card moves

_ON_SUIT, _ON_TWIN, _HEAD, _IN_THE_WASTES_WAY, _ON_A_CARD_DUE_UP, _MISPLACED = range(6)


@kernel
def candidates(state: State, moves: Array) -> int:
    """List some of the legal moves, at least one, and return how many. A safe `up` is forced."""
    if state.ending != PLAYING:
        return 0
    movable = rules.movable(state, rules.waste_top(state))
    safe = movable[UP] & safe_up(state)
    if safe:
        moves[0] = ACTION[UP, lowest_bit(safe)]
        return 1
    count = 0
    for kind, cards in enumerate(movable):
        while cards:
            moves[count] = ACTION[kind, lowest_bit(cards)]
            count += advances(state, moves[count])
            cards &= cards - 1
    if count == 0 or state.marks < FREE_PASSES:
        moves[count] = move = _pool_move(state)
        count += move != STOP or count == 0
    return count


@kernel
def _pool_move(state: State) -> int:
    if rules.refusal(state, DRAW) == ALLOWED:
        return DRAW
    if rules.refusal(state, FLIP) != ALLOWED:
        return STOP
    up, on_suit, on_twin, alone, _ = rules.movable(state, state.in_stock)
    usable = (up | on_suit | on_twin | alone) & state.in_stock
    return FLIP if usable or state.marks < FREE_PASSES else STOP


@kernel
def advances(state: State, move: int) -> bool:
    """Whether a card's move takes it out of play, out of the waste, or to a tidier place."""
    card = CARD[move]
    if KIND[move] in (UP, OUT) or state.in_stock >> card & 1:
        return True
    return _untidiness(state, card, ONTO[move]) < _untidiness(state, card, card_under(state, card))


@kernel
def _untidiness(state: State, card: int, below: int) -> int:
    if below == NO_CARD:
        return _HEAD
    if not fits(card, below):
        return _MISPLACED
    if rules.next_up(state) >> below & 1:
        return _ON_A_CARD_DUE_UP
    if guests(1 << below) & rules.waste_top(state):
        return _IN_THE_WASTES_WAY
    return _ON_SUIT if below == card + 1 else _ON_TWIN
