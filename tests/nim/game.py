"""A third game, which the package knows nothing of: take 1 to 3 sticks, and the last one wins."""

import sys
from dataclasses import dataclass

import numpy as np

from faceup.agents import KernelPolicy
from faceup.envs import Renderer
from faceup.games import Config, Game, GameSpec, register_game, rule, state_type
from faceup.games.rng import below
from faceup.jit import kernel

MOST = 21
STATE = state_type(("sticks", np.int8), ("most_taken", np.int8))
VERSION, SLICES = 1, {"sticks": slice(0, MOST + 1)}


@dataclass(frozen=True)
class NimConfig(Config):
    most_taken: int = rule(3, "sticks that a move may take", low=2, high=3)


@kernel
def deal(state, seed):
    state.stream, state.sticks = seed, 10 + below(seed, 0, MOST - 9)
    state.moves = state.seat = state.ending = state.scores[0] = state.scores[1] = 0
    state.winner = -1


@kernel
def refusal(state, move):
    return 0 if move < min(state.sticks, state.most_taken) else 1


@kernel
def legal_moves(state, moves):
    count = min(state.sticks, state.most_taken)
    for move in range(count):
        moves[move] = move
    return count


@kernel
def play(state, move):
    state.moves += 1
    state.sticks -= move + 1
    state.scores[state.seat] += move + 1
    if state.sticks:
        state.seat = 1 - state.seat
    else:
        state.winner, state.ending = state.seat, 1


@kernel
def resample(state, seed):
    state.stream = seed


@kernel
def observe(state, seat, out):
    for sticks in range(len(out)):
        out[sticks] = sticks == state.sticks


@kernel
def act_perfectly(states, seeds, actions):
    for row in range(len(states)):
        actions[row] = max(states[row].sticks % (states[row].most_taken + 1) - 1, 0)


class Nim(Game):
    MOVES = ("take 1", "take 2", "take 3")
    ENDINGS = ("playing", "the last stick")
    REFUSALS = {1: "that is too many"}  # noqa: RUF012
    DEAL_HEADERS = {"sticks": 0}  # noqa: RUF012

    @classmethod
    def from_headers(cls, name, record, seed):
        deal(state := record.blank(name), seed)
        state["sticks"] = record.number("sticks", 1, MOST)
        return cls(state)

    def deal_lines(self):
        return [f"sticks {self.state['sticks'] + sum(self.scores)}"]


class NimRenderer(Renderer):
    def lines(self, colour):
        return ["|" * int(self.game.state["sticks"])]


NIM = register_game(
    GameSpec(
        name="nim",
        config=NimConfig,
        fixed={"players": 2},
        game=Nim,
        kernels=sys.modules[__name__],
        observation=sys.modules[__name__],
        agents={"heuristic": lambda _: KernelPolicy(act_perfectly, state_type=STATE)},
        renderer=NimRenderer,
    )
)
