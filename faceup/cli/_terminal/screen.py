"""A screen that can't be scrolled back, for a game whose discards lie face down."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

# The alternate screen keeps no scrollback, and leaves the user's own as it was.
_ENTER, _LEAVE, _CLEAR = "\x1b[?1049h", "\x1b[?1049l", "\x1b[H\x1b[2J"


def can_redraw() -> bool:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    return not Console(file=sys.stdout).legacy_windows


@contextmanager
def own_screen() -> Iterator[None]:
    print(_ENTER + _CLEAR, end="", flush=True)
    try:
        yield
    finally:
        print(_LEAVE, end="", flush=True)


def clear() -> None:
    print(_CLEAR, end="")
