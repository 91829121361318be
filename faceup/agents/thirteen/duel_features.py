"""Version 2 of what a value network sees of 13, for two players and one deck.

It has half as many features as version 1, but they tell who is likely to make the last set. So a
much smaller network plays better.
"""

import math
from typing import NamedTuple

import numpy as np

from faceup.agents.thirteen import last_set_odds
from faceup.agents.thirteen.last_set_odds import is_winning
from faceup.agents.thirteen.leftovers import MOST, PLACE, SET_INDEX, heap_in_play
from faceup.games.cards import ACE, JACK, JOKER, KING, TEN
from faceup.games.state import Array, State
from faceup.games.thirteen import LARGEST_TABLE, rules
from faceup.games.thirteen.moves import (
    FILL,
    RANKS,
    RECALL,
    SET_NEEDS,
    SETS_WITHIN,
    TARGET,
    WORD,
)
from faceup.jit import count_bits, dot, kernel, lowest_bit, prefetch, scratch

VERSION = 2
RULES = {"players": 2, "decks": 1}
ROUNDED = True

FEATURES = {  # each feature's highest level, in order
    "table": [2] + [4] * 13,
    "in_play": [2] + [4] * 13,
    "phase": [1, 2],  # set made; a fill or a recall pending
    "sizes": [10, 22, 10],  # spaces, deck, faces
    "pips": [16, TARGET - 1, 1],  # in whole sets; what is over; whether the last is the mover's
    "at_hand": [6, 1],  # sets on the table, and whether the last of them is surely the mover's
    "uses": [2, 1, 2],  # recalls, rescues and pairs left
    "danger": [6, 6],  # how near the mover and the other player are to going bust
    "last_set": [31, 1],  # the mover's odds of it, and whether it is sure with every card at hand
    "next_set": [16, 16, 8, 3],  # the best's odds now and after a fill; that none comes; sure ones
    "recall": [32, 32],  # what a recall would make of `last_set`, on average
}
LEVELS = np.concatenate(list(FEATURES.values()))
(
    _TABLE,
    _IN_PLAY,
    _PHASE,
    _SIZES,
    _PIPS,
    _AT_HAND,
    _USES,
    _DANGER,
    _LAST_SET,
    _NEXT_SET,
    _RECALL,
    _COUNT,
) = np.cumsum([0, *map(len, FEATURES.values())]).tolist()

# With more number cards than these in the deck, `next_set` and `recall` are 0, to save time.
NEXT_SET_DECK, RECALL_DECK = 16, 10

_TAKEN = np.pad(SET_INDEX, (0, 256 - len(SET_INDEX)))  # from a heap's index, by any move
_DECK_LEVEL = np.searchsorted([*range(1, 17), 18, 20, 23, 26, 30, 34], np.arange(256), side="right")
_DECK_LEVEL = _DECK_LEVEL.astype(np.uint8)

_SET_DIGITS = SET_NEEDS[:, : TEN + 1].astype(np.int64) @ 16 ** np.arange(TEN + 1)
_GUARD_BITS = int("8" * (TEN + 1), 16)
_NONE_MISSING = TEN + 1  # in place of a rank


def _chance_drawn(cards: int, spaces: int, copies: int) -> int:
    """The chance in 256ths that a fill brings a rank."""
    if not 0 < copies <= cards:
        return 0
    return 256 - 256 * math.perm(max(cards - spaces, 0), copies) // math.perm(cards, copies)


_DRAWN_SHAPE = NEXT_SET_DECK + 3 * MOST + 3, LARGEST_TABLE + 1, MOST + 1  # with faces and jokers
_DRAWN = np.array([_chance_drawn(*each) for each in np.ndindex(_DRAWN_SHAPE)], np.int16)
_DRAWN = _DRAWN.reshape(_DRAWN_SHAPE)


class DuelTables(NamedTuple):
    """Its field tells a kernel that the features are the duel's."""

    duel_odds: np.ndarray


def tables() -> DuelTables:
    return DuelTables(last_set_odds.table())


@kernel
def look_ahead(state: State, moves: Array, odds: Array) -> None:
    """Prefetch the odds that these moves' afterstates will need, which are seldom in the cache."""
    heap, table = heap_in_play(state), dot((state.table,), PLACE)
    for move in moves:
        taken = _TAKEN[np.uint8(move)]
        prefetch(odds, heap - taken)
        prefetch(odds, table - taken)


@kernel
def describe(state: State, odds: Array, levels: Array) -> None:
    """Write the level of every feature."""
    levels[:_COUNT].fill(0)
    if state.decks > 1:  # the levels and the lookups would be out of bounds
        return
    for rank in range(RANKS):
        levels[_TABLE + rank] = state.table[rank]
        levels[_IN_PLAY + rank] = rules.in_play(state, rank)
    levels[_PHASE] = state.set_made
    levels[_PHASE + 1] = (state.pending == FILL) + 2 * (state.pending == RECALL)
    _write_level(levels, _SIZES, rules.empty_spaces(state))
    levels[_SIZES + 1] = _DECK_LEVEL[np.uint8(state.deck_size)]
    _write_level(levels, _SIZES + 2, rules.total(state.table, JACK, KING))
    pips = rules.pips(state)
    levels[_PIPS], levels[_PIPS + 1] = pips // TARGET, pips % TARGET
    levels[_PIPS + 2] = (pips // TARGET + state.set_made) & 1
    low, high = rules.sets_among(state.table)
    _write_level(levels, _AT_HAND, count_bits(low) + count_bits(high))
    recalls, rescues, pairs = uses_left(state)
    _write_level(levels, _USES, recalls)
    _write_level(levels, _USES + 1, rescues)
    _write_level(levels, _USES + 2, pairs)
    for ahead in range(2):
        _write_level(levels, _DANGER + ahead, danger(state, state.seat ^ ahead))
    _describe_odds(state, odds, levels)


@kernel
def _write_level(levels: Array, feature: int, level: int) -> None:
    levels[feature] = min(level, LEVELS[feature])


@kernel
def _describe_odds(state: State, odds: Array, levels: Array) -> None:
    heap, table = heap_in_play(state), dot((state.table,), PLACE)
    entry = _for_mover(state, odds[np.uint32(heap)])
    levels[_LAST_SET], levels[_LAST_SET + 1] = entry >> 3, is_winning(entry)
    levels[_AT_HAND + 1] = is_winning(_for_mover(state, odds[np.uint32(table)]))
    numbers = rules.total(state.deck, ACE, TEN)
    if numbers <= NEXT_SET_DECK:
        _describe_next_set(state, odds, heap, levels)
        if numbers <= RECALL_DECK and levels[_USES]:
            _describe_recall(state, odds, heap, levels)


@kernel
def _for_mover(state: State, entry: int) -> int:
    """An entry is for whoever has just made a set, and its opposite for the other player."""
    return entry if state.set_made else entry ^ 255


@kernel
def _describe_next_set(state: State, odds: Array, heap: int, levels: Array) -> None:
    """What whoever makes the next set can hope for, of the sets that lack at most one card."""
    best = scratch(RANKS, np.uint8)  # by the rank that is missing
    best.fill(0)
    table = sure = 0
    for rank in range(ACE, TEN + 1):
        table += state.table[rank] << 4 * rank
    for word in range(2):
        near = _sets_within_a_card(state, word)
        while near:
            move = np.uint8(word * WORD + lowest_bit(near))
            near &= near - 1
            entry = odds[np.uint32(heap - SET_INDEX[move])]
            missing = _missing_rank(table, int(move))
            best[missing] = max(best[missing], entry, 1)
            sure += is_winning(entry) & (missing == _NONE_MISSING)

    # Chances are in 256ths, and are rounded up to their levels.
    hope = np.int64(best[_NONE_MISSING])
    levels[_NEXT_SET], no_set = (hope + 15) >> 4, 0 if hope else 256
    cards, spaces = np.uint8(state.deck_size), np.uint8(rules.empty_spaces(state))
    for rank in range(ACE, TEN + 1):
        drawn = _DRAWN[cards, spaces, np.uint8(state.deck[rank])] * (best[rank] > 0)
        hope += drawn * max(0, best[rank] - hope) >> 8
        no_set -= drawn * no_set >> 8
    levels[_NEXT_SET + 1], levels[_NEXT_SET + 2] = (hope + 15) >> 4, (no_set + 31) >> 5
    _write_level(levels, _NEXT_SET + 3, sure)


@kernel
def _sets_within_a_card(state: State, word: int) -> int:
    """One word of the sets that the table has, or would have with one more card from the deck."""
    at_hand = near = -1
    for rank in range(ACE, TEN + 1):
        cards = np.uint8(state.table[rank])
        one_more = np.uint8(cards + (state.deck[rank] > 0))
        near = near & SETS_WITHIN[rank, cards, word] | at_hand & SETS_WITHIN[rank, one_more, word]
        at_hand &= SETS_WITHIN[rank, cards, word]
    return near


@kernel
def _missing_rank(table: int, move: int) -> int:
    """The lowest rank of which a set needs more than the `table` has, or `_NONE_MISSING`.

    Both have a hex digit for each rank's count. With a guard bit on top of each of the table's,
    one subtraction compares them all: a rank that is short borrows its guard bit.
    """
    borrowed = ~(table + _GUARD_BITS - _SET_DIGITS[move]) & _GUARD_BITS
    return int(lowest_bit(borrowed | 1 << 4 * _NONE_MISSING) >> 2)


@kernel
def _describe_recall(state: State, odds: Array, heap: int, levels: Array) -> None:
    hope = sure = 0
    for rank in range(ACE, KING + 1):
        added = PLACE[rank] * (state.discards[rank] > 0)
        entry = _for_mover(state, odds[np.uint32(heap + added)])
        hope += state.discards[rank] * entry
        sure += state.discards[rank] * is_winning(entry)
    discarded = np.uint32(max(1, rules.total(state.discards, ACE, KING)))
    levels[_RECALL] = 1 + (np.uint32(hope) // discarded >> 3)
    levels[_RECALL + 1] = 1 + np.uint32(31 * sure) // discarded


# ---- Shared with the first version


@kernel
def uses_left(state: State) -> tuple[int, int, int]:
    """Of `recall`, `rescue` and `pair`. None is left once the jokers are gone."""
    jokers = rules.in_play(state, JOKER) > 0
    return (
        jokers * (state.recall_limit - state.recalls),
        jokers * (rules.rescue_limit(state) - state.rescues),
        jokers * (state.pair_limit - state.pairs),
    )


@kernel
def danger(state: State, seat: int) -> int:
    """How near a seat is to going bust, in steps of 130 points from 900 above it."""
    steps: int = max(0, state.bust + 900 - state.scores[seat]) // 130
    return steps
