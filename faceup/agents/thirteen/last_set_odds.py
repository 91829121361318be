"""The odds of making the last set of a duel, for each heap of number cards in play.

`leftovers` takes every card to be at hand. Here only `SHOWN` of them are, picked anew each turn, so
a win that needs one rare set is worth less than a win by many. The sums are in whole numbers, which
lets another language match them exactly.
"""

import functools
import math

import numpy as np

from faceup.agents.thirteen import leftovers
from faceup.agents.thirteen.leftovers import BLOCK, BLOCK_DIGITS, HIGH, MOST, SET_INDEX
from faceup.games.cards import ACE, TEN
from faceup.games.state import Array
from faceup.games.thirteen.moves import SET_NEEDS, SETS
from faceup.jit import kernel, part, scratch

SHOWN = 12  # of the table's 16 places; faces and jokers take about four
SURE = 2**16 - 1

_COUNTS = MOST + 1
_LOW_ROWS = _COUNTS**2
_LOW_CARDS = MOST * (HIGH - ACE)
_RANKS_A_SET = 4  # five different ranks add to 15 or more
_SET_RANKS = np.array([np.argsort(needs == 0, kind="stable")[:_RANKS_A_SET] for needs in SET_NEEDS])


@kernel
def is_winning(entry: int) -> int:
    """1 if leaving this heap would win for sure with every card at hand."""
    return entry & 1


@functools.cache
def table() -> np.ndarray:
    """For each heap, the chance in 255ths that whoever leaves it makes the last set.

    The lowest bit is `is_winning`. The heaps are in the order of `leftovers`.
    """
    odds = np.empty(5**TEN, np.uint8)
    _fill_table(odds, _chances_by_block(), leftovers.table())
    return odds


def _at_hand(cards: int, copies: int, needed: int) -> int:
    """The chance that a heap of so many cards shows enough of one rank's copies."""
    cards = max(cards, SHOWN)
    ways = sum(
        math.comb(copies, shown) * SHOWN**shown * (cards - SHOWN) ** (copies - shown)
        for shown in range(needed, copies + 1)
    )
    return int(SURE * ways // cards**copies)


def _chances_by_block() -> np.ndarray:
    """By a block's low cards: a row for each low rank's copies and need, and each high rank."""
    shape = MOST * TEN + 1, _COUNTS, _COUNTS
    at_hand = np.array([_at_hand(*each) for each in np.ndindex(shape)], np.uint16).reshape(shape)
    cards = np.arange(_LOW_CARDS + 1)[:, None] + BLOCK_DIGITS.sum(1)
    low = at_hand[cards].reshape(*cards.shape, -1)
    high = at_hand[cards[..., None], BLOCK_DIGITS, 1]
    return np.concatenate([low, high], 2).transpose(0, 2, 1).copy().reshape(len(cards), -1)


@kernel
def _fill_table(odds: Array, chances: Array, exact: Array) -> None:
    """A block at a time, as `leftovers` does. Chances are in 65,536ths, and entries in 255ths."""
    best, rows = scratch(BLOCK, np.uint16), scratch(_RANKS_A_SET, np.int64)
    counts = scratch(HIGH, np.int64)
    for block in range(0, len(odds), BLOCK):
        cards = leftovers.count_low_cards(block, counts)
        best.fill(0)
        for move in range(SETS):
            if not leftovers.has_low_cards(counts, move):
                continue
            for place in range(_RANKS_A_SET):
                rank = _SET_RANKS[move, place]
                needed = SET_NEEDS[move, rank]
                if not needed:
                    rows[place] = 0
                elif rank < HIGH:
                    rows[place] = (counts[rank] * _COUNTS + needed) * BLOCK
                else:
                    rows[place] = (_LOW_ROWS + rank - HIGH) * BLOCK
            skip = SET_INDEX[move] % BLOCK
            after = part(odds, block + skip - SET_INDEX[move], BLOCK - skip)
            _consider_set(best, after, chances[cards], rows, skip)
        done, wins = part(odds, block, BLOCK), part(exact, block, BLOCK)
        for heap in range(BLOCK):
            leavers_odds, leaver_wins = 255 - (best[heap] >> 8), ~wins[heap] & 1
            done[heap] = leavers_odds & 254 | leaver_wins


@kernel
def _consider_set(best: Array, after: Array, chances: Array, rows: Array, skip: int) -> None:
    """Raise the mover's hopes by what one more set would add, if it is at hand."""
    room = len(after)
    a, b = part(chances, rows[0] + skip, room), part(chances, rows[1] + skip, room)
    c, d = part(chances, rows[2] + skip, room), part(chances, rows[3] + skip, room)
    best = part(best, skip, room)
    for heap in range(room):
        at_hand = _times(_times(a[heap], b[heap]), _times(c[heap], d[heap]))
        gain = max(np.uint16(after[heap] * 257), best[heap]) - best[heap]
        best[heap] += _times(at_hand, np.uint16(gain))


@kernel
def _times(one: np.uint16, other: np.uint16) -> np.uint16:
    """The product of two chances."""
    return np.uint16(np.uint32(one) * np.uint32(other) >> 16)
