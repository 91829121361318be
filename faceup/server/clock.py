"""A countdown that can be stopped and started."""

import asyncio
from collections.abc import Callable


class Clock:
    """With `left` None there is no clock, and it never runs."""

    def __init__(self, left: float | None, ring: Callable[[], None]) -> None:
        self._left, self._ring = left, ring
        self._alarm: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        return self._alarm is not None

    @property
    def left(self) -> float | None:
        if self._alarm is None:
            return self._left
        return max(0.0, self._alarm.when() - asyncio.get_running_loop().time())

    @property
    def run_out(self) -> bool:
        return self.left == 0

    def run(self, running: bool) -> None:
        if not running:
            self.set(self.left)
        elif self._alarm is None and self._left:
            self._alarm = asyncio.get_running_loop().call_later(self._left, self._expire)

    def set(self, left: float | None) -> None:
        """Stop, with so many seconds left."""
        if self._alarm:
            self._alarm.cancel()
        self._left, self._alarm = left, None

    def _expire(self) -> None:
        self.set(0.0)
        self._ring()
