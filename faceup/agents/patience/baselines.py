"""`greedy`, `heuristic` and the playouts of `mcts:N`, for patience. Their play is frozen.

Neither of the first two can loop. `greedy` never splits a run, so it undoes no move; `heuristic`
splits one only when that is `advancing`; and both flip only for a card that they will then play.
"""

from faceup.agents.patience.analysis import burial, card_under, layout_key, mask_key, misplaced
from faceup.games.patience import rules
from faceup.games.patience.moves import (
    ACTION,
    ALONE,
    DRAW,
    FLIP,
    KIND,
    NO_CARD,
    ON_SUIT,
    ON_TWIN,
    OUT,
    STOP,
    TENS,
    UP,
)
from faceup.games.patience.rules import CardMoves, guests
from faceup.games.patience.useful import advancing
from faceup.games.rng import below, derive
from faceup.games.state import ALLOWED, NOBODY, PLAYING, Array, State
from faceup.jit import clone, count_bits, kernel, lowest_bit

_WORST = -(1 << 30)


@kernel
def _whole_moves(state: State, waste: int) -> CardMoves:
    """As `rules.movable`, less the moves that split a run or throw a point away."""
    up, on_suit, on_twin, alone, out = rules.movable(state, waste)
    whole = waste | state.heads | misplaced(state)
    if state.quicky:
        out &= ~state.heads
    return up, on_suit & whole, on_twin & whole, alone & whole, out


@kernel
def _greedy_card_move(state: State, waste: int) -> int:
    """Up, a ten to a new column, a run on a card, the waste on a card, alone, out; or `DRAW`."""
    up, on_suit, on_twin, alone, out = _whole_moves(state, waste)
    opening = alone & TENS if state.open_columns < rules.MAX_COLUMNS else 0
    for kind, cards in (
        (UP, up),
        (ALONE, opening),
        (ON_SUIT, on_suit & ~waste),
        (ON_TWIN, on_twin & ~waste),
        (ON_SUIT, on_suit),
        (ON_TWIN, on_twin),
        (ALONE, alone & ~waste),
        (OUT, out),
        (ALONE, alone),
    ):
        if cards:
            return int(ACTION[kind, lowest_bit(cards)])
    return DRAW


@kernel
def _turn_the_pool(state: State) -> int:
    """Draw; else flip if that brings a card that can be used; else stop."""
    if rules.refusal(state, DRAW) == ALLOWED:
        return DRAW
    if rules.refusal(state, FLIP) == ALLOWED and _greedy_card_move(state, state.in_stock) != DRAW:
        return FLIP
    return STOP


@kernel
def greedy(state: State) -> int:
    move = _greedy_card_move(state, rules.waste_top(state))
    return _turn_the_pool(state) if move == DRAW else move


@kernel
def heuristic(state: State) -> int:
    """Follow each move greedily as far as the next draw, and take the tidiest outcome."""
    best, best_merit = DRAW, _WORST
    ahead = advancing(state)
    for kind, cards in enumerate(_whole_moves(state, rules.waste_top(state))):
        cards &= ahead[kind]
        while cards:
            move = ACTION[kind, lowest_bit(cards)]
            cards &= cards - 1
            merit = _best_merit_after(state, move)
            if merit > best_merit:
                best, best_merit = move, merit
    if best != DRAW and (best_merit >= _merit(state) or rules.refusal(state, DRAW) != ALLOWED):
        return int(best)
    split = _split_that_helps(state)
    return _turn_the_pool(state) if split == DRAW else split


@kernel
def _split_that_helps(state: State) -> int:
    """A move of part of a run that lets a card go up, or leave the waste; or else `DRAW`."""
    due_up, waste = rules.next_up(state), rules.waste_top(state)
    for kind, cards in enumerate(advancing(state)):
        cards &= ~waste
        while cards and kind in (ON_SUIT, ON_TWIN, ALONE):
            card = lowest_bit(cards)
            cards &= cards - 1
            bared = card_under(state, card)
            if bared != NO_CARD and (due_up >> bared & 1 or guests(1 << bared) & waste):
                return int(ACTION[kind, card])
    return DRAW


@kernel
def _best_merit_after(state: State, move: int) -> int:
    after = clone(state)
    best = _WORST
    while move != DRAW:
        rules.play(after, move)
        best = max(best, _merit(after))
        move = _greedy_card_move(after, rules.waste_top(after)) if after.ending == PLAYING else DRAW
    return best


@kernel
def _merit(state: State) -> int:
    if state.winner != NOBODY and not state.quicky:
        return 1 << 20
    empty = rules.empty_columns(state)
    merit = 10 * count_bits(state.up) - 12 * state.waste - 6 * count_bits(misplaced(state))
    merit += 5 * empty + 4 * state.open_columns - burial(state)
    if state.quicky:
        merit -= 10 * count_bits(state.out)
    return int(merit)


@kernel
def act_greedily(states: Array, seeds: Array, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = greedy(states[index])


@kernel
def act_by_heuristic(states: Array, seeds: Array, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = heuristic(states[index])


# ---- For `mcts:N`


@kernel
def position_key(state: State) -> int:
    """A hash of all that the player knows but the moves left. It is odd, so never an empty slot."""
    seen = state.marks
    for card in state.stock[: state.stock_size - state.unseen]:
        seen = seen * 1_000_003 + card + 1
    return derive(layout_key(state, state.waste) ^ mask_key(state), seen) | 1


@kernel
def playout_move(state: State, moves: Array, stream: int) -> int:
    """A card's move at random, but no ten goes out. If there is none, the last: the pool's."""
    choices = 0  # the moves are in order, so those to choose among come first
    for move in moves:
        choices += KIND[move] < OUT
    return int(moves[below(stream, state.moves, choices) if choices else len(moves) - 1])
