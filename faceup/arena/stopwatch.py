"""Timing moves by the thread's CPU time, which other work on the machine hardly changes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from numba.core import event

Result = TypeVar("Result")


class _Compilations(event.Listener):  # type: ignore[misc]
    """Numba takes its compiler's lock both to compile and to load from its cache."""

    count = 0

    def on_start(self, _: object) -> None:
        self.count += 1

    def on_end(self, _: object) -> None:
        pass


_compilations = _Compilations()
event.register("numba:compiler_lock", _compilations)


@dataclass
class Stopwatch:
    seconds: float = 0.0
    moves: int = 0

    def time(self, choose: Callable[..., Result], *arguments: Any) -> Result:
        """Make the call, and count it as a move unless it had to wait for compiled code."""
        compiled, start = _compilations.count, time.thread_time()
        choice = choose(*arguments)
        if compiled == _compilations.count:
            self.seconds += time.thread_time() - start
            self.moves += 1
        return choice

    @property
    def ms_per_move(self) -> float:
        return 1000 * self.seconds / max(1, self.moves)

    def __add__(self, other: "Stopwatch") -> "Stopwatch":
        return Stopwatch(self.seconds + other.seconds, self.moves + other.moves)
