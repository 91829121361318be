"""The potentials of 13: the points so far, or who can count on the points of the last set."""

import numpy as np

from faceup.agents.thirteen import leftovers
from faceup.games.state import MAX_SEATS, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import TARGET
from faceup.jit import kernel

POINTS_PER_DECK = 4000  # about what clearing one deck earns
LAST_SET = 0.25  # about what it adds to the expected result
_IF_MINE = np.array([-LAST_SET, LAST_SET])  # a lookup, since a branch would be mispredicted

OTHERS = {"last_set": leftovers.table}
lookup_index = leftovers.heap_in_play


def default(state: State) -> tuple[str, float]:
    """With several decks the last set is unknown until late, and alone the points do help."""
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
    needs the sets to use every number card.
    """
    if entry == leftovers.UNKNOWN:
        return 0.0
    if state.players == 2:
        mine = leftovers.first_makes_last(entry) ^ state.set_made ^ (seat != state.seat)
        return float(_IF_MINE[np.uint8(mine)])
    sets = leftovers.most_sets(entry)
    if state.players == 1:
        return LAST_SET * (rules.pips(state) == TARGET * sets)
    last = (state.seat + state.set_made + sets - 1) % state.players
    return LAST_SET if seat == last else -LAST_SET / (state.players - 1)
