"""Version 2 of what a network sees of patience: a few counts, and none of them of one card.

A learner that has only some thousands of games learns their luck from version 1, whose features
are many and rare. Each count is given twice: as the position is, and once the obvious moves are
made, since a move is often worth only what it prepares.
"""

import numpy as np

from faceup.agents.patience.analysis import (
    at_best,
    build_on,
    burial,
    fits,
    lower_in_suit,
    misplaced,
)
from faceup.games.encoding import named_slices, starts_of
from faceup.games.patience import rules
from faceup.games.patience.moves import ACTION, ALONE, CARDS, DRAW, ON_SUIT, ON_TWIN, TENS, UP
from faceup.games.patience.rules import guests
from faceup.games.state import NOTHING, PLAYING, Array, State
from faceup.jit import clone, count_bits, kernel, lowest_bit, part

VERSION = 2

COUNTS = {  # the highest level of each, in order
    "drawing": [1],
    "marks": [3],
    "sizes": [25, 20, 40, 28, 4],  # the pool, the waste, cards up, in the columns, and out
    "columns": [5, 2],  # empty, and unopened
    "at_best": [16, 20, 32] * 2,  # left in the waste, in columns, and in all; then with the pool
    "lying": [10, 12, 16],  # on a card that they don't fit, on their twin suit, on one due up
    "blocking": [8, 12],  # above a lower card of their suit: in the columns, and in the waste
    "playable": [12, 8, 1, 5, 5],  # of the pool, the waste, its top, the heads, and the misplaced
    "hosted": [16, 20, 20, 8],  # stock that fits a run, a chain or any column card; or never can
}
LEVELS = np.tile(np.concatenate(list(COUNTS.values())), 2).astype(np.uint8)
_AT = starts_of(named_slices(**{name: len(levels) for name, levels in COUNTS.items()}))
_HALF = len(LEVELS) // 2


def tables() -> np.ndarray:
    return np.zeros(0, np.uint8)


@kernel
def describe(state: State, levels: Array) -> None:
    """Write the level of every feature of a position, in which a draw may be pending."""
    _count(state, levels)
    tidied = clone(state)
    move = _obvious_move(tidied)
    while move != DRAW:
        rules.play(tidied, move)
        move = _obvious_move(tidied)
    _count(tidied, part(levels, _HALF, _HALF))


@kernel
def _obvious_move(state: State) -> int:
    """One that clears the waste, goes up or frees a card, and splits no run; or else `DRAW`."""
    if state.ending != PLAYING or state.pending != NOTHING:
        return DRAW
    waste = rules.waste_top(state)
    up, on_suit, on_twin, alone, _ = rules.movable(state, waste)
    loose = misplaced(state)
    for kind, cards in (
        (UP, up & (waste | loose)),
        (ON_SUIT, on_suit & waste),
        (ON_TWIN, on_twin & waste),
        (ALONE, alone & waste),
        (UP, up),
        (ON_SUIT, on_suit & loose),
        (ON_TWIN, on_twin & loose),
        (ON_SUIT, on_suit & state.heads),
        (ON_TWIN, on_twin & state.heads),
        (ALONE, alone & loose),
    ):
        if cards:
            return int(ACTION[kind, lowest_bit(cards)])
    return DRAW


@kernel
def _count(state: State, levels: Array) -> None:
    pool, placed = rules.pool_cards(state), rules.column_cards(state)
    levels[_AT.drawing] = state.pending != NOTHING
    levels[_AT.marks] = min(state.marks, 3)
    _put_counts(levels, _AT.sizes, (pool, state.in_stock & ~pool, state.up, placed, state.out))
    levels[_AT.columns] = rules.empty_columns(state)
    levels[_AT.columns + 1] = rules.MAX_COLUMNS - state.open_columns
    for first, given in ((_AT.at_best, 0), (_AT.at_best + 3, pool)):
        up, levels[first] = at_best(state, given, state.waste)
        levels[first + 1], levels[first + 2] = count_bits(placed & ~up), CARDS - count_bits(up)
    _count_obstacles(state, levels)
    _count_openings(state, pool, placed, levels)
    for feature in range(_HALF):
        levels[feature] = min(levels[feature], LEVELS[feature])


@kernel
def _count_obstacles(state: State, levels: Array) -> None:
    loose = on_twin = blocking = 0
    for column in range(state.open_columns):
        beneath = 0
        for place in range(1, state.heights[column]):
            below, card = state.columns[column, place - 1], state.columns[column, place]
            beneath |= 1 << below
            if fits(card, below):
                on_twin += below != card + 1
            else:
                loose += 1
                blocking += beneath & lower_in_suit(card) != 0
    levels[_AT.lying], levels[_AT.lying + 1], levels[_AT.lying + 2] = loose, on_twin, burial(state)
    levels[_AT.blocking] = blocking

    beneath = levels[_AT.blocking + 1] = 0
    for card in state.stock[: state.waste]:
        levels[_AT.blocking + 1] += beneath & lower_in_suit(card) != 0
        beneath |= 1 << card


@kernel
def _count_openings(state: State, pool: int, placed: int, levels: Array) -> None:
    stock, fitting = state.in_stock, guests(state.uncovered)
    playable = fitting | rules.next_up(state)
    opening = TENS if state.open_columns < rules.MAX_COLUMNS else 0
    now = (
        pool & playable,
        stock & ~pool & playable,
        rules.waste_top(state) & (playable | opening),
        state.heads & fitting,
        misplaced(state) & state.runs & playable,
    )
    _put_counts(levels, _AT.playable, now)
    later = (
        stock & guests(state.runs),
        stock & build_on(state.uncovered, stock),
        stock & guests(placed),
        stock & ~guests(placed | stock) & ~TENS,
    )
    _put_counts(levels, _AT.hosted, later)


@kernel
def _put_counts(levels: Array, first: int, sets: tuple[int, ...]) -> None:
    """Write how many cards each of these sets has."""
    for place, cards in enumerate(sets):
        levels[first + place] = count_bits(cards)
