"""Keeping a long run's memory level."""

import ctypes
import sys

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back_freed_memory() -> None:
    """glibc can't reuse the holes that torch's aligned blocks leave, so PPO would grow for ever."""
    if _malloc_trim:
        _malloc_trim(0)
