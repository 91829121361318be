"""The kernels of whichever game a state belongs to, for code that serves every game.

Nothing here validates: `move` must come from `legal_moves`, or have passed `refusal`.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from faceup.games.spec import specs_with
from faceup.games.state import MAX_MOVES, NOTHING, Array, State
from faceup.jit import assign, by_game, kernel, scratch


def dispatch(part: str, name: str, default: Any = None) -> Callable[..., Any]:
    """Calls the kernel of this name in a part of the game's spec, or else `default`."""

    @functools.cache
    def find(state_type: np.dtype[np.void]) -> Any:
        return getattr(specs_with(state_type)[0].load(part), name, default)

    return by_game(find)


deal = dispatch("kernels", "deal")
"""`deal(state, seed)` starts a new game, which has a legal move, under the state's rules."""

legal_moves = dispatch("kernels", "legal_moves")
"""`legal_moves(state, moves)` lists the legal actions in order, and returns how many."""

refusal = dispatch("kernels", "refusal")
"""`refusal(state, move)` is `ALLOWED`, or the game's reason against the move."""

play = dispatch("kernels", "play")
"""`play(state, move)` makes a move, chance included, and counts it in `state.moves`."""

resample = dispatch("kernels", "resample")
"""`resample(state, seed)` draws all that is hidden anew, keeping nothing of the true order."""

observe = dispatch("observation", "observe")
"""`observe(state, seat, out)` writes what a seat knows, with memory if `out` has room for it."""


@kernel
def _no_chance(state: State) -> None:
    pass


@kernel
def _no_change(state: State, out: Array) -> None:
    pass


@kernel
def _won(state: State, seat: int) -> float:
    return 1.0 if state.winner == seat else 0.0


@kernel
def _is_winner(state: State, seat: int) -> bool:
    return bool(state.winner == seat)


@kernel
def _never_out(state: State, seat: int) -> bool:
    return False


@kernel
def _as_one_item(before: State, after: State, move: int, items: Array) -> None:
    items[0] = after.scores[before.seat] - before.scores[before.seat]


@kernel
def _mask_from_list(state: State, mask: Array) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    for action in range(len(mask)):
        mask[action] = 0
    for place in range(legal_moves(state, moves)):
        mask[np.uint8(moves[place])] = 1


begin = dispatch("kernels", "begin", play)
"""`begin(state, move)` leads to the move's afterstate: as far as the mover can foresee it. If
chance has a part in it, `state.pending` holds the move and no hidden card has been touched."""

finish = dispatch("kernels", "finish", _no_chance)
"""`finish(state)` is the chance step, which completes a pending move."""

outcomes = dispatch("kernels", "outcomes")
"""`outcomes(state, cards, odds)` lists and counts the cards that a pending move may turn next."""

reveal = dispatch("kernels", "reveal")
"""`reveal(state, card)` turns one of those. The move stays pending if it turns more."""

observe_pending = dispatch("observation", "observe_pending", _no_change)
"""`observe_pending(state, out)` changes what `observe` wrote, so that the pending move shows."""

is_out = dispatch("kernels", "is_out", _never_out)
"""`is_out(state, seat)` says whether a seat has lost, though others may play on."""

itemise = dispatch("kernels", "itemise", _as_one_item)
"""`itemise(before, after, move, items)` shares a move's points among the zeroed items that the
module's `POINTS` names."""

result = dispatch("kernels", "result", _won)
"""`result(state, seat)` ranks a finished game from 0 to 1; by default a win is 1 and the rest 0.
The `win` and `shaped` rewards, the learners and the searches all pursue this one measure."""

succeeded = dispatch("kernels", "succeeded", _is_winner)
"""`succeeded(state, seat)` is an env's `is_success`. By default any win is one."""

useful_moves = dispatch("useful", "useful_moves", legal_moves)
"""`useful_moves(state, moves)` lists and counts the legal moves that networks choose among."""

_write_legal_mask = dispatch("observation", "write_mask", _mask_from_list)
_write_useful_mask = dispatch("useful", "write_mask", _write_legal_mask)


@kernel
def masked_moves(state: State, moves: Array, useful: bool) -> int:
    """List and count the moves that `write_mask` allows."""
    count: int = useful_moves(state, moves) if useful else legal_moves(state, moves)
    return count


@kernel
def write_mask(state: State, mask: Array, useful: bool) -> None:
    """Write 1 for each useful move, or else for each legal one, and 0 for the rest."""
    if useful:
        _write_useful_mask(state, mask)
    else:
        _write_legal_mask(state, mask)


def listed(list_moves: Callable[..., int], state: State, *more: Any) -> list[int]:
    """The actions that a kernel such as `legal_moves` lists."""
    moves = np.empty(MAX_MOVES, np.int64)
    actions: list[int] = moves[: list_moves(state, moves, *more)].tolist()
    return actions


def results(states: np.ndarray, seat: int) -> np.ndarray:
    """One seat's `result` in each of these finished games."""
    return _results_and_successes(states, seat)[0]


def successes(states: np.ndarray, seat: int) -> np.ndarray:
    """Whether one seat has `succeeded` in each of these games."""
    return _results_and_successes(states, seat)[1]


def _results_and_successes(states: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
    found = np.empty(len(states)), np.empty(len(states), np.bool_)
    _write_results(states, seat, *found)
    return found


@kernel
def _write_results(states: Array, seat: int, results: Array, successes: Array) -> None:
    for row, state in enumerate(states):
        results[row], successes[row] = result(state, seat), succeeded(state, seat)


def all_outcomes(states: np.ndarray, cards: int) -> tuple[np.ndarray, ...]:
    """For each card that a pending state may turn: its row, the card, its odds and what follows."""
    most = cards * np.count_nonzero(states["pending"] != NOTHING)
    found = [np.empty(most, kind) for kind in (np.int64, np.int64, np.float64, states.dtype)]
    count = _write_outcomes(states, *found) if most else 0
    return tuple(array[:count] for array in found)


@kernel
def _write_outcomes(states: Array, rows: Array, cards: Array, odds: Array, following: Array) -> int:
    count = 0
    for row, state in enumerate(states):
        if state.pending != NOTHING:
            first, count = count, count + outcomes(state, cards[count:], odds[count:])
            for place in range(first, count):
                rows[place] = row
                assign(following[place], state)
                reveal(following[place], cards[place])
    return count


@kernel
def sort_unseen(states: Array) -> None:
    """Give all the states the same chance to come, so that only what is known tells them apart."""
    for row in range(len(states)):
        resample(states[row], 0)
