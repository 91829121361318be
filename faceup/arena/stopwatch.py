"""Timing moves by the thread's CPU time, which other work on the machine hardly changes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from faceup.jit import compilations

Result = TypeVar("Result")


@dataclass
class Stopwatch:
    seconds: float = 0.0
    moves: int = 0

    def time(self, choose: Callable[..., Result], *arguments: Any, moves: int = 1) -> Result:
        """Make the call, and count its moves unless it had to wait for compiled code."""
        compiled, start = compilations(), time.thread_time()
        choice = choose(*arguments)
        if compiled == compilations():
            self.seconds += time.thread_time() - start
            self.moves += moves
        return choice

    @property
    def ms_per_move(self) -> float:
        return 1000 * self.seconds / max(1, self.moves)

    def __add__(self, other: "Stopwatch") -> "Stopwatch":
        return Stopwatch(self.seconds + other.seconds, self.moves + other.moves)
