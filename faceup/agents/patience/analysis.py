"""Facts about a position that several agents need."""

import numpy as np

from faceup.games.patience import rules
from faceup.games.patience.moves import ACES, NO_CARD, TENS
from faceup.games.patience.rules import POOL, guests
from faceup.games.rng import derive
from faceup.games.state import State
from faceup.jit import kernel, scratch

SUIT = (1 << 10) - 1  # the cards of the first suit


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


@kernel
def lower_in_suit(card: int) -> int:
    """The set of the cards from its suit's ace up to the one below it."""
    return (1 << card) - (1 << card - card % 10)


@kernel
def card_under(state: State, card: int) -> int:
    """The card that a column card lies on, or `NO_CARD`."""
    place = state.place_of[card]
    return int(state.columns[state.column_of[card], place - 1]) if place else NO_CARD


@kernel
def burial(state: State) -> int:
    """How many cards cover those that the foundations are waiting for."""
    due, covering = rules.next_up(state), 0
    for column in range(state.open_columns):
        for place in range(state.heights[column]):
            if due >> state.columns[column, place] & 1:
                covering += state.heights[column] - 1 - place
    return covering


@kernel
def layout_key(state: State, more: int) -> int:
    """A hash of where the cards are, and of `more`. Columns and stock may be in any order."""
    key = derive(derive(derive(state.in_stock, 8 * more + state.open_columns), state.up), state.out)
    for column in range(state.open_columns):
        cards = 0
        for place in range(state.heights[column]):
            cards = cards * 1_000_003 + state.columns[column, place] + 1
        key += derive(cards, 0)
    return key


@kernel
def mask_key(state: State) -> int:
    """A hash of what the useful moves depend on, beside the cards."""
    return derive(state.shifted, 32 * state.idle_passes + state.pass_size)


@kernel
def at_best(state: State, given: int, stock_used: int) -> tuple[int, int]:
    """A bound on one pass of the hard game: the cards that could go up, and the waste left over.

    It supposes that no column card is ever in the way, that the cards `given` are to hand, and
    that the stock is drawn as far as `stock_used`.
    """
    placed = rules.column_cards(state)
    at_hand = placed | given | state.up
    openers = TENS if state.open_columns < rules.MAX_COLUMNS else 0
    waste, size, playable, changed = scratch(POOL, np.int8), 0, 0, True
    for place in range(stock_used):
        waste[size] = state.stock[place]
        size += 1
        while size and place >= state.waste - 1:
            if changed:
                placed = build_on(placed | at_hand & ~state.up & openers, at_hand & ~state.up)
                playable = guests(placed) | openers | (unbroken(at_hand) & ~TENS) << 1 | ACES
            changed = playable >> waste[size - 1] & 1 != 0
            if not changed:
                break
            size -= 1
            at_hand |= 1 << waste[size]
    return unbroken(at_hand), size


@kernel
def build_on(placed: int, cards: int) -> int:
    """The placed cards, and all of `cards` that can be laid on them, one after another."""
    while cards & guests(placed) & ~placed:
        placed |= cards & guests(placed)
    return placed


@kernel
def unbroken(cards: int) -> int:
    """Those of the cards that run from an ace with no gap."""
    found = 0
    for suit in range(4):
        held = cards >> 10 * suit & SUIT
        found |= (held & ~(held + 1)) << 10 * suit  # adding 1 clears just the lowest run of bits
    return found
