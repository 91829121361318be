"""A zero-sum game with draws: each player in turn takes one or two points from the other."""

import sys
from dataclasses import dataclass

import numpy as np

from faceup.games import Config, Game, GameSpec, state_type
from faceup.jit import kernel

STATE = state_type(("taken", np.int16))
VERSION, SLICES = 1, {"taken": slice(0, 1)}


@dataclass(frozen=True)
class WagerConfig(Config):
    pass


@kernel
def deal(state, seed):
    state.stream, state.winner = seed, -1
    state.moves = state.seat = state.ending = state.taken = state.scores[0] = state.scores[1] = 0


@kernel
def refusal(state, move):
    return 0


@kernel
def legal_moves(state, moves):
    moves[0], moves[1] = 0, 1
    return 0 if state.ending else 2


@kernel
def play(state, move):
    state.moves += 1
    state.taken = move + 1
    state.scores[state.seat] += state.taken
    state.seat = 1 - state.seat
    state.scores[state.seat] -= state.taken
    if state.moves == 2:
        state.ending = 1
        state.winner = -1 if not state.scores[0] else int(state.scores[0] < 0)


@kernel
def resample(state, seed):
    state.stream = seed


@kernel
def observe(state, seat, out):
    out[0] = state.taken / 2


class Wager(Game):
    MOVES = ("take 1", "take 2")
    ENDINGS = ("playing", "settled")

    @classmethod
    def from_headers(cls, name, record, seed):
        deal(state := record.blank(name), seed)
        return cls(state)

    def deal_lines(self):
        return []


_HERE = sys.modules[__name__]
WAGER = GameSpec(
    name="wager",
    config=WagerConfig,
    fixed={"players": 2},
    game=Wager,
    kernels=_HERE,
    observation=_HERE,
)
