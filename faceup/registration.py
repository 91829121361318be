"""The Gymnasium ids."""

import gymnasium

IDS = {f"faceup/{name}-v0": name for name in ("Thirteen", "ThirteenDuel", "Patience", "Quicky")}


def register_with_gymnasium() -> None:
    for env_id, name in IDS.items():
        if env_id not in gymnasium.registry:
            # The envs check their own order of calls, and wrappers would cost more than a step.
            gymnasium.register(
                env_id,
                entry_point=f"faceup.envs:{name}Env",
                vector_entry_point=f"faceup.envs:{name}Batch",
                order_enforce=False,
                disable_env_checker=True,
            )
