"""Sharing a batch's rows among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

_NUDGE = 1 / 256  # of an even share


class Threads:
    """The caller's thread and some more. No result depends on which of them has a row."""

    def __init__(self, rows: np.ndarray, count: int) -> None:
        self._rows, self._count = rows, count
        self._own = 1.0  # the caller's rows, in even shares
        self._pool: ThreadPoolExecutor | None = None
        self._process = os.getpid()

    def run(self, job: Callable[..., None], *arguments: Any) -> None:
        """Call `job(rows, *arguments)` on every share, and wait for all of them."""
        if self._process != os.getpid():  # threads don't survive a fork
            self._pool, self._process = None, os.getpid()
        others = self._count - 1
        self._pool = pool = self._pool or ThreadPoolExecutor(others, "faceup-env")
        own = int(self._own * len(self._rows) / self._count)
        size = max(1, -(-(len(self._rows) - own) // others))
        running = [
            pool.submit(job, self._rows[first : first + size], *arguments)
            for first in range(own, len(self._rows), size)
        ]
        try:
            job(self._rows[:own], *arguments)
            # The others wake late, and so would this thread if it had to wait for them. So its
            # share drifts to where it finishes last, but only just.
            waits = not all(share.done() for share in running)
            self._own = min(max(self._own + (2 if waits else -1) * _NUDGE, 0.75), 1.5)
        finally:
            for share in running:
                share.exception()  # waits, so that no thread is still at work if ours failed
        for share in running:
            share.result()

    def close(self) -> None:
        if self._pool and self._process == os.getpid():
            self._pool.shutdown()
            self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None}
