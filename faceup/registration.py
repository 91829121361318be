"""The Gymnasium ids. They are registered as soon as both packages are imported, in either order.

Importing Gymnasium here would be simpler, but would take most of a command's start-up time.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_SOLO = "faceup.envs.single:GameEnv", "faceup.envs.batch:GameBatch"
_DUEL = "faceup.duel:DuelEnv", "faceup.duel:DuelBatch"

IDS = {
    "faceup/Thirteen-v0": ("thirteen", *_SOLO),
    "faceup/ThirteenDuel-v0": ("thirteen", *_DUEL),
    "faceup/Patience-v0": ("patience", *_SOLO),
    "faceup/Quicky-v0": ("quicky", *_SOLO),
}


def register_with_gymnasium() -> None:
    if "gymnasium" in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


def _register() -> None:
    from gymnasium.envs.registration import register, registry

    for env_id, (game, single, batch) in IDS.items():
        if env_id not in registry:
            # The envs check their own order of calls, and wrappers would cost more than a step.
            register(
                env_id,
                entry_point=single,
                vector_entry_point=batch,
                kwargs={"game": game},
                order_enforce=False,
                disable_env_checker=True,
            )


class _AfterGymnasium:
    """An import hook that lets Gymnasium load as usual, registers the ids, and removes itself."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_register(module: ModuleType) -> None:
            load(module)
            if module.__name__ == name and self in sys.meta_path:  # a loader may be shared
                sys.meta_path.remove(self)
                _register()

        spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec
