"""What a value network sees of a position of 13: all that a player with perfect memory knows."""

import numpy as np

from faceup.agents.thirteen import duel_features, endgame, lead_features, leftovers, lost, search
from faceup.agents.thirteen.duel_features import danger, uses_left
from faceup.agents.thirteen.leftovers import (
    MOST,
    PLACE,
    SET_INDEX,
    UNKNOWN,
    first_makes_last,
    index_of,
    most_sets,
)
from faceup.games.cards import ACE, JACK, JOKER, KING, TEN
from faceup.games.state import MAX_SEATS, Array, State
from faceup.games.thirteen import FACES_COST_FROM_TURN, OVERDUE, rules
from faceup.games.thirteen.moves import FILL, RANKS, RECALL, SETS, TARGET
from faceup.jit import kernel, part, prefetch, put_bits, scratch

VERSION = 1
DETERMINISTIC = True

FEATURES = {  # each feature's highest level, in order
    "table": [2] + [6] * 13,
    "deck": [2] + [4] * 13,
    "in_play": [2] + [8] * 13,
    "phase": [1, 1, 1],  # set made, fill pending, recall pending
    "sizes": [8, 3, 16, 4, 10],  # spaces, overdue ones, deck, turns before faces cost, faces
    "uses": [2, 2, 2],  # recalls, rescues and pairs left
    "seats": [3, 3, 1, 1, 1],  # players, those out, and which of the next three are out
    "danger": [6] * MAX_SEATS,  # how near each seat is to going bust, from the mover on
    "shortfall": [1] * TARGET,  # what recalls must add for the pips to make whole sets
    "sets_left": [17, 1, 1, 1, 1, 1, 1, 1],  # by pips; and that count modulo 3 and 4
    "sums": [1] * (TARGET - 1),  # those from 1 to 12 that the table can't make
    "supply": [6, 8, 8, 8],  # sets on the table, draws that make one, recalls that fix the pips
    "leftovers": [1, 1, 4, 1, 3, 10, 10],
    "table_leftovers": [1, 1, 6],
}
LEVELS = np.concatenate(list(FEATURES.values()))
(
    _TABLE,
    _DECK,
    _IN_PLAY,
    _PHASE,
    _SIZES,
    _USES,
    _SEATS,
    _DANGER,
    _SHORTFALL,
    _SETS_LEFT,
    _SUMS,
    _SUPPLY,
    _LEFTOVERS,
    _TABLE_LEFTOVERS,
    _COUNT,
) = np.cumsum([0, *map(len, FEATURES.values())]).tolist()

# Large counts share levels.
_CARDS_LEVEL = np.searchsorted([1, 2, 3, 4, 5, 6, 8, 11], np.arange(17), side="right")
_DECK_LEVEL = np.searchsorted([*range(1, 11), 12, 15, 19, 24, 30, 60], np.arange(211), side="right")
_HIGHEST = LEVELS.astype(np.uint8)
_AMOUNTS = TARGET - 1
# The number card that makes up a shortfall with another, or else the joker.
_COMPLEMENT = (np.arange(TARGET)[:, None] - np.arange(TEN + 1)) % TARGET
_COMPLEMENT = np.where(_COMPLEMENT > TEN, JOKER, _COMPLEMENT).astype(np.uint8)

tables = leftovers.table
solve_if_near = endgame.solve_if_near
searching = search.searching

_WITH_LEADS = lead_features.added_to(3, FEATURES, tables, {}, MAX_SEATS)
LATER_VERSIONS = (
    duel_features,
    _WITH_LEADS,
    lead_features.added_to(4, duel_features.FEATURES, duel_features.tables, duel_features.RULES, 2),
    lead_features.for_either_winner(5, _WITH_LEADS),
)
_DUEL_COUNT, _WITH_LEADS_COUNT = len(duel_features.LEVELS), len(_WITH_LEADS.LEVELS)


@kernel
def describe(state: State, tables: Array, levels: Array) -> None:
    """Write the level of every feature, in the version that has these `tables()` and so many."""
    if hasattr(tables, "duel_odds"):  # Numba compiles only the branch that is taken
        duel_features.describe(state, tables.duel_odds, levels)
        count = _DUEL_COUNT
    else:
        _describe(state, tables, levels)
        count = _COUNT
    if len(levels) > count:
        leads = min(len(levels), _WITH_LEADS_COUNT) - count
        lead_features.describe(state, part(levels, count, leads))
    if len(levels) > _WITH_LEADS_COUNT:
        levels[_WITH_LEADS_COUNT] = rules.points_decide(state)


@kernel
def look_ahead(state: State, moves: Array, tables: Array) -> None:
    if hasattr(tables, "duel_odds"):
        duel_features.look_ahead(state, moves, tables.duel_odds)


@kernel
def proved_lost(state: State, tables: Array) -> bool:
    if hasattr(tables, "duel_odds"):  # the duel's networks are spared compiling the proofs
        return False
    return lost.proved_lost(state)


@kernel
def _describe(state: State, heaps: Array, levels: Array) -> None:
    found = scratch(_COUNT, np.uint8)
    found.fill(0)
    for rank in range(RANKS):
        found[_TABLE + rank] = state.table[rank]
        found[_DECK + rank] = state.deck[rank]
        found[_IN_PLAY + rank] = _CARDS_LEVEL[np.uint8(rules.in_play(state, rank))]
    _describe_progress(state, found)

    # The lookups are too large for the cache, so they are prefetched now and read last.
    table, heap = index_of(state.table), leftovers.heap_in_play(state)
    after_sets = scratch(SETS, np.int64)
    prefetch(heaps, table)
    prefetch(heaps, heap)
    sets = rules.list_moves(rules.sets_among(state.table), after_sets)
    for place in range(sets):
        after_sets[place] = heap - SET_INDEX[np.uint8(after_sets[place])]
        prefetch(heaps, after_sets[place])
    for rank in range(ACE, TEN + 1 if found[_USES] else ACE):
        prefetch(heaps, heap + PLACE[rank] * (rules.in_play(state, rank) < MOST))

    pips = rules.pips(state)
    _describe_seats(state, found)
    _describe_sums(state, pips, sets, found)
    if table != UNKNOWN:
        _describe_heap(state, heaps[table], found[_TABLE_LEFTOVERS:])
        found[_TABLE_LEFTOVERS + 2] = most_sets(heaps[table])
    if heap != UNKNOWN:
        _describe_leftovers(state, pips, heaps, heap, after_sets[:sets], found)
        if found[_USES]:
            _describe_recalls(state, pips, heaps, heap, found)
    for feature in range(_COUNT):
        levels[feature] = min(found[feature], _HIGHEST[feature])


@kernel
def _describe_progress(state: State, levels: Array) -> None:
    levels[_PHASE] = state.set_made
    levels[_PHASE + 1] = state.pending == FILL
    levels[_PHASE + 2] = state.pending == RECALL
    levels[_SIZES] = rules.empty_spaces(state)
    levels[_SIZES + 1] = state.spaces[OVERDUE]
    levels[_SIZES + 2] = _DECK_LEVEL[state.deck_size]
    levels[_SIZES + 3] = max(0, FACES_COST_FROM_TURN - state.turn)
    levels[_SIZES + 4] = rules.total(state.table, JACK, KING)
    levels[_USES], levels[_USES + 1], levels[_USES + 2] = uses_left(state)


@kernel
def _describe_seats(state: State, levels: Array) -> None:
    levels[_SEATS] = state.players - 1
    seat = state.seat
    for ahead in range(state.players):
        if state.out[seat]:
            levels[_SEATS + 1] += 1
            levels[_SEATS + 1 + ahead] = 1
        else:
            levels[_DANGER + ahead] = danger(state, seat)
        seat = seat + 1 if seat + 1 < state.players else 0


@kernel
def _describe_sums(state: State, pips: int, sets: int, levels: Array) -> None:
    short, sets_left = -pips % TARGET, pips // TARGET
    levels[_SHORTFALL + short] = 1
    levels[_SETS_LEFT] = sets_left
    turns = sets_left + state.set_made  # counted from the mover's own
    levels[_SETS_LEFT + 1 + turns % 3] = levels[_SETS_LEFT + 4 + turns % 4] = 1

    sums = (2 << state.table[ACE]) - 1
    for rank in range(ACE + 1, TEN + 1):
        for card in range(TARGET // rank):  # a fixed count, which is never mispredicted
            sums |= sums << rank * (card < state.table[rank])
    put_bits(levels, _SUMS, _AMOUNTS, ~sums >> 1)

    levels[_SUPPLY] = sets
    if not sets:
        saving = 0
        for rank in range(ACE, TEN + 1):
            saving += state.deck[rank] * (sums >> TARGET - rank & 1)
        levels[_SUPPLY + 1] = _share(saving, state.deck_size, 8)
    if levels[_USES] and short:
        discarded, ways = rules.total(state.discards, ACE, KING), 0
        for first in range(ACE, TEN + 1):
            second = _COMPLEMENT[short, first]
            ways += state.discards[first] * state.discards[second] * (second != JOKER)
        levels[_SUPPLY + 2] = _share(3 * state.discards[short] * (short <= TEN), discarded, 8)
        levels[_SUPPLY + 3] = _share(6 * ways, discarded * discarded, 8)


@kernel
def _describe_heap(state: State, entry: int, levels: Array) -> None:
    levels[1] = _mover_makes_last(state, entry)
    levels[0] = 1 - levels[1]


@kernel
def _describe_leftovers(
    state: State, pips: int, heaps: Array, heap: int, after_sets: Array, levels: Array
) -> None:
    """How the game would go with sets alone, among all the cards in play."""
    most, good = most_sets(heaps[heap]), 0
    _describe_heap(state, heaps[heap], levels[_LEFTOVERS:])
    levels[_LEFTOVERS + 2] = pips // TARGET - most
    levels[_LEFTOVERS + 3] = pips == TARGET * most
    for after in after_sets:  # the good sets within reach
        entry = heaps[after]
        good += most_sets(entry) + 1 == most if state.players == 1 else not first_makes_last(entry)
    levels[_LEFTOVERS + 4] = good


@kernel
def _describe_recalls(state: State, pips: int, heaps: Array, heap: int, levels: Array) -> None:
    """What a recall would make of that game."""
    winning = splitting = 0
    for rank in range(ACE, KING + 1):
        counts = (rank <= TEN) & (rules.in_play(state, rank) < MOST)
        entry = heaps[heap + PLACE[rank] * counts]
        winning += state.discards[rank] * _mover_makes_last(state, entry)
        splitting += state.discards[rank] * (pips + rank * counts == TARGET * most_sets(entry))
    discarded = rules.total(state.discards, ACE, KING)
    levels[_LEFTOVERS + 5] = _share(winning, discarded, 10)
    levels[_LEFTOVERS + 6] = _share(3 * splitting, discarded, 10)


@kernel
def _mover_makes_last(state: State, entry: int) -> int:
    return 1 if first_makes_last(entry) != state.set_made else 0


@kernel
def _share(some: int, whole: int, steps: int) -> int:
    """A fraction in steps, rounded up so that level 0 means never."""
    return (some * steps + whole - 1) // whole if whole else 0
