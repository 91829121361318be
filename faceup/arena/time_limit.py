"""Giving up on a call that takes too long."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Make a call in a thread of its own. Raises `TimeoutError` if it has not returned in time."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name="faceup-agent", daemon=True)
    thread.start()
    if wait([future], seconds).done:
        return future.result()
    # This ends a loop in Python. A thread that is blocked can't be ended, but costs no time.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    )
    raise TimeoutError
