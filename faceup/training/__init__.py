"""The learners and their recipes. Training imports torch, when it is first used."""

from typing import TYPE_CHECKING

from faceup._lazy import exports_from

if TYPE_CHECKING:
    from faceup.training.checks import Check
    from faceup.training.comparison import Comparison, Group, compare
    from faceup.training.many_seeds import train_seeds
    from faceup.training.progress import progress_bar
    from faceup.training.run import resume, train
    from faceup.training.run_folder import Progress
    from faceup.training.settings import Settings, settings_for
    from faceup.training.sweeps import train_sweep
    from faceup.training.user_models import save_opponent
else:
    __getattr__, __dir__ = exports_from(
        __name__,
        "settings",
        "checks",
        "run_folder",
        "run",
        "many_seeds",
        "user_models",
        "sweeps",
        "comparison",
        "progress",
    )

__all__ = [
    "Check",
    "Comparison",
    "Group",
    "Progress",
    "Settings",
    "compare",
    "progress_bar",
    "resume",
    "save_opponent",
    "settings_for",
    "train",
    "train_seeds",
    "train_sweep",
]
