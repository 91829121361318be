"""Stopping cleanly when the system asks."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` on a signal that would otherwise end the process at once.

    uvicorn catches SIGTERM only to raise it again, before the store has been closed.
    """
    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, lambda *_: stop())
                    handlers.callback(signal.signal, number, signal.SIG_DFL)
        yield
