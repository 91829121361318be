"""Agents that the tests load as `tests.arena.agents:NAME`."""

import random

import numpy as np


class First:
    def choose(self, game):
        return game.legal_moves()[0]


class Unseeded:
    """Draws on both global generators, and prints, as a first attempt might."""

    def choose(self, game):
        print("thinking")
        moves = game.legal_moves()
        return moves[(random.randrange(99) + np.random.randint(99)) % len(moves)]


class Stateful:
    def __init__(self):
        self.random = random.Random(0)

    def choose(self, game):
        return self.random.choice(game.legal_moves())


class Reseeded(Stateful):
    def reseed(self, seed):
        self.random.seed(seed)


class Says:
    def __init__(self, answer="end"):
        self.answer = answer

    def choose(self, game):
        return self.answer


class Raises:
    def choose(self, game):
        raise RuntimeError("<b>out of\nideas</b>")


stateful = Stateful()


def untimed(figures):
    """A result's JSON without the times, which are all that may differ between runs."""
    if isinstance(figures, dict):
        return {key: untimed(value) for key, value in figures.items() if key != "ms_per_move"}
    return [untimed(value) for value in figures] if isinstance(figures, list) else figures


def cover(truth, estimates):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])
