"""What a player of patience or quicky sees. Every value is from 0 to 1.

A slice of 40 has one value for each card: A to 10 of clubs, spades, diamonds and hearts.
"""

import numpy as np

from faceup.games.encoding import named_slices, starts_of, thermometer
from faceup.games.patience import rules
from faceup.games.patience.moves import ALONE, CARDS, DRAW, KIND, MOVES, ON_SUIT, ON_TWIN, OUT
from faceup.games.state import ALLOWED, PLAYING, Array, State
from faceup.jit import kernel, put_bits, scratch

VERSION = 1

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
_AT = starts_of(SLICES)
REMEMBERED = _AT.waste
_ON_SUIT, _ON_TWIN, _ALONE, _OUT = (
    KIND.tolist().index(kind) for kind in (ON_SUIT, ON_TWIN, ALONE, OUT)
)
# By a card's place in the stock, where the next card of the pool is in the middle.
_PILE = np.repeat([_AT.waste, _AT.pool], rules.POOL)
_NEARNESS = (1 - np.r_[rules.POOL - 1 : -1 : -1, : rules.POOL] * (1 / rules.POOL)).astype(
    np.float32
)
_A_COLUMN, _A_COVER = np.float32(1 / rules.MAX_COLUMNS), np.float32(1 / (rules.MAX_HEIGHT - 1))
_LOWER = CARDS - 4  # all but the tens


@kernel
def observe(state: State, seat: int, out: Array) -> None:
    put_bits(out, _AT.up, CARDS, state.up)
    _observe_columns(state, out)
    put_bits(out, _AT.waste_top, CARDS, rules.waste_top(state))
    put_bits(out, _AT.tens_out, 4, _only_tens(state.out))
    _observe_sizes(state.stock_size - state.waste, state.waste, out)
    out[_AT.marks] = state.marks / (state.marks + 1)
    out[_AT.moves_left] = 1 if state.limit == rules.NO_LIMIT else 1 - state.moves / state.limit
    if len(out) > REMEMBERED:
        _observe_memory(state, out)


@kernel
def observe_pending(state: State, out: Array) -> None:
    """The card that is being drawn lies face down on the waste."""
    put_bits(out, _AT.waste_top, CARDS, 0)
    _observe_sizes(state.stock_size - state.waste - 1, state.waste + 1, out)


@kernel
def _observe_sizes(pool: int, waste: int, out: Array) -> None:
    out[_AT.pool_size], out[_AT.pool_size + 1] = min(pool, 1), pool / rules.POOL
    out[_AT.waste_size], out[_AT.waste_size + 1] = min(waste, 1), waste / rules.POOL


@kernel
def _observe_columns(state: State, out: Array) -> None:
    put_bits(out, _AT.uncovered, CARDS, state.uncovered)
    put_bits(out, _AT.runs, CARDS, state.runs)
    put_bits(out, _AT.heads, CARDS, state.heads)
    put_bits(out, _AT.empty_columns, 4, thermometer(rules.empty_columns(state), 4))
    put_bits(out, _AT.unopened_columns, 2, thermometer(rules.MAX_COLUMNS - state.open_columns, 2))
    _observe_places(state, out[_AT.column :])


@kernel
def _observe_places(state: State, out: Array) -> None:
    """`column` and then `covered_by`, in one vector loop. By column, a step is a third longer.

    A vector can't index an array, so the heights are hex digits of a word, which a shift reads.
    """
    heights = 0
    for column in range(rules.MAX_COLUMNS):
        heights |= (state.heights[column] & 15) << 4 * column
    present = scratch(CARDS, np.float32)  # 0 hides what is worked out for a card in no column
    put_bits(present, 0, CARDS, rules.column_cards(state))
    for card in range(CARDS):
        column = state.column_of[card] & 7
        cover = np.int32((np.uint32(heights) >> 4 * column) - 1 - state.place_of[card]) & 15
        out[card] = present[card] * np.float32(np.int32(column + 1)) * _A_COLUMN
        out[CARDS + card] = present[card] * np.float32(np.int32(cover)) * _A_COVER


@kernel
def _observe_memory(state: State, out: Array) -> None:
    """The order of the cards drawn so far, from 1 for the next to hand down by steps of 1/25."""
    put_bits(out, _AT.waste, CARDS, 0)
    put_bits(out, _AT.pool, CARDS, 0)
    unseen = state.in_stock
    for place in range(state.stock_size - state.unseen):
        card, ahead = np.uint8(state.stock[place]), np.uint8(rules.POOL + place - state.waste)
        unseen ^= 1 << card
        out[np.uint16(_PILE[ahead] + card)] = _NEARNESS[ahead]
    put_bits(out, _AT.unseen, CARDS, unseen)


@kernel
def write_mask(state: State, mask: Array) -> None:
    playing = state.ending == PLAYING
    cards = rules.movable(state, rules.waste_top(state)) if playing else (0, 0, 0, 0, 0)
    write_card_moves(cards, mask)
    for move in range(DRAW, MOVES):
        mask[move] = (rules.refusal(state, move) == ALLOWED) & playing


@kernel
def write_card_moves(cards: rules.CardMoves, mask: Array) -> None:
    up, on_suit, on_twin, alone, out = cards
    put_bits(mask, 0, CARDS, up)
    put_bits(mask, _ON_SUIT, _LOWER, _without_tens(on_suit))
    put_bits(mask, _ON_TWIN, _LOWER, _without_tens(on_twin))
    put_bits(mask, _ALONE, CARDS, alone)
    put_bits(mask, _OUT, 4, _only_tens(out))


@kernel
def _without_tens(cards: int) -> int:
    """A set of cards with nine bits to a suit."""
    lower = 0
    for suit in range(4):
        lower |= (cards >> 10 * suit & 511) << 9 * suit
    return lower


@kernel
def _only_tens(cards: int) -> int:
    """A set of tens with one bit to a suit."""
    tens = 0
    for suit in range(4):
        tens |= (cards >> 10 * suit + 9 & 1) << suit
    return tens
