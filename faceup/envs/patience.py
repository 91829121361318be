"""The envs of patience and quicky."""

from typing import Any

from faceup.envs.core.batch import GameBatch
from faceup.envs.core.single import GameEnv


class PatienceEnv(GameEnv):
    """The plannable patience: empty the columns, turning the waste over as seldom as you can.

    Actions:
        `Discrete(159)`. By card: 40 `up`, 36 on the same suit, 36 on the other suit of that
        colour, 40 `alone` and 4 `out`; then `draw`, `flip` and `stop`. `action_names` names them,
        and `info["action_mask"]` says which are legal.

    Observation:
        416 values from 0 to 1, or 296 without memory: where each card lies, the sizes of the pool
        and the waste, the marks and the moves left; with memory, also the order of the cards
        drawn so far. `observation_slices` names the parts.

    Rewards:
        Each `flip` is a mark. With m marks and f = 1 ÷ (1 + 2m), `win` gives 0.25 + 0.75f for a
        win and 0.1 × the share of cards up + 0.01f for a loss, on the last step. `score` gives
        each step's points, and teaches an agent to stall. `shaped` adds to `win` the change in a
        potential, the score ÷ 250, which cancels over an episode.

    Info:
        As in `ThirteenEnv`.

    Episode end:
        It terminates when the columns are `cleared`, when the player is `stuck` or has `stopped`,
        on `time` at the move limit, which is a rule of the game, or by `forfeit`.

    Args:
        reward: `"shaped"`, `"win"` or `"score"`, as above.
        gamma: Your learner's discount. Shaping is exact only if the two agree.
        shaping_weight: Multiplies the potential, by default by 1. With 0, `shaped` is `win`.
        potential: `"points"`, the only one.
        memory: False leaves out of the observation what a player would have to remember.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        version: 1, or 0 for the `info` and the shaping of the `-v0` id.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        **rules: `hard`, `limit` and `shuffle`, as in `PatienceConfig`.
    """

    _GAME = "patience"

    def __init__(
        self,
        *,
        reward: str = "shaped",
        gamma: float = 1.0,
        shaping_weight: float | None = None,
        potential: str | None = None,
        memory: bool = True,
        illegal: str = "penalize",
        mask_in_observation: bool | tuple[str, str] = False,
        version: int = 1,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        super().__init__(
            self._GAME,
            render_mode,
            reward=reward,
            gamma=gamma,
            shaping_weight=shaping_weight,
            potential=potential,
            memory=memory,
            illegal=illegal,
            mask_in_observation=mask_in_observation,
            version=version,
            **rules,
        )


class QuickyEnv(PatienceEnv):
    """Quicky: patience with one pass through the pool, played for the number of cards up.

    Actions and observation are those of `PatienceEnv`, and `flip` is never legal.

    Rewards:
        `win` gives the share of the 40 cards that are up, on the last step. `score` gives each
        step's points. `shaped` adds to `win` the change in that share, which cancels over an
        episode.

    Args:
        reward: `"shaped"`, `"win"` or `"score"`, as above.
        gamma: Your learner's discount. Shaping is exact only if the two agree.
        shaping_weight: Multiplies the potential, by default by 1. With 0, `shaped` is `win`.
        potential: `"points"`, the only one.
        memory: False leaves out of the observation what a player would have to remember.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        version: 1, or 0 for the `info` and the shaping of the `-v0` id.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        **rules: `hard`, `limit` and `shuffle`, as in `PatienceConfig`.
    """

    _GAME = "quicky"


class PatienceBatch(GameBatch):
    """`num_envs` games of `PatienceEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("patience", num_envs=num_envs, **{"version": 1, **options})


class QuickyBatch(GameBatch):
    """`num_envs` games of `QuickyEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("quicky", num_envs=num_envs, **{"version": 1, **options})
