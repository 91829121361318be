"""`greedy` and `heuristic` for 13. Their play is frozen: an improvement gets a new name."""

import numpy as np

from faceup.games.cards import ACE, JOKER, KING, TEN
from faceup.games.state import ALLOWED, MAX_MOVES, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import (
    END,
    FILL,
    FOUR,
    MATCH,
    PAIR,
    RANKS,
    RECALL,
    RESCUE,
    SET_NEEDS,
    SETS,
    SETS_WITHIN,
    SPACES,
    WORD,
)
from faceup.jit import kernel, lowest_bit, scratch

_NONE = -1
_HIGH_SETS = (1 << SETS - WORD) - 1
# For each set, the sets that share no rank with it, as two words of bits.
_APART = np.array(
    [
        np.bitwise_and.reduce(SETS_WITHIN[range(TEN + 1), np.where(needs, 0, SPACES)])
        for needs in SET_NEEDS[:, : TEN + 1]
    ]
)


@kernel
def greedy_among(state: State, moves: Array, count: int) -> int:
    """Four, fill, pair or rescue on the commonest face, the smallest set, end, recall, match."""
    best, best_priority = moves[0], 0
    for move in moves[:count]:
        if move < SETS:
            priority = 3  # the first has the fewest cards
        elif move == FILL:
            priority = 100
        elif FOUR <= move < RECALL:
            priority = (200 if move < PAIR else 10) + state.table[rules.face_of(move)]
        else:
            priority = 2 if move == END else 1
        if priority > best_priority:
            best, best_priority = move, priority
    chosen: int = best
    return chosen


@kernel
def greedy(state: State) -> int:
    moves = scratch(MAX_MOVES, np.int64)
    low, high = rules.legal_bits(state)
    sets = 0 if low else high & _HIGH_SETS
    first_set_only = low & -low, sets & -sets | high & ~_HIGH_SETS  # it would take no later one
    return greedy_among(state, moves, rules.list_moves(first_set_only, moves))


@kernel
def heuristic(state: State) -> int:
    move = greedy(state)
    if state.players == 1:
        return _steer(state, move)
    return _starving_set(state, move) if move < SETS else move


# ---- With other players


@kernel
def _starving_set(state: State, smallest: int) -> int:
    """A set that leaves no set; else one after which the next player has no such set."""
    sets, left = scratch(SETS, np.int64), scratch(RANKS, np.int8)
    last = _last_set(state.table)
    if last != _NONE:
        return last
    for move in sets[: rules.list_moves(rules.sets_among(state.table), sets)]:
        _take(state.table, move, left)
        if _last_set(left) == _NONE:
            return int(move)
    return smallest


@kernel
def _last_set(table: Array) -> int:
    """The first set among these cards that leaves no other, or `_NONE`."""
    left, (low, high) = scratch(RANKS, np.int8), rules.sets_among(table)
    for word, sets in enumerate((low, high)):
        while sets:
            move, sets = word * WORD + lowest_bit(sets), sets & sets - 1
            if not (low & _APART[move, 0] | high & _APART[move, 1]):  # those would be left
                _take(table, move, left)
                if rules.sets_among(left) == (0, 0):
                    return int(move)
    return _NONE


@kernel
def _take(table: Array, move: int, left: Array) -> None:
    for rank in range(ACE, TEN + 1):
        left[rank] = table[rank] - SET_NEEDS[move, rank]


# ---- Solo


@kernel
def _steer(state: State, move: int) -> int:
    """Greedy's move, unless the jokers are better spent on making up the shortfall."""
    short = rules.shortfall(state)
    if short == 0:
        return move
    if rules.refusal(state, RECALL) == ALLOWED and _recall_looks_good(state, short):
        return RECALL
    moves = scratch(MAX_MOVES, np.int64)
    count = 0
    for legal in moves[: rules.legal_moves(state, moves)]:
        if not (RESCUE <= legal < RECALL or legal == MATCH):  # these use the jokers up
            moves[count] = legal
            count += 1
    if count:
        move = greedy_among(state, moves, count)
    if move < SETS and short <= TEN and state.table[JOKER]:
        for legal in moves[:count]:  # discard the card that a recall should bring
            if legal < SETS and SET_NEEDS[legal, short]:
                return int(legal)
    return move


@kernel
def _recall_looks_good(state: State, short: int) -> bool:
    """Recall while the wanted card is a fair share of the discards, or before it is too late."""
    wanted = state.discards[short] if short <= TEN else 0
    return bool(5 * wanted >= rules.total(state.discards, ACE, KING) or state.deck_size == 0)


@kernel
def act_greedily(states: Array, seeds: Array, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = greedy(states[index])


@kernel
def act_by_heuristic(states: Array, seeds: Array, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = heuristic(states[index])
