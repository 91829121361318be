"""The Gymnasium envs. `thirteen.py` and `patience.py` specify them."""

import lazy_loader

from faceup import tasks
from faceup.registration import IDS

TASKS = tuple(tasks.TASKS)
"""The Gymnasium ids of the benchmark's tasks."""

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# Each game's own batch is only an entry point for `gym.make_vec`.
__all__ = sorted({"TASKS", *_names} - {f"{name}Batch" for name in IDS.values()})
