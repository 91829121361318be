"""Telling positions apart, for the searches' transposition tables."""

from faceup.games.cards import JACK, JOKER, KING, TEN
from faceup.games.rng import derive
from faceup.games.state import MAX_SEATS, State
from faceup.games.thirteen import rules, scores
from faceup.games.thirteen.moves import SPACES, TARGET
from faceup.jit import kernel


@kernel
def position_key(state: State) -> int:
    """A hash of all that can still decide the game. It is odd, so never an empty slot."""
    table = deck = 0
    for rank in range(KING + 1):
        table = table * 17 + state.table[rank]
        deck = deck * 17 + state.deck[rank]
    rest = ((state.pending + 1) * 2 + state.set_made) * MAX_SEATS + state.seat
    for seat in range(MAX_SEATS):
        rest = rest * 2 + state.out[seat]
    if rules.in_play(state, JOKER):
        rest = ((rest * 3 + state.recalls) * 3 + state.rescues) * 100 + state.pairs
    key = derive(derive(table, deck), rest)
    if anyone_can_bust(state):
        clock = min(state.turn, scores.FACES_COST_FROM_TURN)
        for age in range(scores.OVERDUE + 1):
            clock = clock * 17 + state.spaces[age]
        key = derive(key, clock)
        for seat in range(state.players):
            key = derive(key, state.scores[seat])
    return key | 1


@kernel
def anyone_can_bust(state: State) -> bool:
    """False only if the worst penalties on every remaining turn would put nobody out."""
    jokers = rules.in_play(state, JOKER)
    recalls = scores.RECALL_LIMIT - state.recalls if jokers else 0
    sets = (rules.pips(state) + TEN * recalls) // TARGET
    faces = recalls + rules.total(state.table, JACK, KING) + rules.total(state.deck, JACK, KING)
    worst = scores.FACE_PENALTY * min(faces, SPACES) + (scores.LONE_JOKER_PENALTY if jokers else 0)
    if state.deck_size or jokers:
        worst += scores.SPACE_PENALTY * SPACES
    turns = sets if state.players == 1 else (sets + 1) // 2
    loss = worst + turns * max(0, worst - scores.SET)  # this turn's set may be paid for already
    for seat in range(state.players):
        if not state.out[seat] and state.scores[seat] - loss <= scores.BUST:
            return True
    return False
