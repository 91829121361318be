"""The Gymnasium envs. `thirteen.py` and `patience.py` specify them."""

from typing import TYPE_CHECKING

from faceup._lazy import exports_from

if TYPE_CHECKING:
    from faceup.envs.core.batch import DuelBatch, GameBatch, SelfPlayBatch
    from faceup.envs.core.single import DuelEnv, GameEnv, SelfPlayEnv
    from faceup.envs.observing import observe
    from faceup.envs.patience import PatienceBatch, PatienceEnv, QuickyBatch, QuickyEnv
    from faceup.envs.render.base import Renderer
    from faceup.envs.thirteen import (
        ThirteenBatch,
        ThirteenDuelBatch,
        ThirteenDuelEnv,
        ThirteenEnv,
        ThirteenSelfPlayBatch,
        ThirteenSelfPlayEnv,
    )
else:
    __getattr__, __dir__ = exports_from(
        __name__, "observing", "render.base", "core.single", "core.batch", "thirteen", "patience"
    )

__all__ = [
    "DuelBatch",
    "DuelEnv",
    "GameBatch",
    "GameEnv",
    "PatienceBatch",
    "PatienceEnv",
    "QuickyBatch",
    "QuickyEnv",
    "Renderer",
    "SelfPlayBatch",
    "SelfPlayEnv",
    "ThirteenBatch",
    "ThirteenDuelBatch",
    "ThirteenDuelEnv",
    "ThirteenEnv",
    "ThirteenSelfPlayBatch",
    "ThirteenSelfPlayEnv",
    "observe",
]
