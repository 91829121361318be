"""Timing contenders in turn, and printing what was found."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain


@dataclass(frozen=True)
class Effort:
    rounds: int = 5
    scale: float = 1.0  # of the work in a round

    def of(self, amount: int) -> int:
        return max(1, round(amount * self.scale))


@dataclass(frozen=True)
class Contender:
    """`run` makes `steps` steps, all of whose actions were chosen beforehand."""

    name: str
    floats: int  # in one observation
    steps: int
    run: Callable[[], object]


def race(
    contenders: Sequence[Contender], rounds: int, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each contender's median steps a second. They take turns, after one round to warm up."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for contender, taken in zip(contenders, seconds, strict=True):
            began = clock()
            contender.run()
            taken.append(clock() - began)
    medians = [statistics.median(taken[1:]) for taken in seconds]
    return [each.steps / median for each, median in zip(contenders, medians, strict=True)]


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, on a few cores."""
    if not hasattr(os, "sched_setaffinity"):
        print("This system can't pin a process, so a peer may use more cores than stated.\n")
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as it comes."""
    for row in chain([headings, ["---"] * len(headings)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print(flush=True)
