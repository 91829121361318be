"""Modules of earlier releases that have moved. Each stays importable, with its old names."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# An old module, and those that now hold its names. `old=new` is a name that has changed.
MOVED = {
    "table": "server",
    "table.server": "server.app",
    "table.table": "server.room Table=Room",
    "training.self_play": "training.td_targets Style=Hyperparameters",
    "training.value_model": "training.td",
    "table.views": "server.payloads state_view=state_payload",
    **{
        f"table.{name}": f"server.{name}"
        for name in ("api", "boards", "limits", "lobby", "messages", "opponents", "store")
    },
}


class _Finder:
    """Python asks it last, so only for a module that has no file."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        moved = name.startswith("faceup.") and name.removeprefix("faceup.") in MOVED
        return ModuleSpec(name, self, is_package=True) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        words = MOVED[module.__name__.removeprefix("faceup.")].split()
        for home in (word for word in words if "=" not in word):
            names: dict[str, Any] = vars(importlib.import_module(f"faceup.{home}"))
            vars(module).update({name: names[name] for name in names if name[0] != "_"})
        for old, new in (word.split("=") for word in words if "=" in word):
            setattr(module, old, getattr(module, new))


def install() -> None:
    sys.meta_path.append(_Finder())
