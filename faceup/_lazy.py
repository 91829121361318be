"""Exports that are imported on first use, since Numba, Gymnasium and torch are slow to load."""

import importlib
import sys
from collections.abc import Callable
from typing import Any


def exports_from(package: str, *modules: str) -> tuple[Callable[[str], Any], Callable[[], Any]]:
    """A package's `__getattr__` and `__dir__`. A name in `__all__` is sought in each module."""
    names = vars(sys.modules[package])

    def find(name: str) -> Any:
        for module in modules if name in names["__all__"] else ():
            found = vars(importlib.import_module(f"{package}.{module}"))
            if name in found:
                return names.setdefault(name, found[name])
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find, lambda: sorted({*names, *names["__all__"]})
