"""Modules of earlier releases that have moved. Each stays importable, with its old names."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# An old module, and those that now hold its names. `old=new` is a name that has changed.
MOVED = {
    "agents.batch_play": "agents.runner",
    "agents.uniform": "agents.base",
    "arena.entrants": "arena.named_agent Entrant=NamedAgent enter=load_for",
    "arena.self_play": "arena.thirteen_stats",
    "duel": "envs.core.single envs.core.batch",
    "envs.objectives": "games.kernels",
    "envs.views": "games.kernels games.encoding envs.core.episodes",
    "envs.views.patience": "games.patience.observation envs.shaping.patience potential=points",
    "envs.views.thirteen": "games.thirteen.observation envs.shaping.thirteen potential=points",
    "envs.tables": "envs.core.env_core Tables=EnvCore",
    "envs.transcript": "agents.runner",
    **{
        f"envs.{name}": f"envs.core.{name}"
        for name in ("batch", "episodes", "loops", "openings", "options", "screen", "single")
    },
    "games.catalog": "games.spec games.base games.records",
    "table": "server",
    "table.server": "server.app",
    "table.table": "server.room Table=Room",
    "table.views": "server.payloads state_view=state_payload",
    **{
        f"table.{name}": f"server.{name}"
        for name in (
            *("api", "boards", "boards.base", "boards.patience", "boards.thirteen", "clock"),
            *("guard", "limits", "lobby", "messages", "opponents", "sockets", "store", "thinking"),
        )
    },
    "training.self_play": "training.td_targets Style=Hyperparameters",
    "training.sb3_models": "training.user_models",
    "training.value_model": "training.td",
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
