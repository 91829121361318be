"""The Gymnasium envs. `thirteen.py` and `patience.py` specify them."""

import lazy_loader

from faceup.registration import IDS

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# Each game's own batch is only an entry point for `gym.make_vec`.
__all__ = sorted(set(_names) - {f"{name}Batch" for name in IDS.values()})
