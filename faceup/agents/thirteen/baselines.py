"""`greedy`, `heuristic` and the playouts of `mcts:N`, for 13. Their play is frozen."""

import numpy as np

from faceup.games.cards import ACE, JOKER, KING, TEN
from faceup.games.rng import below, uniform
from faceup.games.state import ALLOWED, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import (
    END,
    FILL,
    FOUR,
    MATCH,
    MOST_OF_A_RANK,
    MOVES,
    PAIR,
    RANKS,
    RECALL,
    RESCUE,
    SET_NEEDS,
    SETS,
    SETS_WITHIN,
    WORD,
)
from faceup.jit import kernel, lowest_bit, scratch

RANDOM_SHARE = 0.3  # of the moves in a playout
_NONE = -1
# For each set, the sets that share no rank with it, as two words of bits.
_APART = np.array(
    [
        np.bitwise_and.reduce(SETS_WITHIN[range(TEN + 1), np.where(needs, 0, MOST_OF_A_RANK)])
        for needs in SET_NEEDS[:, : TEN + 1]
    ]
)


def _bits(first: int, stop: int) -> int:
    """Some moves, as bits of the high word."""
    return (1 << stop - WORD) - (1 << first - WORD)


_HIGH_SETS, _FILL, _FOURS = _bits(WORD, SETS), _bits(FILL, FOUR), _bits(FOUR, PAIR)
_PAIRS_AND_RESCUES, _END = _bits(PAIR, RECALL), _bits(END, MOVES)
_USING_JOKERS_UP = _bits(RESCUE, RECALL) | _bits(MATCH, END)


@kernel
def _greedy_of(state: State, low: int, high: int) -> int:
    """`greedy`'s move among these two words of bits.

    It prefers a four, a fill, a pair or rescue, the smallest set, end, recall and match, in order.
    """
    if high & _FILL and not high & _FOURS:
        return FILL
    if high & (_FOURS | _PAIRS_AND_RESCUES):
        return _on_the_commonest_face(state, high & _FOURS or high & _PAIRS_AND_RESCUES)
    if low:
        return int(lowest_bit(low))
    return int(WORD + lowest_bit(high & (_HIGH_SETS | _END) or high))


@kernel
def _on_the_commonest_face(state: State, high: int) -> int:
    best = most = _NONE
    while high:
        move, high = WORD + lowest_bit(high), high & high - 1
        cards = state.table[rules.face_of(move)]
        if cards > most:
            best, most = move, cards
    return best


@kernel
def greedy(state: State) -> int:
    low, high = rules.legal_bits(state)
    return _greedy_of(state, low, high)


@kernel
def heuristic(state: State) -> int:
    move = greedy(state)
    if state.players == 1:
        return _solo_move(state, move)
    return _starving_set(state, move) if move < SETS else move


@kernel
def playout_move(state: State, moves: Array, stream: int) -> int:
    """As `greedy` does, but now and then at random."""
    if len(moves) > 1 and uniform(stream, 2 * state.moves) < RANDOM_SHARE:
        return int(moves[below(stream, 2 * state.moves + 1, len(moves))])
    return greedy(state)


# ---- With other players


@kernel
def _starving_set(state: State, smallest: int) -> int:
    """A set that leaves no set; else one after which the next player has no such set."""
    sets, left = scratch(SETS, np.int64), scratch(RANKS, np.int8)
    last = last_set(state.table)
    if last != _NONE:
        return last
    for move in sets[: rules.list_moves(rules.sets_among(state.table), sets)]:
        _remove_set(state.table, move, left)
        if last_set(left) == _NONE:
            return int(move)
    return smallest


@kernel
def last_set(table: Array) -> int:
    """The first set among these cards that leaves no other, or `_NONE`.

    One that is `_APART` from another leaves that. Skipping those saves a tenth of a duel's step.
    """
    left, (low, high) = scratch(RANKS, np.int8), rules.sets_among(table)
    for word, sets in enumerate((low, high)):
        while sets:
            move, sets = word * WORD + lowest_bit(sets), sets & sets - 1
            if not (low & _APART[move, 0] | high & _APART[move, 1]):
                _remove_set(table, move, left)
                if rules.sets_among(left) == (0, 0):
                    return int(move)
    return _NONE


@kernel
def _remove_set(table: Array, move: int, left: Array) -> None:
    """Write in `left` the number cards that a set leaves on the table."""
    for rank in range(ACE, TEN + 1):
        left[rank] = table[rank] - SET_NEEDS[move, rank]


# ---- Solo


@kernel
def _solo_move(state: State, move: int) -> int:
    """Greedy's move, unless the jokers are better spent on making up the shortfall."""
    short = rules.shortfall(state)
    if short == 0:
        return move
    if rules.refusal(state, RECALL) == ALLOWED and recall_looks_good(state, short):
        return RECALL
    low, high = rules.legal_bits(state)
    if low or high & ~_USING_JOKERS_UP:
        move = _greedy_of(state, low, high & ~_USING_JOKERS_UP)
    if move < SETS and short <= TEN and state.table[JOKER]:
        sets = scratch(SETS, np.int64)
        for legal in sets[: rules.list_moves((low, high & _HIGH_SETS), sets)]:
            if SET_NEEDS[legal, short]:  # discard the card that a recall should bring
                return int(legal)
    return move


@kernel
def recall_looks_good(state: State, short: int) -> bool:
    """Recall while the missing card is a fair share of the discards, or before it is too late."""
    useful = state.discards[short] if short <= TEN else 0
    return bool(5 * useful >= rules.total(state.discards, ACE, KING) or state.deck_size == 0)


@kernel
def act_greedily(states: Array, seeds: Array, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = greedy(states[index])


@kernel
def act_by_heuristic(states: Array, seeds: Array, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = heuristic(states[index])
