"""Stopping a job so that it can save: on Ctrl-C, or when the system asks it to end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

TERMINATING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
"""What Docker, Slurm, `timeout` and a closed terminal send."""


@contextmanager
def termination_as_ctrl_c() -> Iterator[None]:
    """Let a signal that would kill the process act as Ctrl-C, and exit when the block has ended.

    A signal that is ignored or already handled, as by a block round this one, is left alone.
    """
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if len(received) == 1:  # `timeout` sends it twice, and a second Ctrl-C would not save
            handler = signal.getsignal(signal.SIGINT)  # a background job has none
            (handler if callable(handler) else signal.default_int_handler)(number, frame)

    deadly = [each for each in TERMINATING if signal.getsignal(each) == signal.SIG_DFL]
    taken = deadly if threading.current_thread() is threading.main_thread() else []
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            raise SystemExit(128 + received[0])


class _CtrlC(threading.Event):
    """A handler that only notes the first Ctrl-C, so that the round can end. A second stops it."""

    def __call__(self, *_: object) -> None:
        self.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def catching_ctrl_c() -> Iterator[threading.Event]:
    """Yield an event that Ctrl-C sets. A block inside another shares its event."""
    before = signal.getsignal(signal.SIGINT)
    if isinstance(before, _CtrlC):
        yield before
    elif threading.current_thread() is not threading.main_thread():
        yield threading.Event()
    else:
        signal.signal(signal.SIGINT, interrupted := _CtrlC())
        try:
            yield interrupted
        finally:
            signal.signal(signal.SIGINT, before)
