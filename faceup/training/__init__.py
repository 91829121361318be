"""The learners and their recipes. Each name here imports torch when it is first used."""

import importlib
from typing import Any

_HOMES = {
    "settings_for": "settings",
    "train": "run",
    "resume": "run",
    "train_seeds": "many_seeds",
    "save_opponent": "sb3_models",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
