"""Playing many games at once among policies of our own, with no Python between the moves."""

from collections.abc import Sequence

import numpy as np

from faceup.agents.base import Policy
from faceup.games.kernels import deal, play
from faceup.games.rng import derive
from faceup.games.state import PLAYING, Array, State
from faceup.jit import kernel


def play_out(blank: State, seats: Sequence[Policy], deals: np.ndarray, seed: int) -> np.ndarray:
    """The final states of the games that these seeds deal, with a policy in each seat."""
    states = np.full(len(deals), blank)
    _deal_all(states, deals)
    while (playing := states["ending"] == PLAYING).any():
        for seat, policy in enumerate(seats):
            movers = np.flatnonzero(playing & (states["seat"] == seat))
            seeds = np.empty(len(movers), np.int64)
            _seed_choices(states, movers, deals, seed, seeds)
            _play_all(states, movers, policy.act(states[movers], seeds))
            playing = states["ending"] == PLAYING
    return states


@kernel
def _deal_all(states: Array, deals: Array) -> None:
    for index in range(len(states)):
        deal(states[index], deals[index])


@kernel
def _seed_choices(states: Array, movers: Array, deals: Array, seed: int, seeds: Array) -> None:
    for place, index in enumerate(movers):
        seeds[place] = derive(derive(seed, deals[index]), states[index].moves)


@kernel
def _play_all(states: Array, movers: Array, actions: Array) -> None:
    for place, index in enumerate(movers):
        play(states[index], actions[place])
