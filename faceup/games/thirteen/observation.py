"""What a player of 13 sees. Every value is from 0 to 1, and ranks run joker, A, 2, ..., K."""

import numpy as np

from faceup.games.encoding import named_slices, starts_of, thermometer
from faceup.games.state import MAX_SEATS, Array, State
from faceup.games.thirteen import rules, scores
from faceup.games.thirteen.moves import MOVES, RANKS, SPACES, TARGET, WORD
from faceup.jit import kernel, put_bits, put_levels, put_shares

VERSION = 1

LEVELS = 4  # of a rank's thermometer
MOST_THIRTEENS = 7

SLICES = named_slices(
    table=LEVELS * RANKS,
    table_share=RANKS,
    spaces=scores.OVERDUE + 1,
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
    thirteens=MOST_THIRTEENS + 1,
    odd_turns=MAX_SEATS,
)
_AT = starts_of(SLICES)
REMEMBERED = _AT.discards
_IN_HIGH_WORD = MOVES - WORD


@kernel
def observe(state: State, seat: int, out: Array) -> None:
    put_levels(out, _AT.table, (state.table,), LEVELS)
    put_shares(out, _AT.table_share, state.table, 1 / SPACES)
    put_shares(out, _AT.spaces, state.spaces, 1 / SPACES)
    put_bits(out, _AT.deck_size, 4, thermometer((state.deck_size + 3) // 4, 4))
    out[_AT.deck_size + 4] = state.deck_size / (52 * state.decks + 2)
    put_bits(out, _AT.turn, 4, thermometer(state.turn - 1, 4))
    # As bits, since a flag that is stored as a float costs a branch.
    low, high = rules.sets_among(state.table)
    put_bits(out, _AT.set_made, 2, state.set_made | (low | high != 0) << 1)
    _observe_uses(state, out)
    _observe_seats(state, seat, out)
    if len(out) > REMEMBERED:
        _observe_memory(state, out)


@kernel
def _observe_uses(state: State, out: Array) -> None:
    pairs = state.pair_limit - state.pairs
    out[_AT.uses_left] = min(pairs, 1)
    out[_AT.uses_left + 1] = pairs / max(state.pair_limit, 1)
    rescues = thermometer(rules.rescue_limit(state) - state.rescues, 2)
    recalls = thermometer(scores.RECALL_LIMIT - state.recalls, 2)
    put_bits(out, _AT.uses_left + 2, 4, rescues | recalls << 2)


@kernel
def _observe_seats(state: State, seat: int, out: Array) -> None:
    """In order of play, from the observer."""
    put_bits(out, _AT.playing, MAX_SEATS, 0)
    put_bits(out, _AT.scores, MAX_SEATS, 0)
    players = state.players
    for place in range(players):
        margin = max(state.scores[np.uint8(seat)] - scores.BUST, 0)
        out[_AT.playing + place] = 1 - state.out[np.uint8(seat)]
        out[_AT.scores + place] = np.float32(margin) / np.float32(margin + 1000)
        seat = seat + 1 if seat + 1 < players else 0


@kernel
def _observe_memory(state: State, out: Array) -> None:
    pips = rules.pips(state)
    share = 1 / (4 * state.decks)
    put_shares(out, _AT.discards, state.discards, share)
    put_shares(out, _AT.deck, state.deck, share)
    put_levels(out, _AT.in_play, (state.table, state.deck), LEVELS)
    thirteens = pips // TARGET
    put_bits(out, _AT.remainder, TARGET, 1 << pips - TARGET * thirteens)
    put_bits(out, _AT.thirteens, 8, 1 << min(thirteens, MOST_THIRTEENS))
    turns = np.uint32(thirteens + state.set_made)  # counted from the mover's own
    put_bits(out, _AT.odd_turns, MAX_SEATS, 1 << turns % np.uint32(state.players))


@kernel
def write_mask(state: State, mask: Array) -> None:
    low, high = rules.legal_bits(state)
    put_bits(mask, 0, WORD, low)
    put_bits(mask, WORD, _IN_HIGH_WORD, high)
