"""What a player of patience or quicky sees. Every value is from 0 to 1.

A slice of 40 has one value for each card: A to 10 of clubs, spades, diamonds and hearts.
"""

import numpy as np

from faceup.envs.views.encoding import named_slices, thermometer
from faceup.games.patience import rules
from faceup.games.patience.moves import CARDS, MOVES
from faceup.games.state import MAX_MOVES, Array, State
from faceup.jit import kernel, lowest_bit, put_bits, scratch

STATE = rules.STATE
VERSION = 1

POINTS_PER_RESULT = 250  # so that the best stall, 62, is worth less than the worst win

SLICES = named_slices(
    up=CARDS,
    uncovered=CARDS,
    runs=CARDS,
    heads=CARDS,
    column=CARDS,
    covered_by=CARDS,
    waste_top=CARDS,
    tens_out=4,
    empty_columns=4,
    unopened_columns=2,
    pool_size=2,
    waste_size=2,
    marks=1,
    moves_left=1,
    waste=CARDS,
    pool=CARDS,
    unseen=CARDS,
)
(
    UP,
    UNCOVERED,
    RUNS,
    HEADS,
    COLUMN,
    COVERED_BY,
    WASTE_TOP,
    TENS_OUT,
    EMPTY_COLUMNS,
    UNOPENED_COLUMNS,
    POOL_SIZE,
    WASTE_SIZE,
    MARKS,
    MOVES_LEFT,
    WASTE,
    POOL,
    UNSEEN,
) = (at.start for at in SLICES.values())
REMEMBERED = WASTE


@kernel
def observe(state: State, seat: int, out: Array) -> None:
    put_bits(out, UP, CARDS, state.up)
    _observe_columns(state, out)
    put_bits(out, WASTE_TOP, CARDS, rules.waste_top(state))
    for suit in range(4):
        out[TENS_OUT + suit] = state.out >> 10 * suit + 9 & 1
    pool_size = state.stock_size - state.waste
    out[POOL_SIZE], out[POOL_SIZE + 1] = pool_size > 0, pool_size / rules.POOL
    out[WASTE_SIZE], out[WASTE_SIZE + 1] = state.waste > 0, state.waste / rules.POOL
    out[MARKS] = state.marks / (state.marks + 1)
    out[MOVES_LEFT] = 1 if state.limit == rules.NO_LIMIT else 1 - state.moves / state.limit
    if len(out) > REMEMBERED:
        _observe_memory(state, out)


@kernel
def _observe_columns(state: State, out: Array) -> None:
    uncovered, runs, heads, empty = rules.survey(state)
    put_bits(out, UNCOVERED, CARDS, uncovered)
    put_bits(out, RUNS, CARDS, runs)
    put_bits(out, HEADS, CARDS, heads)
    put_bits(out, EMPTY_COLUMNS, 4, thermometer(empty, 4))
    put_bits(out, UNOPENED_COLUMNS, 2, thermometer(rules.MAX_COLUMNS - state.open_columns, 2))
    put_bits(out, COLUMN, CARDS, 0)
    put_bits(out, COVERED_BY, CARDS, 0)
    cards = rules.column_cards(state)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        column = np.uint8(state.column_of[card])
        cover = state.heights[column] - 1 - state.place_of[card]
        out[COLUMN + card] = (column + 1) * (1 / rules.MAX_COLUMNS)
        out[COVERED_BY + card] = cover * (1 / (rules.MAX_HEIGHT - 1))


@kernel
def _observe_memory(state: State, out: Array) -> None:
    """The order of the cards drawn so far, from 1 for the next to hand down by steps of 1/25."""
    put_bits(out, WASTE, CARDS, 0)
    put_bits(out, POOL, CARDS, 0)
    unseen = state.in_stock
    for place in range(state.stock_size - state.unseen):
        card, ahead = np.uint8(state.stock[place]), place - state.waste
        unseen &= ~(1 << card)
        pile, depth = (WASTE, -1 - ahead) if ahead < 0 else (POOL, ahead)
        out[pile + card] = 1 - depth * (1 / rules.POOL)
    put_bits(out, UNSEEN, CARDS, unseen)


@kernel
def write_mask(state: State, mask: Array) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    for action in range(MOVES):
        mask[action] = 0
    for place in range(rules.legal_moves(state, moves)):
        mask[np.uint8(moves[place])] = 1


@kernel
def potential(state: State, seat: int) -> float:
    score: int = state.scores[0]
    return (score + 1) / CARDS if state.quicky else score / POINTS_PER_RESULT
