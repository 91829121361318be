"""The envs of 13."""

from typing import Any

from faceup.envs.core.batch import DuelBatch, GameBatch, SelfPlayBatch
from faceup.envs.core.pool import Pool
from faceup.envs.core.single import DuelEnv, GameEnv, SelfPlayEnv
from faceup.games.state import MAX_SEATS
from faceup.values import whole_number


class ThirteenEnv(GameEnv):
    """Solo 13: clear every card, by taking sets that add to 13 from a table of 16.

    Actions:
        `Discrete(110)`. The 97 sets, shortest first; `fill`; `four`, `pair` and `rescue`, each for
        J, Q and K; `recall`; `match`; `end`. A turn takes several steps. `action_names` names the
        actions, and `info["action_mask"]` says which are legal.

    Observation:
        208 values from 0 to 1, or 99 without memory: the cards on the table, the empty spaces,
        the turn, the joker moves left and the scores; with memory, also the count of each rank
        among the discards and in the deck. `observation_slices` names the parts.

    Rewards:
        `win` gives 1 for a win and 0 for a loss, on the last step. `score` gives each step's
        points. `shaped` adds to `win` the change in a potential, which cancels over an episode.
        `last_set` is 0.25 if sets can use up all the number cards in play, and else 0. `points` is
        the score ÷ 4,000 a deck.

    Info:
        Always `action_mask`; `seat` and its `score`; `illegal`; `won` and `is_success`, which are
        the same; `ending`, a code in `ending_names`; `opponent`, a place in a duel's pool, or -1;
        and `points`, the step's points for each item in `point_names`.

    Episode end:
        It terminates when the cards are `cleared`, when the player is `stuck` with no legal move
        or `bust` at -500 points, or by `forfeit`. It never truncates.

    Args:
        reward: `"shaped"`, `"win"` or `"score"`, as above.
        gamma: Your learner's discount. Shaping is exact only if the two agree.
        shaping_weight: Multiplies the potential, by default by 1. With 0, `shaped` is `win`.
        potential: `"last_set"`, the default with one deck, or `"points"`.
        memory: False leaves out of the observation what a player would have to remember.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        version: 1, or 0 for the `info` and the shaping of the `-v0` id.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        **rules: `decks`, `pair_limit` and `face_points`, as in `ThirteenConfig`.
    """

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
            "thirteen",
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


class ThirteenDuelEnv(DuelEnv):
    """One seat of 13 against agents: take the last card, or be the last who can move.

    Actions, observation and info are those of `ThirteenEnv`, with the seats in order of play from
    the learner's. A step includes the opponents' replies, so a loss on their move reaches it.

    Rewards:
        `win` gives 1 for a win and -1 for a loss, on the last step. `score` gives each step's
        points. `shaped` adds to `win` the change in a potential, which cancels over an episode.
        `last_set` is 0.25 if this seat would make the last set with all the cards in play at hand,
        and the other seats share -0.25. `points` is the lead over their mean score ÷ 4,000 a deck.

    Episode end:
        It terminates when the game ends, or by `forfeit`. It never truncates.

    Args:
        opponent: An agent as `evaluate` takes one, or a pool: a list of them, or of pairs of one
            and its weight, or a mapping to weights. One is drawn for each episode, and takes all
            the other seats.
        players: Seats, from 2 to 4.
        seat: The learner's, from 0. By default it is drawn for each episode.
        reward: `"shaped"`, `"win"` or `"score"`, as above.
        gamma: Your learner's discount. Shaping is exact only if the two agree.
        shaping_weight: Multiplies the potential, by default by 1. With 0, `shaped` is `win`.
        potential: `"last_set"`, the default, or `"points"`.
        memory: False leaves out of the observation what a player would have to remember.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        version: 1, or 0 for the `info` and the shaping of the `-v0` id.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        **rules: `decks`, `pair_limit` and `face_points`, as in `ThirteenConfig`.
    """

    def __init__(
        self,
        opponent: Pool = "heuristic",
        *,
        players: int = 2,
        seat: int | None = None,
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
            "thirteen",
            opponent,
            players,
            seat=seat,
            render_mode=render_mode,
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


class ThirteenSelfPlayEnv(SelfPlayEnv):
    """13 in which the caller plays every seat.

    Actions are those of `ThirteenEnv`. The observation, the mask and the `score` are those of
    `info["seat"]`, who is to move. A turn takes several steps, so the seat does not alternate.

    Rewards:
        Those of `ThirteenDuelEnv`, for the seat that has just acted. So are `illegal`, `won` and
        `points` in the info. A forfeit ends the game, and is no win for the others.

    Info:
        That of `ThirteenEnv`, and `acted`, the seat that has just acted, or -1 after a reset;
        `rewards`, this step's for every seat, with any loss on another's move; and `done`, whether
        each seat has had its last reward, which one that goes bust does while the rest play on.

    Args:
        players: Seats, from 2 to 4.
        reward: `"shaped"`, `"win"` or `"score"`, as in `ThirteenDuelEnv`.
        gamma: Your learner's discount. Shaping is exact only if the two agree.
        shaping_weight: Multiplies the potential, by default by 1. With 0, `shaped` is `win`.
        potential: `"last_set"`, the default, or `"points"`.
        memory: False leaves out of the observation what a player would have to remember.
        illegal: `"penalize"`: an illegal action changes nothing and costs 0.01, and 100 in a row
            forfeit the episode. Or `"raise"`.
        mask_in_observation: True observes a dictionary of `observation` and `action_mask`. A pair
            of names does so with those keys.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        **rules: `decks`, `pair_limit` and `face_points`, as in `ThirteenConfig`.
    """

    def __init__(
        self,
        *,
        players: int = 2,
        reward: str = "shaped",
        gamma: float = 1.0,
        shaping_weight: float | None = None,
        potential: str | None = None,
        memory: bool = True,
        illegal: str = "penalize",
        mask_in_observation: bool | tuple[str, str] = False,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        super().__init__(
            "thirteen",
            whole_number("players", players, 2, MAX_SEATS),
            render_mode=render_mode,
            reward=reward,
            gamma=gamma,
            shaping_weight=shaping_weight,
            potential=potential,
            memory=memory,
            illegal=illegal,
            mask_in_observation=mask_in_observation,
            **rules,
        )


class ThirteenBatch(GameBatch):
    """`num_envs` games of `ThirteenEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("thirteen", num_envs=num_envs, **{"version": 1, **options})


class ThirteenDuelBatch(DuelBatch):
    """`num_envs` games of `ThirteenDuelEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("thirteen", num_envs=num_envs, **{"version": 1, **options})


class ThirteenSelfPlayBatch(SelfPlayBatch):
    """`num_envs` games of `ThirteenSelfPlayEnv`, for so many `players`.

    The `options` are that env's, and those of `GameBatch`.
    """

    def __init__(self, num_envs: int = 1, players: int = 2, **options: Any) -> None:
        players = whole_number("players", players, 2, MAX_SEATS)
        super().__init__("thirteen", players, num_envs=num_envs, **options)
