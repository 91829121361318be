"""The envs of patience and quicky, and the potential that shapes their rewards."""

from typing import Any

from faceup.envs.core.base import Env, VectorEnv
from faceup.envs.core.batch import GameBatch
from faceup.envs.core.single import GameEnv
from faceup.games.patience import rules
from faceup.games.patience.moves import CARDS
from faceup.games.patience.scores import QUICKY_DEDUCTION
from faceup.games.state import State
from faceup.jit import kernel


class PatienceEnv(GameEnv, Env):
    """The plannable patience: empty the columns, turning the waste over as seldom as you can.

    Actions:
        `Discrete(159)`. By card: 40 `up`, 36 on the same suit, 36 on the other suit of that
        colour, 40 `alone` and 4 `out`; then `draw`, `flip` and `stop`. `action_names` names them,
        and `info["action_mask"]` says which are useful: the legal moves, less those that could
        lead round in a circle or give up early. `mask="legal"` leaves none out.

    Observation:
        416 values from 0 to 1, or 296 without memory: where each card lies, the sizes of the pool
        and the waste, the marks and the moves left; with memory, also the order of the cards
        drawn so far. `observation_slices` names the parts.

    Rewards:
        Each `flip` is a mark. With m marks and f = 1 ÷ (1 + 2m), `win` gives 0.25 + 0.75f for a
        win and 0.1 × the share of cards up + 0.01f for a loss, on the last step. `score` gives
        each step's points, and teaches an agent to stall. `shaped` adds to `win` the change in a
        potential, which cancels over an episode. `progress`, the default, is the result of a loss
        now with no mark. It ignores `gamma`, so no discount makes an early end pay. `points` is
        the score ÷ 250.

    Info:
        As in `ThirteenEnv`, but `is_success` means a win with no mark.

    Episode end:
        It terminates when the columns are `cleared`, when the player is `stuck` or has `stopped`,
        on `time` at the move limit, which is a rule of the game, or by `forfeit`.

    Args:
        **options: The rules in `PatienceConfig`, and those of `EnvOptions`.
    """

    _GAME = "patience"

    def __init__(self, **options: Any) -> None:
        super().__init__(self._GAME, **options)


class QuickyEnv(PatienceEnv, Env):
    """Quicky: patience with one pass through the pool, played for the number of cards up.

    Actions and observation are those of `PatienceEnv`, and `flip` is never legal.

    Rewards:
        `win` gives the share of the 40 cards that are up, on the last step. `score` gives each
        step's points. `shaped` adds to `win` the change in that share, which cancels over an
        episode. As `progress`, the default, it ignores `gamma`, and as `points` it doesn't.

    Args:
        **options: The rules in `PatienceConfig`, and those of `EnvOptions`.
    """

    _GAME = "quicky"


class PatienceBatch(GameBatch, VectorEnv):
    """`num_envs` games of `PatienceEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("patience", num_envs=num_envs, **options)


class QuickyBatch(GameBatch, VectorEnv):
    """`num_envs` games of `QuickyEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("quicky", num_envs=num_envs, **options)


# ---- The potentials, as `GameSpec.potential` and `GameSpec.shaping` describe them

POINTS_PER_RESULT = 250  # so that the best stall, 62, is worth less than the worst win

OTHERS = {"progress": None}
# A discount in the shaping would take back what was paid, and then an early end pays best.
UNDISCOUNTED = {"progress"}


def default(state: State) -> tuple[str, float]:
    return "progress", 1.0


@kernel
def points(state: State, seat: int) -> float:
    score: int = state.scores[0]
    return (score + QUICKY_DEDUCTION) / CARDS if state.quicky else score / POINTS_PER_RESULT


@kernel
def other(state: State, seat: int, number: int, entry: int) -> float:
    """`progress`: the result of giving up now, marks aside. It never falls."""
    return rules.result_unless_won(state, 0)
