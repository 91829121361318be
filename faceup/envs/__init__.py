"""The Gymnasium envs. `thirteen.py` and `patience.py` specify them."""

from typing import TYPE_CHECKING

from faceup._lazy import exports_from

if TYPE_CHECKING:
    from faceup.envs.core.batch import DuelBatch, GameBatch
    from faceup.envs.core.single import DuelEnv, GameEnv
    from faceup.envs.patience import PatienceBatch, PatienceEnv, QuickyBatch, QuickyEnv
    from faceup.envs.render.base import Renderer
    from faceup.envs.thirteen import ThirteenBatch, ThirteenDuelBatch, ThirteenDuelEnv, ThirteenEnv
else:
    __getattr__, __dir__ = exports_from(
        __name__, "render.base", "core.single", "core.batch", "thirteen", "patience"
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
    "ThirteenBatch",
    "ThirteenDuelBatch",
    "ThirteenDuelEnv",
    "ThirteenEnv",
]
