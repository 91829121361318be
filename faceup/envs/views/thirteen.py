"""What a player of 13 sees. Every value is from 0 to 1, and ranks run joker, A, 2, ..., K."""

import numpy as np

from faceup.envs.views.encoding import named_slices, thermometer
from faceup.games.cards import ACE, TEN
from faceup.games.state import MAX_SEATS, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import MOVES, RANKS, SPACES, TARGET, WORD
from faceup.jit import kernel, put_bits, put_levels, put_shares

STATE = rules.STATE
VERSION = 1

LEVELS = 4  # of a rank's thermometer
MOST_THIRTEENS = 7
POINTS_PER_DECK = 4000  # about what clearing one deck earns

SLICES = named_slices(
    table=LEVELS * RANKS,
    table_share=RANKS,
    spaces=rules.OVERDUE + 1,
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
(
    TABLE,
    TABLE_SHARE,
    SPACES_BY_AGE,
    DECK_SIZE,
    TURN,
    SET_MADE,
    SET_ON_TABLE,
    USES_LEFT,
    PLAYING,
    SCORES,
    DISCARDS,
    DECK,
    IN_PLAY,
    REMAINDER,
    THIRTEENS,
    ODD_TURNS,
) = (at.start for at in SLICES.values())
REMEMBERED = DISCARDS
_IN_HIGH_WORD = MOVES - WORD


@kernel
def observe(state: State, seat: int, out: Array) -> None:
    put_levels(out, TABLE, (state.table,), LEVELS)
    put_shares(out, TABLE_SHARE, state.table, 1 / SPACES)
    put_shares(out, SPACES_BY_AGE, state.spaces, 1 / SPACES)
    put_bits(out, DECK_SIZE, 4, thermometer((state.deck_size + 3) // 4, 4))
    out[DECK_SIZE + 4] = state.deck_size / (52 * state.decks + 2)
    put_bits(out, TURN, 4, thermometer(state.turn - 1, 4))
    out[SET_MADE] = state.set_made
    out[SET_ON_TABLE] = rules.sets_among(state.table) != (0, 0)
    _observe_uses(state, out)
    _observe_seats(state, seat, out)
    if len(out) > REMEMBERED:
        _observe_memory(state, out)


@kernel
def _observe_uses(state: State, out: Array) -> None:
    pairs = state.pair_limit - state.pairs
    out[USES_LEFT] = pairs > 0
    out[USES_LEFT + 1] = pairs / max(state.pair_limit, 1)
    put_bits(out, USES_LEFT + 2, 2, thermometer(rules.rescue_limit(state) - state.rescues, 2))
    put_bits(out, USES_LEFT + 4, 2, thermometer(rules.RECALL_LIMIT - state.recalls, 2))


@kernel
def _observe_seats(state: State, seat: int, out: Array) -> None:
    """In order of play, from the observer."""
    put_bits(out, PLAYING, MAX_SEATS, 0)
    put_bits(out, SCORES, MAX_SEATS, 0)
    for place in range(state.players):
        margin = max(state.scores[seat] - rules.BUST, 0)
        out[PLAYING + place] = not state.out[seat]
        out[SCORES + place] = margin / (margin + 1000)
        seat = seat + 1 if seat + 1 < state.players else 0


@kernel
def _observe_memory(state: State, out: Array) -> None:
    pips = 0
    for rank in range(ACE, TEN + 1):
        pips += rank * rules.in_play(state, rank)
    put_shares(out, DISCARDS, state.discards, 1 / (4 * state.decks))
    put_shares(out, DECK, state.deck, 1 / (4 * state.decks))
    put_levels(out, IN_PLAY, (state.table, state.deck), LEVELS)
    thirteens = pips // TARGET
    put_bits(out, REMAINDER, TARGET, 1 << pips - TARGET * thirteens)
    put_bits(out, THIRTEENS, 8, 1 << min(thirteens, MOST_THIRTEENS))
    turns = np.uint32(thirteens + state.set_made)  # counted from the mover's own
    put_bits(out, ODD_TURNS, MAX_SEATS, 1 << turns % np.uint32(state.players))


@kernel
def write_mask(state: State, mask: Array) -> None:
    low, high = rules.legal_bits(state)
    put_bits(mask, 0, WORD, low)
    put_bits(mask, WORD, _IN_HIGH_WORD, high)


@kernel
def potential(state: State, seat: int) -> float:
    """A seat's lead over the others' mean score."""
    others = rules.total(state.scores, 0, MAX_SEATS - 1) - state.scores[seat]
    lead: float = state.scores[seat] - others / max(state.players - 1, 1)
    return lead / (POINTS_PER_DECK * state.decks)  # type: ignore[no-any-return]
