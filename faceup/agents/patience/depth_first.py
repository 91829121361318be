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
    if _note_progress(state, search, depth):
        return True
    if state.ending != PLAYING:
        progress.complete &= state.ending != rules.TIME or depth == 0
        return False
    if progress.nodes >= search.budget or depth == LONGEST_LINE:
        progress.complete = False
        return False
    if not _is_new(search.seen, _digest(state, search, uncovered)):
        return False
    progress.nodes += 1
    if _out_of_reach(state, search):
        return False
    moves = scratch(MAX_MOVES, np.int16)
    if search.useful_only:
        count = _useful_to_try(state, search, moves)
    else:
        count = _moves_to_try(state, search, uncovered, moves)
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
def _note_progress(state: State, search: Search, depth: int) -> bool:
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
    turn = _turn(state, search)
    if uncovered == NO_CARD:
        safe = movable[UP] & safe_up(state)
        if safe:
            moves[0] = ACTION[UP, lowest_bit(safe)]
            return 1
        if turn == DRAW and not _has_prospect(state, waste):
            moves[0] = DRAW
            return 1
    priorities = scratch(MAX_MOVES, np.float32)
    count = 0
    if turn >= 0 and uncovered == NO_CARD:
        count = _insert(turn, _TURN + _jitter(search, turn), moves, priorities, count)
    for kind, cards in enumerate(movable):
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            move = ACTION[kind, card]
            used = card if kind in (UP, OUT) else ONTO[move]
            priority = _priority(state, move) if uncovered in (NO_CARD, used) else _NEVER
            if priority != _NEVER:
                count = _insert(move, priority + _jitter(search, move), moves, priorities, count)
    return count


@kernel
def _useful_to_try(state: State, search: Search, moves: Array) -> int:
    """All of the mask. Its moves can't wait for a draw, since they depend on the waste's top."""
    useful, priorities = scratch(MAX_MOVES, np.int64), scratch(MAX_MOVES, np.float32)
    count = 0
    for move in useful[: useful_moves(state, useful)]:
        if move < DRAW or move == _turn(state, search):
            priority = _priority(state, move) if move < DRAW else _TURN
            count = _insert(move, priority + _jitter(search, move), moves, priorities, count)
    return count


@kernel
def _turn(state: State, search: Search) -> int:
    """`DRAW` or `FLIP`, or -1 if neither is allowed."""
    if rules.refusal(state, DRAW) == ALLOWED:
        return DRAW
    return FLIP if state.marks < search.max_marks and rules.refusal(state, FLIP) == ALLOWED else -1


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


_NEVER, _LAST, _TURN, _SPLIT, _ALONE, _ON_TWIN, _ON_SUIT, _UP = range(8)
_MAX_JITTER = 4.0  # how far jitter can lift a priority


@kernel
def _priority(state: State, move: int) -> int:
    kind, card = KIND[move], CARD[move]
    bared = _split_from(state, move)
    if bared != NO_CARD:
        twin = rules.twins(1 << card)
        if rules.next_up(state) >> bared & 1 or twin & rules.waste_top(state):
            return _SPLIT
        return _LAST if TENS >> bared & 1 or twin & rules.survey(state)[1] else _NEVER
    if kind == OUT:
        return _LAST if state.quicky else _SPLIT
    if kind == ALONE:
        return _ALONE
    return _UP if kind == UP else _ON_SUIT if kind == ON_SUIT else _ON_TWIN


@kernel
def _jitter(search: Search, move: int) -> float:
    return _MAX_JITTER * uniform(search.jitter, move) if search.jitter else 0.0


@kernel
def _insert(move: int, priority: float, moves: Array, priorities: Array, count: int) -> int:
    """Add a move to a list that is sorted by priority, and return the new length."""
    place = count
    while place and priorities[place - 1] < priority:
        moves[place], priorities[place] = moves[place - 1], priorities[place - 1]
        place -= 1
    moves[place], priorities[place] = move, priority
    return count + 1


# ---- Positions seen before


@kernel
def _digest(state: State, search: Search, uncovered: int) -> int:
    """A hash of the position, which is never 0. The stock's order is the same in a whole search."""
    marks = 0 if search.max_marks == ANY_MARKS else state.marks
    key = layout_key(state, (marks * 32 + state.waste) * 64 + uncovered + 1)
    return (key ^ mask_key(state) if search.useful_only else key) or 1


@kernel
def _is_new(seen: Array, digest: int) -> bool:
    slot = find_slot(seen, digest)
    is_new, seen[slot] = seen[slot] != digest, digest
    return bool(is_new)
