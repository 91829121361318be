"""Sharing a batch's rows among threads."""

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

_BULK = 0.88  # of the rows; the rest go in small shares to whichever thread is free first

Jobs = SimpleQueue[tuple[Any, ...] | None]


class Threads:
    """The caller's thread and some more. No result depends on which of them has a row.

    A `ThreadPoolExecutor` would add a twentieth to the time of a large batch's step.
    """

    def __init__(self, rows: np.ndarray, count: int) -> None:
        bulk = int(_BULK * len(rows))
        shares = np.array_split(rows[:bulk], count) + np.array_split(rows[bulk:], count)
        self._shares, self._count = [share for share in shares if len(share)], count
        self._crew: _Crew | None = None

    def run(self, job: Callable[..., None], *arguments: Any) -> None:
        """Call `job(rows, *arguments)` on every share, and wait for all of them."""
        if not self._crew or self._crew.process != os.getpid():  # threads don't survive a fork
            self._crew = _Crew(self._count - 1)
        outcomes: SimpleQueue[BaseException | None] = SimpleQueue()
        jobs, (own, *others) = self._crew.jobs, self._shares
        for share in others:
            jobs.put((outcomes, job, share, *arguments))
        errors = [_outcome(job, own, *arguments)]
        with suppress(Empty):
            while not jobs.empty() and (task := jobs.get_nowait()):
                outcomes.put(_outcome(*task[1:]))
        errors += [outcomes.get() for _ in others]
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
