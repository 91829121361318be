"""Slow work in threads: bounded, done once for all who want it, and dropped when nobody does."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from starlette.types import Receive

from faceup.errors import FaceupError
from faceup.server.limits import Refusal

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class Lane:
    """Threads, and a count of the jobs that wait for them. A cancelled job is never begun."""

    def __init__(self, name: str, threads: int, room: int) -> None:
        self._threads = ThreadPoolExecutor(threads, name)
        self._free = asyncio.Semaphore(threads)  # the executor's own queue keeps cancelled jobs
        self._room, self._jobs = room, 0

    async def run(self, job: Callable[[], Result]) -> Result:
        with self._counted():
            return await self._in_thread(job)

    async def run_if_room(self, job: Callable[[], Result]) -> Result:
        self._check_room()
        return await self.run(job)

    async def collect_if_room(self, steps: Iterator[Result]) -> list[Result]:
        """A long job, a step at a time: others get their turns between, and it can be dropped."""
        self._check_room()
        results: list[Result] = []
        with self._counted():
            while step := await self._in_thread(lambda: _next_of(steps)):
                results += step
        return results

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _check_room(self) -> None:
        if self._jobs >= self._room:
            raise Refusal("busy", f"{self._room} jobs already wait for the AI; try again shortly")

    @contextmanager
    def _counted(self) -> Iterator[None]:
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1

    async def _in_thread(self, job: Callable[[], Result]) -> Result:
        await self._free.acquire()
        running = asyncio.wrap_future(self._threads.submit(job))
        running.add_done_callback(self._release)
        try:
            return await asyncio.shield(running)  # its thread is taken until it ends, wanted or not
        except FaceupError:
            raise
        except Exception:  # a fault of ours, but the client is still owed an answer
            logger.exception("the AI failed")
            raise Refusal("busy", "the AI failed at that; the server's log says why") from None

    def _release(self, ended: asyncio.Future[Any]) -> None:
        self._free.release()
        if not ended.cancelled():
            ended.exception()  # or asyncio would log the refusal of a client who has gone


def _next_of(steps: Iterator[Result]) -> list[Result]:
    for result in steps:
        return [result]
    return []


class Shared(Generic[Result]):
    """Work by its key, done once however many ask. The latest results are kept."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self._results: dict[Hashable, Result] = {}
        self._running: dict[Hashable, asyncio.Task[Result]] = {}
        self._waiting: Counter[Hashable] = Counter()

    async def get(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        if key in self._results:
            return self._results[key]
        if key not in self._running:
            self._running[key] = asyncio.create_task(work())
        self._waiting[key] += 1
        try:
            self._results[key] = result = await asyncio.shield(self._running[key])
            if len(self._results) > self._kept:
                del self._results[next(iter(self._results))]
            return result
        finally:
            self._waiting[key] -= 1
            if not self._waiting[key]:
                del self._waiting[key]
                self._running.pop(key).cancel()


async def while_connected(receive: Receive, work: Awaitable[Result]) -> Result:
    """Await `work` for an HTTP client, and cancel it if the client leaves."""

    async def departure() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.ensure_future(work), asyncio.create_task(departure())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Refusal("conflict", "the client left before its answer")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
