"""The rules of Elevens, the shuffle between games: gather pairs that add to 11, and refill.

The deck's first 25 cards go to the places and the rest wait their turn, so gathered cards can be
written over the front of that same deck.
"""

import numpy as np

from faceup.games.patience.moves import CARDS, NO_CARD
from faceup.games.rng import below
from faceup.games.state import Array
from faceup.jit import kernel, scratch

PLACES = 25


@kernel
def is_pair(places: Array, first: int, second: int) -> bool:
    if places[first] == NO_CARD or places[second] == NO_CARD:
        return False
    return bool(places[first] % 10 + 1 + places[second] % 10 + 1 == 11)


@kernel
def gather_pair(deck: Array, gathered: int, places: Array, first: int, second: int) -> None:
    """Add a pair to the `gathered` cards, and refill its places while cards are waiting."""
    for place in (first, second):
        deck[gathered] = places[place]
        places[place] = deck[PLACES + gathered] if PLACES + gathered < CARDS else NO_CARD
        gathered += 1


@kernel
def play_elevens(deck: Array, stream: int) -> None:
    """Reorder a deck as a player would who picked each pair at random."""
    places = scratch(PLACES, np.int8)
    for place in range(PLACES):
        places[place] = deck[place]
    gathered = attempt = 0
    while gathered < CARDS:
        first, second = divmod(below(stream, attempt, PLACES * PLACES), PLACES)
        attempt += 1
        if is_pair(places, first, second):
            gather_pair(deck, gathered, places, first, second)
            gathered += 2
