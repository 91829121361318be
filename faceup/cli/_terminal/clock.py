"""The clock of patience, which runs only while a person is being asked for a move."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import NoReturn

from faceup.errors import OptionError
from faceup.games import Game

MAX_MINUTES = 24 * 60


class OutOfTime(Exception):
    """The clock ran out at the prompt."""


def clock_for(game: Game, minutes: float | None, usual: float | None) -> float | None:
    """The seconds that `--minutes` gives a person, or else the usual. None is no clock."""
    if not game.spec.clock:
        if minutes:
            raise OptionError(
                f"{(*game.spec.aliases, game.name)[0]} has no clock; leave out --minutes"
            )
        return None
    if minutes is None:
        return usual
    if not 0 <= minutes <= MAX_MINUTES:
        raise OptionError(f"--minutes must be from 0 to {MAX_MINUTES}, not {minutes:g}")
    return 60 * minutes or None


def clock_face(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(ceil(seconds), 60))


@contextmanager
def alarm(seconds: float | None) -> Iterator[None]:
    """Interrupt the block with `OutOfTime`, where the platform has an alarm to do that."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not seconds or not hasattr(signal, "setitimer") or not in_main_thread:
        yield
        return

    def ring(*_: object) -> NoReturn:
        raise OutOfTime

    before = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
