"""Proofs that a solo game of 13 is lost. Each is certain, though together they miss some.

They read only which cards are outside the discards, which a player can count.
"""

import numpy as np

from faceup.agents.hash_table import EMPTY, find_slot
from faceup.games import Game
from faceup.games.cards import ACE, JACK, JOKER, KING, RANK_WORDS, TEN
from faceup.games.kernels import listed
from faceup.games.rng import derive
from faceup.games.state import PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import RANKS, RECALL, SET_CARDS, SET_NEEDS, SETS, TARGET
from faceup.jit import clone, kernel, scratch

HEAPS_TRIED = 300  # for one proof, after which it gives up
_SLOTS = 512
_HIGHEST_CARD = np.array([max(cards) for cards in SET_CARDS])

_UNPROVED, _STRANDED_JOKER, _NO_SPLIT = range(3)  # or else the rank of an odd face
_REASONS = {
    _STRANDED_JOKER: "the last joker has no move left",
    _NO_SPLIT: f"the number cards can't all go in sets of {TARGET}",
    **{
        face: f"no joker is left to remove the odd {RANK_WORDS[face]}"
        for face in range(JACK, KING + 1)
    },
}


def why_lost(game: Game) -> str | None:
    """Why a solo game that still goes on can't be won, if that can be proved."""
    return None if game.players > 1 or game.over else _REASONS.get(_proof(game.state))


def hopeful_moves(state: State) -> list[int]:
    """The legal moves that are not proved to lose a solo game, or all of them if every one is."""
    moves = listed(rules.legal_moves, state)
    if state["players"] > 1:
        return moves
    return [move for move in moves if not _loses(state, move)] or moves


def is_hopeless(state: State, move: int) -> bool:
    """`valuation.loses`, for a search, which may have no network whose features prove losses."""
    return bool(state["players"] == 1 and _loses(state, move))


@kernel
def _loses(state: State, move: int) -> bool:
    after = clone(state)
    rules.begin(after, move)
    return proved_lost(after)


@kernel
def proved_lost(state: State) -> bool:
    """Whether a solo game that still goes on can't be won, whatever a pending move brings."""
    if state.players > 1 or state.ending != PLAYING:
        return False
    if state.pending != RECALL:
        return _proof(state) != _UNPROVED
    ranks, odds = scratch(RANKS, np.int64), scratch(RANKS, np.float64)
    for rank in ranks[: rules.outcomes(state, ranks, odds)]:
        after = clone(state)
        rules.reveal(after, rank)
        if _proof(after) == _UNPROVED:
            return False
    return True


@kernel
def _proof(state: State) -> int:
    jokers, rescues = rules.in_play(state, JOKER), rules.rescue_limit(state) - state.rescues
    # The first of two rescues brings a discarded joker back.
    recalls = min(state.recall_limit - state.recalls, 2 if jokers and rescues > 1 else jokers)
    if jokers == 1 and not recalls and not rescues:
        return _STRANDED_JOKER
    for face in range(JACK, KING + 1):
        if not jokers and rules.in_play(state, face) % 4:
            return face
    if rules.remainder_wins(state) or _may_split_after_recalls(state, recalls):
        return _UNPROVED
    return _NO_SPLIT


@kernel
def _may_split_after_recalls(state: State, recalls: int) -> bool:
    """Try each number card that up to two recalls could add. A rank of 0 adds none."""
    heap, seen, tried = scratch(RANKS, np.int64), scratch(_SLOTS, np.int64), scratch(1, np.int64)
    seen.fill(EMPTY)
    tried.fill(0)
    shortfall = rules.shortfall(state)
    for first in range(TEN + 1 if recalls > 1 else 1):
        second = (shortfall - first) % TARGET
        if first <= second <= (TEN if recalls else 0):
            for rank in range(ACE, TEN + 1):
                heap[rank] = rules.in_play(state, rank) + (rank == first) + (rank == second)
            if _may_split(heap, seen, tried):
                return True
    return False


@kernel
def _may_split(heap: Array, seen: Array, tried: Array) -> bool:
    """False only if these number cards certainly can't be split into sets."""
    highest = digits = 0
    for rank in range(ACE, TEN + 1):
        highest = rank if heap[rank] else highest
        digits = 32 * digits + heap[rank]
    if not highest or tried[0] > HEAPS_TRIED:
        return True
    key = derive(digits, 0) | 1
    slot = find_slot(seen, key)
    if seen[slot] == key:
        return False
    seen[slot] = key
    tried[0] += 1
    rest = scratch(RANKS, np.int64)
    for move in range(SETS):
        if _HIGHEST_CARD[move] == highest:
            fits = True
            for rank in range(ACE, TEN + 1):
                rest[rank] = heap[rank] - SET_NEEDS[move, rank]
                fits &= rest[rank] >= 0
            if fits and _may_split(rest, seen, tried):
                return True
    return False
