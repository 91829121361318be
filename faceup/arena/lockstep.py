"""Many games played side by side, move for move as they would be one at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from faceup.arena import kernels
from faceup.arena.deals import Variant
from faceup.errors import IllegalMoveError
from faceup.games import GAMES, blank_state
from faceup.games.state import PLAYING


class Decisions(NamedTuple):
    """The games in which one seat is to move."""

    seat: int
    games: np.ndarray  # their places in the batch
    views: np.ndarray  # their states, with all that is hidden drawn anew
    seeds: np.ndarray


class Lockstep:
    """Iterate over it, and answer each `Decisions` with `play`. Then `states` are final."""

    def __init__(self, variant: Variant, deals: range) -> None:
        self._variant = variant
        self._deals = np.array(deals, np.int64)
        self.states = np.full(len(deals), blank_state(variant.game, **variant.rules))
        kernels.deal_all(self.states, self._deals)

    def __iter__(self) -> Iterator[Decisions]:
        endings, movers = self.states["ending"], self.states["seat"]
        while (playing := np.flatnonzero(endings == PLAYING)).size:
            seats = movers[playing]
            for seat in sorted(set(seats.tolist())):
                games = playing[seats == seat]
                views, seeds = self.states.take(games), np.empty(len(games), np.int64)
                kernels.sample_all(views, self._deals[games], seeds)
                yield Decisions(seat, games, views, seeds)

    def play(self, decisions: Decisions, actions: np.ndarray) -> None:
        games, known = decisions.games, len(GAMES[self._variant.game].MOVES)
        if len(actions) != len(games) or not kernels.play_all(self.states, games, actions, known):
            raise IllegalMoveError(f"the agent in seat {decisions.seat} chose an illegal move")
