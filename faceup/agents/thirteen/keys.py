"""Telling positions apart, for the searches' transposition tables."""

from faceup.games.cards import ACE, JACK, JOKER, KING, TEN
from faceup.games.rng import derive
from faceup.games.state import MAX_SEATS, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import SPACES, TARGET
from faceup.jit import kernel

EMPTY = 0


@kernel
def position_key(state: State) -> int:
    """A hash of all that can still decide the game. Never `EMPTY`."""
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
        clock = min(state.turn, rules.FIRST_FACE_PENALTY)
        for age in range(rules.OVERDUE + 1):
            clock = clock * 17 + state.spaces[age]
        key = derive(key, clock)
        for seat in range(state.players):
            key = derive(key, state.scores[seat])
    return key | 1


@kernel
def anyone_can_bust(state: State) -> bool:
    """False only if the worst penalties on every remaining turn would put nobody out."""
    jokers = rules.in_play(state, JOKER)
    recalls = rules.RECALL_LIMIT - state.recalls if jokers else 0
    pips, faces = TEN * recalls, recalls
    for rank in range(ACE, KING + 1):
        if rank < JACK:
            pips += rank * rules.in_play(state, rank)
        else:
            faces += rules.in_play(state, rank)
    worst = 20 * min(faces, SPACES) + (50 if jokers else 0)
    if state.deck_size or jokers:
        worst += 10 * SPACES
    turns = pips // TARGET if state.players == 1 else (pips // TARGET + 1) // 2
    loss = worst + turns * max(0, worst - 130)  # this turn's set may be paid for already
    for seat in range(state.players):
        if not state.out[seat] and state.scores[seat] - loss <= rules.BUST:
            return True
    return False


@kernel
def find_slot(keys: Array, key: int) -> int:
    """Where a key is, or else belongs, in a table whose length is a power of two."""
    slot = key >> 1 & len(keys) - 1
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = slot + 1 & len(keys) - 1
    return slot


def table_length(entries: int) -> int:
    """Room for this many entries, at most half full."""
    return 1 << (2 * entries).bit_length()
