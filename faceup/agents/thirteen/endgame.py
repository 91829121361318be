"""Exact play at the end of a game of 13: every move and every card that chance could bring.

Each player maximises their own chance of winning. With three or four, a player who is indifferent
is taken to make the first of their best moves.
"""

import numpy as np

from faceup.agents.hash_table import EMPTY, Solved, find_slot
from faceup.games.cards import JACK, JOKER, KING, TEN
from faceup.games.rng import derive
from faceup.games.state import MAX_MOVES, MAX_SEATS, NOTHING, PLAYING, Array, State
from faceup.games.thirteen import FACES_COST_FROM_TURN, LARGEST_TABLE, OVERDUE, rules
from faceup.games.thirteen.moves import FILL, MOST_OF_A_RANK, RANKS, TARGET
from faceup.jit import clone, kernel, scratch

CERTAIN = 1 - 1e-6
NEAR = 4  # cards in the deck, with which a few hundred positions solve most games


def exact_values(state: State, moves: list[int], solved: Solved) -> list[float] | None:
    """The mover's chance of winning after each move, unless the budget runs out first."""
    values = np.zeros((len(moves), MAX_SEATS), np.float32)
    for move, after, row in zip(moves, np.full(len(moves), state), values, strict=True):
        rules.begin(after, move)
        if not solve(after, solved, row):
            return None
    chances: list[float] = values[:, state["seat"]].clip(0, 1).tolist()
    return chances


@kernel
def solve(state: State, solved: Solved, values: Array) -> bool:
    """Write each seat's chance of winning. False if the budget ran out first."""
    values.fill(0)
    if state.ending != PLAYING:
        if state.winner >= 0:
            values[state.winner] = 1
        return True
    key = position_key(state)
    slot = find_slot(solved.keys, key)
    if solved.keys[slot] != EMPTY:
        copy_values(values, solved.values[slot])
        return True
    if solved.nodes_left[0] == 0:
        return False
    solved.nodes_left[0] -= 1

    steps, odds = scratch(MAX_MOVES, np.int64), scratch(RANKS, np.float64)
    branch = scratch(MAX_SEATS, np.float32)
    for number in range(list_steps(state, steps, odds)):
        after = clone(state)
        take_step(after, steps[number])
        if not solve(after, solved, branch):
            return False
        if state.pending != NOTHING:
            add_values(values, branch, odds[number])
        elif number == 0 or branch[state.seat] > values[state.seat] + 1 - CERTAIN:
            copy_values(values, branch)
            if values[state.seat] >= CERTAIN:
                break

    slot = find_slot(solved.keys, key)
    solved.keys[slot] = key
    copy_values(solved.values[slot], values)
    return True


@kernel
def solve_if_near(state: State, solved: Solved, values: Array) -> bool:
    return bool(state.deck_size <= NEAR and solve(state, solved, values))


@kernel
def list_steps(state: State, steps: Array, odds: Array) -> int:
    """List and count the legal moves or, if one is pending, the cards to come and their odds."""
    if state.pending == NOTHING:
        return rules.legal_moves(state, steps)
    count = rules.outcomes(state, steps, odds)
    if state.pending == FILL and state.deck_size == rules.cards_to_fill(state):
        odds[0] = count = 1  # the whole deck comes, so the order is of no account
    return count


@kernel
def take_step(state: State, step: int) -> None:
    if state.pending == NOTHING:
        rules.begin(state, step)
    else:
        rules.reveal(state, step)


@kernel
def copy_values(values: Array, others: Array) -> None:
    for seat in range(MAX_SEATS):
        values[seat] = others[seat]


@kernel
def add_values(values: Array, others: Array, weight: float) -> None:
    for seat in range(MAX_SEATS):
        values[seat] += weight * others[seat]


# ---- Telling positions apart, here and in the other searches


@kernel
def position_key(state: State) -> int:
    """A hash of all that can still decide the game. It is odd, so never an empty slot."""
    table = deck = 0
    for rank in range(KING + 1):
        table = table * (MOST_OF_A_RANK + 1) + state.table[rank]
        deck = deck * (MOST_OF_A_RANK + 1) + state.deck[rank]
    rest = ((state.pending + 1) * 2 + state.set_made) * MAX_SEATS + state.seat
    for seat in range(MAX_SEATS):
        rest = rest * 2 + state.out[seat]
    if rules.in_play(state, JOKER):
        rest = ((rest * 3 + state.recalls) * 3 + state.rescues) * 100 + state.pairs
    key = derive(derive(table, deck), rest)
    if rules.points_decide(state) or anyone_can_bust(state):
        clock = min(state.turn, FACES_COST_FROM_TURN)
        for age in range(OVERDUE + 1):
            clock = clock * (LARGEST_TABLE + 1) + state.spaces[age]
        key = derive(key, clock)
        for seat in range(state.players):
            key = derive(key, state.scores[seat])
    return key | 1


@kernel
def anyone_can_bust(state: State) -> bool:
    """False only if the worst penalties on every remaining turn would put nobody out."""
    jokers = rules.in_play(state, JOKER)
    recalls = state.recall_limit - state.recalls if jokers else 0
    sets = (rules.pips(state) + TEN * recalls) // TARGET
    faces = recalls + rules.total(state.table, JACK, KING) + rules.total(state.deck, JACK, KING)
    worst = state.face_penalty * min(faces, state.table_size)
    if jokers:
        worst += max(state.joker_penalty, state.jokers_penalty)
    if state.deck_size or jokers:
        worst += state.space_penalty * state.table_size
    turns = sets if state.players == 1 else (sets + 1) // 2
    loss = worst + turns * max(0, worst - state.set_points)  # this turn's may be paid already
    for seat in range(state.players):
        if not state.out[seat] and state.scores[seat] - loss <= state.bust:
            return True
    return False
