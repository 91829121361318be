"""One game among any agents, none of which sees more than a sample of it."""

import random
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass

import numpy as np

from faceup.arena.deals import Variant
from faceup.arena.entrants import Player
from faceup.arena.kernels import BEFORE_THE_GAME, seeds_at
from faceup.errors import FaceupError, IllegalMoveError, OpponentError, brief
from faceup.games import Game
from faceup.games.rng import derive

_globals_lock = threading.RLock()  # a Dask worker may run shards in several threads


@dataclass(frozen=True)
class Foul:
    """An agent raised, or named no legal move."""

    seat: int
    error: FaceupError


@contextmanager
def hosting_guests() -> Iterator[None]:
    """Put back the global generators that `play_game` seeds, and keep prints out of our JSON."""
    with _globals_lock, redirect_stdout(sys.stderr):
        saved = random.getstate(), np.random.get_state()
        try:
            yield
        finally:
            random.setstate(saved[0])
            np.random.set_state(saved[1])


def play_game(variant: Variant, seats: Sequence[Player], deal: int) -> tuple[Game, Foul | None]:
    """Play a deal to its end, or to the first foul. Call it while `hosting_guests`."""
    game = variant.deal(deal)
    global_seed, own_seed = seeds_at(deal, BEFORE_THE_GAME)
    random.seed(global_seed)
    np.random.seed(global_seed % 2**32)

    def foul(seat: int, kind: type[FaceupError], deed: str) -> Foul:
        where = f"move {len(game.history) + 1} of the deal with seed {deal}"
        return Foul(seat, kind(f"{seats[seat].name} {deed}, at {where}"))

    begun: set[int] = set()
    while not game.over:
        seat = game.seat
        sample_seed, choice_seed = seeds_at(deal, len(game.history))
        view = game.sample(sample_seed)
        try:
            if seat not in begun:
                begun.add(seat)
                seats[seat].begin(derive(own_seed, seat))
            choice = seats[seat].choose(view, choice_seed)
        except (Exception, SystemExit) as error:
            fouled = foul(seat, OpponentError, f"raised {_summary(error)}")
            fouled.error.__cause__ = error
            return game, fouled
        if reason := _objection(game, choice):
            return game, foul(seat, IllegalMoveError, f"chose {brief(choice)}, but {reason}")
        game.play(game.MOVES.index(str(choice)))
    return game, None


def _objection(game: Game, choice: object) -> str | None:
    # Only a name will do: `play` would also take `fill 8 8`, and let the agent pick its cards.
    if not isinstance(choice, str) or choice not in game.MOVES:
        return "that is not a name from `game.legal_moves()`"
    return game.why_not(game.MOVES.index(choice))


def _summary(error: BaseException) -> str:
    message = " ".join(str(error).split())[:200]
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
