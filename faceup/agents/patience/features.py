"""What a value network sees of patience: where each card lies, and what stands in its way.

Suits are put in order, the furthest on first, so that the eight positions which differ only by
a swap of suits or colours look alike. The pool counts as a set: its order is never read.
"""

import numpy as np

from faceup.agents.patience import count_features
from faceup.agents.patience.analysis import SUIT, at_best, fits, lower_in_suit
from faceup.games.patience import rules
from faceup.games.patience.moves import CARDS, TENS
from faceup.games.patience.rules import guests
from faceup.games.state import NOTHING, Array, State
from faceup.jit import count_bits, kernel, scratch

VERSION = 1

# Four cards go up, four go out, and two fit on each of seven columns: 22 moves. Any of 33 cards
# that are not heads may legally go `alone` if seven are, and there are two moves of the pool.
# Usefully, `alone` is only for each column's top run, four cards that cover one that is due up,
# the waste's top card and its twin, and the pool has one move.
MOST_MOVES = {"legal": 22 + 33 + 2, "useful": 22 + 13 + 1}

_SLOTS = 8  # waste cards described one by one, from the top
_AHEAD = 3  # cards described one by one above each foundation

# Where the best card to lie on is. A card's status is that, and whether it blocks its suit.
_NOWHERE, _IN_POOL, _IN_WASTE, _COVERED, _UNCOVERED = range(5)
_HOSTS, _STATUSES = 5, 10

_highest: list[int] = []


def _block(count: int, highest: int) -> int:
    """Reserve `count` features, and return the index of the first."""
    _highest.extend([highest] * count)
    return len(_highest) - count


_DRAWING = _block(1, 1)
_MARKS = _block(1, 3)
_POOL_SIZE = _block(1, 25)
_WASTE_SIZE = _block(1, 20)
_CARDS_UP = _block(1, 40)
_COLUMN_CARDS = _block(1, 28)
_MISPLACED_CARDS = _block(1, 10)
_EMPTY = _block(1, 5)
_UNOPENED = _block(1, 2)
_POOL_PLAYABLE = _block(1, 12)
_COLUMNS_BY_BREAKS = _block(5, 4)
# Twice: with the cards in sight, and with the pool's help.
_WASTE_LEFT = _block(2, 16)
_COLUMNS_LEFT = _block(2, 20)
_NEVER_UP = _block(2, 32)
# By suit.
_FOUNDATION = _block(4, 10)
_TEN_OUT = _block(4, 1)
_SUIT_NEVER_UP = _block(2 * 4, 10)
_AHEAD_IN_COLUMN = _block(4 * _AHEAD, 4)
_AHEAD_IN_WASTE = _block(4 * _AHEAD, 6)
# By card.
_WASTE_DEPTH = _block(CARDS, 6)
_COLUMN_DEPTH = _block(CARDS, 4)
_MISPLACED = _block(CARDS, 1)
_HEAD = _block(CARDS, 1)
_ON_TWIN = _block(CARDS, 1)
# By place in the waste.
_SLOT_STATUS = _block(_SLOTS * _STATUSES, 1)
_SLOT_DISTANCE = _block(_SLOTS, 7)
# Counts by rank, whatever the suit.
_WASTE_STATUSES = _block(10 * _STATUSES, 2)
_MISPLACED_STATUSES = _block(10 * _STATUSES, 1)
_HEAD_HOSTS = _block(10 * _HOSTS, 1)

LEVELS = np.array(_highest, np.uint8)
"""The highest level of each feature."""
_FEATURES = len(LEVELS)


tables = count_features.tables  # neither version looks anything up
LATER_VERSIONS = (count_features,)
LONG_RUN_VERSION = 1


@kernel
def describe(state: State, tables: Array, levels: Array) -> None:
    """Write the level of every feature, in the version that has so many. A draw may be pending."""
    if len(levels) == _FEATURES:
        _describe_cards(state, levels)
    else:
        count_features.describe(state, levels)


@kernel
def _describe_cards(state: State, levels: Array) -> None:
    for feature in range(_FEATURES):
        levels[feature] = 0
    pool = rules.pool_cards(state)
    uncovered, empty = state.uncovered, rules.empty_columns(state)
    depths = scratch(CARDS, np.int8)
    _measure_depths(state, depths)
    places = scratch(4, np.int64)
    _order_suits(state, depths, places)

    levels[_DRAWING] = state.pending != NOTHING
    levels[_MARKS] = min(state.marks, 3)
    levels[_POOL_SIZE] = count_bits(pool)
    levels[_WASTE_SIZE] = state.waste
    levels[_CARDS_UP] = count_bits(state.up)
    levels[_COLUMN_CARDS] = count_bits(rules.column_cards(state))
    levels[_EMPTY] = empty
    levels[_UNOPENED] = rules.MAX_COLUMNS - state.open_columns
    levels[_POOL_PLAYABLE] = count_bits(pool & (rules.next_up(state) | guests(uncovered)))
    _describe_suits(state, depths, places, levels)
    _describe_waste(state, pool, uncovered, places, levels)
    _describe_columns(state, pool, uncovered, depths, places, levels)
    _describe_prospects(state, 0, 0, places, levels)
    _describe_prospects(state, pool, 1, places, levels)
    for feature in range(_FEATURES):
        levels[feature] = min(levels[feature], LEVELS[feature])


@kernel
def _measure_depths(state: State, depths: Array) -> None:
    """For a card in sight, one more than the moves that would uncover it. Otherwise 0."""
    for card in range(CARDS):
        depths[card] = 0
    for place in range(state.waste):
        depths[state.stock[place]] = state.waste - place
    for column in range(state.open_columns):
        runs_above = 0
        for place in range(state.heights[column] - 1, -1, -1):
            card = state.columns[column, place]
            inside = place + 1 < state.heights[column] and fits(
                state.columns[column, place + 1], card
            )
            runs_above += not inside
            depths[card] = runs_above + inside


@kernel
def _order_suits(state: State, depths: Array, places: Array) -> None:
    """Give each suit a place from 0 to 3, keeping twins together."""
    keys = scratch(4, np.int64)
    for suit in range(4):
        height = count_bits(state.up >> 10 * suit & SUIT)
        keys[suit] = height
        for rank in range(height, height + 8):
            card = 10 * suit + rank
            nearness = 2 * depths[card] + (state.in_stock >> card & 1) if rank < 10 else 0
            keys[suit] = keys[suit] << 6 | nearness
    red_first = max(keys[2], keys[3]) > max(keys[0], keys[1])
    for suit in range(4):
        second = keys[suit] < keys[suit ^ 1] + suit % 2
        places[suit] = 2 * (suit // 2 ^ red_first) + second


@kernel
def _describe_suits(state: State, depths: Array, places: Array, levels: Array) -> None:
    for suit in range(4):
        height = count_bits(state.up >> 10 * suit & SUIT)
        levels[_FOUNDATION + places[suit]] = height
        levels[_TEN_OUT + places[suit]] = state.out >> 10 * suit + 9 & 1
        for ahead in range(min(_AHEAD, 10 - height)):
            card = 10 * suit + height + ahead
            block = _AHEAD_IN_WASTE if state.in_stock >> card & 1 else _AHEAD_IN_COLUMN
            levels[block + _AHEAD * places[suit] + ahead] = depths[card]


@kernel
def _describe_waste(state: State, pool: int, uncovered: int, places: Array, levels: Array) -> None:
    beneath = 0
    for place in range(state.waste):
        card = state.stock[place]
        suit, rank = divmod(card, 10)
        status = _status(state, card, beneath, pool, uncovered)
        beneath |= 1 << card
        levels[_WASTE_DEPTH + 10 * places[suit] + rank] = state.waste - place
        levels[_WASTE_STATUSES + _STATUSES * rank + status] += 1
        slot = state.waste - 1 - place + (state.pending != NOTHING)
        if slot < _SLOTS:
            levels[_SLOT_STATUS + _STATUSES * slot + status] = 1
            levels[_SLOT_DISTANCE + slot] = count_bits(lower_in_suit(card) & ~state.up)


@kernel
def _describe_columns(
    state: State, pool: int, uncovered: int, depths: Array, places: Array, levels: Array
) -> None:
    for column in range(state.open_columns):
        beneath = breaks = 0
        for place in range(state.heights[column]):
            card = state.columns[column, place]
            suit, rank = divmod(card, 10)
            index = 10 * places[suit] + rank
            levels[_COLUMN_DEPTH + index] = depths[card]
            if place == 0:
                levels[_HEAD + index] = 1
                host = _status(state, card, 0, pool, uncovered)
                levels[_HEAD_HOSTS + _HOSTS * rank + host] = 1
            elif not fits(card, state.columns[column, place - 1]):
                breaks += 1
                levels[_MISPLACED + index] = 1
                status = _status(state, card, beneath, pool, uncovered)
                levels[_MISPLACED_STATUSES + _STATUSES * rank + status] = 1
            elif state.columns[column, place - 1] != card + 1:
                levels[_ON_TWIN + index] = 1
            beneath |= 1 << card
        if beneath:
            levels[_COLUMNS_BY_BREAKS + breaks] += 1
            levels[_MISPLACED_CARDS] += breaks


@kernel
def _status(state: State, card: int, beneath: int, pool: int, uncovered: int) -> int:
    higher = (1 << card & ~TENS) << 1
    hosts = (higher | rules.twins(higher)) & ~beneath
    if hosts & uncovered:
        host = _UNCOVERED
    elif hosts & rules.column_cards(state):
        host = _COVERED
    elif hosts & state.in_stock & ~pool:
        host = _IN_WASTE
    else:
        host = _IN_POOL if hosts & pool else _NOWHERE
    return host + (_HOSTS if beneath & lower_in_suit(card) else 0)


@kernel
def _describe_prospects(state: State, pool: int, helped: int, places: Array, levels: Array) -> None:
    up, levels[_WASTE_LEFT + helped] = at_best(state, pool, state.waste)
    levels[_COLUMNS_LEFT + helped] = count_bits(rules.column_cards(state) & ~up)
    levels[_NEVER_UP + helped] = CARDS - count_bits(up)
    for suit in range(4):
        levels[_SUIT_NEVER_UP + 4 * helped + places[suit]] = count_bits(~up >> 10 * suit & SUIT)
