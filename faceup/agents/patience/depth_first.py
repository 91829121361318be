"""The solver's search. It sees the whole pool, and tries every line that could matter.

Four rules leave lines out, and none loses a win or a point:

- a card that nothing could need to lie on goes up at once;
- while the waste's top card has no prospect, the columns wait until after the draw;
- a run is split only when the next move uses the card that this uncovers;
- in the last pass of a hard game, a position is dropped once `at_best` falls short.
"""

from typing import NamedTuple

import numpy as np

from faceup.agents.hash_table import find_slot
from faceup.agents.patience.analysis import (
    at_best,
    card_under,
    fits,
    layout_key,
    mask_key,
    unbroken,
)
from faceup.agents.ranking import sort_by_value
from faceup.games.patience import rules
from faceup.games.patience.moves import (
    ACES,
    ACTION,
    ALONE,
    CARD,
    CARDS,
    DRAW,
    FLIP,
    KIND,
    NO_CARD,
    ON_SUIT,
    ON_TWIN,
    ONTO,
    OUT,
    TENS,
    UP,
)
from faceup.games.patience.rules import guests
from faceup.games.patience.useful import safe_up, useful_moves
from faceup.games.rng import uniform
from faceup.games.state import ALLOWED, MAX_MOVES, PLAYING, Array, State
from faceup.jit import clone, count_bits, kernel, lowest_bit, scratch

LONGEST_LINE = 400  # in moves
ANY_MARKS = 1 << 30
EMPTY_COLUMNS = 0  # as a goal; any other is a number of cards up
_NO_MOVE = -1

PROGRESS = np.dtype(
    [
        ("nodes", np.int64),
        ("complete", np.bool_),  # no line was cut short by the budget or by its length
        ("line", np.int16, LONGEST_LINE),  # to the position at hand
        ("length", np.int64),
        ("most_up", np.int64),
        ("best", np.int16, LONGEST_LINE),  # to the position with the most cards up
        ("best_length", np.int64),
    ],
    align=True,
)


class Search(NamedTuple):
    goal: int
    max_marks: int
    budget: int  # in nodes
    jitter: int  # 0 tries moves in the usual order; any other number, in an order of its own
    useful_only: bool
    seen: np.ndarray  # a hash table of positions, with room for the budget
    progress: np.ndarray  # one `PROGRESS`


@kernel
def explore(state: State, search: Search, depth: int, uncovered: int) -> bool:
    """Whether the goal was reached. `uncovered` is the card that a split has just laid bare."""
    progress = search.progress[0]
    if _record_progress(state, search, depth):
        return True
    if state.ending != PLAYING:
        progress.complete &= state.ending != rules.TIME or depth == 0
        return False
    if progress.nodes >= search.budget or depth == LONGEST_LINE:
        progress.complete = False
        return False
    if not _is_new(search.seen, _position_key(state, search, uncovered)):
        return False
    progress.nodes += 1
    if _out_of_reach(state, search):
        return False
    moves = scratch(MAX_MOVES, np.int16)
    if search.useful_only:
        count = _useful_to_try(state, search, moves)
    else:
        count = _moves_to_try(state, search, uncovered, moves)
    _put_in_order(state, search, moves[:count])
    for move in moves[:count]:
        after = clone(state)
        rules.play(after, move)
        progress.line[depth] = move
        bared = NO_CARD if search.useful_only else _split_from(state, move)
        if explore(after, search, depth + 1, bared):
            return True
    return False


@kernel
def most_up(state: State) -> int:
    """A bound on the cards that quicky can put up from here."""
    if state.hard:
        return int(count_bits(at_best(state, 0, state.stock_size)[0]))
    return int(CARDS - count_bits(state.out))


@kernel
def _record_progress(state: State, search: Search, depth: int) -> bool:
    """Keep the line if it has put most cards up, and say whether it reaches the goal."""
    progress = search.progress[0]
    progress.length, cards_up = depth, count_bits(state.up)
    if cards_up > progress.most_up:
        progress.most_up, progress.best_length = cards_up, depth
        for step in range(depth):
            progress.best[step] = progress.line[step]
    if search.goal == EMPTY_COLUMNS:
        return rules.column_cards(state) == 0
    return bool(cards_up >= search.goal)


@kernel
def _out_of_reach(state: State, search: Search) -> bool:
    if search.goal != EMPTY_COLUMNS:
        return most_up(state) < search.goal
    if not state.hard or state.marks < search.max_marks:
        return False
    return bool(rules.column_cards(state) & ~TENS & ~at_best(state, 0, state.stock_size)[0])


# ---- Which moves, in which order


@kernel
def _moves_to_try(state: State, search: Search, uncovered: int, moves: Array) -> int:
    waste = rules.waste_top(state)
    movable = rules.movable(state, waste)
    pool_move = _pool_move(state, search)
    if uncovered == NO_CARD:
        safe = movable[UP] & safe_up(state)
        if safe:
            moves[0] = ACTION[UP, lowest_bit(safe)]
            return 1
        if pool_move == DRAW and not _has_prospect(state, waste):
            moves[0] = DRAW
            return 1
    count = 0
    if pool_move != _NO_MOVE and uncovered == NO_CARD:
        moves[0], count = pool_move, 1
    for kind, cards in enumerate(movable):
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            move = ACTION[kind, card]
            used = card if kind in (UP, OUT) else ONTO[move]
            if uncovered in (NO_CARD, used) and _priority(state, move) != _NEVER:
                moves[count] = move
                count += 1
    return count


@kernel
def _useful_to_try(state: State, search: Search, moves: Array) -> int:
    """All of the mask. Its moves can't wait for a draw, since they depend on the waste's top."""
    count = useful_moves(state, moves)
    last = moves[count - 1]  # the pool's move, if there is one
    return count if last < DRAW or last == _pool_move(state, search) else count - 1


@kernel
def _pool_move(state: State, search: Search) -> int:
    """`DRAW` or `FLIP`, or `_NO_MOVE` if neither is allowed."""
    if rules.refusal(state, DRAW) == ALLOWED:
        return DRAW
    may_flip = state.marks < search.max_marks and rules.refusal(state, FLIP) == ALLOWED
    return FLIP if may_flip else _NO_MOVE


@kernel
def _has_prospect(state: State, waste: int) -> bool:
    """Whether moves among the columns might let this card leave the waste."""
    columns = rules.column_cards(state)
    due_up = (unbroken(columns | state.up) & ~TENS) << 1 | ACES
    return bool(waste & (guests(columns) | due_up | TENS) if state.hard else waste)


@kernel
def _split_from(state: State, move: int) -> int:
    """The card that a move uncovers by splitting a run, or `NO_CARD`."""
    if KIND[move] not in (ON_SUIT, ON_TWIN, ALONE) or state.in_stock >> CARD[move] & 1:
        return NO_CARD
    below = card_under(state, CARD[move])
    return below if below != NO_CARD and fits(CARD[move], below) else NO_CARD


_NEVER, _LAST, _POOL, _SPLIT, _ALONE, _ON_TWIN, _ON_SUIT, _UP = range(8)
_MAX_JITTER = 4.0  # how far jitter can lift a priority


@kernel
def _priority(state: State, move: int) -> int:
    kind, card = KIND[move], CARD[move]
    bared = _split_from(state, move)
    if bared != NO_CARD:
        twin = rules.twins(1 << card)
        if rules.next_up(state) >> bared & 1 or twin & rules.waste_top(state):
            return _SPLIT
        return _LAST if TENS >> bared & 1 or twin & state.runs else _NEVER
    if kind == OUT:
        return _LAST if state.quicky else _SPLIT
    if kind == ALONE:
        return _ALONE
    return _UP if kind == UP else _ON_SUIT if kind == ON_SUIT else _ON_TWIN


@kernel
def _put_in_order(state: State, search: Search, moves: Array) -> None:
    priorities = scratch(MAX_MOVES, np.float32)
    for move in moves:
        jitter = _MAX_JITTER * uniform(search.jitter, move) if search.jitter else 0.0
        priorities[move] = jitter + (_priority(state, move) if move < DRAW else _POOL)
    sort_by_value(moves, priorities)


# ---- Positions seen before


@kernel
def _position_key(state: State, search: Search, uncovered: int) -> int:
    """A hash of the position, which is never 0. The stock's order is the same in a whole search."""
    marks = 0 if search.max_marks == ANY_MARKS else state.marks
    key = layout_key(state, (marks * 32 + state.waste) * 64 + uncovered + 1)
    return (key ^ mask_key(state) if search.useful_only else key) or 1


@kernel
def _is_new(seen: Array, key: int) -> bool:
    slot = find_slot(seen, key)
    is_new, seen[slot] = seen[slot] != key, key
    return bool(is_new)
