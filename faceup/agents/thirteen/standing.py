"""What both versions of 13's features say of the jokers' uses and of the scores."""

from faceup.games.cards import JOKER
from faceup.games.state import State
from faceup.games.thirteen import rules, scores
from faceup.jit import kernel


@kernel
def uses_left(state: State) -> tuple[int, int, int]:
    """Of `recall`, `rescue` and `pair`. None is left once the jokers are gone."""
    jokers = rules.in_play(state, JOKER) > 0
    return (
        jokers * (scores.RECALL_LIMIT - state.recalls),
        jokers * (rules.rescue_limit(state) - state.rescues),
        jokers * (state.pair_limit - state.pairs),
    )


@kernel
def danger(state: State, seat: int) -> int:
    """How near a seat is to going bust, in steps of 130 points from 400 down."""
    steps: int = max(0, 400 - state.scores[seat]) // 130
    return steps
