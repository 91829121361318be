"""What a value network must also see of 13 when points decide: the leads, and what they will lose.

Added to version 1 of the features they make version 3, and added to the duel's, version 4.
Version 5 is version 3 and then whether points decide, for one network that plays both ways.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from faceup.games.state import Array, State
from faceup.games.thirteen import FACES_COST_FROM_TURN, OVERDUE, rules
from faceup.jit import kernel

_STEPS = [*range(1, 13), 14, 16, 18, 20, 23, 26, 30, 35, 40, 46, 53, 60, 70, 80, 100, 125]
_BOUNDS = [*(-step for step in reversed(_STEPS)), 0, *_STEPS]  # of a lead's levels, in units
_HIGHEST, _WIDEST = len(_BOUNDS), _STEPS[-1] + 1
_LEAD_LEVEL = np.searchsorted(_BOUNDS, np.arange(-_WIDEST, _WIDEST + 1), side="right")
_MOST_OWED, _MOST_SPACES = 24, 5

FEATURES = {  # each feature's highest level, in order
    "owed": [_MOST_OWED],  # the penalties if the turn ended now, in units
    "clock": [FACES_COST_FROM_TURN - 1] + [_MOST_SPACES] * (OVERDUE + 1),  # and the spaces by age
    "lead": [_HIGHEST],  # over the best of the others, once those penalties are paid
}
_OWED, _CLOCK, _LEAD, _LEADS = np.cumsum([0, *map(len, FEATURES.values())]).tolist()


def added_to(
    version: int,
    features: dict[str, list[int]],
    tables: Callable[[], Any],
    only: dict[str, Any],
    seats: int,
) -> SimpleNamespace:
    """A version that is some `features`, for `only` some rules, followed by these."""
    features = features | FEATURES | {"leads": [_HIGHEST] * (seats - 1)}  # over each next seat
    return SimpleNamespace(
        VERSION=version,
        RULES=only | {"winner": "points"},
        FEATURES=features,
        LEVELS=np.concatenate(list(features.values())),
        ROUNDED=seats == 2,
        tables=tables,
    )


def for_either_winner(version: int, with_leads: SimpleNamespace) -> SimpleNamespace:
    return SimpleNamespace(
        VERSION=version,
        SHOWS="winner",
        FEATURES=with_leads.FEATURES | {"points_decide": [1]},
        LEVELS=np.append(with_leads.LEVELS, 1),
        tables=with_leads.tables,
    )


@kernel
def describe(state: State, levels: Array) -> None:
    unit = point_unit(state)
    spaces, faces, jokers = rules.penalties(state)
    owed = spaces + faces + jokers
    levels[_OWED] = min(owed // unit, _MOST_OWED)
    levels[_CLOCK] = max(FACES_COST_FROM_TURN - state.turn, 0)
    for age in range(OVERDUE + 1):
        levels[_CLOCK + 1 + age] = min(state.spaces[age], _MOST_SPACES)

    # Counted as half made, this turn's set doesn't swing the lead to and fro.
    own = state.scores[state.seat] + state.set_points // 2 - state.set_points * state.set_made
    levels[_LEAD] = _HIGHEST
    for ahead in range(1, len(levels) - _LEADS + 1):
        levels[_LEADS + ahead - 1] = 0
        if ahead < state.players:
            lead = own - state.scores[(state.seat + ahead) % state.players]
            levels[_LEADS + ahead - 1] = _level(lead // unit)
            levels[_LEAD] = min(levels[_LEAD], _level((lead - owed) // unit))


@kernel
def point_unit(state: State) -> int:
    """Ten points by the usual score table, and more or fewer by a richer or a poorer one."""
    paid = state.set_points + state.jack_points + state.queen_points + state.king_points
    return int(max(paid // 61, 1))


@kernel
def _level(lead: int) -> int:
    return int(_LEAD_LEVEL[min(max(lead + _WIDEST, 0), 2 * _WIDEST)])
