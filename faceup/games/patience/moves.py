"""The 40 cards and 159 moves of patience.

A card is the number `10 * suit + rank - 1`, with suits in the order of `SUITS`. A set of cards
is a number with those bits, so "one rank lower" is a shift.
"""

import numpy as np

from faceup.games.cards import SUITS, TEN, Card

CARDS = 40
CARD_LIST = tuple(Card(rank, suit) for suit in SUITS for rank in range(1, TEN + 1))
NO_CARD = -1

ALL_CARDS = (1 << CARDS) - 1
ACES = sum(1 << 10 * suit for suit in range(4))
TENS = ACES << 9
FIRST_SUITS = (1 << 10) - 1 | (1 << 10) - 1 << 20  # clubs and diamonds; their twins follow each

# The kinds of move. A twin is the other suit of the same colour.
UP, ON_SUIT, ON_TWIN, ALONE, OUT, NOT_A_CARD = range(6)


def _card_moves() -> list[tuple[int, int, int, str]]:
    """Each move of a card: its kind, the card, the card it goes on, and its name."""
    cards = list(enumerate(CARD_LIST))
    lower = [(card, shown) for card, shown in cards if shown.rank < TEN]
    twin = {card: card + (10 if card % 20 < 10 else -10) for card, _ in cards}
    return [
        *((UP, card, NO_CARD, f"{shown} up") for card, shown in cards),
        *((ON_SUIT, c, c + 1, f"{shown} on {CARD_LIST[c + 1]}") for c, shown in lower),
        *((ON_TWIN, c, twin[c] + 1, f"{shown} on {CARD_LIST[twin[c] + 1]}") for c, shown in lower),
        *((ALONE, card, NO_CARD, f"{shown} alone") for card, shown in cards),
        *((OUT, card, NO_CARD, f"{shown} out") for card, shown in cards if shown.rank == TEN),
    ]


_MOVES = _card_moves() + [(NOT_A_CARD, NO_CARD, NO_CARD, n) for n in ("draw", "flip", "stop")]
MOVES = len(_MOVES)
DRAW, FLIP, STOP = range(MOVES - 3, MOVES)

NAMES = tuple(name for *_, name in _MOVES)
KIND = np.array([move[0] for move in _MOVES], np.int8)
CARD = np.array([move[1] for move in _MOVES], np.int8)
ONTO = np.array([move[2] for move in _MOVES], np.int8)

ACTION = np.full((NOT_A_CARD, CARDS), -1, np.int16)
"""`ACTION[kind, card]` is that move of that card."""
ACTION[KIND[:DRAW], CARD[:DRAW]] = np.arange(DRAW)
