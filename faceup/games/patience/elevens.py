"""Elevens, played by a person between two games of patience."""

import numpy as np

from faceup.errors import IllegalMoveError, OptionError
from faceup.games.cards import Card
from faceup.games.patience import rules, shuffles
from faceup.games.patience.game import Patience
from faceup.games.patience.moves import CARD_LIST, CARDS, NO_CARD
from faceup.games.rng import checked_seed
from faceup.games.state import PLAYING
from faceup.values import brief, whole_number


class Elevens:
    """The cards of a `previous` game, laid out 5 by 5. The order of gathering is the next deal."""

    def __init__(self, previous: Patience) -> None:
        if not isinstance(previous, Patience) or not previous.state["open_columns"]:
            raise OptionError(f"expected a dealt game of patience or quicky, not {brief(previous)}")
        self._previous = previous.copy()
        self._deck = np.empty(CARDS, np.int8)
        rules.gather(previous.state, self._deck)
        self._places = self._deck[: shuffles.PLACES].copy()
        self.gathered = 0

    @property
    def places(self) -> list[Card | None]:
        """Row by row."""
        return [None if card == NO_CARD else CARD_LIST[card] for card in self._places]

    @property
    def done(self) -> bool:
        return self.gathered == CARDS

    def pairs(self) -> list[tuple[int, int]]:
        """The pairs of places that can be gathered now."""
        every = ((first, second) for second in range(shuffles.PLACES) for first in range(second))
        return [pair for pair in every if shuffles.is_pair(self._places, *pair)]

    def gather(self, first: int, second: int) -> None:
        first, second = (
            whole_number("a place", p, 0, shuffles.PLACES - 1) for p in (first, second)
        )
        if not shuffles.is_pair(self._places, first, second):
            raise IllegalMoveError("expected two cards that add to 11")
        shuffles.gather_pair(self._deck, self.gathered, self._places, first, second)
        self.gathered += 2

    def deal(self, seed: int | None = None) -> Patience:
        """The next game. The seed matters only if this deal has no move and is dealt again."""
        if not self.done:
            raise IllegalMoveError(f"{CARDS - self.gathered} cards are yet to be gathered")
        state = self._previous.copy().state
        rules.lay_out(state, self._deck)
        if state["ending"] != PLAYING:
            rules.deal(state, checked_seed(seed))
        return Patience(state)
