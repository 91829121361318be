"""How the search plays a game of 13 out: quickly, by rules of thumb that hold for any counts.

Chance is a pure function of a playout's number, in 32 bits so that JavaScript can match it. The
playouts of one number turn the same cards, whatever move they try, so luck cancels between them.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from faceup.agents.thirteen import leftovers
from faceup.agents.thirteen.baselines import last_set, recall_looks_good
from faceup.agents.thirteen.lead_features import point_unit
from faceup.games.cards import ACE, JOKER, KING, TEN
from faceup.games.state import ALLOWED, NOTHING, PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import (
    END,
    FILL,
    FOUR,
    MATCH,
    PAIR,
    RECALL,
    RESCUE,
    SET_NEEDS,
    SETS,
)
from faceup.jit import kernel, scratch

NONE = -1
SHORT_DECK = 24  # from here on, two players fight for the last set
FEW_SETS = 8  # with more on the table, none of them will leave it without a set

# After so many turns a playout is judged as it stands. What follows is nearly all luck.
NEAR_HORIZON, FAR_HORIZON = 6, 14
LATE_DECK, LATE_DECK_FOR_POINTS = 40, 16  # from these on, playouts go to the far one
LEAD_SPREAD = 4.0  # in `point_unit`s, for each square root of the cards in the deck

_FOR_EVER = 30_000  # as a turn
_LOW_32 = 0xFFFFFFFF
_DRAWS, _RECALLS, _TURNS, _PURPOSES = 0, 256, 512, 1024  # counters within a playout
_NEEDS = np.pad(SET_NEEDS, ((0, END + 1 - SETS), (0, 0)))  # by any move


class Outlook(NamedTuple):
    """Where the playouts from one position stop, and how they are judged."""

    last_turn: int
    lead_spread: float  # the lead that is worth a chance of three in four


@functools.cache
def winning_heaps() -> np.ndarray:
    """`leftovers.first_makes_last` as a bit for each heap, which is small enough for the cache."""
    return np.packbits(leftovers.table() & 1, bitorder="little")


@kernel
def pick(playout: int, purpose: int, bound: int) -> int:
    """A number from 0 to `bound - 1`, by MurmurHash3's final mix."""
    bits = (playout * _PURPOSES + purpose) & _LOW_32
    bits = (bits ^ bits >> 16) * 0x85EBCA6B & _LOW_32
    bits = (bits ^ bits >> 13) * 0xC2B2AE35 & _LOW_32
    return (bits ^ bits >> 16) * bound >> 32


@kernel
def play(state: State, move: int, playout: int) -> None:
    rules.begin(state, move)
    turn_cards(state, playout)


@kernel
def turn_cards(state: State, playout: int) -> None:
    """The chance step. It never reads the state's own stream."""
    while state.pending == FILL:
        place = pick(playout, _DRAWS + state.deck_size, state.deck_size)
        rules.reveal(state, rules.rank_at(state.deck, place))
    if state.pending != NOTHING:
        place = pick(playout, _RECALLS + state.recalls, rules.total(state.discards, ACE, KING))
        rules.reveal(state, rules.rank_at(state.discards, state.discards[JOKER] + place))


@kernel
def pick_for_turn(state: State, playout: int, bound: int) -> int:
    return pick(playout, _TURNS + state.turn % _TURNS, bound)


@kernel
def first_legal(state: State, first: int, stop: int) -> int:
    """Of the moves from `first` up to `stop`, or `NONE`."""
    for move in range(first, stop):
        if rules.refusal(state, move) == ALLOWED:
            return move
    return NONE


@kernel
def chore(state: State) -> int:
    """A `four`, or else `fill`, or `NONE`."""
    four = first_legal(state, FOUR, PAIR)
    return four if four != NONE else first_legal(state, FILL, FOUR)


@kernel
def quick_move(state: State, playout: int, winning: Array) -> int:
    """`winning` is `winning_heaps()`."""
    move = chore(state)
    if move == NONE and state.table[JOKER]:
        move = _joker_move(state, winning)
    if move != NONE:
        return move
    if state.set_made:
        return END
    sets = scratch(SETS, np.int64)
    count = rules.list_moves(rules.sets_among(state.table), sets)
    if not count:
        return first_legal(state, PAIR, END)
    if state.players == 1:
        return int(sets[0])  # the highest cards are the hardest to be rid of
    return _set_against_others(state, sets[:count], pick_for_turn(state, playout, count), winning)


@kernel
def _set_against_others(state: State, sets: Array, start: int, winning: Array) -> int:
    """One that wins the race for the last set, or leaves none on the table, or is at `start`."""
    if _is_a_race(state):
        for step in range(len(sets)):
            move = sets[(start + step) % len(sets)]
            if _keeps_the_last_set(state, move, winning):
                return int(move)
    last = last_set(state.table) if len(sets) <= FEW_SETS else NONE
    return last if last != NONE else int(sets[start])


@kernel
def _joker_move(state: State, winning: Array) -> int:
    """A use for the jokers now, or `NONE` to keep them."""
    if rules.points_decide(state):
        move = _on_the_commonest_face(state)
        return move if move != NONE else first_legal(state, RECALL, END)
    if state.players == 1:
        if _needs_a_recall(state):
            due = recall_looks_good(state, rules.shortfall(state))
            return first_legal(state, RECALL, MATCH) if due else NONE
        move = _on_the_commonest_face(state)
        return move if move != NONE else first_legal(state, MATCH, END)
    if not (state.set_made and _is_a_race(state)):
        return NONE
    if not _keeps_the_last_set(state, END, winning):
        return first_legal(state, RECALL, MATCH)
    # A recall could turn the race, so the leader uses the jokers up.
    match = first_legal(state, MATCH, END)
    return match if match != NONE else first_legal(state, RESCUE, RECALL)


@kernel
def _needs_a_recall(state: State) -> bool:
    """Whether a solo game can't be won by the number cards in play."""
    return not rules.remainder_wins(state) and rules.shortfall(state) != 0


@kernel
def _on_the_commonest_face(state: State) -> int:
    """A `pair` or `rescue`, for the highest of the faces that the table has most of, or `NONE`."""
    best, most = NONE, 0
    for move in range(PAIR, RECALL):
        cards = state.table[rules.face_of(move)]
        if cards >= most and rules.refusal(state, move) == ALLOWED:
            best, most = move, cards
    return best


@kernel
def _is_a_race(state: State) -> bool:
    return bool(state.players == 2 and state.deck_size <= SHORT_DECK)


@kernel
def _keeps_the_last_set(state: State, move: int, winning: Array) -> bool:
    """Whether the other player loses the race that this move leaves, with all cards at hand.

    More than four of a rank count as four. By the time it matters, so many are seldom all used.
    """
    heap = 0
    for rank in range(ACE, TEN + 1):
        cards = rules.in_play(state, rank) - _NEEDS[move, rank]
        heap += min(cards, leftovers.MOST) * leftovers.PLACE[rank]
    return not (winning[heap >> 3] >> (heap & 7)) & 1


# ---- The end of a playout


@kernel
def outlook_from(state: State) -> Outlook:
    if state.players == 1:
        return Outlook(_FOR_EVER, 0.0)
    by_points = rules.points_decide(state)
    late = state.deck_size <= (LATE_DECK_FOR_POINTS if by_points else LATE_DECK)
    spread = LEAD_SPREAD * point_unit(state) * math.sqrt(state.deck_size) if by_points else 0.0
    return Outlook(state.turn + (FAR_HORIZON if late else NEAR_HORIZON), spread)


@kernel
def goes_on(state: State, outlook: Outlook) -> bool:
    return bool(state.ending == PLAYING and state.turn < outlook.last_turn)


@kernel
def play_on(state: State, playout: int, outlook: Outlook, winning: Array, results: Array) -> None:
    while goes_on(state, outlook):
        move = quick_move(state, playout, winning)
        play(state, move, playout)
        if PAIR <= move < END and state.players == 1 and _is_short_for_good(state):
            break
    for seat in range(state.players):
        results[seat] = judge(state, seat, outlook)


@kernel
def _is_short_for_good(state: State) -> bool:
    can_recall = state.recalls < state.recall_limit and rules.in_play(state, JOKER) > 0
    return not can_recall and _needs_a_recall(state)


@kernel
def judge(state: State, seat: int, outlook: Outlook) -> float:
    """A seat's chance where a playout stopped. While cards are to come, a near miss counts too."""
    over = state.ending != PLAYING
    if state.players == 1 or (over and not outlook.lead_spread):
        return 1.0 if state.winner == seat else 0.0
    if state.scores[seat] <= state.bust:
        return 0.0
    rivals, best = 0, state.bust
    for other in range(state.players):
        if other != seat and state.scores[other] > state.bust:
            rivals, best = rivals + 1, max(best, state.scores[other])
    if not (rivals and rules.points_decide(state)):
        return 1 / (rivals + 1)
    lead = state.scores[seat] - best
    return float(0.5 + 0.5 * lead / (abs(lead) + outlook.lead_spread + 1))
