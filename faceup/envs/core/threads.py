"""Sharing a batch's rows among threads."""

import os
import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

import numpy as np

_NUDGE = 1 / 256  # of an even share

Jobs = SimpleQueue[tuple[Any, ...] | None]


class Threads:
    """The caller's thread and some more. No result depends on which of them has a row.

    A `ThreadPoolExecutor` would add a twentieth to the time of a large batch's step.
    """

    def __init__(self, rows: np.ndarray, count: int) -> None:
        self._rows, self._count = rows, count
        self._own = 1.0  # the caller's rows, in even shares
        self._crew: _Crew | None = None

    def run(self, job: Callable[..., None], *arguments: Any) -> None:
        """Call `job(rows, *arguments)` on every share, and wait for all of them."""
        others, rows = self._count - 1, self._rows
        if not self._crew or self._crew.process != os.getpid():  # threads don't survive a fork
            self._crew = _Crew(others)
        own = int(self._own * len(rows) / self._count)
        size = max(1, -(-(len(rows) - own) // others))
        firsts = range(own, len(rows), size)
        outcomes: SimpleQueue[BaseException | None] = SimpleQueue()
        for first in firsts:
            self._crew.jobs.put((outcomes, job, rows[first : first + size], *arguments))
        try:
            job(rows[:own], *arguments)
            # The others wake late, and so would this thread if it had to wait for them. So its
            # share drifts to where it finishes last, but only just.
            waits = outcomes.qsize() < len(firsts)
            self._own = min(max(self._own + (2 if waits else -1) * _NUDGE, 0.75), 1.5)
        finally:
            errors = [outcomes.get() for _ in firsts]  # so none is still at work if ours failed
        for error in errors:
            if error is not None:
                raise error

    def close(self) -> None:
        if self._crew and self._crew.process == os.getpid():
            self._crew.dismiss()
            for thread in self._crew.threads:
                thread.join()
        self._crew = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_crew": None}


class _Crew:
    """Threads that take jobs until they are dismissed, or until nothing refers to this."""

    def __init__(self, count: int) -> None:
        self.process, self.jobs = os.getpid(), Jobs()
        self.dismiss = weakref.finalize(self, self.jobs.put, None)
        self.threads = [
            threading.Thread(target=_work, args=[self.jobs], name="faceup-env", daemon=True)
            for _ in range(count)
        ]
        for thread in self.threads:
            thread.start()


def _work(jobs: Jobs) -> None:
    while task := jobs.get():
        outcomes, outcome = task[0], _outcome(*task[1:])
        del task  # or it would keep the batch alive
        outcomes.put(outcome)
        del outcome
    jobs.put(None)  # for the next thread


def _outcome(job: Callable[..., None], *arguments: Any) -> BaseException | None:
    try:
        job(*arguments)
    except BaseException as error:
        return error
    return None
