"""What a player of 13 sees. Every value is from 0 to 1, and ranks run joker, A, 2, ..., K."""

import numpy as np

from faceup.games.encoding import named_slices, starts_of, thermometer
from faceup.games.state import MAX_SEATS, Array, State
from faceup.games.thirteen import OVERDUE, rules
from faceup.games.thirteen.moves import FILL, MOVES, RANKS, TARGET, WORD
from faceup.jit import clone, kernel, put_bits, put_levels, put_shares, take_from_last

VERSION = 1

LEVELS = 4  # of a rank's thermometer
LOWEST_SEEN = -2000  # measured from a `bust` far below this, all scores would look alike
_THIRTEENS = 8  # places in the one-hot of how many are left; the last is for any more

SLICES = named_slices(
    table=LEVELS * RANKS,
    table_share=RANKS,
    spaces=OVERDUE + 1,
    deck_size=5,
    turn=4,
    set_made=1,
    set_on_table=1,
    uses_left=6,
    playing=MAX_SEATS,
    scores=MAX_SEATS,
    discards=RANKS,
    deck=RANKS,
    in_play=LEVELS * RANKS,
    remainder=TARGET,
    thirteens=_THIRTEENS,
    odd_turns=MAX_SEATS,
)
_AT = starts_of(SLICES)
REMEMBERED = _AT.discards
_IN_HIGH_WORD = MOVES - WORD

WATCHED = "discards"
RECENT_SLICES = named_slices(discarded=RANKS, returned=RANKS)


def recent(states: np.ndarray, before: np.ndarray) -> np.ndarray:
    """By rank, the cards that have gone to the discards since `before`, and those that left."""
    change = (states["discards"] - before) / (4 * states["decks"][:, None])
    return np.hstack([change, -change]).clip(0).astype(np.float32)


@kernel
def observe(state: State, seat: int, out: Array) -> None:
    a_place = _ratio(1, state.table_size)
    put_levels(out, _AT.table, (state.table,), LEVELS)
    put_shares(out, _AT.table_share, state.table, a_place)
    put_shares(out, _AT.spaces, state.spaces, a_place)
    put_bits(out, _AT.deck_size, 4, thermometer((state.deck_size + 3) // 4, 4))
    out[_AT.deck_size + 4] = _ratio(state.deck_size, 52 * state.decks + 2)
    _observe_turn(state, out)
    _observe_seats(state, seat, out)
    if len(out) > REMEMBERED:
        _observe_memory(state, out)


@kernel
def observe_pending(state: State, out: Array) -> None:
    """The cards that are being turned lie face down: they take places, but have no rank yet."""
    shown = clone(state)
    if state.pending == FILL:
        for _ in range(rules.cards_to_fill(state)):
            take_from_last(shown.spaces)
            shown.deck_size -= 1
    else:
        shown.recalls += 1
    observe(shown, state.seat, out)


@kernel
def _ratio(part: int, whole: int) -> np.float32:
    return np.float32(part) / np.float32(whole)


@kernel
def _observe_turn(state: State, out: Array) -> None:
    """From `turn` to `uses_left`. Flags go as bits, since one stored as a float costs a branch."""
    low, high = rules.sets_among(state.table)
    pairs = state.pair_limit - state.pairs
    put_bits(out, _AT.turn, 4, thermometer(state.turn - 1, 4))
    put_bits(out, _AT.set_made, 1, state.set_made)
    put_bits(out, _AT.set_on_table, 1, (low | high) != 0)
    put_bits(out, _AT.uses_left, 1, pairs > 0)
    out[_AT.uses_left + 1] = _ratio(pairs, max(state.pair_limit, 1))
    put_bits(out, _AT.uses_left + 2, 2, thermometer(rules.rescue_limit(state) - state.rescues, 2))
    put_bits(out, _AT.uses_left + 4, 2, thermometer(state.recall_limit - state.recalls, 2))


@kernel
def _observe_seats(state: State, seat: int, out: Array) -> None:
    """In order of play, from the observer."""
    put_bits(out, _AT.playing, MAX_SEATS, 0)
    put_bits(out, _AT.scores, MAX_SEATS, 0)
    floor = max(state.bust, LOWEST_SEEN)
    for place in range(min(state.players, MAX_SEATS)):
        margin = np.float32(max(state.scores[np.uint8(seat)] - floor, 0))
        out[_AT.playing + place] = 1 - state.out[np.uint8(seat)]
        out[_AT.scores + place] = margin / (margin + np.float32(1000))
        seat = seat + 1 if seat + 1 < state.players else 0


@kernel
def _observe_memory(state: State, out: Array) -> None:
    pips = rules.pips(state)
    share = _ratio(1, 4 * state.decks)
    put_shares(out, _AT.discards, state.discards, share)
    put_shares(out, _AT.deck, state.deck, share)
    put_levels(out, _AT.in_play, (state.table, state.deck), LEVELS)
    thirteens, remainder = pips // TARGET, pips % TARGET
    turns = np.uint32(thirteens + state.set_made)  # counted from the mover's own
    put_bits(out, _AT.remainder, TARGET, 1 << remainder)
    put_bits(out, _AT.thirteens, _THIRTEENS, 1 << min(thirteens, _THIRTEENS - 1))
    put_bits(out, _AT.odd_turns, MAX_SEATS, 1 << (turns % np.uint32(state.players)))


@kernel
def write_mask(state: State, mask: Array) -> None:
    low, high = rules.legal_bits(state)
    put_bits(mask, 0, WORD, low)
    put_bits(mask, WORD, _IN_HIGH_WORD, high)
