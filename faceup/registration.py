"""The Gymnasium ids."""

import gymnasium

_GAMES = ("Thirteen", "ThirteenDuel", "Patience", "Quicky")
IDS = {f"faceup/{name}-v0": (name, {"version": 0}) for name in _GAMES}
V1_IDS: dict[str, tuple[str, dict[str, int]]] = {
    f"faceup/{name}-v1": (name, {}) for name in (*_GAMES, "ThirteenSelfPlay")
}


def register_with_gymnasium() -> None:
    for env_id, (name, options) in (IDS | V1_IDS).items():
        if env_id not in gymnasium.registry:
            # The envs check their own order of calls, and wrappers would cost more than a step.
            gymnasium.register(
                env_id,
                entry_point=f"faceup.envs:{name}Env",
                vector_entry_point=f"faceup.envs:{name}Batch",
                kwargs=options,
                order_enforce=False,
                disable_env_checker=True,
            )
