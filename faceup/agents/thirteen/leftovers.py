"""What a heap of number cards allows if all of them are at hand and only sets are played.

The table has an entry for every heap with at most four cards of each rank, 5**10 in all. A heap's
index has its counts as digits in base 5, with the tens last. Its entry is twice its `most_sets`,
plus `first_makes_last`.
"""

import functools

import numpy as np

from faceup.games.cards import ACE, TEN
from faceup.games.state import Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import SET_NEEDS, SETS
from faceup.jit import dot, kernel, part, scratch

MOST = 4
UNKNOWN = -1
PLACE = np.array([0, *(5 ** (TEN - rank) for rank in range(ACE, TEN + 1)), 0, 0, 0], np.int32)
"""What one card of each rank adds to a heap's index."""
SET_INDEX = SET_NEEDS.astype(np.int64) @ PLACE

HIGH = 7  # no set has two cards of this rank or more, and none has only one card
BLOCK = 5 ** (TEN + 1 - HIGH)  # the heaps that differ only in their high cards
BLOCK_DIGITS = np.arange(BLOCK)[:, None] // PLACE[HIGH : TEN + 1] % 5
_HOLDS = np.array([255 * (needs[HIGH : TEN + 1] <= BLOCK_DIGITS).all(1) for needs in SET_NEEDS])
_HOLDS = _HOLDS.astype(np.uint8)


@kernel
def most_sets(entry: int) -> int:
    """How many sets the heap can give at best."""
    return entry >> 1


@kernel
def first_makes_last(entry: int) -> bool:
    """Whether, of two players who take turns, the first can be sure to make the last set."""
    return entry & 1 == 1


@kernel
def index_of(counts: Array) -> int:
    index = most = 0
    for rank in range(ACE, TEN + 1):
        index, most = index + counts[rank] * PLACE[rank], max(most, counts[rank])
    return UNKNOWN if most > MOST else index


@kernel
def heap_in_play(state: State) -> int:
    """The index of the number cards that are on the table or in the deck."""
    if state.decks > 1:
        for rank in range(ACE, TEN + 1):
            if rules.in_play(state, rank) > MOST:
                return UNKNOWN
    return int(dot((state.table, state.deck), PLACE))


@functools.cache
def table() -> np.ndarray:
    entries = np.zeros(5**TEN, np.uint8)
    _fill_table(entries)
    return entries


@kernel
def _fill_table(entries: Array) -> None:
    """A set leads to an earlier block, so whole blocks can be worked out at once, in order."""
    most, wins = scratch(BLOCK, np.uint8), scratch(BLOCK, np.uint8)
    counts = scratch(HIGH, np.int64)
    for block in range(0, len(entries), BLOCK):
        count_low_cards(block, counts)
        most.fill(0)
        wins.fill(0)
        for move in range(SETS):
            if has_low_cards(counts, move):
                skip = SET_INDEX[move] % BLOCK
                after = part(entries, block + skip - SET_INDEX[move], BLOCK - skip)
                _consider_set(most, wins, after, _HOLDS[move], skip)
        done = part(entries, block, BLOCK)
        for heap in range(BLOCK):
            done[heap] = most[heap] & 254 | wins[heap] & 1


@kernel
def count_low_cards(block: int, counts: Array) -> int:
    """Write how many of each low rank a block's heaps have, and return their sum."""
    cards = 0
    for rank in range(ACE, HIGH):
        counts[rank] = block // PLACE[rank] % 5
        cards += counts[rank]
    return cards


@kernel
def has_low_cards(counts: Array, move: int) -> bool:
    for rank in range(ACE, HIGH):
        if SET_NEEDS[move, rank] > counts[rank]:
            return False
    return True


@kernel
def _consider_set(most: Array, wins: Array, after: Array, holds: Array, skip: int) -> None:
    """Credit a set to each heap that `holds` it, with all bits or none, so as not to branch."""
    room = len(after)
    most, wins, holds = part(most, skip, room), part(wins, skip, room), part(holds, skip, room)
    for heap in range(room):
        most[heap] = max(most[heap], np.uint8((after[heap] + 2) & holds[heap]))
        wins[heap] |= ~after[heap] & holds[heap]
