"""Small positions, and a search of them that prunes nothing and shares no code with the solver."""

import random

import numpy as np

from faceup.games import blank_state, game_at
from faceup.games.patience import rules
from faceup.games.patience.moves import CARDS, NO_CARD
from faceup.games.rng import derive
from faceup.games.state import MAX_MOVES, NOBODY, NOTHING, PLAYING
from faceup.jit import assign, kernel, scratch


def small_position(name, hard, seed):
    """A few ranks in a few columns. Lower cards are up, and higher ones are out of the game."""
    chance = random.Random(seed)
    lowest = chance.choice([0, 2, 5])
    suits = chance.choice([[0, 1], [0, 1], [0, 1, 2], [0, 1, 2, 3]])
    ranks = range(lowest, min(10, lowest + 14 // len(suits)))
    cards = [10 * suit + rank for suit in suits for rank in ranks]
    state = blank_state(name, hard=hard, limit=None)
    state["up"] = sum(1 << card for card in range(CARDS) if card % 10 < lowest)
    state["out"] = (1 << CARDS) - 1 - state["up"] - sum(1 << card for card in cards)
    state["pending"], state["winner"], state["columns"] = NOTHING, NOBODY, NO_CARD
    state["open_columns"], state["stock"] = chance.choice([1, 2, 2, 3]), NO_CARD
    chance.shuffle(cards)
    stock = cards[chance.randint(4, 7) :]
    for card in cards[: -len(stock)]:
        column = state["column_of"][card] = chance.randrange(state["open_columns"])
        state["columns"][column, state["heights"][column]] = card
        state["heights"][column] += 1
    state["stock"][: len(stock)] = stock
    state["stock_size"] = state["unseen"] = len(stock)
    state["in_stock"] = sum(1 << card for card in stock)
    rules.settle(state)
    return game_at(state)


def searched_positions(name, hard, max_marks, tries=300, most=10_000):
    """Each seed, its position and every (won, score) that it can end in, unless it is too large."""
    states = np.empty(most + MAX_MOVES, rules.STATE)
    for seed in range(tries):
        game = small_position(name, hard, seed)
        states[0] = game.state
        if count := reach_all(states, np.zeros(4 * most + 1, np.int64), max_marks):
            ends = states[:count][states["ending"][:count] != PLAYING]
            yield seed, game, set(zip(ends["winner"] == 0, ends["scores"][:, 0], strict=True))


@kernel
def reach_all(states, seen, max_marks):
    """Add every state that follows from the first. Returns how many, or 0 if they don't fit."""
    moves = scratch(MAX_MOVES, np.int64)
    done, count = 0, 1
    while done < count < len(states) - MAX_MOVES:
        for move in moves[: rules.legal_moves(states[done], moves)]:
            assign(states[count], states[done])
            rules.play(states[count], move)
            count += states[count].marks <= max_marks and is_new(states[count], seen)
        done += 1
    return count if done == count else 0


@kernel
def is_new(state, seen):
    key = state.up
    for fact in (state.waste, state.open_columns, state.ending, np.int8(state.marks)):
        key = derive(key, fact)
    for card in state.stock:
        key = derive(key, card)
    for column in range(state.open_columns):
        below = NO_CARD
        for card in state.columns[column, : state.heights[column]]:
            key ^= derive(card, below)
            below = card
    slot = key % len(seen)
    while seen[slot] not in (0, key):
        slot = (slot + 1) % len(seen)
    new, seen[slot] = seen[slot] == 0, key
    return new
