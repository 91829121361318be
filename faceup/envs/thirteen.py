"""The envs of 13, and the potentials that shape their rewards. docs/results.md measures those."""

from typing import Any

import numpy as np

from faceup.agents.thirteen import leftovers
from faceup.agents.thirteen.lead_features import point_unit
from faceup.envs.core.base import Env, VectorEnv
from faceup.envs.core.batch import DuelBatch, GameBatch, SelfPlayBatch
from faceup.envs.core.pool import Pool
from faceup.envs.core.single import DuelEnv, GameEnv, SelfPlayEnv
from faceup.games.state import MAX_SEATS, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import TARGET
from faceup.jit import kernel
from faceup.values import whole_number


class ThirteenEnv(GameEnv, Env):
    """Solo 13: clear every card, by taking sets that add to 13 from the table.

    Actions:
        `Discrete(110)`. The 97 sets, shortest first; `fill`; `four`, `pair` and `rescue`, each for
        J, Q and K; `recall`; `match`; `end`. A turn takes several steps. `action_names` names the
        actions, and `info["action_mask"]` says which are legal.

    Observation:
        208 values from 0 to 1, or 99 without memory: the cards on the table, the empty spaces,
        the turn, the joker moves left and the scores; with memory, also the count of each rank
        among the discards and in the deck. `memory="recent"` has 127: the 99, and the cards that
        have gone to or left the discards since the last step. `observation_slices` names the parts.

    Rewards:
        `win` gives 1 for a win and 0 for a loss, on the last step. `score` gives each step's
        points. `shaped` adds to `win` the change in a potential, which cancels over an episode.
        `last_set` is 0.25 if sets can use up all the number cards in play, and else 0. `points` is
        the score ÷ 4,000 a deck, and is the default with several decks.

    Info:
        Always `action_mask`; `seat` and its `score`; `illegal`; `won` and `is_success`, which are
        the same; `ending`, a code in `ending_names`; `opponent`, a place in a duel's pool, or -1;
        and `points`, the step's points for each item in `point_names`.

    Episode end:
        It terminates when the cards are `cleared`, when the player is `stuck` with no legal move
        or goes `bust`, or by `forfeit`. It never truncates.

    Args:
        **options: The rules in `ThirteenConfig`, and those of `EnvOptions`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("thirteen", **options)


class ThirteenDuelEnv(DuelEnv, Env):
    """One seat of 13 against agents: take the last card, or be the last who can move.

    Actions, observation and info are those of `ThirteenEnv`, with the seats in order of play from
    the learner's. A step includes the opponents' replies, so a loss on their move reaches it.

    Rewards:
        `win` gives 1 for a win and -1 for a loss, on the last step. `score` gives each step's
        points. `shaped` adds to `win` the change in a potential, which cancels over an episode.
        `last_set` is 0.25 if this seat would make the last set with all the cards in play at hand,
        and the other seats share -0.25. `points` is the lead over their mean score ÷ 4,000 a deck,
        and is the default with `winner="points"`, at a weight that suits the score table.

    Episode end:
        It terminates when the game ends, or by `forfeit`. It never truncates.

    Args:
        opponent: An agent, or a pool of them, as in `EnvOptions`.
        players: Seats, from 2 to 4.
        **options: The rules in `ThirteenConfig`, and those of `EnvOptions`.
    """

    def __init__(self, opponent: Pool = "heuristic", *, players: int = 2, **options: Any) -> None:
        super().__init__("thirteen", opponent, players, **options)


class ThirteenSelfPlayEnv(SelfPlayEnv, Env):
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
        **options: The rules in `ThirteenConfig`, and those of `EnvOptions`.
    """

    def __init__(self, *, players: int = 2, **options: Any) -> None:
        super().__init__("thirteen", whole_number("players", players, 2, MAX_SEATS), **options)


class ThirteenBatch(GameBatch, VectorEnv):
    """`num_envs` games of `ThirteenEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("thirteen", num_envs=num_envs, **options)


class ThirteenDuelBatch(DuelBatch, VectorEnv):
    """`num_envs` games of `ThirteenDuelEnv`, with its `options` and those of `GameBatch`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__("thirteen", num_envs=num_envs, **options)


class ThirteenSelfPlayBatch(SelfPlayBatch, VectorEnv):
    """`num_envs` games of `ThirteenSelfPlayEnv`, for so many `players`.

    The `options` are that env's, and those of `GameBatch`.
    """

    def __init__(self, num_envs: int = 1, players: int = 2, **options: Any) -> None:
        players = whole_number("players", players, 2, MAX_SEATS)
        super().__init__("thirteen", players, num_envs=num_envs, **options)


# ---- The potentials, as `GameSpec.potential` and `GameSpec.shaping` describe them

POINTS_PER_DECK = 4000  # about what clearing one deck earns
LEAD_WEIGHT = 40  # where points decide, for a `point_unit` of 1
LAST_SET = 0.25  # about what it adds to the expected result
_IF_MINE = np.array([-LAST_SET, LAST_SET])  # a lookup, since a branch would be mispredicted

OTHERS = {"last_set": leftovers.table}
lookup_index = leftovers.heap_in_play


def default(state: State) -> tuple[str, float]:
    """With several decks the last set is unknown until late, and alone the points do help."""
    if rules.points_decide(state):
        return "points", LEAD_WEIGHT / point_unit(state)
    return "points" if state["players"] == 1 and state["decks"] > 1 else "last_set", 1.0


@kernel
def points(state: State, seat: int) -> float:
    """A seat's lead over the others' mean score."""
    others = rules.total(state.scores, 0, MAX_SEATS - 1) - state.scores[seat]
    lead: float = state.scores[seat] - others / max(state.players - 1, 1)
    return lead / (POINTS_PER_DECK * state.decks)  # type: ignore[no-any-return]


@kernel
def other(state: State, seat: int, number: int, entry: int) -> float:
    """Whether this seat would be paid for the last set, if all the cards in play were at hand.

    Two players fight for it. More are taken to make as many sets as they can, and one player
    needs the sets to use up the number cards.
    """
    if entry == leftovers.UNKNOWN:
        return 0.0
    if state.players == 2:
        mine = leftovers.first_makes_last(entry) ^ state.set_made ^ (seat != state.seat)
        return float(_IF_MINE[np.uint8(mine)])
    sets = leftovers.most_sets(entry)
    if state.players == 1:
        left = rules.pips(state) - TARGET * sets
        return LAST_SET * (left < TARGET if rules.remainder_wins(state) else left == 0)
    last = (state.seat + state.set_made + sets - 1) % state.players
    return LAST_SET if seat == last else -LAST_SET / (state.players - 1)
