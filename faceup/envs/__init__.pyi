from .core.batch import DuelBatch as DuelBatch
from .core.batch import GameBatch as GameBatch
from .core.batch import SelfPlayBatch as SelfPlayBatch
from .core.observing import features as features
from .core.observing import observe as observe
from .core.options import EnvOptions as EnvOptions
from .core.single import DuelEnv as DuelEnv
from .core.single import GameEnv as GameEnv
from .core.single import SelfPlayEnv as SelfPlayEnv
from .patience import PatienceBatch as PatienceBatch
from .patience import PatienceEnv as PatienceEnv
from .patience import QuickyBatch as QuickyBatch
from .patience import QuickyEnv as QuickyEnv
from .render.base import Renderer as Renderer
from .thirteen import ThirteenBatch as ThirteenBatch
from .thirteen import ThirteenDuelBatch as ThirteenDuelBatch
from .thirteen import ThirteenDuelEnv as ThirteenDuelEnv
from .thirteen import ThirteenEnv as ThirteenEnv
from .thirteen import ThirteenSelfPlayBatch as ThirteenSelfPlayBatch
from .thirteen import ThirteenSelfPlayEnv as ThirteenSelfPlayEnv

TASKS: tuple[str, ...]
"""The Gymnasium ids of the benchmark's tasks."""
